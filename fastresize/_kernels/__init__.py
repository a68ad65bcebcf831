"""Vector kernels: one source, built into a folder for each instruction set.

Importing this package selects one folder, so that `fastresize._kernels.pick` and the others are that build.
"""

import os

from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

_REQUIRED_FEATURES = {
    "avx512": ("AVX512F", "AVX512BW", "AVX512DQ", "AVX512VL", "AVX512VBMI", "AVX512VNNI"),
    "avx2": ("AVX2", "FMA3", "F16C"),
    "baseline": (),
    "emulated": ("AVX2", "FMA3", "F16C"),  # avx512 on plain loops, which only the checked build has
}
_BUILT = _REQUIRED_FEATURES.keys() & os.listdir(__path__[0])

AVAILABLE = [
    name for name, needs in _REQUIRED_FEATURES.items() if name in _BUILT and all(map(__cpu_features__.get, needs))
]
SELECTED = os.environ.get("FASTRESIZE_ISA") or AVAILABLE[0]

if SELECTED not in AVAILABLE:
    _problem = "this CPU lacks" if SELECTED in _BUILT else "this build has no instruction set named"
    raise ImportError(f"FASTRESIZE_ISA: {_problem} {SELECTED!r}; unset it, or use one of {', '.join(AVAILABLE)}")

__path__.append(os.path.join(__path__[0], SELECTED))
