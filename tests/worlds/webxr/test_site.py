"""The file server gives a page its folder and what it links to, and finds a browser anywhere."""

from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from playprobe.worlds.webxr import find_browser
from playprobe.worlds.webxr.site import address_of

FILES = {
    ".git/config": "",
    "game/index.html": """<!-- Built from "../../src" -->
        <script type="importmap">{"imports": {"kit/": "../kit/"}}</script>
        <script src=../lib.js></script><script src="/js/shared.js"></script>
        <a-entity sound="src: url(../audio/bell.ogg); loop: true"></a-entity>
        <script>
          // See "../server/main.js".
          fetch("../levels.json"); fetch("/deploy/hosts.json"); fetch("../deploy/keys.txt");
          fetch("../deploy/keys.json"); load(`../models/${name}.glb`); const up = "../";
        </script>""",
    "game/notes.txt": "",
    "lib.js": 'import "./util/maths.js";',
}
LINKED = "util/maths.js kit/ui/menu.js js/shared.js audio/bell.ogg levels.json models/cat.glb"
PRIVATE = "server/main.js deploy/hosts.json deploy/keys.txt deploy/keys.json kit/.env models/a.json"


def status(url, **headers):
    try:
        with build_opener(ProxyHandler({})).open(Request(url, headers=headers)) as answer:
            return answer.status
    except HTTPError as error:
        with error:
            return error.code


def test_outside_its_folder_a_page_gets_only_what_it_links_to(tmp_path):
    linked, private = LINKED.split(), [*PRIVATE.split(), "../src/main.js"]
    for name, text in {**dict.fromkeys(linked + private, ""), **FILES}.items():
        (file := tmp_path / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    with address_of(str(tmp_path / "repo/game")) as url:
        names = ["game/", "game/notes.txt", "lib.js", *linked]
        assert [name for name in names if status(urljoin(url, f"../{name}")) != 200] == []
        assert [name for name in private if status(urljoin(url, f"../{name}")) != 404] == []
        assert status(url, Host="elsewhere.invalid") == 403


@pytest.mark.parametrize(
    ("variable", "program"),
    [
        ("PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
        ("LOCALAPPDATA", "Google/Chrome/Application/chrome.exe"),
        ("HOME", "Applications/Chromium.app/Contents/MacOS/Chromium"),
    ],
)
def test_a_browser_is_found_where_windows_and_macos_put_it(
    monkeypatch, tmp_path, variable, program
):
    (browser := tmp_path / program).parent.mkdir(parents=True)
    browser.touch(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv(variable, str(tmp_path))
    assert find_browser() == str(browser)
