"""Proxies on loopback. Whatever host they are asked for, they connect to one port on loopback."""

import base64
import socket
import socketserver
import ssl
import threading
from contextlib import suppress

from .pki import KeyPair
from .system import LOOPBACK


def copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with suppress(OSError):
        socket.socket.shutdown(sink, socket.SHUT_RDWR)


def take(client: socket.socket, count: int) -> bytes:
    data = b""
    while len(data) < count:
        if not (more := client.recv(count - len(data))):
            raise ConnectionError
        data += more
    return data


def take_counted(client: socket.socket) -> str:
    return take(client, take(client, 1)[0]).decode()


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, scheme: str, server_port: int, login: str = "", identity: KeyPair | None = None):
        """`scheme` is http, socks5, or https with an `identity`. `login` is the user:password that it demands."""
        super().__init__((LOOPBACK, 0), socketserver.BaseRequestHandler)
        self.address = f"{LOOPBACK}:{self.server_address[1]}"
        self.url = f"{scheme}://{self.address}"
        self.targets: list[str] = []  # the host:port of each tunnel
        self.heard = ""  # every CONNECT request, with its headers
        self._scheme, self._server_port, self._login, self._identity = scheme, server_port, login, identity
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        with suppress(OSError), self._secured(request) as client:
            if target := self._greet_socks(client) if self._scheme == "socks5" else self._greet_http(client):
                self.targets.append(target)
                with socket.create_connection((LOOPBACK, self._server_port)) as server:
                    threading.Thread(target=copy, args=(server, client), daemon=True).start()
                    copy(client, server)

    def _secured(self, client: socket.socket) -> socket.socket:
        if not self._identity:
            return client
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*self._identity)
        return context.wrap_socket(client, server_side=True)

    def _greet_http(self, client: socket.socket) -> str | None:
        head = ""
        while not head.endswith("\r\n\r\n"):
            head += take(client, 1).decode("latin-1")
        self.heard += head
        if self._login and f"Basic {base64.b64encode(self._login.encode()).decode()}\r\n" not in head:
            client.sendall(b"HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n")
            return None
        client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return head.split()[1]

    def _greet_socks(self, client: socket.socket) -> str | None:
        take(client, take(client, 2)[1])  # the ways to log in that it offers
        client.sendall(b"\5\2" if self._login else b"\5\0")
        if self._login:
            take(client, 1)
            accepted = f"{take_counted(client)}:{take_counted(client)}" == self._login
            client.sendall(b"\1\0" if accepted else b"\1\1")
            if not accepted:
                return None
        by_name = take(client, 4)[3] == 3
        host = take_counted(client) if by_name else socket.inet_ntoa(take(client, 4))
        port = int.from_bytes(take(client, 2), "big")
        client.sendall(b"\5\0\0\1" + bytes(6))
        return f"{host}:{port}"
