"""A WebSocket server that acts as rosbridge does for a subscriber. It is not the real one."""

import base64
import json
import math
import ssl
import struct
import threading
from contextlib import suppress

import cbor2
from rosbags.typesys import Stores, get_typestore
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.mosquitto import PATIENCE


class Rosbridge:
    """`types` gives topics a ROS 1 type, `latched` a message for each new subscriber."""

    def __init__(self, *advertised, tls=None, rosapi=True, types=None, latched=None):
        self._types, self._latched, self._rosapi = types or {}, latched or {}, rosapi
        self.advertised = {*advertised, *self._types, *self._latched}
        self._changed = threading.Condition()
        self._subscribers = {}
        self._turned_down = set()
        self.compressions = {}
        context = None
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls.cert, tls.key)
        self._server = serve(self._serve, "127.0.0.1", 0, ssl=context)
        self.url = f"{'wss' if tls else 'ws'}://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self.hang_up()

    def _serve(self, socket):
        with suppress(ConnectionClosed):
            for request in map(json.loads, socket):
                if request["op"] == "call_service":
                    socket.send(json.dumps(self._answer(request)))
                else:
                    self._subscribe(socket, request["topic"], request["compression"])

    def _subscribe(self, socket, topic, compression):
        with self._changed:
            # Without a publisher the server knows no type, and forgets the request.
            if topic in self.advertised:
                self._subscribers.setdefault(topic, {})[socket] = None
                self.compressions[topic] = compression
                if topic in self._latched:
                    socket.send(self._frame(topic, self._latched[topic]))
            else:
                self._turned_down.add(topic)
            self._changed.notify_all()

    def _answer(self, request):
        if not self._rosapi:
            values = "Service does not exist"
        elif request["service"] == "/rosapi/publishers":
            values = {"publishers": ["/node"] * (request["args"]["topic"] in self.advertised)}
        else:
            store = get_typestore(Stores.ROS1_NOETIC) if self._types else None
            values = {
                "topics": list(self._types),
                "types": [name.replace("/msg", "") for name in self._types.values()],
                "typedefs_full_text": [
                    store.generate_msgdef(n)[0] if n in store.types else ""
                    for n in self._types.values()
                ],
            }
        return {"op": "service_response", "id": request["id"], "values": values}

    def _frame(self, topic, message):
        operation = {"op": "publish", "topic": topic, "msg": message}
        if self.compressions[topic] == "cbor":
            return cbor2.dumps(as_cbor(operation))
        return json.dumps(as_json(operation))

    def advertise_late(self, topic):
        with self._changed:
            assert self._changed.wait_for(lambda: topic in self._turned_down, PATIENCE)
            self.advertised.add(topic)

    def subscriber(self, topic):
        with self._changed:
            assert self._changed.wait_for(lambda: topic in self._subscribers, PATIENCE)
            return next(iter(self._subscribers[topic]))

    def publish(self, topic, message):
        self.subscriber(topic)
        for socket in list(self._subscribers[topic]):
            with suppress(ConnectionClosed):
                socket.send(self._frame(topic, message))

    def hang_up(self):
        with self._changed:
            subscribers, self._subscribers = self._subscribers, {}
        for socket in {socket for sockets in subscribers.values() for socket in sockets}:
            socket.close()


def as_json(value):
    """As rosbridge converts a message, and `mqtt_bridge` with it."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_cbor(value):
    if isinstance(value, dict):
        return {key: as_cbor(item) for key, item in value.items()}
    if isinstance(value, list):
        return cbor2.CBORTag(85, struct.pack(f"<{len(value)}f", *value))
    return value
