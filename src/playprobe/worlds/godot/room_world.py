"""One room of an OpenXR game, for agents that walk and press, such as the camera strategies."""

import cmath
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from playprobe.core.action import TICKS_PER_SECOND, Action, Aim, Hold, Move, Press, Turn
from playprobe.core.entity import Affordance, Entity
from playprobe.core.errors import TargetError
from playprobe.core.geometry import Box, Point, along, flat_distance, offset
from playprobe.core.headset import HANDS, Limb
from playprobe.core.incident import Incident, Note
from playprobe.core.observation import Observation, Place
from playprobe.core.screen import LEFT_BUTTON, Screen, type_of
from playprobe.core.world import Traits

if TYPE_CHECKING:
    from playprobe.worlds.godot.raw_world import RawGodotWorld

_PLAYER = "player"
_SPACING = 0.5
_EYE_HEIGHT = 1.65
_TICKS_OF_A_SCREEN = 240
_MOST_SCREENS = 5
_STEP_SECONDS = 0.1
_USABLE = frozenset({Affordance.SELECTABLE, Affordance.GUESSED})


class RoomWorld:
    traits = Traits(
        (_PLAYER,), _STEP_SECONDS, 1.5, 0.3, 1.7, reach=2.0, latency=1, eye_height=_EYE_HEIGHT
    )

    def __init__(self, raw: "RawGodotWorld", menu: Sequence[str]) -> None:
        """Closing it closes `raw`. `menu` has the texts or names of the buttons that lead in."""
        self._raw, self._menu = raw, menu
        self.code_coverage, self.doubts = raw.code_coverage, raw.doubts
        self.logged, self.close = raw.logged, raw.close
        self._incidents: list[Incident] = []
        self._places: dict[Point, Place] = {}
        self._entities: dict[str, Entity] = {}
        self._scene, self._started, self._head_turn = "", 0.0, 0.0
        self._now = Observation(0.0, (0, 0, 0), None, (), (), alive=False, over=True)

    def reset(self, seed: int) -> None:
        self._raw.reset(seed)
        self._incidents, self._head_turn = [], 0.0
        self._enter()
        self._scene, self._started = self._screen.scene, self._raw.observe(_PLAYER).seconds
        self._incidents.append(Note(f"This agent plays one room: {self._scene}."))
        found = self._raw.ask({"survey": "places", "of": _SPACING})
        spots = [(x, y, z) for (x, y, z), _ in found]
        self._places = {
            spot: Place(spot, tuple(spots[number] for number in exits))
            for spot, (_, exits) in zip(spots, found, strict=True)
        }
        self._look((), None)

    def observe(self, agent: str) -> Observation:
        return self._now

    def step(self, actions: Mapping[str, Action]) -> Sequence[Incident]:
        action, used = actions.get(_PLAYER), set[str]()
        if self._now.over:
            self._now = replace(self._now, seconds=self._now.seconds + _STEP_SECONDS, used=())
        else:
            for hold in self._holds(action):
                used.update(self._play(hold))
            self._look(tuple(used), action.entity if isinstance(action, Aim | Press) else None)
        incidents, self._incidents = self._incidents, []
        return incidents

    @property
    def _screen(self) -> Screen:
        return self._raw.observe(_PLAYER).screen or Screen()

    @property
    def _senses(self) -> Mapping[str, Sequence[str]]:
        return (self._screen.headset and self._screen.headset.senses) or {}

    def _play(self, hold: Hold) -> tuple[str, ...]:
        self._incidents += self._raw.step({_PLAYER: hold})
        return self._raw.observe(_PLAYER).used

    def _enter(self) -> None:
        """Past a splash screen by the trigger, and a menu by its first or the named buttons."""
        named = list(self._menu)
        for _ in range(_MOST_SCREENS + len(named)):
            self._play(Hold(ticks=_TICKS_OF_A_SCREEN))
            widgets = self._screen.widgets
            if not named and any(self._senses.values()):
                break
            wanted = [w for w in widgets if not named or named[0] in (w.label, w.id.split("/")[-1])]
            if wanted:
                self._play(Hold((LEFT_BUTTON,), ticks=3, rest=1, at=wanted[0].id))
                del named[:1]
            else:
                self._play(Hold(("right:trigger",), ticks=_TICKS_OF_A_SCREEN, rest=1))
        if named or not self._screen.headset:
            missing = f"no button {named[0]}" if named else "no room in the headset"
            raise TargetError(f"The game showed {missing}. Try --agent auto, or --set menu=BUTTON.")

    def _holds(self, action: Action | None) -> Iterator[Hold]:
        match action:
            case Move(towards, watching):
                yield self._stride(towards, watching)
            case Turn(towards):
                yield self._stride(self._now.position, towards)
            case Aim(name) if name in self._entities:
                yield self._stride(self._now.position, self._entities[name].box.centre)
            case Press(name) if name in self._now.ready:
                yield from self._use(name)
            case _:
                yield Hold(ticks=round(_STEP_SECONDS * TICKS_PER_SECOND))

    def _stride(self, towards: Point, watching: Point | None) -> Hold:
        """A limb's offset and turn count from the way that the body faces."""
        pose = self._screen.pose
        assert pose and pose.eye
        ahead, (x, _, z) = pose.view - self._head_turn, offset(self._now.position, towards)
        length = min(math.hypot(x, z), self.traits.speed * _STEP_SECONDS)
        step = cmath.rect(length, math.atan2(-z, x) - ahead)
        pitch = pose.pitch
        if watching:
            x, y, z = offset(pose.eye, watching)
            self._head_turn, pitch = math.atan2(-z, x) - ahead, math.atan2(y, math.hypot(x, z))
        turn = math.degrees(self._head_turn), math.degrees(pitch), 0
        return Hold(limbs=(Limb("head", offset=(-step.imag, 0, -step.real), turn=turn),))

    def _use(self, name: str) -> Iterator[Hold]:
        senses, head = self._senses.get(name), Limb("head", name)
        self._head_turn = 0.0
        if senses is None:
            yield Hold((LEFT_BUTTON,), ticks=3, rest=3, at=name, limbs=(head,))
        elif senses == ("ray",):
            for hand in HANDS:
                yield Hold((f"{hand}:trigger",), 3, rest=3, limbs=(head, Limb(hand, name)))
        else:
            grip = ("right:grip",) * ("grasp" in senses)
            yield Hold(grip, 6, rest=3, limbs=(head, Limb("right", name, touches=True)))
        yield Hold(limbs=(Limb("right"),))

    def _look(self, used: tuple[str, ...], aimed_at: str | None) -> None:
        raw, screen = self._raw.observe(_PLAYER), self._screen
        seconds, pose = round(raw.seconds - self._started, 6), screen.pose
        if not (raw.alive and pose and screen.headset and screen.scene == self._scene):
            self._now = replace(self._now, seconds=seconds, used=used, alive=False, over=True)
            return
        names = [name for name, senses in self._senses.items() if {*senses} - {"body"}]
        names += [widget.id for widget in screen.widgets]
        boxes = self._raw.ask({"survey": "boxes", "of": names})
        listing = tuple(self._entity(name, *boxes[name][:2]) for name in names if name in boxes)
        seen = tuple(entity for entity in listing if boxes[entity.id][2])
        feet = along(pose.position, (0, -pose.size / 2, 0))
        near = (e.id for e in seen if math.dist(feet, e.box.centre) <= self.traits.reach)
        level = cmath.rect(math.cos(pose.pitch), pose.view)
        self._now = Observation(
            seconds,
            feet,
            place=min(self._places, key=lambda spot: flat_distance(spot, feet)),
            entities=seen,
            places=self._now.places if seconds else tuple(self._places.values()),
            listing=listing,
            ready=tuple(name for name in near if name == aimed_at),
            used=used,
            facing=(level.real, math.sin(pose.pitch), -level.imag),
        )

    def _entity(self, name: str, low: Sequence[float], high: Sequence[float]) -> Entity:
        box = Box((low[0], low[1], low[2]), (high[0], high[1], high[2]))
        if name not in self._entities or self._entities[name].box != box:
            self._entities[name] = Entity(name, "thing", box, _USABLE, breed=type_of(name))
        return self._entities[name]
