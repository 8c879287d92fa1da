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
echo 'forester is under the Apache License 2.0: see /usr/share/common-licenses/Apache-2.0.' >"$manual/copyright"

cat >"$work/debian/control" <<END
Source: forester
Section: admin
Priority: optional
Maintainer: $maintainer

Package: forester
Architecture: any
Depends: \${shlibs:Depends}
Recommends: ca-certificates
Description: terminal UI for Kubernetes hierarchical namespaces
 Shows the namespace tree of a cluster that runs the Hierarchical Namespace
 Controller, live, and previews all that a change will do before writing it.
END

cat >"$work/debian/changelog" <<END
forester ($version) unstable; urgency=medium

  * Package version $version.

 -- $maintainer  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

(cd "$work" && dpkg-shlibdeps debian/forester/usr/bin/forester && dpkg-gencontrol -Pdebian/forester)
dpkg-deb --root-owner-group --build "$root" "$output"
