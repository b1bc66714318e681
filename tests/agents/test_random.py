import playprobe
from tests.levels import drawn

PICTURE = """
    ###########
    #1..#....2#
    #.@.A.....#
    #...#.....#
    ###########
"""


def play(folder, picture=PICTURE, seed=0, **settings):
    (folder / "level.csv").write_text(drawn(picture, "b1,dA"))
    return playprobe.play(folder / "level.csv", out=folder, agent="random", seed=seed, **settings)


def test_it_comes_to_use_everything_and_claims_nothing(tmp_path):
    result = play(tmp_path, steps=3000)
    assert result.ended == "budget"
    assert result.coverage["interactables"].covered == 2
    assert not result.links and not result.findings


def test_a_button_in_reach_that_it_has_never_seen_is_left_alone(shared, tmp_path):
    level = shared / "levels/evombt/buttons_doors_1.csv"
    assert playprobe.play(level, out=tmp_path, agent="random", steps=600).ended == "budget"


def test_one_seed_gives_one_run(tmp_path):
    first, again, other = (play(tmp_path, seed=seed, steps=600).progress for seed in (1, 1, 2))
    assert first == again != other


def test_what_it_runs_into_is_shrunk_to_the_uses_that_matter(tmp_path):
    rules = tmp_path / "rules.toml"
    rules.write_text('[[rules]]\nname = "Stays shut"\nrequire = "not dA.open"\n')
    (finding,) = play(tmp_path, steps=1000, rules=rules).findings
    assert finding.interactions == 1
