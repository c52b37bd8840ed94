"""A language model behind an OpenAI-compatible server, such as Ollama, llama-server or a provider's."""

import ipaddress
import json
import math
import re
import socket
import threading
import time
from contextlib import closing, suppress
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from duckwalk.errors import DuckWalkError
from duckwalk_models.engines.language.providers import Served
from duckwalk_models.engines.protocols import Chat, Checkpoint, EngineFailure, Usage

_MAX_ANSWER_BYTES = 1_000_000
_TRIES = 4
_GLANCE_S = 0.05
"""How soon a wait notices that its job has been given up."""
_REFUSED: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "wants a valid key",
    HTTPStatus.FORBIDDEN: "does not allow this key",
    HTTPStatus.NOT_FOUND: "has no such model or route",
}


class ChatServer:
    """It talks to the address that it was given and no other: no proxy, no redirect."""

    def __init__(self, served: Served, allow_remote: bool, timeout_s: float, checkpoint: Checkpoint) -> None:
        try:
            address = urlsplit(served.url)
            self.host, self._port = address.hostname or "", address.port
        except ValueError:
            self.host = ""
        if not self.host or address.username or address.scheme not in ("http", "https"):
            raise DuckWalkError("The model's server is not a usable address. Write it like http://localhost:11434")
        self.is_remote = not _is_loopback(self.host)
        if self.is_remote and not allow_remote:
            raise DuckWalkError(
                f"{self.host} is another machine, and your speech or code would go to it. "
                "To allow that, set `allow_remote_server = true` under [mind], or give `compare` --allow-remote."
            )
        if self.is_remote and served.key_variable and address.scheme != "https":
            raise DuckWalkError(
                f"The key for {self.host} would cross the network unencrypted. Use an https:// address."
            )
        self._headers = {"Content-Type": "application/json", "User-Agent": "duckwalk"}
        if key := served.key():
            self._headers["Authorization"] = f"Bearer {key}"
        self._connection = HTTPSConnection if address.scheme == "https" else HTTPConnection
        root = address.path.rstrip("/").removesuffix("/chat/completions")
        self._root = root if re.search(r"/v\d", root) else f"{root}/v1"
        self._model, self._timeout_s, self._checkpoint = served.model, timeout_s, checkpoint
        self._not_before = 0.0
        self.usage = Usage()

    def chat(self, messages: Chat, max_tokens: int, temperature: float = 0) -> str:
        deadline = time.monotonic() + self._timeout_s
        try:
            self._model = self._model or self._ask("/models", {}, deadline)["data"][0]["id"]
            request = {
                "model": self._model,
                "messages": [{"role": role, "content": text} for role, text in messages],
                "max_tokens": max_tokens,
                "temperature": temperature,
            }
            answer = self._ask("/chat/completions", request, deadline)
            usage = answer.get("usage") or {}
            self.usage.read += int(usage.get("prompt_tokens") or 0)
            self.usage.written += int(usage.get("completion_tokens") or 0)
            return str(answer["choices"][0]["message"]["content"] or "")
        except TimeoutError:
            raise self._failure(f"did not answer within {self._timeout_s:g} s") from None
        except (OSError, HTTPException) as error:
            raise self._failure(f"did not answer ({type(error).__name__})") from None
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
            raise self._failure("has no model, or is not OpenAI-compatible") from None

    def _ask(self, route: str, request: dict[str, Any], deadline: float) -> Any:
        for attempt in range(_TRIES):
            self._wait_for_turn(deadline)
            response, body = self._exchange(route, request, deadline)
            status, retry_after = response.status, response.getheader("Retry-After")
            if status == HTTPStatus.OK:
                return json.loads(body)
            if status == HTTPStatus.TOO_MANY_REQUESTS or (status == HTTPStatus.SERVICE_UNAVAILABLE and retry_after):
                self._not_before = time.monotonic() + _pause_s(retry_after or "", attempt)
            # OpenAI's reasoning models refuse these two fields, and say which.
            elif status == HTTPStatus.BAD_REQUEST and b"max_completion_tokens" in body and "max_tokens" in request:
                request["max_completion_tokens"] = request.pop("max_tokens")
            elif status == HTTPStatus.BAD_REQUEST and b"temperature" in body and "temperature" in request:
                del request["temperature"]
            else:
                break
        trouble = "redirects, which is not followed" if 300 <= status < 400 else _REFUSED.get(status, "refused")
        raise self._failure(f"{trouble} (status {status})")

    def _wait_for_turn(self, deadline: float) -> None:
        """A rate limit outlasts the call that met it, so a later call keeps to it too."""
        if self._not_before > deadline:
            raise self._failure(f"limits the rate, and asks for {math.ceil(self._not_before - time.monotonic())} s")
        while time.monotonic() < self._not_before:
            self._checkpoint()
            time.sleep(_GLANCE_S)

    def _exchange(self, route: str, request: dict[str, Any], deadline: float) -> tuple[HTTPResponse, bytes]:
        left_s = max(deadline - time.monotonic(), _GLANCE_S)
        with closing(self._connection(self.host, self._port, timeout=left_s)) as connection:
            connection.connect()
            # A socket's own time-out starts again with every byte, so a trickle would never meet it.
            watchdog = threading.Timer(deadline - time.monotonic(), _hang_up, [connection.sock])
            watchdog.start()
            try:
                method, body = ("POST", json.dumps(request)) if request else ("GET", None)
                connection.request(method, self._root + route, body, self._headers)
                response = connection.getresponse()
                return response, response.read(_MAX_ANSWER_BYTES)
            finally:
                watchdog.cancel()
                if time.monotonic() >= deadline:
                    raise TimeoutError

    def _failure(self, trouble: str) -> EngineFailure:
        return EngineFailure(f"the server at {self.host} {trouble}")


def _pause_s(retry_after: str, attempt: int) -> float:
    """The header holds seconds or a date. Without it, each pause is twice the last."""
    if re.fullmatch(r"\d{1,9}(?:\.\d+)?", retry_after.strip()):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date else 2.0**attempt


def _hang_up(connected: socket.socket) -> None:
    with suppress(OSError):
        connected.shutdown(socket.SHUT_RDWR)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
