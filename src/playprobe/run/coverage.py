"""How much of a world a run has exercised."""

from collections.abc import Collection, Iterable, Mapping

from playprobe.core.entity import Affordance, Value
from playprobe.core.geometry import flat_distance
from playprobe.core.world import Blueprint
from playprobe.run.ledger import Ledger
from playprobe.run.result import Coverage

_TOUCHING = 0.5
_BODY_HEIGHT = 2.0


def measure(
    ledger: Ledger,
    blueprint: Blueprint,
    links: Collection[tuple[str, str]],
    functions: Mapping[str, bool] | None,
    *,
    decisive: bool,
) -> dict[str, Coverage]:
    """With `decisive`, what was not reached counts as unreachable rather than undecided."""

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
        for (entity, name), values in ledger.values.items()
        if entity in ledger.noticed
        for value in values
    }
    all_states = None if blueprint.states is None else [_state(*s) for s in blueprint.states]
    all_links = None if blueprint.links is None else map(" -> ".join, blueprint.links)
    places = ledger.places if blueprint.places is None else set(blueprint.places)
    coverage = {
        "interactables": of(ledger.used, [*ledger.interactables, *ledger.used], decisive),
        "entity_states": of(states, all_states, decisive),
        "links": of([" -> ".join(link) for link in links], all_links, decided=False),
        "area": Coverage(
            covered=len(ledger.inspected & places),
            total=None if blueprint.places is None else len(places),
        ),
    }
    if triggers := [n for n, e in ledger.entities.items() if Affordance.TRIGGER in e.affordances]:
        touched = [name for name in triggers if was_touched(name, ledger)]
        coverage["triggers"] = of(touched, triggers, decisive)
    if functions:
        ran = [name for name, has_run in functions.items() if has_run]
        coverage["functions"] = of(ran, functions, decided=False)
    return coverage


def _state(entity: str, name: str, value: Value) -> str:
    return f"{entity}.{name}={str(value).lower() if isinstance(value, bool) else value}"


def was_touched(name: str, ledger: Ledger) -> bool:
    box = ledger.entities[name].box
    return any(
        flat_distance(place, box.nearest(place)) < _TOUCHING
        and box.low[1] - _BODY_HEIGHT < place[1] < box.high[1]
        for place in ledger.visited
    )
