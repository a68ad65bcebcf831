#!/usr/bin/env bash
# Copies the project into the directory $1 and builds it there, under the caller's CC, CFLAGS and so on.
set -euo pipefail
cd "$(dirname "$0")/.."
git ls-files --cached --others --exclude-standard | tar -cf - --ignore-failed-read -T - | tar -xf - -C "$1"
cd "$1"
python setup.py --quiet build_ext --inplace
