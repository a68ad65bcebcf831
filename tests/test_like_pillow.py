"""Agreement with the installed Pillow, to the tolerances in docs/migrating.md."""

import numpy as np
import pytest
from cases import noise
from libraries import HW, MODES, PHOTO_SIZES, PILLOW, pillow_resize, random_sides
from numpy.testing import assert_allclose, assert_array_equal

from fastresize import Plan, resize
from fastresize._engine.inspection import promises

LIKE = HW | {"like": PILLOW}
FILTERS = ["linear", "cubic", "lanczos", "area"]


@pytest.mark.parametrize("sizes", PHOTO_SIZES)
@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_onnx_attributes_match_its_float_resize(photo, sizes, mode):
    x = photo.astype(np.float32)
    ours = resize(x, sizes, mode=mode, antialias=1, exclude_outside=1, cubic_coeff_a=-0.5, **HW)
    assert_allclose(ours, pillow_resize(x, mode, sizes), rtol=0, atol=2e-3)


@pytest.mark.parametrize("sizes", PHOTO_SIZES)
@pytest.mark.parametrize("mode", MODES)
def test_a_photo(photo, sizes, mode):
    assert_array_equal(resize(photo, sizes, mode=mode, **LIKE), pillow_resize(photo, mode, sizes))
    x = photo.astype(np.float32)
    assert_allclose(resize(x, sizes, mode=mode, **LIKE), pillow_resize(x, mode, sizes), rtol=0, atol=2e-3)


@pytest.mark.parametrize("seed", range(250))
def test_bytes_are_identical_on_noise(seed):
    rng = np.random.default_rng(seed)
    x, sizes, mode = noise(rng, (*random_sides(rng, 2), seed % 4 + 1), np.uint8), random_sides(rng, 2), MODES[seed % 5]
    theirs, planar = pillow_resize(x, mode, sizes), np.ascontiguousarray(x.transpose(2, 0, 1))
    assert_array_equal(resize(x, sizes, mode=mode, **LIKE), theirs)
    assert_array_equal(resize(planar, sizes, axes=(1, 2), mode=mode, like=PILLOW).transpose(1, 2, 0), theirs)


@pytest.mark.parametrize("height", [499, 500, 501, 900])
@pytest.mark.parametrize("sizes", [(40, 3), (40, 9), (496, 3), (497, 3), (1000, 3)])
def test_pass_order_on_tall_images(height, sizes):
    x = noise(np.random.default_rng(0), (height, 5, 1), np.uint8)
    assert_array_equal(resize(x, sizes, mode="cubic", **LIKE), pillow_resize(x, "cubic", sizes))
    between = (sizes[0], 5) if height > 500 and sizes[0] < height else (height, sizes[1])
    in_two_calls = pillow_resize(pillow_resize(x, "cubic", between), "cubic", sizes)
    assert_array_equal(resize(x, sizes, mode="cubic", like="pillow12", **HW), in_two_calls)


@pytest.mark.parametrize("mode", MODES)
def test_scales_only_choose_the_size(photo, mode):
    assert_array_equal(resize(photo, scales=0.333, mode=mode, **LIKE), pillow_resize(photo, mode, (133, 199)))


def wide_integer_jobs(dtype):
    rng = np.random.default_rng(0)
    for mode in FILTERS * 10:
        x = noise(rng, (*random_sides(rng, 2, 200), 1), np.uint16).astype(dtype)
        yield x, mode, random_sides(rng, 2, 200)
        yield x, mode, (2 * x.shape[0], 2 * x.shape[1])  # many sums are exact halves


def test_the_passes_planned_for_uint16_are_its_own():
    dtype = np.uint16
    for x, mode, sizes in wide_integer_jobs(dtype):
        plan, ours = Plan(x.shape, dtype, sizes, mode=mode, **LIKE), x[..., 0]
        for axis in sorted((0, 1), key=lambda axis: promises(plan._geometry, axis)["turn"]):
            indices, weights = plan.weights(axis)
            sums = np.moveaxis((np.moveaxis(ours, axis, 1)[:, indices] * weights).sum(axis=2), 1, axis)
            ours = np.trunc(sums + np.copysign(0.5, sums)).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
        assert_allclose(ours, pillow_resize(x, mode, sizes)[..., 0], rtol=0, atol=1)


@pytest.mark.parametrize("dtype", [np.int32, np.uint16])
def test_wide_integers_are_within_one(dtype):
    for x, mode, sizes in wide_integer_jobs(dtype):
        assert_allclose(resize(x, sizes, mode=mode, **LIKE), pillow_resize(x, mode, sizes).astype(int), rtol=0, atol=1)


def test_clip_preprocessing_equals_pillow_plus_numpy(photo):
    mean, std = np.array([122.77, 116.75, 104.09]), np.array([68.5, 66.63, 70.32])
    batch = np.zeros((2, 3, 224, 224), np.float32)
    options = LIKE | {"mode": "cubic", "window": np.s_[:, 56:280]}
    resize(photo, (224, 336), mean=mean, std=std, out=batch[1].transpose(1, 2, 0), **options)
    expected = (pillow_resize(photo, "cubic", (224, 336))[:, 56:280] - mean) / std
    assert_allclose(batch[1], expected.transpose(2, 0, 1), rtol=0, atol=1e-5)
    assert not batch[0].any()
