# shellcheck shell=bash
# Installs packages and builds, for scripts/demo, scripts/test and .ci/run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=$(realpath -m "${HAL_BUILD_DIR:-$root/build}")

# The names are the same on Debian 12 and Ubuntu 24.04. Neither has GCC 16 or CMake 4.4.
build_packages=(
    libc6-dev ninja-build pkgconf libinih-dev libxxhash-dev libjansson-dev libstb-dev
    libdlpack-dev glslang-dev spirv-tools spirv-headers
    libvulkan-dev mesa-vulkan-drivers ocl-icd-opencl-dev pocl-opencl-icd
)
# shellcheck disable=SC2034 # for the scripts that read this file
test_packages=(
    "${build_packages[@]}" libcriterion-dev vulkan-validationlayers glslang-tools patchelf
    libopenmpi-dev openmpi-bin git dpkg-dev file man-db
)

# install_packages PACKAGE...: those that are missing.
install_packages() {
    local missing=() package
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This system has no apt. The build needs its equivalents of: $*"
        return
    fi
    for package; do
        if [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) != *[ih]i* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing missing packages: ${missing[*]}"
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo "${as_root[@]}")
    fi
    # One unreachable source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# build CMAKE_OPTION...
# shellcheck disable=SC2120 # the options may be left out
build() {
    if ! command -v cmake >/dev/null; then
        echo "There is no cmake. The build needs CMake 4.4 and GCC 16." >&2
        return 1
    fi
    # Unlike -G, the variable leaves alone a folder that was set up with another generator.
    if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    cmake -S "$root" -B "$build_dir" ${HAL_WERROR:+"-DHAL_WERROR=$HAL_WERROR"} "$@"
    cmake --build "$build_dir" --parallel "$(nproc)" --target "${HAL_BUILD_TARGET:-all}"
}
