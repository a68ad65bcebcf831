import warnings

import matrix_oracle
import numpy as np
import oracle
import pytest
from cases import REAL, noise, pick, random_conversion, random_window, relaid
from checks import assert_same_bits, largest_magnitude
from reduction_cases import assert_every_way_agrees, patches, random_geometry
from test_properties import CASES

from fastresize import Plan, resize, resize_many
from fastresize._hook import forced

MODES = ["nearest", "linear", "linear", "area", "area"]


def assert_is_mean_of_valid(result, holes, x, missing, options):
    """`holes` are the outputs that `result` marks as missing."""
    sums, outside = matrix_oracle.resize(np.where(missing, 0, x.astype(np.float64)), **options)
    weights = matrix_oracle.resize((~missing).astype(float), **options)[0]
    empty = (weights == 0) & ~outside
    assert holes[empty].all()
    mean, std, fill = options.get("mean", 0), options.get("std", 1), options.get("extrapolation_value", 0)
    values = np.clip(sums / np.where(weights, weights, 1), *options.get("clip", (None, None)))
    exact = (np.where(outside, fill, values) - mean) / std
    magnitude = (max(largest_magnitude(np.append(x[~missing], x.dtype.type(fill))), 0) + np.abs(mean).max()) / np.min(
        std
    )
    oracle.assert_close(result[~empty], exact[~empty], magnitude)
    return empty


def random_raster(rng):
    shape, options = random_geometry(rng, MODES)
    x = noise(rng, shape, pick(rng, REAL + ["float32"] * 4))
    missing = patches(rng, shape, 10) < pick(rng, [0, 1, 1, 5, 9])
    return x, missing, options


@pytest.mark.parametrize("seed", range(CASES))
def test_random_holes_in_any_layout(seed):
    rng = np.random.default_rng([35, seed])
    x, missing, options = random_raster(rng)
    if rng.random() < 0.3:
        options |= random_conversion(rng, x, options["axes"])
    if rng.random() < 0.15:
        options["clip"] = (3, 60)
    kinds = {np.dtype(each).kind for each in (x.dtype, options.get("dtype", x.dtype))}
    nodata = pick(rng, [0, 101] if kinds & set("iu") else [np.nan, np.nan, -128, -np.inf])
    missing |= x == nodata
    x[missing] = nodata
    laid = relaid(rng, x)
    result = resize(laid, nodata=nodata, **options)
    holes = np.isnan(result) if np.isnan(nodata) else result == nodata
    assert_is_mean_of_valid(result, holes, x, missing, options)
    assert_every_way_agrees(rng, laid, options | {"nodata": nodata}, result)


@pytest.mark.parametrize("seed", range(80))
def test_random_masked_arrays(seed):
    rng = np.random.default_rng([36, seed])
    x, missing, options = random_raster(rng)
    if x.dtype.kind == "V":
        x = x.astype(np.float32)
    masked = np.ma.MaskedArray(relaid(rng, x), missing)
    result = resize(masked, **options)
    assert result.dtype == x.dtype
    np.testing.assert_array_equal(result.mask, assert_is_mean_of_valid(result.data, result.mask, x, missing, options))
    window = random_window(rng, result.shape)
    plan = Plan(x.shape, x.dtype, window=window, **options)
    out = np.ma.zeros(plan.output_shape, x.dtype)
    for part in (
        plan(masked, out),
        plan(masked[plan.input_window]),
        resize_many([masked], window=window, **options)[0],
    ):
        assert_same_bits(part.data, result.data[window])
        assert_same_bits(np.ma.getmaskarray(part), result.mask[window])


@pytest.mark.parametrize("mode", ["area", "linear"])
@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "f4", "f8"])
def test_holes_are_found_as_the_first_pass_loads(dtype, mode):
    """With the bits of the separate steps, which a mirrored input takes."""
    rng = np.random.default_rng(0)
    x, missing = rng.integers(1, 200, (61, 150)).astype(dtype), rng.random((61, 150)) < 0.6
    x[missing] = 7
    for sizes in [(30, 75), (9, 20), (45, 201)]:
        options = {"sizes": sizes, "mode": mode, "antialias": mode == "linear", "nodata": 7}
        with forced() as jobs:
            actual, expected = resize(x, **options), resize(x[:, ::-1].copy()[:, ::-1], **options)
        assert [job.steps[0].startswith("weigh") for job in jobs] == [True, False]
        assert_same_bits(actual, expected)


def test_the_mean_of_the_valid_taps():
    assert resize(np.array([1, np.nan, 3, 5]), (2,), mode="area", nodata=np.nan).tolist() == [1, 4]


def test_nan_is_an_ordinary_value_under_another_nodata_or_a_mask():
    x = np.array([np.nan, 1, -9, 2, -9, -9, np.inf, -9])
    np.testing.assert_array_equal(resize(x, (4,), mode="area", nodata=-9), [np.nan, 2, -9, np.inf])
    result = resize(np.ma.masked_equal(x, -9), (4,), mode="area")
    np.testing.assert_array_equal(result.filled(), [np.nan, 2, -9, np.inf])


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_a_huge_nodata_is_told_from_its_neighbours_and_stored_exactly(dtype):
    nodata = np.iinfo(dtype).max - 1
    x = np.array([nodata, nodata, nodata, 6, nodata - 1, 0], dtype)
    assert resize(x, (3,), mode="area", nodata=nodata).tolist() == [nodata, 6, (nodata + 2) // 2]


def test_taps_of_tiny_weight_keep_their_proportions():
    x = np.array([[np.nan, 100], [200, np.nan]], np.float32)
    result = resize(x, (1, 1), box=(3e-8, 1e-8, 1 + 3e-8, 1 + 1e-8), mode="linear", nodata=np.nan)
    assert result[0, 0] == pytest.approx(175, rel=4e-6)


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float32"])
def test_a_mask_needs_no_unused_value(dtype):
    limits = np.finfo(dtype) if dtype == "float32" else np.iinfo(dtype)
    x = np.append(np.arange(256), np.array([limits.min, limits.max], dtype)).astype(dtype).repeat(2)
    masked = np.ma.MaskedArray(x, np.arange(len(x)) % 2)
    options = {"vote": True} if dtype == "int64" else {}
    assert resize(masked, (258,), mode="area", **options).tolist() == x[::2].tolist()


def test_a_mask_and_nodata_add_up_and_strings_keep_their_mask():
    x = np.ma.MaskedArray([1, 9, 9, 4, 5, 7], [0, 0, 0, 1, 0, 0], fill_value=9)
    result = resize(x, (3,), mode="area", nodata=9)
    assert (result.tolist(), result.data.tolist(), result.fill_value) == ([1, None, 6], [1, 9, 6], 9)
    assert resize(np.ma.MaskedArray(["a", "b"], [0, 1]), (4,)).tolist() == ["a", "a", None, None]


def test_masked_bool_labels_vote():
    x = np.ma.MaskedArray([True, False, False, True, True, True], [0, 1, 1, 1, 1, 1])
    assert resize(x, 2, mode="area", vote=True).tolist() == [True, None]
    assert resize(x, 2, mode="area", vote=True, out=np.ma.zeros(2, bool)).tolist() == [True, None]


def test_a_masked_batch():
    images = np.ma.masked_less(np.random.default_rng(0).random((3, 20, 20)), 0.8)
    out = np.ma.zeros((3, 10, 10))
    assert resize_many(images, (10, 10), mode="area", out=out) is out
    assert out.tolist() == resize(images, (3, 10, 10), mode="area").tolist()
    with pytest.raises(ValueError, match="item 1"):
        resize_many(images, [(10, 10), (9, 9), (10, 10)], mode="linear", out=out)
    assert out.tolist() == resize(images, (3, 10, 10), mode="area").tolist()


def test_a_masked_item_leaves_the_others_as_they_are():
    image = pytest.importorskip("PIL.Image")
    pixels = np.random.default_rng(0).integers(256, size=(50, 50, 4), dtype=np.uint8)
    items, options = (
        [np.ma.masked_less(pixels, 99), pixels, image.fromarray(pixels)],
        {"axes": (0, 1), "mode": "linear"},
    )
    out = np.ma.masked_all((3, 17, 19, 4), np.uint8)
    expected = [resize(item, (17, 19), **options).tolist() for item in items]
    assert [result.tolist() for result in resize_many(items, (17, 19), **options)] == expected
    assert resize_many(items, (17, 19), out=out, **options).tolist() == expected


@pytest.mark.parametrize("listed", [False, True])
def test_masked_dask_items_keep_their_masks(listed):
    da = pytest.importorskip("dask.array")
    images = np.ma.masked_less(np.random.default_rng(0).random((3, 20, 20)), 0.8)
    lazy = da.from_array(images, chunks=7, asarray=False)
    results = resize_many(list(lazy) if listed else lazy, (10, 10), mode="area")
    assert [result.tolist() for result in results] == resize(images, (3, 10, 10), mode="area").tolist()


@pytest.mark.parametrize("seed", range(12))
def test_area_equals_gdals_average(seed):
    rasterio = pytest.importorskip("rasterio")
    rng = np.random.default_rng([37, seed])
    shape, dtype = rng.integers(100, 400, 2).tolist(), ["float32", "float64", "int16", "uint8"][seed % 4]
    sizes = [int(n * rng.uniform(0.05, 0.95 if seed < 8 else 2.5)) for n in shape]
    x = rng.uniform(1, 250, shape).astype(dtype)
    x[patches(rng, shape, 4) == 0] = nodata = {"float32": np.nan, "uint8": 0}.get(dtype, -9999)
    profile = {"driver": "MEM", "height": shape[0], "width": shape[1], "count": 1, "dtype": dtype, "nodata": nodata}
    with warnings.catch_warnings(action="ignore"), rasterio.open("", "w+", **profile) as raster:
        raster.write(x, 1)
        theirs = raster.read(1, out_shape=tuple(sizes), resampling=rasterio.enums.Resampling.average)
    ours = resize(x, sizes, mode="area", nodata=nodata)
    # GDAL rounds halves up, and we round them to even.
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-3 if x.dtype.kind == "f" else 1)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"mode": "cubic"}, ValueError, "nodata conflicts with mode='cubic'"),
        ({"alpha_axis": 0}, ValueError, "nodata conflicts with alpha_axis"),
        ({"nodata": "none"}, TypeError, "nodata must be one real number"),
        ({"nodata": 1e39}, ValueError, "cannot be held in float32, the dtype of x"),
        ({"nodata": 10**400}, ValueError, "cannot be held in float32"),
        ({"dtype": np.uint8}, ValueError, "nodata=-1 cannot be held in uint8, the dtype of the result"),
        ({"nodata": np.nan, "dtype": int}, ValueError, "cannot be held in int64"),
        ({"x": np.zeros((4, 4), complex)}, TypeError, "nodata needs real numbers"),
        ({"x": np.ma.zeros((4, 4)), "nodata": None, "mode": "cubic"}, ValueError, "mask of x conflicts with mode"),
        ({"x": np.ma.zeros((4, 4)), "out": np.zeros((2, 2))}, TypeError, "pass a masked array as out"),
    ],
)
def test_bad_nodata(options, error, words):
    with pytest.raises(error, match=words):
        resize(**{"x": np.zeros((4, 4), np.float32), "sizes": (2, 2), "mode": "area", "nodata": -1} | options)
