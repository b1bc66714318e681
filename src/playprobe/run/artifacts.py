"""Stores what an agent has learned in a run."""

from collections.abc import Iterator
from contextlib import contextmanager

from playprobe.agents.artifacts import Keeps, Narrates, PlaysEpisodes
from playprobe.run.folder import Folder
from playprobe.session.exploration import Exploration
from playprobe.session.step_log import StepLog


@contextmanager
def saving_artifacts(run: Exploration, folder: Folder) -> Iterator[None]:
    agent = run.agent
    step_log = StepLog(run.session, agent) if isinstance(agent, Narrates) else None
    if step_log:
        run.on_step = step_log.note
    yield
    if isinstance(agent, PlaysEpisodes):
        run.session.notes |= dict.fromkeys(agent.remarks())
    files = dict(agent.keepsakes()) if isinstance(agent, Keeps) else {}
    if step_log:
        files[folder.steps.name] = step_log.steps()
    for name, content in files.items():
        (folder.path / name).write_text(content.model_dump_json(), encoding="utf-8")
