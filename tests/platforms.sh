#!/usr/bin/env bash
# What can be shown of Windows and macOS on Linux x86-64. It installs its tools under target/tools,
# with apt, pip and micromamba. Give it the steps to run, or nothing for all of them:
#   lint-windows  clippy for x86_64-pc-windows-msvc
#   lint-macos    clippy for aarch64-apple-darwin
#   wine          builds for x86_64-pc-windows-gnu, and runs the demo and the tests under Wine
#   musl          builds the static Linux binary, and runs its demo
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/target/tools/platforms
export CARGO_TARGET_DIR=$PWD/target/platforms

apt_install() {
    local sudo
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo apt-get install -y -qq --no-install-recommends "$@"
}

conda_install() {
    [ -d "$1" ] || micromamba create -q -y -c conda-forge --no-deps -p "$@"
}

use_mingw() {
    command -v x86_64-w64-mingw32-gcc >/dev/null || apt_install gcc-mingw-w64-x86-64-win32
}

use_zig() {
    if [ ! -x "$tools/zig/bin/cargo-zigbuild" ]; then
        python3 -m venv "$tools/zig"
        "$tools/zig/bin/pip" install -q cargo-zigbuild==0.24.1 ziglang==0.17.1
    fi
    PATH=$tools/zig/bin:$PATH
}

# conda-forge has no standard library for macOS at the project's own version of Rust.
use_newer_rust() {
    conda_install "$tools/rust" {rust,rust-src,rust-std-x86_64-unknown-linux-gnu,rust-std-aarch64-apple-darwin}=1.96.0
    PATH=$tools/rust/bin:$PATH
}

lint-windows() {
    use_mingw
    use_zig
    local version
    version=$(rustc --version | cut -d' ' -f2)
    conda_install "$tools/msvc-$version" "rust-std-x86_64-pc-windows-msvc=$version"
    printf '#!/bin/sh\nexec python -m ziglang lib "$@"\n' >"$tools/zig/bin/zig-lib"
    chmod +x "$tools/zig/bin/zig-lib"
    CC_x86_64_pc_windows_msvc=x86_64-w64-mingw32-gcc AR_x86_64_pc_windows_msvc=zig-lib \
        CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS="--sysroot $tools/msvc-$version" \
        cargo clippy --locked --all-targets --target x86_64-pc-windows-msvc -- -D warnings
}

lint-macos() {
    use_zig
    use_newer_rust
    cargo-zigbuild clippy --locked --all-targets --target aarch64-apple-darwin -- -D warnings
}

# Rust's standard library needs a function that Wine 8 lacks.
make_wine_prefix() {
    wineboot -i
    x86_64-w64-mingw32-gcc -shared -x c - -ladvapi32 \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" <<'END'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(void *buffer, ULONG size);
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *buffer, SIZE_T size) {
    return SystemFunction036(buffer, size);
}
END
}

wine() {
    use_mingw
    use_newer_rust
    type -P wine >/dev/null || apt_install wine wine64
    export WINEPREFIX=$tools/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    export RUSTC_BOOTSTRAP=1 CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine LC_ALL=C.UTF-8
    [ -d "$WINEPREFIX" ] || make_wine_prefix
    local windows=(--locked -Zbuild-std --target x86_64-pc-windows-gnu)
    cargo run "${windows[@]}" -- demo
    cargo test "${windows[@]}" --lib --test it --no-fail-fast
}

musl() {
    use_zig
    use_newer_rust
    RUSTC_BOOTSTRAP=1 cargo-zigbuild rustc --locked --bin stopgate -Zbuild-std \
        --target x86_64-unknown-linux-musl -- -C link-self-contained=no
    "$CARGO_TARGET_DIR/x86_64-unknown-linux-musl/debug/stopgate" demo
}

[ $# -gt 0 ] || set -- lint-windows lint-macos wine musl
for step in "$@"; do
    printf '\n== %s\n' "$step"
    ("$step")
done
