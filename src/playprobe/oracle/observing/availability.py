"""Whether the signals of a rule file exist in a recording, and what may have been meant."""

import re
from collections.abc import Collection, Iterable, Mapping

from playprobe.core.errors import InputError, suggest
from playprobe.core.event import Topic
from playprobe.oracle.language.terms import Field, Frame, Source, Undeclared
from playprobe.oracle.observing.fields import FRAME, SPELLINGS, is_index, parse_path

Available = Mapping[str, Collection[str]]
_LISTING = " `playprobe signals RECORDING` lists what there is."


def check_sources(
    origin: str,
    sources: Iterable[Source],
    available: Available,
    declared: Collection[str],
    tf_topic: str,
) -> None:
    for source in sources:
        match source:
            case Field(topic=""):
                problem = _column(source.path, available)
            case Field():
                problem = _field(source, available)
            case Frame():
                problem = _frame(source, available, tf_topic)
            case Undeclared():
                problem = _undeclared(source, available, declared)
        if problem:
            raise InputError(f"{origin}, line {source.line}: {problem}")


def _column(name: str, available: Available) -> str:
    if "" in available and _has(name, available[""]):
        return ""
    advice = suggest(name, available.get("", ()))
    if re.search(r"[-+*/<>(]", name) and not name.startswith("/"):
        advice += ' To work it out from other signals, write { value = "..." }.'
    elif "" not in available:
        advice = ' This is no table, so write "TOPIC:FIELD".'
    return f"There is no column '{name}'.{advice or _LISTING}"


def _field(field: Field, available: Available) -> str:
    if field.topic not in available:
        if (whole := f"{field.topic}:{field.path}") in available.get("", ()):
            return f'For a column with a colon in its name, write {{ column = "{whole}" }}.'
        return f"There is no topic '{field.topic}'.{suggest(field.topic, available) or _LISTING}"
    if _has(field.path, paths := available[field.topic]):
        return ""
    advice = suggest(field.path, paths) or _LISTING
    return f"The topic '{field.topic}' has no field '{field.path}'.{advice}"


def _frame(source: Frame, available: Available, topic: str) -> str:
    paths = [*available.get(topic, ()), *available.get(f"{topic}_static", ())]
    frames = {path.removeprefix(FRAME) for path in paths if path.startswith(FRAME)}
    for frame in (source.frame, source.base):
        if frame not in frames:
            return f"There is no frame '{frame}' on {topic}.{suggest(frame, frames) or _LISTING}"
    return ""


def _undeclared(source: Undeclared, available: Available, declared: Collection[str]) -> str:
    agents = available.get(Topic.AGENT, ())
    paths = [*available.get("", ()), *available.get(Topic.ENTITY, ()), *agents]
    paths += [f"agent.{path.partition('.')[2]}" for path in agents]
    if _has(source.label, paths) or _has(f"{source.label}.id", paths):
        return ""
    advice = suggest(source.label, [*declared, *paths]) or _LISTING
    return f"There is no signal '{source.label}'.{advice}"


def _has(text: str, paths: Collection[str]) -> bool:
    if text in paths or not text:
        return True
    if (wanted := _pattern(text)) is None:
        return False
    return any(_reaches(wanted, listed) for path in paths if (listed := _pattern(path)))


def _reaches(wanted: list[str], listed: list[str]) -> bool:
    """A path may stop at a vector, a time or a list, and go on into a list that had no items."""
    shorter, longer = sorted((wanted, listed), key=len)
    rest = longer[len(shorter) :]
    if longer[: len(shorter)] != shorter:
        return False
    return rest[:1] in ([], ["0"]) or (longer is listed and rest in (["x"], ["sec"]))


def _pattern(text: str) -> list[str] | None:
    """Any index stands for the listed ones."""
    if (steps := parse_path(text)) is None:
        return None
    return ["0" if is_index(step) else SPELLINGS.get(step, (step,))[0] for step in steps]
