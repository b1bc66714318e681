"""An exception of a world's own code as a fault, with a key that tells its cause."""

import ast
import linecache
import re
import sysconfig
import traceback
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from playprobe.core.incident import Fault, Kind
from playprobe.worlds.python.watchdog import Hang

_OURS = Path(__file__).parents[2]
_LIBRARIES = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
_CALLS = 3
"""With more, one bug would get an id for each long way to it."""


def fault_from(error: BaseException, kind: Kind) -> Fault:
    """The key has the last statements on the way to it, and so survives edits elsewhere."""
    stack, name = traceback.extract_tb(error.__traceback__), type(error).__name__
    plain, detail = f"{name} in {stack[-1].name}", "".join(traceback.format_exception(error))
    own = _own(stack)
    if not own or (own[-1] is stack[-1] and _is_the_only_way(own)):
        return Fault(kind, plain, f"{name}: {error}", detail=detail)
    # The depth at which a recursion fails depends on its caller.
    steps = [*dict.fromkeys(f"{f.name}: {''.join((f.line or '').split())}" for f in own)][-_CALLS:]
    key = "\n".join([name, *steps])
    return Fault(kind, key, f"{name}: {error}", detail=detail, former_keys=(plain,))


def fault_from_hang(hang: Hang) -> Fault:
    """Where in a loop it was broken off is chance, so the key names the functions that hold it."""
    walk = [*traceback.walk_tb(hang.__traceback__)]
    stack = _own(traceback.StackSummary.extract(each for each in walk if each[0] in hang.stuck_in))
    names = [*dict.fromkeys(frame.name for frame in stack)][-_CALLS:]
    message = f"`{(names or ['step'])[-1]}` did not return within {hang.seconds:g} s."
    return Fault(Kind.HANG, "\n".join(names), message, detail="".join(traceback.format_list(stack)))


def _own(stack: Sequence[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    frames = [frame for frame in stack if not Path(frame.filename).is_relative_to(_OURS)]
    own = [f for f in frames if not any(map(Path(f.filename).is_relative_to, _LIBRARIES))]
    return own or frames


def _is_the_only_way(frames: Sequence[traceback.FrameSummary]) -> bool:
    """Whether a function's name says it all: this is its one `raise`, and one call leads to it."""
    file, line = frames[-1].filename, frames[-1].lineno
    source = "".join(linecache.getlines(file))
    is_called_once = (
        frame.filename == file and len(re.findall(rf"\b{re.escape(frame.name)}\b", source)) == 2
        for frame in frames[1:]
    )
    return _raises_in(source, frames[-1].name) == [line] and all(is_called_once)


@lru_cache(64)
def _raises_in(source: str, function: str) -> list[int]:
    """The lines, in all functions of that name."""
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # The file has changed since it was loaded.
        return []
    functions = (n for n in nodes if isinstance(n, ast.FunctionDef) and n.name == function)
    return [n.lineno for each in functions for n in ast.walk(each) if isinstance(n, ast.Raise)]
