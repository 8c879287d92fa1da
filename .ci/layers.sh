#!/bin/sh
# Fails, naming the lines, where code breaks the layering: cli -> tui -> client -> model, and nothing points back.
set -eu
cd "$(dirname "$0")/.."
status=0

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

forbid 'must name headers from include/' "$include\.\./" model client tui cli
forbid 'may not include a layer above it' "${include}cli/" model client tui
forbid 'may not include a layer above it' "${include}tui/" model client
forbid 'may not include a layer above it' "${include}client/" model
forbid 'may not use curl, which belongs to client/' "${include}curl/" model tui cli
forbid 'may not use curses, which belongs to tui/' "$include(ncursesw?/|(n?curses|term|panel)\.h)" model client
forbid 'may not use the system' "$include((unistd|fcntl|dirent|time|signal)\.h|sys/|gio/|glib/gstdio|glib-unix)" model
forbid 'may not read a clock' "(^|[^[:alnum:]_.>])($clock)\(" model
forbid 'may not use files or the environment' "(^|[^[:alnum:]_.>])($files)\(" model
exit $status
