import math
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from playprobe.core.errors import InputError
from playprobe.formats.recordings import open_recording


@pytest.fixture
def read(tmp_path):
    def rows(columns, **hints):
        pq.write_table(pa.table(columns), tmp_path / "a.parquet", row_group_size=2)
        events = open_recording(tmp_path / "a.parquet", **hints).events()
        return [(at, {k: v if v == v else None for k, v in row.items()}) for at, _, row in events]

    return rows


def test_each_kind_of_column(read):
    rows = read(
        {
            "t": [0, 1, 2],
            "pose": [{"x": 1.5}, None, {"x": math.inf}],
            "q": [[1, 2], None, [3]],
            "mode": pa.array(["on", None, "off"]).dictionary_encode(),
            "ok": [True, False, None],
            "image": [b"", b"", b""],
        }
    )
    assert list(rows[0][1]) == ["t", "pose.x", "q[0]", "q[1]", "mode", "ok"]
    assert [list(row.values()) for _, row in rows] == [
        [0, 1.5, 1, 2, "on", True],
        [1, None, None, None, None, False],
        [2, math.inf, 3, None, "off", None],
    ]


@pytest.mark.parametrize(
    ("name", "times", "time_ns"),
    [
        ("time_ms", [0, 250], 250_000_000),
        ("timestamp", pa.array([0, 0.1], pa.float32()), 100_000_000),
        ("time", [1700000000.0, 1700000000.1], 1700000000_100000000),
        ("time", ["0:00:00", "0:00:01.5"], 1_500_000_000),
        ("index", [datetime(1970, 1, day, tzinfo=UTC) for day in (1, 2)], 86400 * 10**9),
    ],
)
def test_times(read, name, times, time_ns):
    assert read({"x": [1, 2], name: times})[1][0] == time_ns


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"time": [0, 2, 1]}, "row 3: time goes back"),
        ({"time": [0, None]}, "row 2: '' is not a time"),
        ({"time": [0, 20_000, 40_000]}, "--time-unit"),
        ({"frame": [0]}, "--time-column"),
        ({"time": []}, "no rows"),
    ],
)
def test_what_is_refused(read, columns, message):
    with pytest.raises(InputError, match=message):
        read(columns)


def test_a_file_that_is_cut_short(read, tmp_path):
    read({"time": [0]})
    (path := tmp_path / "a.parquet").write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged or cut short"):
        open_recording(path)
