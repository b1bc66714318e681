"""Unity's YAML: one document for each object, with references between them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from playprobe.core.errors import InputError
from playprobe.core.files import MEGABYTE, read_text

LARGEST_FILE = 200 * MEGABYTE
DEEPEST_FIELD = 100
RESTORE = "Save it again in Unity, or restore it from version control."

_HEADER = re.compile(r"^--- !u!\d+ &(-?\d{1,20})( stripped)?[ \t]*\n\s*(\w+):", re.MULTILINE)
_STRAY = re.compile(
    r"^(?:(<<<<<<< )|--- (?!!u!\d+ &-?\d{1,20}(?: stripped)?[ \t]*\n))", re.MULTILINE
)
# Most of a scene's text describes looks and sounds. Of those, only the owner is read.
_READ_WHOLE = re.compile(
    r"GameObject|\w*Transform|Prefab\w*|MonoBehaviour|\w+Collider|Mesh\w+|Camera|Canvas|Rigidbody"
    r"|PlayableDirector"
)
_OWNER = re.compile(r"^  (m_GameObject|m_Prefab\w+|m_CorrespondingSourceObject): \{[^}]*\}", re.M)


class Reference(NamedTuple):
    id: str
    """Empty if it points at nothing."""
    guid: str = ""
    """Of the asset that holds the object, if that is another file."""


@dataclass(frozen=True, slots=True)
class Fields:
    """A mapping whose values are checked as they are read. What is absent has its default."""

    data: dict[str, Any]
    source: str
    """The file and line of its object."""

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def text(self, key: str, default: str = "") -> str:
        value = self.data.get(key, default)
        return value if isinstance(value, str) else default

    def number(self, key: str, default: float = 0.0) -> float:
        try:
            return float(self.data.get(key, default))
        except (TypeError, ValueError) as error:
            raise self._wrong(key, "a number") from error

    def vector(self, key: str, *defaults: float) -> list[float]:
        parts = self.part(key)
        try:
            return [
                parts.number(axis, value) for axis, value in zip("xyzw", defaults, strict=False)
            ]
        except InputError as error:
            raise self._wrong(key, "a vector of numbers") from error

    def part(self, key: str) -> "Fields":
        if not isinstance(value := self.data.get(key) or {}, dict):
            raise self._wrong(key, "a mapping")
        return Fields(value, self.source)

    def parts(self, key: str) -> list["Fields"]:
        values = self.data.get(key) or []
        if not isinstance(values, list) or not all(isinstance(v or {}, dict) for v in values):
            raise self._wrong(key, "a list of mappings")
        return [Fields(value or {}, self.source) for value in values]

    def reference(self, *keys: str) -> Reference:
        """Under the first of the keys that is there: Unity has renamed some."""
        key = next((key for key in keys if key in self.data), "")
        return self.part(key).as_reference()

    def as_reference(self) -> Reference:
        target = self.text("fileID", "0")
        return Reference("" if target == "0" else target, self.text("guid"))

    def within(self, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], "Fields"]]:
        """Itself and every mapping below it, each with the keys that lead there."""
        yield path, self
        for key, value in self.data.items():
            entries = value if isinstance(value, list) else [value]
            for entry in entries:
                if isinstance(entry, dict):
                    yield from Fields(entry, self.source).within((*path, key))

    def _wrong(self, key: str, wanted: str) -> InputError:
        found = f"{self.data[key]!r:.60}"
        return InputError(f"{self.source}: {key} should be {wanted}, not {found}. {RESTORE}")


@dataclass(frozen=True, slots=True)
class Document(Fields):
    type: str
    stripped: bool = False
    """Whether it only stands in for an object of a prefab."""
    unknown: str = ""
    """For an object of a prefab or model that could not be read, the name of that."""

    @property
    def enabled(self) -> bool:
        return self.text("m_Enabled") != "0"


def is_text(path: Path) -> bool:
    return _start_of(path).startswith(b"%YAML")


def read_documents(path: Path) -> dict[str, Document]:
    """By their ids."""
    _refuse_other_forms(path)
    text = read_text(path, limit=LARGEST_FILE)
    if stray := _STRAY.search(text):
        line = text.count("\n", 0, stray.start()) + 1
        cause = "a merge conflict. Resolve it." if stray[1] else f"no object's header. {RESTORE}"
        raise InputError(f"{path}, line {line}: this is {cause}")
    headers = list(_HEADER.finditer(text))
    if not headers:
        raise InputError(f"{path}: it holds no Unity objects. {RESTORE}")
    documents: dict[str, Document] = {}
    line = text.count("\n", 0, headers[0].start()) + 1
    for header, end in zip(headers, [*(h.start() for h in headers[1:]), len(text)], strict=True):
        name, stripped, kind = header.groups()
        source, body = f"{path}, line {line}", text[header.end() : end]
        if name in documents:
            raise InputError(f"{source}: a second object has the id {name}. {RESTORE}")
        kept = (
            body if _READ_WHOLE.fullmatch(kind) else "\n".join(m[0] for m in _OWNER.finditer(body))
        )
        line += header[0].count("\n")
        documents[name] = Document(_load(kept, path, line), source, kind, bool(stripped))
        line += body.count("\n")
    return documents


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(64).removeprefix(b"\xef\xbb\xbf").lstrip()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error


def _refuse_other_forms(path: Path) -> None:
    start = _start_of(path)
    if not start:
        raise InputError(f"{path}: the file is empty. {RESTORE}")
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{path}: this is a Git LFS pointer, not the file. Run git lfs pull.")
    # For UTF-16, reading the text gives the better message.
    if not start.startswith((b"%YAML", b"\xff\xfe", b"\xfe\xff")):
        raise InputError(
            f"{path}: it does not start with %YAML, so it is binary or no Unity scene. In Unity, "
            "set Edit > Project Settings > Editor > Asset Serialization > Mode to Force Text, "
            "and save the scene."
        )


def _load(text: str, path: Path, line: int) -> dict[str, Any]:
    """All scalars stay text, since a GUID may look like a number."""
    stack: list[list[Any]] = [[]]
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            match event:
                case yaml.ScalarEvent():
                    stack[-1].append(event.value)
                case yaml.CollectionStartEvent() if len(stack) <= DEEPEST_FIELD:
                    stack.append([])
                case yaml.MappingEndEvent():
                    flat = stack.pop()
                    stack[-1].append(dict(zip(map(str, flat[::2]), flat[1::2], strict=True)))
                case yaml.SequenceEndEvent():
                    stack[-2].append(stack.pop())
                case yaml.CollectionStartEvent():
                    problem = f"fields are nested deeper than the limit of {DEEPEST_FIELD}"
                    raise InputError(f"{path}, line {line}: {problem}. {RESTORE}")
                case yaml.AliasEvent():
                    stack[-1].append(f"*{event.anchor}")
    except yaml.MarkedYAMLError as error:
        line += error.problem_mark.line if error.problem_mark else 0
        raise InputError(f"{path}, line {line}: {error.problem}. {RESTORE}") from error
    except yaml.reader.ReaderError as error:
        line += text.encode().count(b"\n", 0, error.position)
        raise InputError(f"{path}, line {line}: {error.reason}. {RESTORE}") from error
    fields = stack[0][0] if stack[0] else {}
    if not isinstance(fields, dict):
        raise InputError(f"{path}, line {line}: the object has no fields. {RESTORE}")
    return fields
