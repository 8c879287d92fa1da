#!/bin/sh
# Usage: deb.sh WORK VERSION MAINTAINER OUTPUT_FOLDER
# Packages what `make install` put in WORK/debian/forester, the layout that dpkg's tools expect.
set -eu
umask 022
work=$1 version=$2 maintainer=$3 output=$4
root=$work/debian/forester
manual=$root/usr/share/doc/forester

strip --remove-section=.comment "$root/usr/bin/forester"
gzip -9n "$root/usr/share/man/man1/forester.1"
ln -s forester.1.gz "$root/usr/share/man/man1/kubectl-forester.1.gz"
mkdir -p "$root/DEBIAN"
install -D -m 644 -t "$manual" README.md
install -D -m 644 -t "$manual/docs" docs/*.md
install -D -m 644 -t "$manual/docs/rbac" docs/rbac/*.yaml
install -D -m 644 -t "$manual/docs/pictures" docs/pictures/*.svg
echo 'forester is under the Apache License 2.0: see /usr/share/common-licenses/Apache-2.0.' >"$manual/copyright"

# dpkg-shlibdeps wants to find a source package.
echo 'Source: forester' >"$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O debian/forester/usr/bin/forester)

cat >"$root/DEBIAN/control" <<END
Package: forester
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: ca-certificates
Section: admin
Priority: optional
Description: terminal UI for Kubernetes hierarchical namespaces
 Shows the namespace tree of a cluster that runs the Hierarchical Namespace
 Controller, live, and previews all that a change will do before writing it.
END

dpkg-deb --root-owner-group --build "$root" "$output"
