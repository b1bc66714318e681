"""The files in samples/N were stored in version N of their formats. Never write them again."""

import json
import shutil
import tomllib
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner

import playprobe
from playprobe import Exit
from playprobe.cli.commands.schema import FORMATS
from playprobe.cli.main import cli

VERSIONS = sorted((Path(__file__).parent / "samples").iterdir())


@pytest.fixture(params=VERSIONS, ids=lambda folder: folder.name)
def samples(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "samples"))


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], each) for key, each in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("name", FORMATS)
def test_each_fits_its_schema_and_opens_whole(samples, name):
    schema = json.loads(CliRunner().invoke(cli, ["schema", name]).output)
    files = sorted(Path().rglob("findings/*" if name == "finding" else f"{name}.*"))
    assert files
    for file in files:
        data = (tomllib if file.suffix == ".toml" else json).loads(file.read_text())
        jsonschema.validate(data, schema)
        opened = FORMATS[name].model_validate(data)
        assert holds(opened.model_dump(mode="json", by_alias=True), data)


def test_each_can_still_be_used(samples):
    assert {playprobe.replay(file).exit for file in Path("findings").iterdir()} == {Exit.FAILED}
    assert playprobe.check("rules.toml", "trace.mcap", out="out").exit == Exit.FAILED
    assert playprobe.run_suite("suite.json", "level.csv", out="out").exit == Exit.PASSED
    again = playprobe.play("level.csv", out="out", baseline=".", options={"view_distance": 6})
    assert again.exit == Exit.PASSED
    for agent, options in {
        "scriptless": {"resume": "states.json"},
        "curiosity": {"table": "q-table.json"},
    }.items():
        briefly = {"out": "out", "steps": 100, "min_coverage": 0}
        assert playprobe.play("level.csv", agent=agent, options=options, **briefly).exit == 0
    assert CliRunner().invoke(cli, ["report", "."]).exit_code == Exit.FAILED
    assert "The gate stays shut" in Path("report.html").read_text()


@pytest.mark.xdist_group("torch")
def test_a_checkpoint_resumes(samples):
    options = {"resume": "checkpoint.npz", "layers": "4", "episode_steps": 20}
    site = shutil.copy("site.toml", "yard.site.toml")
    assert (
        playprobe.play(site, out="out", agent="qd-rl", options=options, steps=50).cost.steps == 50
    )
