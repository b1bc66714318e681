"""Where an MQTT broker is, and what it takes to be let in."""

import os
import ssl
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from playprobe.core.errors import InputError

PORT = 1883
TLS_PORT = 8883
USER_VARIABLE = "PLAYPROBE_MQTT_USER"
PASSWORD_VARIABLE = "PLAYPROBE_MQTT_PASSWORD"


@dataclass(frozen=True)
class Tls:
    ca: Path | None = None
    """Without it, the system's authorities are trusted."""
    certificate: Path | None = None
    key: Path | None = None

    def context(self) -> ssl.SSLContext:
        if self.key and not self.certificate:
            raise InputError(f"The key {self.key} needs its certificate. Give --tls-cert.")
        try:
            context = ssl.create_default_context(cafile=self.ca)
            if self.certificate:
                context.load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            files = ", ".join(str(file) for file in (self.ca, self.certificate, self.key) if file)
            raise InputError(
                f"Cannot load {files}: {error}. Give PEM files, and a key without a passphrase."
            ) from error
        return context


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: Tls | None = None

    @classmethod
    def parse(cls, address: str, tls: Tls | None = None) -> Self:
        """From `HOST`, `HOST:PORT` or an `mqtt://` or `mqtts://` URL."""
        try:
            url = urlsplit(address if "://" in address else f"mqtt://{address}")
            if not url.hostname or url.scheme not in ("mqtt", "mqtts") or url.path.strip("/"):
                raise ValueError(address)
            tls = tls or (Tls() if url.scheme == "mqtts" else None)
            port = url.port if url.port is not None else TLS_PORT if tls else PORT
        except ValueError as error:
            shown = address.rpartition("@")[2]
            message = f"'{shown}' is not a broker's address. Write HOST:PORT, as in localhost:1883."
            raise InputError(message) from error
        user, password = (text and unquote(text) for text in (url.username, url.password))
        return cls(url.hostname, port, user, password, tls)

    def with_account(self, user: str | None, password: str | None) -> Self:
        """What is given comes first, then what the address held, then the environment."""
        user = user or self.user or os.environ.get(USER_VARIABLE)
        password = password or self.password or os.environ.get(PASSWORD_VARIABLE)
        if password and not user:
            raise InputError(f"A password needs a user. Give --user, or set {USER_VARIABLE}.")
        return replace(self, user=user, password=password)

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts' if self.tls else 'mqtt'}://{host}:{self.port}"
