"""Living in other people's processes: forks and memory limits."""

import importlib.util
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from processes import python

from fastresize import Plan, _cache, _engine, resize

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses fork and /proc")
torch = pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="needs PyTorch")

PRELUDE = """
import hashlib, os, signal, numpy as np
signal.alarm(120)
x = np.random.default_rng(0).random((900, 900), np.float32)

def digest():
    import fastresize
    return hashlib.sha256(fastresize.resize(x, (1300, 1300), mode="cubic", threads=2)).hexdigest()

def in_child(then):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        print(digest(), flush=True)
        then()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""
RUN_TORCH = "import torch; torch.set_num_threads(2); torch.rand(2000, 2000).exp().sum()\n"


@linux
@pytest.mark.parametrize(
    "before",
    [
        pytest.param("digest()\n", id="after-us"),
        pytest.param(RUN_TORCH, marks=torch, id="first-imported-in-the-child"),
        pytest.param(RUN_TORCH + "digest()\n", marks=torch, id="torch-first"),
        pytest.param("digest()\n" + RUN_TORCH, marks=torch, id="torch-second"),
        pytest.param("import fastresize\n" + RUN_TORCH, marks=torch, id="imported-but-unused"),
    ],
)
def test_a_child_and_a_grandchild_get_the_parents_bytes(before):
    digests = python(PRELUDE + before + "in_child(lambda: in_child(lambda: None)); print(digest())").split()
    assert len(digests) == 3
    assert len(set(digests)) == 1


@linux
@torch
@pytest.mark.parametrize("before", [RUN_TORCH, RUN_TORCH + "digest()\n", "digest()\n" + RUN_TORCH])
def test_data_loader_workers(before):
    workers = "num_workers=2, timeout=60, multiprocessing_context='fork'"
    loader = f"torch.utils.data.DataLoader(range(4), collate_fn=lambda _: digest(), {workers})"
    assert python(PRELUDE + before + f"print(list({loader}) == [digest()] * 4)") == "True"


@linux
def test_hopeless_sizes_fail_cleanly_under_an_address_space_cap():
    code = """
        import resource, numpy as np, fastresize
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        small, long = np.ones((4, 4), np.float32), np.broadcast_to(np.float32(1), (4, 2**41))
        calls = [
            (small, {"sizes": (2**40, 2**40)}), (small, {"scales": (1e30, 1)}), (small, {"sizes": (2**20, 2**20)}),
            (small, {"sizes": (1, 2**31)}), (long, {"sizes": (9, 1), "antialias": 1}),
        ]
        for turn in range(500):
            for x, options in calls:
                try:
                    fastresize.resize(x, mode="linear", **options)
                except (ValueError, MemoryError):
                    continue
                raise AssertionError(options)
            pages = int(open("/proc/self/statm").read().split()[0])
            first = pages if turn == 0 else first
        print(pages - first < 64, fastresize.resize(small, (2, 2)).sum())
    """
    assert python(code, OPENBLAS_NUM_THREADS="1") == "True 4.0"


def test_the_cache_is_bounded_in_bytes():
    x = np.ones(90_001, np.float32)
    for size in range(100_000, 100_060):
        for _ in range(2):  # or it would not stay
            resize(x, size, mode="linear")
    kept = [entry.nbytes for entry in _cache.values() if isinstance(entry, _engine.Job)]
    assert _cache.CACHE_BYTES / 2 < sum(kept) <= _cache.CACHE_BYTES


@pytest.mark.parametrize("shape", [(2300, 2300), (150, 160, 170), (3, 1500, 1500)])
@pytest.mark.parametrize("dtype", [">i2", ">f4", "u1"])
def test_an_output_that_reaches_the_whole_input_does_not_copy_it(shape, dtype):
    x = np.random.default_rng(0).integers(200, size=(*shape, 2)).astype(dtype)[..., 0]
    options = {"sizes": (1, 2, 1)[: len(shape)], "mode": "cubic", "antialias": 1, "threads": 1}
    tracemalloc.start()
    result = resize(x, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 << 20
    assert_array_equal(result, resize(np.ascontiguousarray(x, x.dtype.name), **options))


def test_jobs_big_enough_to_prefetch_equal_their_windows():
    rng = np.random.default_rng(0)
    for dtype, shape, sizes in [
        ("f4", (1500, 1400, 3), (701, 903)),
        ("u1", (2500, 1400, 3), (300, 171)),
        ("f4", (99, 99, 3), (999, 999)),
    ]:
        x = rng.integers(256, size=shape).astype(dtype)
        options = {"axes": (0, 1), "mode": "cubic", "antialias": 1}
        strips = [resize(x, sizes, window=np.s_[top : top + 50], **options) for top in range(0, sizes[0], 50)]
        assert_array_equal(resize(x, sizes, **options), np.concatenate(strips))


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_arrays_past_two_to_the_31_elements(mode):
    rng = np.random.default_rng(0)
    x = np.tile(rng.integers(256, size=(1000, 47000), dtype=np.uint8), (47, 1))
    x[-1000:] ^= 0xFF
    result = resize(x, (48000, 48000), mode=mode)
    plan = Plan(x.shape, x.dtype, result.shape, mode=mode)
    (rows, row_weights), (columns, column_weights) = plan.weights(0), plan.weights(1)
    for row in (0, 23_456, 45_700, 47_500, 47_999):
        expected = ((row_weights[row] @ x[rows[row]])[columns] * column_weights).sum(axis=1)
        assert np.abs(result[row] - expected).max() <= 0.625
    del result
    flat = resize(x.reshape(-1), 2_200_000_001, mode=mode, window=np.s_[-1000:])
    indices, weights = Plan((x.size,), x.dtype, 2_200_000_001, mode=mode, window=np.s_[-1000:]).weights(0)
    assert np.abs(flat - (x.reshape(-1)[indices] * weights).sum(axis=1)).max() <= 0.625
