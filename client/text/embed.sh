#!/bin/sh
# Prints the C table that client/embedded.h declares, holding the files named.
set -eu

echo '#include "client/text/embedded.h"'
echo 'const struct embedded_file embedded_files[] = {'
for file in "$@"; do
    echo "{ \"$file\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0 } },'
done
echo '{ 0, 0 } };'
