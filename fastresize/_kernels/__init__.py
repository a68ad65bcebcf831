"""Vector kernels: one source, built once per instruction set. Importing this package selects one build."""

import importlib
import os

from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

_REQUIRED_FEATURES = {
    "avx512": ("AVX512F", "AVX512BW", "AVX512DQ", "AVX512VL", "AVX512VBMI", "AVX512VNNI"),
    "avx2": ("AVX2", "FMA3", "F16C"),
    "baseline": (),
}

AVAILABLE = [name for name, needs in _REQUIRED_FEATURES.items() if all(map(__cpu_features__.get, needs))]
SELECTED = os.environ.get("FASTRESIZE_ISA") or AVAILABLE[0]

if SELECTED not in AVAILABLE:
    _problem = "this CPU lacks" if SELECTED in _REQUIRED_FEATURES else "there is no instruction set named"
    raise ImportError(f"FASTRESIZE_ISA: {_problem} {SELECTED!r}; unset it, or use one of {', '.join(AVAILABLE)}")

_module = importlib.import_module(f".{SELECTED}", __name__)
kernels: object = _module.kernels
PRIMITIVES: str = _module.primitives
