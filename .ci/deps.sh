#!/bin/sh
# Usage: deps.sh GROUP...     Installs what is missing of: build, develop, bench, dist, oldest, macos.
set -eu
cd "$(dirname "$0")/.."

has() {
    command -v "$1" >/dev/null
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

update_lists() {
    [ -n "${updated-}" ] || as_root apt-get -q update
    updated=yes
}

# Usage: from_debian PACKAGE...
from_debian() {
    if ! has apt-get; then
        echo "There is no apt-get here. Install your system's equivalents (see docs/install.md) of: $*" >&2
        exit 1
    fi
    for package; do
        shift
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || set -- "$@" "$package"
    done
    [ $# -gt 0 ] || return 0
    update_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q install -y --no-install-recommends "$@"
}

# Usage: unpack PACKAGE PROGRAM     For Debian packages that would start a service if they were installed.
unpack() {
    has "$2" || [ -x "build/tools/$2/bin/$2" ] && return
    update_lists
    rm -rf "build/tools/$2"
    mkdir -p "build/tools/$2"
    (cd "build/tools/$2" && apt-get -q download "$1" && dpkg-deb --extract ./*.deb . && rm ./*.deb)
    ln -s usr/bin "build/tools/$2/bin"
}

# Usage: from_conda_forge DIRECTORY ARGUMENT...     Does nothing if the directory was already filled with the same arguments.
from_conda_forge() {
    folder=$PWD/build/$1
    shift
    [ "$(cat "$folder/asked" 2>/dev/null)" != "$*" ] || return 0
    if ! has micromamba; then
        echo "This needs micromamba, to fetch from conda-forge: $*" >&2
        exit 1
    fi
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
    # Licences stay behind in micromamba's cache, which may be emptied.
    for record in "$folder"/conda-meta/*.json; do
        licences=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")/info/licenses
        [ ! -d "$licences" ] || cp -R "$licences" "${record%.json}.licences"
    done
    echo "$*" >"$folder/asked"
}

# Usage: tool PACKAGE=VERSION PROGRAM     For what Debian lacks. Without micromamba, PATH may have it.
tool() {
    if [ -x "build/tools/${1%=*}/bin/$2" ]; then
        return
    elif has micromamba; then
        from_conda_forge "tools/${1%=*}" "$1"
    elif ! has "$2"; then
        missing="${missing-}$2 "
    fi
}

# Mermaid's parser exists only as JavaScript. Its test is skipped without it.
mermaid() {
    [ ! -d build/tools/mermaid/node_modules/mermaid ] || return 0
    { has npm || from_debian npm; } && npm install --prefix build/tools/mermaid --loglevel=error --no-audit --no-fund \
        --ignore-scripts mermaid@11.17.2 jsdom@26.1.0 && return
    rm -rf build/tools/mermaid
    echo "npm could not install Mermaid's parser, which one test uses to check 'tree -o mermaid'." >&2
    [ "${CI-}" != true ] || exit 1
    echo "Going on without that test. Run 'make deps' to try again." >&2
}

control_plane() {
    from_debian python3 openssl
    tool kubernetes-server=1.34 kube-apiserver
    tool kubernetes-client=1.34 kubectl
    [ -n "${missing-}" ] || unpack etcd-server etcd
}

# The libraries look for their own files under /usr, which only root can write, instead of where they were unpacked.
# A later libcurl brings 35 MB of ICU with it.
dist_libraries() {
    from_conda_forge libraries/dist --relocate-prefix /usr libcurl=8.20 libglib
    from_conda_forge libraries/glibc "sysroot_linux-$(uname -m | sed s/x86_//)=2.28"
}

for group; do
    case $group in
    build)
        from_debian gcc libc6-dev pkgconf libncurses-dev libcurl4-openssl-dev libcjson-dev libyaml-dev libglib2.0-dev
        ;;
    develop)
        from_debian libcmocka-dev python3-pytest python3-pytest-xdist python3-yaml tmux screen xz-utils dpkg-dev \
            bash-completion zsh fish clang libclang-rt-dev llvm clang-format clang-tidy shellcheck flake8 mypy graphviz
        mermaid
        unpack prometheus promtool
        control_plane
        if has micromamba; then
            dist_libraries
            tool kubectl-krew=0.5 kubectl-krew
        fi
        ;;
    bench)
        from_debian curl time python3-pyte
        control_plane
        tool k9s=0.50 k9s
        ;;
    dist)
        dist_libraries
        ;;
    oldest)
        from_conda_forge libraries/oldest libcurl=7.76 glib=2.68
        ;;
    macos)
        from_debian llvm
        export CONDA_OVERRIDE_OSX=11.0
        from_conda_forge libraries/zig zig=0.13
        from_conda_forge libraries/macos --platform osx-arm64 libcurl ncurses yaml
        from_conda_forge libraries/macos-glib --platform osx-64 --no-deps glib libglib
        ;;
    *)
        echo "deps.sh: there is no group $group" >&2
        exit 2
        ;;
    esac
done
[ -z "${missing-}" ] || echo "Missing: $missing- what needs a cluster will be left out. Put them on PATH, or install micromamba." >&2
