"""A WebSocket server that acts as rosbridge does for a subscriber. It is not the real one."""

import json
import ssl
import threading
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.mosquitto import PATIENCE


class Rosbridge:
    def __init__(self, *advertised, tls=None):
        self.advertised = set(advertised)
        self._changed = threading.Condition()
        self._subscribers = {}
        self._turned_down = set()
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
                assert request["op"] == "subscribe"
                with self._changed:
                    # Without a publisher the server knows no type, and forgets the request.
                    if request["topic"] in self.advertised:
                        self._subscribers[request["topic"]] = socket
                    else:
                        self._turned_down.add(request["topic"])
                    self._changed.notify_all()

    def advertise_late(self, topic):
        with self._changed:
            assert self._changed.wait_for(lambda: topic in self._turned_down, PATIENCE)
            self.advertised.add(topic)

    def subscriber(self, topic):
        with self._changed:
            assert self._changed.wait_for(lambda: topic in self._subscribers, PATIENCE)
            return self._subscribers[topic]

    def publish(self, topic, message):
        self.subscriber(topic).send(json.dumps({"op": "publish", "topic": topic, "msg": message}))

    def hang_up(self):
        with self._changed:
            sockets, self._subscribers = set(self._subscribers.values()), {}
        for socket in sockets:
            socket.close()
