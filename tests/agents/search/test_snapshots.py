from contextlib import closing

from playprobe.agents.auto import Auto
from playprobe.core.event import Topic
from playprobe.oracle import parse_rules
from playprobe.session.exploration import Budget, Exploration
from playprobe.session.session import Session
from playprobe.session.setup import Setup
from playprobe.worlds.python import KIND

NO_JUMPS = '[[rules]]\nname = "in order"\nrequire = "agent.pins == 3 -> once(agent.pins == 2)"'


def until_it_jams(name, **options):
    rules = parse_rules(NO_JUMPS, "rules")
    setup = Setup(
        f"python:tests.agents.search.toys:{name}", KIND, KIND.options(**options), 0, rules
    )
    with closing(setup.open()) as world:
        session = Session(world, setup, [(events := []).append])
        run = Exploration(session, Auto(world.traits, 0, Auto.options()))
        run.run(Budget(6000), lambda progress: None, until=lambda session: session.faults)
    (candidate,) = run.candidates.values()
    assert "jammed" in candidate.fault.message
    start = max(index for index, event in enumerate(events) if event.topic == Topic.RESET)
    return session, candidate, [event for event in events[start:] if event.topic == Topic.AGENT]


def test_snapshots_save_steps_and_leave_the_trace_and_the_finding_whole():
    replayed, found, episode = until_it_jams("Lock")
    restored, found_again, same_episode = until_it_jams("SavedLock")
    assert restored.steps < replayed.steps
    assert found_again.actions == found.actions
    assert [event.data for event in same_episode] == [event.data for event in episode]


def test_a_snapshot_that_leads_elsewhere_is_not_trusted():
    session, _, _ = until_it_jams("SavedLock", forgetful=True)
    assert ["another state" in note for note in session.notes] == [True]
