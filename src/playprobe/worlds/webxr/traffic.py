"""A page's requests: which go out, which are answered locally, and when all have ended."""

import asyncio
import base64
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.async_api import CDPSession, Error

from playprobe.core.incident import Effect
from playprobe.worlds.webxr.excuses import SCRIPT, SIDE_SCRIPT
from playprobe.worlds.webxr.journal import Journal, Json
from playprobe.worlds.webxr.mirrors import Answer, Mirrors, has_stand_in
from playprobe.worlds.webxr.scripts import worker_prelude
from playprobe.worlds.webxr.site import WITHHELD

_DEFAULT_PORTS = {"http": 80, "https": 443}
_STREAMS = ("Media", "EventSource", "WebSocket", "Ping", "Preflight")
# What takes longer is taken for a long poll, and its address is not waited for again.
_LONGEST_REQUEST_SECONDS = 5.0
_OF_A_WORKER = "#playprobe"
_BLOCKED = "was blocked, because of offline=true"
_NOT_SERVED = "was not served, since it is outside the target's folder and nothing links to it"
_ANY_ORIGIN = (
    "access-control-allow-origin",
    "access-control-allow-headers",
    "access-control-allow-methods",
)


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(f':{_DEFAULT_PORTS.get(parts.scheme)}')}"


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def login_in(url: str) -> dict[str, str]:
    """The header for the name and password in a URL."""
    parts = urlsplit(url)
    if parts.username is None:
        return {}
    login = unquote(f"{parts.username}:{parts.password or ''}")
    return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}


class Traffic:
    def __init__(
        self, session: CDPSession, url: str, mirrors: Mirrors, journal: Journal, *, offline: bool
    ) -> None:
        self.address = without_login(url)
        """Without its password, which the page could read, and with which `fetch` fails."""
        self.detour = ""
        """Where the page was kept from going."""
        self.answering = 0
        """How many local answers are being prepared, which may take a download."""
        self._session = session
        self._url = url
        self._mirrors = mirrors
        self._journal = journal
        self._offline = offline
        self._main_frame = ""
        self._urls: dict[str, str] = {}
        self._awaited: set[str] = set()
        self._polls: set[str] = set()
        self._side_scripts: set[str] = set()
        self._challenged: set[str] = set()
        self._has_news = False
        self._change = asyncio.Event()

    async def start(self) -> None:
        session = self._session
        self._main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", self._route)
        session.on("Fetch.authRequired", self._log_in)
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.responseReceived", self._on_response)
        session.on("Network.loadingFinished", self._on_end)
        session.on("Network.loadingFailed", self._on_failure)
        await session.send("Network.enable", {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1})
        await session.send("Fetch.enable", {"handleAuthRequests": bool(login_in(self._url))})

    def restart(self) -> None:
        self._urls.clear()
        self._awaited.clear()

    async def settle(self) -> bool:
        """Wait until no request is under way. Says whether any has ended since the last call."""
        while self._awaited:
            self._change.clear()
            try:
                await asyncio.wait_for(self._change.wait(), _LONGEST_REQUEST_SECONDS)
            except TimeoutError:
                if not self.answering:
                    self._polls.update(_bare(self._urls[request]) for request in self._awaited)
                    self._awaited.clear()
        had_news, self._has_news = self._has_news, False
        return had_news

    def _is_foreign(self, url: str) -> bool:
        return urlsplit(url).hostname != urlsplit(self._url).hostname

    def _on_request(self, event: Json) -> None:
        url = event["request"]["url"]
        if url.startswith("http") and not url.endswith("/favicon.ico"):
            self._urls[event["requestId"]] = url
            if event.get("type") == SCRIPT and "Low" in event["request"]["initialPriority"]:
                self._side_scripts.add(url)
            self._journal.add(Effect(f"a request for {urlsplit(url).path}"))
            # A worker's script ends its loading in the worker, out of this session's sight.
            is_worker = event.get("loaderId") == "" or event.get("type") == "Other"
            if (
                event.get("type") not in _STREAMS
                and _bare(url) not in self._polls
                and not is_worker
            ):
                self._awaited.add(event["requestId"])

    def _on_response(self, event: Json) -> None:
        status = event["response"]["status"]
        if event["response"].get("statusText") == WITHHELD:
            self._journal.refused(event["response"]["url"], event["type"], _NOT_SERVED)
            self._on_end(event)
        elif status >= HTTPStatus.BAD_REQUEST:
            # The body of an error is seldom read, and then its loading never ends.
            self._on_failure({**event, "errorText": f"status {status}"})

    def _on_failure(self, event: Json) -> None:
        url = self._urls.get(event["requestId"])
        if url and not event.get("canceled"):
            kind = SIDE_SCRIPT if url in self._side_scripts else event["type"]
            if not self._is_foreign(url):
                self._journal.on_missing(url, event["errorText"])
            elif self._offline:
                self._journal.refused(url, kind, _BLOCKED)
            else:
                self._journal.refused(url, kind, f"did not load ({event['errorText']})")
        self._on_end(event)

    def _on_end(self, event: Json) -> None:
        self._urls.pop(event["requestId"], None)
        self._has_news |= event["requestId"] in self._awaited
        self._awaited.discard(event["requestId"])
        self._change.set()

    async def _log_in(self, event: Json) -> None:
        """Once for each request, since the password may be wrong."""
        parts, request = urlsplit(self._url), event["requestId"]
        answer = {"response": "CancelAuth"}
        is_own = origin_of(event["request"]["url"]) == origin_of(self._url)
        if is_own and request not in self._challenged:
            self._challenged.add(request)
            name, password = unquote(parts.username or ""), unquote(parts.password or "")
            answer = {"response": "ProvideCredentials", "username": name, "password": password}
        with suppress(Error):
            details = {"requestId": request, "authChallengeResponse": answer}
            await self._session.send("Fetch.continueWithAuth", details)

    async def _with_prelude(self, event: Json) -> tuple[str, dict[str, Any]]:
        """A worker's script, which probe/workers.js has marked."""
        if "responseStatusCode" not in event and "responseErrorReason" not in event:
            return "Fetch.continueRequest", {"interceptResponse": True}
        if event.get("responseStatusCode") != HTTPStatus.OK:
            return "Fetch.continueRequest", {}
        script = await self._session.send(
            "Fetch.getResponseBody", {"requestId": event["requestId"]}
        )
        text = script["body"]
        body = base64.b64decode(text) if script["base64Encoded"] else text.encode()
        headers = [
            header
            for header in event["responseHeaders"]
            if header["name"].lower() not in ("content-length", "content-encoding")
        ]
        return "Fetch.fulfillRequest", {
            "responseCode": HTTPStatus.OK.value,
            "responseHeaders": headers,
            "body": base64.b64encode(worker_prelude().encode() + body).decode(),
        }

    async def _route(self, event: Json) -> None:
        # The page may be gone by now.
        with suppress(Error):
            method, details = await self._verdict(event)
            await self._session.send(method, {"requestId": event["requestId"], **details})

    async def _verdict(self, event: Json) -> tuple[str, dict[str, Any]]:
        url = event["request"]["url"]
        is_page = event["resourceType"] == "Document" and event["frameId"] == self._main_frame
        if is_page and origin_of(url) != origin_of(self._url):
            self.detour = url
            return "Fetch.failRequest", {"errorReason": "Aborted"}
        if event["request"].get("urlFragment") == _OF_A_WORKER:
            return await self._with_prelude(event)
        if "responseStatusCode" in event:
            return "Fetch.continueRequest", {}
        if has_failed := "responseErrorReason" in event:
            self._mirrors.out_of_reach.add(url)
            self._journal.note(f"{origin_of(url)} is out of reach, so local copies stand in.")
        self.answering += 1
        try:
            answer = await asyncio.to_thread(self._mirrors.answer, url)
        finally:
            self.answering -= 1
        if answer:
            if answer.note:
                self._journal.replaced(url, answer.note)
            return _fulfilment(HTTPStatus.OK, answer)
        if self._offline and self._is_foreign(url):
            # The failure of a worker's request is out of this session's sight.
            if event["resourceType"] in ("Fetch", "XHR"):
                self._journal.refused(url, event["resourceType"], _BLOCKED)
            # Some engines never get over a failed connection, but all expect a missing file.
            is_preflight = event["request"]["method"] == "OPTIONS"
            status = HTTPStatus.NO_CONTENT if is_preflight else HTTPStatus.NOT_FOUND
            return _fulfilment(status, Answer(b"", "text/plain"))
        return "Fetch.continueRequest", {"interceptResponse": has_stand_in(url) and not has_failed}


def _bare(url: str) -> str:
    return url.partition("?")[0]


def _fulfilment(status: HTTPStatus, answer: Answer) -> tuple[str, dict[str, Any]]:
    headers = {"content-type": answer.media_type, **dict.fromkeys(_ANY_ORIGIN, "*")}
    if status is HTTPStatus.OK:
        headers["cache-control"] = "max-age=86400"
    return "Fetch.fulfillRequest", {
        "responseCode": status.value,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": base64.b64encode(answer.body).decode(),
    }
