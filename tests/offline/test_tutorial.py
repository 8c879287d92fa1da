"""The tutorial works as it is written."""

import os
import re
import subprocess
import sys

from harness.system import ROOT, TESTS


def test_every_step_and_command_of_the_tutorial_works():
    tutorial = (ROOT / "docs" / "tutorial.md").read_text()
    steps = len(re.findall(r"^\| (?!Type )|^forester --demo ", tutorial, re.M))
    result = subprocess.run([sys.executable, "-B", ROOT / "docs" / "tutorial.py"], capture_output=True, text=True,
                            env=os.environ | {"PYTHONPATH": str(TESTS)})
    assert result.stdout == f"{steps} steps work\n", result.stderr
