from hypothesis import given
from hypothesis import strategies as st

from playprobe.worlds.godot.gdscript import edited, masked
from playprobe.worlds.godot.substitutions import substitutions

CODE = st.sampled_from(["x = 1", "f(", ")", "\n", "\n\t", " "])
INSIDE = st.lists(st.sampled_from(["a", "#", "(", "\\\\", '\\"', "\\'", " "])).map("".join)
TEXTS = st.tuples(st.sampled_from(['"', "'", '"""']), INSIDE).map(
    lambda each: (f" {each[0]}{each[1]}{each[0]} ", f" {each[0]}{'_' * len(each[1])}{each[0]} ")
)
COMMENTS = st.text("a\"'#( ").map(lambda text: (f"#{text}\n", " " * (1 + len(text)) + "\n"))


@given(st.lists(CODE.map(lambda code: (code, code)) | TEXTS | COMMENTS))
def test_masking_hides_texts_and_comments_and_moves_nothing(parts):
    source, expected = ("".join(part[index] for part in parts).encode() for index in (0, 1))
    assert masked(source) == expected


def test_a_call_within_a_call_is_replaced_too():
    source = b'OS.shell_open(")%d" % Time.get_ticks_usec()) # randomize()'
    result = edited(source, substitutions(masked(source), 4, owns_randomize=False))
    hooks = 'Engine.get_meta("playprobe")'
    assert result.decode() == (
        f'({hooks}.succeed(")%d" % int({hooks}.microseconds())) as Error) # randomize()'
    )
