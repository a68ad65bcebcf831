import inspect
import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from processes import python

import fastresize
from fastresize import Plan, resize

IMAGE = np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8)
HW = {"sizes": (8, 9), "axes": (0, 1)}
CROP = {"coordinate_transformation_mode": "tf_crop_and_resize"}


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"sizes": (224, 224)}, ValueError, r"sizes.*axes=\(0, 1\)"),
        (HW | {"mode": "bilinear"}, ValueError, "mode='bilinear'.*'nearest', 'linear', 'cubic'"),
        ({}, ValueError, "sizes and scales, not neither"),
        (HW | {"scales": (1, 1)}, ValueError, "sizes and scales, not both"),
        ({"sizes": (-1, 2, 3)}, ValueError, "sizes must not be negative"),
        ({"sizes": (0.5, 0.5, 1)}, TypeError, "sizes.*scales="),
        ({"sizes": "big"}, TypeError, "sizes takes integers"),
        ({"sizes": (2**40, 2**40, 3)}, ValueError, "too large"),
        ({"scales": (1e30, 1, 1)}, ValueError, "too large"),
        *[({"scales": (bad, 1, 1)}, ValueError, "scales must be") for bad in (0, -1, np.nan, np.inf)],
        (HW | {"axes": (0, -3)}, ValueError, "axes.*repeats"),
        (HW | {"axes": (0, 3)}, ValueError, "axes.*out of range"),
        (HW | {"axes": (0,)}, ValueError, "sizes has 2 values, but axes"),
        (HW | CROP | {"roi": (0, 1)}, ValueError, "roi has 2 values"),
        (HW | CROP | {"roi": (0, 0, 1, np.nan)}, ValueError, "roi must be finite"),
        (HW | {"cubic_coeff_a": np.inf}, ValueError, "cubic_coeff_a must be finite"),
        (HW | {"antialias": True}, ValueError, "antialias.*mode='linear'"),
        (HW | {"exclude_outside": 2}, ValueError, "exclude_outside must be"),
        (HW | {"nearest_mode": "round"}, ValueError, "nearest_mode"),
        (HW | {"keep_aspect_ratio_policy": "fit"}, ValueError, "keep_aspect_ratio_policy"),
        (HW | CROP | {"extrapolation_value": np.nan}, ValueError, "extrapolation_value is NaN"),
        (HW | {"extrapolation_value": "grey"}, TypeError, "extrapolation_value"),
        (HW | {"threads": 0}, ValueError, "threads"),
        (HW | {"window": np.s_[::2]}, ValueError, "window.*step 1"),
        (HW | {"window": np.s_[1, :]}, TypeError, "window must be slices"),
        (HW | {"window": np.s_[:, :, :, :]}, ValueError, "window has more slices"),
        (HW | {"dtype": "real"}, TypeError, "dtype='real'"),
        (HW | {"mean": np.ones((8, 1, 1))}, ValueError, "mean.*not resized"),
        (HW | {"std": (1, 0, 1)}, ValueError, "std must be finite and not zero"),
        (HW | {"like": "scipy"}, ValueError, "like='scipy'"),
        (HW | {"like": "pillow", "mode": "linear", "antialias": False}, ValueError, "antialias=False conflicts"),
        (HW | {"like": "pillow", "mode": "cubic", "cubic_coeff_a": -0.75}, ValueError, "cubic_coeff_a.*conflicts"),
        (HW | {"like": "opencv", "mode": "linear", "antialias": 1}, ValueError, "antialias=1 conflicts"),
        (HW | {"like": "torch", "coordinate_transformation_mode": "half_pixel"}, ValueError, "conflicts"),
    ],
)
def test_bad_arguments_are_named_and_nothing_is_written(options, error, words):
    out = np.full((8, 9, 3), 77, np.uint8)
    with pytest.raises(error, match=words):
        resize(IMAGE, out=out, **options)
    assert (out == 77).all()
    with pytest.raises(error, match=words):
        Plan(IMAGE.shape, IMAGE.dtype, **options)


@pytest.mark.parametrize(
    ("x", "options", "error", "words"),
    [
        (np.ma.masked_all(3), {}, TypeError, "masked"),
        (np.float32(1), {}, ValueError, "at least one axis"),
        (np.zeros(0), {}, ValueError, "empty input"),
        *[(np.zeros(3, dtype), {"mode": "linear"}, TypeError, "mode='nearest'") for dtype in (bool, "U2", object)],
        (np.zeros(3, complex), {"dtype": np.float32}, TypeError, "complex128 into float32"),
        (np.zeros(3), {"out": np.zeros(5)}, ValueError, r"out has shape \(5,\)"),
        (np.zeros(3), {"out": np.broadcast_to(0.0, 4)}, ValueError, "read-only"),
        (np.zeros(3), {"out": [0] * 4}, TypeError, "out must be"),
        (np.zeros(3), {"out": np.zeros(4), "dtype": np.float32}, TypeError, "out has dtype float64"),
    ],
)
def test_bad_arrays(x, options, error, words):
    with pytest.raises(error, match=words):
        resize(x, 4, **options)


def test_defaults_are_onnx_defaults():
    defaults = {name: each.default for name, each in inspect.signature(resize).parameters.items()}
    assert (defaults["coordinate_transformation_mode"], defaults["nearest_mode"]) == (
        "half_pixel",
        "round_prefer_floor",
    )
    assert (defaults["cubic_coeff_a"], defaults["exclude_outside"], defaults["antialias"]) == (-0.75, False, False)


@pytest.mark.parametrize("form", [list, tuple, np.array, lambda values: np.array(values, np.int32)[::-1][::-1]])
def test_lists_tuples_and_arrays_mean_the_same(form):
    expected = resize(IMAGE, (40, 60, 3), mode="linear")
    assert_array_equal(resize(IMAGE, form([60, 40]), axes=form([-2, 0]), mode=b"linear", antialias=0), expected)
    assert_array_equal(resize(IMAGE, scales=form([2, 2]), axes=range(2), mode="linear"), expected)


def test_the_cache_tells_equal_numbers_apart():
    x = np.arange(10.0)
    assert [len(resize(x, scales=scale)) for scale in (0.7, np.float32(0.7), 0.7)] == [7, 6, 7]
    signs = [np.signbit(resize(x, 2, roi=[0, 2], extrapolation_value=zero, **CROP)[1]) for zero in (0.0, -0.0)]
    assert signs == [False, True]
    sizes = [4]
    resize(x, sizes)
    sizes[0] = 5
    assert len(resize(x, sizes)) == 5


def test_a_plan_serves_any_layout_and_survives_pickling():
    options = HW | {"mode": "cubic", "like": "pillow", "mean": [1, 2, 3], "dtype": np.float32}
    stored = pickle.dumps(Plan(IMAGE.shape, IMAGE.dtype, **options))
    assert b"fastresize._" not in stored  # private names may change
    plan = pickle.loads(stored)
    assert (plan.output_shape, plan.output_dtype) == ((8, 9, 3), np.float32)
    for x in (IMAGE, IMAGE[::-1], np.asfortranarray(IMAGE)):
        assert_array_equal(plan(x), resize(x, **options))


def test_a_plan_refuses_other_inputs():
    plan = Plan(shape=IMAGE.shape, dtype=np.uint8, **HW)
    with pytest.raises(ValueError, match="x has shape"):
        plan(IMAGE[:5])
    with pytest.raises(TypeError, match="x has dtype"):
        plan(IMAGE.astype(np.int8))
    with pytest.raises(TypeError, match="no option 'size'"):
        Plan(IMAGE.shape, np.uint8, size=3)


@pytest.mark.parametrize("options", [{}, {"mode": "cubic", "antialias": 1}, CROP | {"roi": (1.2, 0, 0.1, 0.9)}])
def test_weights_reproduce_the_resize(options):
    x = y = IMAGE.astype(np.float64)
    plan = Plan(x.shape, x.dtype, **HW, **options)
    for axis in range(3):
        indices, weights = plan.weights(axis)
        y = np.moveaxis(np.einsum("it,it...->i...", weights, np.moveaxis(y, axis, 0)[indices]), 0, axis)
    assert_allclose(y, plan(x), atol=1e-11)


def test_the_input_window_is_tight():
    assert (
        Plan((100, 100), np.uint8, (50, 200), mode="linear", window=np.s_[10:20, :3]).input_window == np.s_[20:40, 0:2]
    )


@pytest.mark.parametrize("axes", [(0, 1), (1, 2)])
def test_a_flat_mean_finds_the_channels(axes):
    x = np.ones((3, 3, 3), np.uint8)
    result = resize(x, (3, 5), axes=axes, mean=[1, 2, 3], std=2, dtype=np.float32)
    assert_array_equal(result.mean(axis=axes), [0, -0.5, -1])


def test_show_config(capsys):
    fastresize.show_config()
    report = capsys.readouterr().out
    assert all(word in report for word in (fastresize.__version__, "instruction set: ", "OpenMP: ", "threads: "))
    assert f"instruction set: {os.environ.get('FASTRESIZE_ISA', '')}" in report


def test_importing_loads_no_optional_package():
    python("import sys, fastresize; assert not {'onnx', 'torch', 'dask', 'ml_dtypes', 'PIL'} & sys.modules.keys()")
