"""A water heater as a Gymnasium environment, with three planted bugs. `fixed=true` mends them."""

import gymnasium
import numpy as np
from gymnasium import spaces

SHUT, FILL, DRAIN, FLUSH = range(4)


class Tank(gymnasium.Env):
    dt = 1.0
    action_space = spaces.Dict(valve=spaces.Discrete(4), heater=spaces.Box(0, 1, ()))
    observation_space = spaces.Dict(litres=spaces.Box(0, 100, ()), degrees=spaces.Box(0, 100, ()))

    def __init__(self, fixed=False):
        self.fixed = fixed

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.litres, self.degrees = 40, 20.0
        return self.observe(), {}

    def step(self, action):
        if action["valve"] == FILL:
            self.fill()
        elif action["valve"] == DRAIN:
            self.litres = max(0, self.litres - 1)
        elif action["valve"] == FLUSH:
            self.flush()
        self.heat(float(action["heater"]))
        return self.observe(), -abs(self.degrees - 60) / 100, False, False, {}

    def fill(self):
        # Bug: the inlet shuts only once the tank is past full.
        if self.litres + 3 * self.fixed <= 100:
            self.litres += 3

    def flush(self):
        # Bug: the warning for a hot flush is misspelt.
        if self.degrees > 70 and not self.fixed:
            self.warn_of_scalding()
        self.litres = max(0, self.litres - 5)

    def heat(self, power):
        # Bug: the thermostat's sensor is above the water in a tank that is nearly empty.
        is_sensed = self.litres >= 10 or self.fixed
        if self.degrees < 75 or not is_sensed:
            self.degrees += 2 * power
        self.degrees = min(100.0, self.degrees - (self.degrees - 20) / 100)

    def observe(self):
        return {"litres": np.float32(self.litres), "degrees": np.float32(self.degrees)}


gymnasium.register("Tank-v0", entry_point=Tank, max_episode_steps=200)
