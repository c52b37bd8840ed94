"""Where editors send their signals: HTTP on a Unix socket. docs/editors.md describes it.

No web page can open such a socket, and its mode keeps other users out, so it needs no token.
"""

import os
import re
import socket
import socketserver
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from duckwalk.text import decode
from duckwalk_agent.deadline import hung_up_after

SOCKET_NAME = "agent.sock"
ROUTE = "/v1/signals"
MAX_BODY_BYTES = 1_000_000
_TIMEOUT_S = 2

FullPath = Annotated[str, Meta(pattern=r"^/[^\x00]*\Z", max_length=4000)]
LineNumber = Annotated[int, Meta(ge=0, le=10**9)]


class _Posted(Struct, frozen=True, tag_field="kind", tag=str.lower):
    pass


class Run(_Posted, frozen=True):
    folder: FullPath
    command: str
    status: int
    output: str | None = None
    duration_s: Annotated[float, Meta(ge=0, le=86400)] = 0


class Typing(_Posted, frozen=True):
    file: FullPath
    line: LineNumber = 0


class Undo(_Posted, frozen=True):
    file: FullPath


class Problem(Struct, frozen=True):
    line: LineNumber
    message: str


class Diagnostics(_Posted, frozen=True):
    file: FullPath
    errors: list[Problem]


Posted = Run | Typing | Undo | Diagnostics


class Endpoint(socketserver.UnixStreamServer):
    def __init__(self, state_folder: Path, take: Callable[[Posted], bool]) -> None:
        """`take` is called on the endpoint's thread, and says whether there was room."""
        self.take = take
        self._is_open = True
        self._path = state_folder / SOCKET_NAME
        self._path.unlink(missing_ok=True)
        super().__init__(os.fspath(self._path), _Handler)
        threading.Thread(target=self._serve, daemon=True).start()

    def server_activate(self) -> None:
        self._path.chmod(0o600)  # before it listens
        super().server_activate()

    def _serve(self) -> None:
        """`serve_forever` would wake twice a second."""
        with suppress(ValueError):  # the socket was closed just then
            while self._is_open:
                self.handle_request()

    def handle_error(self, request: object, client_address: object) -> None:
        """An editor hung up. A traceback might quote what it sent."""

    def close(self) -> None:
        self._is_open = False
        self._path.unlink(missing_ok=True)
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Endpoint

    def handle(self) -> None:
        with hung_up_after(_TIMEOUT_S, self.connection):  # the next editor is waiting
            super().handle()

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not (length.isascii() and length.isdecimal() and len(length) < 12):
            return self._answer(HTTPStatus.LENGTH_REQUIRED, "Give a Content-Length.")
        if int(length) > MAX_BODY_BYTES:
            return self._answer(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"Send at most {MAX_BODY_BYTES:,} bytes.")
        body = self.rfile.read(int(length))
        if self.path != ROUTE:
            return self._answer(HTTPStatus.NOT_FOUND, f"Post to {ROUTE}.")
        try:
            posted = msgspec.json.decode(decode(body), type=Posted)
        except (msgspec.DecodeError, RecursionError) as error:
            cause = re.sub(r"`str` matching regex \S+", "an absolute path", str(error))
            return self._answer(HTTPStatus.BAD_REQUEST, f"{cause}. Send one signal, as docs/editors.md describes.")
        if not self.server.take(posted):
            return self._answer(HTTPStatus.TOO_MANY_REQUESTS, "The agent is behind. Send fewer signals.")
        return self._answer(HTTPStatus.ACCEPTED)

    def _answer(self, status: HTTPStatus, error: str = "") -> None:
        body = msgspec.json.encode({"error": error} if error else {})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass
