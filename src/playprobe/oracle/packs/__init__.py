"""The rule files that come with Playprobe."""

from importlib.resources import files

from playprobe.core.errors import InputError, suggest


def pack_names() -> list[str]:
    names = (file.name for file in files(__package__).iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def pack_text(name: str) -> str:
    if name.lower() not in (known := pack_names()):
        raise InputError(f"No rule pack '{name}' among {', '.join(known)}.{suggest(name, known)}")
    return (files(__package__) / f"{name.lower()}.toml").read_text(encoding="utf-8")
