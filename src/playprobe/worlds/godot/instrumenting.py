"""Rewrites the scripts of a game's private copy, and notes what they say about its controls."""

import re
from collections.abc import Iterator
from pathlib import Path

from playprobe.worlds.godot import PROJECT_FILE
from playprobe.worlds.godot.blocks import Instrumenter
from playprobe.worlds.godot.gdscript import edited, masked
from playprobe.worlds.godot.substitutions import substitutions

_NOT_OWN = {"addons", "test", "tests"}
_BOM = b"\xef\xbb\xbf"
_EMBEDDED = re.compile(
    rb'(?s)(\[sub_resource type="GDScript" id="?(\w+)"?\][^\[]*?script/source = ")((?:\\.|[^"\\])*)'
)
_BEFORE_AUTOLOADS = re.compile(rb"\bextends\s+(?:ResourceFormat\w+|SceneTree|MainLoop|Editor\w+)")
_KEY = re.compile(rb"\bKEY_(?!MASK|NONE|LOCATION)(\w+)")
_ARROWS = "ui_left", "ui_right", "ui_up", "ui_down"
_BUILT_IN = {name: name.encode() for name in (*_ARROWS, "ui_select")} | {
    "ui_down": b"grab_focus|ui_down"
}
_DEVICES = {
    "mouse:right": rb"BUTTON_RIGHT|button_index\s*==\s*2",
    "mouse:middle": rb"BUTTON_MIDDLE",
    "mouse:wheel_up": rb"BUTTON_WHEEL",
    "mouse:wheel_down": rb"BUTTON_WHEEL",
    "touch": rb"InputEventScreen(?:Touch|Drag)",
    **dict.fromkeys(("pad:A", "pad:B", "pad:X", "pad:Y"), rb"JoypadButton|is_joy_button_pressed"),
    **dict.fromkeys(("pad:left", "pad:right", "pad:up", "pad:down"), rb"JoypadMotion|get_joy_axis"),
}


class Scripts(Instrumenter):
    def __init__(self, major: int) -> None:
        super().__init__(major)
        self.sources: dict[str, list[str]] = {}
        """The lines of each script as its author wrote them, by its `res://` path."""
        self.controls = {"ui_accept", "ui_cancel"}
        """The keys, devices and built-in actions that scripts ask for, apart from the input map."""

    def instrument(self, copy: Path) -> None:
        files = {path: path.read_bytes() for path in _script_files(copy)}
        owns_randomize = any(b"func randomize(" in text for text in files.values())
        has_input_map = re.search(rb"(?m)^\[input\]", (copy / PROJECT_FILE).read_bytes())
        if not has_input_map and any(b"InputEventKey" in text for text in files.values()):
            self.guess_the_controls()

        def rewritten(name: str, source: bytes) -> bytes:
            self.sources[name] = source.decode(errors="replace").split("\n")
            self.controls.update(n for n, sign in _BUILT_IN.items() if re.search(sign, source))
            code = masked(source)
            edits = list(substitutions(code, self.major, owns_randomize=owns_randomize))
            if _NOT_OWN.isdisjoint(name.split("/")) and not _BEFORE_AUTOLOADS.search(code):
                edits = self.counters(name, code) + edits
                self._note_controls(code)
            return edited(source, edits)

        for path, text in files.items():
            name = f"res://{path.relative_to(copy).as_posix()}"
            if path.suffix == ".gd":
                path.write_bytes(rewritten(name, text.removeprefix(_BOM)))
                continue

            def embedded(match: re.Match[bytes], scene: str = name) -> bytes:
                source = re.sub(rb'\\([\\"])', rb"\1", match[3])
                script = rewritten(f"{scene}::{match[2].decode()}", source)
                return match[1] + re.sub(rb'([\\"])', rb"\\\1", script)

            if b'type="GDScript"' in text:
                path.write_bytes(_EMBEDDED.sub(embedded, text))

    def guess_the_controls(self) -> None:
        """For a pack, whose scripts cannot be read, and where an add-on has the bindings."""
        self.controls.update(
            _ARROWS, (f"key:{key}" for key in "WASDEF"), ["key:Space", "mouse:right"]
        )

    def _note_controls(self, code: bytes) -> None:
        keys = (key.decode().replace("_", " ").title() for key in _KEY.findall(code))
        self.controls.update(f"key:{key}" for key in keys)
        self.controls.update(name for name, sign in _DEVICES.items() if re.search(sign, code))


def _script_files(copy: Path) -> Iterator[Path]:
    """Godot passes over hidden folders, and those with a `.gdignore`."""
    if not (copy / ".gdignore").exists():
        for path in sorted(copy.iterdir()):
            if path.is_dir() and not path.name.startswith("."):
                yield from _script_files(path)
            elif path.suffix in (".gd", ".tscn"):
                yield path
