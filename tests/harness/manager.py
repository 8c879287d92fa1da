"""HNC's manager as a program, and the kubelet's part in running it."""

import shutil
import socket
import threading
from pathlib import Path
from typing import Protocol

from .api import path_of
from .control_plane import ControlPlane
from .informer import Informer
from .installation import MANAGER, deployment_status
from .system import LOOPBACK


class Manager(Protocol):
    """Starting one that runs, or stopping one that does not, does nothing."""

    is_running: bool

    def start(self) -> None: ...

    def stop(self) -> None: ...


class RealManager:
    def __init__(self, cluster: ControlPlane, webhook_port: int, flags: list[str], program: Path):
        self._cluster, self._port = cluster, webhook_port
        self.is_running = False
        certificates = cluster.folder / "k8s-webhook-server" / "serving-certs"  # where it looks, under TMPDIR
        certificates.mkdir(parents=True)
        for source, name in zip(cluster.server_ca.server(), ("tls.crt", "tls.key")):
            shutil.copy(source, certificates / name)
        cluster.commands["hnc"] = [
            program, f"--kubeconfig={cluster.kubeconfig('hnc')}", f"--webhook-server-port={webhook_port}",
            "--metrics-addr=0", "--health-probe-bind-address=0", "--enable-stackdriver=false",
            "--apiserver-qps-throttle=500", "--max-reconciles=10", *flags]

    def start(self) -> None:
        def listens() -> bool:
            socket.create_connection((LOOPBACK, self._port)).close()
            return True

        self._cluster.start_program("hnc", listens)
        self.is_running = True

    def stop(self) -> None:
        self._cluster.stop_program("hnc")
        self.is_running = False


class Kubelet:
    """Stops the manager when its Deployment is scaled to zero or deleted, and starts it when that is undone. The
    Deployment's status says whether it runs."""

    def __init__(self, cluster: ControlPlane, manager: Manager):
        self._api, self._manager = cluster.api("harness"), manager
        self._is_wanted = False
        self._turn = threading.Lock()
        self._informer = Informer(cluster.api("harness"), path_of("Deployment", namespace=MANAGER[1]),
                                  lambda event, item: self.update())

    def close(self) -> None:
        self._informer.close()
        self._manager.stop()
        self._api.disconnect()

    def update(self, run: bool | None = None) -> None:
        """`run` overrides the Deployment until that is next scaled: False is a manager that keeps crashing."""
        with self._turn:
            deployment = self._api.get("Deployment", *MANAGER)
            is_wanted = bool(deployment and deployment["spec"]["replicas"])
            if run is None and is_wanted != self._is_wanted:
                run = is_wanted
            self._is_wanted = is_wanted
            if run is not None:
                (self._manager.start if run else self._manager.stop)()
            if deployment and (status := deployment_status(deployment, self._manager.is_running)):
                self._api.call("PATCH", path_of("Deployment", *MANAGER) + "/status", {"status": status},
                               tolerate=(404,))
