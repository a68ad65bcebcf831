"""Agreement with PyTorch, to the tolerances in docs/migrating.md."""

import numpy as np
import pytest
from cases import noise, pick
from libraries import PHOTO_SIZES, interpolate, random_scales, random_sides
from numpy.testing import assert_allclose, assert_array_equal

from fastresize import Plan, resize

PLAIN = [("linear", False), ("cubic", False)]
FILTERS = [*PLAIN, ("linear", True), ("cubic", True), ("lanczos", True)]
TOLERANCES = {"uint8": 0, "float32": 2e-3, "float64": 1e-9}


def one_axis(x, axis, sizing):
    """The sizing of the height (0) or the width (1) alone, for an image that has it last."""
    if "scales" in sizing:
        return {"scales": (1, sizing["scales"][axis])}
    return {"sizes": (x.shape[2] if axis else 1, sizing["sizes"][axis])}


def assert_like_torch(x, mode, antialias=False, corners=False, **sizing):
    options = {"coordinate_transformation_mode": "align_corners"} if corners else {}
    ours = resize(x, axes=range(2, x.ndim), mode=mode, antialias=antialias, like="torch", **options, **sizing)
    theirs_options = {"antialias": antialias, "align_corners": corners or None}
    theirs = interpolate(x, mode, **sizing, **theirs_options)
    assert ours.shape == theirs.shape
    separable = mode != "nearest" and (antialias or x.dtype == np.uint8)
    if (
        separable and theirs.shape[-1] == 1 < theirs.shape[-2]
    ):  # torch may then repeat the first row, but not one axis at a time
        across = interpolate(x, mode, **one_axis(x, 1, sizing), **theirs_options).swapaxes(2, 3)
        theirs = interpolate(across, mode, **one_axis(x, 0, sizing), **theirs_options).swapaxes(2, 3)
    tolerance = 0 if mode == "nearest" else TOLERANCES[x.dtype.name]
    assert_allclose(ours, theirs.astype(np.float64), rtol=0, atol=tolerance, err_msg=f"{x.shape} {sizing}")


def random_tensor(rng, dims, dtype):
    """Channels first or last in memory, with few channels or many: torch has kernels for each."""
    lengths = random_sides(rng, dims, [2000, 200, 25][dims - 1])
    x = noise(rng, (pick(rng, [1, 2]), *lengths, pick(rng, [1, 3, 4, 5])), np.uint8).astype(dtype)
    x = np.moveaxis(x, -1, 1)
    return x if rng.random() < 0.5 else np.ascontiguousarray(x)


def random_sizing(rng, x):
    if rng.random() < 0.5:
        return {"scales": random_scales(rng, x.shape[2:])}
    return {"sizes": random_sides(rng, x.ndim - 2, [2000, 300, 40][x.ndim - 3])}


@pytest.mark.parametrize("sizes", PHOTO_SIZES)
@pytest.mark.parametrize(("mode", "antialias"), FILTERS)
@pytest.mark.parametrize("dtype", list(TOLERANCES))
def test_a_photo(photo, sizes, mode, antialias, dtype):
    assert_like_torch(photo.transpose(2, 0, 1)[None].astype(dtype), mode, antialias, sizes=sizes)


@pytest.mark.parametrize("sizes", PHOTO_SIZES)
def test_area_on_a_photo(photo, sizes):
    x, options = photo.transpose(2, 0, 1)[None], {"axes": (2, 3), "mode": "area", "like": "torch"}
    floats = x.astype(np.float32)
    assert_allclose(resize(floats, sizes, **options), interpolate(floats, "area", sizes), rtol=0, atol=0.02)
    assert_allclose(resize(x, sizes, **options), interpolate(x.astype(np.float64), "area", sizes), rtol=0, atol=0.625)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("dtype", list(TOLERANCES))
def test_images(seed, dtype):
    rng = np.random.default_rng(seed)
    for mode, antialias in FILTERS:
        x = random_tensor(rng, 2, dtype)
        assert_like_torch(x, mode, antialias, mode != "lanczos" and rng.random() < 0.3, **random_sizing(rng, x))


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("dims", [1, 2, 3])
def test_one_to_three_axes(seed, dims):
    rng = np.random.default_rng(seed)
    for dtype in TOLERANCES:
        for mode in ["nearest"] if dtype == "uint8" else ["nearest", "linear", "area"]:
            x = random_tensor(rng, dims, dtype)
            corners = mode == "linear" and rng.random() < 0.3
            if mode != "area" or dtype == "float64":  # it adds up a large area in float32
                assert_like_torch(x, mode, corners=corners, **random_sizing(rng, x))


@pytest.mark.parametrize(("mode", "antialias"), FILTERS)
def test_bytes_where_weights_are_ties_or_near_a_power_of_two(mode, antialias):
    x = noise(np.random.default_rng(1), (1, 1, 200, 700), np.uint8)
    pairs = [(length, size) for length in range(3, 120, 2) for size in (48, 80, 96, 224)]
    for length, size in pairs + [(length, length - 1) for length in range(150, 700, 9)]:
        assert_like_torch(x[..., :length], mode, antialias, sizes=(200, size))


@pytest.mark.parametrize(
    ("x", "mode", "scale", "expected"),
    [
        ([0, 1, 2, 3, 4], "area", 0.5, [1, 3]),
        ([0, 10, 20], "linear", 1.1, [0, 10, 20]),
        ([0, 1, 2, 3], "nearest", 2.1, [0, 0, 0, 1, 1, 2, 2, 3]),
        ([[0, 1, 2, 3]], "nearest", (1, 2.1), [[0, 0, 1, 1, 2, 2, 3, 3]]),
    ],
)
def test_scales_without_a_batch(x, mode, scale, expected):
    x = np.array(x, np.float32)
    assert_array_equal(interpolate(x[None, None], mode, scales=scale)[0, 0], expected)
    assert_allclose(resize(x, scales=scale, mode=mode, like="torch"), expected, rtol=1e-6)


@pytest.mark.parametrize("channels", [3, 4])
def test_nearest_follows_the_layout_however_the_axes_are_named(channels):
    hwc = noise(np.random.default_rng(0), (50, 40, channels), np.float32)
    x, scales = hwc.transpose(2, 0, 1)[None], (2.01, 2.01)
    theirs = interpolate(x, "nearest", scales=scales)
    assert np.array_equal(theirs, interpolate(x.copy(), "nearest", scales=scales)) == (channels == 3)
    assert_array_equal(resize(x, scales=(1, 1, *scales), like="torch"), theirs)
    assert_array_equal(resize(x[0], scales=scales, axes=(1, 2), like="torch"), theirs[0])
    assert_array_equal(resize(hwc, scales=scales, axes=(0, 1), like="torch"), theirs[0].transpose(1, 2, 0))
    assert_array_equal(Plan(x.shape, x.dtype, scales=scales, axes=(2, 3), like="torch")(x), theirs)


def test_bytes_are_rounded_before_they_are_normalised(photo):
    x, options = photo.transpose(2, 0, 1)[None], {"mode": "cubic", "antialias": True}
    ours = resize(x, 224, axes=(2, 3), like="torch", mean=127.5, std=127.5, **options)
    assert_allclose(ours, interpolate(x, sizes=(224, 224), **options) / 127.5 - 1, rtol=0, atol=1e-6)


@pytest.mark.parametrize("mode", ["nearest", "area", "lanczos"])
def test_align_corners_is_refused_where_torch_refuses_it(mode):
    with pytest.raises(ValueError, match="conflicts with like='torch'"):
        resize(np.ones(4), 2, mode=mode, like="torch", coordinate_transformation_mode="align_corners")
