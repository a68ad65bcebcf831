import io

import dask.array as da
import numpy as np
import pytest
from cases import random_job, random_window
from dask.diagnostics import ProgressBar
from numpy.testing import assert_array_equal
from PIL import Image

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


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"roi": [0, 0.5]}, ValueError, "roi acts only"),
        ({"like": "opencv"}, ValueError, "needs a mode"),
        ({"window": np.s_[:, :]}, ValueError, "window has more slices"),
        ({"out": np.ones(3)}, TypeError, "no option 'out'"),
    ],
)
def test_it_is_as_strict_as_resize(options, error, words):
    with pytest.raises(error, match=words):
        fastresize.dask.resize(da.ones(9), 3, **options)


def test_normalized_integers_are_float32():
    lazy = fastresize.dask.resize(da.arange(4, dtype=np.uint8, chunks=2), 4, std=4, window=[slice(1, None)])
    assert lazy.dtype == np.float32
    assert_array_equal(lazy.compute(), np.float32([0.25, 0.5, 0.75]), strict=True)


def test_a_mask_is_never_dropped():
    masked = np.ma.array([1.0, 2.0], mask=[False, True])
    for x in (masked, [masked], [[masked]], da.from_array(masked, 1), [da.ones(2), masked]):
        with pytest.raises(TypeError, match="mask"):
            fastresize.dask.resize(x, 4, axes=-1)
    undeclared = fastresize.dask.resize(da.map_blocks(lambda: masked, chunks=((2,),), meta=np.ones(0)), 4)
    with pytest.raises(TypeError, match="mask"):
        undeclared.compute()


def test_palette_indices_are_not_blended():
    image = Image.fromarray(np.uint8([[0, 200]])).convert("P")
    assert fastresize.dask.resize(image, (1, 4), mode="cubic", like="pillow").compute().tolist() == [[0, 0, 200, 200]]
    with pytest.raises(ValueError, match="mode 'P'"):
        fastresize.dask.resize(image, (1, 4), mode="cubic")
