"""Serves `Game` over the game's protocol, with its silences and its way of reading."""

import json
import random
import socket
import socketserver
import threading
import time
from functools import cache
from pathlib import Path

from playprobe.formats.level import parse_level
from tests.worlds.labrecruits.game import Game


class UnsteadyClock:
    """Stands in for `time` on both sides, so that a run is jittery, yet quick and seeded."""

    def __init__(self, jitter, seed=0):
        self.now, self.jitter, self._random = 0.0, jitter, random.Random(seed)

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds + 1e-9
        self.lag()

    def lag(self):
        """Mostly a few frames, and now and then twenty times as long."""
        self.now += self._random.random() * self.jitter * self._random.choice([1] * 19 + [20])


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, clock=time.monotonic, lag=lambda: None):
        super().__init__(("127.0.0.1", 0), Connection)
        self.target = f"labrecruits:127.0.0.1:{self.server_address[1]}"
        self.clock, self.lag = clock, lag
        self.game, self.requests = None, []
        self.sabotage = lambda request: None
        """Returns the bytes to send in place of the reply, or raises to hang up."""
        self._games = cache(lambda text: Game(parse_level(text, "level.csv")))
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, message):
        try:
            request = json.loads(message.decode("ascii"))
        except ValueError:
            return b""
        with self._lock:
            self.requests.append(request)
            if (instead := self.sabotage(request)) is not None:
                return instead
            self.lag()
            reply = self._reply(request["cmd"], request["arg"])
            self.lag()
        text = "" if reply is None else json.dumps(reply, ensure_ascii=False) + "\n"
        return text.encode("ascii", "replace")

    def _reply(self, command, argument):
        if command == "INIT":
            return self._load(Path(argument["level_path"]), argument)
        if command == "AGENTCOMMAND" and self.game and argument["agentId"] in self.game.players:
            return self._command(argument["cmd"], argument["agentId"], argument)
        return True if command in ("START", "PAUSE", "DISCONNECT") else None

    def _load(self, path, settings):
        if not path.is_file():
            self.game = None
            return {"vertices": [], "indices": []}
        self.game = self._games(path.read_text(encoding="utf-8-sig"))
        self.game.start(**settings)
        self._loaded = self.clock()
        return self.game.mesh

    def _command(self, command, agent, argument):
        # Nothing shows between requests, so catching up is the same as having run all along.
        self.game.run_until(self.clock() - self._loaded)
        if command == "MOVETOWARD":
            self.game.targets[agent] = tuple(argument["arg"]["object1"][axis] for axis in "xyz")
        elif command == "INTERACT":
            self.game.interact(agent, argument["targetId"])
        elif command != "DONOTHING":
            return None
        return self.game.observation(agent)


class Connection(socketserver.BaseRequestHandler):
    def handle(self):
        """All that has come is one message once the buffer holds a newline, even a stale one."""
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        buffer, message = bytearray(1024), b""
        try:
            while size := self.request.recv_into(buffer):
                message += buffer[:size]
                if b"\n" in buffer:
                    self.request.sendall(self.server.answer(message))
                    message = b""
        except ConnectionError:
            pass
