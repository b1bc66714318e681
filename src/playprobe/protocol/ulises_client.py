"""The test's side of the ULISES protocol, for pytest and unittest."""

import threading
import uuid
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

from playprobe.core.errors import TargetError
from playprobe.protocol import ulises
from playprobe.protocol.broker import Broker, Tls
from playprobe.protocol.mqtt import Connection
from playprobe.protocol.payloads import from_json

_MOST_SHOWN = 20


class WatchedTest:
    """Has `playprobe watch --ulises` judge what happens inside a `with` block.

    Entering returns once the oracle has acknowledged the start. Leaving sends Stop, waits for the
    verdict, and raises `AssertionError` unless it is a pass.
    """

    def __init__(
        self,
        task_id: str,
        *,
        mqtt: str,
        test_id: str | None = None,
        user: str | None = None,
        password: str | None = None,
        tls_ca: str | PathLike[str] | None = None,
        tls_cert: str | PathLike[str] | None = None,
        tls_key: str | PathLike[str] | None = None,
        timeout: float = 30.0,
        model: str = "",
        sole_test: bool = False,
    ) -> None:
        """`model` and `sole_test` are for the original oracle, which needs an `ObsModelName` and
        whose verdicts may name no test: `sole_test` accepts those as ours."""
        files = [Path(file) if file else None for file in (tls_ca, tls_cert, tls_key)]
        tls = Tls(*files) if any(files) else None
        self._broker = Broker.parse(mqtt, tls).with_account(user, password)
        self.task_id = task_id
        self.test_id = uuid.uuid4().hex[:12] if test_id is None else test_id
        self._timeout = timeout
        self._model = model
        self._sole_test = sole_test
        self._changed = threading.Condition()
        self._forget()

    def _forget(self) -> None:
        self.verdicts: list[dict[str, Any]] = []
        """Every verdict for this test so far, as it came."""
        self._answer: str | None = None
        self._failures: list[str] = []
        self._stopping = self._ended = self._was_lost = False

    def __enter__(self) -> Self:
        __tracebackhide__ = True
        self._forget()
        # The broker sends the will if this process dies, so the oracle does not watch for ever.
        will = ulises.CONTROL, ulises.stop(self.test_id, aborted=True)
        self._connection = Connection(self._broker, on_lost=self._lost, will=will)
        for topic in (*ulises.CONTROL_TOPICS, ulises.VERDICTS):
            self._connection.listen(topic, partial(self._receive, topic))
        with ExitStack() as stack:
            stack.enter_context(self._connection)
            self._start()
            stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        __tracebackhide__ = True
        try:
            self._stop(aborted=kind is not None or self._was_lost)
        finally:
            self._connection.__exit__()
        if kind is None:
            self.check()

    def check(self) -> None:
        """Raise `AssertionError` now if a rule has failed so far."""
        __tracebackhide__ = True
        with self._changed:
            shown = self._failures[:_MOST_SHOWN]
            if more := len(self._failures) - len(shown):
                shown.append(f"and {more} more")
        if shown:
            lines = "".join(f"\n  {failure}" for failure in shown)
            raise AssertionError(f"Test {self.test_id} ({self.task_id}) did not pass:{lines}")

    def wait_for_failure(self, timeout: float) -> bool:
        """Let the system run for `timeout` seconds, or until the test has failed."""
        with self._changed:
            return self._changed.wait_for(lambda: bool(self._failures), timeout)

    def _start(self) -> None:
        __tracebackhide__ = True
        start = ulises.start(self.test_id, self.task_id, self._model)
        self._connection.publish(ulises.CONTROL, start)
        with self._changed:
            if not self._changed.wait_for(lambda: self._answer is not None, self._timeout):
                raise TargetError(
                    f"No oracle on {self._broker.url} acknowledged the test in {self._timeout:g} s."
                    " Start `playprobe watch --ulises` and wait for its ready line."
                )
            if self._answer != ulises.ACK:
                raise TargetError(f"The oracle refused the test: {self._answer}")

    def _stop(self, *, aborted: bool) -> None:
        with self._changed:
            if self._ended:
                return  # The id may be another test's by now.
            self._stopping = True
            # The original oracle falls silent after its first failure.
            silent = bool(self._failures) and not any("Final" in each for each in self.verdicts)
        if self._was_lost:
            self._connection.await_subscribed(min(self._timeout, 2))
        self._connection.publish(ulises.CONTROL, ulises.stop(self.test_id, aborted=aborted))
        if aborted or silent:
            self._connection.round_trip(self._timeout)
            return
        with self._changed:
            if not self._changed.wait_for(lambda: self._ended or self._was_lost, self._timeout):
                self._failures.append(f"No final verdict came within {self._timeout:g} s of Stop.")

    def _lost(self) -> None:
        with self._changed:
            if not self._ended and not self._was_lost:
                self._was_lost = True
                self._failures.append("The connection was lost, and a verdict may have been too.")
                self._changed.notify_all()

    def _receive(self, topic: str, payload: bytes, retained: bool) -> None:
        try:
            message = from_json(payload)
        except ValueError:
            return
        if retained or not isinstance(message, dict) or not self._is_ours(message):
            return
        with self._changed:
            if topic != ulises.VERDICTS:
                if self._answer is None and "Message" in message:
                    self._answer = str(message["Message"])
            elif self._answer == ulises.ACK and not self._ended:
                self._judge(message)
            self._changed.notify_all()

    def _is_ours(self, message: dict[str, Any]) -> bool:
        if "TestId" in message:
            return str(message["TestId"]) == str(self.test_id)
        return self._sole_test

    def _judge(self, verdict: dict[str, Any]) -> None:
        self.verdicts.append(verdict)
        # The original oracle writes "True" and "False". Whatever is not a clear pass fails.
        passed = str(verdict.get("EvalResult")).casefold() == "true"
        if not passed:
            self._failures.append(str(verdict.get("Detail") or verdict))
        if "Final" in verdict:
            self._ended = verdict["Final"] is True
            if self._ended and passed and not self._stopping:
                self._failures.append("The oracle ended the test before it was over.")
        else:
            # The original does not mark its last verdict, so any that follows Stop has to do.
            self._ended = self._stopping
