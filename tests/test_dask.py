import io

import dask.array as da
import numpy as np
import pytest
from cases import random_job, random_window
from dask.diagnostics import ProgressBar
from numpy.testing import assert_array_equal

import fastresize
import fastresize.dask


@pytest.mark.parametrize("seed", range(80))
def test_any_chunking_gives_the_bits_of_the_whole(seed):
    rng = np.random.default_rng([8, seed])
    x, options = random_job(rng, ["uint8", "int16", "float32", "float64"])
    shape = fastresize.resize(x, **options).shape
    if seed % 4 == 0:
        options["window"] = random_window(rng, shape)
    chunks_in, chunks_out = ([int(rng.integers(n // 3, n + 1)) + 1 for n in each] for each in (x.shape, shape))
    lazy = fastresize.dask.resize(da.from_array(x, tuple(chunks_in)), chunks=tuple(chunks_out), **options)
    expected = fastresize.resize(x, **options)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert lazy.compute(scheduler="sync").tobytes() == expected.tobytes()


def test_default_chunks_and_the_progress_bar():
    x, report = np.arange(100.0), io.StringIO()
    with ProgressBar(out=report):
        result = fastresize.dask.resize(da.from_array(x, 20), 73, mode="cubic").compute()
    assert_array_equal(result, fastresize.resize(x, 73, mode="cubic"))
    assert "100%" in report.getvalue()


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"sizes": 200, "mode": "linear", "window": np.s_[40:50]}, [1, 2]), ({"sizes": 2, "chunks": 2}, [2, 7])],
)
def test_only_the_chunks_with_a_tap_are_loaded(options, expected):
    loaded = []

    def load(block_id):
        loaded.append(block_id[0])
        return np.ones(10)

    lazy = fastresize.dask.resize(da.map_blocks(load, chunks=((10,) * 10,), meta=np.ones(0)), **options)
    assert not loaded
    assert (lazy.compute(scheduler="sync") == 1).all()
    assert sorted(loaded) == expected


def test_bad_arguments_fail_before_anything_is_computed():
    with pytest.raises(ValueError, match="mode='bilinear'"):
        fastresize.dask.resize(da.ones(9), 3, mode="bilinear")
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        fastresize.dask.resize(da.arange(9)[da.arange(9) > 2], 3)
