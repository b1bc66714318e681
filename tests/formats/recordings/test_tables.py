import csv
import io
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playprobe.core.errors import InputError
from playprobe.formats.recordings import arrow_csv, base, layout, open_recording, table
from playprobe.formats.recordings.blocks import as_blocks, as_events
from playprobe.formats.recordings.times import UNITS, parse_time
from tests.oracle.helpers import jittered, rngs


@pytest.fixture
def read(tmp_path):
    def rows(text, *columns, name="run.csv", **hints):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        events = open_recording(path, **hints).events()
        return [(event.time_ns / 1e9, *(event.data[each] for each in columns)) for event in events]

    return rows


@pytest.mark.parametrize(
    "text",
    [
        "time,speed,mode\n0,0.25,idle\n0.5,1250.5,run\n",
        "\ufefftime,speed,mode\r\n0,0.25,idle\r\n0.5,1250.5,run",
        "time,speed,mode\r0,0.25,idle\r0.5,1250.5,run\r",
        "time\tspeed\tmode\n0\t0.25\tidle\n0.5\t1250.5\trun\n",
        "time   speed mode\n0  0.25 idle\n0.5 1250.5   run\n",
        "TIME;speed;mode\n0;0,25;idle\n0,5;1.250,5;run\n",
        "sep=;\ntime;speed;mode\n0;0.25;idle\n0.5;1250.5;run\n",
        '"time","speed","mode"\n"0","0.25","idle"\n"0.5","1,250.5","run"\n',
        "Run 7,,\nDate,2024-01-31,\n\ntime,speed,mode\n,,\n0,0.25,idle\n\n0.5,1250.5,run\n,,\n",
        "time , speed , mode,\n0 , 0.25 , idle,\n0.5 , 1250.5 , run,\n",
        "mode,speed,Time (ms)\nidle,0.25,0\nrun,1250.5,500\n",
        "time,speed,mode\nms,m/s,\n0,0.25,idle\n500,1250.5,run\n",
        "#timestamp [ns],speed,mode\n0,0.25,idle\n500000000,1250.5,run\n",
        "# time,speed,mode\n0,0.25,idle\n# paused, then\n0.5,1250.5,run\n",
        "%time,speed,mode\n0,0.25,idle\n500000000,1250.5,run\n",
        "time,speed,mode\n0,0.25,idle\ntime,speed,mode\n0.5,1250.5,run\n",
        "elapsedMs,speed,mode\n0,0.25,idle\n500,1250.5,run\n",
        "run,time,speed,mode\n#1,0:00:00,0.25,idle\n#2,0:00:00.5,1250.5,run\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert read(text, "speed", "mode") == [(0, 0.25, "idle"), (0.5, 1250.5, "run")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("time,x\n", "found no rows"),
        ("time,x,y\n0,1,2\n1,1", "line 3: 2 cells where the table has 3 columns"),
        ("time,x\n0,1\n1,1,5\n", "line 3: 3 cells"),
        ("time,x\n0,1\n2,1\n1,1\n", "line 4: time goes back from 2 to 1"),
        ("time,x\n0,1\n#REF!,9\n2,1\n", "line 3: '#REF!' is not a time"),
        ("time,x\n0,1\n1,1\nTotal,2\n", "line 4: 'Total' is not a time"),
        ("time,x\n0,1\n1,2\n2,1O\n", "line 4: '1O' in column 'x' is not a number"),
        ('time,x\n0,1\n1,2\n2,"3\n', "line 4.*quotation marks"),
        ("time,x,x\n0,1,2\n", "two columns are called 'x'"),
        ("frame,x\n0,1\n1,2\n", "--time-column"),
        ("time;x\n0;1,250\n1;2,500\n", "--decimal"),
        ("time;x\n" + "0;1\n" * 400 + "1;1,250\n", "--decimal"),
        ("time,x\n1700000000000,1\n", "--time-unit"),
        ("time,x\n45365.3541666667,1\n45365.3541782407,1\n", "--time-unit d"),
        ("time,x\n01/02/2024 08:30:00,1\n", "line 2: .* is not a time"),
        ("time,x\n0,1\n".encode("utf-16"), "Save the file as UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, "x")


def test_options_settle_what_the_table_leaves_open(read):
    assert read("frame,x\n500,1\n", "x", time_column="Frame", time_unit="ms") == [(0.5, 1)]
    assert read("time;x\n0;1,250\n", "x", decimal="comma") == [(0, 1.25)]
    assert read("time;x\n0;1,250\n", "x", decimal="point") == [(0, 1250)]
    assert read("7,0.5\n8,1.5\n", "x", columns=("x", "t")) == [(0.5, 7), (1.5, 8)]
    assert read("time,x\n0.25,1\n", time_unit="d") == [(6 * 3600,)]
    with pytest.raises(InputError, match="has 2 columns, but --columns names 3"):
        read("0,1\n", columns=("t", "x", "y"))
    with pytest.raises(InputError, match="Did you mean 'frame'"):
        read("frame,x\n0,1\n", time_column="fram")


def test_a_decimal_comma_far_down_the_file_settles_the_rows_above(read):
    rows = read("time;x\n" + "0;1\n" * 400 + "1;1,250\n2;0,5\n", "x")
    assert rows[-2:] == [(1, 1.25), (2, 0.5)]


def test_missing_values_are_unknown_unless_they_are_to_be_held(read):
    text = "time,x,on\n0,1,TRUE\n1,,false\n2,n/a,\n3,None,True\n4,#DIV/0!,\n"
    assert [x for _, x in read(text, "x")] == [1, None, None, None, None]
    assert [on for _, on in read(text, "on")] == [True, False, None, True, None]
    assert [x for _, x in read(text, "x", hold_empty=True)] == [1, 1, None, None, None]
    assert math.isnan(read("time,x\n0,NaN\n", "x")[0][1])
    assert read("time,held\n0,None\n1,cup\n", "held") == [(0, "None"), (1, "cup")]


def test_a_column_that_is_not_read_breaks_nothing(read):
    assert read("time,x,y,y\n0,1,2,2\n1,2,3,3\n2,3,oops,4\n", "x") == [(0, 1), (1, 2), (2, 3)]


def test_eight_bare_columns_are_a_tum_track(read):
    assert read("1.5 1 2 3 0 0 0 1\n", "tz", "qw", name="poses.txt") == [(1.5, 3, 1)]


def test_an_endless_line_is_refused(read, monkeypatch):
    monkeypatch.setattr(base, "LONGEST_LINE", 100)
    with pytest.raises(InputError, match="longer than the limit"):
        read("time,x\n0," + "1" * 200, "x")


def test_a_row_of_endless_cells_is_refused(read, monkeypatch):
    monkeypatch.setattr(layout, "MOST_COLUMNS", 2)
    assert read("time,x\n0,1\n", "x") == [(0, 1)]
    with pytest.raises(InputError, match="line 2: more than the limit of 2 columns"):
        read("time,x\n0,1,1,2\n", "x")


@pytest.mark.parametrize(
    ("text", "time_ns"),
    [
        ("1305031101.123456789", 1305031101_123456789),
        ("1.5e-3", 1_500_000),
        ("1970-01-02T00:00:00.25Z", 86400_250000000),
        ("1970-01-02 01:00:00+01:00", 86400_000000000),
        ("02.01.1970 00:00:01,5", 86401_500000000),
        ("1:00:01.5", 3601_500000000),
        ("1970-13-01 00:00:00", None),
        ("nan", None),
    ],
)
def test_times(text, time_ns):
    assert parse_time(text) == time_ns


@given(st.decimals(-(10**10), 10**10, places=12), st.sampled_from(sorted(UNITS.values())))
def test_a_time_is_exact_to_the_nearest_nanosecond(number, unit):
    assert abs(parse_time(str(number), unit) - Fraction(number) * unit) <= Fraction(1, 2)


@given(
    st.lists(
        st.tuples(st.floats(allow_nan=False), st.text('b,;"\t|# \n').map("w{}w".format)),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(",;\t|"),
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, rows, delimiter):
    text = io.StringIO()
    table = [("time", "x", "label"), *((time, *row) for time, row in enumerate(rows))]
    csv.writer(text, delimiter=delimiter).writerows(table)
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    events = open_recording(path, decimal="point").events()
    assert [(event.data["x"], event.data["label"]) for event in events] == rows


def timed(name, times):
    return f"{name},x\n" + "".join(f"{time},1\n" for time in times)


@pytest.mark.parametrize(
    "times",
    [
        range(31_000_000, 31_200_000, 20_000),
        range(1_500_000_000, 1_500_040_000, 4000),
        range(0, 200, 20),
        range(0, 1000, 2),
        [round(n * 16.667, 3) for n in range(10)],
    ],
)
def test_times_that_are_hardly_seconds_need_their_unit(read, times):
    with pytest.raises(InputError, match=r"apart.*--time-unit"):
        read(timed("timestamp", times))
    assert read(timed("timestamp", times), time_unit="us")[1] == (pytest.approx(times[1] / 1e6),)
    assert read(timed("seconds", times))[1] == (times[1],)


@pytest.mark.parametrize(
    ("times", "unit"),
    [
        (range(600), 1),
        ([0, 30, 45, 300], 1),
        (range(1_700_000_000, 1_700_003_000, 300), 1),
        (range(17 * 10**17, 17 * 10**17 + 10**8, 10**7), 1e9),
    ],
)
def test_times_whose_unit_is_plain(read, times, unit):
    assert read(timed("time", times))[1] == (pytest.approx(times[1] / unit, abs=1e-6),)


@pytest.mark.parametrize(
    "head",
    [
        "Frame,Time,Hand,,,Head,,\n,,X1,Y1,Z1,X2,Y2,Z2",
        "Frame,Time,Hand,,,Head\n,,x,y,z,x,y,z\n,s,mm,mm,mm,mm,mm,mm",
        "Frame,Time,Hand,Hand,Hand,Head,Head,Head\n,,X (m),Y (m),Z (m),X (m),Y (m),Z (m)",
        "Frame,Time,Hand,,,Head,,",
        "Trajectories\n,,Hand,,,Head,,\nFrame,Time,X,Y,Z,X,Y,Z\n,,mm,mm,mm,mm,mm,mm",
        ",Name,Hand,Hand,Hand,Head,Head,Head\n,ID,1,1,1,2,2,2\n"
        f",{',Position' * 6}\nFrame,Time (Seconds),X,Y,Z,X,Y,Z",
    ],
    ids=["axes below", "units too", "repeated", "no axes", "vicon", "motive"],
)
def test_three_columns_for_each_marker(read, head):
    text = f"{head}\n1,0.5,1,2,3,4,5,6\n2,1,7,8,9,,,\n"
    assert read(text, "Hand.x", "Hand.z", "Head.y") == [(0.5, 1, 3, 5), (1, 7, 9, None)]


@settings(max_examples=20)
@given(
    rngs, st.sampled_from([1, 30, 100]), st.sampled_from([1, 10**3, 10**6, 10**9]), st.booleans()
)
def test_markers_in_any_unit_of_time_are_read_rightly_or_refused(
    tmp_path_factory, rng, hertz, per_second, has_axes
):
    times = jittered(rng, hertz, start := rng.uniform(0, 500), start + 20 / hertz)
    points = rng.normal(size=(len(times), 6)).round(4)
    head = "Time,Hand,,,Head,," + "\n,X1,Y1,Z1,X2,Y2,Z2" * has_axes
    path = tmp_path_factory.mktemp("markers") / "run.csv"
    rows = np.column_stack([times * per_second, points])
    np.savetxt(path, rows, "%.6f", ",", header=head, comments="")
    names = [f"{marker}.{axis}" for marker in ("Hand", "Head") for axis in "xyz"]
    try:
        events = list(open_recording(path).events())
    except InputError as error:
        assert per_second > 1 and "--time-unit" in str(error)
    else:
        found = [[each.time_ns / 1e9, *(each.data[name] for name in names)] for each in events]
        assert np.array(found) == pytest.approx(np.column_stack([times, points]))


TRC = """PathFileType\t4\t(X/Y/Z)\twalk.trc
DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits
240\t240\t3\t2\tmm
Frame#\tTime\tHand\t\t\tHead
\t\tX1\tY1\tZ1\tX2\tY2\tZ2

1\t0.000\t1\t2\t3\t4\t5\t6\t
2\t0.004\t1\t2\t3
3\t0.008\t\t\t\t4\t5\t7
"""


def test_trc(read):
    rows = read(TRC, "Hand.y", "Head.z", name="walk.trc")
    assert rows == [(0, 2, 6), (0.004166667, 2, None), (0.008333333, None, 7)]
    with pytest.raises(InputError, match="announces 3 frames but holds 2"):
        read(TRC[: TRC.index("3\t0.008")], name="walk.trc")


def outcome(read_blocks):
    try:
        events = list(as_events(read_blocks()))
    except InputError as error:
        return str(error).partition(" goes back")[0]
    return [(at, {k: v if v == v else None for k, v in row.items()}) for at, _, row in events]


ODD_LINES = ["", "# 1,2,3", "time,x,word", ",,", "0,1,back", "9,1", 'T,1,"two\nlines"']
ODD_CELLS = ["", "NaN", "n/a", "None", "-inf", " 2 ", "1e3", "+4", '"5"', "true", "1O", ' "6"']


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 2),
            st.floats(-9, 9).map(str) | st.sampled_from(ODD_CELLS),
            st.sampled_from(["on", " off", '"a,b"', "TRUE", "", "7"]),
        ),
        max_size=12,
    ),
    st.dictionaries(st.integers(0, 30), st.sampled_from(ODD_LINES), max_size=1),
    st.sampled_from(["{}.125", "17000000{:02}.123456789", "2024-01-31T08:30:{:02}.25"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([["x", "word"], ["time"], []]),
)
def test_blocks_are_the_rows(tmp_path_factory, rows, odd, form, line_end, names):
    lines, time = ["time,x,word", *[f"{form.format(0)},1,on"] * 3], 0
    for number, (step, x, word) in enumerate(rows):
        time += step
        lines.append(odd.get(number, f"T,{x},{word}").replace("T,", f"{form.format(time)},"))
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_bytes(line_end.join(lines).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "SMALLEST_FOR_ARROW", 0)
        patch.setattr(arrow_csv, "PIECE", 60)
        quick, slow = open_recording(path), open_recording(path)
        expected = outcome(lambda: as_blocks(slow.events(), names))
        assert outcome(lambda: quick.blocks(names)) == expected
    assert quick.notes == slow.notes or isinstance(expected, str)


@pytest.mark.parametrize("row", ["{0}.5,{0},on", "17{0:08},5;{0},0;on", "{0}.5 {0} on"])
def test_a_plain_table_never_takes_the_slow_way(tmp_path, monkeypatch, row):
    head = "time,x,word".replace(",", row[-3])
    (path := tmp_path / "a.csv").write_text("\n".join([head, *map(row.format, range(20_000))]))
    recording = open_recording(path, time_unit="s")
    monkeypatch.setattr(recording, "_rows", None)
    ((times, columns),) = recording.blocks(["x", "word"])
    assert (times[-1] % 10**17, columns["x"][-1], columns["word"][-1]) == (
        19999_5 * 10**8,
        19999,
        "on",
    )
