import struct
from io import BytesIO

import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.data_stream import ReadDataStream
from mcap.reader import NonSeekingReader, SeekingReader
from mcap.records import Chunk, MessageIndex

from playprobe.formats.mcap_writer import McapWriter

MESSAGES = st.tuples(st.integers(0, 2**62), st.sampled_from(["a", "é", ""]), st.binary(max_size=4))


@settings(max_examples=25)
@given(st.lists(st.lists(MESSAGES, min_size=1, max_size=5), max_size=3))
def test_the_mcap_package_reads_it_by_its_index_and_without(chunks):
    writer = McapWriter(file := BytesIO(), "ours", {"key": "value"})
    for chunk in chunks:
        writer.write_chunk(chunk)
    writer.finish()
    raw, written = file.getvalue(), sorted(each for chunk in chunks for each in chunk)
    for kind in (SeekingReader, NonSeekingReader):
        found = kind(BytesIO(raw), validate_crcs=True).iter_messages(["a", "é", ""])
        assert sorted((m.log_time, channel.topic, m.data) for _, channel, m in found) == written
        assert [each.metadata for each in kind(BytesIO(raw)).iter_metadata()] == [{"key": "value"}]
    summary, indexed = SeekingReader(BytesIO(raw)).get_summary(), []
    assert summary.statistics.message_count == len(written)
    for index in summary.chunk_indexes:
        chunk = Chunk.read(ReadDataStream(BytesIO(raw[index.chunk_start_offset + 9 :])))
        for channel, at in index.message_index_offsets.items():
            for time, offset in MessageIndex.read(ReadDataStream(BytesIO(raw[at + 9 :]))).records:
                head = struct.unpack_from("<9xH4xQ", zstandard.decompress(chunk.data), offset)
                assert head == (channel, time)
                indexed.append(time)
    assert sorted(indexed) == [time for time, _, _ in written]
