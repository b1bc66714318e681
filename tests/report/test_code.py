from playprobe.report.code import File, by_file
from playprobe.report.terminal import summary
from playprobe.session.coverage import measure_code
from tests.report.results import PLAYED, written


def test_missed_code_is_grouped_by_file_and_lines_become_ranges():
    items = ["b.js:9:2 on a: b", "a.js:1", "a.js:2", "a.js:3", "a.js:7", "no place"]
    assert by_file(items) == [
        File("a.js", 4, ["1-3", "7"], is_cut=False),
        File("b.js", 1, ["9:2 on a: b"], is_cut=False),
        File("", 1, ["no place"], is_cut=False),
    ]


def test_thousands_of_missed_lines_stay_readable(tmp_path, visit):
    lines = {f"src/part{n % 200}.js:{n // 200}": n % 600 < 200 for n in range(60_000)}
    handlers = {f"<b>.js:{n}:1 on click": False for n in range(1, 1001)}
    coverage = measure_code({"handlers": handlers, "lines": lines})
    result = written(tmp_path, coverage=coverage, **PLAYED)

    said = summary(result, [], tmp_path).plain
    assert "20,000 of 60,000, 40,000 missed" in said
    assert "Never ran: <b>.js:1:1 on click" in said
    assert len(said.splitlines()) < 20
    assert (tmp_path / "report.html").stat().st_size < 400_000
    section = visit(tmp_path).locator("#coverage")
    assert section.get_by_text("<b>.js").is_visible()
    assert section.bounding_box()["height"] < 700
