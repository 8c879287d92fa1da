"""The sections on drafts: planning costs what the steps touch."""

import itertools
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness.drafts import draft
from harness.forester import Forester
from harness.system import Word

from .forest import ORG_SIZE, as_file, is_halted, many_exceptions, org_name, wide_forest
from .probes import median_costs
from .report import Row, duration
from .subjects import plain_environment


class Times(NamedTuple):
    loading: float
    planning: float
    slow_step: float
    effects: float


def reorganisation(size: int) -> Iterator[str]:
    """Team after team moves to the next org, in steps of every everyday kind that build on each other."""
    orgs = [org_name(number) for number in range(size // ORG_SIZE) if not is_halted(number)]
    for turn in itertools.count():
        for number in range(9):
            for index, org in enumerate(orgs):
                team, new = f"{org}-team{number}", f"{org}-team{number}-new{turn}"
                yield f"move {team} --parent {orgs[(index + turn + 1) % len(orgs)]}"
                yield f"label {team} env=stage{turn}"
                yield f"create {new} --parent {team}"
                yield f"move {team}-app{turn % 10} --parent {new} --reanchor"
                yield f"quota {team} compute cpu={turn + 1}"
                yield f"create {new}-old --full --parent {team}"
                yield f"convert {new}-old sub"
                yield f"delete {new}-old"


def timed(forester: Forester, forest: Path, steps: Path, trials: int, alone: bool = True) -> Times:
    command: list[Word] = [os.environ["STEPS_TIMER"], forest, steps, *["--alone"] * alone]
    runs = [subprocess.check_output(command, env=plain_environment(forester), text=True).split() for _ in range(trials)]
    return Times(*(median(map(float, column)) for column in zip(*runs)))


def drafts(forester: Forester, sizes: list[int], trials: int) -> Iterator[Row]:
    size = max(sizes[-1], 2000)
    forest = as_file(wide_forest, size, forester.home)
    short, long = (draft(forester, *itertools.islice(reorganisation(size), count), name=f"draft-{count}.yaml")
                   for count in (100, 2000))
    times = timed(forester, forest, long, trials)
    yield Row(f"Planning 2,000 steps among {size:,} ({times.effects:,.0f} effects)", duration, times.planning,
              2 * times.loading, {"loading the forest": times.loading})
    moves = (step for step in reorganisation(size) if step.startswith("move") and "--reanchor" not in step)
    moving = timed(forester, forest, draft(forester, *itertools.islice(moves, 2000), name="moves.yaml"), trials)
    yield Row(f"Likewise if each step moves 11 namespaces ({moving.effects:,.0f} effects)", duration, moving.planning,
              2 * moving.loading, {"loading the forest": moving.loading})
    commands: list[list[Word]] = [["apply", long, "--dry-run", "-o", "json"], ["tree"]]
    whole, tree = median_costs([[forester.program, "-f", forest, *words] for words in commands],
                               plain_environment(forester), trials)
    yield Row("`apply -o json` of the first draft, with the loading", duration, whole.seconds,
              others={"`tree`": tree.seconds})
    yield Row("Planning one step alone, as a form does: 99th percentile", duration, times.slow_step, 0.004)
    yield Row("Planning 100 steps, as adding one to a draft does", duration,
              timed(forester, forest, short, trials).planning, 0.05)


def selectors(forester: Forester, sizes: list[int], trials: int) -> Iterator[Row]:
    move = draft(forester, "move parent --parent elsewhere")
    few, many = (timed(forester, as_file(many_exceptions, size, forester.home), move, trials).planning
                 for size in (400, 4000))
    yield Row("Planning a move of 4,000 children, each with a `treeSelect` Secret", duration, many, 12 * few,
              {"of 400": few})
