"""A guarded site, which an intruder tries to cross unseen."""

from pathlib import Path

from playprobe.core.options import Options
from playprobe.core.world import World, WorldKind


def _open(target: str, options: Options) -> World:
    from playprobe.worlds.site.world import SiteWorld

    return SiteWorld(Path(target))


KIND = WorldKind(
    targets="a guarded site (.site.toml)",
    accepts=lambda target: target.lower().endswith(".site.toml") and "://" not in target,
    options=Options,
    open=_open,
    agent="diverse",
)
