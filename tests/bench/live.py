"""The sections that need a cluster."""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from statistics import median, quantiles

from harness.api import manifest, path_of
from harness.http_relay import HttpRelay
from harness.system import Json
from harness.tcp_relay import TcpRelay

from .forest import ORG_SIZE, org_name
from .probes import Session, median_costs
from .report import Row, count, duration, memory, percent
from .subjects import Subjects, shown_count

IDLE_SECONDS = 30
ESCAPE, BACKSPACE = "\x1b", "\x7f"
NAMESPACE_WATCH, HIERARCHY_WATCH = r"/namespaces\?", r"/hierarchyconfigurations\?"


def tree(subjects: Subjects) -> Iterator[Row]:
    ours, limit = median_costs([[subjects.forester.program, "tree"], subjects.curl()], subjects.env, subjects.trials)
    [kubectl] = median_costs([subjects.kubectl()], subjects.env, subjects.trials)
    yield Row("Complete tree, `tree`", duration, ours.seconds, 1.5 * limit.seconds,
              {"limit": limit.seconds, "kubectl": kubectl.seconds})
    yield Row("Peak memory, `tree`", memory, ours.mebibytes, 40, {"kubectl": kubectl.mebibytes})


def start(subjects: Subjects) -> Iterator[Row]:
    def to_complete(ui: str) -> float:
        with closing(subjects.launch(ui)) as session:
            return subjects.wait_loaded(ui, session) - session.started

    def to_first_frame(ui: str, word: str, server: str = "") -> float:
        with closing(subjects.launch(ui, server)) as session:
            return session.wait_for(lambda screen: word in screen) - session.started

    trials = range(subjects.trials)
    limit = median_costs([subjects.curl()], subjects.env, subjects.trials)[0].seconds
    yield Row("Complete tree, UI", duration, median(to_complete("forester") for _ in trials), 1.5 * limit,
              {"limit": limit, "k9s, a flat list,": median(to_complete("k9s") for _ in trials)})

    mute = TcpRelay(subjects.cluster.port)
    mute.go_silent()
    first_frame = median(to_first_frame("forester", "loading", mute.url) for _ in trials)
    mute.refuse()
    yield Row("First frame, before any reply", duration, first_frame, 0.05,
              {"k9s, with replies,": median(to_first_frame("k9s", "Context") for _ in trials)})

    subjects.cluster.audit.clear()
    with subjects.loaded("forester"):
        yield Row("Requests at start", count, len(subjects.cluster.audit.requests("admin")))


def idle(subjects: Subjects) -> Iterator[Row]:
    def watch_idle(ui: str) -> tuple[float, float, float]:
        with subjects.loaded(ui) as session:
            cpu, written = session.cpu_seconds(), session.bytes_written
            time.sleep(IDLE_SECONDS)
            return ((session.cpu_seconds() - cpu) / IDLE_SECONDS, session.bytes_written - written,
                    session.peak_mebibytes())

    ours, k9s = watch_idle("forester"), watch_idle("k9s")
    yield Row(f"Share of a core, idle for {IDLE_SECONDS} s", percent, ours[0], 0.002, {"k9s": k9s[0]})
    yield Row("Bytes to the terminal meanwhile", count, ours[1], 0, {"k9s": k9s[1]})
    yield Row("Peak memory, UI with objects watched", memory, ours[2], 40, {"k9s": k9s[2]})


def change(subjects: Subjects) -> Iterator[Row]:
    cluster, probe = subjects.cluster, manifest("Namespace", "probe")

    def remove_probe() -> None:
        cluster.delete("Namespace", "probe")
        cluster.call("PUT", path_of("Namespace", "probe") + "/finalize", probe, tolerate=(404,))

    def to_screen(ui: str, session: Session) -> float:
        before, sent = shown_count(ui, session.text()), time.perf_counter()
        cluster.create(probe)
        seen = session.wait_for(lambda screen: shown_count(ui, screen) == before + 1)
        remove_probe()
        session.wait_for(lambda screen: shown_count(ui, screen) == before)
        return seen - sent

    def typical(ui: str) -> float:
        with subjects.loaded(ui) as session:
            delays = []
            for trial in range(3 * subjects.trials):
                session.rest(0.3 + trial * 0.7 % 2)  # out of step with any refresh timer
                delays.append(to_screen(ui, session))
            return median(delays)

    remove_probe()
    yield Row("From sending a write to the screen", duration, typical("forester"), 0.05, {"k9s": typical("k9s")})


def key_times(session: Session, rounds: int) -> dict[str, list[float]]:
    def timed(keys: str) -> list[float]:
        return [session.time_key(key) for key in keys * rounds]

    session.send(f"/{org_name(0)}\r")
    session.send(ESCAPE)
    times = {"move": timed("j" * 4 + "k" * 4), "fold": timed(" " * 8)}
    session.send("*")
    times["fold"] += timed("**")
    session.send("/")
    times["filter"] = timed("team3" + BACKSPACE * 5)
    session.send(ESCAPE)
    session.send(f"/{org_name(0)}\r")
    session.send("m")
    times["form"] = timed(org_name(2) + BACKSPACE * len(org_name(2)))
    session.send(ESCAPE)
    return times


def key_row(what: str, times: dict[str, list[float]]) -> Row:
    slowest = {kind: quantiles(values, n=100, method="inclusive")[98] for kind, values in times.items()}
    each = ", ".join(f"{kind} {duration(value)}" for kind, value in slowest.items())
    return Row(f"{what}, 99th percentile ({each})", duration, max(slowest.values()), 0.01)


def keys(subjects: Subjects) -> Iterator[Row]:
    with subjects.loaded("forester") as session:
        written, moves = session.bytes_written, "j" * 5 + "k" * 5
        for key in moves:
            session.time_key(key)
        yield Row("Bytes to the terminal per cursor move", count, (session.bytes_written - written) / len(moves), 1000)
        yield key_row("A key to its frame", key_times(session, 5 * subjects.trials))


def made_up_events(subjects: Subjects) -> Iterator[tuple[str, Json]]:
    """Edits to the last org's namespaces. The relay adds them to the watches: a small server cannot write so fast."""
    last = org_name(subjects.size // ORG_SIZE - 1)
    names = [f"{last}-team{team}-app{app}" for team in range(9) for app in range(10)]
    originals = [(subjects.cluster.get("Namespace", name), subjects.cluster.hierarchy(name)) for name in names]
    for number, (namespace, hierarchy) in enumerate(itertools.cycle(originals)):
        namespace["metadata"]["labels"]["edit"] = str(number)
        hierarchy["spec"]["allowCascadingDeletion"] = not hierarchy["spec"].get("allowCascadingDeletion")
        for watch, item in ((NAMESPACE_WATCH, namespace), (HIERARCHY_WATCH, hierarchy)):
            item["metadata"]["resourceVersion"] = str(10 ** 9 + number)
            yield watch, {"type": "MODIFIED", "object": item}


@contextmanager
def steady_events(relay: HttpRelay, events: Iterator[tuple[str, Json]], per_second: int) -> Iterator[None]:
    stop = threading.Event()

    def send() -> None:
        due = time.perf_counter()
        while not stop.wait(max(0, due - time.perf_counter())):
            relay.send_event(*next(events))
            due += 1 / per_second

    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    try:
        yield
    finally:
        stop.set()
        sender.join()


def storm(subjects: Subjects) -> Iterator[Row]:
    events = made_up_events(subjects)
    with closing(HttpRelay(subjects.cluster)) as relay:
        with subjects.loaded("forester", relay.url) as session, steady_events(relay, events, 1000):
            times = key_times(session, 5 * subjects.trials)
        yield key_row("A key to its frame during 1,000 events a second", times)

        with subjects.loaded("forester", relay.url) as session:
            peak, before = session.peak_mebibytes(), shown_count("forester", session.text())
            for watch, event in itertools.islice(events, 100_000):
                relay.send_event(watch, event)
            last = manifest("Namespace", "probe")
            last["metadata"]["resourceVersion"] = str(2 * 10 ** 9)
            relay.send_event(NAMESPACE_WATCH, {"type": "ADDED", "object": last})
            session.wait_for(lambda screen: shown_count("forester", screen) == before + 1)
            session.rest(2)
            yield Row("Peak memory after 100,000 events", memory, session.peak_mebibytes(), 40, {"before them": peak})
