"""How a page gets into play. Its first load finds that out, and later ones go straight there."""

import re
from collections.abc import Iterable

from playprobe.worlds.webxr.journal import Json

_HEADSET_VIEWPORT = 640, 400
_DESKTOP_VIEWPORT = 1280, 800
_XR_TALK = re.compile(r"XR|VR|\bxr\b|immersive-")
_PROBLEMS = {
    "page": "it shows nothing that takes input. If it needs a build, give the built app",
    "outside": "it never started an XR session. If a button does that, add --set click=SELECTOR",
    "session": "it started an XR session but never drew in it",
    "startup": "its start-up script {problem}",
    "refused": "it requires {features}, which the headset emulator lacks",
}
_NEVER_IN_XR = (
    "The page never started an XR session, so only its flat side was played. If a button starts "
    "one, add --set click=SELECTOR. If there is none, add --set flat=true."
)


def problem_at(progress: Json) -> str:
    return _PROBLEMS[progress["stage"]].format_map(progress)


class Entrance:
    def __init__(self) -> None:
        self.is_known = False
        self.fallback: str | None = None
        """For a page that shows no scene: play starts once there is a `page`, or a `session`."""
        self._stuck_at: Json = {}
        self._missing_scripts: list[str] = []

    @property
    def viewport(self) -> tuple[int, int]:
        """A flat game is laid out for a desktop, and a small canvas is quicker."""
        return _DESKTOP_VIEWPORT if self.fallback == "page" else _HEADSET_VIEWPORT

    def fall_back(self, progress: Json, missing_scripts: list[str], *, has_faults: bool) -> bool:
        """Says whether there is something to play or to report, though no scene has shown."""
        stage = progress["stage"]
        if self.is_known or stage in ("startup", "refused"):
            return False
        if not has_faults and progress.get("isDeaf"):
            return False
        self.is_known, self._stuck_at, self._missing_scripts = True, progress, missing_scripts
        self.fallback = "session" if stage == "session" else "page"
        return True

    def doubts(self, own_code: Iterable[str], *, has_been_in_xr: bool) -> list[str]:
        doubts = [
            f"The page showed no scene, and {url} did not load. Add --set map={url}=FILE."
            for url in self._missing_scripts[:1]
        ]
        if self._stuck_at.get("isDark"):
            doubts.append("The page started an XR session but never drew in it.")
        # Some engines ask about headsets in every game.
        mentions = [bool(_XR_TALK.search(text)) for text in own_code] or [True]
        if self._stuck_at.get("stage") == "outside" and not has_been_in_xr and any(mentions):
            doubts.append(_NEVER_IN_XR)
        return doubts
