"""Stores what an agent has learned in a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playprobe.agents.agent import Searches
from playprobe.agents.artifacts import Keeps, Narrates, PlaysEpisodes
from playprobe.agents.papers.learning import table
from playprobe.agents.papers.learning.scriptless import model
from playprobe.agents.search import stored
from playprobe.core.errors import InputError
from playprobe.core.files import MEGABYTE, read_stored, replace_file
from playprobe.run.folder import Folder
from playprobe.run.trained import sparing
from playprobe.session.exploration import Exploration
from playprobe.session.step_log import StepLog

_EXPERIENCE = {table.FILE: table.experience, model.FILE: model.experience}


@contextmanager
def saving_artifacts(run: Exploration, folder: Folder, target: str) -> Iterator[None]:
    agent = run.agent
    step_log = StepLog(run.session, agent) if isinstance(agent, Narrates) else None
    if step_log:
        run.on_step = step_log.note
    if isinstance(agent, Searches) and (file := folder.path / stored.FILE).exists():
        _resume(agent, file, run)
    yield
    if isinstance(agent, PlaysEpisodes):
        run.session.notes |= dict.fromkeys(agent.remarks())
    files = dict(agent.keepsakes()) if isinstance(agent, Keeps) else {}
    if step_log:
        files[folder.steps.name] = step_log.steps()
    for name, content in files.items():
        file, experience = folder.path / name, _EXPERIENCE.get(name, lambda _: 0)
        with sparing(file, target, experience, run.session.notes.setdefault):
            replace_file(file, content.model_dump_json().encode())


def _resume(agent: Searches, file: Path, run: Exploration) -> None:
    advice = "The search starts afresh."
    try:
        archive = read_stored(file, stored.StoredArchive, limit=100 * MEGABYTE, advice=advice)
    except InputError as error:
        run.session.notes[str(error)] = None
    else:
        agent.resume(archive.episodes())
        run.session.notes[f"The search went on from {file}. Delete it to start afresh."] = None
