import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.errors import InputError
from playprobe.formats.level import KINDS, MOST_LAYERS, parse_level, read_level
from playprobe.worlds.lab import KIND, LabOptions

CLEAN = "b1,d1\n|w,w,w,w,w\nw,f:a^p,f:b^b1,f:d>n^d1,w\n|w,w,w,w,w\n"


def test_every_published_level_has_the_counts_on_record(shared):
    with (shared / "levels" / "facts.tsv").open() as file:
        facts = list(csv.DictReader(file, delimiter="\t"))
    assert len(facts) > 150
    for fact in facts:
        path = shared / "levels" / fact["file"]
        level = read_level(path)
        buttons, doors = (level.of_kind(kind) for kind in ("button", "door"))
        wired = {(b.id, d.id) for b in buttons for d in doors}.intersection(level.links)
        counts = [len(buttons), len(doors), len(wired), len(level.of_kind("agent")), level.layers]
        columns = ["buttons", "doors", "links", "agents", "floors"]
        assert counts == [int(fact[column]) for column in columns], fact["file"]
        keys = {warning.key.split()[0] for warning in level.warnings}
        assert ("dupid" in fact["notes"]) == ("repeated" in keys), fact["file"]
        assert "dangling" not in fact["notes"] or "dangling" in keys, fact["file"]


def test_every_published_level_opens_or_is_refused_clearly(shared):
    refused = []
    for path in sorted((shared / "levels").glob("*/*.csv")):
        try:
            assert KIND.open(str(path), LabOptions()).blueprint().places
        except InputError as error:
            refused.append(str(error))
    assert all("nothing to play" in message for message in refused)
    assert len(refused) <= 2, refused


things = st.tuples(st.sampled_from(sorted(set(KINDS) - {"cb"})), st.sampled_from("wsen"))
grids = st.lists(st.lists(st.lists(things, max_size=2), min_size=2, max_size=3), min_size=1)


@given(st.lists(grids, max_size=3))
def test_each_thing_stands_where_it_was_written(layers):
    layers = [[[[("a", "w")], []]], *layers]
    text = "".join(
        "|" + "".join(",".join(":".join(map(">".join, c)) for c in row) + "\n" for row in rows)
        for rows in layers
    )
    assert [(t.symbol, t.facing, t.cell) for t in parse_level(text, "x").things] == [
        (symbol, facing, (x, y, z))
        for y, rows in enumerate(layers)
        for z, row in enumerate(rows)
        for x, cell in enumerate(row)
        for symbol, facing in cell
    ]


@given(st.text('abdfw:^>#|,;"\n\r\0 ', max_size=60))
def test_any_text_gives_a_level_with_an_agent_or_a_clear_error(text):
    try:
        assert parse_level(text, "x.csv").of_kind("agent")
    except InputError as error:
        assert str(error).startswith("x.csv")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("w,", "W,").replace("f:", "F:"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("|", "\n"),
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    ],
)
def test_a_level_reads_the_same_however_it_was_saved(saved, tmp_path):
    (tmp_path / "x.csv").write_bytes(saved.encode())
    level, clean = read_level(tmp_path / "x.csv"), parse_level(CLEAN, "x.csv")
    assert [t._replace(row=0) for t in level.things] == [t._replace(row=0) for t in clean.things]
    assert (level.links, level.warnings) == ([("b1", "d1")], [])


def test_dangling_links_and_repeated_ids_are_warnings_with_their_row():
    level = parse_level("b1,door\nb1,dor\n|f:a^p,f:b^b1,f:d^door\nf:b^b1\n", "x.csv")
    repeated, dangling = (warning.message for warning in level.warnings)
    assert repeated.startswith("x.csv, row 4: the id 'b1' is already used in row 3")
    assert dangling.startswith("x.csv, row 2:") and "Did you mean 'door'?" in dangling
    assert level.links == [("b1", "door")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to play"),
        ("time,speed\n0,1\n", "nothing to play"),
        ("|f:a^p,f:cb^red\n", "row 1, column 2: the colour button"),
        ("My level\nf:a^p,f\n|w,w\n", "row 2: cells of a layer stand in the link table"),
        ("|f:a^p\n" * (MOST_LAYERS + 1), "limit"),
        pytest.param("0.5,1.5\n" * 300_000, "500,000 things", id="a large table"),
    ],
)
def test_a_bad_level_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_level(text, "x.csv")
