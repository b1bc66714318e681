"""The room and the path that the options choose."""

from pathlib import Path
from typing import Any

from playprobe.core.entity import Affordance, Entity
from playprobe.core.observation import Place
from playprobe.worlds.webxr.ar.options import DEFAULT_ROOM, GALLERY, AROptions
from playprobe.worlds.webxr.ar.paths import DevicePath, fitted, from_gallery
from playprobe.worlds.webxr.ar.room import Room
from playprobe.worlds.webxr.ar.screen import VIEW_DEGREES
from playprobe.worlds.webxr.ar.tracks import read_track
from playprobe.worlds.webxr.packages import Packages

# Of the gallery, this one shows the most surfaces, and it looks away from each.
_DEFAULT_PATH = "pan"
_LEAST_WALL = 0.2
# Most apps take a tap on some surfaces only, so doing nothing is no fault.
TAPPABLE = frozenset({Affordance.SELECTABLE, Affordance.GUESSED})


def read_path(options: AROptions) -> DevicePath | None:
    """The track, if the path is a file."""
    is_file = options.path and options.path not in GALLERY
    return read_track(Path(str(options.path)), options) if is_file else None


class Venue:
    def __init__(self, options: AROptions, track: DevicePath | None) -> None:
        name, path = options.room or (track and track.room) or DEFAULT_ROOM, options.path
        self.room = room = Room.load(name, Packages())
        self.path = fitted(track, room) if track else from_gallery(path or _DEFAULT_PATH, room)
        self.notes = (
            f"It was played as an AR app: a phone followed the path "
            f"'{Path(path or _DEFAULT_PATH).name}' through the room '{name}'. "
            "What taps place is judged by --rules ar.",
            *self.path.notes,
        )
        self.surfaces = {
            kind: Entity(kind, "surface", room.box_of(kind), TAPPABLE)
            for kind in dict.fromkeys(face.kind for face in room.faces)
        }
        self.walls = [box for box in room.boxes if box.high[1] - box.low[1] > _LEAST_WALL]
        x, _, z = room.stand.round(2).tolist()
        self.place = Place((x, round(room.floor, 2), z), exits=())

    def for_page(self, *, with_mesh: bool) -> dict[str, Any]:
        return {
            "room": self.room.for_page(with_mesh=with_mesh),
            "start": self.path.at(0).for_page(),
            "degrees": VIEW_DEGREES,
        }
