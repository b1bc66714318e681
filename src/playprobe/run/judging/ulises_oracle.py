"""The oracle's side of the ULISES protocol: each test that starts gets a watch of its own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playprobe.core.errors import Exit, InputError
from playprobe.core.event import Event
from playprobe.oracle.verdicts import Verdict
from playprobe.protocol import ulises
from playprobe.protocol.marks import Live, Mark
from playprobe.protocol.mqtt import Connection
from playprobe.protocol.payloads import from_json
from playprobe.protocol.stream import DRAIN_SECONDS, Stream
from playprobe.run.folder import Folder
from playprobe.run.judging.latches import Latches
from playprobe.run.judging.live import POLL_SECONDS, Tell, Watch, describe, tell_remark
from playprobe.run.judging.series import Series, numbered
from playprobe.run.judging.tasks import Tasks
from playprobe.run.result import Result

MOST_AT_ONCE = 64
TESTS_FOLDER = "ulises"


@dataclass
class _Test:
    id: ulises.Id
    name: str
    """Its number and id, safe as a folder's name."""
    folder: Folder
    watch: Watch
    answered: bool = False
    """Whether any verdict has gone out."""


@dataclass(frozen=True)
class Policy:
    tests: int | None = None
    """How many to take."""
    fail_fast: bool = False
    provisional_pass: bool = False


class UlisesOracle:
    """Build it before the stream and the connection are opened."""

    def __init__(
        self,
        tasks: Tasks,
        stream: Stream,
        control: Connection,
        folder: Folder,
        policy: Policy,
        *,
        until: Callable[[], bool],
        tell: Tell,
        report: Callable[[Result, Folder], object],
    ) -> None:
        self._tasks, self._stream, self._control, self._policy = tasks, stream, control, policy
        self._root = folder.path / TESTS_FOLDER
        self._until, self._tell, self._report = until, tell, report
        self._running: dict[str, _Test] = {}
        self._latches = Latches(stream.topics if stream.from_ros else ())
        self._started = 0
        self._series = Series()
        for topic in ulises.CONTROL_TOPICS:
            control.listen(topic, self._hear)

    def serve(self) -> Result:
        """The result of all tests together. Each test's own is reported as it ends."""
        try:
            while self._running or self._takes_tests():
                for event in self._stream.inbox.take(POLL_SECONDS):
                    self._dispatch(event)
                if self._until():
                    for test in self._running.values():
                        test.watch.stop(doubt="The oracle was stopped before the test ended.")
        finally:
            for test in self._running.values():
                test.watch.close()
                self._send(ulises.verdict(test.id, "The oracle was aborted."))
            self._control.round_trip(DRAIN_SECONDS)
        if self._started < (self._policy.tests or 1):
            expected = f" of {self._policy.tests}" if self._policy.tests else ""
            self._series.doubts.append(f"{self._started}{expected} tests were started.")
        return self._series.result(self._stream.url)

    def _takes_tests(self) -> bool:
        return self._started != self._policy.tests and not self._until()

    def _hear(self, payload: bytes, retained: bool) -> None:
        """Commands queue with the messages, so a test gets exactly those that follow its start."""
        with suppress(ValueError):
            if not retained and (command := ulises.read_command(from_json(payload))):
                self._stream.inbox.stamp(Live.COMMAND, command)

    def _dispatch(self, event: Event) -> None:
        time_ns, topic, data = event
        if topic == Live.COMMAND:
            test = self._running.get(str(data.test_id))
            if isinstance(data, ulises.Start):
                if test:
                    test.watch.stop(doubt="Another test started with the same id.")
                    self._end(test)
                self._start(data, time_ns)
            elif test:
                test.watch.stop(time_ns, doubt="The test was aborted." if data.aborted else "")
        elif topic == Live.DRAINED:
            for test in [each for each in self._running.values() if each.watch is data.owner]:
                self._end(test, data.note)
        else:
            tell_remark(event, self._tell)
            self._latches.hear(event)
            for test in self._running.values():
                self._feed(test, event)

    def _start(self, start: ulises.Start, time_ns: int) -> None:
        if not self._takes_tests():
            self._refuse(start.test_id, "The oracle takes no more tests.")
            return
        self._started += 1
        name = numbered(self._started, start.test_id)
        folder = Folder(self._root / name)
        try:
            if len(self._running) >= MOST_AT_ONCE:
                raise InputError(f"The limit of {MOST_AT_ONCE} tests at once is reached.")
            rules = self._tasks.rules(start.task_id)
            folder.prepare()
        except InputError as error:
            self._refuse(start.test_id, str(error))
            self._series.doubts.append(f"{name}: {error}")
            return
        watch = Watch(rules, self._stream, folder)
        test = self._running[str(start.test_id)] = _Test(start.test_id, name, folder, watch)
        watch.feed(Event(time_ns, Mark.START, None))
        if not self._stream.connected:
            watch.remark(Mark.DOUBT, f"{self._stream.url} was not connected when the test started.")
        for topic in watch.intake.topics.intersection(self._stream.unreadable_topics.copy()):
            watch.remark(Mark.DOUBT, self._stream.unreadable_topics[topic])
        self._stream.ask_retained(watch.intake.topics)
        self._control.publish(ulises.CONTROL, ulises.answer(start.test_id))
        self._tell(f"Test {name} started.")
        for latched in self._latches.held(rules):
            self._feed(test, Event(time_ns, Live.RETAINED, latched))

    def _refuse(self, test_id: ulises.Id, reason: str) -> None:
        self._control.publish(ulises.CONTROL, ulises.answer(test_id, reason))
        # For the clients that wait for no acknowledgement.
        self._send(ulises.verdict(test_id, reason))
        self._tell(f"Refused a test: {reason}")

    def _feed(self, test: _Test, event: Event) -> None:
        for alarm in test.watch.feed(event):
            subject = ulises.Subject(alarm.rule, alarm.situation, alarm.step)
            self._interim(test, describe(alarm), subject=subject, time_ns=alarm.start_ns)
            self._tell(f"Test {test.name}: {describe(alarm)}")
            if self._policy.fail_fast:
                test.watch.stop()
        if not self._policy.provisional_pass:
            return
        if event.topic == Mark.DOUBT:
            self._interim(test, event.data["text"])
        elif event.topic == Live.TICK and not test.answered and test.watch.intake.complete():
            self._interim(test, "Nothing has failed so far.", passed=True)

    def _interim(self, test: _Test, detail: str, **keys: Any) -> None:
        test.answered = True
        self._send(ulises.verdict(test.id, detail, final=False, **keys))

    def _end(self, test: _Test, note: str = "") -> None:
        result = test.watch.finish(note)
        rules = result.rules or []
        if result.exit is Exit.NO_ANSWER and not _reasons(result):
            result.doubts.append("No rule applied.")
        self._tell(f"Test {test.name} ended.")
        self._report(result, test.folder)
        del self._running[str(test.id)]
        failed = (rule for rule in rules if rule.verdict is Verdict.FAILED)
        subject = next((ulises.Subject(r.name, r.situation, r.step) for r in failed), None)
        detail, passed = " ".join(_reasons(result)) or "Passed.", result.exit is Exit.PASSED
        self._send(ulises.verdict(test.id, detail, passed=passed, subject=subject))
        self._series.add(test.name, result)

    def _send(self, verdict: bytes) -> None:
        self._control.publish(ulises.VERDICTS, verdict)


def _reasons(result: Result) -> list[str]:
    """Why a test did not pass."""
    reasons = []
    for rule in result.rules or []:
        if rule.verdict is Verdict.FAILED:
            reasons.append(f"'{rule.name}' failed {len(rule.violations)} time(s).")
        elif rule.verdict is Verdict.INCONCLUSIVE:
            reasons.append(f"'{rule.name}' is inconclusive. {rule.reason}".strip())
        elif rule.verdict is Verdict.NOT_EXERCISED and rule.required:
            reasons.append(f"'{rule.name}' is required but never applied.")
    return reasons + result.doubts
