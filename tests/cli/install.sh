#!/usr/bin/env bash
# Usage: install.sh BUILD_DIR LIBDIR
# Installs, moves the install, and builds and runs the vector add against it as a user would.
set -euo pipefail

build=$1
here=$(cd "$(dirname "$0")" && pwd)
source=$here/../../examples/vector_add.c
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
unset HAL_PLUGINS_CONF LD_LIBRARY_PATH DESTDIR
export XDG_CONFIG_HOME=$scratch

prefix=$scratch/moved
cmake --install "$build" --prefix "$scratch/installed" >/dev/null
mv "$scratch/installed" "$prefix"

cmake -S "$here/consumer" -B "$scratch/with-cmake" -DCMAKE_PREFIX_PATH="$prefix" -DSOURCE="$source"
cmake --build "$scratch/with-cmake"

flags=$(PKG_CONFIG_PATH=$prefix/$2/pkgconfig pkg-config --cflags --libs hal)
# shellcheck disable=SC2086 # the flags are several words
"${CC:-cc}" -std=c11 "$source" $flags -o "$scratch/with-pkg-config"

info=$("$prefix/bin/hal" info)
if [[ $info != *"with $prefix/"* || $info == *"$build/"* ]]; then
    printf 'The installed hal does not use the installed plugins:\n%s\n' "$info" >&2
    exit 1
fi

if [[ -z ${HAL_BACKEND-} && $("$build/bin/hal" info) == *"No device can be chosen"* ]]; then
    echo "Both programs were built, but there is no device to run them on."
    exit 77
fi
"$scratch/with-cmake/vector_add"
"$scratch/with-pkg-config"
