#!/usr/bin/env bash
# Builds and tests with clang, and with the portable primitives and no OpenMP. Needs clang, libomp and the dev extra.
set -euo pipefail
ci=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

check() (
    expected=$1
    copy=$(mktemp -d -p "$work")
    env "${@:2}" "$ci/build_copy.sh" "$copy"
    cd "$copy"
    python -c 'import fastresize; fastresize.show_config()' | tee config.txt
    grep -q "$expected" config.txt
    python -m pytest -q tests/test_{choices,differential,instruction_sets,precision,properties,semantics}.py
)
check "OpenMP: yes" CC=clang LDSHARED="clang -shared"
check "OpenMP: no" FASTRESIZE_OPENMP=0 FASTRESIZE_BUILD_ISAS=baseline CFLAGS=-DFASTRESIZE_PORTABLE
