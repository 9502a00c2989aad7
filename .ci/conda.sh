# shellcheck shell=bash
# For the scripts beside this one, which run from the repository's root.

# Takes a name and micromamba's packages. Installs them unless that was done, and prints their folder.
conda_folder() {
    local prefix="$PWD/target/tools-$1"
    if [[ ! -e $prefix/.installed ]]; then
        rm -rf "$prefix"
        micromamba create -q -y -p "$prefix" -c conda-forge "${@:2}" >&2 || return
        touch "$prefix/.installed"
    fi
    echo "$prefix"
}

# Takes a program, its package, and its folder in that package. Puts it on PATH unless it is there.
from_conda() {
    if ! command -v "$1" >/dev/null; then
        PATH="$PATH:$(conda_folder "$2" "$2")/$3"
    fi
}

# The oldest glibc that the wheel supports, which is also the oldest that Rust does.
OLD_GLIBC=2.17

# Prints a folder that holds that glibc in `lib64` and `usr/lib64`, with a libgcc that runs on it.
old_system() {
    local platform=linux-64 prefix
    [[ $(uname -m) == x86_64 ]] || platform=linux-$(uname -m)
    prefix=$(conda_folder "glibc-$OLD_GLIBC" "sysroot_$platform=$OLD_GLIBC" libgcc) || return
    local found=("$prefix"/*-conda-linux-gnu/sysroot)
    ln -sf "$prefix/lib/libgcc_s.so.1" "${found[0]}/lib64/" && echo "${found[0]}"
}

# Takes targets, and adds to the array `flags` what Cargo needs to build for them.
add_targets() {
    local target needs_source=false version source
    for target; do
        flags+=(--target "$target")
        [[ -d $(rustc --print target-libdir --target "$target") ]] || needs_source=true
    done
    if $needs_source; then
        read -r _ version _ < <(rustc --version)
        source=$(conda_folder "rust-src-$version" --no-deps "rust-src=$version")
        # Only unstable features let Cargo build the standard library, and from a folder of our choice.
        export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT="$source/lib/rustlib/src/rust/library"
        flags+=(-Zbuild-std)
    fi
}
