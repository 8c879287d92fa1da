"""A long draft on screen."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from .forest import ORG_SIZE, is_halted, org_name
from .report import Row, duration
from .subjects import Subjects

STEPS = 100


def shows_steps(count: int, screen: str) -> bool:
    return f"DRAFT {count} steps" in screen


def drafting(subjects: Subjects) -> Iterator[Row]:
    """Teams of eleven namespaces move to the first org, get a label and get a subnamespace, in turns."""
    target, *others = [org_name(number) for number in range(subjects.size // ORG_SIZE) if not is_halted(number)]
    teams = [f"{org}-team{team}" for team in range(9) for org in others]
    steps = [step for team in teams for step in (f"move {team} --parent {target}", f"label {team} env=prod",
                                                 f"create {team}-ci --parent {team}")][:STEPS]
    path = subjects.forester.write("draft.yaml", {"apiVersion": "forester/v1", "kind": "Draft", "steps": steps})
    times = []
    with subjects.loaded("forester") as session:
        session.send(f":open {path}\r")
        for team in teams[-2 * subjects.trials:]:
            session.send(f":ns {team}\rm{target}")
            times.append(session.time_key("\r", partial(shows_steps, STEPS + 1)))
            session.time_key("u", partial(shows_steps, STEPS))
    yield Row(f"Adding a move to a draft of {STEPS} steps, from Enter to the screen", duration, median(times), 0.05,
              {"the slowest": max(times)})
