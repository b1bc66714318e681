import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playprobe.core.errors import InputError
from playprobe.formats.recordings import open_recording

ARM = """HIERARCHY
ROOT Base
{
  OFFSET 0 0 0
  CHANNELS 4 Xposition Zrotation Xrotation Yrotation
  JOINT Elbow {
    OFFSET 1 2 3
    CHANNELS 1 Zrotation
    End Site
    {
      OFFSET 2 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.04
0 0 0 0 0
5 90 0 0 90
"""


def read(folder, text):
    path = folder / "arm.bvh"
    path.write_text(text)
    return list(open_recording(path).events())


def place(event, joint):
    return pytest.approx([event.data[f"{joint}.{axis}"] for axis in "xyz"], abs=1e-9)


def turned(point, axis, degrees):
    x, y, z = point
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return {
        "x": [x, cos * y - sin * z, sin * y + cos * z],
        "y": [cos * x + sin * z, y, cos * z - sin * x],
        "z": [cos * x - sin * y, sin * x + cos * y, z],
    }[axis]


def test_a_frame_has_its_channels_and_the_place_of_each_joint(tmp_path):
    rest, bent = read(tmp_path, ARM)
    assert (rest.time_ns, bent.time_ns, bent.data["Elbow.Zrotation"]) == (0, 40_000_000, 90)
    assert place(rest, "ElbowEnd") == [3, 2, 3]
    assert place(bent, "Elbow") == [3, 1, 3]
    assert place(bent, "ElbowEnd") == [1, 1, 3]


@given(st.lists(st.integers(-360, 360), min_size=4, max_size=4))
def test_rotations_apply_in_the_order_of_the_channels(tmp_path_factory, angles):
    text = ARM.replace("5 90 0 0 90", "0 {} {} {} {}".format(*angles))
    z, x, y, elbow = angles
    tip = [a + b for a, b in zip(turned([2, 0, 0], "z", elbow), [1, 2, 3], strict=True)]
    expected = turned(turned(turned(tip, "y", y), "x", x), "z", z)
    assert place(read(tmp_path_factory.getbasetemp(), text)[1], "ElbowEnd") == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("5 90 0 0 90\n", "", "announces 2 frames but holds 1"),
        ("0 0 90\n", "0", "line 19: 3 numbers for 5 channels"),
        ("5 90", "5 ninety", "line 19"),
        ("OFFSET 1 2 3", "OFFSET 1 2", "line 7"),
        ("Elbow", "Base", "line 6"),
        ("0.04", "0", "line 17: expected 'Frame Time:'"),
        (ARM[ARM.index("MOTION") :], "", "ends before MOTION"),
    ],
)
def test_a_broken_skeleton_is_refused(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, ARM.replace(old, new))
