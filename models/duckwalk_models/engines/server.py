"""A language model behind an OpenAI-compatible server, such as Ollama or llama-server."""

import ipaddress
import json
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from duckwalk.errors import DuckWalkError
from duckwalk_models.engines.protocols import Chat, EngineFailure

_TIMEOUT_S = 20
_MAX_ANSWER_BYTES = 1_000_000


class ChatServer:
    """It talks to the address that it was given and no other: no proxy, no redirect."""

    def __init__(self, url: str, model: str, allow_remote: bool) -> None:
        try:
            address = urlsplit(url)
            self._host, self._port = address.hostname or "", address.port
        except ValueError:
            self._host = ""
        if not self._host:
            raise DuckWalkError("`mind.model` is not a usable address. Write it like http://localhost:11434")
        if not (allow_remote or _is_loopback(self._host)):
            raise DuckWalkError(
                f"{self._host} is another machine, and your speech would go to it. "
                "If it is yours, set `allow_remote_server = true` under [mind]."
            )
        self._connection = HTTPSConnection if address.scheme == "https" else HTTPConnection
        self._root = address.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1") + "/v1"
        self._model = model

    def chat(self, messages: Chat, max_tokens: int, temperature: float = 0) -> str:
        try:
            self._model = self._model or self._ask("/models")["data"][0]["id"]
            request = {
                "model": self._model,
                "messages": [{"role": role, "content": text} for role, text in messages],
                "max_tokens": max_tokens,
                "temperature": temperature,
            }
            return str(self._ask("/chat/completions", request)["choices"][0]["message"]["content"] or "")
        except (OSError, HTTPException) as error:
            raise EngineFailure(f"the server at {self._host} did not answer ({type(error).__name__})") from None
        except (ValueError, LookupError, TypeError, RecursionError):
            raise EngineFailure(f"the server at {self._host} has no model, or is not OpenAI-compatible") from None

    def _ask(self, route: str, request: object = None) -> Any:
        connection = self._connection(self._host, self._port, timeout=_TIMEOUT_S)
        try:
            method, body = ("GET", None) if request is None else ("POST", json.dumps(request))
            connection.request(method, self._root + route, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            if response.status != 200:
                raise EngineFailure(f"the server at {self._host} answered with status {response.status}")
            return json.loads(response.read(_MAX_ANSWER_BYTES))
        finally:
            connection.close()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
