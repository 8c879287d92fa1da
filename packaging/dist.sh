#!/bin/sh
# Usage: dist.sh TREE VERSION OUTPUT_FOLDER URL
# Adds libraries, licences and the manual to what `make install` put in TREE, and writes the tarball and its krew manifest.
set -eu
umask 022
tree=$1 version=$2 output=$3 url=$4
conda=build/libraries/dist
glibc=$(echo build/libraries/glibc/*/sysroot)
manual=$tree/share/doc/forester
licences=$manual/licences
mkdir -p "$tree/lib/forester" "$tree/share/forester/terminfo" "$licences" "$output"

# Usage: credit_debian PACKAGE
credit_debian() {
    install -D -m 644 "/usr/share/doc/$1/copyright" "$licences/$1/copyright"
    dpkg-query -W -f '${Package} ${Version}, from Debian\n' "$1" >>"$licences/PACKAGES"
}

# Usage: credit_conda LIBRARY
credit_conda() {
    record=$(grep -l "\"lib/$1\"" $conda/conda-meta/*.json)
    package=$(basename "$record" .json)
    [ ! -d "$licences/${package%-*-*}" ] || return 0
    cp -R "${record%.json}.licences" "$licences/${package%-*-*}"
    echo "$package, from conda-forge" >>"$licences/PACKAGES"
}

# Usage: bundle_needs FILE     glibc stays the host's, and with it the host's way to resolve names.
bundle_needs() {
    for library in $(objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }'); do
        if [ -e "$glibc/lib64/$library" ] || [ -e "$tree/lib/forester/$library" ]; then
            continue
        fi
        case $library in
        libcjson.*)
            install -m 644 "$(pkg-config --variable=libdir libcjson)/$library" "$tree/lib/forester"
            ;;
        *)
            install -m 644 "$conda/lib/$library" "$tree/lib/forester"
            credit_conda "$library"
            ;;
        esac
        bundle_needs "$tree/lib/forester/$library"
    done
}

bundle_needs "$tree/bin/forester"
for package in libcjson1 libyaml-dev libncurses-dev; do
    credit_debian $package
done
# conda-forge's pcre2 only points to its licence, so Debian's copy of it goes in too.
install -m 644 /usr/share/doc/libpcre2-8-0/copyright "$licences/pcre2"
for terminal in xterm-256color xterm tmux-256color screen-256color screen linux vt100; do
    infocmp -x $terminal | tic -x -o "$tree/share/forester/terminfo" -
done
install -m 644 -t "$manual" README.md LICENSE
install -D -m 644 -t "$manual/docs" docs/*.md docs/*.svg
install -D -m 644 -t "$manual/docs/rbac" docs/rbac/*.yaml
install -D -m 644 -t "$manual/docs/pictures" docs/pictures/*.svg

# krew refuses an archive that holds a link, and makes this one itself.
rm "$tree/bin/kubectl-forester"
name=$(basename "$tree")
tar -C "$tree/.." --dereference --hard-dereference --sort=name --owner=0 --group=0 --numeric-owner --mode=go=u-w \
    -I 'gzip -n' -cf "$output/$name.tar.gz" "$name"

cat >"$output/forester.yaml" <<END
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: forester
spec:
  version: v$version
  shortDescription: Browse and change hierarchical namespaces
  description: |
    Shows the namespace tree of a cluster that runs the Hierarchical Namespace
    Controller, live, and previews all that a change will do before writing it.
  platforms:
    - selector:
        matchLabels: {os: linux, arch: $(dpkg --print-architecture)}
      uri: "${url:+${url%/}/}$name.tar.gz"
      sha256: "$(sha256sum <"$output/$name.tar.gz" | cut -d' ' -f1)"
      files:
        - {from: "$name/*", to: .}
      bin: bin/forester
END
