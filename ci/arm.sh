#!/usr/bin/env bash
# Cross-compiles for AArch64 and checks the NEON kernels against the oracle under qemu-user.
# For Debian 12 with gcc-aarch64-linux-gnu, libc6-dev-arm64-cross, qemu-user and the dev extra. It installs nothing.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{apt/lists/partial,apt/archives/partial,root,project}
touch "$work/apt/status"

apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State="$work/apt" -o Dir::State::status="$work/apt/status" -o Dir::Cache="$work/apt")
"${apt[@]}" update
"${apt[@]}" install --yes --download-only --no-install-recommends python3.11 libpython3.11-dev libgomp1 libstdc++6
for package in "$work"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$work/root"; done
pip install --quiet --target "$work/site" --python-version 3.11 --only-binary :all: \
    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 numpy ml_dtypes pytest

CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" _PYTHON_HOST_PLATFORM=linux-aarch64 \
    CFLAGS="-I$work/root/usr/include/python3.11 -idirafter $work/root/usr/include" \
    "$(dirname "$0")/build_copy.sh" "$work/project"

cd "$work/project"
emulated() { PYTHONPATH="$work/site" qemu-aarch64 -L "$work/root" "$work/root/usr/bin/python3.11" "$@"; }
emulated -c 'import fastresize; fastresize.show_config()' | tee config.txt
grep -q "neon primitives" config.txt
FASTRESIZE_TEST_CASES=50 emulated -m pytest -q tests/test_{choices,differential,precision,properties,semantics}.py
