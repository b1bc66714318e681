"""Calls that a game makes to the machine, and what its private copy calls instead.

They tie random numbers and clocks to the seed, and stand in for a screen. Each replacement has
the type of what it replaces, since `:=` infers from it. The functions are in `probe/hooks.gd`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from playprobe.worlds.godot.gdscript import Edit, end_of_call
from playprobe.worlds.godot.openxr import retyped

_HOOKS = 'Engine.get_meta("playprobe")'
_RECEIVER = r"""(?<![)\]"'$%/])((?:[$%][\w/]+|\w+)(?:\.\w+)*)"""
_ROOT = r"(get_tree\(\)\.(?:root|get_root\(\)))"


class _Rule(NamedTuple):
    pattern: str
    head: str
    """`@` stands for the hooks."""
    tail: str = ""
    """Goes after the call's closing bracket, for a pattern that ends with the opening one."""
    majors: tuple[int, ...] = (3, 4)
    base: bytes = b""
    """Must be in the script, for a call with no receiver."""


_RULES = (
    _Rule(r"RandomNumberGenerator\.new\(\)", "(@.generator() as RandomNumberGenerator)"),
    _Rule(r"(?:Time|OS)\.get_ticks_msec\(\)", "int(@.microseconds() / 1000)"),
    _Rule(r"(?:Time|OS)\.get_ticks_usec\(\)", "int(@.microseconds())"),
    _Rule(r"Time\.get_unix_time_from_system\(\)", "float(@.unix_time())"),
    _Rule(r"OS\.get_(?:unix_time|system_time_secs)\(\)", "int(@.unix_time())"),
    _Rule(r"OS\.get_system_time_msecs\(\)", "int(@.unix_time() * 1000)"),
    _Rule(r"Input\.set_mouse_mode\(", '@.set("mouse_mode", '),
    _Rule(r"Input\.mouse_mode(?=\s*=[^=])", "@.mouse_mode"),
    _Rule(
        r"Input\.(?:get_mouse_mode\(\)|mouse_mode\b(?!\s*=[^=]))",
        "(@.mouse_mode as Input.MouseMode)",
        majors=(4,),
    ),
    _Rule(
        r"Input\.(?:get_mouse_mode\(\)|mouse_mode\b(?!\s*=[^=]))", "int(@.mouse_mode)", majors=(3,)
    ),
    _Rule(r"OS\.shell_(?:open|show_in_file_manager)\(", "(@.succeed(", " as Error)", (4,)),
    _Rule(r"OS\.shell_open\(", "int(@.succeed(", ")", (3,)),
    _Rule(
        r"ResourceLoader\.load_threaded_get_status\(",
        "(@.await_loading(",
        " as ResourceLoader.ThreadLoadStatus)",
        (4,),
    ),
    _Rule(r"DisplayServer\.(?:window|screen)_get_size\(", "(@.size(", " as Vector2i)", (4,)),
    _Rule(r"get_viewport\(\)\.get_texture\(\)\.get_image\(\)", "(@.picture() as Image)", "", (4,)),
    _Rule(r"(?<=await )RenderingServer\.frame_p\w+_draw", "@.get_tree().process_frame", "", (4,)),
    _Rule(_RECEIVER + r"\.is_on_screen\(\)", r"bool(@.is_on_screen(\1))", majors=(4,)),
    _Rule(_RECEIVER + r"\.get_playback_position\(\)", r"float(@.played(\1))", majors=(4,)),
    _Rule(r"is_on_screen\(\)", "bool(@.is_on_screen(self))", "", (4,), b"extends VisibleOnScreen"),
    _Rule(r"get_playback_position\(\)", "float(@.played(self))", "", (4,), b"extends AudioStreamP"),
    _Rule(r"AudioServer\.get_time_(?:since_last|to_next)_mix\(\)", "0.0"),
    _Rule(r"Engine\.get_frames_drawn\(\)", "Engine.get_process_frames()", majors=(4,)),
    # The hooks are the root's first child.
    _Rule(_ROOT + r"\.get_child\((\d+)\)", r"\1.get_child(\2 + 1)"),
    _Rule(_ROOT + r"\.get_children\(\)\[(\d+)\]", r"\1.get_children()[\2 + 1]"),
)
_COMPILED = [(re.compile(rf"(?<![\w.]){rule.pattern}".encode()), rule) for rule in _RULES]
_RANDOMIZE = re.compile(rb"(\.?)\brandomize\(\)")


def substitutions(code: bytes, major: int, *, owns_randomize: bool) -> Iterator[Edit]:
    """`code` is masked. `owns_randomize` says that some script defines a function of that name."""
    for pattern, rule in _COMPILED:
        for match in pattern.finditer(code) if major in rule.majors and rule.base in code else ():
            end = end_of_call(code, match.end() - 1) if rule.tail else match.end()
            if end is not None:
                yield Edit(*match.span(), match.expand(rule.head.replace("@", _HOOKS).encode()))
                yield Edit(end, end, rule.tail.encode())
    yield from retyped(code) if major == 4 else ()
    for match in () if owns_randomize else _RANDOMIZE.finditer(code):
        yield Edit(*match.span(), b".set_seed(randi())" if match[1] else b"seed(randi())")
