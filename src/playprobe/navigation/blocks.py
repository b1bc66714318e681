"""Rays among boxes that may be turned any way."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playprobe.core.geometry import Box, Point
from playprobe.navigation.sight import TINY, Floats

Axes = tuple[Point, Point, Point]
UPRIGHT: Axes = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)

_MOST_SLICES = 16
_LEAST_SLICE = 0.5


class Block(NamedTuple):
    centre: Point
    size: Point
    axes: Axes = UPRIGHT
    """The unit vectors along which `size` is measured."""

    @property
    def bounds(self) -> Box:
        if self.axes == UPRIGHT:
            return Box.around(self.centre, self.size)
        return Box.around(self.centre, as_point(np.array(self.size) @ np.abs(self.axes)))

    def slices(self) -> list[Box]:
        """Upright boxes that follow a turned block closely, as its bounds do not."""
        axes = np.array(self.axes)
        edges = axes * np.array(self.size)[:, None]
        slanted = np.array(self.size) * (np.abs(axes).max(axis=1) < 1 - 1e-6)
        _, second, longest = slanted.argsort(kind="stable")
        count = min(
            _MOST_SLICES, math.ceil(slanted[longest] / max(slanted[second], _LEAST_SLICE)) or 1
        )
        edges[longest] /= count
        size, shifts = as_point(np.abs(edges).max(axis=0)), np.arange(count) - (count - 1) / 2
        return [Box.around(as_point(self.centre + edges[longest] * by), size) for by in shifts]


def as_point(vector: Floats) -> Point:
    x, y, z = vector.tolist()
    return x, y, z


class Blocks:
    """Many blocks, tested at once."""

    def __init__(self, centres: Floats, halves: Floats, axes: Floats) -> None:
        self.centres, self.halves, self.axes = centres, halves, axes
        # All first axes, then all second and third ones: each slab is then one run of memory.
        self._normals = axes.transpose(1, 0, 2).reshape(-1, 3)
        self._middles = (axes @ centres[:, :, None]).transpose(1, 0, 2).reshape(-1, 1)
        self._widths = halves.T[:, :, None]

    @classmethod
    def of(cls, blocks: Sequence[Block]) -> Self:
        centres = np.array([block.centre for block in blocks], float).reshape(-1, 3)
        sizes = np.array([block.size for block in blocks], float).reshape(-1, 3)
        return cls(centres, sizes / 2, np.array([b.axes for b in blocks], float).reshape(-1, 3, 3))

    def __len__(self) -> int:
        return len(self.centres)

    def __getitem__(self, which: NDArray[np.bool_ | np.intp]) -> "Blocks":
        return Blocks(self.centres[which], self.halves[which], self.axes[which])

    @property
    def extents(self) -> Floats:
        """Half the size of each one's bounds."""
        return (self.halves[:, None] @ np.abs(self.axes))[:, 0]

    def gaps(self, point: Point) -> Floats:
        """How far a point is from each one's bounds, along the axis on which it is farthest."""
        return np.asarray(np.maximum(0, np.abs(self.centres - point) - self.extents).max(axis=1))

    def swollen(self, half: Point) -> "Blocks":
        """Where the centre of an upright box of this half size cannot be."""
        return Blocks(self.centres, self.halves + np.abs(self.axes) @ half, self.axes)

    def spans(self, starts: ArrayLike, rays: ArrayLike) -> tuple[Floats, Floats]:
        """The shares of each ray at which its line enters and leaves each block (blocks, rays).

        The line misses where it enters later than it leaves. One start may serve all rays.
        """
        offsets = self._middles - self._normals @ np.atleast_2d(starts).T
        rates = self._normals @ np.atleast_2d(rays).T
        return self._slabs(*(a.reshape(3, len(self), a.shape[1]) for a in (offsets, rates)))

    def hits(self, starts: ArrayLike, rays: ArrayLike) -> Floats:
        """The share of each ray at which it hits each block, or infinity (blocks, rays).

        As in game engines, a block that holds the start is not hit.
        """
        return _entries(*self.spans(starts, rays))

    def own_hits(self, start: Point, rays: Floats) -> Floats:
        """The same, where each block has rays of its own (blocks, rays, 3)."""
        offsets = (self._middles[:, 0] - self._normals @ start).reshape(3, -1, 1)
        return _entries(*self._slabs(offsets, (self.axes @ rays.swapaxes(1, 2)).swapaxes(0, 1)))

    def _slabs(self, offsets: Floats, rates: Floats) -> tuple[Floats, Floats]:
        rates[np.abs(rates) < TINY] = TINY
        middles, widths = offsets / rates, self._widths / np.abs(rates)
        return (middles - widths).max(axis=0), (middles + widths).min(axis=0)


def _entries(enter: Floats, leave: Floats) -> Floats:
    return np.where((enter > 0) & (enter <= leave), enter, np.inf)
