#!/usr/bin/env bash
# Builds a copy for free-threaded CPython, and tests that threads may share it with the GIL off. Arguments go to pytest.
# PYTHON names that interpreter. Without it, micromamba fetches one from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ -z ${PYTHON:-} ]]; then
    micromamba create --yes --quiet --prefix "$work/python" --channel conda-forge python-freethreading=3.14
    PYTHON=$work/python/bin/python
fi
"$PYTHON" -c 'import sys; assert not sys._is_gil_enabled(), "PYTHON must be a free-threaded build"'
"$PYTHON" -m venv "$work/venv"
export PATH=$work/venv/bin:$PATH
pip install --quiet Cython numpy pytest setuptools

mkdir "$work/copy"
FASTRESIZE_BUILD_ISAS=baseline FASTRESIZE_OPTIMIZE=-O1 ci/build_copy.sh "$work/copy"
cd "$work/copy"
PYTHONPATH=$PWD python -m pytest -q tests/test_call_path.py tests/test_cache.py tests/test_many.py "$@"
