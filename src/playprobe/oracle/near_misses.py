"""How near a rule that never applied came to applying."""

from collections.abc import Callable, Iterator

import numpy as np

from playprobe.core.text import listed
from playprobe.oracle.language.formulas import Atom, Formula, Guard, Junction, Phase, Plain
from playprobe.oracle.language.terms import Literal, Term
from playprobe.oracle.logic.margins import Block
from playprobe.oracle.logic.nodes import TESTS
from playprobe.oracle.observing.cells import Cell

MOST_TEXTS = 20
MOST_TOLD = 3


class _Trigger:
    """A comparison that helps the rule to apply when its truth is `wanted`."""

    def __init__(self, atom: Atom, wanted: bool) -> None:
        self.atom, self.wanted = atom, wanted
        self.met = False
        self.nearest: float | None = None
        self.texts: dict[str, None] = {}
        self.label, self.subject = next(iter(atom.shown.items()))
        literals = (each.value for each in atom.term.inputs if isinstance(each, Literal))
        self.text = next((value for value in literals if isinstance(value, str)), None)

    def look(self, cell_of: Callable[[Term], Cell], block: Block) -> None:
        atom, (times, values) = self.atom, block[cell_of(self.atom.term)]
        if not len(values := values[~np.isnan(values)]):
            return
        self.met = bool((TESTS[atom.op](values, atom.threshold) == self.wanted).any())
        values = values if self.nearest is None else np.append(values, self.nearest)
        with np.errstate(invalid="ignore"):
            self.nearest = float(values[np.abs(values - atom.threshold).argmin()])
        if self.text is not None and len(self.texts) < MOST_TEXTS:
            self.texts |= dict.fromkeys(cell_of(self.subject).texts(int(times[0]))[:MOST_TEXTS])

    def words(self) -> str:
        atom, label = self.atom, self.label
        if self.texts:
            never = "" if self.text in self.texts else f", never {self.text!r}"
            return f"{label} was only {listed(repr(text[:40]) for text in self.texts)}{never}"
        if self.subject is not atom.term:
            missed = atom.numeric and np.isfinite(self.nearest or 0)
            return f"{atom.text} missed by {abs(self.nearest or 0):.6g}" if missed else ""
        if not atom.measured:
            return f"{label} was always {'true' if self.nearest else 'false'}"
        return f"{label} came no nearer to {atom.threshold:.6g} than {self.nearest:.6g}"


class NearMiss:
    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._triggers: list[_Trigger] | None = None

    def look(self, cell_of: Callable[[Term], Cell], block: Block) -> None:
        """Take note of new samples. It is needed only until the rule has applied."""
        if self._triggers is None:
            seen: set[tuple[Formula, bool]] = set()
            atoms = (pair for each in _excuses(self._formula) for pair in _atoms(each, False, seen))
            self._triggers = [_Trigger(atom, wanted) for atom, wanted in atoms if atom.shown]
        for trigger in self._triggers:
            trigger.look(cell_of, block)
        self._triggers = [trigger for trigger in self._triggers if not trigger.met]

    def words(self) -> str:
        """Such as `door came no nearer to 3 than 2.98`."""
        missed = (each.words() for each in self._triggers or () if each.nearest is not None)
        return "; ".join(list(dict.fromkeys(filter(None, missed)))[:MOST_TOLD])


def _excuses(formula: Formula) -> Iterator[Formula]:
    match formula:
        case Guard(excuse, body):
            yield excuse
            yield from _excuses(body)
        case Junction(True, parts):
            for part in parts:
                yield from _excuses(part)


def _atoms(
    formula: Formula, wanted: bool, seen: set[tuple[Formula, bool]]
) -> Iterator[tuple[Atom, bool]]:
    if (formula, wanted) in seen:
        return
    seen.add((formula, wanted))
    if isinstance(formula, Atom):
        yield formula, wanted
    negated = isinstance(formula, Plain) and formula.negated
    for part in formula.parts[:2] if isinstance(formula, Phase) else formula.parts:
        yield from _atoms(part, wanted != negated, seen)
