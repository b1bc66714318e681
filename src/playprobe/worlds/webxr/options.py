"""What `--set` can say about a WebXR app."""

import re

from pydantic import Field, field_validator

from playprobe.core.avoid import Patterns
from playprobe.core.options import Options, Texts


class WebXROptions(Options):
    retired = ("sweep_degrees",)

    offline: bool = False
    """Block other hosts, and answer for well-known CDNs from npm packages."""
    map: Texts = ()
    """`URL=PATH`: answer a URL from a file, or all below a URL from a folder."""
    avoid: Patterns = ()
    """Never use what has this in its name, its class or its text."""
    click: Texts = ()
    """CSS selectors of what must be clicked, in order, to get into XR."""
    startup: str | None = None
    """A JavaScript file that gets past a login or a menu."""
    flat: bool = False
    """Play with keyboard and mouse, although the page has an XR mode."""
    screenshots: bool = False
    """Take them although the run has a password or a token, which the page might show."""
    self_signed: bool = False
    browser: str | None = None
    load_timeout: float = Field(default=60.0, gt=0, le=3600)
    hang_timeout: float = Field(default=30.0, gt=0, le=3600)
    """The seconds of CPU time after which a frame counts as a hang."""

    @field_validator("map")
    @classmethod
    def _are_mappings(cls, mappings: tuple[str, ...]) -> tuple[str, ...]:
        for mapping in mappings:
            if not re.fullmatch(r"https?://.+=.+", mapping):
                raise ValueError(f"'{mapping}' should read like https://host/lib.js=vendor/lib.js")
        return mappings
