"""Action grids: players act side by side, in sequences that differ as much as they can."""

import math
from collections.abc import Generator, Hashable, Iterable, Sequence
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from playprobe.agents.agent import Request, Script
from playprobe.agents.crew import Crew
from playprobe.agents.directed import Directed
from playprobe.agents.papers.grid.elites import Grid, Repertoire, Stack
from playprobe.agents.papers.learning.choices import Choice, carry_out, derive, within
from playprobe.agents.papers.learning.scouting import Scout
from playprobe.core.action import Action, Wait
from playprobe.core.entity import Entity
from playprobe.core.errors import InputError
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.skills.walking import Skill

_PRESSES = "use", "press_key"
_NOWHERE = math.nan, math.nan, math.nan


class GridOptions(Options):
    sequences: Literal["meetings", "paper", "random"] = "meetings"
    """The baseline plays as many random sequences as the grid has cells."""
    length: int = Field(default=5, ge=1, le=30)
    side: int = Field(default=5, ge=1, le=10)
    grids: int = Field(default=1, ge=1)
    generations: int = Field(default=2_000, ge=1, le=100_000)
    cycles: int = Field(default=300, ge=1)
    """The steps for an action."""


class ActionGrids(Crew, Directed):
    options: ClassVar[type[Options]] = GridOptions
    is_spent = True

    def __init__(
        self, traits: Traits, seed: int, options: GridOptions, team: Sequence[str] = ()
    ) -> None:
        if len(traits.agents) < 2:
            raise InputError("grid needs a world with two agents or more. Use --agent auto.")
        Crew.__init__(self, traits, team or traits.agents[:2])
        self._options, self._rng = options, np.random.default_rng(abs(seed))
        self._remarks: list[str] = []

    @classmethod
    def as_team(cls, traits: Traits, seed: int, options: GridOptions, team: Sequence[str]) -> Self:
        return cls(traits, seed, options, team)

    def play(self) -> Script:
        choices = yield from self._survey()
        entities = [self.player.memory.entities.get(choice.subject) for choice in choices]
        for _ in range(self._options.grids if choices else 0):
            for sequences in self._design(choices, entities):
                yield Request.RESET
                for turn in sequences.T:
                    yield from self._take([choices[action] for action in turn])

    def remarks(self) -> list[str]:
        return self._remarks[-1:]

    def _survey(self) -> Generator[Action, None, list[Choice]]:
        """The actions are those that the players can see from where they can walk at first."""
        bodies, memory = self.bodies, self.player.memory
        for name in self.team:
            bodies.start(name, Scout(self.player).explore())
        yield Wait()
        while bodies.actions:
            yield Wait()
        return [*derive(memory.entities.values(), memory.now.controls).values()]

    def _design(self, choices: list[Choice], entities: list[Entity | None]) -> Stack:
        options, pairs = self._options, [*zip(choices, entities, strict=True)]
        repertoire = Repertoire(
            types=_numbered((choice.verb, entity and entity.kind) for choice, entity in pairs),
            targets=_numbered(entity.box if entity else choice for choice, entity in pairs),
            spots=[entity.box.centre if entity else _NOWHERE for entity in entities],
            shape=(len(self.team), options.length),
        )
        if options.sequences == "random":
            stack = repertoire.draw(options.side**2, self._rng)
            told = f"{len(stack)} random sequences"
        else:
            grid = Grid(
                repertoire,
                options.side,
                self._rng,
                seeks_meetings=options.sequences == "meetings",
            )
            grid.fill(options.generations)
            stack = grid.elites
            told = f"{len(stack)} of the grid's {grid.cells} cells"
        diversity = f"a diversity of {repertoire.diversity(stack):.2f}"
        self._remarks.append(f"From {len(choices)} actions came {told}, with {diversity}.")
        return stack

    def _take(self, turn: list[Choice]) -> Skill:
        """One whose target is gone lets its turn pass."""
        player, memory = self.player, self.player.memory
        choices = {
            name: choice
            for name, choice in zip(self.team, turn, strict=True)
            if not (choice.subject in memory.entities and memory.is_missing(choice.subject))
        }
        skills = {
            name: within(self._options.cycles, carry_out(choice, player), player)
            for name, choice in choices.items()
        }
        pressing = [name for name, choice in choices.items() if choice.verb in _PRESSES]
        return self.bodies.in_unison(skills, pressing)


def _numbered(labels: Iterable[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]
