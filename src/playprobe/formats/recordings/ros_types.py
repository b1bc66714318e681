"""Serialised ROS messages as plain mappings."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from playprobe.core.errors import InputError, require
from playprobe.core.files import MEGABYTE, read_text
from playprobe.protocol.payloads import Decoder

_IDL_SEPARATOR = re.compile(r"^={80}\nIDL: .*\n", re.MULTILINE)
_LONGEST_LIST = 256
"""An image or a scan stays an array, which costs nothing until an item is read."""


def ros_decoder(
    path: Path, name: str, definition: str, *, ros1: bool, idl: bool, messages: Path | None
) -> Decoder:
    """Each type gets its own store, so one that no rule reads can never get in the way."""
    typesys = require("rosbags.typesys", "ros")
    package, *_, short = name.split("/")
    name = f"{package}/msg/{short}" if name.count("/") == 1 else name
    if definition.strip() or ros1:
        store = typesys.get_typestore(typesys.Stores.EMPTY)
        try:
            store.register(_embedded(name, definition, idl))
            store.get_msgdef(name)
        except (KeyError, typesys.TypesysError) as error:
            raise InputError(f"{path}: its definition of {name} cannot be read.") from error
    else:
        # Bags began to embed their definitions in the release after Humble.
        store = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
        if messages:
            store.register(_from_folder(messages, skip=store.fielddefs))
        try:
            store.get_msgdef(name)
        except (KeyError, typesys.TypesysError) as error:
            raise InputError(
                f"{path}: the bag has no definition of {name}, or of a type in it. Give "
                "--messages FOLDER, a folder that holds PACKAGE/msg/NAME.msg."
            ) from error
    deserialize = store.deserialize_ros1 if ros1 else store.deserialize_cdr
    return lambda raw: _plain(deserialize(raw, name))


def _embedded(name: str, definition: str, idl: bool) -> dict[str, Any]:
    typesys = require("rosbags.typesys", "ros")
    if not idl:
        return dict(typesys.get_types_from_msg(definition, name))
    parts = filter(str.strip, _IDL_SEPARATOR.split(definition))
    return {key: type_ for part in parts for key, type_ in typesys.get_types_from_idl(part).items()}


def _from_folder(folder: Path, skip: dict[str, Any]) -> dict[str, Any]:
    typesys = require("rosbags.typesys", "ros")
    types: dict[str, Any] = {}
    for file in sorted(folder.resolve().rglob("*.msg")):
        name = f"{file.parent.parent.name}/msg/{file.stem}"
        if name not in skip:
            try:
                types |= typesys.get_types_from_msg(read_text(file, limit=MEGABYTE), name)
            except typesys.TypesysError as error:
                raise InputError(f"{file}: not a ROS message definition.") from error
    return types


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.tolist() if value.size <= _LONGEST_LIST else value
    if hasattr(value, "__msgtype__"):
        # What the class has too is a constant, not a field.
        constants = vars(type(value))
        return {key: _plain(item) for key, item in vars(value).items() if key not in constants}
    return value
