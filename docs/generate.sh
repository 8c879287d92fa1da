#!/bin/sh
# Writes docs/reference.md and docs/forester.1 from the program's own tables, or writes them into the given directory.
set -eu

docs=$(dirname "$0")
forester=${FORESTER:-$docs/../forester}
out=${1:-$docs}

{
    cat <<'END'
# Keys and commands

<!-- Made by `make docs` from the tables in tui/ and cli/. -->

Each key's action also runs by name after `:`. Flags go before or after the command. `forester help COMMAND` and
`man forester` explain each command's own flags. [JSON formats](json.md) has the output and the exit statuses.
END
    "$forester" __reference markdown
} >"$out/reference.md"

"$forester" __reference man | sed -e '/^@REFERENCE@$/{r /dev/stdin' -e 'd;}' "$docs/forester.1.in" >"$out/forester.1"
