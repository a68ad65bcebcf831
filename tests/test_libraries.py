"""What holds for every `like=`, and the other equivalents in docs/migrating.md."""

import itertools

import numpy as np
import pytest
from cases import noise, pick, random_window, relaid
from libraries import HW, MODES, PILLOW, RESIZERS, random_scales, random_sides
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import transform

import fastresize.dask
from fastresize import Plan, output_shape, resize

SAMPLERS = [
    *[(like, "nearest", "float32") for like in RESIZERS],
    (PILLOW, "nearest", "uint16"),
    ("torch", "nearest", "float64"),
    (PILLOW, "area", "uint8"),
]


def assert_same_samples(like, mode, dtype, pairs):
    for length, size in pairs:
        # Neighbours differ by much, so that a box with one sample more or less has another mean.
        x = (np.arange(length) * 101 % 251).astype(dtype).reshape(1, -1, 1)
        ours = resize(x, (1, size), mode=mode, like=like, **HW)
        assert np.array_equal(ours, RESIZERS[like](x, mode, (1, size))), f"{length} to {size}"


@pytest.mark.parametrize(("like", "mode", "dtype"), SAMPLERS)
def test_the_same_samples_on_some_size_pairs(like, mode, dtype):
    pairs = np.random.default_rng(0).integers(1, 601, (2000, 2)).tolist()
    assert_same_samples(like, mode, dtype, [(256, 384), (14, 18), (26, 22), *pairs])


@pytest.mark.slow
@pytest.mark.parametrize(("like", "mode", "dtype"), SAMPLERS)
def test_the_same_samples_on_all_size_pairs(like, mode, dtype):
    assert_same_samples(like, mode, dtype, itertools.product(range(1, 601), repeat=2))


@pytest.mark.parametrize("like", list(RESIZERS))
@pytest.mark.parametrize(("length", "size"), [(2_880_000, 2_646_000), (999_999, 1_500_001), (2**24 + 3, 1001)])
def test_nearest_drifts_with_the_library_on_a_long_axis(like, length, size):
    x = np.random.default_rng(0).integers(256, size=(1, length, 1), dtype=np.uint8)
    options, theirs = HW | {"mode": "nearest", "like": like}, RESIZERS[like](x, "nearest", (1, size))
    assert_array_equal(resize(x, (1, size), **options), theirs)
    assert_array_equal(resize(x, (1, size), window=np.s_[:, -900:], **options), theirs[:, -900:])


@pytest.mark.parametrize("like", list(RESIZERS))
@pytest.mark.parametrize("mode", ["nearest", "cubic"])
@pytest.mark.parametrize(
    ("policy", "sizes", "expected"),
    [("not_larger", (50, 50), (10, 50)), ("not_smaller", (9, 9), (9, 44)), ("not_larger", (2, 2), (1, 2))],
)
def test_a_policy_only_chooses_the_shape(like, mode, policy, sizes, expected):
    x = noise(np.random.default_rng(0), (37, 181, 3), np.uint8)
    options = HW | {"like": like, "keep_aspect_ratio_policy": policy}
    assert output_shape(x.shape, sizes, **options) == (*expected, 3)
    ours = resize(x, sizes, mode=mode, **options)
    assert_allclose(ours, RESIZERS[like](x, mode, expected).astype(int), rtol=0, atol=like == "opencv")


@pytest.mark.parametrize(("like", "expected"), [(None, (7, 171)), ("torch", (7, 170)), ("opencv", (8, 171))])
def test_output_shape_follows_the_library(like, expected):
    assert output_shape((15, 300), scales=(0.5, 0.57), like=like) == expected


@pytest.mark.parametrize("seed", range(200))
def test_windows_plans_chunks_and_layouts_give_the_same_bits(seed):
    rng = np.random.default_rng(seed)
    x = noise(rng, (*random_sides(rng, 2, 200), seed % 3 + 1), pick(rng, [np.uint8, np.uint8, np.uint16, np.float32]))
    options = HW | {"like": pick(rng, ["pillow", "pillow12", "torch", "torch", "opencv"]), "mode": pick(rng, MODES)}
    options |= {"sizes": random_sides(rng, 2, 200)} if seed % 2 else {"scales": random_scales(rng, x.shape[:2])}
    if options["like"] == "torch" and options["mode"] in ("linear", "cubic"):
        transformation = pick(rng, ["half_pixel", "align_corners"])
        options |= {"antialias": rng.random() < 0.5, "coordinate_transformation_mode": transformation}
    whole = resize(x, **options)
    window = random_window(rng, whole.shape)
    plan = Plan(x.shape, x.dtype, window=window, **options)
    assert_array_equal(plan(x), whole[window])
    assert_array_equal(plan(x[plan.input_window]), whole[window])
    assert_array_equal(fastresize.dask.resize(x, chunks=(90, 70, 2), **options).compute(scheduler="sync"), whole)
    if options["mode"] == "nearest" or (
        x.dtype == np.uint8 and options["like"] != "opencv" and options["mode"] != "area"
    ):
        assert_array_equal(resize(relaid(rng, x), **options), whole)


def test_the_equivalents_given_for_scipy_and_scikit_image(photo):
    x, sizes = photo[..., 0].astype(np.float64), (280, 780)
    corners = resize(x, sizes, mode="linear", coordinate_transformation_mode="align_corners")
    assert_allclose(corners, ndimage.zoom(x, (0.7, 1.3), order=1, mode="nearest"), atol=1e-9)
    plain = resize(photo[..., 0], sizes, mode="linear", dtype=float)
    assert_allclose(plain, ndimage.zoom(x, (0.7, 1.3), order=1, grid_mode=True, mode="nearest"), atol=1e-9)
    assert_allclose(plain, transform.resize(x, sizes, mode="edge", anti_aliasing=False, preserve_range=True), atol=1e-9)
