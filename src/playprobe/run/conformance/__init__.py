"""`playprobe conform`: drills, then play by an agent, then all of it twice more."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice

from pydantic import ValidationError

from playprobe.agents.auto import Auto
from playprobe.core.errors import PlayprobeError
from playprobe.run.conformance import wire
from playprobe.run.conformance.audit import Audit, Topic
from playprobe.run.conformance.drills import DRILLS
from playprobe.run.conformance.moments import inspect
from playprobe.run.conformance.repeats import Drift, compare_starts, play_again
from playprobe.run.conformance.tape import Episode, Tape
from playprobe.session.setup import Setup
from playprobe.worlds.tcp.world import ProbeWorld

_LONGEST_TALE = 3


def examine(setup: Setup, steps: int) -> Audit:
    audit = Audit()
    with _tape(setup, audit) as tape:
        _exercise(tape, setup.seed, steps, audit)
        episodes, realtime = list(tape.episodes), tape.traits.realtime
        inspect(episodes, tape.traits, audit)
        if not any(len(episode) > 1 and not episode[1].is_broken for episode in episodes):
            audit.doubts |= dict.fromkeys(Topic, "The world never completed a step.")
            return audit
        # The last episode has left the most behind.
        repeated = [episode[:1] for episode in episodes[:1]] if realtime else episodes[::-1]
        drift = _repeat(tape, repeated, audit)
        if isinstance(tape.world, ProbeWorld):
            wire.ask_the_unknown(tape.world, audit)
        starts = [episode[0] for episode in tape.episodes]
    fresh_drift = None
    with _blaming(audit, "Opening it again"), _tape(setup, audit) as tape:
        fresh_drift = _repeat(tape, repeated[:1], audit)
        starts += [episode[0] for episode in tape.episodes]
    starts_alike = compare_starts(starts, audit, realtime=realtime)
    if realtime:
        audit.skipped[Topic.DETERMINISM] = "It runs in real time."
    elif first := next((each for each in (drift, fresh_drift) if each and each.step), None):
        _blame_drift(first, audit)
    elif not starts_alike:
        audit.doubts[Topic.DETERMINISM] = "Runs cannot be compared while their starts differ."
    return audit


@contextmanager
def _tape(setup: Setup, audit: Audit) -> Iterator[Tape]:
    with closing(setup.open()) as world:
        if isinstance(world, ProbeWorld):
            wire.listen(world, audit)
        tape = Tape(world, setup)
        yield tape
        audit.notes |= tape.notes


@contextmanager
def _blaming(audit: Audit, doing: str) -> Iterator[None]:
    try:
        yield
    except PlayprobeError as error:
        if not (isinstance(error.__cause__, ValidationError) and wire.has_blamed(audit)):
            audit.blame(Topic.REPLIES, "error", f"{doing} fails: {error}", str(error))
        for topic in Topic:
            audit.doubts.setdefault(topic, "An error cut the checks short.")


def _exercise(tape: Tape, seed: int, steps: int, audit: Audit) -> None:
    # A reset may take seconds, so each drill carries on from the last if it can.
    can_go_on = False
    for drill in DRILLS:
        with _blaming(audit, "A call"):
            if not can_go_on:
                tape.reset()
            can_go_on = False
            drill(tape, audit)
            can_go_on = tape.now.alive and not tape.now.over
    agent = Auto(tape.traits, seed, Auto.options())
    with _blaming(audit, "A call"):
        for _ in islice(tape.drive(agent), steps + 1):
            pass


def _repeat(tape: Tape, episodes: list[Episode], audit: Audit) -> Drift | None:
    with _blaming(audit, "A call"):
        return play_again(tape, episodes)
    return None


def _blame_drift(drift: Drift, audit: Audit) -> None:
    tale = "; ".join(islice(map(" ".join, drift.differences.items()), _LONGEST_TALE))
    message = f"The same seed and actions give another run. At step {drift.step}, {tale}."
    advice = "Look for unseeded chance, the wall clock, and state that outlives a reset."
    audit.blame(Topic.DETERMINISM, "drift", f"{message} {advice}")
