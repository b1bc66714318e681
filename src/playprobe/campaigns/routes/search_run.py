"""A search for routes from start to end, before anything is reported."""

import time
from contextlib import closing
from dataclasses import dataclass, field, replace

from playprobe.campaigns.routes.book import Book, Entry
from playprobe.campaigns.routes.field import diversity
from playprobe.campaigns.routes.likeness import name_of
from playprobe.campaigns.routes.polish import Polisher
from playprobe.campaigns.routes.qd_rl import checkpoint
from playprobe.campaigns.routes.runner import BudgetSpentError, Runner
from playprobe.campaigns.routes.search import Search, SearchOptions
from playprobe.core.errors import TargetError
from playprobe.core.event import Topic
from playprobe.core.incident import finding_id
from playprobe.core.world import Blueprint, HasOutlines, HasTruth
from playprobe.findings.finding import Check
from playprobe.findings.triage import Claim
from playprobe.run.folder import Folder
from playprobe.run.play import Job, traced
from playprobe.run.solving import refuse_misspelt
from playprobe.run.trained import sparing
from playprobe.session.exploration import Budget, Candidate, Progress, Watcher
from playprobe.session.measures import Cost, Ended
from playprobe.skills.plan import as_calls


@dataclass
class SearchRun:
    """Without a goal, routes end in an intrusion. The time to shrink is for all together."""

    job: Job
    kind: type[Search]
    watcher: Watcher
    ended: Ended = Ended.BUDGET
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _traced: tuple[int, int] = 0, 0
    """How many of the routes and of the mishaps."""

    def run(self, folder: Folder) -> None:
        job, setup, options = self.job, self.job.setup, self.job.agent_options
        assert isinstance(options, SearchOptions)
        with closing(setup.open()) as world, traced(world, job, folder) as self._record:
            if job.goal:
                refuse_misspelt(job.goal, world, setup)
            runner = Runner(world, setup, job.goal, options.signals)
            self.step_seconds = runner.traits.step_seconds
            blueprint = world.blueprint() if isinstance(world, HasTruth) else Blueprint()
            outlines = world.outlines() if runner.walks and isinstance(world, HasOutlines) else ()
            book = Book(runner, blueprint.walls, options.routes)
            self.entries: list[Entry] = book.entries
            search = self.kind(runner, book, setup.seed, options, folder.path)
            file = folder.path / checkpoint.FILE
            with sparing(file, setup.target, checkpoint.experience, self.notes.append):
                self.cost = self._search(search, runner, book)
            self._trace_finds(runner)
            self._polish(runner, book)
        self.diversity = diversity(search, runner, book, blueprint.places, outlines)
        self.mishaps = _mishaps(runner)
        self.notes += runner.session.notes

    def claim(self, entry: Entry) -> Claim | None:
        """Its id tells the route from others, and its replay fails while it gets in at all."""
        if not (fault := entry.episode.fault):
            return None
        so_far = self.entries[: self.entries.index(entry) + 1]
        seconds = [len(each.episode.actions) * self.step_seconds for each in so_far]
        message = f"{fault.message} Route {len(so_far)} takes {seconds[-1]:g} s."
        return Claim(
            replace(fault, key=f"{fault.key}\n{name_of(entry.shape)}", message=message),
            as_calls(entry.episode.actions),
            found_at=sum(seconds),
            check=Check(kind=fault.kind, key=fault.key),
            seed=self.job.setup.seed,
            minimal=entry.is_minimal,
        )

    def _trace_finds(self, runner: Runner) -> None:
        """A search plays too many steps to trace, but what it finds must outlast a kill."""
        entries, mishaps = self._traced
        self._traced = len(self.entries), len(runner.mishaps)
        claims = filter(None, map(self.claim, self.entries[entries:]))
        for each in (*claims, *_mishaps(runner, after=mishaps)):
            fault = each.fault
            data = {"finding": finding_id(fault), "kind": fault.kind, "message": fault.message}
            self._record.session.emit(Topic.FAULT, data | {"draft": self._record.draft(each)})

    def _search(self, search: Search, runner: Runner, book: Book) -> Cost:
        def update() -> None:
            self._trace_finds(runner)
            doing = f"Seeking routes, step {runner.steps:,}"
            self.watcher(Progress(doing, len(book.entries), book.wanted, len(runner.mishaps)))

        started = time.monotonic()
        runner.allow(self.job.budget, update)
        try:
            self.ended = search.run()
        except BudgetSpentError:
            self.ended = Ended.BUDGET
        except KeyboardInterrupt:
            self.ended = Ended.INTERRUPTED
            self.doubts.append("The run was interrupted.")
        except TargetError as error:
            if not runner.steps:
                raise
            self.ended = Ended.CRASHED
            self.doubts.append(f"The target stopped working: {error}")
        return runner.session.cost.taking(time.monotonic() - started)

    def _polish(self, runner: Runner, book: Book) -> None:
        deadline, entries = time.monotonic() + self.job.shrink_seconds, [*book.entries]
        try:
            for index, entry in enumerate([] if self.ended is Ended.CRASHED else entries):
                self.watcher(Progress("Shortening routes", index, len(entries), 0))
                polisher = Polisher(runner, book, entry)
                runner.allow(Budget(), lambda: None)
                if not polisher.replays():
                    book.entries.remove(entry)
                elif self.ended is not Ended.INTERRUPTED:
                    share = (deadline - time.monotonic()) / (len(entries) - index)
                    runner.allow(Budget(seconds=share), lambda: None)
                    polisher.polish()
        except (KeyboardInterrupt, TargetError) as error:
            self.doubts.append(f"Shortening was cut short: {str(error) or 'interrupted'}.")
        if lost := len(entries) - len(book.entries):
            remark = f"{lost} of {len(entries)} routes did not replay: one seed gives several runs."
            (self.notes if book.entries else self.doubts).append(remark)


def _mishaps(runner: Runner, after: int = 0) -> list[Candidate]:
    met = [*runner.mishaps.values()][after:]
    return [Candidate(fault, as_calls(actions), [*actions]) for fault, actions in met]
