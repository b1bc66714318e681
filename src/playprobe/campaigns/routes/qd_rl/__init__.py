"""`qd-rl`: the quality-diversity reinforcement learning of iv4XR's test agents."""

import math
import random
import time
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from playprobe.campaigns.routes.book import Book
from playprobe.campaigns.routes.qd_rl import checkpoint
from playprobe.campaigns.routes.qd_rl.archive import Actor, Archive, Floats
from playprobe.campaigns.routes.qd_rl.experience import Experience, Rollout
from playprobe.campaigns.routes.qd_rl.playing import Player, Policy, network, with_noise
from playprobe.campaigns.routes.runner import Leg, Runner, Track
from playprobe.campaigns.routes.search import SearchOptions, spans
from playprobe.core.action import Input
from playprobe.core.errors import InputError, require
from playprobe.session.measures import Ended

_ACTORS_A_ROUND = 4
_RANDOM_STEPS = 5_000
_NOISES = 0.25, 0.5, 0.75, 1.0
_SECONDS_BETWEEN_CHECKPOINTS = 60
_OBJECTIVES = "reward.", "novelty."

_Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=1024)], ...],
    BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value),
]


class QdRlOptions(SearchOptions):
    layers: _Widths = Field(default=(64, 64), min_length=1, max_length=4)
    archive: int = Field(default=1_000, ge=_ACTORS_A_ROUND, le=10_000)
    episode_steps: int = Field(default=400, ge=1, le=10_000)
    updates: float = Field(default=0.1, gt=0, le=10)
    """The gradient steps that each actor gets for each step that judged the last round."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    resume: Path | None = None


class QdRl:
    options: ClassVar[type[SearchOptions]] = QdRlOptions

    def __init__(
        self, runner: Runner, book: Book, seed: int, options: SearchOptions, out: Path
    ) -> None:
        assert isinstance(options, QdRlOptions)
        self._runner, self._book, self._seed, self._options = runner, book, seed, options
        self._player = player = Player(runner, options.episode_steps)
        self._stored = options.resume and checkpoint.read(options.resume)
        self._file = out / checkpoint.FILE
        self._sizes = [len(player.inputs), *options.layers, len(player.axes)]
        self._archive = Archive(options.archive)
        self._experience = experience = Experience(len(player.inputs), len(player.axes))
        self._scale: Track = np.ones(len(runner.axes))
        self._scores: list[tuple[int, float]] = []
        self._rounds = 0
        self._played = 0
        """In the last round."""
        require("stable_baselines3", "rl")
        from playprobe.campaigns.routes.qd_rl.learning import Trainer

        draws = experience.for_reward, experience.for_novelty
        self._trainers = [
            Trainer(self._sizes, draw, (seed + n) % 2**32, options.device)
            for n, draw in enumerate(draws)
        ]

    def run(self) -> Ended:
        if self._runner.has_arrived():
            self._book.enter()
            return Ended.GOAL
        if self._stored:
            self._resume(self._stored)
        else:
            self._begin()
        due = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        try:
            while not self._book.is_full:
                self._round()
                if time.monotonic() > due:
                    self._save()
                    due = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        finally:
            self._save()
        return Ended.GOAL

    def reached(self) -> Track:
        tracks = [actor.trajectory[: actor.length] for actor in self._archive.actors]
        return np.asarray(np.vstack([np.empty((0, len(self._scale))), *tracks]) * self._scale)

    def qd_scores(self) -> list[tuple[int, float]]:
        """The sum of the returns in the archive."""
        return self._scores

    def _begin(self) -> None:
        """Random play gives the critics something to learn from, and trajectories their scale."""
        runner, tracks, rng = self._runner, [], random.Random(self._seed)
        actors = [self._trainers[0].new_actor() for _ in range(_ACTORS_A_ROUND)]
        policy = with_noise(network(actors[0], self._sizes), _NOISES[-1], rng)
        self._experience.novelties.append(0.0)
        while runner.steps < _RANDOM_STEPS:
            self._experience.add(self._player.play(policy), serial=0)
            tracks.append(runner.episode().track)
        self._scale = spans(tracks)
        self._try(actors, rng)

    def _round(self) -> None:
        """All chance comes from the seed and the number of the round, so a resumed run has it."""
        rng = random.Random(f"{self._seed} {self._rounds}")
        self._experience.rng = np.random.default_rng(rng.getrandbits(64))
        steps = math.ceil(self._played * self._options.updates)
        offspring = [
            self._trainers[n % 2].improve(actor.weights, steps, rng.getrandbits(32))
            for n, actor in enumerate(self._archive.select(_ACTORS_A_ROUND, rng))
        ]
        self._try(offspring, rng)

    def _try(self, offspring: list[Floats], rng: random.Random) -> None:
        """Each is judged by an episode without noise, and then explores in some with it."""
        archive, experience, played = self._archive, self._experience, 0
        for weights in offspring:
            policy = network(weights, self._sizes)
            rollout = self._play(policy)
            actor = self._judged(weights, rollout)
            experience.novelties.append(archive.offer(actor))
            experience.add(rollout, actor.serial)
            for noise in _NOISES:
                experience.add(self._play(with_noise(policy, noise, rng)), actor.serial)
            played += len(rollout.actions)
        for actor, novelty in zip(archive.actors, archive.novelties().tolist(), strict=True):
            experience.novelties[actor.serial] = novelty
        self._played = played
        self._rounds += 1
        self._score()

    def _play(self, policy: Policy) -> Rollout:
        rollout = self._player.play(policy)
        self._note_a_route()
        return rollout

    def _note_a_route(self) -> None:
        if self._runner.has_arrived() and not self._book.is_full:
            self._book.enter()

    def _judged(self, weights: Floats, rollout: Rollout) -> Actor:
        track = (self._runner.episode().track[1:] / self._scale).astype(np.float32)
        moves = np.flatnonzero(np.diff(track, axis=0).any(axis=1))
        padding = [(0, self._options.episode_steps - len(track)), (0, 0)]
        return Actor(
            serial=len(self._experience.novelties),
            weights=weights,
            trajectory=np.pad(track, padding, "edge"),
            length=int(moves[-1]) + 2 if len(moves) else 1,
            total_reward=float(rollout.rewards.sum()),
            has_arrived=self._runner.has_arrived(),
        )

    def _score(self) -> None:
        returns = (actor.total_reward for actor in self._archive.actors)
        self._scores.append((self._runner.steps, sum(returns)))

    def _save(self) -> None:
        actors = self._archive.actors
        arrays = {
            "setting": self._setting(),
            "scale": self._scale,
            "rounds": np.array(self._rounds),
            "played": np.array(self._played),
            "transitions": self._experience.rows,
            "novelties": np.array(self._experience.novelties),
        }
        for name in Actor.__dataclass_fields__:
            arrays[f"actors.{name}"] = np.array([getattr(actor, name) for actor in actors])
        for prefix, trainer in zip(_OBJECTIVES, self._trainers, strict=True):
            arrays |= {prefix + name: array for name, array in trainer.state().items()}
        for number, entry in enumerate(self._book.entries):
            inputs = [each.values for each in entry.episode.actions if isinstance(each, Input)]
            arrays[f"routes.{number}"] = np.array(inputs)
        checkpoint.write(self._file, arrays)

    def _setting(self) -> Track:
        signals, steps = ", ".join(self._runner.axes), self._options.episode_steps
        return np.array(f"networks of {self._sizes}, signals {signals}, episode_steps {steps}")

    def _resume(self, stored: checkpoint.Arrays) -> None:
        path = self._options.resume
        try:
            if (setting := str(stored["setting"])) != str(self._setting()):
                raise InputError(
                    f"{path}: it has {setting:.200}, and this run has {self._setting()}. "
                    "Give the target and options that it was made with."
                )
            self._restore(stored)
            inputs = (each.tolist() for each in checkpoint.under("routes.", stored).values())
            routes = [[Leg(Input(tuple(map(float, row)))) for row in rows] for rows in inputs]
        except (KeyError, ValueError, TypeError, IndexError, RuntimeError) as error:
            raise InputError(f"{path}: damaged ({error!r:.100}). {checkpoint.ADVICE}") from error
        self._score()
        # The target may have changed, so routes are played again and never taken on trust.
        for legs in routes:
            self._runner.reset()
            self._runner.follow(legs)
            self._note_a_route()

    def _restore(self, stored: checkpoint.Arrays) -> None:
        self._scale, self._played = stored["scale"], int(stored["played"])
        self._rounds = int(stored["rounds"])
        self._experience.add_rows(stored["transitions"])
        self._experience.novelties = stored["novelties"].tolist()
        columns = (stored[f"actors.{name}"] for name in Actor.__dataclass_fields__)
        rows = zip(*(each if each.ndim > 1 else each.tolist() for each in columns), strict=True)
        for row in rows:
            self._archive.offer(Actor(*row))
        for prefix, trainer in zip(_OBJECTIVES, self._trainers, strict=True):
            trainer.restore(checkpoint.under(prefix, stored))
