"""What a line does when it is used or crossed, in either of the two numberings."""

from enum import Enum, auto
from typing import Any, NamedTuple

from omg.lineinfo import decode


class Does(Enum):
    DOOR = auto()
    LIFT = auto()
    SHUTTLE = auto()
    """Starts a lift that goes up and down for ever."""
    TELEPORT = auto()
    EXIT = auto()
    RESHAPE = auto()
    OTHER = auto()


class Special(NamedTuple):
    does: Does
    used: bool
    crossed: bool
    tag: int
    local: bool
    """Whether it acts on the sector behind the line, rather than on tagged ones."""
    lock: str = ""
    """The colour of the key that it takes, or `any` or `all`."""


_BY_WORD = {
    "DOOR": Does.DOOR,
    "TELEPORT": Does.TELEPORT,
    "EXIT": Does.EXIT,
    "LIGHT": Does.OTHER,
}
_LOCK_WORDS = {
    "BLU": "blue",
    "YEL": "yellow",
    **{word: word.lower() for word in ("RED", "BLUE", "YELLOW", "ANY", "ALL")},
}
_LEFT_OUT_OF_OMGIFOL = {115: "DOOR SR FAST OSO", 205: "CEIL SR", 234: "ELEVATOR SR"}

_HEXEN = {
    **dict.fromkeys((*range(20, 48), 63, 64, 65, 66, 67, 68, 69, 200, 201, 204), Does.RESHAPE),
    **dict.fromkeys((10, 11, 12, 13, 14, 202), Does.DOOR),
    **dict.fromkeys((62, 203, 206), Does.LIFT),
    **dict.fromkeys((60, 207), Does.SHUTTLE),
    **dict.fromkeys((70, 71, 154, 215), Does.TELEPORT),
    **dict.fromkeys((74, 75, 243, 244), Does.EXIT),
}
_HEXEN_LOCK_ARGUMENTS = {13: "arg3", 14: "arg3", 202: "arg4"}
_HEXEN_LOCKS = dict(enumerate(("red", "blue", "yellow") * 2, 1)) | {100: "any", 101: "all"}


def doom_special(line: Any) -> Special | None:
    number = line.special
    words: str = _LEFT_OUT_OF_OMGIFOL.get(number) or decode(number)
    what, how, *rest = [*words.split(), "", ""]
    is_for_monsters = what == "TELEPORT" and "MONSTER" in rest
    if how not in {f"{a}{b}" for a in "PSWG" for b in "1R"} or is_for_monsters:
        return None
    does = _BY_WORD.get(what, Does.RESHAPE)
    if what.startswith("PLAT") and {"LNF", "PERP"} & {*rest}:
        does = Does.SHUTTLE if "PERP" in rest else Does.LIFT
    lock = next((_LOCK_WORDS[word] for word in rest if word in _LOCK_WORDS), "")
    return Special(does, how[0] in "PS", how[0] == "W", line.arg0, how[0] == "P", lock)


def hexen_special(line: Any) -> Special | None:
    used, crossed = bool(line.playeruse), bool(line.playercross)
    if not (line.special and (used or crossed or line.impact or line.playerpush)):
        return None
    does = _HEXEN.get(line.special, Does.OTHER)
    lock = line.locknumber or getattr(line, _HEXEN_LOCK_ARGUMENTS.get(line.special, "none")) or 0
    local = not line.arg0 and does in (Does.DOOR, Does.LIFT, Does.SHUTTLE, Does.RESHAPE)
    return Special(does, used, crossed, line.arg0, local, _HEXEN_LOCKS.get(lock % 128, ""))
