"""The probe's reports as what a player with raw controls sees."""

from dataclasses import replace
from functools import cache

from playprobe.core.headset import Headset
from playprobe.core.screen import Pose, Screen, Thing, Widget
from playprobe.worlds.webxr.coverage import CodeCoverage
from playprobe.worlds.webxr.entrance import Entrance
from playprobe.worlds.webxr.journal import Json
from playprobe.worlds.webxr.keys import USUAL_KEYS, as_controls, key_named, keys_in
from playprobe.worlds.webxr.scene import point_of

_RESET_TICKS = 500
_RESET_TICKS_OF_A_FLAT_GAME = 800
"""Its frames are cheaper. Public games took as long to load as to play 500 to 900 of them."""
_BODY_HEIGHT = 1.7


class Screens:
    def __init__(self, coverage: CodeCoverage, entrance: Entrance) -> None:
        self.now = Screen()
        self.has_been_in_xr = False
        self.widgets: set[str] = set()
        """The ids of all that were ever shown."""
        self.frame: str | None = None
        """The address of a large frame, to which no input goes."""
        self._coverage, self._entrance = coverage, entrance
        self._keys_in = cache(keys_in)
        self._named_keys: set[str] = set()

    def begin_step(self) -> None:
        """What is on offer stays. What has happened is told once."""
        self.now = replace(self.now, missed=False, ran={}, variables={})

    def read(self, seen: Json) -> None:
        """A step may bring several reports."""
        headset = seen["headset"]
        is_worn = bool(headset and headset["isWorn"])
        self.has_been_in_xr |= is_worn
        self.frame = self.frame or seen.get("frame")
        if "widgets" in seen and seen["keys"] is not None:
            self._named_keys = set().union(*map(self._keys_in, self._coverage.texts()))
        unreached, pose = self._coverage.unreached(), self.now.pose
        if "pose" in seen:
            pose = seen["pose"] and _pose_of(seen["pose"])
        is_flat_game = self._entrance.fallback == "page"
        self.now = Screen(
            controls=(*seen["controls"], *self._keys(seen["keys"], is_worn=is_worn)),
            reset_ticks=_RESET_TICKS_OF_A_FLAT_GAME if is_flat_game else _RESET_TICKS,
            missed=seen["missed"],
            headset=headset and Headset(is_worn, tuple(headset["events"])),
            ran=self.now.ran,
            scene=seen["scene"],
            pose=pose,
            focus=(focus := seen.get("focus")) and point_of(focus),
            widgets=tuple(Widget(**each) for each in seen.get("widgets", ())),
            things=tuple(_thing_of(each, tuple(unreached)) for each in seen.get("things", ())),
            texts=tuple(seen.get("texts", ())),
            variables={**self.now.variables, **seen.get("variables", {})},
            unreached=unreached,
            blocks_left=sum(unreached.values()),
            picture=seen.get("picture", ""),
        )

        if not headset:
            self.widgets.update(widget.id for widget in self.now.widgets)

    def take_in_code(self) -> None:
        self.now.ran = {**self.now.ran, **self._coverage.ran()}

    def _keys(self, codes: list[str] | None, *, is_worn: bool) -> tuple[str, ...]:
        """A computer's keyboard works in a headset too, but only named keys are worth it there."""
        if codes is None:
            return ()
        likely = () if is_worn else (*USUAL_KEYS, *filter(None, map(key_named, codes)))
        return as_controls(self._named_keys.union(likely))


def _pose_of(pose: Json) -> Pose:
    feet, eye, view = point_of(pose["position"]), point_of(pose["eye"]), pose["view"]
    return Pose("camera", feet, _BODY_HEIGHT, heading=view, view=view, pitch=pose["pitch"], eye=eye)


def _thing_of(thing: Json, scripts: tuple[str, ...]) -> Thing:
    """Which script answers to a thing is not known, only whether any seems to."""
    position, answering = point_of(thing["position"]), scripts if thing["seemsUsable"] else ()
    return Thing(thing["id"], position, thing["isBody"], thing["isOnScreen"], answering)
