"""Small levels for tests, drawn or generated."""

from hypothesis import strategies as st

from playprobe.formats.level import parse_level
from playprobe.worlds.lab import LabOptions
from playprobe.worlds.lab.world import LabWorld

CELLS = {"#": "w", ".": "f", " ": "", "@": "f:a^p", "*": "f:dhf", "!": "f:g^Finish"}


def drawn(picture, *links, walls=2, **cells):
    """A level's text. A digit is a button, and a capital a door in a wall that runs down."""
    rows = [line.strip() for line in picture.strip().splitlines()]

    def cell(mark):
        door_or_button = f"f:b^b{mark}" if mark.isdigit() else f"f:d>w^d{mark}"
        return (CELLS | cells).get(mark, door_or_button)

    ground = "\n".join(",".join(map(cell, row)) for row in rows)
    upper = "\n".join(",".join("w" * (mark == "#") for mark in row) for row in rows)
    return "".join(f"{link}\n" for link in links) + f"|{ground}\n" + f"|{upper}\n" * (walls - 1)


def world_of(text, **options):
    world = LabWorld(parse_level(text, "level.csv"), LabOptions(**options))
    world.reset(0)
    return world


@st.composite
def mazes(draw):
    """Two rows of rooms, with doors that start open or shut and any wiring at all."""
    width = draw(st.integers(1, 3))
    grid = [["w"] * (4 * width + 1) for _ in range(9)]
    rooms = [(4 * column + 2, 4 * row + 2) for row in range(2) for column in range(width)]
    doors, buttons = [], []
    for x, z in rooms:
        for row in grid[z - 1 : z + 2]:
            row[x - 1 : x + 2] = "fff"
        for dx, dz, facing in ((2, 0, "w"), (0, 2, "n")):
            if (x + 2 * dx, z + 2 * dz) in rooms and (door := draw(st.sampled_from(DOORWAYS))):
                doors.append(f"d{len(doors)}")
                grid[z + dz][x + dx] = f"f:{door}>{facing}^{doors[-1]}"
        for dx in (-1, 1)[: draw(st.integers(not buttons, 2))]:
            buttons.append(f"b{len(buttons)}")
            grid[z - 1][x + dx] = f"f:b^{buttons[-1]}"
    grid[2][2] = "f:a^p"
    targets = st.lists(st.sampled_from(doors), max_size=3, unique=True) if doors else st.just([])
    table = "".join(",".join([button, *draw(targets)]) + "\n" for button in buttons)
    ground = "\n".join(",".join(row) for row in grid)
    upper = "\n".join(",".join("w" * (cell == "w") for cell in row) for row in grid)
    return f"{table}|{ground}\n|{upper}\n"


DOORWAYS = ["d", "d", "d", "od", ""]
