"""etcd, kube-apiserver and kube-controller-manager on loopback, with users and an audit log."""

import base64
import json
import secrets
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from .api import Api
from .audit import Audit, audit_policy
from .etcd import Etcd
from .pki import Authority
from .system import LOOPBACK, Json, Word, find_program, free_port, start_daemon, wait_until

# User: groups. What the tests' own machinery does stays out of the audit log.
AUDITED = {"admin": "system:masters", "viewer": "viewers", "tenant": "tenants",
           "monitor": "forester-monitors", "operator": "forester-operators"}  # the groups of docs/rbac
UNAUDITED = {"harness": "system:masters", "hnc": "system:masters,system:serviceaccounts:hnc-system"}

# Several clusters share the cores, so Go's idle threads and eager collector would only take time from the tests.
THRIFTY_GO = {"GOMAXPROCS": "1", "GOGC": "400"}
THRIFTY_FLAGS = {"etcd": {"unsafe-no-fsync": "true"}, "kube-apiserver": {"enable-priority-and-fairness": "false"}}


class ControlPlane(Api):
    """Its own requests are those of a superuser whom the audit log leaves out."""

    def __init__(self, folder: Path, etcd_data: Path | None = None, thrifty: bool = True):
        """With `etcd_data`, the objects outlive the folder. A benchmark wants the servers as they come: not thrifty."""
        self.folder = folder
        self._thrifty = thrifty
        self.etcd_port = free_port()
        self.etcd = Etcd(self.etcd_port)
        self.port = free_port()
        self.url = f"https://{LOOPBACK}:{self.port}"
        self.tokens = {user: secrets.token_hex(16) for user in AUDITED | UNAUDITED}
        self.server_ca = Authority(folder / "server-ca")
        self.client_ca = Authority(folder / "client-ca")
        self.audit = Audit(folder / "audit.log")
        super().__init__(self.port, self.server_ca.cert, self.tokens["harness"])
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self.commands = self._prepare_servers(etcd_data or folder / "etcd")

    def api(self, user: str, agent: str = "harness") -> Api:
        return Api(self.port, self.server_ca.cert, self.tokens[user], agent)

    def kubeconfig_data(self, user: str = "admin", server: str = "", namespace: str = "") -> Json:
        """Its context and cluster are named `test`. Pass a relay's url as `server` to go through it."""
        ca = base64.b64encode(self.server_ca.cert.read_bytes()).decode()
        context = {"cluster": "test", "user": user} | ({"namespace": namespace} if namespace else {})
        return {"apiVersion": "v1", "kind": "Config", "current-context": "test",
                "contexts": [{"name": "test", "context": context}],
                "clusters": [{"name": "test",
                              "cluster": {"server": server or self.url, "certificate-authority-data": ca}}],
                "users": [{"name": user, "user": {"token": self.tokens[user]}}]}

    def kubeconfig(self, user: str = "admin", server: str = "", namespace: str = "") -> Path:
        with tempfile.NamedTemporaryFile("w", dir=self.folder, prefix=user, suffix=".kubeconfig", delete=False) as file:
            json.dump(self.kubeconfig_data(user, server, namespace), file, indent=2)
        return Path(file.name)

    def kubectl(self, *args: Word, user: str = "harness", stdin: str = "") -> str:
        result = subprocess.run([find_program("kubectl"), "--kubeconfig", self.kubeconfig(user), *args], input=stdin,
                                env={"HOME": str(self.folder), **THRIFTY_GO}, text=True, capture_output=True,
                                timeout=120)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def start_api_server(self) -> None:
        self.start_program("etcd")
        self.start_program("kube-apiserver", lambda: self.request("GET", "/readyz").status == 200)

    def stop_api_server(self) -> None:
        """Kills it, as a crash would. It comes back on the same port with the same objects."""
        self.stop_program("kube-apiserver")
        self.disconnect()

    def start_controllers(self) -> None:
        self.start_program("kube-controller-manager")

    def stop_controllers(self) -> None:
        """Deleted namespaces then stay Terminating."""
        self.stop_program("kube-controller-manager")

    def close(self) -> None:
        self.disconnect()
        self.etcd.close()
        for name in reversed(list(self._running)):
            self.stop_program(name)

    def start_program(self, name: str, ready: Callable[[], object] = lambda: True) -> None:
        if name in self._running:
            return
        log = self.folder / f"{name}.log"
        env = {"TMPDIR": str(self.folder), **(THRIFTY_GO if self._thrifty else {})}
        process = self._running[name] = start_daemon(self.commands[name], log, env)

        def answers() -> object:
            assert process.poll() is None, f"{name} exited:\n{log.read_text()[-3000:]}"
            try:
                return ready()
            except OSError:
                return False

        wait_until(answers, f"{name} to start; see {log}", timeout=300)

    def stop_program(self, name: str) -> None:
        if process := self._running.pop(name, None):
            process.kill()
            process.wait()

    def _prepare_servers(self, etcd_data: Path) -> dict[str, list[Word]]:
        (self.folder / "audit.json").write_text(json.dumps(audit_policy(UNAUDITED)))
        (self.folder / "tokens.csv").write_text("".join(
            f'{self.tokens[user]},{user},{user},"{groups}"\n' for user, groups in (AUDITED | UNAUDITED).items()))
        serving = self.server_ca.server()
        clients, peers = (f"http://{LOOPBACK}:{port}" for port in (self.etcd_port, free_port()))
        options: dict[str, Json] = {
            "etcd": {
                "data-dir": etcd_data, "listen-client-urls": clients, "advertise-client-urls": clients,
                "listen-peer-urls": peers, "initial-advertise-peer-urls": peers, "initial-cluster": f"default={peers}"},
            "kube-apiserver": {
                "etcd-servers": clients, "bind-address": LOOPBACK, "secure-port": self.port,
                "advertise-address": LOOPBACK, "endpoint-reconciler-type": "none",  # endpoints may not be on loopback
                "service-cluster-ip-range": "10.96.0.0/24", "authorization-mode": "RBAC",
                "tls-cert-file": serving.cert, "tls-private-key-file": serving.key,
                "client-ca-file": self.client_ca.cert, "token-auth-file": "tokens.csv",
                "service-account-issuer": "test", "service-account-key-file": serving.cert,
                "service-account-signing-key-file": serving.key, "disable-admission-plugins": "ServiceAccount",
                "audit-policy-file": "audit.json", "audit-log-path": "audit.log", "audit-log-maxsize": 10000},
            "kube-controller-manager": {
                "kubeconfig": self.kubeconfig("harness"), "secure-port": 0, "leader-elect": "false",
                "controllers": "namespace,clusterrole-aggregation,resourcequota,garbagecollector",
                "kube-api-qps": 500, "kube-api-burst": 500}}
        for name, flags in THRIFTY_FLAGS.items() if self._thrifty else ():
            options[name] |= flags
        return {name: [find_program(name), *(f"--{flag}={value}" for flag, value in flags.items())]
                for name, flags in options.items()}
