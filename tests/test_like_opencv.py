"""Agreement with OpenCV, to the tolerances in docs/migrating.md."""

import numpy as np
import pytest
from libraries import HW, MODES, PHOTO_SIZES, opencv_resize, random_scales, random_sides
from numpy.testing import assert_allclose

from fastresize import resize

TOLERANCES = [(np.uint8, 1), (np.float32, 0.02)]


def assert_like_opencv(x, mode, tolerance, **sizing):
    ours, theirs = resize(x, mode=mode, like="opencv", **HW, **sizing), opencv_resize(x, mode, **sizing)
    assert ours.shape == theirs.shape
    assert_allclose(ours, theirs.astype(np.float64), rtol=0, atol=0 if mode == "nearest" else tolerance)


@pytest.mark.parametrize("sizes", [*PHOTO_SIZES, (100, 700), (450, 100)])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("dtype", "tolerance"), TOLERANCES)
def test_a_photo(photo, sizes, mode, dtype, tolerance):
    assert_like_opencv(photo.astype(dtype), mode, tolerance, sizes=sizes)


@pytest.mark.parametrize("seed", range(200))
@pytest.mark.parametrize(("dtype", "tolerance"), TOLERANCES)
def test_sizes_and_scales_on_noise(seed, dtype, tolerance):
    rng = np.random.default_rng(seed)
    x, mode = rng.integers(256, size=(*random_sides(rng, 2, 300), seed % 4 + 1)).astype(dtype), MODES[seed % 5]
    assert_like_opencv(x, mode, tolerance, sizes=random_sides(rng, 2, 300))
    assert_like_opencv(x, mode, tolerance, scales=random_scales(rng, x.shape[:2]))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("length", "size"), [(15, 8), (13, 6)])
def test_half_an_odd_length_rounds_to_even(mode, length, size):
    x = np.arange(length, dtype=np.float32).reshape(1, -1, 1) ** 2
    assert resize(x, scales=0.5, axes=1, mode=mode, like="opencv").shape == (1, size, 1)
    assert_like_opencv(x, mode, 1e-3, scales=(1, 0.5))


def test_it_drops_slivers_of_an_area_that_we_keep():
    x = np.full((1, 2999, 1), 255, np.float32)
    assert_allclose(resize(x, 2500, axes=1, mode="area", like="opencv"), 255, rtol=1e-6)
    assert 255 - 0.26 < opencv_resize(x, "area", (1, 2500)).min() < 255 - 0.02


def test_a_growing_area_has_its_rounding():
    assert_like_opencv(np.arange(14, dtype=np.float32).reshape(1, -1, 1), "area", 1e-5, sizes=(1, 18))
