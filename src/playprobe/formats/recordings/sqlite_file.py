"""The SQLite files of ROS 2 bags."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from playprobe.formats.damage import LimitError
from playprobe.formats.ordering import Raw
from playprobe.formats.recordings.storage import Channel, Storage
from playprobe.protocol.schemas import Schema


@contextmanager
def open_sqlite(path: Path) -> Iterator[Storage]:
    if (log := Path(f"{path}-wal")).exists() and log.stat().st_size:
        raise LimitError(
            f"{log.name} holds messages that are not in the bag yet. Stop the recorder, or run "
            "`sqlite3 FILE.db3 'PRAGMA wal_checkpoint(TRUNCATE)'`."
        )
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:

        def messages(wanted: Collection[int]) -> Iterator[Raw]:
            ids = ",".join(str(int(number)) for number in wanted)
            return database.execute(
                "SELECT timestamp, topic_id, CAST(data AS BLOB) FROM messages "
                f"WHERE topic_id IN ({ids}) ORDER BY timestamp, id"
            )

        start_ns, end_ns = (
            database.execute(f"SELECT {extreme}(timestamp) FROM messages").fetchone()[0]
            for extreme in ("min", "max")
        )
        yield Storage(_channels(database), None if end_ns is None else (start_ns, end_ns), messages)


def _channels(database: sqlite3.Connection) -> dict[int, Channel]:
    definitions = {}
    if database.execute("PRAGMA table_info(message_definitions)").fetchall():
        query = "SELECT topic_type, encoded_message_definition, encoding FROM message_definitions"
        definitions = {name: (text.encode(), of) for name, text, of in database.execute(query)}
    rows = database.execute("SELECT id, name, type, serialization_format FROM topics")
    return {
        number: Channel(topic, Schema(name, encoding, *definitions.get(name, (b"", ""))), None)
        for number, topic, name, encoding in rows
    }
