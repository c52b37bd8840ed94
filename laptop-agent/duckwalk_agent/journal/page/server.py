"""HTTP on loopback, for one user's browser.

Any web page and any user of this machine can reach the port. So a request must name this very host, come from no other
origin, and carry the token: once in its address, and from then on in a cookie. A browser sends a cookie to every port
of a host, so this one is bound to a random path that no other server can name.
"""

import hmac
import re
import secrets
import socketserver
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from duckwalk.errors import DuckWalkError
from duckwalk_agent.journal.photos.store import MAX_PHOTO_BYTES

_MAX_FORM_BYTES = 64_000
_MAX_FIELDS = 20
_TIMEOUT_S = 20
_COOKIE = "duckwalk"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self';"
    " base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    """Below the root."""
    fields: dict[str, bytes]

    def text(self, name: str) -> str:
        return self.fields.get(name, b"").decode(errors="replace")

    def number(self, name: str, default: int) -> int:
        if (text := self.text(name)) and not re.fullmatch(r"[0-9]{1,12}", text):
            raise DuckWalkError(f"`{name}` must be a number. Go back, and follow a link.")
        return int(text or default)


@dataclass(frozen=True)
class Response:
    body: bytes = b""
    status: HTTPStatus = HTTPStatus.OK
    kind: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)


class Refused(Exception):
    """With a status and a line to show."""


def new_root() -> str:
    return f"/{secrets.token_urlsafe(9)}/"


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int, root: str, first_page: str, respond: Callable[[Request], Response]) -> None:
        """`respond` is called on a thread for each request."""
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            cause = getattr(error, "strerror", "it is not from 0 to 65535")
            raise DuckWalkError(f"Cannot listen on port {port}: {cause}. Give another, or leave --port out.") from None
        self.root, self.first_page, self.respond, self.token = root, first_page, respond, secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{self.server_address[1]}{root}?token={self.token}"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = _TIMEOUT_S

    def handle(self) -> None:
        with suppress(ConnectionError):  # the browser has moved on
            super().handle()

    def do_GET(self) -> None:
        try:
            response = self._response()
        except Refused as refusal:
            response = Response(f"{refusal.args[1]}\n".encode(), refusal.args[0], "text/plain; charset=utf-8")
        self.send_response_only(response.status)
        content = {"Content-Type": response.kind, "Content-Length": str(len(response.body))}
        for name, value in (_HEADERS | content | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(response.body)

    do_HEAD = do_POST = do_GET

    def _response(self) -> Response:
        self._check_sender()
        server, (path, _, query) = self.server, self.path.partition("?")
        asked = _url_fields(query.encode("latin-1"))
        cookies = re.findall(rf"(?:^|; ){_COOKIE}=([^;]*)", self.headers.get("Cookie", ""))
        tokens = [asked["token"]] if "token" in asked else [cookie.encode() for cookie in cookies]
        if not (
            path.startswith(server.root) and any(hmac.compare_digest(one, server.token.encode()) for one in tokens)
        ):
            raise Refused(
                HTTPStatus.FORBIDDEN, "This journal is private. Open the address that `duckwalk journal` printed."
            )
        if "token" in asked:
            cookie = f"{_COOKIE}={server.token}; Path={server.root}; HttpOnly; SameSite=Lax"
            headers = {"Set-Cookie": cookie, "Location": server.root + server.first_page}
            return Response(status=HTTPStatus.SEE_OTHER, headers=headers)
        if self.command == "POST":
            return server.respond(Request("POST", path.removeprefix(server.root), self._posted()))
        return server.respond(Request("GET", path.removeprefix(server.root), asked))

    def _check_sender(self) -> None:
        headers, port = self.headers, self.server.server_address[1]
        if headers.get_all("Host") not in ([f"127.0.0.1:{port}"], [f"localhost:{port}"]):
            raise Refused(HTTPStatus.FORBIDDEN, f"The journal answers at 127.0.0.1:{port} only.")
        ours, is_post = f"http://{headers['Host']}", self.command == "POST"
        is_embedded = (
            headers["Sec-Fetch-Site"] in ("cross-site", "same-site") and headers["Sec-Fetch-Dest"] != "document"
        )
        if headers.get("Origin", None if is_post else ours) != ours or is_embedded:
            raise Refused(HTTPStatus.FORBIDDEN, "The journal answers its own pages only.")

    def _posted(self) -> dict[str, bytes]:
        boundary = self.headers.get_boundary()
        most = _MAX_FORM_BYTES + MAX_PHOTO_BYTES * bool(boundary)
        if not re.fullmatch(r"[0-9]{1,12}", length := self.headers.get("Content-Length", "")):
            raise Refused(HTTPStatus.LENGTH_REQUIRED, "Give a Content-Length.")
        if int(length) > most:
            limit = f"A photo may have {MAX_PHOTO_BYTES // 10**6} MB" if boundary else "That is too much text"
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"{limit}. Go back, and send less.")
        if len(body := self.rfile.read(int(length))) < int(length):
            raise Refused(HTTPStatus.BAD_REQUEST, "The form was cut short. Send it again.")
        return _multipart_fields(body, boundary.encode(errors="replace")) if boundary else _url_fields(body)

    def log_message(self, format: str, *args: object) -> None:
        """An address holds the token, or what was searched for."""


def _url_fields(query: bytes) -> dict[str, bytes]:
    pairs = parse_qsl(query.decode("latin-1"), keep_blank_values=True, encoding="latin-1")
    return {name: value.encode("latin-1") for name, value in pairs}


def _multipart_fields(body: bytes, boundary: bytes) -> dict[str, bytes]:
    """In memory, so that a photo which still has its location is in no temporary file."""
    parts = (part.partition(b"\r\n\r\n") for part in (b"\r\n" + body).split(b"\r\n--" + boundary, _MAX_FIELDS)[1:-1])
    return {name[1].decode(): value for head, _, value in parts if (name := re.search(rb'; name="(\w+)"', head))}
