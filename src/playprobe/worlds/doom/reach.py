"""Which line the use button would hit."""

import math

from playprobe.worlds.doom.chart import Chart, Line, Spot
from playprobe.worlds.doom.ground import USE_RANGE, Ground

_OFF_THE_ENDS = 4


def aim_at(lines: list[Line], spot: Spot, chart: Chart, ground: Ground) -> tuple[Line, Spot] | None:
    """One of the lines, and the spot on it to face, if a use from here gets through to it."""

    def is_in_the_way(other: Line) -> bool:
        takes_the_use = other.special and other.special.used and other.locate(spot)[1] > 0
        return other not in lines and bool(takes_the_use or ground.opening(other) <= 0)

    for line in lines:
        share, ahead = line.locate(spot)
        margin = min(0.5, _OFF_THE_ENDS / line.length)
        for aim in (line.at(min(max(share, margin), 1 - margin)), line.at(0.5)):
            is_near = ahead > 1 and math.dist(spot, aim) <= USE_RANGE
            if is_near and not any(map(is_in_the_way, chart.crossed(spot, aim))):
                return line, aim
    return None
