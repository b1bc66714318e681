import pytest

from playprobe.core.avoid import is_avoided
from playprobe.core.errors import InputError
from playprobe.core.options import parse_options
from playprobe.worlds import godot, webxr


@pytest.mark.parametrize(
    ("pattern", "name", "matches"),
    [
        ("buy|log out", "BuyButton", True),
        ("buy|log out", "LOG_OUT", True),
        ("buy|log out", "Log in", False),
        ("*online*", "go-online", True),
        ("del*save", "Delete this save?", True),
        ("buy|", "sell", False),
        ("löschen", "Alles LÖSCHEN", True),
    ],
)
def test_the_grammar(pattern, name, matches):
    assert is_avoided([pattern], name) is matches


@pytest.mark.parametrize("kind", [godot.KIND, webxr.KIND], ids=["godot", "webxr"])
def test_a_pattern_without_words_is_refused_in_every_world(kind):
    with pytest.raises(InputError, match="no letter or digit"):
        parse_options({"avoid": "*|"}, kind.options)
