import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.reader import make_reader
from mcap.writer import CompressionType, IndexType

from playprobe.core.errors import InputError
from playprobe.formats import chunks
from tests.formats.recordings.test_bags import read, write_mcap


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from("ab")), min_size=1, max_size=30),
    st.sampled_from(CompressionType),
    st.integers(1, 300),
    st.booleans(),
)
def test_messages_come_as_the_mcap_package_gives_them(
    tmp_path_factory, sent, compression, size, indexed
):
    messages = [(time, topic, b"%d" % number) for number, (time, topic) in enumerate(sent)]
    path = tmp_path_factory.getbasetemp() / "chunks.mcap"
    write_mcap(path, messages, compression=compression, chunk_size=size)
    with path.open("rb") as file:
        theirs = make_reader(file).iter_messages(["a"])
        expected = [(each.log_time, "a", {"data": int(each.data)}) for _, _, each in theirs]
    if not indexed:
        write_mcap(path, messages, chunk_size=size, index_types=IndexType.NONE)
    assert read(path, {"a"})[:-1] == expected


def test_a_chunk_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "LARGEST_CHUNK", 1_000_000)
    path = write_mcap(tmp_path / "a.mcap", [(1, "a", b" " * 1_000_000 + b"1")])
    with pytest.raises(
        InputError, match=r"a\.mcap: a chunk expands to more than the limit of 1 MB"
    ):
        read(path)
