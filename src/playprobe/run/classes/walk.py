"""One test against test classes: the order of their fixtures, and the data that they get."""

import asyncio
import inspect
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from types import ModuleType
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from playprobe.core.entity import Value
from playprobe.core.errors import InputError, TargetError
from playprobe.models.machine import Machine, Step
from playprobe.models.terms import type_of
from playprobe.models.visits import (
    Visit,
    after,
    as_data,
    class_name,
    method_name,
    own_id,
    variables_of,
    visits,
)


class Walk:
    def __init__(self, module: ModuleType, machine: Machine) -> None:
        self.steps = 0
        self.failure: tuple[str, BaseException] | None = None
        """The first: the name of the method, and what it raised."""
        self._module, self._machine = module, machine
        self._values = machine.declared
        self._instances: dict[str, object] = {}
        self._part = machine.model.states[0].part
        self._kept: dict[str, dict[str, str]] = {}
        """By part: what the code put into `data` under keys that the model does not have."""

    def along(self, test: Iterable[Step]) -> Self:
        path = list(visits(self._machine, test))
        self._part = path[0].element.part if path else self._part
        if self._fixture("", "setUpRun"):
            with ExitStack() as teardowns:
                teardowns.callback(self._fixture, "", "tearDownRun")
                teardowns.callback(self._tear_down_models)
                for visit in path:
                    self._visit(visit)
                    if self.failure:
                        break
        return self

    def _visit(self, visit: Visit) -> None:
        model, element = self._machine.model, visit.element
        owner, method = class_name(model, element), method_name(model, element)
        self._advance(visit)
        if not method or (owner not in self._instances and not self._set_up(owner)):
            return
        step: dict[str, Any] = {"id": own_id(element), "name": method, "modelName": owner}
        arguments = visit.step.arguments if visit.step else {}
        if all(self._call(each, "beforeStep", step, arguments) for each in ("", owner)):
            step["status"] = self._call(owner, method, step, arguments)
            if self._call(owner, "afterStep", step, arguments):
                self._call("", "afterStep", step, arguments)

    def _advance(self, visit: Visit) -> None:
        self._part = visit.element.part
        if visit.step:
            self.steps += 1
            if not self._machine.allows(visit.step, self._values):
                raise TargetError(
                    f"Step {self.steps}: the test code changed `data`, and now the guard of "
                    f"'{visit.step.id}' is false. A suite is planned ahead, so make that change "
                    "an action of the model."
                )
        self._values = after(self._machine, visit, self._values)

    def _set_up(self, owner: str) -> bool:
        try:
            self._instances[owner] = getattr(self._module, owner)()
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.failure = f"{owner}.__init__", error
        if self.failure or not self._fixture(owner, "setUpModel"):
            self._instances.pop(owner, None)
        return not self.failure

    def _tear_down_models(self) -> None:
        for owner in self._instances:
            self._fixture(owner, "tearDownModel")

    def _fixture(self, owner: str, name: str) -> bool:
        step = {"type": "fixture", "name": name} | ({"modelName": owner} if owner else {})
        return self._call(owner, name, step, {})

    def _call(
        self, owner: str, name: str, step: dict[str, Any], arguments: Mapping[str, Value]
    ) -> bool:
        """Of a class's instance, or of the module if no class is named. Whether it went well."""
        function = getattr(self._instances[owner] if owner else self._module, name, None)
        if function is None:
            return True
        place, given = f"{owner}.{name}".lstrip("."), self._data(arguments)
        data: dict[str, Any] = dict(given)
        offered = _offered(function, place, data, dict(step))
        try:
            if inspect.iscoroutine(result := function(*offered)):
                asyncio.run(result)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # `pytest.fail` and `sys.exit` raise no Exception.
            self.failure = self.failure or (place, error)
            return False
        self._take_back({k: v for k, v in data.items() if v is not given.get(k)}, place)
        return True

    def _data(self, arguments: Mapping[str, Value]) -> dict[str, str]:
        seen = variables_of(self._machine.model, self._part)
        values = {name: self._values[index] for name, index in seen.items()} | dict(arguments)
        return self._kept.get(self._part, {}) | {k: as_data(value) for k, value in values.items()}

    def _take_back(self, edits: Mapping[str, Any], place: str) -> None:
        seen, values = variables_of(self._machine.model, self._part), list(self._values)
        for name, edit in edits.items():
            text = as_data(edit) if isinstance(edit, str | int | float) else str(edit)
            if name not in seen:
                self._kept.setdefault(self._part, {})[name] = text
                continue
            kind = type_of(values[seen[name]])
            try:
                values[seen[name]] = TypeAdapter(type(values[seen[name]])).validate_python(text)
            except ValidationError as error:
                message = f"{place} sets data['{name}'] to {edit!r}, which is no {kind}."
                raise InputError(message) from error
        self._values = tuple(values)


def _offered(function: Any, place: str, *arguments: object) -> tuple[object, ...]:
    """As many of the arguments as it takes."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise InputError(f"{place} yields, so calling it would run none of it.")
    signature = inspect.signature(function)
    for count in reversed(range(len(arguments) + 1)):
        with suppress(TypeError):
            signature.bind(*arguments[:count])
            return arguments[:count]
    raise InputError(f"{place} must take no argument, or data, or data and step.")
