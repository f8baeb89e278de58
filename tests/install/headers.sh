#!/usr/bin/env bash
# Usage: headers.sh COMPILER OPTION...
# Compiles each public header by itself, and twice over, with the strictest warnings.
set -euo pipefail

cd "$(dirname "$0")/../../include"
for header in hal/*.h; do
    if [[ $header == hal/cuda.h ]] && ! "$@" -E - <<<'#include <cuda.h>' &>/dev/null; then
        echo "$header: not compiled, since there is no CUDA toolkit"
        continue
    fi
    echo "$header"
    printf '#include <%s>\n#include <%s>\n' "$header" "$header" |
        "$@" -I. -Wall -Wextra -Wconversion -pedantic -Werror -fsyntax-only -
done
