"""A relay that breaks connections without looking inside them, so TLS and HTTP/2 pass through."""

import socket
import threading
from contextlib import suppress

from .system import LOOPBACK, free_port


def sever(connection: socket.socket) -> None:
    """Unlike close, this also wakes a thread that is reading."""
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)


class Link:
    def __init__(self, client: socket.socket, server: socket.socket, silent: bool):
        self.silent = silent
        self._ends = (client, server)
        for source, sink in ((client, server), (server, client)):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pump, args=(source, sink), daemon=True).start()

    def cut(self) -> None:
        for end in self._ends:
            sever(end)

    def _pump(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                if not self.silent:
                    sink.sendall(data)
        if not self.silent:
            self.cut()


class TcpRelay:
    def __init__(self, server_port: int):
        self.port = free_port()
        self.url = f"https://{LOOPBACK}:{self.port}"
        self.connections = 0  # accepted so far
        self._server_port = server_port
        self._links: list[Link] = []
        self._silent = False
        self._acceptor: threading.Thread | None = None
        self.restore()

    def cut(self) -> None:
        """Ends the open connections. New ones work."""
        while self._links:
            self._links.pop().cut()

    def go_silent(self) -> None:
        """Swallows everything. As when a NAT forgets them, these connections stay dead after restore()."""
        self._silent = True
        for link in self._links:
            link.silent = True

    def refuse(self) -> None:
        """Ends the open connections and refuses new ones."""
        if self._acceptor:
            sever(self._listener)
            self._acceptor.join()
            self._acceptor = None
        self.cut()

    def restore(self) -> None:
        """New connections work again."""
        self._silent = False
        if not self._acceptor:
            self._listener: socket.socket = socket.create_server((LOOPBACK, self.port))
            self._acceptor = threading.Thread(target=self._accept, daemon=True)
            self._acceptor.start()

    def _accept(self) -> None:
        with self._listener, suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections += 1
                try:
                    server = socket.create_connection((LOOPBACK, self._server_port))
                except OSError:
                    client.close()
                else:
                    self._links.append(Link(client, server, self._silent))
