"""The worked examples of docs/semantics.md, and the corners around them."""

from fractions import Fraction

import ml_dtypes
import numpy as np
import oracle
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastresize import Plan, output_shape, resize

FLOOR = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
CORNERS = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
CROP = {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize"}
ONE_TO_FOUR = np.arange(1.0, 5.0)


@pytest.mark.parametrize(
    ("x", "options", "expected"),
    [
        (np.arange(10), {"scales": np.float32(0.6), **FLOOR}, [0, 1, 3, 5, 6, 8]),
        (np.arange(14), {"sizes": 2, **FLOOR}, [0, 7]),
        (ONE_TO_FOUR, {"scales": 0.6, **CORNERS}, [1, 4]),
        (ONE_TO_FOUR, {"sizes": 4, "roi": [0, 0.5], **CROP}, [1, 1.5, 2, 2.5]),
        (ONE_TO_FOUR, {"sizes": 4, "roi": [1, 0], **CROP}, [4, 3, 2, 1]),
        (ONE_TO_FOUR, {"sizes": 2, **CROP}, [1, 4]),
        (ONE_TO_FOUR, {"sizes": 4, "roi": [0, 1], "mode": "linear"}, [1, 2, 3, 4]),
        (ONE_TO_FOUR, {"sizes": 2, "scales": [], "roi": [], **CROP}, [1, 4]),
        (ONE_TO_FOUR, {"sizes": 2, "mode": "linear", "coordinate_transformation_mode": "tf_half_pixel_for_nn"}, [2, 4]),
        (ONE_TO_FOUR, {"scales": 1.2, "mode": "linear"}, [1, 1.75, 31 / 12, 41 / 12]),
        (np.arange(6.0), {"sizes": 2, "mode": "linear", "antialias": 1}, [10 / 9, 35 / 9]),
        (np.arange(6.0), {"sizes": 2, "mode": "linear", "antialias": 1, "exclude_outside": 1}, [1.25, 3.75]),
        (np.arange(5.0), {"sizes": 2, "mode": "area"}, [0.8, 3.2]),
        (np.array([1, np.nan, 3, 4]), {"sizes": 7, **CORNERS}, [1, np.nan, np.nan, np.nan, 3, 3.5, 4]),
        (np.array([1, np.inf]), {"sizes": 3, **CORNERS}, [1, np.inf, np.inf]),
        (np.array([0, 255], np.uint8), {"sizes": 4, "mode": "linear"}, [0, 64, 191, 255]),
    ],
)
def test_example(x, options, expected):
    assert_allclose(resize(x, **options), expected, rtol=1e-14)


def test_an_output_on_a_sample_is_that_sample():
    assert resize(np.arange(7), 17, mode="linear")[8] == 3
    assert resize(np.arange(7.0), 17, mode="linear")[8] == 3


@pytest.mark.parametrize(
    ("length", "scale", "size"),
    [(10, np.float32(0.7), 6), (10, 0.7, 7), (706, 224 / 706, 224), (100, 0.29, 29), (9, Fraction(1, 3), 3)],
)
def test_size_from_a_scale(length, scale, size):
    assert output_shape((length,), scales=scale) == (size,)
    assert resize(np.zeros(length), scales=[scale]).shape == (size,)


def test_roi_leaves_the_size_alone():
    assert resize(np.zeros(8), scales=2, roi=[0, 0.5], **CROP).shape == (16,)


def test_aspect_policy_rounds_halves_up_and_ignores_scales():
    assert output_shape((6, 15), (25, 1000), keep_aspect_ratio_policy="not_larger") == (25, 63)
    assert output_shape((6, 15), (25, 1000), keep_aspect_ratio_policy="not_smaller") == (400, 1000)
    assert output_shape((6, 15), scales=(2, 3), keep_aspect_ratio_policy="not_larger") == (12, 45)


@pytest.mark.parametrize("start", [0.1, 0.123456789012345, 1e-300])
def test_the_last_sample_is_inside_whatever_the_start(start):
    assert resize(np.arange(50.0), 1001, roi=[start, 1], extrapolation_value=-1, **CROP)[-1] == 49


def test_a_roi_far_outside_extrapolates():
    assert_array_equal(resize(ONE_TO_FOUR, 3, roi=[-1e300, 1e300], extrapolation_value=9, **CROP), [9, 1, 9])


@pytest.mark.parametrize(("shape", "sizes"), [((3, 4), (0, 5)), ((0, 4), (0, 9)), ((0, 4), (5, 0))])
@pytest.mark.parametrize("mode", ["nearest", "cubic"])
def test_empty_output(shape, sizes, mode):
    assert resize(np.zeros(shape), sizes, mode=mode).shape == sizes


@pytest.mark.parametrize("size", [2_646_000, 2_646_001])
def test_positions_do_not_drift_on_a_long_axis(size):
    length = 2_880_000
    exact = ((2 * np.arange(size) + 1) * length - size) / (2 * size)
    assert_allclose(resize(np.arange(length, dtype=np.float64), size, mode="linear"), exact, rtol=0, atol=1e-8)
    nearest = resize(np.arange(length, dtype=np.int32), size, **FLOOR)
    assert_array_equal(nearest, np.arange(size) * length // size)


def test_positions_are_exact_on_an_axis_too_long_to_hold():
    length, size = 2**40 + 1, 2**41 - 1
    plan = Plan((length,), np.uint8, size, window=np.s_[-3:], **FLOOR)
    assert plan.weights(0)[0].ravel().tolist() == [i * length // size for i in range(size - 3, size)]


@pytest.mark.parametrize(
    "x",
    [
        np.array([2**63 - 1, 2**53 + 1]),
        np.array([0x7FA00001, 0xFFC12345], np.uint32).view(np.float32),
        np.array([-0.0, 1.5], ml_dtypes.bfloat16),
        np.array([1, 2], ml_dtypes.float8_e4m3fn),
        np.array([1 + 2j, 3j]),
        np.array([True, False]),
        np.array(["naïve", ""]),
        np.array([(1, 2.5), (3, 4.5)], "i2, f8"),
    ],
    ids=lambda x: x.dtype.name,
)
def test_nearest_copies_bits(x):
    assert resize(x, 4).tobytes() == x.repeat(2).tobytes()


@pytest.mark.parametrize("dtype", [object, np.dtypes.StringDType()])
def test_nearest_copies_items_that_own_memory(dtype):
    x = np.array([["a", "b" * 99]], dtype)
    assert resize(x, (2, 4)).tolist() == [["a", "a", "b" * 99, "b" * 99]] * 2


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int16", "int32", "uint32", "int64", "uint64"])
def test_overshoot_saturates_once_at_the_end(dtype):
    limits = np.iinfo(dtype)
    x = np.array([limits.min, limits.max], dtype)[np.indices((8, 8)).sum(axis=0) // 2 % 2]
    exact, _ = oracle.resize(x, (19, 21), mode="cubic")
    assert exact.max() > limits.max
    oracle.assert_close(resize(x, (19, 21), mode="cubic"), exact, float(limits.max))


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_16_bit_floats_are_float32_rounded_once(dtype):
    x = np.arange(2**16, dtype=np.uint16).view(dtype)
    with np.errstate(all="ignore"):
        expected = resize(x.astype(np.float32), scales=2, mode="linear").astype(dtype)
        assert_array_equal(resize(x, scales=2, mode="linear").astype(np.float32), expected.astype(np.float32))


@pytest.mark.parametrize("mode", ["linear", "cubic", "area"])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_thousands_of_taps_keep_the_bound(mode, dtype):
    x = np.random.default_rng(0).uniform(254, 255.9, (2500, 70)).astype(dtype) * (257 if dtype == "uint16" else 1)
    options = {"sizes": (2, 3), "mode": mode, "antialias": 1}
    oracle.assert_close(resize(x, **options), oracle.resize(x, **options)[0], float(x.max()))


@pytest.mark.parametrize(
    ("dtype", "value", "stored"),
    [
        *[("uint8", 2.7, 3), ("uint8", 300, 255), ("uint8", -1, 0), ("uint8", 2.5, 2), ("int8", -np.inf, -128)],
        *[("int64", 2**62 + 1, 2**62 + 1), ("float64", 0.1, 0.1), ("float32", np.nan, np.nan), ("complex64", 2j, 2j)],
    ],
)
def test_extrapolation_value(dtype, value, stored):
    assert_array_equal(resize(np.ones(4, dtype), 2, roi=[0, 2], extrapolation_value=value, **CROP), [1, stored])


def test_huge_floats_saturate_in_an_integer_result():
    x = np.array([1e30, 1e30, -1e30, -1e30], np.float32).repeat(40)
    for mode in ("nearest", "linear"):
        assert_array_equal(
            resize(x[:, None].repeat(70, 1), 4, axes=0, mode=mode, dtype=np.uint8)[:, 0], [255, 255, 0, 0]
        )


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0), (0, 2, 1)])
def test_the_result_is_new_and_native_and_keeps_the_memory_order(order):
    x = np.ones((4, 5, 6), ">f4").transpose(order)
    for sizes in ((7, 8, 9), x.shape):
        result = resize(x, sizes, mode="linear")
        assert result.dtype.isnative
        assert result.flags.owndata
        assert_array_equal(np.argsort(result.strides), np.argsort(x.strides))


def test_broadcast_and_memory_mapped_input(tmp_path):
    row = np.arange(50, dtype=np.float32)
    wide = np.broadcast_to(row, (30, 50))
    np.save(tmp_path / "x.npy", wide)
    expected = np.broadcast_to(resize(row, 77, mode="cubic"), (41, 77))
    for x in (wide, np.load(tmp_path / "x.npy", mmap_mode="r")):
        result = resize(x, (41, 77), mode="cubic")
        assert result.flags.c_contiguous
        assert_allclose(result, expected, atol=2e-4)


def test_rank_64():
    x = np.arange(6.0).reshape(2, *[1] * 62, 3)
    assert_array_equal(
        resize(x, (4, 5), axes=(0, -1), mode="cubic").squeeze(), resize(x.squeeze(), (4, 5), mode="cubic")
    )


def test_out_may_overlap_the_input():
    memory = np.random.default_rng(0).random((300, 300))
    expected = resize(memory[:100, :100].copy(), (300, 300), mode="cubic")
    assert_array_equal(resize(memory[:100, :100], (300, 300), mode="cubic", out=memory), expected)
