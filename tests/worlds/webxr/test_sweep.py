"""Pages with no scene graph."""

import asyncio
import math
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.errors import TargetError
from playprobe.worlds.webxr.sweep import PATCHES, Soundings, Sweep, direction
from tests.worlds.webxr.apps import ROOT, findings_in, result_in

RANGE = ROOT / "examples/webgl"
ALL_RAYS = np.array([r for p in PATCHES.values() for q in p.quarters() for r in q.rays(2)])


@given(st.floats(-180, 180), st.floats(-90, 90))
def test_no_direction_is_far_from_a_ray(yaw, pitch):
    assert (ALL_RAYS @ direction(yaw, pitch)).max() > math.cos(math.radians(1.25))


class Range:
    """A page in which a ray runs the names of the discs that it hits: (yaw, pitch, radius)."""

    def __init__(self, **discs):
        self.discs, self.ran, self.rays = discs, set(), 0
        self.soundings = Soundings()
        self.sweep = Sweep(self.cast, 2, self.soundings, SimpleNamespace(statements=set))

    async def cast(self, rays):
        ran = {"on select"} | {
            name
            for name, (yaw, pitch, radius) in self.discs.items()
            if (np.array(rays) @ direction(yaw, pitch)).max() > math.cos(math.radians(radius))
        }
        self.ran |= ran
        self.rays += len(rays)
        return SimpleNamespace(statements=lambda: ran, novelty=0), False

    def use_all(self):
        """Returns the number of rays."""
        before = self.rays
        for name in PATCHES:
            asyncio.run(self.sweep.use(name))
        return self.rays - before


def test_rays_get_denser_only_where_new_code_ran():
    speck = (106.2, 13.3, 0.35)
    alone, on_a_panel = Range(speck=speck), Range(speck=speck, panel=(106, 13, 2))
    assert alone.use_all() < on_a_panel.use_all() < 1.2 * len(ALL_RAYS)
    assert "speck" not in alone.ran
    assert "speck" in on_a_panel.ran


def test_empty_directions_are_swept_again_only_after_new_code_has_run():
    page = Range(opener=(170, -60, 2))
    page.use_all()
    page.discs["menu"] = 0, 0, 2
    page.use_all()
    assert "menu" in page.ran
    assert page.use_all() < len(ALL_RAYS) / 20


def test_only_code_that_depends_on_the_direction_is_a_hit():
    empty, with_a_target = Range(), Range(gong=(10, 10, 3))
    for page in (empty, with_a_target):
        page.use_all()
        page.use_all()
    assert empty.soundings.doubts()
    assert not with_a_target.soundings.doubts()


def test_a_bug_behind_a_small_target_replays_until_it_is_fixed(command, tmp_path):
    assert command("test", RANGE, "--out=out", "--steps=70").exit_code == 1
    (finding,) = findings_in(tmp_path / "out")
    assert [call["entity"] for call in finding["plan"]["player"]] == ["rays_45_right"]
    assert finding["reproduced"] == finding["replays"] == 3
    assert finding["screenshots"]
    result = result_in(tmp_path / "out")
    assert result["doubts"] == []
    replay = tmp_path / "out" / result["findings"][0]["replay"]
    assert command("replay", replay, "--target", RANGE / "fixed.html").exit_code == 0


def test_a_sweep_that_hits_nothing_is_no_pass(command, tmp_path):
    script = shutil.copytree(RANGE, tmp_path / "app") / "range.js"
    script.write_text(script.read_text().replace("radius ** 2", "-1"))
    done = command("test", "app", "--out=out", "--steps=200", "--set=sweep_degrees=10")
    result = result_in(tmp_path / "out")
    assert done.exit_code == 3
    assert result["cost"]["interactions"] > 10
    assert "reached no code" in result["doubts"][0]
    assert "Never ran: range.js:" in done.output


def test_what_cannot_be_read_cannot_be_avoided(launch):
    with pytest.raises(TargetError, match="`avoid` could not be kept"):
        launch(RANGE, avoid=["buy"])
