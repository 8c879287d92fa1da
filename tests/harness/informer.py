"""Lists a collection and then watches it, on a thread of its own."""

import http.client
import threading
from collections.abc import Callable
from contextlib import suppress

from .api import Api, ApiError
from .system import Json


class Informer:
    def __init__(self, api: Api, path: str, report: Callable[[str, Json], None]):
        """`report` gets LISTED with the list, at the start and after each break, and then each event with its object.
        A resource that the server does not have is listed as empty."""
        self._api, self._path, self._report = api, path, report
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        while self._thread.is_alive():
            self._api.interrupt()
            self._thread.join(0.01)

    def _run(self) -> None:
        while not self._closed.is_set():
            with suppress(ApiError, OSError, ValueError, http.client.HTTPException):
                self._follow()
            self._api.disconnect()
            self._closed.wait(0.2)

    def _follow(self) -> None:
        listed = self._api.call("GET", self._path, tolerate=(404,))
        # The items of a built-in resource's list do not say what they are.
        kind = {"apiVersion": listed.get("apiVersion"), "kind": listed.get("kind", "").removesuffix("List")}
        self._report("LISTED", {"items": [kind | item for item in listed.get("items") or []]})
        for event in self._api.watch(self._path, listed["metadata"]["resourceVersion"]) if listed else ():
            if event["type"] == "ERROR":
                return
            self._report(event["type"], event["object"])
