"""A scripted test's world from start to end, and its result."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from playprobe.agents.directed import Directed
from playprobe.core.errors import Exit, InputError, TargetError, suggest
from playprobe.core.world import World
from playprobe.oracle import Verdict
from playprobe.run.folder import Folder
from playprobe.run.play import Job, add_findings, draw_map, sum_up, traced, triage_of
from playprobe.run.result import Result
from playprobe.run.scripts.team import Team
from playprobe.session.exploration import Exploration

__tracebackhide__ = True


class ScriptRun:
    def __init__(self, job: Job, folder: Folder, agents: int | Sequence[str]) -> None:
        self.result: Result | None = None
        """Once the world is closed, unless it never started or was interrupted."""
        self.warnings: list[str] = []
        self._job, self._folder, self._agents = job, folder, agents

    @contextmanager
    def open(self) -> Iterator[Team]:
        job, started = self._job, time.monotonic()
        with (
            closing(job.setup.open()) as world,
            traced(world, job, self._folder, _chosen(world, self._agents)) as run,
        ):
            assert isinstance(run.agent, Directed)
            team = Team(run, run.agent.player, job, self._folder)
            try:
                team.begin()
                yield team
                team.wind_down()
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # pytest.fail raises no Exception.
                run.session.broken |= isinstance(error, TargetError)
                self._sum_up(run, team, time.monotonic() - started)
                raise
            result = self._sum_up(run, team, time.monotonic() - started)
        if result.exit is not Exit.PASSED:
            team.fail("\n".join(_complaints(result)))

    def _sum_up(self, run: Exploration, team: Team, seconds: float) -> Result:
        job, team.is_over = self._job, True
        result = self.result = sum_up(job, run, draw_map(run), seconds)
        result.ended = None
        candidates = list(run.candidates.values())
        if team.fault:
            triage = triage_of(run, job, self._folder)
            add_findings(result, candidates, triage, self._folder, lambda progress: None)
        else:
            self.warnings = [candidate.fault.message for candidate in candidates]
            result.notes += self.warnings
        return result


def _chosen(world: World, agents: int | Sequence[str]) -> Sequence[str]:
    known = world.traits.agents
    if isinstance(agents, int):
        if not 0 < agents <= len(known):
            raise InputError(f"agents={agents}, but this world has {', '.join(known)}.")
        return known[:agents]
    for name in agents:
        if name not in known:
            raise InputError(f"No agent '{name}' among {', '.join(known)}.{suggest(name, known)}")
    if not agents or len(set(agents)) < len(agents):
        raise InputError("'agents' must name at least one agent, and each only once.")
    return agents


def _complaints(result: Result) -> Iterator[str]:
    """What shows only at the end: a deadline left open, missing data, a rule never applied."""
    yield from result.doubts
    for rule in result.rules or ():
        unused = rule.required and rule.verdict is Verdict.NOT_EXERCISED
        if unused or rule.verdict in (Verdict.FAILED, Verdict.INCONCLUSIVE):
            yield f"The rule '{rule.name}' ended as {rule.verdict}. {rule.reason or ''}".strip()
