#!/usr/bin/env bash
# Runs the property tests on an AddressSanitizer and UBSan build, for each instruction set that this CPU has.
# Needs GCC and the dev extra.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
checks="-fsanitize=address,undefined -fno-sanitize-recover=all"
CC=gcc CFLAGS="$checks" LDFLAGS="$checks" FASTRESIZE_OPTIMIZE=-O1 "$(dirname "$0")/build_copy.sh" "$work"
cd "$work"

sanitized() {  # Python itself is not instrumented, and leaks by design
    LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so)" \
        ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc python "$@"
}
names=$(sanitized -c 'from fastresize._kernels import AVAILABLE; print(*AVAILABLE)')
for name in $names; do
    FASTRESIZE_ISA=$name sanitized -m pytest -q --capture=sys tests/test_{properties,semantics}.py
done
