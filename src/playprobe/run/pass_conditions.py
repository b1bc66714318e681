"""Whether a run that found nothing wrong has played enough for that to mean something."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from playprobe.avatar.start import HasWalker
from playprobe.core.entity import Affordance
from playprobe.core.errors import Exit
from playprobe.core.text import listed
from playprobe.oracle import Verdict
from playprobe.run.result import Result
from playprobe.session.exploration import Exploration
from playprobe.session.measures import Coverage, Ended

LEAST_CODE_PERCENT = 50
_MOST_POINTS_LOST = 10
"""Of the share of the code that ran in the baseline."""
_LEAST_CODE_KEPT = 0.8
"""Of the amount, since a script that is no longer loaded leaves the share as it was."""
_OWN_FIGURE = "--min-coverage PERCENT asks for a figure of your own instead."


class Share(NamedTuple):
    measure: str
    covered: int
    total: int

    @property
    def percent(self) -> float:
        return 100 * self.covered / self.total

    def __str__(self) -> str:
        return f"{self.covered:,} of {self.total:,} {self.measure} ({int(self.percent)}%)"


def code_share(coverage: Mapping[str, Coverage] | None) -> Share | None:
    return _first_share(coverage, "lines", "functions")


def is_complete(run: Exploration, result: Result) -> bool:
    """Whether more time would hardly have changed it, so that it can serve as a baseline."""
    return run.ended is Ended.SATURATED or (
        run.ended is Ended.BUDGET and not any(_lack_of_time(run, result))
    )


def judge_play(
    run: Exploration, result: Result, min_coverage: float | None, before: Share | None
) -> None:
    """Add the doubts about how much was played, and say how much. `before` is a baseline's code."""
    result.scope = " ".join(_scope(run, result))
    if result.rules and {rule.verdict for rule in result.rules} == {Verdict.NOT_EXERCISED}:
        result.doubts.append("None of the rules applied.")
    judged = any(rule.verdict in (Verdict.PASSED, Verdict.FAILED) for rule in result.rules or ())
    if not (run.session.interactions or _has_touched(result) or judged):
        result.doubts.append("Nothing was used or touched, so nothing was tested.")
    (result.doubts if result.fail_on == "warning" else result.notes).extend(
        _open_checks(run, result)
    )
    if result.exit is Exit.FAILED or run.ended not in (Ended.SATURATED, Ended.BUDGET):
        return
    if min_coverage is None:
        lacks = [*_lack_of_time(run, result), *_lack_of_reaction(run, result)]
        lacks += _lack_of_code(result, before)
        result.doubts += [*lacks[:-1], f"{lacks[-1]} {_OWN_FIGURE}"] if lacks else []
    elif min_coverage:
        result.doubts += _lack_of_coverage(result, min_coverage)


def _open_checks(run: Exploration, result: Result) -> Iterator[str]:
    """The warnings that could be neither raised nor ruled out."""
    facts = run.facts
    if run.ended is Ended.BUDGET:
        yield "The budget ran out, so nothing was checked for being unusable or without effect."
    elif run.ended is Ended.SATURATED and result.fail_on == "warning":
        sure = (
            name
            for name in (result.coverage or {})["interactables"].undecided
            if name in facts.noticed
            and Affordance.GUESSED not in facts.interactables[name].affordances
        )
        if names := listed(sure):
            yield (
                f"Never used, but not shown to be unusable: {names}. "
                "See whether a player can, or leave out --fail-on warning."
            )


def _lack_of_time(run: Exploration, result: Result) -> Iterator[str]:
    if run.ended is Ended.SATURATED:
        return
    known = (result.coverage or {})["interactables"]
    if untried := known.undecided:
        yield (
            f"The budget ran out with {len(untried):,} of {known.total:,} interactables untried: "
            f"{listed(untried, 5)}. {_more_time(result)}."
        )
    elif not run.facts.discoveries.have_levelled_off():
        yield f"The budget ran out before discovery had levelled off. {_more_time(result)}."


def _lack_of_reaction(run: Exploration, result: Result) -> Iterator[str]:
    has_reacted = run.facts.has_reacted or result.links or _has_touched(result)
    if run.session.interactions and not (has_reacted or run.session.traits.inert):
        yield (
            "Nothing shows that the app reacted to any input. "
            "Check that play gets past its first screen, and that it takes these controls."
        )


def _lack_of_code(result: Result, before: Share | None) -> Iterator[str]:
    now = code_share(result.coverage)
    if now and now.percent < LEAST_CODE_PERCENT:
        yield f"Under half of the app's code ran: {now}. {_advice(result)}"
    if not before:
        return
    if not now or now.measure != before.measure:
        yield f"The baseline ran {before}, but this run could not measure them."
    elif (
        now.percent < before.percent - _MOST_POINTS_LOST
        or now.covered < _LEAST_CODE_KEPT * before.covered
    ):
        yield (
            f"Much less code ran than in the baseline: {now}, against {before}. "
            f"{_advice(result)} If the change is meant, record a new baseline."
        )


def _lack_of_coverage(result: Result, percent: float) -> Iterator[str]:
    share = code_share(result.coverage) or _first_share(
        result.coverage, "interactables", "triggers"
    )
    if not share:
        yield (
            "--min-coverage has nothing to count here: no code is measured, and nothing can be "
            "used. Leave it out, or give 0."
        )
    elif share.percent < percent:
        yield f"--min-coverage asks for {percent:g}%, and play covered {share}. {_advice(result)}"


def _more_time(result: Result) -> str:
    """Some agents stop after a number of episodes."""
    return "Allow more --time or --steps" + ", or use --agent auto" * (result.agent != "auto")


def _advice(result: Result) -> str:
    look = "the report's coverage for what play did not reach"
    return (
        f"{_more_time(result)}, or see {look}." if result.ended is Ended.BUDGET else f"See {look}."
    )


def _scope(run: Exploration, result: Result) -> Iterator[str]:
    code, used = code_share(result.coverage), _first_share(result.coverage, "interactables")
    parts = [f"used {used.covered:,} of {used.total:,} interactables"] if used else []
    parts += [f"ran {code}"] if code else []
    played = " and ".join(parts) or f"gave {run.session.interactions:,} inputs"
    yield f"Play {played}."
    unchecked = ["whether there are holes, pits or open edges"] * _may_hide_hazards(run)
    if run.session.traits.inert:
        yield "Only geometry and wiring were checked, since no script ran."
    elif not code:
        unchecked.append("how much of the code ran")
    if run.ended is not Ended.SATURATED:
        unchecked.append("whether anything is unusable or without effect")
    elif used and (result.coverage or {})["interactables"].undecided:
        unchecked.append("whether the other interactables can be used")
    if unchecked:
        yield f"Not checked: {', and '.join(unchecked)}."


def _may_hide_hazards(run: Exploration) -> bool:
    """Only the walker looks for them, and it steps off ledges last of all."""
    is_short, session = run.ended is not Ended.SATURATED, run.session
    if session.world is not run.world:
        return not run.is_surveyed
    if isinstance(run.world, HasWalker):
        return is_short or bool(run.facts.roamed)
    return is_short and len(run.facts.places) > 1 and not session.traits.inert


def _has_touched(result: Result) -> bool:
    triggers = _first_share(result.coverage, "triggers")
    return bool(triggers and triggers.covered)


def _first_share(coverage: Mapping[str, Coverage] | None, *measures: str) -> Share | None:
    for name in measures:
        if (each := (coverage or {}).get(name)) and each.total:
            return Share(name, each.covered, each.total)
    return None
