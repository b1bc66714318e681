"""A search for routes from start to end, before anything is reported."""

import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from playprobe.campaigns.routes.book import Book, Entry
from playprobe.campaigns.routes.field import diversity
from playprobe.campaigns.routes.polish import Polisher
from playprobe.campaigns.routes.runner import BudgetSpentError, Runner
from playprobe.campaigns.routes.search import Search, SearchOptions
from playprobe.core.errors import TargetError
from playprobe.core.world import Blueprint, HasOutlines, HasTruth
from playprobe.run.solving import refuse_misspelt
from playprobe.session.exploration import Budget, Candidate, Progress, Watcher
from playprobe.session.measures import Cost, Ended
from playprobe.session.setup import Setup
from playprobe.skills.conditions import Condition
from playprobe.skills.plan import as_calls


@dataclass(frozen=True)
class SearchConfig:
    setup: Setup
    name: str
    search: type[Search]
    options: SearchOptions
    budget: Budget
    shrink_seconds: float
    """For all routes together."""
    goal: Condition | None = None
    """Without one, routes end in an intrusion."""


@dataclass
class SearchRun:
    config: SearchConfig
    watcher: Watcher
    ended: Ended = Ended.BUDGET
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def run(self, out: Path) -> None:
        config, setup = self.config, self.config.setup
        with closing(setup.open()) as world:
            if config.goal:
                refuse_misspelt(config.goal, world, setup)
            runner = Runner(world, setup.seed, config.goal, config.options.signals)
            blueprint = world.blueprint() if isinstance(world, HasTruth) else Blueprint()
            outlines = world.outlines() if runner.walks and isinstance(world, HasOutlines) else ()
            book = Book(runner, blueprint.walls, config.options.routes)
            search = config.search(runner, book, setup.seed, config.options, out)
            self.cost = self._search(search, runner, book)
            self._polish(runner, book)
        self.entries: list[Entry] = book.entries
        self.step_seconds = runner.traits.step_seconds
        self.diversity = diversity(search, runner, book, blueprint.places, outlines)
        self.mishaps = [
            Candidate(fault, as_calls(actions), [*actions])
            for fault, actions in runner.mishaps.values()
        ]
        self.notes += runner.notes

    def _search(self, search: Search, runner: Runner, book: Book) -> Cost:
        def update() -> None:
            doing = f"Seeking routes, step {runner.steps:,}"
            self.watcher(Progress(doing, len(book.entries), book.wanted, len(runner.mishaps)))

        started = time.monotonic()
        runner.allow(self.config.budget, update)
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
        return Cost(
            steps=runner.steps,
            interactions=runner.interactions,
            world_seconds=round(runner.steps * runner.traits.step_seconds, 6),
            wall_seconds=round(time.monotonic() - started, 3),
        )

    def _polish(self, runner: Runner, book: Book) -> None:
        deadline, entries = time.monotonic() + self.config.shrink_seconds, [*book.entries]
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
