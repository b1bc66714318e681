import re
from pathlib import Path

import numpy as np
import pytest

import playprobe
from playprobe import Exit
from tests.levels import drawn
from tests.sites import GUARD, NORTH, SOUTH, YARD, site

ROOT = Path(__file__).parents[3]
RING = """
    ###########
    #.........#
    #@.#####.1#
    #.........#
    #########A#
"""
WATCHED_LANE = """
size = [24, 6]
seconds = 30
intruder = { start = [2, 3], speed = 2 }
target = { at = [22, 3], radius = 1 }
cameras = [{ at = [12, 3], range = 5 }]
"""


def goes_north(route):
    return next(y for x, y in route.track if x > 14) > 15


def test_each_side_of_a_building_is_a_finding_until_a_camera_covers_it(tmp_path):
    result = playprobe.play(site(tmp_path, YARD, GUARD), out=tmp_path, options={"routes": 2})
    assert result.exit == Exit.FAILED and len(result.findings) == 2
    assert 'id="routes"' in (tmp_path / "report.html").read_text()
    site(tmp_path, YARD, GUARD, NORTH)
    exits = {
        goes_north(route): playprobe.replay(tmp_path / "findings" / f"{route.finding}.json").exit
        for route in result.routes
    }
    assert exits == {True: Exit.PASSED, False: Exit.FAILED}


def test_a_guarded_site_passes_only_once_the_search_has_finished(tmp_path):
    target = site(tmp_path, WATCHED_LANE)
    assert playprobe.play(target, out=tmp_path, steps=200).exit == Exit.NO_ANSWER
    result = playprobe.play(target, out=tmp_path)
    assert (result.exit, result.routes) == (Exit.PASSED, [])


def test_another_agent_gives_no_answer_on_a_site(tmp_path):
    target = site(tmp_path, YARD, NORTH, SOUTH)
    assert playprobe.play(target, out=tmp_path, agent="random", steps=50).exit == Exit.NO_ANSWER


def test_one_seed_gives_one_run(tmp_path):
    target, options = site(tmp_path, YARD, GUARD), {"routes": 1}
    first, again, other = (
        playprobe.play(target, out=tmp_path / str(n), seed=seed, options=options).routes
        for n, seed in enumerate((1, 1, 2))
    )
    assert first == again != other


def test_routes_to_a_goal_in_a_level(tmp_path):
    (level := tmp_path / "level.csv").write_text(drawn(RING, "b1,dA"))
    result = playprobe.solve(level, "b1.on", agent="diverse", out=tmp_path, options={"routes": 2})
    assert result.outcome == "met"
    assert {
        np.interp(6, *zip(*sorted(route.track), strict=True)) > 2 for route in result.routes
    } == {0, 1}


def test_a_world_without_snapshots_is_played_again(tmp_path):
    target, options = "python:tests.toy:Corridor", {"routes": 1}
    result = playprobe.solve(
        target, "blue.uses == 2", agent="diverse", out=tmp_path, options=options
    )
    assert [call.entity for call in result.plan if call.action == "press"].count("blue") in (1, 2)
    assert result.exit == Exit.PASSED


def test_the_site_in_the_manual(tmp_path):
    (text,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/routes.md").read_text(), re.DOTALL)
    assert playprobe.play(site(tmp_path, text), out=tmp_path, options={"routes": 1}).routes


def test_it_searches_alone(tmp_path):
    with pytest.raises(playprobe.InputError, match="Leave out --agents"):
        playprobe.play(site(tmp_path, YARD), out=tmp_path, workers=2)
