"""The search on public Godot 4 games with two workers, and over a long run.

    python benchmarks/godot_scaling.py FOLDER --only WORD ... [--seconds 40] [--memory]

The games and their meter are those of `godot_games.py`. One worker plays for `--seconds`. The mark
is 99% of the blocks that it ran, since the last few are luck. Then two workers play, as processes
and on a Dask cluster on this machine. Each time runs from the call to when the mark is reached, so
it includes the start of the workers. A run that does not reach it counts as endless.

`--memory` plays one game for 30 minutes, without ever counting as saturated. It gives the
proportional set size of Playprobe, and of its engines, for each sixth of that time.
"""

import argparse
import math
import statistics
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import psutil
from distributed import LocalCluster
from godot_games import MARK, game_of, rows_of, work_folder

import playprobe
from playprobe.agents.search import Search

SHARE_OF_THE_BLOCKS = 0.99
PARTS = 6

Curve = list[tuple[float, int]]


def curve_of(game: Path, seconds: float, **workers) -> Curve:
    (meter := game.with_name("meter.txt")).write_text("")
    started, curve = time.monotonic(), Curve()

    def watch(progress) -> None:
        if progress.doing.startswith("Exploring"):
            curve.append((time.monotonic() - started, len({*MARK.findall(meter.read_bytes())})))

    with tempfile.TemporaryDirectory() as out:
        playprobe.play(
            game, out=out, seconds=seconds, shrink_seconds=0, on_progress=watch, **workers
        )
    return curve


def time_to(blocks: float, curve: Curve) -> float:
    return next((seconds for seconds, count in curve if count >= blocks), math.inf)


def compare_workers(games: dict[str, Path], seconds: float) -> None:
    ratios = []
    with LocalCluster(1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as dask:
        for name, game in games.items():
            curve_of(game, 1)  # The import is no part of it.
            one = curve_of(game, seconds)
            mark = SHARE_OF_THE_BLOCKS * one[-1][1]
            ways = {}, {"cluster": dask.scheduler_address}
            times = [time_to(mark, curve_of(game, seconds, workers=2, **way)) for way in ways]
            ratios.append([each / time_to(mark, one) for each in times])
            print(
                f"{name}: {mark:.0f} blocks in {time_to(mark, one):.1f} s; two workers",
                "{:.1f} s, and on Dask {:.1f} s".format(*times),
                flush=True,
            )
    local, on_dask = map(statistics.median, zip(*ratios, strict=True))
    print(f"Median share of one worker's time: {local:.2f}, on Dask {on_dask:.2f} (target: 0.65)")


def megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def follow_memory(game: Path, seconds: float) -> None:
    own, started, samples = psutil.Process(), time.monotonic(), []

    def watch(progress) -> None:
        if (spent := time.monotonic() - started) > len(samples) * seconds / PARTS / 10:
            samples.append((spent, megabytes([own]), megabytes(own.children(recursive=True))))

    with tempfile.TemporaryDirectory() as out, patch.object(Search, "saturation", 0):
        result = playprobe.play(game, out=out, seconds=seconds, shrink_seconds=0, on_progress=watch)
        size = Path(out, "trace.mcap").stat().st_size / 1e6
    print(f"{result.cost.steps:,} steps, and a trace of {size:.0f} MB")
    for part in range(PARTS):
        _, ours, engines = zip(
            *(s for s in samples if s[0] * PARTS // seconds == part), strict=True
        )
        print(f"Part {part + 1}: Playprobe {max(ours):.0f} MB, the engines {max(engines):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--only", nargs="+", default=[""])
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--memory", action="store_true")
    options = parser.parse_args()
    if options.folder is None:
        return print("Name a folder of public Godot games to run this benchmark.")
    rows = rows_of(options.folder, options.only)
    if options.memory:
        return follow_memory(game_of(options.folder, rows[0]), options.seconds or 1800)
    from monkey import Metered

    games = {
        row["repo"]: Metered(
            game_of(options.folder, row), work_folder(options.folder, row["repo"])
        ).game
        for row in rows
    }
    return compare_workers(games, options.seconds or 40)


if __name__ == "__main__":
    main()
