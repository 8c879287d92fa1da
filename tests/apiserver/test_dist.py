"""The tarball, run by a user who is not root in a root file system that holds glibc 2.28 and nothing else."""

import fcntl
import hashlib
import shutil
import subprocess
import tarfile

import pytest
import yaml

from harness.building import make, output_of
from harness.pki import SERVER_NAME
from harness.system import LOOPBACK, ROOT, MissingProgram, find_program, skipped_if_missing

pytestmark = pytest.mark.unsanitized

AS_A_USER = ["--map-user=1000", "--map-group=1000", "--pid", "--fork", "--kill-child", "--mount-proc"]
HOME = "home/some one"
URL = "https://example.com/releases"


@pytest.fixture(scope="module")
def glibc():
    found = list(ROOT.glob("build/libraries/glibc/*/sysroot/lib64"))
    with skipped_if_missing():
        if not found:
            raise MissingProgram("the tarball's libraries are missing. Install micromamba and run `make deps`")
    return found[0]


@pytest.fixture(scope="module")
def tarball(glibc, tmp_path_factory, worker_id):
    """Made by the first worker that needs it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "dist"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            make("dist", f"DIST_FOLDER={folder}", f"DIST_URL={URL}/")
    [path] = folder.glob("forester-*-linux-*.tar.gz")
    return path


class Bastion:
    """The tarball is unpacked in a home folder, and started through a link, as krew starts it."""

    def __init__(self, root, glibc, tarball, forester):
        self.root, self.forester = root, forester
        for folder in "proc", "etc", "bin", HOME:
            (root / folder).mkdir(parents=True)
        shutil.copytree(glibc, root / "lib64", symlinks=True, ignore=lambda folder, names: [
            name for name in names if not name.startswith(("ld-", "libc-", "libc.so.", "libm-2", "libm.so.", "libdl",
                                                           "libpthread", "librt", "libresolv", "libnss_files"))])
        (root / "lib").symlink_to("lib64")
        output_of("tar", "--no-same-owner", "-xf", tarball, "-C", root / HOME)
        (root / "bin/forester").symlink_to(f"/{HOME}/{tarball.name.removesuffix('.tar.gz')}/bin/forester")
        self.command = [find_program("unshare"), *AS_A_USER, f"--root={root}", "/bin/forester"]
        forester.program = self.command[0]
        forester.env |= {"HOME": f"/{HOME}", "XDG_CONFIG_HOME": None}

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def run(self, *args, **options):
        return self.forester.run(*self.command[1:], *args, **options)

    def terminal(self, *args, **options):
        return self.forester.terminal(*self.command[1:], *args, **options)


@pytest.fixture
def bastion(glibc, tarball, forester, tmp_path):
    if subprocess.run([find_program("unshare"), *AS_A_USER, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system gives no private user and mount namespaces")
    return Bastion(tmp_path / "root", glibc, tarball, forester)


def test_it_is_small_and_credits_each_library(tarball):
    assert tarball.stat().st_size < 10_000_000
    with tarfile.open(tarball) as archive:
        files = {member.name.split("/", 1)[1]: archive.extractfile(member).read()
                 for member in archive if member.isfile()}
    assert [name for name, content in files.items() if bytes(ROOT / "build") in content] == []
    credited = {name.split("/")[4] for name in files if name.startswith("share/doc/forester/licences/")}
    assert {"PACKAGES", "libcurl", "libglib", "openssl", "krb5", "libcjson1", "libyaml-dev",
            "libncurses-dev"} <= credited
    assert len(files["share/doc/forester/licences/PACKAGES"].splitlines()) == len(credited) - 1


def test_the_krew_manifest_describes_the_tarball(tarball):
    manifest = yaml.safe_load(tarball.with_name("forester.yaml").read_text())
    [platform] = manifest["spec"]["platforms"]
    assert platform["uri"] == f"{URL}/{tarball.name}"
    assert platform["sha256"] == hashlib.sha256(tarball.read_bytes()).hexdigest()
    assert manifest["spec"]["version"] == "v" + tarball.name.split("-")[1]
    with tarfile.open(tarball) as archive:
        assert archive.getmember(platform["files"][0]["from"].replace("*", platform["bin"])).mode == 0o755


def test_krew_installs_it_and_kubectl_runs_it(tarball, forester):
    with skipped_if_missing():
        krew, kubectl = find_program("kubectl-krew"), find_program("kubectl")
    root = forester.home / ".krew"
    (root / "index/default/.git").mkdir(parents=True)  # or krew asks for its index to be fetched
    forester.env |= {"KREW_NO_UPGRADE_CHECK": "1", "PATH": f"{root}/bin:{forester.env['PATH']}"}
    expected = forester.run("tree", "--demo").stdout
    forester.program = krew
    forester.run("install", "--manifest", tarball.with_name("forester.yaml"), "--archive", tarball)
    forester.program = kubectl
    assert forester.run("forester", "tree", "--demo").stdout == expected


def test_it_draws_with_every_theme_on_a_host_without_terminfo(bastion):
    assert (bastion.root / "lib64/libc.so.6").resolve().name == "libc-2.28.so"
    looks = set()
    for theme in (themes := list(ROOT.glob("themes/*.yaml"))):
        terminal = bastion.terminal("--demo", "--theme", theme.stem)
        terminal.wait_for("41 namespaces", "q quit")
        looks.add(terminal.screen(colors=True))
        terminal.press("q")
        assert terminal.wait_exit() == 0
    assert len(looks) == len(themes) > 1


@pytest.mark.parametrize("folder", ["lib/terminfo", "usr/share/terminfo"])
def test_it_uses_the_hosts_terminfo(bastion, forester, folder):
    source = forester.write("entry", "local|known to this host alone, smcup=\\E]2;local\\007, use=xterm-256color,\n")
    (bastion.root / folder).mkdir(parents=True)
    output_of("tic", "-x", "-o", bastion.root / folder, source)
    terminal = bastion.terminal("--demo", env={"TERM": "local"})
    terminal.wait_for("41 namespaces")
    assert terminal.variable("pane_title") == "local"


@pytest.mark.parametrize("place", ["etc/ssl/certs/ca-certificates.crt", "etc/pki/tls/certs/ca-bundle.crt",
                                   "etc/ssl/ca-bundle.pem", f"{HOME}/own.pem"])
def test_it_uses_the_hosts_names_and_authorities(cluster, bastion, forester, place):
    name = cluster.namespace(cluster.name("shop"))
    config = cluster.kubeconfig_data("viewer", f"https://{SERVER_NAME}:{cluster.port}")
    del config["clusters"][0]["cluster"]["certificate-authority-data"]
    bastion.write(f"{HOME}/.kube/config", yaml.safe_dump(config))
    bastion.write("etc/nsswitch.conf", "hosts: files\n")
    assert "its name was not found" in bastion.run("tree", status=3).stderr
    bastion.write("etc/hosts", f"{LOOPBACK} {SERVER_NAME}\n")
    forester.env["SSL_CERT_FILE"] = f"/{HOME}/own.pem"
    assert "an authority that this machine trusts" in bastion.run("tree", status=3).stderr
    bastion.write(place, cluster.server_ca.cert.read_bytes())
    assert name in bastion.run("tree").stdout
