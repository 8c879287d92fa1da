"""What HttpRelay.inject can do to a request."""

import json
import threading
from http import HTTPStatus

from .http_relay import Exchange, Fault
from .system import Json

JSON = {"Content-Type": "application/json"}


def _failure(code: int, reason: str, message: str) -> Json:
    return {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code, "reason": reason,
            "message": message}


EXPIRED = {"type": "ERROR", "object": _failure(410, "Expired", "too old resource version")}


def reply(code: int, body: bytes, headers: dict[str, str] = JSON) -> Fault:
    return lambda exchange: exchange.reply(code, body, headers)


def status(code: int, message: str = "", headers: dict[str, str] | None = None) -> Fault:
    """A refusal in the API server's own form."""
    phrase = HTTPStatus(code).phrase
    body = json.dumps(_failure(code, phrase.replace(" ", ""), message or phrase)).encode()
    return reply(code, body, JSON | (headers or {}))


def redirect(location: str) -> Fault:
    return reply(307, b"", {"Location": location})


def html_page(code: int = 502) -> Fault:
    page = f"<html><body><h1>{code} {HTTPStatus(code).phrase}</h1></body></html>\n"
    return reply(code, page.encode(), {"Content-Type": "text/html"})


unauthorized = status(401)
too_many_requests = status(429, headers={"Retry-After": "1"})
expired_watch = reply(200, json.dumps(EXPIRED).encode() + b"\n")


def cut_mid_object(exchange: Exchange) -> None:
    exchange.forward(cut=True)


def lose_request(exchange: Exchange) -> None:
    """The server never hears of it."""
    exchange.hang_up()


def lose_answer(exchange: Exchange) -> None:
    """The server acts on it, but the client never learns so."""
    exchange.ask_server().read()
    exchange.hang_up()


class Hold:
    """Keeps requests from the server until release(), and then forwards them or applies another fault."""

    def __init__(self, then: Fault = Exchange.forward):
        self._then = then
        self._released = threading.Event()

    def release(self) -> None:
        self._released.set()

    def __call__(self, exchange: Exchange) -> None:
        self._released.wait()
        self._then(exchange)
