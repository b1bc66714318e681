"""What the run loop asks of an agent, and a base for those written as one generator."""

from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import ClassVar, Protocol, runtime_checkable

from playprobe.avatar.start import Start
from playprobe.core.action import Action
from playprobe.core.observation import Observation
from playprobe.core.options import Options
from playprobe.core.world import Traits
from playprobe.skills.plan import Call, Steering
from playprobe.skills.player import Player


class Request(Enum):
    RESET = auto()
    STOP = auto()


Script = Generator[Action | Request, None, None]


class Agent(Protocol):
    def act(self, observation: Observation) -> Action | Request:
        """After a fatal fault the observation is the last one, with `alive` false."""


@runtime_checkable
class Team(Protocol):
    """An agent that plays several of a world's. The run loop never calls its `act`."""

    team: Sequence[str]
    """The world's first agent, and others."""

    @property
    def plans(self) -> Mapping[str, Sequence[Call]]:
        """What each did since the last reset."""

    def act_together(self, views: Mapping[str, Observation]) -> dict[str, Action] | Request: ...


class Tester(Agent, Protocol):
    """An agent that explores. The `playprobe.agents` entry points name these."""

    options: ClassVar[type[Options]]

    def __init__(self, traits: Traits, seed: int, options: Options) -> None: ...

    def hear(self, observation: Observation, margins: Mapping[str, float]) -> None:
        """By how much each rule holds now. Those that have failed are left out."""

    @property
    def plan(self) -> Sequence[Call]:
        """What it did since the last reset."""

    @property
    def exhaustive(self) -> bool:
        """Whether, on stopping, it knows of no way that it left untried."""

    def links(self) -> list[tuple[str, str]]:
        """The pairs of cause and effect that it has confirmed."""

    def likely_links(self) -> list[tuple[str, str]]:
        """Those that it believes in and could not confirm."""

    def way_to(self, call: Call) -> list[Call] | None:
        """A short plan that makes a call possible from a fresh start, if it knows one."""


@runtime_checkable
class FormsTeams(Protocol):
    """The class of a tester that takes `--agents`."""

    def as_team(self, traits: Traits, seed: int, options: Options, team: Sequence[str]) -> Tester:
        """The tester that it returns is a `Team` too."""


class Returns(Protocol):
    """Returns by snapshot."""

    def keep(self, label: object) -> bool:
        """Take a snapshot of the present state, if there can be one."""

    def head_for(self, way: Sequence[Action]) -> None:
        """Let the next reset go to the latest snapshot on this way."""

    def resumed(self) -> object:
        """After a reset, once: the label of the snapshot to which it went, or None."""


@runtime_checkable
class Searches(Protocol):
    """A tester that plays with raw controls, wherever a world has them."""

    def resume(self, episodes: list[list[Action]]) -> None:
        """Start with these, which an earlier run has kept."""

    def return_by(self, snapshots: Returns) -> None: ...

    def aim_at(self, scripts: Collection[str]) -> None:
        """Prefer what runs the code of these scripts."""

    def shortcut(self) -> list[Call] | None:
        """The quickest way that it knows to the scene that it is in."""

    def steering(self) -> Mapping[str, Steering]:
        """What it has learned of the controls, by type of body."""

    @property
    def has_walked(self) -> bool:
        """Whether it has steered a body over a floor."""

    @property
    def has_just_returned(self) -> bool:
        """Whether its episode has yet to begin, so that another may play in between."""

    def starts(self) -> Sequence[Start]:
        """Where a walker can take over, in the first level and in any others."""

    def drifts(self) -> tuple[int, int]:
        """How many of its returns ended somewhere else, and how many it made."""

    def saturation(self) -> float:
        """How near it is to stopping for lack of news, which it does at 1."""


class Scripted:
    """Feeds observations to a player and takes the actions from `play`."""

    def __init__(self, traits: Traits) -> None:
        self.player = Player(traits)
        self._script: Iterator[Action | Request] = self.play()
        self._decision: Action | Request | None = None

    def play(self) -> Script:
        raise NotImplementedError

    @property
    def plan(self) -> Sequence[Call]:
        return self.player.plan

    def act(self, observation: Observation) -> Action | Request:
        # Not sooner, since the plan must stand until the last step of its episode.
        if self._decision is Request.RESET:
            self.player.restart()
        self.perceive(observation)
        self._decision = next(self._script, Request.STOP)
        return self._decision

    def perceive(self, observation: Observation) -> None:
        self.player.memory.update(observation)
