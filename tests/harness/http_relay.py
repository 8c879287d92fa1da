"""A relay that ends TLS, records requests and answers chosen ones with a fault. It speaks HTTP/1.1 and passes
tokens on, but not client certificates."""

import http.client
import json
import queue
import re
import select
import socket
import socketserver
import ssl
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from .control_plane import ControlPlane
from .system import LOOPBACK, Json, wait_until
from .tcp_relay import sever

# Compression is dropped too, so that a fault can fall at a known place in the text.
NOT_FORWARDED = {"host", "connection", "content-length", "transfer-encoding", "accept-encoding", "expect"}

Lines = queue.SimpleQueue[bytes | None]  # of a watch: empty when it ends, and None when the watcher has gone


def has_input(connection: socket.socket, timeout: int | None = 0) -> bool:
    """Its end counts as input."""
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return bool(poll.poll(timeout))


@dataclass(eq=False)
class Request:
    method: str
    path: str  # with its query
    headers: dict[str, str] = field(repr=False)  # names in lower case
    body: bytes

    @property
    def is_watch(self) -> bool:
        return bool(re.search(r"[?&]watch=(1|true)", self.path))

    @property
    def dry_run(self) -> bool:
        return "dryRun=All" in self.path or b'"dryRun"' in self.body


class Exchange(BaseHTTPRequestHandler):
    """One client connection. A fault is a function that answers `asked` by these methods."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "HttpRelay"
    asked: Request
    _response: http.client.HTTPResponse | None

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.asked = Request(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self._response = None
        self.server.answer_for(self.asked)(self)
        if self._response and self._response.isclosed() and not self.asked.is_watch:
            self.server.idle_upstreams.put(self._upstream)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, format: str, *args: object) -> None:
        pass

    def reply(self, status: int, body: bytes, headers: Mapping[str, str]) -> None:
        self.begin(status, headers)
        if body:
            self.send_chunk(body)
        self.send_chunk(b"")

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            if name.lower() not in NOT_FORWARDED:
                self.send_header(name, value)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def send_chunk(self, data: bytes) -> None:
        """An empty one ends the reply."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def hang_up(self) -> None:
        self.close_connection = True
        sever(self.connection)

    def ask_server(self) -> http.client.HTTPResponse:
        self._upstream = self.server.upstream()
        self._upstream.request(self.asked.method, self.asked.path, self.asked.body or None,
                               {k: v for k, v in self.asked.headers.items() if k not in NOT_FORWARDED})
        self._response = self._upstream.getresponse()
        return self._response

    def forward(self, cut: bool = False) -> None:
        """With `cut`, hangs up half way through the body, or through a watch's first event."""
        response = self.ask_server()
        self.begin(response.status, dict(response.headers))
        if self.asked.is_watch and response.status == 200:
            self._forward_watch(response, cut)
        elif self._send_piece(response.read(), cut):
            self.send_chunk(b"")

    def _send_piece(self, piece: bytes, cut: bool) -> bool:
        """Returns whether the reply goes on."""
        self.send_chunk(piece[:len(piece) // 2] if cut else piece)
        if cut:
            self.hang_up()
        return bool(piece) and not cut

    def _forward_watch(self, response: http.client.HTTPResponse, cut: bool) -> None:
        lines: Lines = queue.SimpleQueue()

        def read() -> None:
            with suppress(OSError, http.client.HTTPException):
                for line in response:
                    lines.put(line)
            lines.put(b"")

        def notice_goodbye() -> None:
            """A watcher has nothing else to say."""
            with suppress(ValueError):  # closed already
                has_input(self.connection, timeout=None)
            lines.put(None)

        for job in read, notice_goodbye:
            threading.Thread(target=job, daemon=True).start()
        self.server.watches[self.asked] = lines
        try:
            while (line := lines.get()) is not None and self._send_piece(line, cut):
                pass
        finally:
            del self.server.watches[self.asked]
            sever(self._upstream.sock)


Fault = Callable[[Exchange], None]


@dataclass
class Rule:
    fault: Fault
    matches: Callable[[Request], bool]
    times: int | None
    hits: list[Request] = field(default_factory=list)

    def wait_hit(self, count: int = 1) -> Request:
        wait_until(lambda: len(self.hits) >= count, f"{count} matching request(s) at the relay")
        return self.hits[count - 1]

    def remove(self) -> None:
        self.times = 0


class HttpRelay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, cluster: ControlPlane):
        super().__init__((LOOPBACK, 0), Exchange)
        self.url = f"https://{LOOPBACK}:{self.server_address[1]}"
        self._server_port = cluster.port
        self._trust = ssl.create_default_context(cafile=cluster.server_ca.cert)
        self.idle_upstreams: queue.SimpleQueue[http.client.HTTPSConnection] = queue.SimpleQueue()
        self.requests: list[Request] = []
        self.watches: dict[Request, Lines] = {}
        self._identity = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._identity.load_cert_chain(*cluster.server_ca.server())
        self._rules: list[Rule] = []
        self._clients: set[socket.socket] = set()
        self._is_closed = False
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def inject(self, fault: Fault, method: str | None = None, path: str = "", watch: bool | None = None,
               dry_run: bool | None = None, times: int | None = 1) -> Rule:
        """Answers the next `times` matching requests (None: all) with the fault. `path` is a regular expression,
        searched for in the path and query. Of several rules, the oldest wins."""
        def matches(request: Request) -> bool:
            return (method in (None, request.method) and watch in (None, request.is_watch)
                    and dry_run in (None, request.dry_run) and bool(re.search(path, request.path)))

        self._rules.append(Rule(fault, matches, times))
        return self._rules[-1]

    def restore(self) -> None:
        self._rules = []

    def open_watches(self, path: str = "") -> list[Request]:
        return [request for request in list(self.watches) if re.search(path, request.path)]

    def send_event(self, path: str, event: Json) -> None:
        """Adds an event to the matching watches, first waiting for one to be open."""
        self._feed_watches(path, json.dumps(event).encode() + b"\n")

    def end_watches(self, path: str = "", last_event: Json | None = None) -> None:
        """Likewise, but ends them cleanly. Try last_event=faults.EXPIRED."""
        self._feed_watches(path, *([json.dumps(last_event).encode() + b"\n"] if last_event else []), b"")

    def _feed_watches(self, path: str, *pieces: bytes) -> None:
        for request in wait_until(lambda: self.open_watches(path), f"a watch of {path!r}"):
            if lines := self.watches.get(request):
                for piece in pieces:
                    lines.put(piece)

    def cut(self) -> None:
        """Ends the open connections. New ones work."""
        for client in list(self._clients):
            sever(client)

    def close(self) -> None:
        self._is_closed = True
        self.shutdown()
        self.server_close()
        self.cut()

    def upstream(self) -> http.client.HTTPSConnection:
        """A connection to the server: a used one if it is still good, as a handshake costs more than a request."""
        if self._is_closed:
            raise ConnectionAbortedError("a late request must not reach the next test's cluster")
        with suppress(queue.Empty):
            while True:
                idle = self.idle_upstreams.get_nowait()
                if idle.sock and not has_input(idle.sock):
                    return idle
        return http.client.HTTPSConnection(LOOPBACK, self._server_port, context=self._trust)

    def answer_for(self, request: Request) -> Fault:
        with self._lock:
            self.requests.append(request)
            for rule in self._rules:
                if (rule.times is None or len(rule.hits) < rule.times) and rule.matches(request):
                    rule.hits.append(request)
                    return rule.fault
        return Exchange.forward

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        # Either side may vanish at any moment; the other then sees its connection close.
        with suppress(OSError, http.client.HTTPException), self._identity.wrap_socket(request, True) as client:
            self._clients.add(client)
            try:
                Exchange(client, self.server_address, self)
            finally:
                self._clients.remove(client)
