from importlib.resources import files

import pytest
from playwright.sync_api import sync_playwright

import playprobe
from playprobe.worlds.webxr import find_browser

_PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


# Not for the whole session: its event loop would be in the way of other tests' own.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=find_browser(), args=flags)


@pytest.fixture
def visit(browser):
    """Open a folder's report. Any console message, error, dialog or request fails the test."""
    page, trouble = browser.new_page(viewport={"width": 1200, "height": 900}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, trouble.append)
    page.on("request", lambda each: each.is_navigation_request() or trouble.append(each))

    def open_report(folder):
        page.goto((folder / "report.html").as_uri())
        page.evaluate(_PAINTED)
        return page

    yield open_report
    page.close()
    assert trouble == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The output folder of the demo's level."""
    out = tmp_path_factory.mktemp("demo")
    playprobe.play(str(files("playprobe.worlds.lab") / "demo.csv"), out=out)
    return out
