"""The rule files of a watch, by the `TaskId` that chooses them."""

from pathlib import Path

from playprobe.core.errors import InputError, suggest
from playprobe.oracle import Rules, load_rules
from playprobe.oracle.language.terms import Field, Frame


class Tasks:
    """A folder has a file `TASKID.toml` for each task. A single file judges every task."""

    def __init__(self, path: Path) -> None:
        self._folder = path.is_dir()
        files = [path]
        if self._folder:
            files = sorted(file for file in path.iterdir() if file.suffix.lower() == ".toml")
        if not files:
            raise InputError(f"{path}: the folder has no rule file. Name each one TASKID.toml.")
        self._rules = {file.stem: _live_rules(file) for file in files}
        self.topics = frozenset(topic for rules in self._rules.values() for topic in rules.topics)

    def rules(self, task_id: str) -> Rules:
        if task_id in self._rules:
            return self._rules[task_id]
        for name, rules in self._rules.items():
            if not self._folder or name.casefold() == task_id.casefold():
                return rules
        shown = task_id[:80]
        raise InputError(f"No rule file is called {shown}.toml.{suggest(shown, self._rules)}")


def _live_rules(file: Path) -> Rules:
    rules = load_rules(file)
    advice = 'In a live stream, each signal is declared as in speed = "robot/odom:speed".'
    for source in rules.sources:
        if not isinstance(source, Frame) and not (isinstance(source, Field) and source.topic):
            raise InputError(f"{file}, line {source.line}: '{source.label}' has no topic. {advice}")
    if "" in rules.topics:
        raise InputError(f"{file}: the rules read no topic. {advice}")
    return rules
