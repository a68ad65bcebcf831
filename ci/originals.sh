#!/usr/bin/env bash
# Tests the recipes and the migration table against transformers, nnU-Net and TensorFlow, which it installs for the
# run. Needs the dev extra, and two small files from the Hugging Face hub. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
pip install --quiet --target "$work" transformers tensorflow-cpu pandas
pip install --quiet --target "$work" --no-deps nnunetv2
export PYTHONPATH="$work${PYTHONPATH:+:$PYTHONPATH}" HF_HUB_DISABLE_TELEMETRY=1
python -c 'import nnunetv2.preprocessing.resampling.default_resampling, tensorflow, transformers'  # so that none is skipped
pytest -q tests/test_originals.py "$@"
