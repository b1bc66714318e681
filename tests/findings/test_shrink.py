import time

from hypothesis import given
from hypothesis import strategies as st

import playprobe
from playprobe.findings.finding import Finding
from playprobe.findings.shrink import shrink
from playprobe.worlds.lab.world import LabWorld
from tests.levels import drawn


def is_part_of(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


@given(st.lists(st.integers(0, 4), max_size=10), st.integers(2, 5))
def test_no_item_can_be_dropped_whatever_the_failure_depends_on(items, modulus):
    def holds(part):
        return hash(tuple(part)) % modulus == hash(tuple(items)) % modulus

    kept = shrink(items, holds)

    assert holds(kept) and is_part_of(kept, items)
    assert not any(holds(kept[:i] + kept[i + 1 :]) for i in range(len(kept)))


def test_a_switch_that_is_used_twice_is_dropped_twice():
    def holds(part):
        return part.count("switch") % 2 == 0 and {"key", "door"} <= set(part)

    assert shrink(["switch", "key", "switch", "door"], holds) == ["key", "door"]


def test_a_long_plan_takes_few_replays():
    tried = []
    kept = shrink(range(1000), lambda part: tried.append(part) or {17, 800} <= set(part))
    assert (kept, len(tried) < 100) == ([17, 800], True)


def test_past_the_budget_for_all_warnings_they_are_confirmed_but_not_cut(tmp_path, monkeypatch):
    """A clock that counts steps, so that the machine's speed does not matter."""
    steps, step = [], LabWorld.step
    monkeypatch.setattr(time, "monotonic", lambda: len(steps))
    monkeypatch.setattr(LabWorld, "step", lambda *given: steps.append(1) or step(*given))
    picture = "################\n#@1.A.2.3.B.4.5#\n#...#.....#....#\n################"
    (level := tmp_path / "level.csv").write_text(drawn(picture, "b1,dA", "b3,dB"))
    result = playprobe.play(level, out=tmp_path, seconds=1e6, shrink_seconds=300)
    findings = [Finding.read(tmp_path / each.replay) for each in result.findings]
    assert [each.entities for each in findings] == [["b2"], ["b4"], ["b5"]]
    first, last = findings[0], findings[-1]
    assert (first.minimal, first.reproduced, last.minimal, last.reproduced) == (True, 3, False, 1)
    assert playprobe.replay(tmp_path / result.findings[-1].replay).exit == 1
