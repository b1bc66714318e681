"""The fixtures `play` and `retest`. The library is imported only when a test asks for one."""

import hashlib
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from playprobe.api.scripting import ScriptedTest

_FAILURE = pytest.StashKey[str]()
_LONGEST_NAME = 80


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("playprobe")
    group.addoption(
        "--playprobe-seed",
        type=int,
        default=0,
        metavar="N",
        help="The seed of each test that names none. Default: 0",
    )
    group.addoption(
        "--playprobe-out",
        default="playprobe-out",
        metavar="DIR",
        help="Where each failed test gets a folder with its report. Default: playprobe-out",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "playprobe(rules=FILE, ...): settings for each world that the test plays"
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and call.excinfo and "_playprobe_test" in getattr(item, "fixturenames", ()):
        from playprobe.core.errors import InputError

        item.stash[_FAILURE] = call.excinfo.exconly()
        if call.excinfo.errisinstance(InputError) and not item.config.getoption("fulltrace"):
            # Bad input is explained by its message and its place in the test.
            lines = [
                entry.lineno + 1 for entry in call.excinfo.traceback if entry.path == item.path
            ]
            place = f"{item.path}:{lines[-1]}" if lines else item.nodeid
            report.longrepr = f"InputError: {call.excinfo.value}\n{place}"
        if (folder := _folder(item)).exists():
            report.sections.append(("playprobe", f"Output: {folder}"))
    return report


@pytest.fixture
def play(_playprobe_test: "ScriptedTest") -> Callable[..., AbstractContextManager[Any]]:
    """`with play(target) as player:` opens a world for the test to play."""
    return _playprobe_test.play


@pytest.fixture
def retest(_playprobe_test: "ScriptedTest") -> Callable[..., None]:
    """Replays a plan, and fails while its bug is there. `playprobe export` writes the call."""
    return _playprobe_test.retest


@pytest.fixture
def _playprobe_test(request: pytest.FixtureRequest) -> Iterator["ScriptedTest"]:
    from playprobe.api.scripting import ScriptedTest

    item, config = request.node, request.config
    defaults = {"seed": config.getoption("--playprobe-seed")}
    for marker in reversed(list(item.iter_markers("playprobe"))):
        if marker.args:
            pytest.fail('Name each setting, as in mark.playprobe(rules="rules.toml").', False)
        defaults |= marker.kwargs
    test = ScriptedTest(item.nodeid, _folder(item), [item.path.parent, config.rootpath], defaults)
    yield test
    test.close(item.stash.get(_FAILURE, None))


def _folder(item: pytest.Item) -> Path:
    """One for each test, whatever its name, so that parallel workers never share one."""
    from playprobe.core.secrets import hide_in_urls

    config, digest = item.config, hashlib.sha256(ascii(item.nodeid).encode()).hexdigest()[:6]
    name = re.sub(r"[^A-Za-z0-9_]+", "-", hide_in_urls(item.name)).strip("-")[:_LONGEST_NAME]
    out: str = config.getoption("--playprobe-out")
    return config.invocation_params.dir / out / f"{name}-{digest}"
