#!/bin/sh
# Usage: link.sh COMPILER OUTPUT OBJECT...
# Links the tarball's program. The linker sees no glibc but 2.28, so it fails if anything needs a later one.
set -eu
compiler=$1 output=$2
shift 2
libraries=$PWD/build/libraries
set -- "$@" "$libraries/dist/lib/libcurl.so" "$libraries/dist/lib/libglib-2.0.so.0"
for library in libcjson.so libyaml.a libncursesw.a libtinfo.a; do
    set -- "$@" "$($compiler -print-file-name=$library)"
done
glibc=$(echo "$libraries"/glibc/*/sysroot)

# DT_RPATH, unlike DT_RUNPATH, comes before an LD_LIBRARY_PATH that was set for other programs.
# shellcheck disable=SC2016
$compiler -s -o "$output" --sysroot="$glibc" -B"$glibc/usr/lib64" -L"$glibc/usr/lib64" "$@" -lm -ldl -pthread \
    -Wl,-rpath-link,"$glibc/lib64:$libraries/dist/lib",--disable-new-dtags,-rpath,'$ORIGIN/../lib/forester'
