"""Decoders for the channels of bags, MCAP files and Foxglove servers, by their schemas."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mcap import records

from playprobe.core.errors import InputError, require
from playprobe.core.files import MEGABYTE, read_text
from playprobe.protocol.payloads import LONGEST_LIST, Decoder, as_message, from_json
from playprobe.protocol.ros_wire import BASE, MOST_ITEMS, Field, Types, ros_decoder

_IDL_SEPARATOR = re.compile(r"^={80}\nIDL: .*\n", re.MULTILINE)
_GIVE_DEFINITIONS = "Give --messages FOLDER, a folder that holds PACKAGE/msg/NAME.msg."


class Schema(NamedTuple):
    name: str
    encoding: str
    """Of the messages: `json`, `ros1`, `cdr` or `protobuf`."""
    definition: bytes = b""
    language: str = ""
    """Of the definition, such as `ros2msg` or `ros2idl`."""

    @property
    def is_assumed(self) -> bool:
        """ROS 2 bags began to embed their definitions in the release after Humble."""
        return self.encoding == "cdr" and not self.definition.strip()

    @property
    def advice(self) -> str:
        """For a message that does not fit."""
        if self.is_assumed:
            return f"The bag has no definitions, so Humble's were assumed. {_GIVE_DEFINITIONS}"
        return "Its publisher used another definition, or the data is damaged."


def decoder_for(schema: Schema, messages: Path | None = None) -> Decoder:
    """Raises `ValueError` with the cause and what to do. `messages` holds `.msg` files."""
    if schema.encoding == "json":
        return lambda raw: None if (data := from_json(raw)) is None else as_message(data)
    if schema.encoding == "protobuf":
        return _protobuf_decoder(schema)
    if schema.encoding not in ("ros1", "cdr"):
        raise ValueError(
            f"it is encoded as '{schema.encoding}'. Playprobe reads JSON, Protobuf, ROS 1 and "
            "ROS 2 (CDR)."
        )
    try:
        types, name = _assumed(schema, messages) if schema.is_assumed else embedded_types(schema)
        return ros_decoder(types, name, ros1=schema.encoding == "ros1", exact=schema.is_assumed)
    except ValueError as error:
        if schema.is_assumed:
            problem = f"there is no definition of {schema.name}, or of a type in it"
            raise ValueError(f"{problem}. {_GIVE_DEFINITIONS}") from error
        raise ValueError(f"the definition of {schema.name} cannot be read: {error}.") from error


def embedded_types(schema: Schema) -> tuple[Types, str]:
    """The types that a ROS definition holds, and the name of the message's own."""
    typesys = require("rosbags.typesys", "ros")
    text, parsed = schema.definition.decode(errors="replace"), dict[str, Any]()
    try:
        if schema.language == "ros2idl":
            for part in filter(str.strip, _IDL_SEPARATOR.split(text)):
                parsed |= typesys.get_types_from_idl(part)
        else:
            parsed = typesys.get_types_from_msg(text, schema.name)
    except (typesys.TypesysError, AssertionError, LookupError, RecursionError) as error:
        raise ValueError("it is not the definition of a ROS message") from error
    name = schema.name if schema.name in parsed else next(iter(parsed), "")
    return _times(schema.encoding == "ros1") | _fields(parsed), name


def _times(ros1: bool) -> dict[str, list[Field]]:
    """Definitions may leave these out. Both versions of ROS get the names that ROS 2 uses."""
    bases = {"Time": ("uint32", "uint32"), "Duration": ("int32", "int32")}
    return {
        f"builtin_interfaces/msg/{name}": [
            (field, (BASE, (base, 0)))
            for field, base in zip(
                ("sec", "nanosec"), pair if ros1 else ("int32", "uint32"), strict=True
            )
        ]
        for name, pair in bases.items()
    }


def _assumed(schema: Schema, folder: Path | None) -> tuple[Types, str]:
    typesys = require("rosbags.typesys", "ros")
    parsed = dict(typesys.get_typestore(typesys.Stores.ROS2_HUMBLE).fielddefs)
    for file in sorted(folder.resolve().rglob("*.msg")) if folder else ():
        name = f"{file.parent.parent.name}/msg/{file.stem}"
        try:
            parsed |= typesys.get_types_from_msg(read_text(file, limit=MEGABYTE), name)
        except typesys.TypesysError as error:
            raise InputError(f"{file}: not a ROS message definition.") from error
    name = schema.name.replace("/", "/msg/") if schema.name.count("/") == 1 else schema.name
    if schema.language == "ros2msg":  # A message without fields has an empty definition.
        parsed.setdefault(name, ([], []))
    return _fields(parsed), name


def _fields(parsed: dict[str, Any]) -> dict[str, list[Field]]:
    return {name: fields for name, (_constants, fields) in parsed.items()}


def _protobuf_decoder(schema: Schema) -> Decoder:
    factory = require("mcap_protobuf.decoder", "protobuf").DecoderFactory()
    failure = require("google.protobuf.message", "protobuf").DecodeError
    record = records.Schema(id=1, data=schema.definition, encoding="protobuf", name=schema.name)
    try:
        parse = factory.decoder_for("protobuf", record)
    except Exception as error:
        raise ValueError(f"the definition of '{schema.name}' cannot be read.") from error

    def decode(raw: bytes) -> Any:
        try:
            return _from_protobuf(parse(raw))
        except failure as error:
            raise ValueError("it is not valid Protobuf") from error

    return decode


def _from_protobuf(value: Any) -> Any:
    """A zero is left off the wire and still is one. A field that can be unset is then unknown."""
    if isinstance(value, int | float | str):
        return value
    if isinstance(value, bytes):
        return list(value) if len(value) <= LONGEST_LIST else np.frombuffer(value, np.uint8)
    if hasattr(type(value), "DESCRIPTOR"):
        return {
            field.name: None
            if field.has_presence and not value.HasField(field.name)
            else _from_protobuf(getattr(value, field.name))
            for field in type(value).DESCRIPTOR.fields
        }
    if hasattr(value, "items"):
        return {str(key): _from_protobuf(item) for key, item in value.items()}
    if len(value) > LONGEST_LIST and isinstance(value[0], int | float):
        return np.fromiter(value, float, len(value))
    if len(value) > MOST_ITEMS:
        raise ValueError(f"a list holds more than the limit of {MOST_ITEMS:,} texts or messages")
    return [_from_protobuf(item) for item in value]
