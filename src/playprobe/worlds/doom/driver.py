"""Runs as a process of its own, and answers one line of JSON with another.

ViZDoom's binding waits for a frozen engine for ever, takes over signals, and writes into the
working directory, so it is kept out of Playprobe's process.
"""

import base64
import gc
import io
import os
import sys
from pathlib import Path
from typing import Any

import orjson
import vizdoom
from vizdoom import Button, GameVariable

_BUTTONS = [
    Button.MOVE_FORWARD_BACKWARD_DELTA,
    Button.MOVE_LEFT_RIGHT_DELTA,
    Button.TURN_LEFT_RIGHT_DELTA,
    Button.USE,
    Button.ATTACK,
]
_BODY = "POSITION_X", "POSITION_Y", "POSITION_Z", "VELOCITY_X", "VELOCITY_Y", "ANGLE", "ON_GROUND"
_COUNTS = {
    "health": "HEALTH",
    "armor": "ARMOR",
    "ammo": "SELECTED_WEAPON_AMMO",
    "kills": "KILLCOUNT",
    "secrets": "SECRETCOUNT",
}
# The player cannot move at the very start.
_FIRST_TIC = 10


class Driver:
    def __init__(self) -> None:
        self._game = vizdoom.DoomGame()

    def start(self, game: str, addition: str, level: str, skill: int, monsters: bool) -> None:
        doom = self._game
        doom.set_doom_game_path(game)
        if addition:
            doom.set_doom_scenario_path(addition)
        doom.set_doom_map(level)
        doom.set_doom_skill(skill)
        doom.add_game_args("" if monsters else "-nomonsters")
        doom.set_window_visible(False)
        doom.set_sound_enabled(False)
        doom.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
        doom.set_screen_format(vizdoom.ScreenFormat.RGB24)
        doom.set_objects_info_enabled(True)
        doom.set_sectors_info_enabled(True)
        doom.set_available_buttons(_BUTTONS)
        doom.set_episode_start_time(_FIRST_TIC)
        doom.init()
        # Both ends have them open by now, and a kill would leave them behind.
        for path in Path("/dev/shm").glob(f"ViZDoom*{doom.get_instance_id()}"):
            path.unlink()

    def reset(self, seed: int) -> dict[str, Any]:
        self._game.set_seed(seed)
        self._game.new_episode()
        return self._report(surveys=True)

    def step(self, first: list[float], then: list[float], tics: int, surveys: bool) -> Any:
        """The buttons of the first tic, and of all others."""
        doom = self._game
        if first != then and tics > 1:
            doom.set_action(first)
            doom.advance_action(1, False)
            first, tics = then, tics - 1
        if not doom.is_episode_finished():
            doom.make_action(first, tics)
        return self._report(surveys)

    def screenshot(self) -> str:
        from PIL import Image

        picture = io.BytesIO()
        if state := self._game.get_state():
            Image.fromarray(state.screen_buffer).save(picture, "JPEG", quality=90)
        return base64.b64encode(picture.getvalue()).decode()

    def _report(self, surveys: bool) -> dict[str, Any]:
        doom = self._game
        report = {
            "body": [self._read(name) for name in _BODY],
            "counts": {name: int(self._read(variable)) for name, variable in _COUNTS.items()},
            "damage": int(self._read("DAMAGECOUNT")),
            "dead": doom.is_player_dead(),
            "over": doom.is_episode_finished(),
        }
        if surveys and (state := doom.get_state()):
            report["heights"] = [(each.floor_height, each.ceiling_height) for each in state.sectors]
            report["objects"] = [
                (
                    each.id,
                    each.name,
                    each.category,
                    each.position_x,
                    each.position_y,
                    each.position_z,
                )
                for each in state.objects
            ]
        return report

    def _read(self, name: str) -> float:
        return self._game.get_game_variable(getattr(GameVariable, name))


def serve() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # What the engine prints must not pass for a reply.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # Each survey makes thousands of objects, and none of them is in a cycle.
    gc.disable()
    driver = Driver()
    for line in sys.stdin.buffer:
        name, *arguments = orjson.loads(line)
        try:
            reply = {"result": getattr(driver, name)(*arguments)}
        except Exception as error:  # ViZDoom's have no common base
            reply = {"error": str(error)}
        replies.write(orjson.dumps(reply) + b"\n")
        replies.flush()


if __name__ == "__main__":
    serve()
