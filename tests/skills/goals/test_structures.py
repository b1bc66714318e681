"""Goal structures and tactics against naive interpreters of aplib's rules."""

import random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe import InputError, goals
from playprobe.skills.goals.attempt import Attempt, Goal

# A condition is the set of times, modulo PERIOD, at which it holds.
PERIOD = 7
conditions = st.frozensets(st.integers(0, PERIOD - 1))
work = st.tuples(st.just("work"), st.integers(0, 99), st.integers(0, 4), conditions)
structures = st.recursive(
    work,
    lambda part: st.one_of(
        st.tuples(
            st.sampled_from(["sequence", "first_of"]), st.lists(part, min_size=1, max_size=3)
        ),
        st.tuples(st.just("repeat"), part),
        st.tuples(st.just("budget"), st.integers(0, 12), part),
        st.tuples(st.just("if"), conditions, part, st.none() | part),
        st.tuples(st.just("while"), conditions, part),
        st.tuples(st.just("deploy"), conditions, part, part),
        st.tuples(
            st.just("interruptible"), part, st.lists(st.tuples(conditions, part), max_size=2)
        ),
    ),
    max_leaves=8,
)
tactics = st.recursive(
    st.tuples(st.just("action"), conditions, work) | st.tuples(st.just("give_up"), conditions),
    lambda part: st.tuples(
        st.sampled_from(["sequence", "first_of", "any_of"]), st.lists(part, min_size=1, max_size=3)
    ),
    max_leaves=8,
)


def at(times):
    return lambda clock: clock.steps % PERIOD in times


def build(node):
    match node:
        case "work", name, steps, succeeds:

            def body(attempt):
                yield from [name] * steps
                return at(succeeds)(attempt.actor)

            return Goal(f"work({name})", body)
        case "budget", steps, part:
            return goals.sequence(build(part)).budget(steps)
        case "repeat", part:
            return goals.repeat(build(part))
        case "if", times, then, otherwise:
            return goals.if_(at(times), build(then), otherwise and build(otherwise))
        case "while", times, part:
            return goals.while_(at(times), build(part))
        case "deploy", times, one, other:
            return goals.deploy(lambda clock: build(one if at(times)(clock) else other))
        case "interruptible", part, handlers:
            return goals.interruptible(build(part), {at(t): build(h) for t, h in handlers})
        case "action", times, effect:
            return goals.action(build(effect), when=at(times))
        case "give_up", times:
            return goals.give_up(when=at(times))
    return getattr(goals, node[0])(*map(build, node[1]))


def played(goal):
    """Whether it was met, and the work done in each step; None for an idle one."""
    actor = SimpleNamespace(steps=0, random=random.Random(0))
    actor.recollection, log = actor, []
    attempt = Attempt(goal, actor)
    for decision in attempt.run():
        log.append(decision if isinstance(decision, int) else None)
        actor.steps += 1
    return attempt.status == "met", log


class StopError(Exception):
    """Unwinds the reference to the node that it names."""


class Reference:
    """Plain recursion, with a count of what each goal on the stack has left."""

    def __init__(self):
        self.log, self.left, self.watchers = [], [], []

    def holds(self, times):
        return len(self.log) % PERIOD in times

    def step(self, name=None):
        if self.left[-1] <= 0:
            raise StopError("budget")
        for watcher in reversed(self.watchers):
            if any(self.holds(times) for times, _ in watcher):
                raise StopError(watcher)
        self.log.append(name)
        self.left = [left - 1 for left in self.left]

    def run(self, node, budget=1000):
        self.left.append(min([budget, *self.left[-1:]]))
        try:
            return self.body(node)
        except StopError as stop:
            if stop.args[0] != "budget":
                raise
            return False
        finally:
            self.left.pop()

    def part(self, node):
        if not (met := self.run(node)) and self.left[-1] <= 0:
            raise StopError("budget")
        return met

    def body(self, node):
        match node:
            case "work", name, steps, succeeds:
                for _ in range(steps):
                    self.step(name)
                return self.holds(succeeds)
            case "budget", steps, part:
                self.left[-1] = min(self.left[-1], steps)
                return self.part(part)
            case "sequence", parts:
                return all(map(self.part, parts))
            case "first_of", parts:
                return any(map(self.part, parts))
            case (("if" | "deploy"), times, one, other):
                chosen = one if self.holds(times) else other
                return chosen is None or self.part(chosen)
        while True:
            start = len(self.log)
            if (outcome := self.turn(node)) is not None:
                return outcome
            if len(self.log) == start:
                self.step()

    def turn(self, node):
        match node:
            case "repeat", part:
                return self.part(part) or None
            case "while", times, part:
                if not self.holds(times):
                    return True
                self.part(part)
            case "interruptible", part, handlers:
                self.watchers.append(watcher := list(handlers))
                try:
                    return self.part(part)
                except StopError as stop:
                    if stop.args[0] is not watcher:
                        raise
                finally:
                    self.watchers.pop()
                if not self.part(next(h for times, h in handlers if self.holds(times))):
                    return False
        return None


@settings(max_examples=250)
@given(structures, st.integers(0, 40))
def test_structures_and_budgets_agree_with_the_reference(node, budget):
    reference = Reference()
    expected = reference.run(node, budget), reference.log
    assert played(goals.sequence(build(node)).budget(budget)) == expected


def follow(root, met_at, budget):
    """As aplib does it: a path into the tree says which tactic has its turn."""
    log, chance, current = [], random.Random(0), ()

    def node_at(path):
        return node_at(path[:-1])[1][path[-1]] if path else root

    def enabled(path):
        kind, argument, *_ = node_at(path)
        if kind in ("action", "give_up"):
            return [path] * (len(log) % PERIOD in argument)
        offers = [enabled((*path, index)) for index in range(len(argument))]
        if kind == "any_of":
            return [offer for each in offers for offer in each]
        return offers[0] if kind == "sequence" else next(filter(None, offers), [])

    def after(path):
        while path:
            *above, index = path
            kind, parts = node_at(tuple(above))
            if kind == "sequence" and index + 1 < len(parts):
                return (*above, index + 1)
            path = tuple(above)
        return ()

    while len(log) < met_at:
        if (
            not enabled(current)
            or node_at(chosen := chance.choice(enabled(current)))[0] != "action"
        ):
            return False, log
        _, name, steps, _ = node_at(chosen)[2]
        log += [name] * steps or [None]
        if budget < min(len(log), met_at):
            return False, log[:budget]
        current = after(chosen)
    return True, log[:met_at]


@settings(max_examples=250)
@given(tactics, st.integers(0, 20), st.integers(0, 20))
def test_tactics_agree_with_the_reference(node, met_at, budget):
    goal = goals.goal(lambda clock: clock.steps >= met_at, build(node))
    assert played(goal.budget(budget)) == follow(node, met_at, budget)


def test_an_effect_gets_the_value_of_its_guard():
    tactic = goals.action(lambda n: build(("work", n, 1, ())), when=lambda clock: clock.steps + 5)
    assert played(goals.goal(lambda clock: clock.steps == 2, tactic)) == (True, [5, 6])


def test_a_goal_that_makes_itself_for_ever_is_refused():
    def again(memory):
        return goals.deploy(again)

    with pytest.raises(InputError, match="nested more than 100 deep"):
        played(again(None))


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: goals.sequence("door.open"), "'door.open' is no goal"),
        (lambda: goals.repeat(goals.give_up()), "The tactic give_up.* is no goal"),
        (lambda: goals.any_of(), "at least one part"),
        (lambda: goals.if_(True, goals.wait(1)), "True is no condition"),
        (lambda: goals.wait(-1), "seconds"),
        (lambda: goals.wait(1).budget(2.5), "whole number of steps"),
        (lambda: goals.expect("door.open", within=float("nan")), "number of seconds"),
        (lambda: goals.expect("door.open and"), "door.open and"),
        (lambda: goals.achieve("door.open", solver="sa3"), "Did you mean 'sa"),
        (lambda: bool(goals.expect("door.open")), "has not been played"),
    ],
)
def test_a_mistake_is_named_where_it_is_made(mistake, advice):
    with pytest.raises(InputError, match=advice):
        mistake()
