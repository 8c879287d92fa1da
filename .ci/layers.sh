#!/bin/sh
# Fails, naming the lines, where code breaks the layering that docs/architecture.md describes.
set -eu
cd "$(dirname "$0")/.."
status=0

# A directory may include itself and those before it. Of tui and cli, neither includes the other.
order='model/base model/forest model/hnc model/impact model/plan model/changes model/sync
       client/text client/auth client/http client/source client/config client/api client/watch client/files client/apply client
       present tui tui/forms tui/views cli'

# Each line is: FILE:LINE MODULE INCLUDED-MODULE. A module is a header and the source file of its name.
includes() {
    grep -rnE --include='*.[ch]' '^\s*#\s*include\s*"' model client present tui cli include |
        sed -E 's,^((include/)?([^:]*)\.[ch]:[0-9]+):[^"]*"([^"]*)\.h".*,\1 \3 \4,'
}

includes | awk -v order="$order" '
    function directory(module) { sub("/[^/]*$", "", module); return module }
    BEGIN { for (i = split(order, directories); i > 0; i--) rank[directories[i]] = i }
    { from = directory($2); to = directory($3) }
    !(from in rank) || !(to in rank) { print $1 ": " from " or " to " is not in the order of directories"; bad = 1; next }
    rank[to] > rank[from] || (from == "cli" && to ~ /^tui/ && $2 != "cli/main") {
        print $1 ": " from "/ may not include " $3 ".h"; bad = 1
    }
    END { exit bad }' >&2 || status=1

# tsort names the modules of any circle.
includes | cut -d' ' -f2,3 | tsort >/dev/null || status=1

# Usage: forbid WHY PATTERN LAYER...
forbid() {
    why=$1 pattern=$2
    shift 2
    for layer; do
        if grep -rsnE --include='*.[ch]' "$pattern" "$layer" "include/$layer" | grep .; then
            echo "^ $layer/ $why" >&2
            status=1
        fi
    done
}

include='^\s*#\s*include\s*["<]'
clock='time|clock|clock_gettime|gettimeofday|g_get_(real|monotonic)_time|g_date_time_new_now\w*|g_timer_new|g_timeout_add\w*'
files='(f|fre|fd|g_|g_f)?open(at|dir)?|g_(file|dir|mapped_file|io_channel|spawn)_\w+|f?printf|f?puts|g_print(err)?|(g_)?getenv'

forbid 'must name its headers in quotes' '^\s*#\s*include\s*<(model|client|present|tui|cli)/' model client present tui cli
forbid 'may not use curl, which belongs to client/http/' "${include}curl/" model present tui cli \
    client/text client/auth client/source client/config client/watch client/files client/api client/apply
forbid 'may not use curses, which belongs to tui/' "$include(ncursesw?/|(n?curses|term|panel)\.h)" model client present cli
forbid 'may not use the system' "$include((unistd|fcntl|dirent|time|signal)\.h|sys/|gio/|glib/gstdio|glib-unix)" model
forbid 'may not read a clock' "(^|[^[:alnum:]_.>])($clock)\(" model
forbid 'may not ask which kind a change is' '[=!]= &CHANGE_' model/plan model/sync client present tui cli
forbid 'may not use files or the environment' "(^|[^[:alnum:]_.>])($files)\(" model
exit $status
