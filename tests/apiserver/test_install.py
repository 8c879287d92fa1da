"""Installation, the Debian package and the shells' completions. These use the ordinary build, never a sanitized one."""

import os
import re

import pytest

from harness.building import make, output_of
from harness.system import find_program

pytestmark = pytest.mark.unsanitized

INSTALLED = {"bin/forester", "bin/kubectl-forester", "share/man/man1/forester.1",
             "share/bash-completion/completions/forester", "share/zsh/site-functions/_forester",
             "share/fish/vendor_completions.d/forester.fish"}


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_symlink() or path.is_file()}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    make("install", f"PREFIX={folder}")
    return folder


@pytest.fixture
def installed(prefix, forester):
    forester.program = prefix / "bin" / "forester"
    forester.env["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
    return forester


def test_uninstall_removes_exactly_what_install_added(tmp_path):
    stage = tmp_path / "a stage"
    neighbour = stage / "opt/tools/bin/neighbour"
    neighbour.parent.mkdir(parents=True)
    neighbour.touch()
    make("install", f"DESTDIR={stage}", "PREFIX=/opt/tools")
    assert files_under(stage) == {f"opt/tools/{name}" for name in [*INSTALLED, "bin/neighbour"]}
    assert (stage / "opt/tools/bin/kubectl-forester").resolve() == stage / "opt/tools/bin/forester"
    make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt/tools")
    assert files_under(stage) == {"opt/tools/bin/neighbour"}


def test_kubectl_runs_it_as_a_plugin(cluster, installed):
    name = cluster.namespace(cluster.name("shop"))
    installed.use(cluster)
    assert name in output_of(find_program("kubectl"), "forester", "tree", env=installed.environment())


def test_the_program_is_hardened(prefix):
    elf = output_of("readelf", "--wide", "--program-headers", "--dynamic", "--dyn-syms", prefix / "bin" / "forester")
    assert re.search(r"FLAGS_1.*\bNOW\b.*\bPIE\b", elf)
    assert "GNU_RELRO" in elf
    assert re.search(r"GNU_STACK.* RW ", elf)
    assert "__stack_chk_fail" in elf
    assert re.search(r"__\w+_chk@", elf)


def test_the_package_declares_its_libraries_and_runs_anywhere(tmp_path, forester):
    make("deb", f"DEB_FOLDER={tmp_path}", "DEBFULLNAME=Platform team", "DEBEMAIL=platform@example.com")
    [package] = tmp_path.glob("forester_*.deb")
    assert output_of("dpkg-deb", "--field", package, "Maintainer") == "Platform team <platform@example.com>\n"
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    for library in ("libc6", "libcjson1", "libcurl4", "libglib2.0-0", "libncursesw6", "libyaml-0-2"):
        assert library in depends
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    assert {"bin/kubectl-forester", "share/man/man1/forester.1.gz", "share/zsh/vendor-completions/_forester",
            "share/doc/forester/copyright"} <= files_under(tmp_path / "root/usr")

    expected = forester.run("--demo", "tree").stdout
    forester.program = tmp_path / "root/usr/bin/forester"
    assert forester.run("--demo", "tree").stdout == expected != ""
    assert output_of("dpkg-deb", "--field", package, "Version").strip() in forester.run("--version").stdout


@pytest.fixture(params=["bash", "zsh", "fish"])
def complete(request, prefix, installed):
    """Types a line and Tab in a shell that finds the completion where it was installed, and awaits the result."""
    installed.write("bashrc", "PS1='ready> '; . /usr/share/bash-completion/bash_completion\n")
    installed.write(".zshrc", f"PS1='ready> '; fpath+={prefix}/share/zsh/site-functions\n"
                              "autoload compinit; compinit -u\n")
    installed.write(".config/fish/config.fish", "function fish_prompt; echo -n 'ready> '; end\n"
                                                "set fish_autosuggestion_enabled 0\n")
    # Otherwise fish starts to index every man page, and goes on after the test.
    (installed.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    command = {"bash": ["bash", "--rcfile", "bashrc"], "zsh": ["zsh", "--no-globalrcs"], "fish": ["fish"]}
    installed.env["XDG_DATA_DIRS"] = prefix / "share"

    def check(typed, completed):
        terminal = installed.terminal_running(command[request.param])
        terminal.wait_for("ready>")
        terminal.type(typed + "\t")
        terminal.wait_for(f"ready> {completed}")

    return check


def test_commands_and_flags_complete(complete):
    complete("forester descr", "forester describe")
    complete("forester tree --read-o", "forester tree --read-only")


def test_file_names_complete(complete, installed):
    installed.write("manifests.yaml", "")
    complete("forester -f manif", "forester -f manifests.yaml")


def test_contexts_and_namespaces_complete(cluster, complete, installed):
    name = cluster.namespace(cluster.name("payments"))
    config = cluster.kubeconfig_data()
    config["contexts"].append({**config["contexts"][0], "name": "arn:aws:eks:prod"})
    installed.write(".kube/config", config)
    complete("forester --context arn:aws:e", "forester --context arn:aws:eks:prod")
    complete("forester --context=te", "forester --context=test")
    complete(f"forester describe {name[:-3]}", f"forester describe {name}")
