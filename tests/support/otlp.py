"""An OTLP receiver on loopback, which decodes with OpenTelemetry's own protobuf classes."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class Received:
    def __init__(self, port):
        self.url, self.posts = f"http://127.0.0.1:{port}", []

    @property
    def bytes(self):
        return b"".join(bytes(headers) + body for _, headers, body in self.posts)

    @property
    def spans(self):
        """Each with the attributes of its service."""
        requests = [ExportTraceServiceRequest.FromString(body) for _, _, body in self.posts]
        services = [service for request in requests for service in request.resource_spans]
        return [(fields(one.resource), span) for one in services for scope in one.scope_spans for span in scope.spans]


def fields(thing):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in thing.attributes}


@contextmanager
def otlp_receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.posts.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        received = Received(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield received
        finally:
            server.shutdown()
