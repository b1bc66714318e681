"""Puts what the agents of a team did side by side into one plan, in which they take turns."""

from collections.abc import Callable, Mapping, Sequence

from playprobe.core.geometry import Point
from playprobe.session.session import Session
from playprobe.skills.plan import Call, GoTo, by

Plans = Callable[[], Mapping[str, Sequence[Call]]]


class TeamPlan:
    """A use may shut the way that a mate has come, so each use notes where the others stood."""

    def __init__(self, session: Session, plans: Plans) -> None:
        self.plans = plans
        self._session = session
        self._calls: list[Call] = []
        self._entered: dict[str, list[Call]] = {}
        """The calls of each that are in the plan."""
        self._places: dict[str, Point | None] = {}
        """Where the plan leaves each, if that is known."""

    @property
    def plan(self) -> list[Call]:
        """It ends with a use that was just made, or else with the calls under way."""
        views, plans = self._session.views, self.plans()
        if any(view.used for view in views.values()):
            return list(self._calls)
        names = sorted(self._entered, key=lambda name: not views[name].alive)
        under_way = (by(n, call) for n in names for call in plans[n][len(self._entered[n]) :])
        return [*self._calls, *under_way]

    def update(self) -> None:
        """Take in the last step or reset."""
        views = self._session.views
        if not self._session.actions:
            self._calls, self._entered = [], {name: [] for name in views}
            self._places = {name: view.place for name, view in views.items()}
            return
        plans = self.plans()
        for name in views:
            self._enter(name, plans[name], len(plans[name]) - 1)
        if users := [name for name, view in views.items() if view.used]:
            for name, view in views.items():
                if name not in users and view.place not in (None, self._places[name]):
                    self._calls.append(by(name, GoTo(position=view.place)))
            for name in users:
                self._enter(name, plans[name], len(plans[name]), together=name != users[0])
            self._places = {name: view.place for name, view in views.items()}

    def _enter(self, name: str, plan: Sequence[Call], end: int, *, together: bool = False) -> None:
        entered = self._entered[name]
        # A call that fails after its use is taken back by the player.
        while entered and (len(entered) > len(plan) or entered[-1] is not plan[len(entered) - 1]):
            entered.pop()
        for call in plan[len(entered) : max(end, 0)]:
            entered.append(call)
            self._calls.append(by(name, call, together=together))
            self._places[name] = None
