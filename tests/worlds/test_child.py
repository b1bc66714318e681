import subprocess
import sys

import psutil
import pytest

from playprobe.worlds import keeper
from playprobe.worlds.child import Child

PARENT = "sh", "-c", "read _; setsid sleep 600 > /dev/null & echo $!; wait"


def has_ended(process):
    """A container may have no init to reap it."""
    for _ in range(600):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            process.wait(0.05)
        except psutil.NoSuchProcess:
            return True
        except psutil.TimeoutExpired:
            pass
    return False


@pytest.mark.parametrize("by_the_keeper", [False, True])
def test_all_that_it_started_ends_with_it(by_the_keeper):
    child = Child(PARENT, pipes=True)
    try:
        grandchild = psutil.Process(int(child.ask(b"", 60)))
        with pytest.raises(TimeoutError):
            child.ask(b"", 0.01)
        if by_the_keeper:
            subprocess.run([sys.executable, "-P", keeper.__file__, str(child.pid)], input=b"")
            assert child.ask(b"", 60) == b""
    finally:
        child.stop()
    assert has_ended(grandchild)
