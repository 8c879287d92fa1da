"""Measures forester beside curl, kubectl and k9s, and prints the table of docs/performance.md."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.forester import Forester
from harness.system import Word, find_program

from . import creations, drafting, finding, impact, live, long_drafts, offline, repository, steps
from .forest import filled_cluster
from .report import machine, print_header, print_rows
from .subjects import Subjects

LIVE = {section.__name__: section for section in (
    live.tree, live.start, live.idle, live.change, live.keys, live.storm, drafting.drafting)}
OFFLINE = {section.__name__: section for section in (
    offline.shapes, offline.largest, offline.plan, steps.drafts, steps.selectors, long_drafts.long_drafts,
    creations.creations, finding.find, repository.repository)}


def parse_arguments() -> argparse.Namespace:
    sections = [*LIVE, "impact", *OFFLINE]
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("sections", nargs="*", default=sections, help=f"any of: {' '.join(sections)} (default: all)")
    parser.add_argument("--sizes", type=lambda text: sorted(map(int, text.split(","))), default="10000",
                        help="namespaces in the cluster, in multiples of 1000 (default: %(default)s)")
    parser.add_argument("--trials", type=int, default=5, help="of which the median is shown (default: %(default)s)")
    args = parser.parse_args()
    if unknown := set(args.sections) - set(sections):
        parser.error(f"there is no section {', '.join(unknown)}")
    if args.trials < 1 or any(size < 1000 or size % 1000 for size in args.sizes):
        parser.error("trials must be positive, and sizes multiples of 1000")
    return args


def versions(forester: Forester, with_k9s: bool) -> str:
    commands: list[list[Word]] = [[forester.program, "--version"], [find_program("kube-apiserver"), "--version"],
                                  [find_program("etcd"), "--version"]]
    if with_k9s:
        commands.append([find_program("k9s"), "version", "--short"])
    lines = (subprocess.check_output(command, env=forester.environment(), text=True).splitlines()[0]
             for command in commands)
    return "; ".join(" ".join(line.replace("Version:", "").replace("Version", "k9s").split()) for line in lines)


def main() -> None:
    args = parse_arguments()
    sys.setswitchinterval(0.0002)  # so that the thread that times a program's output is never kept waiting long
    with tempfile.TemporaryDirectory() as folder:
        forester = Forester(Path(folder))
        programs = versions(forester, with_k9s=any(name in LIVE for name in args.sections))
        print(f"{machine()}. {programs}. Medians of {args.trials} trials.")
        print_header()
        if wanted := [LIVE[name] for name in args.sections if name in LIVE]:
            for size in args.sizes:
                with filled_cluster(size) as cluster:
                    subjects = Subjects(cluster, forester, size, args.trials)
                    print_rows(f"A cluster of {size:,} namespaces",
                               (row for section in wanted for row in section(subjects)))
        for size in args.sizes if "impact" in args.sections else []:
            with filled_cluster(size, impact.SUFFIX) as cluster:
                print_rows(f"{size:,} namespaces, each with a Deployment and a NetworkPolicy",
                           impact.impact(Subjects(cluster, forester, size, args.trials)))
        if from_files := [OFFLINE[name] for name in args.sections if name in OFFLINE]:
            print_rows("Files", (row for section in from_files for row in section(forester, args.sizes, args.trials)))


main()
