import json

from playprobe import replay


def test_each_planted_bug_is_found_and_its_replay_passes_once_fixed(playprobe, tmp_path):
    done = playprobe("demo")
    assert (done.returncode, "found 5 of the 5 bugs" in done.stdout) == (0, True)
    out = tmp_path / "playprobe-out"
    files = [out / f["replay"] for f in json.loads((out / "result.json").read_text())["findings"]]
    assert [replay(file).exit for file in files] == [1] * 5

    level = out / "playprobe-demo.csv"
    fixed = level.read_text().replace("store_dor", "store_door\nvault_button,store_door")
    level.write_text(fixed.replace("w,f,f,,f", "w,f,f,f,f").replace("f:t,f:t,f:t", "f,f,f"))
    retests = {file.name: replay(file).exit for file in files}
    assert set(retests.values()) == {0}, retests
