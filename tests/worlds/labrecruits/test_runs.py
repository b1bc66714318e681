import json
import socket
import time
from pathlib import Path

import pytest
from mcap.reader import make_reader

import playprobe
from playprobe import Exit, InputError, TargetError
from tests.levels import drawn
from tests.worlds.labrecruits.server import Server

# No door can be seen from the button that opens B.
ROUND_THE_CORNER = drawn(
    """
    ###########
    #.1.#...#.#
    #@..A...B.#
    #...#.#.#.#
    #####2#.###
    ###########
    """,
    "b1,dA",
    "b2,dB",
)
LINKS = [("b1", "dA"), ("b2", "dB")]
ONE_ROOM = """
    ########
    #1.2.#.#
    #.@..A.#
    #....#.#
    ########
"""
NEVER_OPEN = '[[rules]]\nname = "A stays shut"\nrequire = "not dA.open"\n'


@pytest.fixture
def play(server, saved, tmp_path):
    def play(text, rules=None, **options):
        if rules:
            (tmp_path / "rules.toml").write_text(rules)
        return playprobe.play(
            server.target,
            out=tmp_path / "out",
            rules=rules and tmp_path / "rules.toml",
            options={"level": saved(text), **options},
        )

    return play


def found(result):
    return [(finding.kind, *finding.entities) for finding in result.findings]


def presses(request, button):
    return request["cmd"] == "AGENTCOMMAND" and request["arg"]["targetId"] == button


@pytest.mark.parametrize(
    ("jitter", "options"),
    [(0, {}), (0.03, {"view_distance": 3}), (0.2, {}), (0.02, {"agent_speed": 0.2})],
)
def test_auto_finds_the_links_and_nothing_false_however_late_its_steps(
    play, clock, jitter, options
):
    clock.jitter = jitter
    result = play(ROUND_THE_CORNER, **options)
    assert (result.ended, result.links, found(result)) == ("saturated", LINKS, [])


def test_the_trace_and_the_cost_go_by_the_clock(play, clock, tmp_path):
    clock.jitter = 0.05
    result = play(ROUND_THE_CORNER)
    with (tmp_path / "out/trace.mcap").open("rb") as file:
        traced = make_reader(file).get_summary().statistics.message_end_time / 1e9
    assert traced == pytest.approx(result.cost.world_seconds)
    assert 0.95 * clock.now < traced <= clock.now
    assert traced > 0.2 * result.cost.steps


@pytest.mark.parametrize("jitter", [0, 0.05])
@pytest.mark.parametrize(
    ("links", "expected"), [([], ("never_opens", "dA")), (["b1,dA"], ("no_effect", "b2"))]
)
def test_what_is_absent_is_found_and_a_fix_passes(
    play, clock, saved, tmp_path, jitter, links, expected
):
    clock.jitter = jitter
    result = play(drawn(ONE_ROOM, *links))
    assert found(result) == [expected]
    file = tmp_path / "out" / result.findings[0].replay
    assert playprobe.replay(file).exit == Exit.FAILED
    saved(drawn(ONE_ROOM, "b1,dA", "b2,dA"))
    assert playprobe.replay(file).exit == Exit.PASSED


def test_a_finding_is_shrunk_and_replays(play, clock, tmp_path):
    clock.jitter = 0.05
    (finding,) = play(drawn(ONE_ROOM, "b1,dA", "b2,dA"), NEVER_OPEN).findings
    assert (finding.kind, finding.interactions) == ("rule", 1)
    file = tmp_path / "out" / finding.replay
    assert playprobe.replay(file).exit == Exit.FAILED


def test_a_finding_of_the_simulator_replays_in_the_game(server, saved, tmp_path):
    (rules := tmp_path / "rules.toml").write_text(NEVER_OPEN)
    level = saved(ROUND_THE_CORNER)
    (finding,) = playprobe.play(level, out=tmp_path / "out", rules=rules).findings
    file = tmp_path / "out" / finding.replay
    assert (
        playprobe.replay(file, target=server.target, options={"level": level}).exit == Exit.FAILED
    )


def test_a_press_that_kills_the_game_is_a_shrunk_crash(play, server):
    def die(request):
        if presses(request, "b2"):
            raise ConnectionError

    server.sabotage = die
    (finding,) = [f for f in play(drawn(ONE_ROOM, "b1,dA")).findings if f.severity == "error"]
    assert (finding.kind, finding.interactions) == ("crash", 1)


def test_a_game_that_dies_for_good_leaves_its_finding(play, server):
    def die(request):
        if any(presses(earlier, "b1") for earlier in server.requests):
            raise ConnectionError

    server.sabotage = die
    result = play(ROUND_THE_CORNER)
    assert (result.exit, result.ended, found(result)) == (Exit.FAILED, "crashed", [("crash",)])


def test_a_game_that_stops_answering_hangs_and_a_reset_connects_anew(enter, server):
    game = enter(ROUND_THE_CORNER)
    server.sabotage, game._client.timeout = lambda request: b"", 0.05
    assert [fault.kind for fault in game.step({})] == ["hang"]
    server.sabotage, game._client.timeout = lambda request: None, 10
    game.reset(0)
    assert game.step({}) == []


def test_silence_at_the_start_names_the_player(server, tmp_path):
    mesh = {"vertices": [{"x": x, "y": 0, "z": z} for x, z in ((0, 0), (0, 9), (9, 0))]}
    loaded = json.dumps({**mesh, "indices": [0, 1, 2]}).encode() + b"\n"
    server.sabotage = lambda request: loaded if request["cmd"] == "INIT" else None
    options = {"level": "C:/läb.csv", "player": "bob", "timeout": 1}
    with pytest.raises(TargetError, match=r"has none called 'bob'.*--set player="):
        playprobe.play(server.target, out=tmp_path, options=options)
    assert server.requests[0]["arg"]["level_path"] == "C:/läb.csv"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (b"", "did not answer .* asked to load a level"),
        (b"HTTP/1.1 400 Bad Request\r\n", "not that of Lab Recruits"),
        (b'{"vertices": [], "indices": [0, 1, 2]}\n', "do not name triangles"),
        (None, "loaded nothing to walk on"),
    ],
)
def test_a_level_that_does_not_load_is_no_answer(server, tmp_path, reply, message):
    server.sabotage = lambda request: reply
    options = {"level": "elsewhere.csv", "player": "p", "timeout": 0.05 if reply == b"" else 10}
    with pytest.raises(TargetError, match=message):
        playprobe.play(server.target, out=tmp_path, options=options)


def test_a_refused_connection_says_what_to_do(playprobe, saved):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        target = f"labrecruits:127.0.0.1:{unheard.getsockname()[1]}"
        level = saved(ROUND_THE_CORNER)
        done = playprobe("test", target, "--set", f"level={level}", "--set", "timeout=0.2")
    assert done.returncode == 3
    assert "Start Lab Recruits first" in done.stderr


@pytest.mark.parametrize("address", ["", "8053", "127.0.0.1", "127.0.0.1:port", ":8053", "[:1"])
def test_a_target_needs_a_host_and_a_port(tmp_path, address):
    with pytest.raises(InputError, match="give the game's host and port"):
        playprobe.play(f"labrecruits:{address}", out=tmp_path)


def test_wrong_options_are_refused_before_the_game_is_asked(server, saved, tmp_path):
    for options, message in [
        ({}, "--set level="),
        ({"level": "elsewhere.csv"}, "--set player="),
        ({"level": saved(ROUND_THE_CORNER), "player": "P"}, "Did you mean 'p'"),
    ]:
        with pytest.raises(InputError, match=message):
            playprobe.play(server.target, out=tmp_path / "out", options=options)
    assert not server.requests


def test_the_command_line_plays_and_replays_on_a_running_clock(playprobe, saved, tmp_path):
    (tmp_path / "rules.toml").write_text(NEVER_OPEN)
    level = Path(saved(ROUND_THE_CORNER)).name
    options = ["--set", f"level={level}", "--set", "time_scale=10", "--rules", "rules.toml"]
    with Server(lambda: time.monotonic() * 10) as server:
        assert playprobe("test", server.target, *options).returncode == 1
        result = json.loads((tmp_path / "playprobe-out/result.json").read_text())
        (finding,) = result["findings"]
        assert (finding["kind"], list(map(tuple, result["links"]))) == ("rule", LINKS)
        assert playprobe("replay", f"playprobe-out/{finding['replay']}").returncode == 1
        assert server.requests[-1]["cmd"] == "DISCONNECT"
