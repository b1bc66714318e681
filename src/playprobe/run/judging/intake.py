"""What a recording or a live stream tells beside the values, and the result that both come to."""

from collections.abc import Collection
from dataclasses import dataclass, field

from playprobe.core.errors import InputError
from playprobe.core.event import Event, Topic
from playprobe.oracle import Rules, field_paths
from playprobe.oracle.language.terms import Field
from playprobe.oracle.verdicts import Judgement, Verdict
from playprobe.protocol.marks import MARKS, Mark
from playprobe.run.result import Result

_MOST_FIELDS = 100_000


@dataclass(slots=True)
class _Heard:
    count: int = 0
    fields: set[str] = field(default_factory=set)


class Intake:
    def __init__(self, rules: Rules) -> None:
        self.topics = frozenset(rules.topics)
        self.announced: set[str] = set()
        """The topics that a watch listened to."""
        self.heard: dict[str, _Heard] = {}
        self._awaited = set(self.topics - rules.optional_topics)
        self._complete = self._grown = False
        self._doubts: dict[str, None] = {}
        self._notes: dict[str, None] = {}
        self._rules = rules

    def admit(self, event: Event) -> bool:
        """Take note of an event, and say whether it is for the oracle."""
        _, topic, data = event
        if topic in MARKS:
            return self._mark(event)
        if (heard := self.heard.get(topic)) is None:
            heard = self.heard[topic] = _Heard()
            self._awaited.discard(topic)
            self._complete = False
        heard.count += 1
        if not self._complete and data is not None:
            self._learn(heard, data)
        return True

    def complete(self) -> bool:
        """Whether every signal that the rules wait for has been seen."""
        if self._grown and not self._complete and not self._awaited:
            self._grown, self._complete = False, self.missing(self.topics) is None
        return self._complete

    def missing(self, existing: Collection[str]) -> InputError | None:
        """The complaint about a signal that was never seen, unless its topic exists and is silent.

        Silence is the system's doing, while a wrong name is the rule file's.
        """
        available = {topic: set[str]() for topic in existing}
        for source in self._rules.sources:
            if isinstance(source, Field) and source.topic in available:
                available[source.topic].add(source.path)
        available |= {topic: heard.fields for topic, heard in self.heard.items()}
        try:
            self._rules.check_signals(available)
        except InputError as error:
            return error
        return None

    def result(self, target: str, judgement: Judgement, *, whole: bool = True) -> Result:
        """`whole` is whether all events came through `admit`."""
        doubts, notes = list(self._doubts), list(self._notes)
        if whole and (silent := self._silent()):
            # A signal with an initial value may stay silent without leaving a rule in doubt.
            matters = any(rule.verdict is Verdict.INCONCLUSIVE for rule in judgement.rules)
            (doubts if matters else notes).append(f"No message came on {', '.join(silent)}.")
        if whole and (missing := self.missing(self.topics)):
            doubts.append(str(missing))
        return Result(
            target=target,
            rules=judgement.rules,
            score=judgement.score,
            timeline=judgement.timeline,
            doubts=doubts,
            notes=notes + judgement.notes,
        )

    def _learn(self, heard: _Heard, data: object) -> None:
        if (known := len(heard.fields)) < _MOST_FIELDS:
            heard.fields.update(field_paths(data))
            self._grown |= len(heard.fields) > known
        # Ever more seldom, so that a misspelt signal does not cost a search for each message.
        if heard.count.bit_count() == 1:
            self.complete()

    def _mark(self, event: Event) -> bool:
        _, topic, data = event
        data = data or {}
        if topic == Mark.START:
            self.announced.update(data.get("topics", ()))
        elif topic in (Mark.NOTE, Mark.DOUBT):
            (self._doubts if topic == Mark.DOUBT else self._notes)[str(data.get("text"))] = None
        return topic not in (Mark.NOTE, Mark.DOUBT)

    def _silent(self) -> list[str]:
        """The topics without a message, but for those that only some recordings have."""
        optional = {"", *Topic, f"{self._rules.file.tf_topic}_static"}
        return sorted(self.topics - self.heard.keys() - optional)
