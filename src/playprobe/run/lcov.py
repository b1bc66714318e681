"""Code coverage in the tracefile format of LCOV, which editors and CI services read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

_ITEM = re.compile(r"(?P<file>[^\n]*?):(?P<line>\d+)(?::\d+)?(?: (?P<label>.*))?")

Items = list[tuple[int, str, bool]]


def as_lcov(code: Mapping[str, Mapping[str, bool]]) -> str:
    """Empty unless lines were measured. Scripts inside scene files have no lines of their own."""
    files: dict[str, dict[str, Items]] = defaultdict(lambda: defaultdict(list))
    for measure in ("lines", "functions", "branches"):
        for item, has_run in code.get(measure, {}).items():
            if (match := _ITEM.fullmatch(item)) and "::" not in item.partition(" ")[0]:
                entry = int(match["line"]), match["label"] or "", has_run
                files[match["file"]][measure].append(entry)
    records = (_record(file, files[file]) for file in sorted(files) if files[file]["lines"])
    return "".join(f"{line}\n" for record in records for line in record)


def _record(file: str, items: Mapping[str, Items]) -> Iterator[str]:
    functions, branches, lines = (sorted(items[m]) for m in ("functions", "branches", "lines"))
    names = [f"{label.replace(',', ' ')}:{line}" for line, label, _ in functions]
    yield from ("TN:playprobe", f"SF:{file}")
    for name, (line, _, has_run) in zip(names, functions, strict=True):
        yield from (f"FN:{line},{name}", f"FNDA:{has_run:d},{name}")
    yield from _totals("FN", functions)
    for index, (line, _, was_taken) in enumerate(branches):
        yield f"BRDA:{line},0,{index},{was_taken:d}"
    yield from _totals("BR", branches)
    yield from (f"DA:{line},{has_run:d}" for line, _, has_run in lines)
    yield from _totals("L", lines)
    yield "end_of_record"


def _totals(prefix: str, items: Items) -> Iterator[str]:
    yield from (f"{prefix}F:{len(items)}", f"{prefix}H:{sum(has_run for *_, has_run in items)}")
