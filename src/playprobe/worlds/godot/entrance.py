"""Finds the way through a game's menus to a player that can be moved."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from playprobe.core.errors import InputError, TargetError, suggest
from playprobe.core.incident import Fault, Kind
from playprobe.worlds.godot.controls import WAIT, Approach, leaf
from playprobe.worlds.godot.engine import Engine, GameOverError, Status
from playprobe.worlds.godot.learning import Learner, check_inputs
from playprobe.worlds.godot.options import GodotOptions
from playprobe.worlds.godot.trials import Trials

Menu = tuple[str, ...]

_STARTS = re.compile("play|start|new|begin", re.IGNORECASE)
_IDLING = WAIT, "ui_accept"
_DEEPEST_MENU = 4
_MOST_SCREENS = 40
_MOST_PLAYERS = 3


class Entrance:
    def __init__(self, engine: Engine, options: GodotOptions) -> None:
        self.faults: dict[tuple[Kind, str], Fault] = {}
        """Met on the screens that were looked at."""
        self.levels: list[str] = []
        """The other scenes with a player that the menus lead to."""
        self._engine = engine
        self._options = options
        self._screens: list[Status] = []

    def find(self) -> Approach | None:
        if self._options.menu:
            menu = self._chosen_menu()
            status = self._visit(menu)
            return self._try_to_play(menu, status) if status else None
        pending: deque[Menu] = deque([()])
        known: set[object] = set()
        for _ in range(_MOST_SCREENS):
            if not pending:
                break
            status = self._visit(menu := pending.popleft())
            # A countdown or a first dialogue may end with no other change to the screen.
            last = menu[-1] if status and status.players and menu and menu[-1] in _IDLING else ""
            screen = status and (status.scene, status.paused, *status.buttons, last)
            if status is None or screen in known:
                continue
            known.add(screen)
            if approach := self._try_to_play(menu, status):
                self._look_round(pending)
                return approach
            if len(menu) < _DEEPEST_MENU:
                pending += [(*menu, choice) for choice in self._choices(status)]
        return None

    def refusal(self) -> InputError | TargetError:
        """Why no player was found."""
        screens, chosen = self._screens, self._options.player
        players = list(dict.fromkeys(name for screen in screens for name in screen.players))
        if not screens:
            said = [fault.message for fault in self.faults.values()]
            return TargetError(" ".join(["The game ends as soon as it starts.", *said]))
        if not any(screen.is_3d for screen in screens):
            scenes = ", ".join(dict.fromkeys(screen.scene for screen in screens))
            return InputError(
                f"Walking needs a 3D player, and there is no 3D node in {scenes}. Play it with "
                "`playprobe test` and the agent auto, or name a level with --set scene=res://FILE."
            )
        if chosen and chosen not in players:
            hint = suggest(chosen, players) or f" Candidates: {', '.join(players) or 'none'}."
            return InputError(f"Option player: no input moves a 3D node at '{chosen}'.{hint}")
        return TargetError(
            f"No input action was found to move {' or '.join(players) or 'any node'} from a "
            "standstill. Name the level with --set scene=res://FILE.tscn, the way there with "
            "--set menu=BUTTON, the player with --set player=PATH, or the inputs with "
            "--set move=ACTION."
        )

    def _look_round(self, menus: Iterable[Menu]) -> None:
        """For the errors behind the buttons that were not needed, and for other levels."""
        known = {screen.scene for screen in self._screens}
        screens = filter(None, map(self._visit, menus))
        self.levels += [each.scene for each in screens if each.players and each.scene not in known]

    def _visit(self, menu: Menu) -> Status | None:
        engine, status = self._engine, None
        engine.take_incidents()
        try:
            engine.start(Approach(menu), 0)
            self._screens.append(status := engine.status())
        except GameOverError:
            engine.stop()
        way = f"In the menu, after {', '.join(menu)}.\n" if menu else ""
        for fault in engine.take_incidents():
            if isinstance(fault, Fault):
                placed = replace(fault, detail=way + fault.detail)
                self.faults.setdefault((fault.kind, fault.key), placed)
        return status

    def _try_to_play(self, menu: Menu, status: Status) -> Approach | None:
        check_inputs(self._options, status)
        players = [self._options.player] if self._options.player else status.players
        for player in players[:_MOST_PLAYERS] if status.is_3d else ():
            trials = Trials(self._engine, Approach(menu, player))
            if controls := Learner(trials, status, self._options).learn():
                return Approach(menu, player, controls)
        return None

    def _choices(self, status: Status) -> list[str]:
        texts = status.buttons
        buttons = sorted(texts, key=lambda name: not _STARTS.search(texts[name] + leaf(name)))
        return [*buttons, *_IDLING]

    def _chosen_menu(self) -> Menu:
        menu: Menu = ()
        for wanted in self._options.menu:
            if (status := self._visit(menu)) is None:
                raise self.refusal()
            names = {name: name for name in (WAIT, *status.actions)}
            for button, text in status.buttons.items():
                names |= dict.fromkeys((button.removeprefix("button:"), leaf(button), text), button)
            if wanted not in names:
                texts = ", ".join(status.buttons.values()) or "none"
                hint = suggest(wanted, names) or f" Its buttons: {texts}."
                raise InputError(f"Option menu: {status.scene} has no '{wanted}'.{hint}")
            menu = *menu, names[wanted]
        return menu
