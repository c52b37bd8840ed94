"""An OpenAI-compatible server on loopback, which answers from a script."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Refusal:
    status: int
    headers: dict = field(default_factory=dict)
    body: str = ""


TRICKLE = object()
"""An answer that comes a byte at a time, for ever."""


@dataclass
class Request:
    t: float
    path: str
    key: str | None
    body: dict

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])


@contextmanager
def chat_server(*script):
    """Its address, and the requests that it got. The script's last entry is repeated."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer(200, {}, json.dumps({"data": [{"id": "first"}]}))

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(Request(time.monotonic(), self.path, self.headers["Authorization"], body))
            entry = script[min(len(requests), len(script)) - 1]
            if isinstance(entry, Refusal):
                self.answer(entry.status, entry.headers, entry.body)
            elif entry is TRICKLE:
                self.answer(200, {}, "")
                with suppress(OSError):
                    while self.wfile.write(b" "):
                        time.sleep(0.02)
            else:
                usage = {"prompt_tokens": 700, "completion_tokens": 20}
                self.answer(200, {}, json.dumps({"choices": [{"message": {"content": entry}}], "usage": usage}))

        def answer(self, status, headers, body):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{running.server_port}", requests
        finally:
            running.shutdown()
