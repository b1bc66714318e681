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
from playprobe.agents.solvers.task import Outcome
from playprobe.campaigns.routes.book import Entry
from playprobe.campaigns.routes.diverse import Diverse
from playprobe.campaigns.routes.field import drawn
from playprobe.campaigns.routes.hunt import Hunt, Quarry
from playprobe.campaigns.routes.likeness import name_of
from playprobe.campaigns.routes.qd_rl import QdRl
from playprobe.campaigns.routes.search import Search
from playprobe.core.incident import Kind
from playprobe.core.world import Traits
from playprobe.run.exploring import Budget, Lead, Watcher
from playprobe.run.findings import Check, finding_id
from playprobe.run.folder import Folder
from playprobe.run.play import Job, play_in
from playprobe.run.result import Coverage, Ended, Result, Severity
from playprobe.run.routes import CROSSED, NOTHING, Route
from playprobe.run.testing import run_test
from playprobe.run.triage import Claim
from playprobe.skills.plan import Call, as_calls

SEARCHES: dict[str, type[Search]] = {"diverse": Diverse, "qd-rl": QdRl}


def find_routes(
    quarry: Quarry,
    folder: Folder,
    watcher: Watcher,
    fail_on: Severity = "error",
    accepted: Collection[str] = (),
) -> Result:
    hunt, setup = Hunt(quarry, watcher), quarry.setup
    hunt.run(folder.path)
    plans = [as_calls(entry.episode.actions) for entry in hunt.entries]
    job = Job(
        setup,
        quarry.name,
        lambda traits: _Showing(traits, plans),
        Budget(),
        quarry.shrink_seconds,
        fail_on,
        explores=False,
        review=partial(_review, hunt),
    )
    if quarry.goal:
        with closing(setup.open()) as world:
            result = play_in(world, job, folder, watcher)
    else:
        result = run_test(job, folder, watcher, None, accepted)
    found = {None, *(finding.id for finding in result.findings)}
    if any(route.finding not in found for route in result.routes or ()):
        result.doubts.append("A route got in, but no replay has confirmed it.")
    if hunt.ended is Ended.INTERRUPTED:
        result.ended = hunt.ended
    return result


def _review(hunt: Hunt, result: Result, leads: list[Lead]) -> list[Lead]:
    claims = [_claim(hunt, entry) for entry in hunt.entries]
    result.routes = [
        Route(
            plan=as_calls(entry.episode.actions),
            seconds=round(len(entry.episode.actions) * hunt.step_seconds, 6),
            found_after=entry.found_after,
            finding=finding_id(claim.fault) if claim else None,
            track=drawn(entry.episode.track),
        )
        for entry, claim in zip(hunt.entries, claims, strict=True)
    ]
    _sum_up(hunt, result, result.routes)
    # Each intrusion has its own claim.
    others = [each for each in leads if hunt.quarry.goal or each.fault.kind is not Kind.INTRUSION]
    by_id = {finding_id(lead.fault): lead for lead in (*hunt.mishaps, *others)}
    return [*filter(None, claims), *by_id.values()]


def _claim(hunt: Hunt, entry: Entry) -> Claim | None:
    """Its id tells the route from others, and its replay fails for as long as it gets in at all."""
    if not (fault := entry.episode.fault):
        return None
    so_far = hunt.entries[: hunt.entries.index(entry) + 1]
    seconds = [len(each.episode.actions) * hunt.step_seconds for each in so_far]
    message = f"{fault.message} Route {len(so_far)} takes {seconds[-1]:g} s."
    return Claim(
        replace(fault, key=f"{fault.key}\n{name_of(entry.shape)}", message=message),
        as_calls(entry.episode.actions),
        found_at=sum(seconds),
        check=Check(kind=fault.kind, key=fault.key),
        seed=hunt.quarry.setup.seed,
        minimal=entry.is_minimal,
    )


def _sum_up(hunt: Hunt, result: Result, routes: list[Route]) -> None:
    field, goal = "".join(hunt.diversity.cells), hunt.quarry.goal
    crossed = Coverage(covered=field.count(CROSSED), total=len(field) - field.count(NOTHING))
    result.coverage, result.diversity, result.cost = {"field": crossed}, hunt.diversity, hunt.cost
    result.progress = result.links = result.likely_links = None
    result.doubts += hunt.doubts
    result.notes = list(dict.fromkeys([*hunt.notes, *result.notes]))
    if result.ended is Ended.SATURATED:
        # What was found before an interruption is still worth its replays.
        result.ended = Ended.BUDGET if hunt.ended is Ended.INTERRUPTED else hunt.ended
    if hunt.quarry.setup.rules:
        result.notes.append("The rules judged the routes, and not the search for them.")
    if goal:
        result.goal, result.outcome = goal.text, Outcome.MET if routes else Outcome.BUDGET
        result.plan = min(routes, key=lambda route: route.seconds).plan if routes else None
        result.reason = None if routes else "No route was found, which rules none out."
    elif not routes and hunt.ended is Ended.SATURATED:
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
