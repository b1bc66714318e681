"""A page in the browser, behind the world contract."""

import base64
import math
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from playprobe.core.action import (
    TICKS_PER_SECOND,
    Action,
    Aim,
    Bring,
    Detail,
    Grab,
    Hold,
    Key,
    Move,
    Press,
    Release,
    Steer,
    Teleport,
    Turn,
)
from playprobe.core.avoid import avoid_expression
from playprobe.core.entity import Entity
from playprobe.core.geometry import Point
from playprobe.core.incident import Effect, Fault, Incident, Kind
from playprobe.core.observation import Controls, Observation
from playprobe.core.screen import POINTER_BUTTONS, type_of
from playprobe.core.secrets import secrets_in_urls
from playprobe.core.world import Blueprint, Traits
from playprobe.worlds.webxr.chromium import Chromium
from playprobe.worlds.webxr.coverage import CodeCoverage
from playprobe.worlds.webxr.floor import CELL, EYE_HEIGHT, RADIUS
from playprobe.worlds.webxr.grounds import RANGE, Grounds
from playprobe.worlds.webxr.journal import Json
from playprobe.worlds.webxr.mirrors import Mirrors
from playprobe.worlds.webxr.options import WebXROptions
from playprobe.worlds.webxr.packages import Packages
from playprobe.worlds.webxr.scene import Scene, point_of
from playprobe.worlds.webxr.screens import Screens
from playprobe.worlds.webxr.scripts import emulator_script, probe_script
from playprobe.worlds.webxr.site import address_of
from playprobe.worlds.webxr.startup import read_startup
from playprobe.worlds.webxr.tab import App, CrashError, Tab
from playprobe.worlds.webxr.traffic import origin_of, without_login

PLAYER = "player"

_ABYSS = 100.0
_SQUARE = 10
"""Falls that begin within a square of so many metres are taken for one bug."""
# Counting functions keeps some of each load in memory.
_LOADS_IN_A_TAB = 30


class WebXRWorld:
    traits = Traits(
        agents=(PLAYER,),
        step_seconds=0.1,
        speed=2.5,
        radius=RADIUS,
        height=1.7,
        reach=50.0,
        latency=2.0,
    )

    def __init__(self, target: str, options: WebXROptions) -> None:
        packages = Packages()
        self._startup = read_startup(options.startup) if options.startup else None
        with ExitStack() as stack:
            url = stack.enter_context(address_of(target))
            coverage = CodeCoverage(origin_of(url) + "/")
            self._app = App(target, url, options, Mirrors(options, packages), coverage)
            self._emulator = emulator_script(packages)
            self._chromium = Chromium(options, urlsplit(url).hostname or "")
            stack.callback(self._chromium.close)
            self._cleanup = stack.pop_all()
        self._tab: Tab | None = None
        self._is_alive = False
        self._scene = Scene()
        self._grounds = Grounds()
        self._screens = Screens(coverage, self._app.entrance)
        self._has_floor = False
        self._feet: Point = (0, 0, 0)
        self._facing: Point = (0, 0, -1)
        self._bottom = 0.0
        self._last_use, self._footing, self._is_falling = ("", 0), "", False
        self._steps = self._novelty = 0
        self._overtime = 0.0
        self._ready: tuple[str, ...] = ()
        self._used: tuple[str, ...] = ()
        self._holding: str | None = None
        self._controls = Controls()
        self._gestures: set[str] = set()

    def reset(self, seed: int) -> None:
        self._count_code()
        tab = self._usable_tab()
        self._is_alive = False
        report = self._chromium.run(tab.start(probe_script(self._settings(seed))))
        self._steps, self._used, self._is_alive = 0, (), True
        self._novelty, self._overtime = 0, 0.0
        self._take_in([{**report, "effects": (), "used": (), "isNewPage": True}], tab)

    def observe(self, agent: str) -> Observation:
        scene, floor = self._scene, self._grounds.floor
        place = floor.place_at(self._feet, scene.barriers) if self._has_floor else None
        return Observation(
            seconds=self._steps * self.traits.step_seconds + self._overtime,
            position=self._feet,
            place=place,
            entities=scene.in_sight,
            places=floor.view(place, scene.screens) if place else (),
            listing=scene.listing,
            ready=self._ready,
            used=self._used,
            alive=self._is_alive,
            facing=self._facing,
            holding=self._holding,
            controls=self._controls,
            novelty=self._novelty,
            screen=self._screens.now,
        )

    def step(self, actions: Mapping[str, Action]) -> list[Incident]:
        assert self._tab, "reset comes first"
        action = actions.get(PLAYER)
        # What loading caused is no effect of any action.
        early = [each for each in self._tab.journal.drain() if not isinstance(each, Effect)]
        self._steps += 1
        self._used, self._novelty = (), 0
        try:
            if isinstance(action, Hold):
                self._hold(action, self._tab)
            else:
                self._walk(action, self._tab)
        except TimeoutError:
            seconds = self._app.options.hang_timeout
            self._die(Kind.HANG, f"The page stopped responding for {seconds:g} s", action)
        except CrashError:
            self._die(Kind.CRASH, "The page crashed", action)
        # An effect means something only beside the entities that have changed with it.
        is_blind = isinstance(action, Hold) and action.detail < Detail.ENTITIES
        late = self._tab.journal.drain()
        return early + [each for each in late if not (is_blind and isinstance(each, Effect))]

    def truth(self) -> tuple[Entity, ...]:
        return self._scene.truth

    def blueprint(self) -> Blueprint:
        """Which boxes are doors is not known, so neither is where a player could get to."""
        return Blueprint(walls=self._grounds.walls())

    def screenshot(self, agent: str) -> bytes:
        if self._tab and self._is_alive:
            return base64.b64decode(self._chromium.run(self._tab.photograph()))
        return b""

    def code_coverage(self) -> Mapping[str, Mapping[str, bool]]:
        self._count_code()
        return self._app.coverage.measures()

    def logged(self) -> list[str]:
        log = self._app.log
        # The browser's thread may add lines meanwhile.
        return [log.popleft() for _ in range(len(log))]

    def doubts(self) -> list[str]:
        own_code, has_been_in_xr = self._app.coverage.texts(), self._screens.has_been_in_xr
        of_entrance = self._app.entrance.doubts(own_code, has_been_in_xr=has_been_in_xr)
        if (frame := self._screens.frame) and not has_been_in_xr:
            of_entrance.append(
                f"The frame with {frame.partition('?')[0]:.200} was not played. Test its own "
                "address or, if it is no part of the game, name it in --set avoid=..."
            )
        return [*self._app.doubts, *of_entrance]

    def gestures(self) -> list[str]:
        return sorted(self._gestures)

    def close(self) -> None:
        self._is_alive = False
        self._cleanup.close()

    def _count_code(self) -> None:
        if self._tab and self._is_alive:
            self._chromium.run(self._tab.count_code())

    def _settings(self, seed: int) -> dict[str, Any]:
        options = self._app.options
        return {
            "seed": seed % 2**32,
            "avoid": [avoid_expression(pattern) for pattern in options.avoid],
            "click": options.click,
            "startup": self._startup,
            "secrets": self._secrets(),
            "flat": options.flat,
            "home": urljoin(without_login(self._app.url), "."),
            "cell": CELL,
            "range": RANGE,
        }

    def _secrets(self) -> list[str]:
        """Those that the page has been given anyway."""
        in_url = map(unquote, secrets_in_urls(without_login(self._app.url)))
        given = self._startup["env"].values() if self._startup else ()
        return [each for each in (*in_url, *given) if each.strip()]

    def _usable_tab(self) -> Tab:
        tab = self._tab
        is_sound = tab and self._is_alive and not (tab.is_gone or tab.is_in_a_dialog)
        is_worn = tab and tab.loads >= _LOADS_IN_A_TAB
        if tab and is_sound and not (is_worn or self._app.coverage.caught.has_spoilt_the_tab):
            return tab
        if self._tab:
            self._chromium.run(self._tab.close())
        self._tab = Tab(self._app)
        browser = self._chromium.run(self._chromium.browser())
        self._chromium.run(self._tab.open(browser, self._emulator))
        return self._tab

    def _hold(self, hold: Hold, tab: Tab) -> None:
        has_code = bool(self._screens.now.unreached)
        reports = self._chromium.run(tab.hold({**asdict(hold), "hashes": not has_code}))
        ticks = max(hold.ticks + hold.rest, reports[-1].get("frames", 0))
        self._overtime += ticks / TICKS_PER_SECOND - self.traits.step_seconds
        self._take_in(reports, tab)
        is_click = not (self._screens.now.missed or set(POINTER_BUTTONS).isdisjoint(hold.controls))
        self._used += (hold.at,) * (is_click and hold.at in self._screens.widgets)
        if hold.detail is Detail.NONE:
            self._used = ()

    def _walk(self, action: Action | None, tab: Tab) -> None:
        height = self._feet[1]
        self._take_in(self._chromium.run(tab.step(self._command(action))), tab)
        if self._used:
            self._last_use = self._used[0], self._steps
        if not self._is_falling:
            self._footing = self._recent_use() or _square_of(self._feet)
        self._is_falling = self._feet[1] < height
        if self._is_alive and self._feet[1] < self._bottom - _ABYSS:
            self._die(Kind.FELL_OUT, "The player fell out of the world", None)

    def _recent_use(self) -> str:
        name, step = self._last_use
        return (
            name if (self._steps - step) * self.traits.step_seconds <= self.traits.latency else ""
        )

    def _command(self, action: Action | None) -> dict[str, Any]:
        match action:
            case Move(towards=goal, watching=watching):
                end, stride = self._stride(goal)
                ahead = goal[0], self._feet[1] + EYE_HEIGHT, goal[2]
                heading = _heading(end, watching) if watching else _heading(self._feet, ahead)
                return {"stride": stride, "heading": heading}
            case Turn(towards=goal):
                return {"heading": _heading(self._feet, goal)}
            case Aim(entity=name):
                return {"aimAt": name}
            case Press(entity=name):
                return {"pressOn": name}
            case Grab(entity=name):
                return {"pressOn": name, "holds": True}
            case Bring(towards=goal):
                return {"bringTo": goal}
            case Release():
                return {"drops": True}
            case Steer(towards=goal):
                ahead = goal[0], self._feet[1] + EYE_HEIGHT, goal[2]
                return {"steerBy": self._stride(goal)[1], "heading": _heading(self._feet, ahead)}
            case Teleport(towards=goal) if self._controls.teleports:
                return {"teleportTo": goal, "heading": _heading(self._feet, goal)}
            case Key(key=key) if key in self._controls.keys:
                return {"key": key}
        return {}

    def _stride(self, goal: Point) -> tuple[Point, list[float]]:
        """Where it ends, and the vector to there."""
        length = self.traits.speed * self.traits.step_seconds
        end = self._grounds.floor.stride(self._feet, goal, length, self._scene.barriers)
        return end, [to - at for at, to in zip(self._feet, end, strict=True)]

    def _take_in(self, reports: list[Json], tab: Tab) -> None:
        self._screens.begin_step()
        for report in reports:
            self._used = tuple(dict.fromkeys([*self._used, *report.get("used", ())]))
            self._novelty += report.get("novelty", 0)
            for message in report.get("notes", ()):
                tab.journal.note(message)
            if report.get("isNewPage"):
                self._scene.restart()
                self._grounds.restart()
            if "changed" in report:
                self._read(report, tab)
            if report.get("isNewPage"):
                lows = (entity.box.low[1] for entity in self._scene.listing)
                self._bottom, self._last_use = min([self._feet[1], *lows]), ("", 0)
                self._is_falling = False
            if "screen" in report:
                self._screens.read(report["screen"])
        self._screens.take_in_code()

    def _read(self, report: Json, tab: Tab) -> None:
        """Take in the entities."""
        self._has_floor = report["hasScene"]
        self._scene.update(report)
        self._ready = tuple(report["ready"])
        controls = report["controls"]
        self._controls = Controls(
            controls["steers"], controls["teleports"], tuple(controls["keys"])
        )
        self._holding = report["holding"]
        self._gestures.update(report["gestures"])
        self._overtime += report.get("overtime", 0)
        for what in report["effects"]:
            tab.journal.add(Effect(what))
        feet = point_of(report["feet"])
        if not all(map(math.isfinite, feet)):
            self._die(Kind.NAN_POSITION, "The player's position is not a number", None)
        else:
            self._feet, self._facing = feet, point_of(report["facing"])
            self._grounds.update(report, feet, self._scene.listing, self._scene.barriers)

    def _die(self, kind: Kind, what: str, action: Action | None) -> None:
        assert self._tab
        pressed = (action.entity,) if isinstance(action, Press | Grab) else ()
        self._is_alive, self._ready, self._used = False, (), pressed
        when = f" when {pressed[0]} was used" if pressed else ""
        key = self._footing if kind is Kind.FELL_OUT else _target_of(action) or self._recent_use()
        former = ("",) if key and not pressed else ()
        self._tab.journal.add(Fault(kind, key, f"{what}{when}.", pressed, former_keys=former))


def _target_of(action: Action | None) -> str:
    if isinstance(action, Hold):
        return type_of(action.at or next((limb.at for limb in action.limbs if limb.at), ""))
    return action.entity if isinstance(action, Press | Grab) else ""


def _square_of(feet: Point) -> str:
    return ", ".join(f"{round(feet[axis] / _SQUARE) * _SQUARE}" for axis in (0, 2))


def _heading(feet: Point, goal: Point) -> list[float] | None:
    """The unit vector from the eyes to a goal."""
    eyes = feet[0], feet[1] + EYE_HEIGHT, feet[2]
    length = math.dist(eyes, goal)
    return [(to - at) / length for at, to in zip(eyes, goal, strict=True)] if length > 0 else None
