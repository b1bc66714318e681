from hypothesis import given
from hypothesis import strategies as st
from pydantic_core import to_json

from playprobe.core.entity import Entity
from playprobe.core.geometry import Box
from playprobe.protocol.probe.changes import BY_ID, Receiver, Sender
from playprobe.protocol.probe.messages import EntityChanges

BOX = Box.around((0.0, 0.0, 0.0), (1.0, 1.0, 1.0))
POOL = [Entity(name, "thing", BOX, properties={"n": n}) for name in "abcd" for n in range(2)]


@given(st.lists(st.lists(st.sampled_from(POOL), unique_by=BY_ID).map(tuple)))
def test_the_receiver_has_what_the_sender_had_and_keeps_equal_things_the_same(scenes):
    sender, receiver, before = Sender(BY_ID), Receiver(BY_ID), ()
    for scene in scenes:
        changes = sender.changes(scene)
        now = receiver.apply(changes and EntityChanges.model_validate_json(to_json(changes)))
        assert now == scene
        assert all(new is old for new in now for old in before if new == old)
        assert (now is before) == (now == before)
        before = now
