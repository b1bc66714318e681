"""Small Doom maps for tests, drawn as text. A character is 64 units square."""

import struct
from typing import NamedTuple

SIDE = 64
DOOR, BLUE_DOOR, OPENER, LIFT, TELEPORT, EXIT = 1, 26, 103, 62, 97, 11
_THINGS = {"@": 1, "k": 5, "+": 2014, "m": 3001, "*": 14}
_NO_SIDE = 0xFFFF


class Area(NamedTuple):
    """A sector, and what the lines that lead into it do."""

    floor: int = 0
    ceiling: int = 256
    tag: int = 0
    special: int = 0
    acts_on: int = 0
    harm: int = 0
    secret: bool = False


def door(special=DOOR, **rest):
    return Area(ceiling=0, special=special, **rest)


def switch(special, acts_on=0):
    return Area(floor=256, special=special, acts_on=acts_on)


def write_wad(path, picture, name="MAP01", *, form="doom", **areas):
    """`#` is solid, a key of `areas` is that sector, and all else is floor or a thing on it.

    A capital stands for its small letter's sector, with the thing given by `A="+"`.
    """
    rows = [row.strip() for row in picture.strip().splitlines()]
    marks = {(x, -y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    sectors = {".": Area(), **{key: area for key, area in areas.items() if key.islower()}}
    numbers = {key: number for number, key in enumerate(sectors)}
    cells = {at: numbers.get(mark.lower(), 0) for at, mark in marks.items() if mark != "#"}
    things = [
        (x * SIDE + SIDE // 2, y * SIDE + SIDE // 2, _THINGS[areas.get(mark, mark)])
        for (x, y), mark in marks.items()
        if areas.get(mark, mark) in _THINGS
    ]
    built = list(sectors.values())
    lines = list(_lines(cells, built))
    lumps = {"doom": _binary, "hexen": _hexen, "udmf": _text}[form](things, lines, built)
    body, table = b"", b""
    for lump, data in {name: b"", **lumps}.items():
        table += struct.pack("<ii8s", 12 + len(body), len(data), lump.encode())
        body += data
    path.write_bytes(struct.pack("<4sii", b"PWAD", len(table) // 16, 12 + len(body)) + body + table)
    return path


def _lines(cells, sectors):
    """Each runs clockwise round its front cell, which is the one that does less."""
    for (x, y), front in cells.items():
        corners = [(x, y), (x, y + 1), (x + 1, y + 1), (x + 1, y), (x, y)]
        for index, beyond in enumerate([(x - 1, y), (x, y + 1), (x + 1, y), (x, y - 1)]):
            back = cells.get(beyond)
            if back is None or (sectors[front].special, front) < (sectors[back].special, back):
                ends = [(a * SIDE, b * SIDE) for a, b in corners[index : index + 2]]
                yield *ends, front, back, Area() if back is None else sectors[back]


def _binary(things, lines, sectors):
    vertices, sides, linedefs = {}, [], b""
    for start, end, front, back, area in lines:
        ends = (vertices.setdefault(each, len(vertices)) for each in (start, end))
        flags, other = (1, _NO_SIDE) if back is None else (4 + 32 * area.secret, len(sides) + 1)
        linedefs += struct.pack("<7H", *ends, flags, area.special, area.acts_on, len(sides), other)
        middle = b"STARTAN2" if back is None else b"-"
        sides += [
            struct.pack("<hh8s8s8sH", 0, 0, b"BIGDOOR2", b"SUPPORT2", middle, sector)
            for sector in (front, back)
            if sector is not None
        ]
    return {
        "THINGS": b"".join(struct.pack("<5h", x, y, 0, kind, 7) for x, y, kind in things),
        "LINEDEFS": linedefs,
        "SIDEDEFS": b"".join(sides),
        "VERTEXES": b"".join(struct.pack("<2h", *each) for each in vertices),
        **dict.fromkeys(("SEGS", "SSECTORS", "NODES"), b""),
        "SECTORS": b"".join(
            struct.pack("<hh8s8s3h", a.floor, a.ceiling, b"FLAT1", b"FLAT1", 192, a.harm, a.tag)
            for a in sectors
        ),
    }


def _hexen(things, lines, sectors):
    """For doors and exits alone. The flags say that a line is used, and may be again."""
    lumps = _binary(things, lines, sectors)
    specials = {0: (0, 0, 0, 0), DOOR: (12, 0, 16, 150), EXIT: (243, 0, 0, 0)}
    linedefs = [
        struct.pack("<3H4B2x2H", start, end, flags | 0x600, *specials[special], *sides)
        for start, end, flags, special, _, *sides in struct.iter_unpack("<7H", lumps["LINEDEFS"])
    ]
    return lumps | {
        "THINGS": b"".join(struct.pack("<2x2h4x2H6x", *each, 0x7E7) for each in things),
        "LINEDEFS": b"".join(linedefs),
        "BEHAVIOR": struct.pack("<4s3I", b"ACS", 8, 0, 0),
    }


def _text(things, lines, sectors):
    """UDMF with ZDoom's numbering, for doors and exits alone."""
    specials = {DOOR: "special=12;arg1=16;arg2=150;repeatspecial=true;", EXIT: "special=243;"}
    skills = "".join(f"skill{number}=true;" for number in range(1, 6))
    blocks, sides = ['namespace="zdoom";'], 0
    blocks += [
        f"thing{{x={x}.0;y={y}.0;type={kind};single=true;{skills}}}" for x, y, kind in things
    ]
    vertices = list(dict.fromkeys(end for line in lines for end in line[:2]))
    blocks += [f"vertex{{x={x}.0;y={y}.0;}}" for x, y in vertices]
    for start, end, front, back, area in lines:
        fields = f"v1={vertices.index(start)};v2={vertices.index(end)};sidefront={sides};"
        fields += "blocking=true;" if back is None else f"twosided=true;sideback={sides + 1};"
        fields += f"{specials[area.special]}playeruse=true;" if area.special else ""
        blocks.append(f"linedef{{{fields}}}")
        for sector in {front, back} - {None} if back is None else (front, back):
            blocks.append(f'sidedef{{sector={sector};texturetop="BIGDOOR2";}}')
            sides += 1
    flats = 'texturefloor="FLAT1";textureceiling="FLAT1";'
    blocks += [
        f"sector{{heightfloor={a.floor};heightceiling={a.ceiling};{flats}}}" for a in sectors
    ]
    return {"TEXTMAP": "\n".join(blocks).encode(), "ENDMAP": b""}
