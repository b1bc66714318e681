"""Small AR apps for the tests."""

import shutil
from pathlib import Path

from tests.worlds.webxr.apps import ROOT, THREE_PAGE

GAME = ROOT / "examples/ar"
PAGES = Path(__file__).parent / "pages"
ROOMS = ("living_room", "meeting_room", "music_room", "office_large", "office_small")


def ar_page(folder, script):
    shutil.copy(PAGES / "kit.js", folder)
    (folder / "index.html").write_text(THREE_PAGE % ("", script))
    return folder


def placed(world):
    return [entity.properties for entity in world.truth() if entity.kind == "placed"]
