"""Fills in a file's parameters, and adds the rules of the packs that it uses.

A parameter is replaced as text, so that it may stand in a window, and so that a report shows the
rule as it was judged.
"""

import re
from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel

from playprobe.core.errors import InputError, suggest
from playprobe.expressions import Apply, ExpressionError, Name, Quantified, parse
from playprobe.oracle.language.schema import Key, Lines, RuleFile, UseTable, read_tables
from playprobe.oracle.packs import pack_text

_WORD = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|(?<![\w.])[^\W\d]\w*(?!\w|\()""")
_EXPRESSIONS = ("require", "value", "start", "hold", "end")

Table = TypeVar("Table", bound=BaseModel)


def expanded(file: RuleFile, lines: Lines) -> RuleFile:
    """A rule that needs a parameter without a value is left with an empty `require`."""
    if not (file.parameters or file.use):
        return file
    values: dict[str, str] = {}
    for name, text in file.parameters.items():
        values[name] = _operand(_filled(text, values), lines, ("parameters", name))
    file = _file_filled(file, values)
    signals, rules = dict(file.signals), list(file.rules)
    for index, use in enumerate(file.use):
        pack = _instance(use, values, lines, ("use", index))
        for name, signal in pack.signals.items():
            if signals.setdefault(name, signal) is not signal:
                message = f"There is a signal '{name}' already. Give this [[use]] its own name."
                raise lines.error(("use", index), message)
            lines.alias(("signals", name), ("use", index))
        for rule in pack.rules:
            lines.alias(("rules", len(rules)), ("use", index))
            rules.append(rule)
    return file.model_copy(update={"signals": signals, "rules": rules})


def _instance(use: UseTable, outer: Mapping[str, str], lines: Lines, key: Key) -> RuleFile:
    """The pack with its parameters filled in, and with its signals and rules named for this use."""
    try:
        pack, _ = read_tables(pack_text(use.pack), use.pack)
    except InputError as error:
        raise lines.error((*key, "pack"), str(error)) from error
    given = use.model_extra or {}
    for name in sorted(given.keys() - pack.parameters.keys()):
        known = f"{suggest(name, pack.parameters)} It has {', '.join(pack.parameters) or 'none'}."
        raise lines.error((*key, name), f"The pack '{use.pack}' has no parameter '{name}'.{known}")
    values: dict[str, str] = {}
    for name, default in pack.parameters.items():
        text = _filled(str(given[name]), outer) if name in given else _filled(default, values)
        values[name] = _operand(" ".join(text.split()), lines, (*key, name))
    title = (use.name or next(iter(values.values()), use.pack)).replace("`", "")
    for name in pack.signals:
        values[name] = f"{title}.{name}" if title.isidentifier() else f"`{title}.{name}`"
    pack = _file_filled(pack, values)
    rules = [
        rule.model_copy(
            update={
                "name": f"{title}: {rule.name}",
                "require": " ".join(rule.require.split()),
                "situation": use.situation,
                "merge": pack.merge if rule.merge is None else rule.merge,
            }
        )
        for rule in pack.rules
    ]
    signals = {f"{title}.{name}": signal for name, signal in pack.signals.items()}
    return pack.model_copy(update={"signals": signals, "rules": rules})


def _operand(text: str, lines: Lines, key: Key) -> str:
    """In brackets, unless it is one word."""
    try:
        tree = parse(text) if text.strip() else Name(())
    except ExpressionError as error:
        raise lines.error(key, f"{key[-1]}: {error}") from error
    return f"({text})" if isinstance(tree, Apply | Quantified) else text.strip()


def _filled(text: str, values: Mapping[str, str]) -> str:
    """Empty if one of the parameters in it is."""
    if any(values.get(word) == "" for word in _WORD.findall(text)):
        return ""
    return _WORD.sub(lambda word: values.get(word[0], word[0]), text)


def _file_filled(file: RuleFile, values: Mapping[str, str]) -> RuleFile:
    def filled(table: Table) -> Table:
        texts = {key: text for key in _EXPRESSIONS if (text := getattr(table, key, None))}
        return table.model_copy(update={k: _filled(text, values) for k, text in texts.items()})

    groups = {
        group: {name: filled(table) for name, table in getattr(file, group).items()}
        for group in ("signals", "situations", "steps")
    }
    return file.model_copy(update={**groups, "rules": list(map(filled, file.rules))})
