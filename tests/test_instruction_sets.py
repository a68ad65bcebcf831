from pathlib import Path

import pytest
from processes import run

from fastresize import _kernels


@pytest.mark.parametrize("name", [name for name in _kernels.AVAILABLE if name != _kernels.SELECTED])
def test_the_other_instruction_sets_pass_too(name):
    files = [str(Path(__file__).with_name(f"test_{topic}.py")) for topic in ("properties", "semantics", "libraries")]
    result = run("-m", "pytest", "-q", "-x", *files, FASTRESIZE_ISA=name)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr


def test_an_unknown_instruction_set_is_refused():
    assert "no instruction set named 'mmx'" in run("-c", "import fastresize", FASTRESIZE_ISA="mmx").stderr


def test_an_instruction_set_that_the_cpu_lacks_is_refused():
    code = "import numpy; numpy._core._multiarray_umath.__cpu_features__['AVX512VBMI'] = False; import fastresize"
    assert "this CPU lacks 'avx512'" in run("-c", code, FASTRESIZE_ISA="avx512").stderr
