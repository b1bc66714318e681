"""Rules and the monitors that judge timed events by them."""

from playprobe.oracle.monitor import Monitor
from playprobe.oracle.observing.fields import field_paths, field_values
from playprobe.oracle.offline import judge, judge_blocks, judge_columns
from playprobe.oracle.rules import Rules, load_rules, parse_rules
from playprobe.oracle.verdicts import Alarm, Judgement, Verdict

__all__ = [
    "Alarm",
    "Judgement",
    "Monitor",
    "Rules",
    "Verdict",
    "field_paths",
    "field_values",
    "judge",
    "judge_blocks",
    "judge_columns",
    "load_rules",
    "parse_rules",
]
