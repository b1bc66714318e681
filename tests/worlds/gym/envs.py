"""Small environments with bugs to order."""

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv


class Counter(gymnasium.Env):
    """Action 1 counts up, and 0 starts again."""

    action_space = spaces.Discrete(2)
    observation_space = spaces.Tuple((spaces.Box(0, 9, (2,)), spaces.Discrete(2)))

    def __init__(self, bug="", at=3):
        self.bug, self.at = bug, at

    def reset(self, *, seed=None, options=None):
        if self.bug == "reset":
            raise RuntimeError("no level")
        if self.bug == "old":
            return np.zeros(2)
        self.count = self.steps = 0
        return (np.array([0, -(self.bug == "start")], np.float32), 0), {}

    def step(self, action):
        self.count, self.steps = (self.count + 1) * action, self.steps + 1
        bug = self.bug if self.count == self.at else ""
        if bug == "raise":
            raise ValueError("too many")
        while bug == "loop":
            pass
        if bug == "exit":
            raise SystemExit(0)
        first = np.array([self.count, {"nan": np.nan, "high": 10}.get(bug, 0)], np.float32)
        observation = first[:1] if bug == "shape" else first, 2 if bug == "choice" else 0
        reward = np.inf if bug == "reward" else 1
        return observation, reward, False, self.steps == 8, {"lives": {"left": 8 - self.steps}}


class Masked(Counter):
    """It refuses to count past 2, and says so as Stable-Baselines3 expects."""

    def action_masks(self):
        return [True, self.count < 2]


class Dial(gymnasium.Env):
    """Shows how far three knobs are from a setting that chance would never hit."""

    action_space = spaces.Box(-1, 1, (3,))
    observation_space = spaces.Box(0, np.inf, ())

    def reset(self, *, seed=None, options=None):
        self.knobs, self.steps = np.zeros(3), 0
        return np.float32(30), {}

    def step(self, action):
        self.knobs, self.steps = self.knobs + action, self.steps + 1
        gap = np.abs(self.knobs - (12, -7, 11)).sum()
        return np.float32(gap), 0, False, self.steps == 60, {}


class Bridge(ParallelEnv):
    """It breaks when both jump at once."""

    possible_agents = ("left", "right")

    def action_space(self, agent):
        return spaces.Discrete(3)

    observation_space = action_space

    def reset(self, seed=None, options=None):
        self.agents = list(self.possible_agents)
        return dict.fromkeys(self.agents, 0), {}

    def step(self, actions):
        if set(actions.values()) == {2}:
            raise RuntimeError("it broke")
        no = dict.fromkeys(self.agents, False)
        return actions, dict.fromkeys(self.agents, 0), no, no, {}


class Relay(Bridge):
    """`left` leaves first but is still observed, and `right` stays in `agents` when it is done."""

    def reset(self, seed=None, options=None):
        self.steps = 0
        return super().reset()

    def step(self, actions):
        self.agents, self.steps = ["right"], self.steps + 1
        ends = {agent: agent == "left" or self.steps == 2 for agent in actions}
        cuts = dict.fromkeys(actions, False)
        return dict.fromkeys(self.possible_agents, self.steps), cuts, ends, cuts, {}


class Cards(AECEnv):
    """Two take turns to draw one of four cards, and no card can be drawn twice."""

    possible_agents = ("a", "b")

    def action_space(self, agent):
        return spaces.Discrete(4, start=1)

    def observation_space(self, agent):
        return spaces.Dict(action_mask=spaces.MultiBinary(4))

    def reset(self, seed=None, options=None):
        self.agents, self.agent_selection = list(self.possible_agents), "a"
        self.left = [1, 2, 3, 4]
        self.rewards, self.infos = dict.fromkeys(self.agents, 0), {}
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)

    def observe(self, agent):
        return {"action_mask": np.isin([1, 2, 3, 4], self.left).astype(np.int8)}

    def step(self, action):
        agent = self.agent_selection
        if self.terminations[agent]:
            assert action is None
            self.agents.remove(agent)
        else:
            self.left.remove(action)
            self.rewards = dict.fromkeys(self.agents, 0) | {agent: action}
            self.terminations = dict.fromkeys(self.agents, not self.left)
        self.agent_selection = "b" if agent == "a" else "a"


def nothing():
    return 7
