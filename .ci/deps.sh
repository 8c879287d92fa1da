#!/bin/sh
# Usage: deps.sh GROUP...     Installs what is missing of: build, develop, bench.
set -eu
cd "$(dirname "$0")/.."

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Usage: from_debian PACKAGE...
from_debian() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Install your system's equivalents of: $*" >&2
        exit 1
    fi
    for package; do
        shift
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || set -- "$@" "$package"
    done
    [ $# -gt 0 ] || return 0
    as_root apt-get -q update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q install -y --no-install-recommends "$@"
}

# Usage: from_conda_forge PACKAGE PROGRAM...     For what Debian lacks; without micromamba, PATH must have it.
from_conda_forge() {
    package=$1
    prefix=$PWD/build/tools/${package%=*}
    shift
    for program; do
        if [ -x "$prefix/bin/$program" ]; then
            continue
        elif command -v micromamba >/dev/null; then
            rm -rf "$prefix"
            micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package"
        elif ! command -v "$program" >/dev/null; then
            echo "$program is missing, and there is no micromamba to install it: see docs/development.md." >&2
        fi
    done
}

control_plane() {
    from_debian python3 openssl etcd-server
    from_conda_forge kubernetes-server=1.34 kube-apiserver kube-controller-manager
    from_conda_forge kubernetes-client=1.34 kubectl
}

for group; do
    case $group in
    build)
        from_debian gcc libc6-dev pkgconf libncurses-dev libcurl4-openssl-dev libcjson-dev libyaml-dev libglib2.0-dev
        ;;
    develop)
        from_debian libcmocka-dev python3-pytest tmux screen xz-utils dpkg-dev bash-completion zsh fish \
            clang libclang-rt-dev llvm clang-format clang-tidy shellcheck flake8 mypy
        control_plane
        ;;
    bench)
        from_debian curl time python3-pyte
        control_plane
        from_conda_forge k9s=0.50 k9s
        ;;
    *)
        echo "deps.sh: there is no group $group" >&2
        exit 2
        ;;
    esac
done
