import os
from functools import partial

import pytest

from playprobe.campaigns.pools import open_pool
from playprobe.core.errors import InputError, TargetError
from tests.campaigns.tasks import block, die


def test_a_death_costs_only_its_own_task_a_life(tmp_path):
    with open_pool(2, None) as pool:
        lucky, doomed = (pool.submit(partial(die, n, tmp_path / str(n))) for n in (2, 3))
        assert lucky.result() == 2
        with pytest.raises(TargetError, match="died 3 times"):
            doomed.result()


def test_leaving_interrupts_the_tasks_and_ends_their_processes(tmp_path):
    with open_pool(1, None) as pool:
        started = pool.share(list)
        running, waiting = (pool.submit(partial(block, started, tmp_path / n)) for n in "ab")
        while not (pids := started("copy")):
            assert not running.done()
    assert ([file.name for file in tmp_path.iterdir()], waiting.cancelled()) == (["a"], True)
    with pytest.raises(ProcessLookupError):
        os.kill(pids[0], 0)


def test_an_address_of_another_kind_is_refused():
    with pytest.raises(InputError, match="like tcp://"):
        open_pool(1, "ftp://127.0.0.1:1")
