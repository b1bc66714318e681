"""All that it takes to play a target again."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Any, cast

from playprobe.core.options import Options
from playprobe.core.secrets import MASK, Secrets, hide_in_urls, is_secret_name
from playprobe.core.world import World, WorldKind
from playprobe.oracle import Rules
from playprobe.session.masking import Masked, masking_errors
from playprobe.session.text_monitor import TextOptions


@dataclass(frozen=True)
class Setup:
    """`target` and `chosen_options` are for output files, and have their secrets masked."""

    address: str = field(repr=False)
    """The target as it was given."""
    kind: WorldKind
    options: Options = field(repr=False)
    seed: int
    rules: Rules | None = None
    texts: TextOptions = field(default_factory=TextOptions)

    @property
    def target(self) -> str:
        return hide_in_urls(self.address)

    @property
    def chosen_options(self) -> Mapping[str, object]:
        return without_secrets(self._given)

    def open(self, *, raw: bool = False) -> World:
        """Without `raw`, a game that has only raw controls comes as the walker sees it."""
        from playprobe.session.walking import walker_of

        secrets = self._secrets()
        with masking_errors(secrets), ExitStack() as stack:
            world = stack.enter_context(closing(self.kind.open(self.address, self.options)))
            world = world if raw else walker_of(world, self)
            stack.pop_all()
        shoots = self._given.get("screenshots") is True
        return cast(World, Masked(world, secrets, shoots=shoots)) if secrets else world

    @property
    def _given(self) -> dict[str, Any]:
        return self.options.model_dump(mode="json", exclude_unset=True)

    def _secrets(self) -> Secrets:
        texts = [(key, text) for key, value in self._given.items() for text in texts_in(value)]
        named = [text for key, text in texts if is_secret_name(key)]
        others = self.kind.secrets(self.options)
        return Secrets.of([self.address, *(text for _, text in texts)], [*named, *others])


def without_secrets(options: Mapping[str, Any]) -> dict[str, Any]:
    def hidden(key: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [hidden(key, each) for each in value]
        if isinstance(value, str) and value:
            return MASK if is_secret_name(key) else hide_in_urls(value)
        return value

    return {key: hidden(key, value) for key, value in options.items()}


def texts_in(value: object) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [each for each in values if isinstance(each, str)]
