"""The controller and the webhooks together, to be started and stopped like HNC's manager."""

from contextlib import ExitStack, closing

from ..control_plane import ControlPlane
from ..system import PATIENCE
from .controller import Controller
from .policy import Policy
from .webhooks import WebhookServer


class StandInManager:
    def __init__(self, cluster: ControlPlane, webhook_port: int, flags: list[str]):
        self._cluster, self._port, self._policy = cluster, webhook_port, Policy(flags)
        self._certificate = cluster.server_ca.server()
        self._parts = ExitStack()
        self.is_running = False

    def start(self) -> None:
        if not self.is_running:
            self.is_running = True
            self._parts.enter_context(closing(WebhookServer(self._port, *self._certificate, self._policy)))
            controller = Controller(lambda: self._cluster.api("hnc", agent="manager"), self._policy)
            assert self._parts.enter_context(closing(controller)).has_run.wait(PATIENCE), "the stand-in did not start"

    def stop(self) -> None:
        self.is_running = False
        self._parts.close()
