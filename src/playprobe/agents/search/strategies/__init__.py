"""The ways to play on from a state. Each is one file, and the scheduler shares out the time."""

from playprobe.agents.search.strategies.approach import Approach
from playprobe.agents.search.strategies.attack import Attack
from playprobe.agents.search.strategies.axes import RandomAxes
from playprobe.agents.search.strategies.calibrate import Calibrate
from playprobe.agents.search.strategies.carry import Carry
from playprobe.agents.search.strategies.chord import Chord
from playprobe.agents.search.strategies.click import Click
from playprobe.agents.search.strategies.climb import Climb
from playprobe.agents.search.strategies.dismiss import Dismiss
from playprobe.agents.search.strategies.frontier import Frontier
from playprobe.agents.search.strategies.grab import Grab
from playprobe.agents.search.strategies.handle import Handle
from playprobe.agents.search.strategies.interrupt import Interrupt
from playprobe.agents.search.strategies.long_press import LongPress
from playprobe.agents.search.strategies.mash import Mash
from playprobe.agents.search.strategies.move_on import MoveOn
from playprobe.agents.search.strategies.pointing import Point
from playprobe.agents.search.strategies.repeat import Repeat
from playprobe.agents.search.strategies.run import Run
from playprobe.agents.search.strategies.scan import Scan
from playprobe.agents.search.strategies.session_events import SessionEvents
from playprobe.agents.search.strategies.shoot import Shoot
from playprobe.agents.search.strategies.strategy import Strategy
from playprobe.agents.search.strategies.teleport import Teleport
from playprobe.agents.search.strategies.typing import Type
from playprobe.agents.search.strategies.wait import Wait
from playprobe.agents.search.strategies.wave import Wave

STRATEGIES: tuple[type[Strategy], ...] = (
    Approach,
    Attack,
    RandomAxes,
    Calibrate,
    Carry,
    Chord,
    Click,
    Climb,
    Dismiss,
    Frontier,
    Grab,
    Handle,
    Interrupt,
    LongPress,
    Mash,
    MoveOn,
    Point,
    Repeat,
    Run,
    Scan,
    SessionEvents,
    Shoot,
    Teleport,
    Type,
    Wait,
    Wave,
)
