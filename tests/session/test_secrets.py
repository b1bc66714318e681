"""Passwords and tokens reach the app, and no output file."""

import base64
import json
from dataclasses import replace
from urllib.parse import quote, quote_plus

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import playprobe
from playprobe.api import targets
from playprobe.cli.main import cli
from playprobe.core.incident import Fault, Kind, Note
from playprobe.core.options import Options
from playprobe.core.secrets import Secrets, hide_in_urls
from playprobe.core.world import WorldKind
from playprobe.formats.trace import read_trace
from tests.toy import Corridor, thing

URL = "toy://ann:MadeUpPassword@host/?level=2&token=MadeUpToken"
TOKEN = "Zm9vYmFy0aB1cD2eF3gH4iJ5kL6mN7oP8qR9"


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("https://ann:p@ss@host:80/a@b", "https://ann:***@host:80/a@b"),
        ("https://only-a-token@host/", "https://***@host/"),
        ("at f (/?accessToken=abc:12:3)", "at f (/?accessToken=***:12:3)"),
        ("/#id_token=a.b.c&x=1", "/#id_token=***&x=1"),
        (f"/?t={TOKEN}&key=Ab12", "/?t=***&key=***"),
        ("/?pw=hunter&pin=123", "/?pw=***&pin=***"),
        ("/?next=%2F%3Ftoken%3Dabc", "/?next=***"),
        ("/?session=immersive-ar&key=3&spin=1000&secret=true&map=warehouse_level_02b", None),
        ("https://unpkg.com/three@0.177.0/three.js", None),
    ],
)
def test_what_counts_as_a_secret_in_a_url(text, hidden):
    assert hide_in_urls(text) == (hidden or text) == hide_in_urls(hidden or text)


@given(st.text(st.characters(codec="utf-8"), min_size=6, max_size=12))
def test_a_value_is_found_however_it_is_spelt(value):
    encoded = base64.b64encode(value.encode()).decode().rstrip("=")
    for form in (value, quote(value), quote_plus(value), json.dumps(value)[1:-1], encoded):
        assert Secrets([value]).hide(form) == "***"


def test_so_is_the_start_of_a_long_one_but_no_part_of_a_word():
    assert Secrets([TOKEN, "test"]).hide(f"latest test {TOKEN[:20]}") == "latest *** ***"


def test_a_short_one_is_masked_as_a_word_and_keeps_things_apart():
    hide = Secrets(["123", "2", ""]).hide
    assert hide("pin:123 of 1234 in MTIz") == "pin:*** of 1234 in ***"
    assert len({*map(hide, ["box_2", "box_123", "box_3"])}) == 3


class Talkative(Corridor):
    """It repeats its secrets in an id, a property, a note and an error."""

    def __init__(self, target, options):
        super().__init__()
        self.url, self.name = target, f"hello_{target.rpartition('=')[2].lower()}"

    def reset(self, seed):
        super().reset(seed)
        self.things = {self.name: replace(thing(self.name, 1), properties={"text": self.url})}

    def screenshot(self, agent):
        return self.url.encode()

    def code_coverage(self):
        return {"lines": {"app.js:42": True, "MadeUpLogin.js:1": True}}

    def use(self, name):
        self.used = (name,)
        message = f"{name} is MadeUpLogin, pin 42, at {self.url} or /api?api_key=MadeUpKey"
        return [Note(message), Fault(Kind.EXCEPTION, message, message, detail=message)]


@pytest.fixture
def out(tmp_path, monkeypatch):
    values = ["MadeUpLogin", "42"]
    kind = WorldKind("", lambda _: True, Options, Talkative, secrets=lambda _: values)
    monkeypatch.setattr(targets, "world_kinds", lambda: [kind])
    return tmp_path


def test_no_file_holds_them_and_a_replay_asks_for_them(out, monkeypatch):
    result = playprobe.play(URL, out=out, steps=40)
    (finding,) = result.findings
    assert "pin ***," in finding.message
    assert "DA:42,1" in (out / "coverage.lcov").read_text()
    assert "no screenshots" in str(result.notes)
    file = out / finding.replay
    CliRunner().invoke(cli, ["export", str(file), "--target", URL, "--out", str(out / "test_x.py")])
    texts = [f.read_text(errors="replace") for f in [out / "test_x.py", *out.rglob("*.*")]]
    assert "madeup" not in f"{texts} {[*read_trace(out / 'trace.mcap')]}".lower()

    for other_host in ("", URL.replace("host", "elsewhere")):
        monkeypatch.setenv("PLAYPROBE_TARGET", other_host)
        with pytest.raises(playprobe.InputError, match="PLAYPROBE_TARGET"):
            playprobe.replay(file)
    assert playprobe.replay(file, target=URL).exit == 1
    monkeypatch.setenv("PLAYPROBE_TARGET", URL)
    assert playprobe.replay(file).exit == 1


def test_a_saved_finding_outlasts_its_token(out):
    (first,) = playprobe.play(URL, out=out, steps=40).findings
    (again,) = playprobe.play(URL.replace("MadeUpToken", "Renewed1"), out=out, steps=1).findings
    assert again.id == first.id
