"""Answers the API server's calls to HNC's webhooks, so that writes fail while the manager is down.

It labels new namespaces, and refuses only an anchor with an unmanaged name, by which the harness tells that the
webhooks are in effect. A test that needs any other refusal is marked `real_hnc`.
"""

import base64
import json
import socket
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from ..system import LOOPBACK, Json
from .forest import INCLUDED
from .policy import Policy
from .state import meta


def verdict(path: str, request: Json, policy: Policy) -> Json:
    name = (request.get("object") or {}).get("metadata", {}).get("name", "")
    if path.startswith("/mutate-namespace") and policy.manages(name):
        labels = meta(request["object"], "labels") | {INCLUDED: "true"}
        patch = json.dumps([{"op": "add", "path": "/metadata/labels", "value": labels}])
        return {"allowed": True, "patchType": "JSONPatch", "patch": base64.b64encode(patch.encode()).decode()}
    if (request["kind"]["kind"], request["operation"]) == ("SubnamespaceAnchor", "CREATE") and not policy.manages(name):
        return {"allowed": False, "status": {"code": 403, "message": f"the namespace {name} is not managed by HNC"}}
    return {"allowed": True}


class WebhookServer:
    def __init__(self, port: int, cert: Path, key: Path, policy: Policy):
        self._policy = policy
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(cert, key)
        self._listener = socket.create_server((LOOPBACK, port))
        self._connections: list[socket.socket] = []
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self._listener.close()
        for connection in self._connections:
            with suppress(OSError), connection:
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                self._connections.append(connection)
                threading.Thread(target=self._serve, args=[connection.dup()], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        policy = self._policy

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self) -> None:
                review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                request = review.pop("request")
                response = {"uid": request["uid"]} | verdict(self.path, request, policy)
                body = json.dumps(review | {"response": response}).encode()
                self.send_response_only(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        with suppress(OSError, json.JSONDecodeError), self._tls.wrap_socket(connection, server_side=True) as secured:
            Handler(secured, (LOOPBACK, 0), None)  # type: ignore[arg-type]
