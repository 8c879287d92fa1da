"""Runs kubectl and forester on the same files, flags and variables, and holds them to the same result."""

import base64
import subprocess
from collections.abc import Sequence
from pathlib import Path

from .control_plane import ControlPlane
from .forester import Env, Forester
from .system import Json, Word, find_program, tied_to_us


def encoded(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()


class Judge:
    def __init__(self, cluster: ControlPlane, forester: Forester):
        self._cluster, self._forester = cluster, forester
        self.wrapper: list[Word] = []  # a command that runs its arguments

    def config(self, user: Json | None = None, cluster: Json | None = None) -> Json:
        """A kubeconfig with this user in place of the admin's token. In `cluster`, None removes a field."""
        data = self._cluster.kubeconfig_data()
        fields = data["clusters"][0]["cluster"] | (cluster or {})
        data["clusters"][0]["cluster"] = {key: value for key, value in fields.items() if value is not None}
        if user is not None:
            data["users"][0]["user"] = user
        return data

    def install(self, user: Json | None = None, cluster: Json | None = None) -> Path:
        """Writes that kubeconfig as ~/.kube/config."""
        return self._forester.write(".kube/config", self.config(user, cluster))

    def kubectl(self, *flags: Word, env: Env | None = None) -> "subprocess.CompletedProcess[str]":
        return self._run([find_program("kubectl"), "get", "namespaces", "-o", "name", *flags], env)

    def tree(self, *flags: Word, env: Env | None = None) -> "subprocess.CompletedProcess[str]":
        return self._run([self._forester.program, "tree", "-o", "name", *flags], env)

    def both_connect(self, *flags: Word, user: str = "admin", acting_as: str | None = None,
                     env: Env | None = None) -> None:
        """Both list every namespace, and the server takes both for this user."""
        expected = sorted(item["metadata"]["name"] for item in self._cluster.items("Namespace"))
        for run in (self.kubectl, self.tree):
            self._cluster.audit.clear()
            result = run(*flags, env=env)
            assert result.returncode == 0, f"{run.__name__}: {result.stderr}"
            assert sorted(line.removeprefix("namespace/") for line in result.stdout.split()) == expected
            served = [request for request in self._cluster.audit.requests() if request.user]
            assert {request.user for request in served} == {user}, run.__name__
            assert {request.acting_as for request in served} - {None} == {acting_as} - {None}, run.__name__

    def both_fail(self, *flags: Word, status: int, env: Env | None = None) -> str:
        """Returns forester's message."""
        assert self.kubectl(*flags, env=env).returncode != 0, "kubectl accepts this"
        result = self.tree(*flags, env=env)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        return result.stderr

    def _run(self, command: Sequence[Word], env: Env | None) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(tied_to_us([*self.wrapper, *command]), env=self._forester.environment(env),
                              cwd=self._forester.home, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=120, start_new_session=True)
