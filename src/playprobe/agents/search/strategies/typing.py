"""Types the words that are on the screen, as a typing game or a password asks for."""

import re

from playprobe.agents.search.play import Play
from playprobe.agents.search.strategies.strategy import Moves, Strategy
from playprobe.core.action import Hold

_WORD = re.compile(r"[A-Za-z0-9]{2,20}")
_AWKWARD = "Ada", "0", "7", "-1", "99999999999", " ", "a b/c%d'e", "x" * 40


def any_text(play: Play) -> str:
    words = [word for text in play.screen.texts for word in _WORD.findall(text)]
    return play.rng.choice(words if words and play.rng.random() < 0.5 else _AWKWARD) + "\n"


class Type(Strategy):
    def offer(self) -> float:
        return 0.05 * bool(self.play.screen.texts)

    def moves(self) -> Moves:
        words = [word for text in self.play.screen.texts for word in _WORD.findall(text)]
        for word in self.rng.sample(words, min(len(words), 3)):
            yield Hold(ticks=len(word), rest=6, text=word.lower())
