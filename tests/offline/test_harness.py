"""The other tests are only as good as the harness's faults and detectors, so these show that each one fires."""

import subprocess

import pytest

from harness.forester import Forester
from harness.system import find_program, wait_until

pytestmark = pytest.mark.unsanitized


def test_a_terminal_carries_keys_size_colours_and_status(forester):
    script = r'printf "\033[31mred\033[m\n"; read -r a; echo "got $a"; read -r a; stty size; exit 7'
    terminal = forester.terminal_running(["sh", "-c", script], size=(90, 30))
    terminal.wait_for("red")
    assert "\033[31mred" in terminal.screen(colors=True)
    terminal.type("é; -x")
    terminal.press(";", "-", "Enter")
    assert terminal.line("got") == "got é; -x;-"
    with pytest.raises(AssertionError, match="got é"):
        terminal.wait_gone("red", timeout=0)
    terminal.resize(100, 25)
    terminal.paste("\n")
    assert terminal.wait_exit() == 7
    assert "25 100" in terminal.screen()
    wait_until(lambda: terminal.output().startswith(b"\033[31mred"), "the output")


@pytest.mark.parametrize("mistake", ["return *(char *)malloc(1) = ((char *)malloc(1))[count];",
                                     "return count + 2147483647;", "for (int i = 0; i < 9; i++) malloc(9);"])
def test_a_sanitizer_report_fails_the_test(tmp_path, mistake):
    forester = Forester(tmp_path)
    forester.program = tmp_path / "faulty"
    subprocess.run([find_program("clang"), "-w", "-fsanitize=address,undefined", "-xc", "-", "-o", forester.program],
                   input=f"#include <stdlib.h>\nint main(int count, char **_) {{ {mistake} }}", text=True, check=True)
    forester.terminal().wait_exit()
    with pytest.raises(AssertionError, match="a sanitizer reported"):
        forester.close()
