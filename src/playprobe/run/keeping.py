"""Stores what an agent has learned in a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from playprobe.agents.learning.keeping import Keeps, Narrates, PlaysEpisodes
from playprobe.run.diary import Diary
from playprobe.run.exploring import Exploration
from playprobe.run.folder import Folder


@contextmanager
def keeping(run: Exploration, folder: Folder) -> Iterator[None]:
    agent = run.agent
    diary = Diary(run.stage, agent) if isinstance(agent, Narrates) else None
    if diary:
        run.on_step = diary.note
    yield
    if isinstance(agent, PlaysEpisodes):
        run.stage.notes |= dict.fromkeys(agent.remarks())
    files = dict(agent.keepsakes()) if isinstance(agent, Keeps) else {}
    if diary:
        files[folder.steps.name] = diary.steps()
    for name, content in files.items():
        (folder.path / name).write_text(content.model_dump_json(), encoding="utf-8")
