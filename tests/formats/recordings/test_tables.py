import csv
import io
import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.errors import InputError
from playprobe.formats.recordings import base, layout, open_recording
from playprobe.formats.recordings.times import UNITS, parse_time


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
