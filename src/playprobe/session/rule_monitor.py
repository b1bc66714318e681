"""The rules of a played run: each violation becomes a fault."""

import json

from playprobe.core.event import NS_PER_SECOND, Event, Topic
from playprobe.core.incident import Fault, Kind
from playprobe.oracle import Alarm, Judgement, Monitor, Rules, Verdict

LONGEST_GRACE_NS = 600 * NS_PER_SECOND


class RuleMonitor:
    def __init__(self, rules: Rules) -> None:
        self.grace_ns = min(LONGEST_GRACE_NS, max(rule.formula.horizon for rule in rules.rules))
        """How long an episode must go on so that all which happened in it can be judged."""
        self._demands = {rule.table.name: rule.table.require for rule in rules.rules}
        self._kinds = {rule.table.name: rule.kinds for rule in rules.rules}
        self._merged = {
            rule.table.name
            for rule in rules.rules
            if (rules.file.merge if rule.table.merge is None else rule.table.merge)
        }
        self._monitor = Monitor(rules)
        self._alarms: list[Alarm] = []
        self._failed: set[str] = set()
        self._met: set[str] = set()
        self._kinds_met = {"agent"}

    def feed(self, event: Event) -> None:
        self._alarms += self._monitor.feed(event)
        if event.topic in (Topic.ENTITY, Topic.AGENT):
            self._met.add(event.data["id"])
            self._kinds_met.add(event.data.get("kind", "agent").casefold())

    def faults(self, time_ns: int) -> list[Fault]:
        """Those that are new, now that all events up to this time are in."""
        alarms, self._alarms = [*self._alarms, *self._monitor.advance(time_ns)], []
        self._failed.update(alarm.rule for alarm in alarms)
        return [self._fault(alarm) for alarm in alarms]

    def margins(self) -> dict[str, float]:
        """Of the rules that have not failed yet."""
        margins = self._monitor.margins()
        return {rule: margin for rule, margin in margins.items() if rule not in self._failed}

    def finish(self) -> Judgement:
        return self._monitor.finish()

    def clears(self, key: str) -> bool:
        """End the run, and tell whether it had the entities and the data to judge a fault by."""
        return any(
            f"{key}\n".startswith(f"{rule.name}\n")
            and rule.verdict is not Verdict.INCONCLUSIVE
            and self._met.issuperset(key.removeprefix(rule.name).split("\n")[1:])
            and self._had_subjects(rule.name)
            for rule in self.finish().rules
        )

    def _had_subjects(self, rule: str) -> bool:
        """A merged fault names no entity, so any of the rule's kinds stands in."""
        kinds = self._kinds[rule] if rule in self._merged else ()
        return self._kinds_met.issuperset(kind.casefold() for kind in kinds)

    def _fault(self, alarm: Alarm) -> Fault:
        concerning = f" for {', '.join(alarm.entities)}" if alarm.entities else ""
        values = [f"{name} = {json.dumps(value)}" for name, value in alarm.values.items()]
        return Fault(
            Kind.RULE,
            key="\n".join([alarm.rule, *(() if alarm.rule in self._merged else alarm.entities)]),
            message=f"'{alarm.rule}' fails{concerning}.",
            entities=tuple(alarm.entities),
            detail="\n".join([f"require = {self._demands[alarm.rule]}", *values]),
        )
