"""Buffers, stacks and the bound on scratch."""

import sys

import numpy as np
import pytest
from cases import FILTERS, guarded, noise
from checks import assert_matches_matrices
from processes import python

from fastresize import resize


@pytest.mark.parametrize(
    ("rows", "channels", "dtype", "sizes", "mode"),
    [
        *[(400, 1, "f4", (100, 33), "cubic"), (11, 3, "u2", (21, 17), "linear"), (40, 3, "u1", (13, 70), "cubic")],
        *[(40, 4, "f2", (90, 9), "area"), (21, 1, "f8", (8, 300), "lanczos"), (33, 2, "i1", (50, 31), "linear")],
    ],
)
def test_rows_around_a_padded_width_fit_their_buffers(rows, channels, dtype, sizes, mode):
    rng, options = np.random.default_rng(0), {"sizes": sizes, "axes": (0, 1), "mode": mode}
    for width in {
        89,
        *(2**bits // parts + over for bits in (6, 8, 10) for parts in (1, channels) for over in range(-2, 5)),
    }:
        x = guarded((rows, width, channels), dtype)
        x[...] = noise(rng, x.shape, dtype)
        assert_matches_matrices(resize(x, **options), x, options)


def test_every_kind_of_job_runs_on_a_64_kib_stack():
    code = f"""
        import itertools, os, threading, numpy as np
        from concurrent.futures import ThreadPoolExecutor
        from fastresize import resize
        from fastresize._hook import FUSED, ROW_STEPS, forced

        def results():
            rng, found = np.random.default_rng(0), []
            jobs = [((300, 400, 3), (170, 500, 3)), ((20000, 3), (1, 5)), ((9, 8, 7, 60), (4, 9, 3, 70))]
            jobs.append(((5, *[1] * 62, 70), (9, *[1] * 62, 31)))
            for (shape, sizes), dtype in itertools.product(jobs, ["u1", ">i2", "f2", "f4", "f8", "i8"]):
                x = rng.integers(200, size=shape).astype(dtype)
                found.append(resize(x, sizes, dtype="f4", std=3.0).tobytes())
                found.append(resize(x, sizes, mode="cubic", like="pillow").tobytes())
                for mode, step in itertools.product({FILTERS}, ROW_STEPS):
                    with forced(row_step=step):
                        found.append(resize(x, sizes, mode=mode, antialias=step != FUSED, threads=2).tobytes())
            return found

        threading.stack_size(max(65536, os.sysconf("SC_THREAD_STACK_MIN") if os.name == "posix" else 0))
        small = ThreadPoolExecutor(1).submit(results).result()
        print(small == results())
    """
    assert python(code) == "True"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("x", "sizes", "mode"),
    [
        ("np.zeros((131, 89, 60, 284), '>i2')", (9, 6, 4, 230), "cubic"),
        ("np.zeros(10_000_000, 'f8')", 1, "linear"),
        ("np.zeros((5_000_000, 3), 'u1')", (2, 3), "cubic"),
        ("np.zeros((5000, 6000), '>f4')[::-1].T", (2, 1), "lanczos"),
        ("np.zeros((30000, 1500), 'i8')", (1, 1400), "area"),
        ("np.zeros((300, 310, 320, 2), 'u2')[..., 1].transpose(1, 2, 0)", (1, 2, 1), "cubic"),
        ("np.zeros((70, 71, 72, 73), '>i4')[:, ::-1].T", (1, 2, 1, 2), "lanczos"),
        ("np.zeros(6_000_001, 'f4')", 7_000_003, "cubic"),
    ],
)
def test_a_job_takes_at_most_64_mib_beyond_its_arrays(x, sizes, mode):
    code = f"""
        import numpy as np, fastresize

        def kibibytes(name):
            return int(open("/proc/self/status").read().split(name + ":")[1].split()[0])

        x = {x}
        out = np.ones({sizes}, x.dtype.name)
        x.max()  # maps its pages
        before = kibibytes("VmRSS")
        fastresize.resize(x, {sizes}, mode="{mode}", antialias=1, out=out, threads=2)
        print(out.max() == 0, kibibytes("VmHWM") - before)
    """
    written, growth = python(code).split()
    assert written == "True"
    assert int(growth) <= 64 << 10
