#!/usr/bin/env bash
# Tests like="pillow12" against a real Pillow 12, put ahead of the installed one. Needs the test extra.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
pip install --quiet --no-deps --target "$work" 'pillow>=12.2,<13'
export PYTHONPATH="$work${PYTHONPATH:+:$PYTHONPATH}"
python -c 'import PIL; assert PIL.__version__.startswith("12."), PIL.__version__'
pytest -q tests/test_like_pillow.py tests/test_libraries.py tests/test_{alpha,box,images}.py -k "pillow or test_images" "$@"
