"""The sections that need a cluster."""

import itertools
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from statistics import mean, median, quantiles

from harness.api import HNC, manifest, path_of
from harness.http_relay import HttpRelay
from harness.system import Json, Word
from harness.tcp_relay import TcpRelay

from .forest import ORG_SIZE, org_name
from .probes import ROWS, Session, median_cost, run
from .report import Row, count, duration, memory, percent
from .subjects import Subjects, shown_count

IDLE_SECONDS = {"forester": 12, "k9s": 6}  # forester asks a silent server for a sign of life every 10 s
LIMIT_FACTOR, MOST_MEBIBYTES = 1.1, 28
KEY_SECONDS, FORM_SECONDS = 0.008, 0.004
ESCAPE, BACKSPACE, UNFOLD_OR_FOLD_ALL = "\x1b", "\x7f", "*"
NAMESPACE_WATCH, HIERARCHY_WATCH = r"/namespaces\?", r"/hierarchyconfigurations\?"


def beside_limit(subjects: Subjects, seconds: Callable[[], float]) -> tuple[float, float]:
    """A turn is the mean of two runs: every other download can cost the server twice as much, and with single runs
    that would always fall on the same side. Even so the turns differ by more than the two sides do, so there are four
    times as many as elsewhere. The first only warms up."""
    turns = [(mean(seconds() for _ in range(2)), mean(run(subjects.curl(), subjects.env).seconds for _ in range(2)))
             for _ in range(4 * subjects.trials + 1)][1:]
    return median(turn[0] for turn in turns), median(turn[1] for turn in turns)


def tree(subjects: Subjects) -> Iterator[Row]:
    command: list[Word] = [subjects.forester.program, "tree"]
    ours, limit = beside_limit(subjects, lambda: run(command, subjects.env).seconds)
    kubectl = median_cost([run(subjects.kubectl(), subjects.env) for _ in subjects.trials_of("kubectl")])
    yield Row("Complete tree, `tree`", duration, ours, LIMIT_FACTOR * limit,
              {"curl": limit, "kubectl": kubectl.seconds})
    yield Row("Peak memory, `tree`", memory, run(command, subjects.env).mebibytes, MOST_MEBIBYTES,
              {"kubectl": kubectl.mebibytes})


def start(subjects: Subjects) -> Iterator[Row]:
    def to_complete(ui: str) -> float:
        with closing(subjects.launch(ui)) as session:
            return subjects.wait_loaded(ui, session) - session.started

    def to_first_frame(ui: str, word: str, server: str = "") -> float:
        with closing(subjects.launch(ui, server)) as session:
            return session.wait_for(lambda screen: word in screen) - session.started

    trials, peer_trials = subjects.trials_of("forester"), subjects.trials_of("k9s")
    ours, limit = beside_limit(subjects, lambda: to_complete("forester"))
    yield Row("Complete tree, UI", duration, ours, LIMIT_FACTOR * limit,
              {"curl": limit, "k9s, a flat list,": median(to_complete("k9s") for _ in peer_trials)})

    mute = TcpRelay(subjects.cluster.port)
    mute.go_silent()
    first_frame = median(to_first_frame("forester", "loading", mute.url) for _ in trials)
    mute.refuse()
    yield Row("First frame, before any reply", duration, first_frame, 0.05,
              {"k9s, with replies,": median(to_first_frame("k9s", "Context") for _ in peer_trials)})

    subjects.cluster.audit.clear()
    with subjects.loaded("forester"):
        yield Row("Requests at start", count, len(subjects.cluster.audit.requests("admin")))


def idle(subjects: Subjects) -> Iterator[Row]:
    def watch_idle(ui: str) -> tuple[float, float, float]:
        with subjects.loaded(ui) as session:
            cpu, written = session.cpu_seconds(), session.bytes_written
            time.sleep(IDLE_SECONDS[ui])
            share = (session.cpu_seconds() - cpu) / IDLE_SECONDS[ui]
            per_minute = (session.bytes_written - written) * 60 / IDLE_SECONDS[ui]
            if ui == "forester":  # the objects must really be held
                session.send(f"/{org_name(0)}-team0-app0\r")
                session.time_key("3", lambda screen: f"{org_name(0)}-admins" in screen)
            return share, per_minute, session.peak_mebibytes()

    ours, k9s = watch_idle("forester"), watch_idle("k9s")
    yield Row("Share of a core, idle", percent, ours[0], 0.002, {"k9s": k9s[0]})
    yield Row("Bytes a minute to the terminal, idle", count, ours[1], 0, {"k9s": k9s[1]})
    yield Row("Peak memory, UI with objects watched", memory, ours[2], MOST_MEBIBYTES, {"k9s": k9s[2]})


def change(subjects: Subjects) -> Iterator[Row]:
    cluster, probe, leaf = subjects.cluster, manifest("Namespace", "probe"), f"{org_name(0)}-team3-app3"

    def remove_probe() -> None:
        cluster.delete("Namespace", "probe")
        cluster.call("PUT", path_of("Namespace", "probe") + "/finalize", probe, tolerate=(404,))

    def new_namespace(ui: str, session: Session) -> float:
        before, sent = shown_count(ui, session.text()), time.perf_counter()
        cluster.create(probe)
        seen = session.wait_for(lambda screen: shown_count(ui, screen) == before + 1)
        remove_probe()
        session.wait_for(lambda screen: shown_count(ui, screen) == before)
        return seen - sent

    def folded_condition(_: str, session: Session) -> float:
        warned, sent = re.compile(rf"▸ {org_name(0)} [^│]*!"), time.perf_counter()
        cluster.condition(leaf, "BadConfiguration", "SubnamespaceAnchorMissing")
        seen = session.wait_for(warned.search)
        cluster.clear_conditions(leaf)
        session.wait_for(lambda screen: not warned.search(screen))
        return seen - sent

    def typical(ui: str, session: Session, to_screen: Callable[[str, Session], float]) -> float:
        delays = []
        for trial in range(2 * len(subjects.trials_of(ui))):
            session.rest(0.1 + trial * 0.7 % (2 if ui == "k9s" else 1))  # out of step with any refresh timer
            delays.append(to_screen(ui, session))
        return median(delays)

    remove_probe()
    cluster.clear_conditions(leaf)
    with subjects.loaded("k9s") as session:
        k9s = typical("k9s", session, new_namespace)
    with subjects.loaded("forester") as session:
        yield Row("A new namespace, from the write to the screen", duration,
                  typical("forester", session, new_namespace), 0.05, {"k9s": k9s})
        session.send(UNFOLD_OR_FOLD_ALL * 2)
        yield Row("A condition under a folded row, likewise", duration,
                  typical("forester", session, folded_condition), 0.05)


def key_times(session: Session, rounds: int) -> dict[str, list[float]]:
    def timed(keys: str) -> list[float]:
        return [session.time_key(key) for key in keys * rounds]

    def go_to_first_org() -> None:
        session.send(f"/{org_name(0)}\r")
        session.send(ESCAPE)

    go_to_first_org()
    times = {"move": timed("j" * 4 + "k" * 4), "fold": timed(" " * 6)}
    session.send(UNFOLD_OR_FOLD_ALL)
    times["fold"] += timed(UNFOLD_OR_FOLD_ALL * 2)
    session.send("/")
    times["filter"] = timed("team" + BACKSPACE * 4)
    session.send(ESCAPE)
    go_to_first_org()
    session.send("m")
    times["picker"] = timed("org0" + BACKSPACE * 4)
    # With the "!" no parent matches. Without it, 100 namespaces would move.
    session.send(org_name(2) + "!")
    verdicts: dict[str, Callable[[str], bool]] = {BACKSPACE: lambda screen: "100 namespaces affected" in screen,
                                                  "!": lambda screen: "✓ Valid" not in screen}
    times["form's check"] = [session.time_key(key, verdicts[key]) for key in [*verdicts] * 4 * rounds]
    session.send(ESCAPE)
    return times


def nearly_slowest(seconds: list[float]) -> float:
    return quantiles(seconds, n=100, method="inclusive")[98]


def key_row(when: str, times: dict[str, list[float]]) -> Row:
    slowest = {kind: nearly_slowest(values) for kind, values in times.items()}
    each = ", ".join(f"{kind} {duration(value)}" for kind, value in slowest.items())
    return Row(f"A key to its frame{when}, 99th percentile ({each})", duration, max(slowest.values()), KEY_SECONDS)


def keys(subjects: Subjects) -> Iterator[Row]:
    with subjects.loaded("forester") as session:
        within = [session.bytes_for_key(key) for key in "j" * 12 + "k" * 12]
        session.send(UNFOLD_OR_FOLD_ALL + "j" * ROWS)
        scrolling = [session.bytes_for_key(key) for key in "j" * ORG_SIZE]
        yield Row("Bytes for a cursor move, worst case", count, max(within + scrolling), 1000,
                  {"the mean": mean(within + scrolling)})
        session.send(UNFOLD_OR_FOLD_ALL)
        times = key_times(session, 5 * subjects.trials)
        yield Row("A form's check, 99th percentile", duration, nearly_slowest(times.pop("form's check")), FORM_SECONDS)
        yield key_row("", times)


def made_up_events(subjects: Subjects, what: str) -> Iterator[tuple[str, Json]]:
    """Edits to the last org's namespaces. The relay adds them to the watches: a small server cannot write so fast."""
    last = org_name(subjects.size // ORG_SIZE - 1)
    names = [f"{last}-team{team}-app{app}" for team in range(9) for app in range(10)]
    missing_anchor = {"type": "BadConfiguration", "status": "True", "reason": "SubnamespaceAnchorMissing"}
    originals = [(subjects.cluster.get("Namespace", name), subjects.cluster.hierarchy(name)) for name in names]
    for number, (namespace, hierarchy) in enumerate(itertools.cycle(originals)):
        namespace["metadata"]["labels"]["edit"] = str(number)
        is_on = hierarchy["spec"]["allowCascadingDeletion"] = not hierarchy["spec"].get("allowCascadingDeletion")
        if what == "changes of condition":
            hierarchy["status"] = {"conditions": [missing_anchor] if is_on else []}
        elif what == "moves":
            hierarchy["spec"]["parent"] = f"{last}-team{int(is_on)}"
            namespace["metadata"]["annotations"] = {f"{HNC}/subnamespace-of": hierarchy["spec"]["parent"]}
        for watch, item in ((NAMESPACE_WATCH, namespace), (HIERARCHY_WATCH, hierarchy)):
            item["metadata"]["resourceVersion"] = str(10 ** 9 + number)
            yield watch, {"type": "MODIFIED", "object": item}


@contextmanager
def steady_events(relay: HttpRelay, events: Iterator[tuple[str, Json]], per_second: int) -> Iterator[None]:
    stop = threading.Event()
    started, sent = time.perf_counter(), 0

    def send() -> None:
        nonlocal sent
        while not stop.wait(max(0, started + sent / per_second - time.perf_counter())):
            relay.send_event(*next(events))
            sent += 1

    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    try:
        yield
    finally:
        stop.set()
        sender.join()
    if sent < 0.95 * per_second * (time.perf_counter() - started):
        raise RuntimeError(f"this machine could not send {per_second} events a second")


def storm(subjects: Subjects) -> Iterator[Row]:
    with closing(HttpRelay(subjects.cluster)) as relay:
        for what in ("edits", "changes of condition", "moves"):
            events = made_up_events(subjects, what)
            with subjects.loaded("forester", relay.url) as session, steady_events(relay, events, 1000):
                times = key_times(session, 5 * subjects.trials)
            yield key_row(f" during 1,000 {what} a second", times)

        with subjects.loaded("forester", relay.url) as session:
            peak, before = session.peak_mebibytes(), shown_count("forester", session.text())
            for watch, event in itertools.islice(events, 100_000):
                relay.send_event(watch, event)
            last = manifest("Namespace", "probe")
            last["metadata"]["resourceVersion"] = str(2 * 10 ** 9)
            relay.send_event(NAMESPACE_WATCH, {"type": "ADDED", "object": last})
            session.wait_for(lambda screen: shown_count("forester", screen) == before + 1)
            session.rest(2)
            yield Row("Peak memory after 100,000 events", memory, session.peak_mebibytes(), 1.05 * peak,
                      {"before them": peak})
