"""Builds the engine once, and the kernels once for each instruction set."""

import os
import sys
import sysconfig
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup

MSVC = sys.platform == "win32"
X86 = sysconfig.get_platform().endswith(("x86_64", "amd64"))
# Apple's clang has no OpenMP, and a second copy of libomp in a process aborts it.
OPENMP = os.environ.get("FASTRESIZE_OPENMP", "0" if sys.platform == "darwin" else "1") == "1"
ABI3 = not sysconfig.get_config_var("Py_GIL_DISABLED")

OPTIMIZE = os.environ.get("FASTRESIZE_OPTIMIZE", "-O3")
# Contracting a * b + c would let two kernels round the same sum differently.
COMPILE = ["/O2"] if MSVC else [OPTIMIZE, "-g0", "-ffp-contract=off", "-fno-strict-aliasing", "-fno-math-errno"]
TABLES = [] if MSVC else ["-fno-trapping-math"]  # lets loops that choose between two values vectorise
THREADS = (["/openmp"] if MSVC else ["-fopenmp"]) if OPENMP else []
AVX2 = ["/arch:AVX2"] if MSVC else ["-mavx2", "-mfma", "-mf16c"]
AVX512 = ["/arch:AVX512"] if MSVC else AVX2 + [f"-mavx512{part}" for part in ("f", "bw", "dq", "vl", "vbmi", "vnni")]
INSTRUCTION_SETS = {"baseline": []} | ({"avx2": AVX2, "avx512": AVX512} if X86 else {})


def extension(name: str, flags: list[str], macros: tuple[str, ...] = ()) -> Extension:
    return Extension(
        f"fastresize.{name}",
        [f"fastresize/{name.replace('.', '/')}.pyx"],
        include_dirs=[np.get_include(), "fastresize/_kernels"],
        depends=[path.as_posix() for path in Path("fastresize").rglob("*.h")],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION"), *((macro, "1") for macro in macros)]
        + ([("Py_LIMITED_API", "0x030B0000")] if ABI3 else []),
        py_limited_api=ABI3,
        extra_compile_args=COMPILE + flags,
        extra_link_args=THREADS if flags is THREADS and not MSVC else [],
    )


extensions = [extension("_engine.core", THREADS), extension("_keys", [])] + [
    extension(f"_kernels.{name}", flags, (f"FASTRESIZE_{name.upper()}",)) for name, flags in INSTRUCTION_SETS.items()
]
extensions.append(extension("_engine.team", THREADS))
extensions += [extension(f"_engine.{name}", TABLES) for name in ("filters", "positions", "sampling")]
extensions += [extension(f"_engine.{name}", []) for name in ("libraries", "request", "geometry", "inspection")]
directives = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True, "auto_pickle": False}

setup(
    ext_modules=cythonize(extensions, build_dir="build/cython", compiler_directives=directives),
    options={"build_ext": {"parallel": os.cpu_count()}, "bdist_wheel": {"py_limited_api": "cp311"} if ABI3 else {}},
)
