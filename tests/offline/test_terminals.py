"""All sorts of terminal, and all ways of leaving one."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness.screens import select, tree_row
from harness.system import find_program, wait_until

DIRECT = r"""direct|colours above 7 are RGB,
    colors#0x1000000,
    setab=\E[%?%p1%{8}%<%t4%p1%d%e48;2;0;0;%p1%d%;m, setaf=\E[%?%p1%{8}%<%t3%p1%d%e38;2;0;0;%p1%d%;m, use=xterm,
"""
COLOR = re.compile(rb"\x1b\[(?:\d+;)*(?:3[0-8]|4[0-8]|9[0-7])(?:;\d+)*m")


def with_annotation(forester, value):
    return forester.write("forest.json", {
        "apiVersion": "hnc.x-k8s.io/v1alpha2", "kind": "HierarchyConfiguration",
        "metadata": {"name": "hierarchy", "namespace": "acme"},
        "spec": {"annotations": [{"key": "a", "value": value}, {"key": "b", "value": "plain"}]}})


@pytest.mark.parametrize("term", ["screen", "xterm", "vt100", "no-such-terminal", None])
def test_other_kinds_of_terminal(forester, term):
    terminal = forester.terminal("--demo", size=(80, 24), env={"TERM": term})
    terminal.wait_for("IllegalParent")
    terminal.press("Down", "Enter")
    terminal.wait_for("Ancestry", "etl")
    terminal.press("q", "q")
    assert terminal.wait_exit() == 0


def test_inside_gnu_screen(forester, tmp_path):
    tmp_path.chmod(0o700)
    command = [find_program("screen"), "-c", "/dev/null", "-S", "s", forester.program, "--demo"]
    terminal = forester.terminal_running(command, env={"SCREENDIR": tmp_path, "TERM": "xterm"})
    terminal.wait_for("✗ IllegalParent")
    terminal.press("q")
    assert terminal.wait_exit() == 0


def test_without_a_usable_terminal_it_points_to_tree(forester):
    assert "forester tree" in forester.run("--demo", status=2).stderr
    terminal = forester.terminal("--demo", env={"TERM": "dumb"})
    assert terminal.wait_exit() == 2
    wait_until(lambda: b"forester tree" in terminal.output(), "the advice")


def test_too_small_a_terminal_says_so_and_confirms_nothing(forester):
    terminal = forester.terminal("--demo")
    terminal.wait_for("acme")
    terminal.type("asearch\r")
    terminal.wait_for("Press y")
    terminal.resize(60, 10)
    terminal.wait_for("too small", "60x10")
    terminal.press("y")
    terminal.resize(50, 10)
    terminal.wait_for("50x10")
    terminal.resize(80, 24)
    terminal.wait_for("Press y", "41 namespaces")


@pytest.mark.parametrize("locale", ["C", "xx_YY.UTF-8"])
def test_without_utf8_all_is_ascii(forester, locale):
    terminal = forester.terminal("--demo", env={"LANG": locale})
    terminal.wait_for("x IllegalParent", "|-v data")
    terminal.type("e\tacme.io/contact=Zoë")
    terminal.wait_for(r"Zo\u00eb")
    assert terminal.output().isascii()


@pytest.mark.parametrize("no_color, colored", [(None, True), ("1", False)])
def test_no_color(forester, no_color, colored):
    terminal = forester.terminal("--demo", env={"NO_COLOR": no_color})
    wait_until(lambda: b"quit" in terminal.output(), "a whole frame")
    assert bool(COLOR.search(terminal.output())) == colored


def test_a_direct_colour_terminal_gets_no_palette_numbers(forester):
    subprocess.run(["tic", "-x", "-o", forester.home / ".terminfo", forester.write("direct.ti", DIRECT)], check=True)
    terminal = forester.terminal("--demo", "--theme", "dark", env={"TERM": "direct"})
    wait_until(lambda: b"quit" in terminal.output(), "a whole frame")
    assert b"\x1b[31m" in terminal.output() and b"8;2;" not in terminal.output()


def test_a_bad_header_colour_of_any_context_names_its_line(forester):
    forester.write(".config/forester/config.yaml", "contexts:\n  prod:\n    headerColor: gren\n")
    terminal = forester.terminal("--demo", size=(200, 40))
    assert terminal.wait_exit() == 2
    terminal.wait_for("config.yaml:3", "gren")


def test_a_frame_is_sent_in_one_piece(demo):
    def writes():
        return int(re.search(r"syscw: (\d+)", Path(f"/proc/{demo.pid}/io").read_text())[1])

    before = writes()
    demo.press("?")
    demo.wait_for("Move (reparent)", "q back")
    assert 1 <= writes() - before <= 10  # GLib's wake-ups count too; line by line, it would be over 50


def test_wide_characters_keep_the_columns(forester):
    screen = forester.terminal("-f", with_annotation(forester, "東京都庁")).wait_for("東京都庁", "q quit")
    wide, plain = (re.search(rf"│ {key} .*own", screen)[0] for key in "ab")
    assert len(plain) == len(wide) + 4


def test_text_from_a_file_stays_text(forester):
    terminal = forester.terminal("-f", with_annotation(forester, "\x1b]0;owned\x07\x9b2J\u202e\nx"))
    terminal.wait_for(r"\x1b]0;owned\x07\u009b2J\u202e\nx")
    terminal.press("e")
    terminal.wait_for("Labels and annotations of acme")
    terminal.press("Escape", "y")
    terminal.wait_for("kind: Namespace")
    assert not re.search(rb"\x1b\]0;|\x07|\xc2\x9b|\xe2\x80\xae", terminal.output())


def test_pasted_text_is_never_a_command(forester):
    terminal = forester.terminal("--demo")
    terminal.wait_for("acme")
    terminal.paste("q")
    terminal.press("a")
    terminal.paste("search\n")
    terminal.wait_for("Add a namespace in acme", "✓ Valid")
    terminal.press("Enter")
    terminal.wait_for("Press y")
    terminal.paste("y")
    terminal.press("Enter")
    terminal.wait_for("Enter does not confirm", "41 namespaces")


def test_manifests_from_standard_input_leave_the_keys_working(forester):
    shell = forester.shell()
    shell.type("forester --demo snapshot | forester -f -\r")
    shell.wait_for("41 namespaces")
    select(shell, "web")
    shell.wait_for("acme › shop › web")


def assert_restored(shell):
    shell.wait_for(lambda screen: screen.rstrip().endswith("ready>"))
    assert [shell.variable(flag) for flag in ("alternate_on", "mouse_any_flag", "cursor_flag")] == ["0", "0", "1"]


def test_ctrl_z_suspends_and_fg_resumes(forester):
    shell = forester.shell()
    shell.type("forester --demo\r")
    shell.wait_for("41 namespaces")
    shell.press("C-z")
    shell.wait_for("Stopped")
    assert_restored(shell)
    shell.type("fg\r")
    shell.wait_for(lambda screen: tree_row(screen, "acme"))
    shell.press("?")
    shell.wait_for("Move (reparent)")


def test_it_exits_even_when_the_shell_has_taken_the_terminal_back(forester):
    shell = forester.shell()
    shell.type("sh -c 'echo $$ >pid; exec forester --demo'\r")
    shell.wait_for("41 namespaces", "q quit")
    pid = int((forester.home / "pid").read_text())
    os.kill(pid, signal.SIGSTOP)
    shell.wait_for("Stopped")
    os.kill(pid, signal.SIGTERM)
    os.kill(pid, signal.SIGCONT)
    wait_until(lambda: not Path(f"/proc/{pid}").exists(), "forester to exit")


@pytest.mark.parametrize("ending", ["q", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGINT,
                                    signal.SIGQUIT, signal.SIGABRT])
def test_the_terminal_is_restored_on_every_exit(forester, ending):
    script = """ulimit -c 0; stty -g >before; sh -c 'echo $$ >pid; exec "$0" --demo' "$0"
                stty -g >after; echo 'ready>'; read x"""
    terminal = forester.terminal_running(["sh", "-c", script, forester.program])
    terminal.wait_for("41 namespaces", "q quit")
    if isinstance(ending, str):
        terminal.press(ending)
    else:
        os.kill(int((forester.home / "pid").read_text()), ending)
    assert_restored(terminal)
    assert (forester.home / "before").read_text() == (forester.home / "after").read_text()


def test_it_exits_when_the_terminal_goes_even_with_sighup_ignored(forester):
    terminal = forester.terminal_running(["sh", "-c", "trap '' HUP; exec \"$0\" --demo", forester.program])
    terminal.wait_for("41 namespaces")
    terminal.hang_up()
    assert wait_until(lambda: not terminal.running(), "forester to exit")
