from contextlib import ExitStack, closing

import pytest

from playprobe.worlds.labrecruits import GameOptions, world
from tests.worlds.labrecruits.server import Server, UnsteadyClock


@pytest.fixture
def clock(monkeypatch):
    clock = UnsteadyClock(jitter=0)
    monkeypatch.setattr(world, "time", clock)
    return clock


@pytest.fixture
def server(clock):
    with Server(clock.monotonic, clock.lag) as server:
        yield server


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "level.csv"
        path.write_text(text, encoding="utf-8")
        return str(path)

    return save


@pytest.fixture
def enter(server, saved):
    """Start a level in the served game."""
    with ExitStack() as stack:

        def enter(text, **options):
            game = world.GameWorld(server.target, GameOptions(level=saved(text), **options))
            stack.enter_context(closing(game)).reset(0)
            return game

        yield enter
