"""A rule file, ready to be monitored."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from playprobe.core.errors import InputError, suggest
from playprobe.core.event import Topic
from playprobe.core.files import MEGABYTE, read_text
from playprobe.expressions import Apply, Expression, Name
from playprobe.oracle.language.definitions import Definitions
from playprobe.oracle.language.formulas import Atom, Formula, Guard, Junction, Plain, Shown
from playprobe.oracle.language.lowering import (
    clauses,
    demand_of,
    joined,
    leading_quantifiers,
    promises,
    without_always,
)
from playprobe.oracle.language.parameters import expanded
from playprobe.oracle.language.schema import Lines, RuleFile, RuleTable, read_tables
from playprobe.oracle.language.terms import Field, Frame, Rate, Source, Undeclared
from playprobe.oracle.observing.availability import check_sources
from playprobe.oracle.observing.fields import parse_path
from playprobe.oracle.packs import pack_names, pack_text

LARGEST_FILE = 1 * MEGABYTE


@dataclass(frozen=True, eq=False)
class Rule:
    table: RuleTable
    formula: Formula
    parts: tuple[Formula, ...]
    """Conjuncts that raise their own alarms, so that none waits for another's window."""
    variables: tuple[tuple[str, str], ...]
    """Each with its kind. The rule is monitored once for every choice of entities."""

    @cached_property
    def shown(self) -> Shown:
        return {label: term for atom in self.formula.atoms for label, term in atom.shown.items()}

    @cached_property
    def kinds(self) -> frozenset[str]:
        return self.formula.kinds.union(kind for _, kind in self.variables)

    @cached_property
    def limits(self) -> dict[str, list[float]]:
        """The numbers that each of `shown` is compared with."""
        limits: dict[str, list[float]] = {}
        for atom in self.formula.atoms:
            for label, term in atom.shown.items():
                if term is atom.term and atom.numeric and math.isfinite(atom.threshold):
                    limits.setdefault(label, []).append(atom.threshold)
        return limits

    @cached_property
    def demand(self) -> Formula:
        """The formula, with no margin for the conditions under which it applies."""
        return demand_of(self.formula)

    @cached_property
    def promises(self) -> list[Formula]:
        return promises(self.formula)


@dataclass(frozen=True, eq=False)
class Rules:
    text: str
    origin: str
    code: Path | None
    file: RuleFile
    rules: tuple[Rule, ...]
    phases: Mapping[str, Formula]
    """The situations and the steps."""
    clock: Field | None
    """Where the clock is a topic."""

    @cached_property
    def _whole(self) -> Formula:
        return Junction(True, (*(rule.formula for rule in self.rules), *self.phases.values()))

    @property
    def sources(self) -> tuple[Source, ...]:
        return self._whole.sources

    @property
    def awaited(self) -> tuple[Source, ...]:
        """The sources that must be heard of."""
        return self._whole.awaited

    @property
    def atoms(self) -> tuple[Atom, ...]:
        return self._whole.atoms

    @cached_property
    def kinds(self) -> frozenset[str]:
        return self._whole.kinds.union(*(rule.kinds for rule in self.rules))

    @cached_property
    def topics(self) -> frozenset[str]:
        """Those in use. The empty topic stands for the rows of a table."""
        world = {Topic.RESET.value, Topic.ENTITY.value, Topic.AGENT.value}
        topics = {self.clock.topic} if self.clock else set()
        for source in self.sources:
            match source:
                case Field(topic=topic):
                    topics.add(topic)
                case Frame():
                    topics |= {self.file.tf_topic, f"{self.file.tf_topic}_static"}
                case Undeclared():
                    topics |= {"", *world}
        if self.kinds:
            topics |= world
        return frozenset(topics or {"", *world})

    @cached_property
    def interpolated(self) -> frozenset[Rate]:
        return frozenset().union(*(atom.term.interpolated for atom in self.atoms))

    @cached_property
    def by_delay(self) -> list["Rules"]:
        """The file in parts, so that only the rules that must wait for later samples do."""
        return self._split(lambda part: bool(part.interpolated)) if self.interpolated else [self]

    @cached_property
    def by_topics(self) -> list["Rules"]:
        """The file in parts, each of rules that read the same topics."""
        return self._split(lambda part: (part.topics, bool(part.interpolated)))

    def _split(self, key: Callable[["Rules"], Hashable]) -> list["Rules"]:
        groups: dict[Hashable, list[Rule]] = {}
        for rule in self.rules:
            groups.setdefault(key(replace(self, rules=(rule,), phases={})), []).append(rule)
        parts = [replace(self, rules=tuple(rules), phases={}) for rules in groups.values()]
        phases: list[dict[str, Formula]] = [{} for _ in parts]
        for name, phase in self.phases.items():
            alone = replace(self, rules=(), phases={name: phase})
            homes = [
                own
                for part, own in zip(parts, phases, strict=True)
                if (alone.topics <= part.topics or not alone.sources)
                and (part.interpolated or not alone.interpolated)
            ]
            for own in homes:
                own[name] = phase
            if not homes:
                parts.append(alone)
                phases.append({name: phase})
        return [replace(part, phases=own) for part, own in zip(parts, phases, strict=True)]

    @cached_property
    def optional_topics(self) -> frozenset[str]:
        """Those of `topics` that may stay silent without that being a fault."""
        fields = [source for source in (*self.awaited, self.clock) if isinstance(source, Field)]
        return self.topics - {field.topic for field in fields}

    @cached_property
    def presets(self) -> frozenset[Field]:
        """The fields that an initial value stands in for."""
        sources = (source for atom in self.atoms for source in atom.term.presets)
        return frozenset(source for source in sources if isinstance(source, Field))

    def columns(self, available: Collection[str]) -> list[str]:
        """Those of a table's columns that are read. `hand` stands for `hand.x` and its like."""
        names = [
            source.path if isinstance(source, Field) else source.label
            for source in (*self.sources, *([self.clock] if self.clock else []))
        ]
        wanted = {each for name in names for each in (name, *(f"{name}.{a}" for a in "xyzw"))}
        wanted |= {
            path[0] for name in names if name not in available and (path := parse_path(name))
        }
        return [name for name in available if name in wanted]

    def check_signals(self, available: Mapping[str, Collection[str]]) -> None:
        """Refuse signals that are not among the `field_paths` of each topic."""
        sources = (*self.sources, *([self.clock] if self.clock else []))
        declared = [name for name in (*self.file.signals, *self.phases) if "." not in name]
        check_sources(self.origin, sources, available, declared, self.file.tf_topic)

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_rules, (self.text, self.origin, self.code)


def load_rules(path: Path | str) -> Rules:
    """Read a rule file, or a pack by its name. The Python files that it names are run."""
    path = Path(path)
    if str(path).lower() in pack_names() and not path.is_file():
        return parse_rules(pack_text(str(path)), f"the rule pack {path}")
    return parse_rules(read_text(path, limit=LARGEST_FILE), str(path), path.resolve().parent)


def parse_rules(text: str, origin: str = "rules", code: Path | None = None) -> Rules:
    """Rules that name Python files are refused, unless `code` gives the folder of those files."""
    if len(text) > LARGEST_FILE:
        raise InputError(f"{origin}: larger than the limit of {LARGEST_FILE // MEGABYTE} MB.")
    written, lines = read_tables(text, origin)
    file = expanded(written, lines)
    blank = {index for index, table in enumerate(written.rules) if not table.require}
    wanted = {index: t for index, t in enumerate(file.rules) if t.require or index in blank}
    if not wanted:
        raise lines.error((), "There is no rule. Add [[rules]] with a name and require.")
    definitions = Definitions(file, lines, code)
    for name in file.signals:
        definitions.signal(name)
    names = [*file.situations, *file.steps]
    phases = {name: phase for name in names if (phase := definitions.phase(name))}
    rules: dict[str, Rule] = {}
    for index, table in wanted.items():
        if table.name in rules:
            message = f"Another rule is called '{table.name}'. Give each its own name."
            raise lines.error(("rules", index, "name"), message)
        _check_scope(file, lines, index)
        rules[table.name] = _rule(definitions, table, index)
    return Rules(text, origin, code, file, tuple(rules.values()), phases, _clock(file, lines))


def _check_scope(file: RuleFile, lines: Lines, index: int) -> None:
    table = file.rules[index]
    for key, name, known in (
        ("situation", table.situation, file.situations),
        ("step", table.step, file.steps),
    ):
        if name is not None and name not in known:
            advice = suggest(name, known) or f" Add [{key}s.{name}]."
            raise lines.error(("rules", index, key), f"There is no {key} '{name}'.{advice}")


def _rule(definitions: Definitions, table: RuleTable, index: int) -> Rule:
    key = ("rules", index, "require")
    scope = tuple(name for name in (table.step, table.situation) if name is not None)
    with definitions.reading(key, table.require) as tree:
        quantifiers, body = leading_quantifiers(
            tree if scope else without_always(tree), definitions.values
        )
        variables = tuple(each.variable for each in quantifiers)
        lowering = definitions.lowering(variables, scope[:1])
        present = [Apply("known", (Name((variable, "id")),)) for variable in variables]
        now: list[Formula] = []
        ahead: list[Formula] = []
        for conditions, demand in clauses(body):
            formula = lowering.clause(conditions, demand)
            limits = [_within(name, (*conditions, demand)) for name in scope]
            if excuses := [Plain(lowering.formula(each), True) for each in (*present, *limits)]:
                formula = Guard(joined(False, excuses), formula)
            (ahead if formula.looks_ahead else now).append(formula)
        parts = (*([joined(True, now)] if now else []), *ahead)
        formula = joined(True, parts)
        definitions.check_depth(key, formula)
    return Rule(table, formula, parts, tuple((each.variable, each.kind) for each in quantifiers))


def _within(phase: str, clause: tuple[Expression, ...]) -> Expression:
    """A phase's end is the first instant outside it, but a rule about that end is in scope."""
    for node in (node for part in clause for node in part.walk()):
        match node:
            case Name((name, "end" | "End")) | Apply("end", (Name((name,)),)) if name == phase:
                return Apply("or", (Name((phase,)), node))
    return Name((phase,))


def _clock(file: RuleFile, lines: Lines) -> Field | None:
    if file.clock.lower() in ("receive", "header"):
        return None
    if advice := "/" not in file.clock and suggest(file.clock, ("receive", "header")):
        message = f"There is no clock '{file.clock}'.{advice} For a topic, write \"TOPIC:FIELD\"."
        raise lines.error(("clock",), message)
    topic, _, path = file.clock.partition(":")
    return Field("clock", lines.of(("clock",)), topic, path)
