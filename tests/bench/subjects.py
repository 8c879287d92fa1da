"""forester and its peers, set up against one cluster."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from harness.api import KINDS, path_of
from harness.cluster import StillCluster
from harness.forester import Forester
from harness.system import Word, find_program

from .probes import Session

PEER_TRIALS = 1
TREE_KINDS = ["Namespace", "HierarchyConfiguration", "SubnamespaceAnchor"]
# How each UI shows the number of namespaces, once it has them all.
COUNTS = {"forester": r"\blive\b.*?([\d,]+) namespaces", "k9s": r"(?i)namespaces\(all\)\[([\d,]+)\]"}


def shown_count(ui: str, screen: str) -> int:
    found = re.search(COUNTS[ui], screen)
    return int(found[1].replace(",", "")) if found else 0


def plain_environment(forester: Forester) -> dict[str, str]:
    """Without the checks that the tests turn on in GLib."""
    return forester.environment({"G_SLICE": None, "G_DEBUG": None})


@dataclass
class Subjects:
    cluster: StillCluster
    forester: Forester
    size: int
    trials: int

    def __post_init__(self) -> None:
        self.forester.use(self.cluster)
        self.forester.write(".config/k9s/config.yaml", {"k9s": {"skipLatestRevCheck": True}})
        self.env = plain_environment(self.forester)

    def trials_of(self, program: str) -> range:
        """The peers are slow, and far enough behind that one trial tells."""
        return range(self.trials if program == "forester" else min(self.trials, PEER_TRIALS))

    def curl(self) -> list[Word]:
        """The limit. The server indents its JSON for curl's own User-Agent; gzip would cost it more than it saves."""
        downloads = [word for kind in TREE_KINDS
                     for word in ("--output", "/dev/null", f"{self.cluster.url}{path_of(kind)}?resourceVersion=0")]
        return [find_program("curl"), "--silent", "--show-error", "--fail", "--parallel", "--user-agent", "limit",
                "--cacert", self.cluster.server_ca.cert, "--oauth2-bearer", self.cluster.tokens["admin"], *downloads]

    def kubectl(self) -> list[Word]:
        return [find_program("kubectl"), "get", ",".join(KINDS[kind][1] for kind in TREE_KINDS), "--all-namespaces"]

    def launch(self, ui: str, server: str = "") -> Session:
        command: list[Word] = [self.forester.program] if ui == "forester" else [
            find_program("k9s"), "--splashless", "--command", "namespaces"]
        return Session([*command, "--kubeconfig", self.cluster.kubeconfig(server=server)], self.env)

    def wait_loaded(self, ui: str, session: Session) -> float:
        return session.wait_for(lambda screen: shown_count(ui, screen) >= self.size)

    @contextmanager
    def loaded(self, ui: str, server: str = "") -> Iterator[Session]:
        with closing(self.launch(ui, server)) as session:
            self.wait_loaded(ui, session)
            session.rest(2 + self.size / 5000)  # for the propagated objects, which follow the tree
            yield session
