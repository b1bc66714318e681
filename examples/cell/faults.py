"""What can be wrong with the cell. Each acts on the machine or the worker, never on a signal."""

from enum import StrEnum, auto


class Fault(StrEnum):
    NONE = auto()
    STUCK_PISTONS = auto()
    """The paper's test 1: the pistons have no pressure."""
    SHUT_DOOR = auto()
    """Test 2: the worker does not open the door."""
    MISSED_GASKET = auto()
    """Test 3: the camera is out of true, so the gripper closes on air."""
    WRONG_SIDE = auto()
    """Test 4: the arm pulls the gasket towards the worker."""
    TOO_CLOSE = auto()
    """Test 5: it does that, and does not give way either."""
    NO_GUARD = auto()
    """The arm does not give way. A worker who keeps to the routine never finds out."""
