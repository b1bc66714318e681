"""Our own camera strategy."""

from playprobe.agents.agent import Request, Script
from playprobe.agents.camera.rig import CameraAgent
from playprobe.skills.touring import Touring


class Tour(CameraAgent):
    def play(self) -> Script:
        touring = Touring(self.player, self.rng, self.in_scope)
        sought: set[str] = set()
        self.player.searches = True
        while True:
            yield from touring.visit(self.untried, self.player.use_from_here)
            if not self.memory.now.alive:
                yield Request.RESET
            # Boxes overstate what they hide, and the map may be incomplete.
            elif name := next((name for name in self.targets() if name not in sought), None):
                sought.add(name)
                yield from self.player.use(name)
            elif not (yield from self.await_news()):
                return
