"""Models as people write them, in a file or in Python, with the short forms that they may use."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from playprobe.core.entity import Value
from playprobe.core.errors import InputError
from playprobe.models.efsm import Model
from playprobe.models.files import validated
from playprobe.models.printing import literal
from playprobe.models.terms import type_of


class ModelBuilder:
    """Writes a model in Python. Guards and effects are text, so that searches can read them."""

    def __init__(
        self, start: str, variables: Mapping[str, Any] | None = None, *, name: str = ""
    ) -> None:
        """`variables` gives each one's initial value, and so its type."""
        self._head = {"name": name, "start": start, "variables": dict(variables or {})}
        self._states: dict[str, dict[str, Any]] = {start: {"id": start}}
        self._transitions: list[dict[str, Any]] = []

    def state(self, id: str, **details: Any) -> Self:
        """Needed only for details, since a transition brings its states along."""
        self._states.setdefault(id, {"id": id}).update(details)
        return self

    def transition(
        self,
        id: str,
        source: str,
        target: str | None = None,
        *,
        guard: str = "true",
        effects: Mapping[str, Value] | None = None,
        parameters: Mapping[str, Iterable[Value]] | None = None,
        **details: Any,
    ) -> Self:
        """Without a target, it stays in its source."""
        self._transitions.append(
            {
                "id": id,
                "source": source,
                "target": target or source,
                "guard": guard,
                "effects": dict(effects or {}),
                "parameters": {name: list(each) for name, each in (parameters or {}).items()},
                **details,
            }
        )
        return self.state(source).state(target or source)

    def build(self, origin: str = "The model") -> Model:
        lists = {"states": list(self._states.values()), "transitions": self._transitions}
        return written_model(self._head | lists, origin)


def written_model(data: Any, origin: object) -> Model:
    if isinstance(data, dict):
        if isinstance(version := data.get("format"), int) and version > 1:
            raise InputError(
                f"{origin}: format {version} is newer than this Playprobe. Upgrade it."
            )
        data = dict(data)
        if isinstance(variables := data.get("variables"), dict):
            data["variables"] = {name: _variable(each) for name, each in variables.items()}
        for key in ("states", "transitions"):
            if isinstance(data.get(key), list):
                data[key] = [_element(each) for each in data[key]]
    return validated(Model, data, origin)


def _variable(written: Any) -> object:
    variable = written if isinstance(written, dict) else {"initial": written}
    return {"type": type_of(variable.get("initial", 0))} | variable


def _element(written: object) -> object:
    if not isinstance(written, dict):
        return {"id": written}
    element = dict(written)
    if "source" in element:
        element.setdefault("target", element["source"])
    if "guard" in element:
        element["guard"] = _formula(element["guard"])
    if isinstance(element.get("effects"), dict):
        element["effects"] = {name: _formula(each) for name, each in element["effects"].items()}
    return element


def _formula(written: object) -> object:
    return literal(written) if isinstance(written, int | float) else written
