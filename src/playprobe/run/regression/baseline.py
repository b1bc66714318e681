"""Holds a run against the model of an earlier one."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from playprobe.core.errors import InputError
from playprobe.core.incident import Fault, Kind
from playprobe.core.text import listed
from playprobe.core.world import HasTruth, World
from playprobe.findings.expectations import SEEN, TOUCHED, USED, was_reached
from playprobe.findings.finding import Check
from playprobe.findings.triage import Claim
from playprobe.models.efsm import AT_THE_START, Aspect, Fact, Model
from playprobe.models.files import read_model
from playprobe.run.folder import Folder
from playprobe.run.regression.build import Build
from playprobe.run.regression.contrast import Contrast, Difference
from playprobe.run.regression.learning import LearnsAModel
from playprobe.run.regression.storing import code_of
from playprobe.run.result import Result
from playprobe.session.exploration import Candidate, Exploration
from playprobe.session.measures import Ended
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.skills.plan import Call, LookAt, Pursue
from playprobe.skills.witness import PRESENT

_ADVICE = "Give the --out folder of an earlier `playprobe test` of this target, or its model.json."
_LOSSES = {USED: "used", TOUCHED: "reached", SEEN: "seen"}


class Baseline:
    """An earlier run's model, how much code it ran, or both."""

    def __init__(self, path: Path) -> None:
        is_file = path.suffix == ".json" and not os.path.isdir(path)  # noqa: PTH112
        self.file = path if is_file else Folder(path).model
        self.build: Build | None = None
        folder = Folder(self.file.parent)
        self.code = code_of(folder) if self.file == folder.model else None
        if os.path.isfile(self.file):  # noqa: PTH113 - it never raises
            self.build = self._read_model()
        elif self.code and not is_file:
            self.file = folder.baseline if folder.baseline.exists() else folder.result
        else:
            raise InputError(f"{self.file}: there is no such baseline. {_ADVICE}")

    def refuse_a_stranger(self, world: World, setup: Setup) -> None:
        if self.build and isinstance(world, HasTruth) and (known := self.build.evidence.entities):
            session = Session(world, setup)
            session.reset()
            if session.entities and known.keys().isdisjoint(session.entities):
                problem = f"none of its entities, such as {min(known)}, is in {setup.target}."
                raise InputError(f"{self.file}: {problem} {_ADVICE}")

    def _read_model(self) -> Build:
        model = read_model(self.file, _ADVICE)
        if model.evidence is None:
            raise InputError(f"{self.file}: this model was not learned by a run. {_ADVICE}")
        try:
            return Build(model)
        except InputError as error:
            raise InputError(f"{self.file}: {error}") from error


class Comparison:
    """Makes claims for replays to bear out, and tells the result what it could not compare."""

    def __init__(self, old: Build, run: Exploration, result: Result) -> None:
        self._old, self._run, self._result = old, run, result

    def claims(
        self, model: Model | None, candidates: list[Candidate], seconds: float
    ) -> list[Claim]:
        doubts = self._result.doubts
        if not self._old.evidence.complete:
            doubts.append("The baseline's run was cut short, so the comparison is incomplete.")
        if model is None or self._run.ended is not Ended.SATURATED:
            doubts.append("Exploring did not finish, so the comparison is incomplete.")
        if model is None or self._run.ended is Ended.INTERRUPTED:
            return []
        new = Build(model)
        self._note_the_rest(new)
        changes = self._changes(new, seconds)
        named = {name for claim in changes for name in claim.fault.entities}
        affected = {claim.fault.entities[-1] for claim in changes}
        return [*changes, *self._dead_ends(candidates, named), *self._losses(affected)]

    def _changes(self, new: Build, seconds: float) -> list[Claim]:
        claims, contradicted = dict[str, Claim](), []
        for key, was in self._old.aspects.items():
            now = (
                None if was.is_a_guess() else new.aspects.get(key) or self._if_never_there(was, new)
            )
            if now and (was.initial is None) == (now.initial is None):
                contrast = Contrast(self._old, new, was, now)
                contradicted += [".".join(key)] * contrast.is_proven
                for difference in contrast.differences(time.monotonic() + seconds):
                    claim = self._change(difference, was, new)
                    claims.setdefault(claim.fault.key, claim)
        if contradicted and not claims:
            doubt = (
                f"No plan was found to show how {listed(contradicted)} differ from the baseline."
            )
            self._result.doubts.append(doubt)
        return list(claims.values())

    def _if_never_there(self, was: Aspect, new: Build) -> Aspect | None:
        """A run learns nothing of what it never brought out, yet that shows a lost link."""
        if was.property != PRESENT or was.initial or was.entity in self._run.facts.noticed:
            return None
        unsure = [[cause] for cause in sorted(self._old.uses.keys() - new.uses.keys())]
        return Aspect(
            entity=was.entity, property=PRESENT, initial=False, listed=True, unsure=unsure
        )

    def _change(self, difference: Difference, was: Aspect, new: Build) -> Claim:
        name, suspects = was.entity, difference.suspects
        causes = [cause for cause in suspects if cause != AT_THE_START]
        fact = Fact(
            entity=name,
            property=was.property,
            value=difference.expected,
            changed=was.initial is None,
        )
        look: list[Call] = (
            [] if was.listed else [LookAt(entity=name, near=new.evidence.entities.get(name))]
        )
        # Without ground truth, only a look tells how it starts.
        blind = fact.changed and not isinstance(self._run.session.world, HasTruth)
        return self._claim(
            Fault(
                difference.kind,
                "\n".join([*suspects, name]),
                f"{_headline(difference.kind, causes, name)} After these steps, "
                f"{_in_words(fact)} in the baseline, but not now.",
                (*(cause for cause in causes if cause != name), name),
            ),
            [*look * blind, *difference.calls, *look],
            fact,
            certain=difference.certain,
        )

    def _dead_ends(self, candidates: list[Candidate], named: set[str]) -> Iterator[Claim]:
        """Things that do nothing now, and whose links no law of the old model covers."""
        for candidate in candidates:
            name = candidate.fault.key
            targets = [target for cause, target in self._old.evidence.links if cause == name]
            if candidate.fault.kind is Kind.NO_EFFECT and targets and name not in named:
                others = [target for target in targets if target != name]
                message = f"{name} no longer acts on {listed(others) or 'itself'}, or on anything."
                way = self._run.agent.way_to(use := candidate.plan[-1])
                plan = candidate.plan if way is None else [*way, use]
                yield self._claim(Fault(Kind.LOST_LINK, name, message, (name, *others)), plan)

    def _losses(self, explained: set[str]) -> Iterator[Claim]:
        run, lost = self._run, dict[str, Fact]()
        for fact in self._old.evidence.reached:
            is_told = fact.entity in explained and fact.property not in _LOSSES
            if not (is_told or was_reached(fact, run.facts)):
                lost.setdefault(fact.entity, fact)
        if run.ended is not Ended.SATURATED:
            return
        if lost and not self._has_tried_the_old_ways():
            self._result.doubts.append(
                f"The baseline got further with {listed(lost)}, but not all ways were tried."
            )
            return
        for name, fact in lost.items():
            if how := _LOSSES.get(fact.property):
                message = f"{name} can no longer be {how}."
            else:
                message = f"In the baseline {_in_words(fact)} at times, but never now."
            fault = Fault(Kind.UNREACHABLE, f"{name}\n{fact.property}", message, (name,))
            attempt = Pursue(entity=name, near=self._old.evidence.entities.get(name))
            yield self._claim(fault, [attempt], fact)

    def _has_tried_the_old_ways(self) -> bool:
        """Not all ways to place things can be tried, which matters only if one was needed."""
        agent = self._run.agent
        assert isinstance(agent, LearnsAModel)
        return agent.has_tried_all_uses if self._old.evidence.by_uses_alone else agent.exhaustive

    def _note_the_rest(self, new: Build) -> None:
        old, notes = self._old, self._result.notes
        if added := new.uses.keys() - old.evidence.entities.keys():
            notes.append(f"New since the baseline: {listed(sorted(added))}.")
        sighted = {entity for entity, _ in new.aspects}
        known = {key for key, aspect in new.aspects.items() if not aspect.is_a_guess()}
        keys = [
            key
            for key, aspect in old.aspects.items()
            if key[0] in sighted and not (key in known or aspect.is_a_guess())
        ]
        if keys and self._run.ended is Ended.SATURATED:
            names = listed([".".join(key) for key in keys])
            notes.append(
                f"Not compared with the baseline, since this run cannot foretell them: {names}."
            )

    def _claim(
        self, fault: Fault, plan: list[Call], fact: Fact | None = None, *, certain: bool = True
    ) -> Claim:
        return Claim(
            fault,
            plan,
            found_at=self._run.world_seconds,
            check=Check(kind=fault.kind, key=fault.key, expect=fact),
            seed=self._old.evidence.seed,
            certain=certain,
        )


def _headline(kind: Kind, causes: list[str], name: str) -> str:
    if not causes:
        return f"{name} starts differently."
    if kind is Kind.CHANGED:
        return f"{name} responds differently to {' or '.join(causes)}."
    how = "now" if kind is Kind.NEW_LINK else "no longer"
    return f"{causes[0]} {how} acts on {'itself' if name in causes else name}."


def _in_words(fact: Fact) -> str:
    subject = f"{fact.entity}.{fact.property.strip('()')}"
    if fact.changed:
        return f"{subject} {'had changed' if fact.value else 'was as at the start'}"
    return f"{subject} was {str(fact.value).lower()}"
