"""The fixtures. Clusters start on first use and serve the whole run."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TypeVar

import pytest

from harness.cluster import Cluster, HncCluster, StillCluster
from harness.follower import Follower
from harness.forester import Forester
from harness.http_relay import HttpRelay
from harness.installation import Variant
from harness.manifests import quota
from harness.system import find_program, skipped_if_missing
from harness.tcp_relay import TcpRelay
from harness.terminal import Terminal

C = TypeVar("C", bound=Cluster)


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("real_hnc") and not os.environ.get("HNC_MANAGER"):
        pytest.skip("they need HNC itself, and HNC_MANAGER does not name its manager program")


def running(make: Callable[[], C]) -> Iterator[C]:
    with skipped_if_missing():
        find_program("kubectl")
        cluster = make()
    with closing(cluster):
        cluster.start()
        yield cluster


@pytest.fixture(scope="session")
def shared_cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[StillCluster]:
    yield from running(lambda: StillCluster(tmp_path_factory.mktemp("cluster")))


@pytest.fixture(scope="session")
def shared_hnc(tmp_path_factory: pytest.TempPathFactory) -> Iterator[HncCluster]:
    """HNC itself if HNC_MANAGER names its program, and otherwise the stand-in."""
    manager = os.environ.get("HNC_MANAGER", "")
    variant = Variant(os.environ.get("HNC_RELEASE", "") if manager else "", stock=bool(os.environ.get("HNC_STOCK")))
    assert variant.release in ("", "v1.0", "v1.1"), "HNC_RELEASE must be v1.0 or v1.1, or unset for the last commit"
    program = Path(manager).resolve(strict=True) if manager else None
    yield from running(lambda: HncCluster(tmp_path_factory.mktemp("hnc"), program, variant))


@pytest.fixture
def cluster(shared_cluster: StillCluster) -> StillCluster:
    shared_cluster.begin_test()
    return shared_cluster


@pytest.fixture
def hnc(shared_hnc: HncCluster) -> HncCluster:
    shared_hnc.begin_test()
    return shared_hnc


@pytest.fixture
def forester(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Forester]:
    folder = tempfile.mkdtemp(prefix="forester", dir=tmp_path_factory.getbasetemp())  # mktemp lists all earlier ones
    with closing(Forester(Path(folder))) as program:
        program.env["GNUTLS_NO_IMPLICIT_INIT"] = "1"  # libcurl's LDAP loads it, and it takes a sixth of a short run
        yield program


@pytest.fixture
def follow(forester: Forester) -> Iterator[Callable[..., Follower]]:
    with ExitStack() as followers:
        yield lambda *tops: followers.enter_context(closing(Follower(forester, *tops)))


@pytest.fixture
def tcp_relay(cluster: StillCluster) -> Iterator[TcpRelay]:
    relay = TcpRelay(cluster.port)
    yield relay
    relay.refuse()


@pytest.fixture
def http_relay(cluster: StillCluster) -> Iterator[HttpRelay]:
    with closing(HttpRelay(cluster)) as relay:
        yield relay


@pytest.fixture
def demo(forester: Forester) -> Terminal:
    terminal = forester.terminal("--demo", size=(160, 50))
    terminal.wait_for("41 namespaces", "q quit")
    return terminal


@pytest.fixture
def still(cluster: StillCluster, forester: Forester) -> StillCluster:
    """acme with a quota and the child shop, and globex. The program uses this cluster."""
    for name in "acme", "globex":
        cluster.namespace(name)
    cluster.namespace("shop", "acme")
    cluster.create(quota("acme", {"cpu": "4"}))
    forester.use(cluster)
    return cluster


@pytest.fixture
def forest(cluster: StillCluster) -> StillCluster:
    """acme with the child shop and its subnamespace web, and globex."""
    for name in "acme", "globex":
        cluster.namespace(name)
    cluster.subnamespace("web", cluster.namespace("shop", "acme"))
    cluster.audit.clear()
    return cluster


@pytest.fixture
def journal(forester: Forester) -> Path:
    return forester.state / "journal"


@pytest.fixture
def renders(forester: Forester) -> None:
    """Puts kubectl, which renders kustomizations, on the program's PATH."""
    forester.env["PATH"] = f"{Path(find_program('kubectl')).parent}:{forester.env['PATH']}"
