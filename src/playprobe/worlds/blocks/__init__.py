"""Blocks to weld, grind and use, with seeded bugs for one player and for two."""

import re

from pydantic import Field

from playprobe.core.errors import InputError
from playprobe.core.options import Options
from playprobe.core.world import World, WorldKind


class BlocksOptions(Options):
    size: int = Field(default=10, ge=1, le=100)
    """The side of the square map."""
    blocks: int = Field(default=20, ge=1, le=2000)
    bugs: int = Field(default=15, ge=0)
    """No block has more than one, and only those that can be reached at the start have any."""


def _open(target: str, options: BlocksOptions) -> World:
    from playprobe.worlds.blocks.generator import generate
    from playprobe.worlds.blocks.world import BlockWorld

    if not (match := re.fullmatch(r"blocks:([0-9]{1,18})", target.lower())):
        raise InputError(f"{target}: no such map. Write it like blocks:7.")
    if options.blocks > options.size**2:
        raise InputError(f"{options.blocks} blocks do not fit a size of {options.size}. Raise it.")
    return BlockWorld(generate(int(match[1]), options))


KIND = WorldKind(
    targets="a generated map of blocks (blocks:7)",
    accepts=lambda target: target.lower().startswith("blocks:"),
    options=BlocksOptions,
    open=_open,
    rules="blocks",
)
