"""Conditions on what an agent has seen, such as `door3.open`. The oracle judges them."""

import json
from collections.abc import Callable, Iterable, Iterator

from playprobe.core.entity import Entity
from playprobe.core.errors import InputError, suggest
from playprobe.core.event import Event, Topic
from playprobe.core.messages import agent_data, entity_data
from playprobe.core.observation import Observation
from playprobe.core.text import printable
from playprobe.expressions import Apply, parse
from playprobe.oracle import Judgement, Rules, Verdict, judge, parse_rules
from playprobe.oracle.language.formulas import Atom, Chain, Formula, Window
from playprobe.oracle.language.terms import Filter, Term, Undeclared
from playprobe.oracle.observing.entities import AGENT
from playprobe.skills.memory import Memory

_BUILT_IN = ("position", "kind", "id", "used", "box")


class Condition:
    def __init__(self, text: str) -> None:
        self.text = text
        self._rules = _as_rules(text)
        names = [s.parts for s in self._rules.sources if isinstance(s, Undeclared)]
        self.about_agent = any(parts[0] == AGENT for parts in names)
        self.entities = list(dict.fromkeys(parts[0] for parts in names if parts[0] != AGENT))
        self.properties = [(name, *path)[:2] for name, *path in names if path and name != AGENT]
        """Each as its entity and its name."""
        self._asks_what_exists = any(
            isinstance(node, Apply) and node.op == "known" for node in parse(text).walk()
        )
        self._grounds: object = None
        self._measured = False
        self._result: Judgement | None = None

    def holds(self, memory: Memory, is_fresh: Callable[[str], bool] | None = None) -> bool | None:
        """None unless the answer follows from what was sighted since it could last have changed."""
        is_fresh = is_fresh or memory.is_fresh
        # Out of sight is not gone: only a listing can tell that something is not there.
        unsure = (n for n in self.entities if not (is_fresh(n) or memory.is_missing(n)))
        if self._asks_what_exists and any(unsure):
            return None
        return _truth(self._judged(memory, is_fresh))

    def shortfall(self, memory: Memory) -> float | None:
        """By how much a numeric condition fails."""
        return _shortfall(self._judged(memory, memory.is_fresh, margins=True))

    def would_fall_short(self, entities: Iterable[Entity], now: Observation) -> float | None:
        return _shortfall(self._judge(list(entities), now, margins=True))

    def would_hold(self, entities: Iterable[Entity], now: Observation) -> bool | None:
        return _truth(self._judge(list(entities), now))

    def last_seen(self, memory: Memory) -> str:
        """What the agent knows of each thing that is named, as a sentence."""
        accounts = [_account(name, memory) for name in self.entities]
        if self.about_agent:
            accounts.append(f"The agent has {spelt_out(memory.now.properties.items())}.")
        return " ".join(accounts)

    def misspelling(self, entities: Iterable[Entity]) -> str:
        """A sentence on the first name that none of these entities bears out, if there is one."""
        known = {entity.id: entity.properties for entity in entities}
        for name in self.entities:
            if name not in known:
                return f"There is no entity '{name}'.{suggest(name, known)}"
        for name, own in self.properties:
            if own not in (*known[name], *_BUILT_IN):
                hint = suggest(own, known[name]) or f" It has {', '.join(known[name]) or 'none'}."
                return f"{name} has no property '{own}'.{hint}"
        return ""

    def _judged(
        self, memory: Memory, is_fresh: Callable[[str], bool], margins: bool = False
    ) -> Judgement:
        entities = [memory.seen[n] for n in self.entities if is_fresh(n)]
        return self._judge(entities, memory.now, margins)

    def _judge(self, entities: list[Entity], now: Observation, margins: bool = False) -> Judgement:
        grounds = entities, now.used, self.about_agent and (now.position, now.properties)
        if self._result is None or grounds != self._grounds or margins > self._measured:
            events = [
                Event(0, Topic.RESET.value, {}),
                *(Event(0, Topic.ENTITY.value, entity_data(None, each)) for each in entities),
                Event(0, Topic.AGENT.value, agent_data(AGENT, now, None)),
            ]
            self._grounds, self._result = grounds, judge(self._rules, events, margins=margins)
            self._measured = margins
        return self._result


def _as_rules(text: str) -> Rules:
    """The condition and its denial. Only a failure is certain while some values are unknown."""
    source = "".join(
        f"[[rules]]\nname = '{name}'\nrequire = {json.dumps(require, ensure_ascii=False)}\n"
        for name, require in (("claim", text), ("denial", f"not ({text})"))
    )
    try:
        rules = parse_rules(source, "")
    except InputError as error:
        raise InputError(f"'{printable(text):.200}': {str(error).partition(': ')[2]}") from error
    rule = rules.rules[0]
    if rule.variables or any(isinstance(n, Window | Chain | Filter) for n in _nodes(rule.formula)):
        raise InputError(
            f"'{text}': a condition is about one instant, and an agent cannot know that it has "
            "seen all of a kind. Name each entity, and leave what concerns time to a rule."
        )
    return rules


def _nodes(node: Formula | Term) -> Iterator[Formula | Term]:
    yield node
    if isinstance(node, Atom):
        yield from _nodes(node.term)
    for each in node.inputs if isinstance(node, Term) else node.parts:
        yield from _nodes(each)


def _truth(judgement: Judgement) -> bool | None:
    false, true = (rule.verdict is Verdict.FAILED for rule in judgement.rules)
    return true if true or false else None


def _shortfall(judgement: Judgement) -> float | None:
    margin = judgement.rules[0].margin
    return None if margin is None else -margin


def _account(name: str, memory: Memory) -> str:
    if name not in memory.seen:
        return f"{name} was never seen.{suggest(name, memory.entities.keys() - {name})}"
    state = spelt_out(memory.seen[name].properties.items())
    return f"{name} was last seen at {memory.seen_at[name]:.1f} s with {state}."


def spelt_out(properties: Iterable[tuple[str, object]]) -> str:
    pairs = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in properties)
    return ", ".join(pairs) or "no properties"
