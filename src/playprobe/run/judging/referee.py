"""The oracle's side of the ULISES protocol: each test that starts gets a watch of its own."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from playprobe.core.errors import Exit, InputError
from playprobe.core.event import Event
from playprobe.oracle import Alarm
from playprobe.oracle.verdicts import RuleResult, Verdict
from playprobe.protocol import ulises
from playprobe.protocol.marks import Live, Mark
from playprobe.protocol.mqtt import Connection
from playprobe.protocol.payloads import from_json
from playprobe.protocol.stream import DRAIN_SECONDS, Stream
from playprobe.run.folder import Folder
from playprobe.run.judging.live import POLL_SECONDS, Tell, Watch, describe, tell_remark
from playprobe.run.judging.tasks import Tasks
from playprobe.run.result import Result

MOST_AT_ONCE = 64
_TESTS_FOLDER = "ulises"


@dataclass
class _Test:
    id: ulises.Id
    name: str
    """Its number and id, safe as a folder's name."""
    folder: Folder
    watch: Watch
    answered: bool = False
    """Whether any verdict has gone out."""


class Referee:
    """Build it before the stream and the connection are opened."""

    def __init__(
        self,
        tasks: Tasks,
        stream: Stream,
        control: Connection,
        folder: Folder,
        *,
        tell: Tell,
        report: Callable[[Result, Folder], object],
    ) -> None:
        self._tasks, self._stream, self._control = tasks, stream, control
        self._root = folder.path / _TESTS_FOLDER
        self._tell, self._report = tell, report
        self._running: dict[str, _Test] = {}
        self._started = 0
        self._rules: list[RuleResult] = []
        self._doubts: list[str] = []
        for topic in ulises.CONTROL_TOPICS:
            control.listen(topic, self._hear)
        for earlier in self._root.glob("[0-9][0-9][0-9]*-*/"):
            Folder(earlier).prepare()
            with suppress(OSError):
                earlier.rmdir()

    def serve(
        self,
        until: Callable[[], bool],
        *,
        tests: int | None = None,
        fail_fast: bool = False,
        provisional: bool = False,
    ) -> Result:
        """The result of all tests together. Each test's own is reported as it ends."""
        self._fail_fast, self._provisional = fail_fast, provisional
        self._open_for: Callable[[], bool] = lambda: self._started != tests and not until()
        try:
            while self._running or self._open_for():
                for event in self._stream.inbox.take(POLL_SECONDS):
                    self._dispatch(event)
                if until():
                    for test in self._running.values():
                        self._stop(test, doubt="The oracle was stopped before the test ended.")
        finally:
            for test in self._running.values():
                test.watch.__exit__()
                self._verdict(test.id, passed=False, final=True, detail="The oracle was aborted.")
            self._control.round_trip(DRAIN_SECONDS)
        if self._started < (tests or 1):
            expected = f" of {tests}" if tests else ""
            self._doubts.append(f"{self._started}{expected} tests were started.")
        return Result(target=self._stream.url, rules=self._rules, doubts=self._doubts)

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
                    self._stop(test, doubt="Another test started with the same id.")
                    self._end(test)
                self._start(data, time_ns)
            elif test:
                self._stop(test, time_ns, "The test was aborted." if data.aborted else "")
        elif topic == Live.DRAINED:
            for test in [each for each in self._running.values() if each.watch is data.owner]:
                self._end(test, data.note)
        else:
            tell_remark(event, self._tell)
            for test in self._running.values():
                self._feed(test, event)

    def _start(self, start: ulises.Start, time_ns: int) -> None:
        if not self._open_for():
            self._refuse(start.test_id, "The oracle takes no more tests.")
            return
        self._started += 1
        name = f"{self._started:03}-{re.sub(r'[^A-Za-z0-9_.-]', '_', str(start.test_id)[:60])}"
        folder = Folder(self._root / name)
        try:
            if len(self._running) >= MOST_AT_ONCE:
                raise InputError(f"The limit of {MOST_AT_ONCE} tests at once is reached.")
            rules = self._tasks.rules(start.task_id)
            folder.prepare()
        except InputError as error:
            self._refuse(start.test_id, str(error))
            self._doubts.append(f"{name}: {error}")
            return
        watch = Watch(rules, self._stream, folder).__enter__()
        self._running[str(start.test_id)] = _Test(start.test_id, name, folder, watch)
        watch.feed(Event(time_ns, Mark.START, None))
        if not self._stream.connected:
            watch.remark(Mark.DOUBT, f"{self._stream.url} was not connected when the test started.")
        self._stream.ask_retained(watch.intake.topics)
        self._control.publish(ulises.CONTROL, ulises.answer(start.test_id))
        self._tell(f"Test {name} started.")

    def _refuse(self, test_id: ulises.Id, reason: str) -> None:
        self._control.publish(ulises.CONTROL, ulises.answer(test_id, reason))
        # For the clients that wait for no acknowledgement.
        self._verdict(test_id, passed=False, final=True, detail=reason)
        self._tell(f"Refused a test: {reason}")

    def _feed(self, test: _Test, event: Event) -> None:
        for alarm in test.watch.feed(event):
            self._alarm(test, alarm)
        if not self._provisional:
            return
        if event.topic == Mark.DOUBT:
            test.answered = True
            self._verdict(test.id, passed=False, final=False, detail=event.data["text"])
        elif event.topic == Live.TICK and not test.answered and test.watch.intake.complete():
            test.answered = True
            self._verdict(test.id, passed=True, final=False, detail="Nothing has failed so far.")

    def _alarm(self, test: _Test, alarm: Alarm) -> None:
        test.answered = True
        self._verdict(test.id, passed=False, final=False, detail=describe(alarm), about=alarm)
        self._tell(f"Test {test.name}: {describe(alarm)}")
        if self._fail_fast:
            test.watch.stop()

    def _stop(self, test: _Test, time_ns: int = 0, doubt: str = "") -> None:
        if doubt and not test.watch.stopping:
            test.watch.remark(Mark.DOUBT, doubt)
        test.watch.stop(time_ns)

    def _end(self, test: _Test, note: str = "") -> None:
        result = test.watch.finish(note)
        rules = result.rules or []
        if result.exit is Exit.NO_ANSWER and not _reasons(result):
            result.doubts.append("No rule applied.")
        self._tell(f"Test {test.name} ended.")
        self._report(result, test.folder)
        del self._running[str(test.id)]
        self._verdict(
            test.id,
            passed=result.exit is Exit.PASSED,
            final=True,
            detail=" ".join(_reasons(result)) or "Passed.",
            about=next((rule for rule in rules if rule.verdict is Verdict.FAILED), None),
        )
        self._rules += [
            rule.model_copy(update={"name": f"{test.name}: {rule.name}"}) for rule in rules
        ]
        self._doubts += [f"{test.name}: {doubt}" for doubt in result.doubts]

    def _verdict(
        self,
        test_id: ulises.Id,
        *,
        passed: bool,
        final: bool,
        detail: str,
        about: Alarm | RuleResult | None = None,
    ) -> None:
        name = about.rule if isinstance(about, Alarm) else about.name if about else ""
        verdict = ulises.verdict(
            test_id,
            about.start_ns if isinstance(about, Alarm) else time.time_ns(),
            passed=passed,
            final=final,
            detail=detail,
            rule=name,
            situation=about.situation if about else None,
            step=about.step if about else None,
        )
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
