"""ROS 1 bags, ROS 2 bag folders and SQLite files."""

from abc import abstractmethod
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from playprobe.core.errors import InputError, require
from playprobe.core.event import Event
from playprobe.formats.damage import check_count, damage_reported
from playprobe.formats.recordings.base import Recording
from playprobe.formats.recordings.ros_types import ros_decoder
from playprobe.protocol.marks import Mark


class _Bag(Recording):
    ros1: ClassVar[bool]
    repair: ClassVar[str]

    @abstractmethod
    def _reader(self) -> Any: ...

    def events(self, topics: Collection[str] | None = None) -> Iterator[Event]:
        with damage_reported(self.path, self.repair), self._reader() as bag:
            self.topics |= {each.topic: each.msgtype for each in bag.connections}
            wanted = [each for each in bag.connections if topics is None or each.topic in topics]
            decoders = {
                each.id: self._decoder_for(each.topic, topics, partial(self._decoder, each))
                for each in wanted
            }
            count = 0
            # To the library, no connections means all of them.
            for connection, time_ns, raw in bag.messages(wanted) if wanted else ():
                count += 1
                yield Event(time_ns, connection.topic, decoders[connection.id](raw))
            check_count(count, sum(each.msgcount for each in wanted))
            if bag.message_count:
                yield Event(bag.end_time - 1, Mark.END, {})

    def _decoder(self, connection: Any) -> Any:
        return ros_decoder(
            self.path,
            connection.msgtype,
            connection.msgdef.data,
            ros1=self.ros1,
            idl=connection.msgdef.format.name == "IDL",
            messages=self.hints.messages,
        )


class Ros1Bag(_Bag):
    kind = "ROS 1 bag"
    ros1 = True
    repair = "Copy it again, or repair it with `rosbag reindex`."

    def _reader(self) -> Any:
        return require("rosbags.rosbag1", "ros").Reader(self.path)


class Ros2Bag(_Bag):
    kind = "ROS 2 bag"
    ros1 = False
    repair = "Copy it again, or repair it with `ros2 bag reindex`."

    def _reader(self) -> Any:
        logs = self.path.glob("*.db3-wal") if self.path.is_dir() else [Path(f"{self.path}-wal")]
        for log in logs:
            if log.exists() and log.stat().st_size:
                raise InputError(
                    f"{log} holds messages that are not in the bag yet. Stop the recorder, or run "
                    "`sqlite3 FILE.db3 'PRAGMA wal_checkpoint(TRUNCATE)'`."
                )
        return require("rosbags.rosbag2", "ros").Reader(self.path)
