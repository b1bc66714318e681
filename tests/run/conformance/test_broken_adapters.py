"""Each check of `conform` against an adapter that breaks just that."""

import pytest

from playprobe import Exit
from playprobe.api.probes import conform
from tests.worlds.tcp.probes import vault

ACTIONS = '"actions": ["move", "press"],'
VIEW = '"position": self.feet, "used": used'
FIRST_VIEW = '"position": vault.feet'
START = "[0, 0, 0], False, 0"
STEP = "before, used, incidents = self.entities(), [], []"
ID = '"id": name,'
REFUSAL = """{"error": f"I cannot do '{request['type']}' now."}"""
HERE = '"places": {"set": [{"position": [0, 0, 0], "exits": []}]}'
COUNTER = "RADIUS, STRIDE =", "COUNT = iter(range(10**9))\nRADIUS, STRIDE ="


def seeing(keys, first=None):
    return VIEW, f"{VIEW}, {keys}", FIRST_VIEW, f"{FIRST_VIEW}, {first or keys}"


def able(*capabilities):
    return ACTIONS, f'{ACTIONS} "capabilities": {[*capabilities]},'


def taking(*actions):
    return '"press"],', f'"press", *{actions}],'


GRABBING = *taking("grab", "release"), '["selectable"], p', '["selectable", "grabbable"], p'
BREACHES = {
    "replies": {
        "has agents.player.usde, which is no key": (VIEW, VIEW + ', "usde": []'),
        "has traits.real_time, which is no key": ('"reach": 2', '"reach": 2, "real_time": 1'),
        "at agents.player.used: Input should be": ('"used": used', '"used": "lever"'),
        "at incidents.*.fault.kind": (
            '"incidents": incidents',
            '"incidents": [{"type": "fault", "kind": "no_effect", "key": "", "message": ""}]',
        ),
        "Did you mean 'screenshot'": able("screenshots"),
        "unit vectors at right angles": ("[6, 1, 6]", '[6, 1, 6], "axes": [[1, 0, 0]] * 3'),
        "'jump' is no action": taking("jump"),
        "refused 'code_coverage'": able("code_coverage"),
        "no JPEG": (*able("screenshot"), REFUSAL, '{"screenshot": "iVBORw=="}'),
        "unknown type must get an error": (f"reply = {REFUSAL}", "return"),
        "'agents' lacks 'player'": ('{"player": {' + VIEW, '{"hero": {' + VIEW),
        "'only' names 'ghost'": ('{"set": [each for', '{"only": ["ghost"], "set": [each for'),
    },
    "observations": {
        "Is there a floor": ("FLOORS + WALLS", "WALLS"),
        "box of 'lever' has its low corner above": ("for side in (-1, 1)", "for side in (1, -1)"),
        "'facing' is 2 long": seeing('"facing": [0, 0, 2]'),
        "is not among 'places'": (*able("places"), *seeing(f'"place": [1, 0, 0], {HERE}')),
        "9.0 m from its place": (
            *able("places"),
            *seeing(f'"place": [0, 0, 0], {HERE}'),
            START,
            "[0, 9, 0], False, 0",
        ),
        "'bell' is ready": seeing('"ready": ["bell"]'),
        "runs backwards": (*COUNTER, *seeing('"seconds": 1e6 - next(COUNT)')),
        "A step adds 0 to": seeing('"seconds": 1'),
    },
    "stable ids": {
        "2 entities have the id 'lever'": ('entity("bell"', 'entity("lever"'),
        "'ghost' is ready, but is no entity": seeing('"ready": ["ghost"]'),
        "names first a 'lever'": (
            *COUNTER,
            '"kind": name',
            '"kind": name + "s" * (next(COUNT) > 5)',
        ),
        "from step to step": (
            *COUNTER,
            ID,
            '"id": f"{name}{next(COUNT)}",',
            '{"set": [each for each in self.entities() if each not in before]}',
            '{"set": (now := self.entities()), "only": [each["id"] for each in now]}',
        ),
        "from one run to the next: 'gate0' became": (
            *COUNTER,
            'entity("gate", *GATE.values(), bars, open=self.is_open)',
            'entity("gate", *GATE.values(), bars) | {"id": f"gate{self.run}"}',
            START,
            START + "; self.run = next(COUNT)",
        ),
    },
    "actions": {
        "though nothing is in the way": ("goal[2] - self.feet[2]", "self.feet[2] - goal[2]"),
        "walks on while it waits": (
            STEP,
            f"{STEP}; action = self.last = action or self.last",
            START,
            START + "; self.last = {}",
        ),
        "goes at 3 m/s, but 'speed' is 1": ('"speed": 3', '"speed": 1'),
        "goes at 3 m/s, but 'speed' is 30": ('"speed": 3', '"speed": 30'),
        "'turn' leaves the player facing 90": (*taking("turn"), *seeing('"facing": [0, 0, 1]')),
        "'press' uses 'bell' from": (" and self.reaches(e)", ""),
        "No press on what is ready works": ('== "press"', '== "Press"'),
        "'used' names an entity that does not exist": (
            '"used": used',
            '"used": [action["entity"]] if "entity" in action else []',
        ),
        "should be taken for waiting": (
            STEP,
            f'{STEP}\n        if action.get("entity", "bell") not in "bell lever": raise OSError',
        ),
        "stays in 'used'": (VIEW, '"position": self.feet, "used": used or ["lever"]'),
        "'release' leaves 'lever' held": (*GRABBING, *seeing('"holding": "lever"')),
    },
    "reset": {
        "After a reset, 'position' was": ("vault = Vault()", "vault = vault or Vault()"),
        "After a reset, the state of 'bell'": (*COUNTER, START, "[0, 0, 0], False, next(COUNT)"),
        "the player is not alive": seeing('"alive": False'),
        "After a reset, 'used' is ['bell']": (FIRST_VIEW, FIRST_VIEW + ', "used": ["bell"]'),
    },
    "determinism": {
        "The same seed and actions give another run": (
            *COUNTER,
            "min(1, STRIDE /",
            "min(1, (STRIDE - next(COUNT) % 101 / 5000) /",
        ),
        "state that outlives a reset": (
            "    vault = None\n",
            "    vault = None\n    Vault.age = 0\n",
            START,
            START + "; Vault.age += 1",
            "min(1, STRIDE /",
            "min(1, (STRIDE - self.age / 1000) /",
        ),
    },
}


def audit_of(*edits, steps=60):
    with vault(*edits) as target:
        audit = conform(target, steps=steps)
    return audit, {topic: (status, " ".join(lines)) for topic, status, lines in audit.summary()}


def test_the_unbroken_adapter_passes_every_topic():
    audit, topics = audit_of(steps=500)
    assert (audit.exit, topics) == (Exit.PASSED, dict.fromkeys(BREACHES, ("ok", "")))


@pytest.mark.parametrize(("topic", "said"), [(t, said) for t in BREACHES for said in BREACHES[t]])
def test_a_breach_is_named(topic, said):
    audit, topics = audit_of(*BREACHES[topic][said])
    assert (audit.exit, said in topics[topic][1]) == (Exit.FAILED, True), topics


def test_a_grab_that_never_holds_is_named():
    audit, topics = audit_of(*GRABBING, steps=1000)
    assert (audit.exit, "No grab of what" in topics["actions"][1]) == (Exit.FAILED, True), topics


def test_all_problems_are_listed_at_once(playprobe):
    edits = "for side in (-1, 1)", "for side in (1, -1)", '"speed": 3', '"speed": 1'
    with vault(*edits, *able("sigth")) as target:
        done = playprobe("conform", target, "--steps", 60)
    failed = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("FAILED")]
    assert (done.returncode, failed) == (1, ["replies", "observations", "actions"])
    assert done.stdout.endswith("Failed. 5 problems.\n")


def test_a_bug_of_the_game_is_not_the_adapters():
    audit, topics = audit_of('BUG = ""', 'BUG = "exception"', steps=500)
    assert audit.exit is Exit.PASSED, topics


def test_real_time_excuses_drift_but_not_a_bad_reset():
    realtime = '"reach": 2', '"reach": 2, "realtime": True'
    drift = BREACHES["determinism"]["The same seed and actions give another run"]
    audit, topics = audit_of(*realtime, *drift)
    assert (audit.exit, topics["determinism"][0]) == (Exit.PASSED, "skipped"), topics
    _, topics = audit_of(*realtime, *BREACHES["reset"]["After a reset, the state of 'bell'"])
    assert topics["reset"][0] == "FAILED"


def test_what_could_not_be_tried_is_no_pass():
    audit, topics = audit_of(*seeing('"ready": []'))
    assert (audit.exit, topics["actions"][0]) == (Exit.NO_ANSWER, "undecided")
    audit, _ = audit_of(STEP, "raise OSError")
    assert audit.exit is not Exit.PASSED
