#!/bin/sh
# Usage: macos_libraries.sh FOLDER
# Describes, in FOLDER/forester.pc, the libraries that the cross build for macOS on arm64 links with.
# libcurl, ncurses and libyaml are real. GLib and cJSON are stubs: the names that another processor's build exports.
set -eu
folder=$1
real=$PWD/build/libraries/macos glib=$PWD/build/libraries/macos-glib
mkdir -p "$folder"

# Usage: stub NAME VERSION <SYMBOLS
stub() {
    cat >"$folder/lib$1.tbd" <<END
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: '@rpath/lib$1.$2.dylib'
exports:
  - targets: [ arm64-macos ]
    symbols: [ $(paste -sd, | sed 's/,/, /g') ]
...
END
}

llvm-nm --extern-only --defined-only --just-symbol-name "$glib/lib/libglib-2.0.0.dylib" | stub glib-2.0 0
llvm-nm --dynamic --defined-only --just-symbol-name "$(pkg-config --variable=libdir libcjson)/libcjson.so" |
    sed 's/^/_/' | stub cjson 1
cp -p "$(pkg-config --variable=includedir libcjson)/cjson/cJSON.h" "$folder"

cat >"$folder/forester.pc" <<END
Name: forester
Description: What forester needs on macOS
Version: 0
Cflags: -I$folder -I$real/include -I$glib/include/glib-2.0 -I$glib/lib/glib-2.0/include
Libs: -L$folder -L$real/lib -lglib-2.0 -lcjson -lcurl -lyaml -lncursesw -ltinfow
END
