"""Which of a game's own code has run, from the counters in its scripts."""

import base64
from collections import Counter

import numpy as np

from playprobe.worlds.godot.blocks import Instrumenter

_MOST_EXACT = 64
_HEADER_BYTES = 8
"""Godot's binary form of an array starts with its type and its length."""


class CodeCoverage:
    def __init__(self, scripts: Instrumenter) -> None:
        self._blocks, self._branches = scripts.blocks, scripts.branches
        self._names = [block.name.removeprefix("res://") for block in self._blocks]
        self.unreached = Counter(block.script.removeprefix("res://") for block in self._blocks)
        """By script, over all episodes."""
        self.novelty = 0
        """How many blocks ran for the first time by the last reading."""
        self._accumulates = np.array([block.accumulates for block in self._blocks], bool)
        self._has_run = np.zeros(len(self._blocks), bool)
        self._taken: set[str] = set()
        self._counts = np.zeros(len(self._blocks), np.uint32)
        self._levels = np.zeros(len(self._blocks), int)

    def restart(self) -> None:
        self._note_branches()
        self._counts = np.zeros_like(self._counts)
        self._levels[:] = self.novelty = 0

    def read(self, counters: str) -> dict[str, int]:
        """Take in the episode's counts so far, and give what `Screen.ran` lists."""
        self._counts = np.frombuffer(base64.b64decode(counters), "<u4", offset=_HEADER_BYTES)
        rounded = np.ldexp(0.5, np.frexp(counts := self._counts)[1]).astype(int)
        levels = np.where(
            self._accumulates, np.where(counts > _MOST_EXACT, rounded, counts), counts > 0
        )
        risen = np.flatnonzero(levels > self._levels).tolist()
        self._levels, self.novelty = levels, 0
        for index in risen:
            if not self._has_run[index]:
                self._has_run[index] = True
                self.unreached[self._blocks[index].script.removeprefix("res://")] -= 1
                self.novelty += 1
        return {self._names[index]: int(levels[index]) for index in risen}

    def measures(self) -> dict[str, dict[str, bool]]:
        self._note_branches()
        functions, lines = {}, dict[str, bool]()
        for block, has_run in zip(self._blocks, self._has_run.tolist(), strict=True):
            script = block.script.removeprefix("res://")
            if block.function:
                functions[f"{script}:{block.function_line}:1 {block.function}"] = has_run
            for line in (f"{script}:{number}" for number in block.lines):
                lines[line] = lines.get(line, False) or has_run
        branches = {b.name.removeprefix("res://"): b.name in self._taken for b in self._branches}
        return {"functions": functions, "lines": lines, "branches": branches}

    def _note_branches(self) -> None:
        counts = self._counts.tolist()
        for branch in self._branches:
            if counts[branch.block] > sum(counts[other] for other in branch.unless):
                self._taken.add(branch.name)
