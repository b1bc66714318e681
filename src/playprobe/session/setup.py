"""All that it takes to play a target again."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from playprobe.core.options import Options
from playprobe.core.world import World, WorldKind
from playprobe.oracle import Rules
from playprobe.session.text_monitor import TextOptions


@dataclass(frozen=True)
class Setup:
    target: str
    kind: WorldKind
    options: Options
    seed: int
    rules: Rules | None = None
    texts: TextOptions = field(default_factory=TextOptions)

    def open(self) -> World:
        return self.kind.open(self.target, self.options)

    @property
    def chosen_options(self) -> Mapping[str, object]:
        return self.options.model_dump(mode="json", exclude_unset=True)
