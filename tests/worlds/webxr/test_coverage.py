"""Code coverage: source maps, the browser's counts, and what is found in the text."""

import string
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.worlds.webxr.counts import Counts
from playprobe.worlds.webxr.script import Script
from playprobe.worlds.webxr.source_map import Origin, SourceMap
from tests.worlds.webxr.apps import buttons, three_page

DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
SOURCES, NAMES, WIDTH = ["a.js", "b.js", "c.js"], ["open", "shut"], 40

SHOP = """\
// Counted in UTF-16: 🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒🛒
function pay(coins) {
  if (coins > 1) {
    return "change";
  }
  return coins ? "thanks" : "sorry";
}
function refund() {
  return [1].map((coin) => -coin);
}
addEventListener("offline", refund);
"""


def spelled(number):
    bits, text = 2 * abs(number) + (number < 0), ""
    while bits > 31:
        text, bits = text + DIGITS[32 + bits % 32], bits // 32
    return text + DIGITS[bits]


places = st.tuples(st.integers(0, 2), st.integers(0, 10**6), st.integers(0, 2000))
origins = st.just(()) | places | st.builds(lambda at, name: (*at, name), places, st.integers(0, 1))


@given(st.lists(st.dictionaries(st.integers(0, WIDTH - 1), origins), min_size=1, max_size=4))
def test_source_maps_agree_with_the_segments_that_they_spell(lines):
    last, texts, expected = [0] * 4, [], []
    for line in lines:
        segments, start, origin = [], 0, ()
        for column in range(WIDTH):
            if column in line:
                origin = line[column]
                moves = [column - start, *(now - last[i] for i, now in enumerate(origin))]
                segments.append("".join(map(spelled, moves)))
                start, last[: len(origin)] = column, origin
            name = NAMES[origin[3]] if origin[3:] and column in line else ""
            expected.append(Origin(SOURCES[origin[0]], *origin[1:3], name) if origin else None)
        texts.append(",".join(segments))
    document = {"sources": SOURCES, "names": NAMES, "mappings": ";".join(texts)}
    source_map = SourceMap(document, list(accumulate([WIDTH] * len(lines), initial=0)))

    assert [source_map.origin(offset) for offset in range(len(expected))] == expected
    inside = {at for span in source_map.stretches("b.js".__eq__) for at in range(*span)}
    assert inside == {at for at, each in enumerate(expected) if each and each.path == "b.js"}


@pytest.mark.parametrize(
    "document", [[1], {"sections": []}, {"sources": [], "mappings": "AAAA;;;;AACA"}]
)
def test_a_script_whose_map_cannot_be_read_is_counted_as_it_stands(document):
    lines = Script("app.js", "go();\nstop();", 0, document).items("lines")
    assert sorted(item[:2] for item, _ in lines) == [("app.js", 1), ("app.js", 2)]


@st.composite
def blocks(draw, start=0, end=30):
    """Ranges that nest, each before those inside it."""
    found = [{"startOffset": start, "endOffset": end, "count": draw(st.integers(0, 3))}]
    cuts = sorted(draw(st.sets(st.integers(start + 1, end), max_size=4)))
    for inner in zip(cuts[::2], cuts[1::2], strict=False):
        found += draw(blocks(*inner))
    return found


@given(st.lists(blocks(), max_size=3))
def test_counts_add_up_the_innermost_ranges_of_each_reading(readings):
    expected = np.zeros(30, dtype=int)
    for ranges in readings:
        painted = np.zeros(30, dtype=int)
        for each in ranges:
            painted[each["startOffset"] : each["endOffset"]] = each["count"]
        expected += painted
    counts = Counts({"functionName": "f", "ranges": ranges} for ranges in readings)
    assert counts.at(np.arange(30)[::-1]).tolist() == expected[::-1].tolist()


@pytest.mark.parametrize(
    ("source", "labels"),
    [
        ("el.addEventListener('click', () => {});", ["on click"]),
        ("class A { open() {} shut() {} go() { el.on('x', this.open.bind(this)); } }", ["open"]),
        ("button.onclick = () => {};", ["onclick"]),
        ("h('mesh', { onPointerOver: () => {}, ref: () => {} });", ["onPointerOver"]),
        ("register('door', { events: { click() {} }, init() {} });", ["click"]),
        ("button.onPointerUpObservable.add(() => {});", ["onPointerUp"]),
        ("actions.registerAction(new Xy(1, () => {}));", ["on an event"]),
        ("function wire(a, b) { a.on('x', b); } wire(() => {}, function lift() {});", ["lift"]),
        ("list.map((each) => each); setTimeout(function online() {});", []),
    ],
)
def test_handlers_are_told_by_how_they_are_registered(source, labels):
    assert [item.label for item, _ in Script("a.js", source, 0, None).items("handlers")] == labels


def test_inline_scripts_and_plain_files_over_two_loads(launch, tmp_path):
    script = buttons(till="pay(window.coins = (window.coins ?? 0) + 1);", idle="\nrefund();")
    page = three_page(tmp_path, script, html='<script src="shop.js"></script>')
    (page / "shop.js").write_text(SHOP, encoding="utf-8-sig", newline="\r\n")
    html = (page / "index.html").read_text()
    (page / "index.html").write_text(html, newline="\r\n")
    tester = launch(page)

    def missed(measure, file="shop.js"):
        items = tester.world.code_coverage()[measure].items()
        return [name[len(file) + 1 :] for name, ran in items if name.startswith(file) and not ran]

    assert tester.use("till")
    assert tester.now.novelty == 3
    assert missed("handlers") == ["8:1 refund"]
    assert missed("functions") == ["8:1 refund", "9:18 (anonymous)"]
    assert missed("lines") == ["4", "9"]
    assert missed("branches") == ["4:5 never entered", "6:29 never entered"]
    assert missed("lines", "index.html") == [str(html.partition("refund")[0].count("\n") + 1)]

    tester.world.reset(0)
    for _ in range(2):
        assert tester.use("till")
        assert tester.now.novelty == 0
    assert missed("lines") == ["9"]
    assert missed("branches") == ["6:29 never entered"]


TILL = """\
let sold = 0;
function sell(items) {
  for (let i = 0; i < items; i++) {
    sold += 1;
  }
  if (sold > 99) return "rich";
  return "poor";
}
"""


def test_blocks_are_told_when_they_first_run_in_an_episode_and_tallies_when_they_double(
    launch, tmp_path
):
    page = three_page(tmp_path, buttons(till="sell(1);"), html='<script src="till.js"></script>')
    (page / "till.js").write_text(TILL)
    tester = launch(page)
    coverage = tester.world._app.coverage

    def ran_by_a_use():
        assert tester.use("till")
        ran = tester.world._screens.now.ran
        return {name: count for name, count in ran.items() if "till.js" in name}

    first = {"till.js:2 sell": 1, "till.js:3": 1, "till.js:4": 1, "till.js:7": 1}
    assert coverage.unreached()["till.js"] == 5
    assert [ran_by_a_use() for _ in range(4)] == [first, {"till.js:4": 2}, {}, {"till.js:4": 4}]
    tester.world.reset(0)
    assert coverage.unreached()["till.js"] == 1
    assert ran_by_a_use() == first


QUIET = """\
function load(save) {
  window.tries = 1;
  save.level.start();
  window.loaded = true;
}
function begin(save) {
  try {
    load(save);
    window.begun = true;
  } catch {}
  try {
    window.sound = 1;
    save.volume.set();
    window.loud = true;
  } catch (error) {
    if (save.logs) console.error(error);
  }
}
begin({});
"""


def test_what_a_silently_caught_error_skips_has_not_run(page, tmp_path):
    (tmp_path / "quiet.js").write_text(QUIET)
    mends = "begin({ logs: true, level: { start() {} } })"
    tester = page(f'<script src="quiet.js"></script><button onclick="{mends}">Mend</button>')

    def missed():
        return [name for name, ran in tester.world.code_coverage()["lines"].items() if not ran]

    for _ in range(2):
        tester.world.reset(0)
        assert missed() == ["quiet.js:4", "quiet.js:9", "quiet.js:14"]
    tester.click(*tester.widgets)
    assert missed() == ["quiet.js:14"]


EVENTS = """\
function emit(listener) { try { listener(); } catch (error) {} }
function check(value) { if (!value) throw new Error("No value"); }
"""
SWALLOWED = {
    "by a library": "emit(() => {\nwindow.save.level = 1;\nSKIPPED;\n});\nRAN;",
    "by .catch": "Promise.resolve().then(() => {\nwindow.save.go();\nSKIPPED;\n}).catch(() => {});",
    "of a parser": "(async () => {\nJSON.parse('{');\nSKIPPED;\n})().then(null, Boolean);\nRAN;",
    "of a library": "new Promise(() => {\ncheck();\nSKIPPED;\n}).catch(Boolean);\nRAN;",
    "by await": "const load = async () => {\nawait 0;\nwindow.save.go();\nSKIPPED;\n};\n"
    "(async () => { try { await load(); } catch {} })();\nRAN;",
    "by onerror": "onerror = () => true;\nsetTimeout(() => {\ncheck();\nSKIPPED;\n});\nRAN;",
    "of the DOM": "(async () => {\natob('*');\nSKIPPED;\n})().catch(Boolean);\nRAN;",
    "of a text": "const no = () => { throw 'no'; };\n"
    "Promise.resolve().then(() => {\nno();\nSKIPPED;\n}).catch(Boolean);\nRAN;",
    "never thrown": "new Promise((_, no) => {\nno(new Error());\nRAN;\n}).catch(() => {});\nRAN;",
}


def test_code_after_a_swallowed_error_never_counts_as_run(page, tmp_path):
    (tmp_path / "events.min.js").write_text(EVENTS)
    cases = [f"function case{n}() {{\n{code}\n}}" for n, code in enumerate(SWALLOWED.values())]
    lines = "\n".join(["const RAN = 1, SKIPPED = 0;", *cases]).split("\n")
    (tmp_path / "app.js").write_text("\n".join(lines))
    html = "".join(f'<button onclick="case{n}()">{why}</button>' for n, why in enumerate(SWALLOWED))
    tester = page(f'<script src="events.min.js"></script><script src="app.js"></script>{html}')

    def have_run(word):
        ran = tester.world.code_coverage()["lines"]
        return [ran[f"app.js:{n}"] for n, line in enumerate(lines, 1) if line == f"{word};"]

    for _ in range(2):
        for button in [*tester.widgets]:
            tester.click(button)
            assert not any(have_run("SKIPPED")), button
    assert all(have_run("RAN"))


def test_neither_the_first_start_nor_a_catch_that_was_harmless_hides_a_skip(page, tmp_path):
    (tmp_path / "events.min.js").write_text(EVENTS)
    (tmp_path / "app.js").write_text("function late() {\nwindow.save.go();\nwindow.a = 1;\n}")
    (tmp_path / "start.js").write_text("try {\nwindow.save.go();\nwindow.b = 1;\n} catch {}")
    scripts = "".join(
        f'<script src="{name}.js"></script>' for name in ("events.min", "app", "start")
    )
    buttons = '<button onclick="emit(check)">a</button><button onclick="emit(late)">b</button>'
    tester = page(scripts + buttons)

    def missed():
        return {line for line, ran in tester.world.code_coverage()["lines"].items() if not ran}

    assert "start.js:3" in missed()
    tester.world.reset(0)
    for name in "aaabb":
        tester.click(name)
        assert "app.js:3" in missed()
    assert missed() == {"app.js:3", "start.js:3"}
