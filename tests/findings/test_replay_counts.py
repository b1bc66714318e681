"""What a finding says of its replays, in a world whose snapshots are not quite a fresh start."""

import playprobe
from playprobe.findings.finding import Finding
from tests.agents.search.toys import Duel


class Worn(Duel):
    """The alarm rings in the search, in the given replay from a reset, and after any restore."""

    def __init__(self, fresh: int):
        self.fresh, self.resets, self.is_restored = fresh, None, False

    def reset(self, seed):
        super().reset(seed)
        self.is_restored = False
        self.resets = None if self.resets is None else self.resets + 1

    def restore(self, snapshot):
        super().restore(snapshot)
        self.is_restored = True

    def step(self, actions):
        if self.resets is None or self.resets == self.fresh or self.is_restored:
            self.resets = self.resets or 0
            raise ValueError("the alarm rang")
        return super().step(actions)


def finding_in(out, fresh):
    target = f"python:{__name__}:Worn"
    result = playprobe.play(target, out=out, steps=20, options={"fresh": fresh})
    return Finding.read(out / result.findings[0].replay)


def test_a_replay_that_failed_from_a_snapshot_is_told_apart(tmp_path):
    finding = finding_in(tmp_path, fresh=-1)
    assert (finding.only_from_snapshot, finding.reproduced, finding.replays) == (True, 0, 10)


def test_the_replay_that_made_the_snapshot_counts_as_fresh(tmp_path):
    finding = finding_in(tmp_path, fresh=1)
    assert (finding.only_from_snapshot, finding.reproduced, finding.replays) == (False, 1, 11)
