import math
from pathlib import Path

import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given, settings
from hypothesis import strategies as st

import playprobe
from playprobe.core.action import Move
from playprobe.formats.site import crosses, read_site
from playprobe.worlds.site.env import SiteEnv
from playprobe.worlds.site.world import SiteWorld
from tests.sites import GUARD, YARD, site

PLANT = Path(__file__).parents[2] / "examples" / "sites" / "plant.site.toml"
POINTS = st.tuples(st.integers(0, 6), st.integers(0, 6))


def walk(world, *corners):
    """How it ends: the intruder's own signals."""
    world.reset(0)
    for x, y in corners:
        while not (now := world.observe("intruder")).over and math.dist(now.position, (x, 0, y)):
            world.step({"intruder": Move((x, 0, y))})
    return world.observe("intruder").properties


@settings(max_examples=200)
@given(POINTS, POINTS)
def test_a_segment_crosses_a_rectangle_where_a_point_of_it_is_inside(start, end):
    shares = (n / 360 for n in range(361))
    points = ([a + (b - a) * t for a, b in zip(start, end, strict=True)] for t in shares)
    inside = any(2.001 < x < 3.999 and 1.001 < y < 4.999 for x, y in points)
    assert crosses((2, 1, 4, 5), start, end) == inside


@pytest.mark.parametrize(
    ("camera", "seen"),
    [
        ("at = [20, 22]\nrange = 5", True),
        ("at = [20, 22]\nrange = 3", False),
        ("at = [20, 8]\nrange = 19", False),
        ("at = [20, 28]\nfacing = 90\nview = 170", False),
        ("at = [20, 28]\nfacing = 270\nview = 10", True),
    ],
    ids=["in range", "too far", "behind the hall", "facing away", "a narrow beam"],
)
def test_what_a_camera_sees(tmp_path, camera, seen):
    yard = YARD.replace("[2, 15]", "[10, 26]").replace("[37, 15]", "[30, 26]")
    end = walk(SiteWorld(site(tmp_path, yard, f"[[cameras]]\n{camera}")), (30, 26))
    assert (end["seen_by"], end["arrived"]) == ("camera1" * seen, not seen)


def test_a_straight_run_at_the_plant_is_seen_whenever_it_starts():
    world, target = SiteWorld(PLANT), read_site(PLANT).target.at
    for delay in range(0, 600, 40):
        world.reset(0)
        for step in range(900):
            world.step({"intruder": Move((target[0], 0, target[1]))} if step >= delay else {})
            if (now := world.observe("intruder")).over:
                break
        assert now.properties["seen_by"]


def test_it_passes_gymnasiums_checker(tmp_path):
    check_env(SiteEnv(site(tmp_path, YARD, GUARD)), skip_render_check=True)


def test_a_file_as_windows_saves_it(tmp_path):
    clean = read_site(site(tmp_path, YARD, GUARD))
    text = (YARD + GUARD).replace("size", "Size").replace("\n", "\r\n")
    (path := tmp_path / "saved.site.toml").write_bytes(text.encode("utf-8-sig"))
    assert read_site(path) == clean


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("walls", "wals", "Did you mean 'walls'"),
        ("[2, 15]", "[20, 15]", "inside hall"),
        ("[37, 15]", "[47, 15]", "outside the site"),
        ("seconds = 60", "seconds = 6", "a straight run takes"),
        ("[32, 4]", "[32, 20]", "guard1 walks through hall"),
        ("[[8, 4], [32, 4]]", "[[2, 10], [2, 28]]", "sees the intruder's start"),
        ("size", "format = 2\nsize", "newer than this Playprobe"),
    ],
)
def test_a_site_whose_verdict_would_mean_nothing_is_refused(tmp_path, old, new, cause):
    with pytest.raises(playprobe.InputError, match=cause):
        playprobe.play(site(tmp_path, (YARD + GUARD).replace(old, new)), out=tmp_path)
