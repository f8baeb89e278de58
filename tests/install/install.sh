#!/usr/bin/env bash
# Usage: install.sh moved|plugin|deb|fetch BUILD_DIR LIBDIR
# Gets libhal in one of the ways that users do, and uses it outside the checkout.
set -euo pipefail

way=$1 build=$2 libdir=$3
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
unset HAL_PLUGINS_CONF LD_LIBRARY_PATH DESTDIR
export XDG_CONFIG_HOME=$scratch
cd "$scratch"

fail() {
    echo "$*" >&2
    exit 1
}

expect() {
    [[ $1 == *"$2"* ]] || fail "There is no '$2' in: $1"
}

install_and_move() {
    prefix=$scratch/moved
    cmake --install "$build" --prefix installed >/dev/null
    mv installed "$prefix"
}

# use_with_cmake OPTION...
use_with_cmake() {
    cp -r "$here/consumer" .
    cp "$root/examples/vector_add.c" consumer/
    local included="consumer/shared \$code/ones.glsl"
    mkdir "$(dirname "$included")"
    mv consumer/ones.glsl "$included"
    cmake -S consumer -B built "$@" >/dev/null
    cmake --build built --parallel "$(nproc)" >/dev/null
    expect "$(built/vector_add)" "11 22 33"
    expect "$(built/embedded)" 142

    sleep 1 # for file systems with coarse times
    echo 'const uint ONES = 3;' >"$included"
    cmake --build built >/dev/null
    expect "$(built/embedded)" 143
}

use_install() {
    expect "$("$prefix/bin/hal" info)" "with $prefix/"
    use_with_cmake -DCMAKE_PREFIX_PATH="$prefix"
    # shellcheck disable=SC2046 # the flags are several words
    "${CC:-cc}" consumer/vector_add.c -o with-pkg-config \
        $(PKG_CONFIG_PATH=$prefix/$libdir/pkgconfig pkg-config --cflags --libs hal)
    expect "$(./with-pkg-config)" "11 22 33"
}

check_plugin() {
    HAL_BACKEND=$1 "$prefix/bin/hal" check --kernels cpu-built >report || fail "$(cat report)"
    expect "$(head -n 1 report)" "$1: "
}

if [[ $way != plugin && $("$build/bin/hal" info) == *"No device can be chosen"* ]]; then
    echo "There is no device to run on."
    exit 77
fi

case $way in
moved)
    install_and_move
    use_install
    expect "$(readelf -d "$prefix/$libdir/libhal.so")" "soname: [libhal.so.0]"
    exported=$(nm -D --defined-only "$prefix/$libdir/libhal.so" | grep -v ' HAL_0$')
    ! grep -v ' hal_.*@@HAL_0$' <<<"$exported" || fail "libhal exports more than hal_*"
    page=$(LC_ALL=C MANWIDTH=200 man --warnings -l "$prefix/share/man/man1/hal.1" 2>warnings)
    [[ ! -s warnings ]] || fail "$(cat warnings)"
    for command in info run compile check bench; do
        for option in $("$prefix/bin/hal" $command --help | grep -oE -- '--[a-z][a-z-]+'); do
            expect "$page" "$option"
        done
    done
    ;;
plugin)
    install_and_move
    cp -r "$prefix/share/doc/hal/examples/cpu_plugin" .
    cmake -S cpu_plugin -B cpu-built -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build cpu-built --target install >/dev/null
    check_plugin cpu

    # The guide's snippets together are a plugin too.
    # shellcheck disable=SC2016 # the backticks are Markdown's
    sed -n '/^```c$/,/^```$/{/^```/!p}' "$prefix/share/doc/hal/docs/plugins.md" >mine.c
    folder=$prefix/$libdir/hal/plugins.conf.d
    "${CC:-cc}" -shared -fPIC -Wall -Werror -I"$prefix/include" -Icpu_plugin mine.c \
        -o "$folder/libmine.so"
    printf '[mine]\nlibrary = libmine.so\n' >"$folder/mine.conf"
    check_plugin mine
    ;;
deb)
    cpack --config "$build/CPackConfig.cmake" -B . >/dev/null
    needs=$(dpkg-deb --field libhal_*.deb Depends)
    echo "Depends: $needs"
    expect "$needs" libc6
    expect "$needs" libjansson4
    [[ ! -e $build/lib/hal/libhal_vulkan.so ]] || expect "$needs" libvulkan1
    ! grep -E 'nvidia|cuda|mesa|pocl|hal' <<<"$needs" || fail "A driver is among the dependencies"
    dpkg-checkbuilddeps -d "$needs" /dev/null
    dpkg-deb --extract libhal_*.deb unpacked
    prefix=$scratch/unpacked/usr
    use_install
    ;;
fetch)
    git init -q -b main repository
    (cd "$root" && tar -c CMakeLists.txt README.md plugins.conf backends cmake common compiler core \
        docs examples include tools) | tar -x -C repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test commit -q -m test
    use_with_cmake -DREPOSITORY="file://$scratch/repository" -DHAL_BUILD_CUDA=OFF \
        -DCMAKE_BUILD_TYPE=Debug
    [[ ! -e built/_deps/hal-build/lib/hal/libhal_cuda.so ]] || fail "HAL_BUILD_CUDA is not heeded"
    ;;
esac
