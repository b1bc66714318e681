"""The cell's hardware in MuJoCo: actuators to command and sensors to read."""

import math
from pathlib import Path
from random import Random

import mujoco
import numpy as np
from faults import Fault
from numpy.typing import NDArray

Vector = NDArray[np.float64]

TICK = 0.04
"""The seconds between two commands, and between two readings."""
ARM = tuple(f"arm_{number}" for number in range(1, 8))
PISTONS = ("piston_1", "piston_2")
FINGERS = ("finger_1", "finger_2")

_FOLDED = np.array([0.0, 0.55, 0.0, -2.5, 0.0, 1.95, 0.0])
_DOWNWARDS = np.array([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]])
_SLOT_HOLDS_NEWTONS = 20.0
_GAIN = 8.0
_DAMPING = 1e-3 * np.eye(6)


class Plant:
    def __init__(self, random: Random, fault: Fault) -> None:
        self.model = model = mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("cell.xml")))
        self.data = data = mujoco.MjData(model)
        self._arm_joints = [model.joint(name).qposadr[0] for name in ARM]
        self._arm_dofs = [model.joint(name).dofadr[0] for name in ARM]
        self._arm_motors = [model.actuator(name).id for name in ARM]
        if fault is Fault.STUCK_PISTONS:
            for name in PISTONS:
                model.actuator(name).forcerange = 0.0, 1e-3
        delivered_at = random.uniform(-1.2, -0.9), random.uniform(-0.08, -0.02)
        for name in ("fridge", "gasket"):
            data.joint(name).qpos[:2] += delivered_at
        data.qpos[self._arm_joints] = _FOLDED
        mujoco.mj_forward(model, data)

    @property
    def seconds(self) -> float:
        return float(self.data.time)

    @property
    def laser(self) -> float:
        """The metres to whatever is in the beam."""
        return float(self.data.sensor("laser").data[0])

    def joint(self, name: str) -> float:
        return float(self.data.joint(name).qpos[0])

    def position(self, site: str) -> Vector:
        return np.array(self.data.site(site).xpos)

    def command(self, value: float, *actuators: str) -> None:
        for name in actuators:
            self.data.actuator(name).ctrl = value

    def place(self, body_part: str, position: Vector) -> None:
        self.data.mocap_pos[self.model.body(body_part).mocapid] = position

    def drive_gripper(self, goal: Vector, speed: float) -> None:
        """Resolved-rate control. The gripper points down, and the spare joint keeps the posture."""
        site = self.data.site("gripper")
        velocity = _GAIN * (goal - site.xpos)
        velocity *= speed / max(speed, math.hypot(*velocity))
        full = np.empty((6, self.model.nv))
        mujoco.mj_jacSite(self.model, self.data, full[:3], full[3:], site.id)
        jacobian = full[:, self._arm_dofs]
        tilt = _DOWNWARDS @ site.xmat.reshape(3, 3).T
        spin = _GAIN * (tilt - tilt.T)[(2, 0, 1), (1, 2, 0)] / 2
        relax = _FOLDED - self.data.qpos[self._arm_joints]
        wanted = np.concatenate([velocity, spin]) - jacobian @ relax
        rates = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + _DAMPING, wanted)
        self.data.ctrl[self._arm_motors] = relax + rates

    def advance(self) -> None:
        self.data.joint("belt").qpos = 0.0  # The belt is endless: its surface moves, and it stays.
        mujoco.mj_step(self.model, self.data, round(TICK / self.model.opt.timestep))
        # The slot is the only equality constraint, so its force comes first.
        if math.hypot(*self.data.efc_force[:3]) > _SLOT_HOLDS_NEWTONS:
            self.data.eq_active[0] = False
