"""How much of a world a run has exercised."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from playprobe.core.entity import Affordance, Value
from playprobe.core.geometry import Box, flat_distance
from playprobe.core.world import Blueprint
from playprobe.session.coverage_facts import CoverageFacts
from playprobe.session.measures import Coverage
from playprobe.session.surfaces import surfaces_seen

_TOUCHING = 0.5
_BODY_HEIGHT = 2.0
_OPAQUE = 0.9


def measure(
    facts: CoverageFacts,
    blueprint: Blueprint,
    links: Collection[tuple[str, str]],
    *,
    decisive: bool,
) -> dict[str, Coverage]:
    """With `decisive`, what was not reached counts as unreachable rather than undecided."""
    coverage = measure_play(facts, blueprint, links, decisive=decisive)
    if facts.viewpoints:
        coverage["surfaces"] = _surfaces(facts, blueprint)
    return coverage


def measure_play(
    facts: CoverageFacts,
    blueprint: Blueprint,
    links: Collection[tuple[str, str]],
    *,
    decisive: bool,
) -> dict[str, Coverage]:
    """The measures that are cheap enough to take often."""

    def of(covered: Collection[str], everything: Iterable[str] | None, decided: bool) -> Coverage:
        if everything is None:
            return Coverage(covered=len(covered), total=None)
        known = set(everything)
        missed = sorted(known.difference(covered))
        return Coverage(
            covered=len(known) - len(missed),
            total=len(known),
            unreachable=missed if decided else [],
            undecided=[] if decided else missed,
        )

    states = {
        _state(entity, name, value)
        for (entity, name), values in facts.values.items()
        if entity in facts.noticed
        for value in values
    }
    all_states = None if blueprint.states is None else [_state(*s) for s in blueprint.states]
    all_links = None if blueprint.links is None else map(" -> ".join, blueprint.links)
    places = facts.places if blueprint.places is None else set(blueprint.places)
    counted = {*facts.interactables, *facts.used} - _scenery(facts)
    interactables = of(facts.used, counted, decisive)
    coverage = {
        "interactables": _with_guesses_undecided(interactables, facts),
        "object_types": _by_type(facts),
        "entity_states": of(states, all_states, decisive),
        "links": of([" -> ".join(link) for link in links], all_links, decided=False),
        "area": Coverage(
            covered=len(facts.inspected & places),
            total=None if blueprint.places is None else len(places),
        ),
    }
    if triggers := [n for n, e in facts.entities.items() if Affordance.TRIGGER in e.affordances]:
        touched = [name for name in triggers if was_touched(name, facts)]
        coverage["triggers"] = of(touched, triggers, decisive)
    return coverage


def measure_code(measures: Mapping[str, Mapping[str, bool]]) -> dict[str, Coverage]:
    return {
        name: Coverage(
            covered=sum(items.values()),
            total=len(items),
            undecided=[item for item, has_run in items.items() if not has_run],
        )
        for name, items in measures.items()
        if items
    }


def _scenery(facts: CoverageFacts) -> set[str]:
    """Walls and floors that are tried on a guess."""
    return {
        name
        for name, entity in facts.interactables.items()
        if entity.kind == "scenery" and Affordance.GUESSED in entity.affordances
    }


def _with_guesses_undecided(coverage: Coverage, facts: CoverageFacts) -> Coverage:
    guesses = {n for n, e in facts.interactables.items() if Affordance.GUESSED in e.affordances}
    coverage.undecided += [name for name in coverage.unreachable if name in guesses]
    coverage.unreachable = [name for name in coverage.unreachable if name not in guesses]
    return coverage


def _by_type(facts: CoverageFacts) -> Coverage:
    """A type is covered once any object of it has been used."""
    types: dict[str, list[str]] = defaultdict(list)
    for name in sorted(facts.interactables.keys() - _scenery(facts)):
        entity = facts.interactables[name]
        types[entity.breed or entity.kind].append(name)
    missed = [
        f"{first} and {len(others)} like it" if others else first
        for first, *others in types.values()
        if facts.used.keys().isdisjoint([first, *others])
    ]
    return Coverage(covered=len(types) - len(missed), total=len(types), undecided=missed)


def _surfaces(facts: CoverageFacts, blueprint: Blueprint) -> Coverage:
    fixed = list(blueprint.walls)
    loose: list[Box] = []
    for name, entity in facts.entities.items():
        opacity = entity.properties.get("opacity")
        is_clear = isinstance(opacity, int | float) and opacity < _OPAQUE
        is_hidden = entity.properties.get("visible") is False
        if not is_hidden or name in facts.noticed:
            (loose if is_clear or is_hidden or name in facts.stirred else fixed).append(entity.box)
    return surfaces_seen(facts.viewpoints, fixed, loose, blueprint.places or facts.places)


def _state(entity: str, name: str, value: Value) -> str:
    return f"{entity}.{name}={str(value).lower() if isinstance(value, bool) else value}"


def was_touched(name: str, facts: CoverageFacts) -> bool:
    box = facts.entities[name].box
    return any(
        flat_distance(place, box.nearest(place)) < _TOUCHING
        and box.low[1] - _BODY_HEIGHT < place[1] < box.high[1]
        for place in facts.visited
    )
