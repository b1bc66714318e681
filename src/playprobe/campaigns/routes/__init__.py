"""Searches for many different routes to a goal, or past the guards of a site.

A search plays too many steps to trace. Its routes are then played once more as an ordinary run,
which gives the trace, the verdicts of rules, and the findings.
"""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from playprobe.agents.agent import Request, Script
from playprobe.agents.directed import Directed
from playprobe.agents.solvers.problem import Outcome
from playprobe.campaigns.routes.diverse import Diverse
from playprobe.campaigns.routes.field import drawn
from playprobe.campaigns.routes.qd_rl import QdRl
from playprobe.campaigns.routes.search import Search
from playprobe.campaigns.routes.search_run import SearchRun
from playprobe.core.incident import Kind, finding_id
from playprobe.core.world import Traits
from playprobe.run.folder import Folder
from playprobe.run.play import Job, play_in
from playprobe.run.result import Result
from playprobe.run.routes import CROSSED, NOTHING, Route
from playprobe.run.testing import run_test
from playprobe.session.exploration import Budget, Candidate, Watcher
from playprobe.session.measures import Coverage, Ended
from playprobe.skills.plan import Call, as_calls

SEARCHES: dict[str, type[Search]] = {"diverse": Diverse, "qd-rl": QdRl}


def find_routes(
    job: Job, folder: Folder, watcher: Watcher, accepted: Collection[str] = ()
) -> Result:
    search_run, setup = SearchRun(job, SEARCHES[job.agent_name], watcher), job.setup
    search_run.run(folder)
    plans = [as_calls(entry.episode.actions) for entry in search_run.entries]
    job = replace(
        job,
        make_agent=lambda traits: _Showing(traits, plans),
        budget=Budget(),
        review=partial(_review, search_run),
    )
    if job.goal:
        with closing(setup.open()) as world:
            result = play_in(world, job, folder, watcher)
    else:
        result = run_test(job, folder, watcher, None, accepted)
    found = {None, *(finding.id for finding in result.findings)}
    if any(route.finding not in found for route in result.routes or ()):
        result.doubts.append("A route got in, but no replay has confirmed it.")
    if search_run.ended is Ended.INTERRUPTED:
        result.ended = search_run.ended
    return result


def _review(search_run: SearchRun, result: Result, candidates: list[Candidate]) -> list[Candidate]:
    claims = [search_run.claim(entry) for entry in search_run.entries]
    result.routes = [
        Route(
            plan=as_calls(entry.episode.actions),
            seconds=round(len(entry.episode.actions) * search_run.step_seconds, 6),
            found_after=entry.found_after,
            finding=finding_id(claim.fault) if claim else None,
            track=drawn(entry.episode.track),
        )
        for entry, claim in zip(search_run.entries, claims, strict=True)
    ]
    _sum_up(search_run, result, result.routes)
    # Each intrusion has its own claim.
    others = [
        each for each in candidates if search_run.job.goal or each.fault.kind is not Kind.INTRUSION
    ]
    by_id = {finding_id(candidate.fault): candidate for candidate in (*search_run.mishaps, *others)}
    return [*filter(None, claims), *by_id.values()]


def _sum_up(search_run: SearchRun, result: Result, routes: list[Route]) -> None:
    field, goal = "".join(search_run.diversity.cells), search_run.job.goal
    crossed = Coverage(covered=field.count(CROSSED), total=len(field) - field.count(NOTHING))
    result.coverage, result.diversity, result.cost = (
        {"field": crossed},
        search_run.diversity,
        search_run.cost,
    )
    result.progress = result.links = result.likely_links = None
    result.doubts += search_run.doubts
    result.notes = list(dict.fromkeys([*search_run.notes, *result.notes]))
    if result.ended is Ended.SATURATED:
        # What was found before an interruption is still worth its replays.
        result.ended = Ended.BUDGET if search_run.ended is Ended.INTERRUPTED else search_run.ended
    if search_run.job.setup.rules:
        result.notes.append("The rules judged the routes, and not the search for them.")
    if goal:
        result.goal, result.outcome = goal.text, Outcome.MET if routes else Outcome.BUDGET
        result.plan = min(routes, key=lambda route: route.seconds).plan if routes else None
        result.reason = None if routes else "No route was found, which rules none out."
    elif not routes and search_run.ended is Ended.SATURATED:
        result.notes.append("No way in was found from any place reached. That is no proof.")
    elif not routes:
        result.doubts.append("No way in was found, but the search did not finish.")


class _Showing(Directed):
    def __init__(self, traits: Traits, plans: Sequence[Sequence[Call]]) -> None:
        super().__init__(traits)
        self._plans = plans

    def play(self) -> Script:
        for index, plan in enumerate(self._plans):
            if index:
                yield Request.RESET
            for call in plan:
                yield from self.player.perform(call)
