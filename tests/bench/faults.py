"""Times how soon the screen says `stale` in a fault, and is right again after it. Arguments choose faults by word."""

import itertools
import math
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness import faults
from harness.api import HNC
from harness.cluster import StillCluster
from harness.forester import Forester
from harness.http_relay import Fault, HttpRelay
from harness.system import wait_until
from harness.tcp_relay import TcpRelay
from harness.terminal import Terminal

from .report import machine

OUTAGE_SECONDS = (4, 7)  # long enough for the longest back-off, and random so as to end at any point of it
SLEEP_SECONDS = 7
TRIALS = 3
USERS = ["admin", "tenant"]

_marks = itertools.count()


class Outage(NamedTuple):
    name: str
    url: str
    begin: Callable[[], object]
    end: Callable[[], object]
    sleeps: bool = False  # the program is stopped meanwhile


def outages(cluster: StillCluster, tcp: TcpRelay, http: HttpRelay) -> Iterator[Outage]:
    def answering(name: str, fault: Fault) -> Outage:
        def begin() -> None:
            http.inject(fault, times=None)
            http.cut()

        return Outage(name, http.url, begin, http.restore)

    yield Outage("Connections refused", tcp.url, tcp.refuse, tcp.restore)
    yield Outage("Silence", tcp.url, tcp.go_silent, tcp.restore)
    yield Outage("Sleep, losing the connection", tcp.url, tcp.go_silent, tcp.restore, sleeps=True)
    yield Outage("API server killed", cluster.url, cluster.stop_api_server, cluster.start_api_server)
    yield answering("410", faults.expired_watch)
    yield answering("429", faults.too_many_requests)
    yield answering("A proxy's HTML 502", faults.html_page())
    yield answering("401", faults.unauthorized)
    yield Outage("HNC's CRDs removed", cluster.url, cluster.remove_crds, cluster.install_crds)


def seconds_until(terminals: list[Terminal], since: float, *texts: str) -> list[float]:
    def wait(terminal: Terminal) -> float:
        terminal.wait_for(*texts, timeout=60)
        return time.monotonic() - since

    with ThreadPoolExecutor() as pool:
        return list(pool.map(wait, terminals))


def trial(cluster: StillCluster, forester: Forester, outage: Outage) -> list[float]:
    """Seconds until each user's screen was stale, then until each was right."""
    # Under a shell, because tmux at once wakes a child of its own that has been stopped.
    terminals = [forester.terminal_running(["sh", "-c", '"$0" shop; exit', forester.program],
                                           env={"KUBECONFIG": cluster.kubeconfig(user, outage.url)}) for user in USERS]
    seconds_until(terminals, 0, "● live")
    programs = [int(Path(f"/proc/{each.pid}/task/{each.pid}/children").read_text()) for each in terminals]
    time.sleep(random.uniform(1, 2))
    for pid in programs if outage.sleeps else []:
        os.kill(pid, signal.SIGSTOP)
    began = time.monotonic()
    outage.begin()
    noticed = [math.nan] * len(USERS) if outage.sleeps else seconds_until(terminals, began, "stale")
    time.sleep(SLEEP_SECONDS if outage.sleeps else random.uniform(*OUTAGE_SECONDS))
    outage.end()
    ended = time.monotonic()
    for pid in programs:
        os.kill(pid, signal.SIGCONT)
    cluster.anchor(mark := f"mark-{next(_marks)}", "shop")
    recovered = seconds_until(terminals, ended, "● live", mark)
    cluster.delete("SubnamespaceAnchor", mark, "shop")
    for terminal in terminals:
        terminal.press("q")
    return noticed + recovered


def spread(seconds: tuple[float, ...]) -> str:
    return "" if math.isnan(seconds[0]) else f"{median(seconds):.1f} / {max(seconds):.1f}"


def main(words: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, closing(StillCluster(Path(folder), thrifty=False)) as cluster, \
            closing(Forester(Path(folder))) as forester, closing(HttpRelay(cluster)) as http:
        print(f"{machine()}. Seconds, as median / worst of {TRIALS} trials.\n")
        cluster.start()
        cluster.grant("tenant", "admin", cluster.namespace("shop"))
        wait_until(lambda: cluster.api("tenant").allowed("list", "subnamespaceanchors", HNC, "shop"), "the rights")
        print("| Fault | Stale: admin | Stale: tenant | Right: admin | Right: tenant |\n|---|---|---|---|---|")
        for outage in outages(cluster, TcpRelay(cluster.port), http):
            if not words or any(word in outage.name for word in words):
                columns = zip(*(trial(cluster, forester, outage) for _ in range(TRIALS)))
                print(f"| {outage.name} | {' | '.join(map(spread, columns))} |", flush=True)


main(sys.argv[1:])
