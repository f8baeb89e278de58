#!/usr/bin/env bash
# Usage: snippets.sh COMPILER OPTION...
# Compiles the C snippets of the README and the manual. One that has an #include is a file of its
# own. The others are statements, which may use the variables below.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The plugin guide's snippets are parts of one file.
awk '/^```$/ { out = "" }
     out { print > out }
     /^```c$/ {
         page = FILENAME; sub(/.*\//, "", page)
         out = page (page == "plugins.md" ? "" : "-" FNR) ".c"
     }' "$root/README.md" "$root"/docs/*.md

for snippet in *.c; do
    if grep -q '#include <hal/cuda.h>' "$snippet" && ! "$@" -E - <<<'#include <cuda.h>' &>/dev/null; then
        echo "$snippet: not compiled, since there is no CUDA toolkit"
        continue
    fi
    echo "$snippet"
    if ! grep -q '^#include' "$snippet"; then
        printf '%s\n' '#include <hal/hal.h>' '#include <stdio.h>' '#include <string.h>' \
            'hal_status status; hal_device *device; hal_queue *queue; hal_pipeline *pipeline;' \
            'hal_buffer *buffer, *to, *from; hal_dispatch_desc step;' \
            'void snippet(void) {' "$(cat "$snippet")" '}' >whole
        mv whole "$snippet"
    fi
    "$@" -std=c23 -I"$root/include" -I"$root/examples/cpu_plugin" -Wall -Wextra -Wno-unused \
        -Wno-unused-parameter -Werror -fsyntax-only "$snippet"
done
