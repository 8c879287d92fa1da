"""Small inputs, each with its right answer.

A case is a header, then its files, each after a line `-- PATH --`. In the header, `$ WORDS` runs forester among those
files, and the lines after it must hold: `exit N...` (any of them), and `has REGEX` and `lacks REGEX` (in both streams
together, ignoring case).
"""

import re
import shlex

import pytest

from harness.system import TESTS

CASES = sorted((TESTS / "inputs").glob("*/*.txt"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}-{case.stem}")
def test_the_answer_is_right(forester, case):
    header, *parts = re.split(r"^-- (.+) --\n", case.read_text(), flags=re.M)
    for name, text in zip(parts[::2], parts[1::2]):
        forester.write(name, text)
    expectations = 0
    for word, _, rest in (line.partition(" ") for line in header.splitlines()):
        if word == "$":
            result = forester.run(*shlex.split(rest), status=None)
            output = result.stdout + result.stderr
        elif word == "exit":
            assert str(result.returncode) in rest.split(), output
        elif word in ("has", "lacks"):
            assert bool(re.search(rest, output, re.I)) == (word == "has"), f"{word} {rest}:\n{output}"
        expectations += word in ("exit", "has", "lacks")
    assert expectations
