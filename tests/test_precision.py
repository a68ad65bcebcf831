"""The rules of recipe.pyx and taps.pyx, on the data that is worst for each."""

import itertools

import numpy as np
import pytest
from cases import FILTERS, REAL, log_uniform, noise, pick, random_window, relaid
from checks import assert_matches_matrices, assert_same_bits
from numpy.testing import assert_array_equal

from fastresize import Plan, resize
from fastresize._hook import forced

INTEGERS = [name for name in REAL if "int" in name]
FLOATS = [name for name in REAL if "float" in name]
SIZES = [
    *[((480, 640), (224, 224)), ((37, 53), (101, 149)), ((1164,), (6,)), ((2111, 90), (3, 131))],
    *[((30, 41, 52), (17, 50, 23)), ((3, 30011), (2, 2)), ((30011, 3), (1, 4))],
]


@pytest.mark.parametrize("mode", ["nearest", *FILTERS])
@pytest.mark.parametrize("dtype", [*FLOATS, "complex64"])
def test_ones_stay_ones(dtype, mode):
    for (shape, sizes), antialias, exclude in itertools.product(SIZES, {0, mode != "nearest"}, (0, 1)):
        result = resize(np.ones(shape, dtype), sizes, mode=mode, antialias=antialias, exclude_outside=exclude)
        assert (result == 1).all(), (shape, antialias, exclude)


@pytest.mark.parametrize("mode", ["linear", "area"])
@pytest.mark.parametrize("dtype", FLOATS)
def test_zero_to_one_stays_within_zero_to_one(dtype, mode):
    rng = np.random.default_rng(0)
    for (shape, sizes), rare in itertools.product(SIZES, (0.001, 0.999)):
        x = np.where(rng.random(shape) < rare, rng.random(shape), 1 - 2.0**-24 * rng.integers(2, size=shape))
        for each in (x, 1 - x):
            result = resize(each.astype(dtype), sizes, mode=mode, antialias=1)
            assert 0 <= result.min() <= result.max() <= 1


@pytest.mark.parametrize("mode", FILTERS)
@pytest.mark.parametrize(("dtype", "bound"), [("f4", 4e-6), ("f8", 1e-13), ("u1", 0), ("i1", 0), ("u2", 0), ("i4", 0)])
def test_constants_keep_the_bound_at_any_tap_count(dtype, bound, mode):
    """A constant rounds the same way at every tap, so its errors add up instead of cancelling."""
    rng = np.random.default_rng(0)
    values = noise(rng, (24, 1, 1), dtype)
    values[0] = 33005 if bound else values[0]
    for length in [1164, *(int(log_uniform(rng, 4, 60000)) for _ in range(14))]:
        for shape, sizes in [((length, 1), (6, 1)), ((3, length), (5, 1)), ((length, 2), (2, 3))]:
            x = np.broadcast_to(values, (len(values), *shape)).copy()
            result = resize(x, sizes, axes=(1, 2), mode=mode, antialias=1)
            assert (np.abs(result.astype("f8") - values) <= bound * np.abs(values.astype("f8"))).all(), shape


@pytest.mark.parametrize("taps", [60, 119, 300, 1000, 4000, 8000])
@pytest.mark.parametrize("dtype", ["f4", "u2", "i2", "u1"])
def test_a_long_area_filter_keeps_the_bound_on_nearly_constant_data(dtype, taps):
    rng = np.random.default_rng(taps)
    top = np.iinfo(dtype).max if dtype != "f4" else 65535
    levels, shares = rng.integers(top // 2, top, 64), rng.uniform(0.25, 0.75, 64)
    x = (levels + (np.arange(2 * taps)[:, None] % taps < shares * taps)).astype(dtype)
    for each, axis in ((x, 0), (x.T.copy(), 1)):
        options = {"sizes": [2], "axes": [axis], "mode": "area"}
        assert_matches_matrices(resize(each, **options), each, options)


@pytest.mark.parametrize("a", [-30, -300, 100])
@pytest.mark.parametrize(("dtype", "level", "ripple"), [("f4", 0.7, 1e-6), ("u2", 40001, 1.02), ("u1", 131, 1.002)])
def test_large_weights_that_cancel_keep_the_bound(dtype, level, ripple, a):
    x = (level + ripple * np.random.default_rng(0).random((60, 90))).astype(dtype)
    options = {"sizes": (101, 149), "mode": "cubic", "cubic_coeff_a": a}
    assert_matches_matrices(resize(x, **options), x, options)


@pytest.mark.parametrize("mode", ["linear", "cubic"])
@pytest.mark.parametrize(
    ("source", "level", "target", "std"),
    [
        *[("u1", 200, "u1", 1 / 50), ("i1", -100, "i1", 1 / 50), ("u1", 250, "i2", 1 / 20000)],
        *[("u2", 60000, "i2", 1 / 4000), ("u2", 60000, "u1", 1 / 100), ("f4", 60000, "u2", 1 / 4000)],
    ],
)
def test_normalizing_to_integers_magnifies_no_error(source, level, target, std, mode):
    x = (level + np.random.default_rng(0).integers(3, size=(60, 90))).astype(source)
    options = {"sizes": (101, 149), "mode": mode, "mean": level, "std": std, "dtype": target}
    assert_matches_matrices(resize(x, **options), x, options)


def against_the_weights(rng, length, size, options):
    """Lines of bytes that are bright just where the middle output's weights round up, or down, to some width."""
    indices, weights = (table[size // 2] for table in Plan(length, "u1", size, **options).weights(0))
    lines = np.zeros((6, 2, 8, length), "u1")
    for at, bits in enumerate(range(13, 19)):
        errors = np.diff(np.rint(np.cumsum(weights) * 2**bits), prepend=0) - weights * 2**bits
        lines[at][..., indices] = 255 * np.array([errors > 0, errors < 0])[:, None]
    lines = lines.reshape(-1, length)
    for line in lines:  # moves the exact result about, between two levels
        line[rng.choice(indices, 3)] = rng.integers(256, size=3)
    return lines


@pytest.mark.parametrize("mode", FILTERS)
@pytest.mark.parametrize("step", [1.37, 3.3, 9.7, 21.3, 47.3, 83.7, 151.3, 251.3, 396.0, 601.7, 1511.3])
def test_integer_weights_keep_the_bound_on_data_built_against_them(step, mode):
    options = {"mode": mode, "antialias": 1}
    lines = against_the_weights(np.random.default_rng(0), round(7 * step), 7, options)
    across = np.repeat(lines[:, None], 3, axis=1)
    for (x, sizes), place in itertools.product([(across, (4, 7)), (across.swapaxes(1, 2).copy(), (7, 4))], (0, 1)):
        with forced(inner_place=place):
            result = resize(x, sizes, axes=(1, 2), **options)
        assert_matches_matrices(result, x, options | {"sizes": sizes, "axes": (1, 2)})


@pytest.mark.parametrize("mode", FILTERS)
@pytest.mark.parametrize("dtype", ["u1", ">i2", "f2", "f4", "f8", "i8", "c8"])
def test_filters_too_long_to_hold_match_the_oracle_and_their_windows(dtype, mode):
    rng = np.random.default_rng(FILTERS.index(mode))
    for shape, sizes in [
        ((41003,), (4,)),
        ((27001, 5), (3, 8)),
        ((4, 25013, 3), (3, 3, 3)),
        ((3, 26001, 4), (5, 3, 2)),
    ]:
        x = noise(rng, shape, dtype[-2:]).astype(dtype)
        if x.dtype.kind == "f" and x.ndim > 1:
            x.flat[[0, x.size * 3 // 7, x.size * 6 // 7]] = [np.nan, np.inf, -np.inf]
        options = {"sizes": sizes, "mode": mode, "antialias": 1, "exclude_outside": pick(rng, [0, 1])}
        x, window = relaid(rng, x), random_window(rng, sizes)
        with forced() as jobs:
            whole = resize(x, **options)
        assert any(step.startswith("piecewise") for step in jobs[0].steps)
        assert_matches_matrices(whole, x, options)
        plan = Plan(shape, x.dtype, window=window, **options)
        assert_same_bits(plan(x[plan.input_window]), whole[window])


@pytest.mark.parametrize("mode", FILTERS)
@pytest.mark.parametrize(("dtype", "value"), [("i8", 2**53 - 1), ("i8", -(2**63)), ("u8", 2**64 - 1), ("u8", 3 << 61)])
def test_64_bit_constants_stay_constant_under_any_filter(dtype, value, mode):
    for shape, sizes in SIZES:
        assert (resize(np.full(shape, value, dtype), sizes, mode=mode, antialias=1) == value).all(), shape


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("mode", FILTERS)
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "f2", "f4", "f8"])
def test_a_result_does_not_depend_on_the_batch_around_it(dtype, mode, order):
    rng = np.random.default_rng(0)
    for shape, sizes in [((163, 295), (286, 54)), ((70, 33), (19, 90)), ((9, 30, 21), (14, 11, 40))]:
        options = {"sizes": sizes, "mode": mode, "antialias": 1}
        item = np.asarray(noise(rng, shape, dtype), order=order)
        expected = resize(item, **options)
        for before, after in [((8,), ()), ((), (2,)), ((), (3,)), ((), (33,)), ((2,), (3,)), ((1, 2), (2, 2))]:
            x = np.zeros((*before, *shape, *after), dtype, order)
            at = (*[-1] * len(before), ..., *[1] * len(after))
            x[at] = item
            assert_same_bits(resize(x, axes=range(len(before), x.ndim - len(after)), **options)[at], expected)


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("target", INTEGERS)
def test_nan_becomes_zero_and_infinity_saturates(target, mode):
    limits = np.iinfo(target)
    for source, width, axes in itertools.product(FLOATS, (1, 7, 150), ([1], [2], [1, 2])):
        x = np.tile(np.array([np.nan, -np.nan, 9], source)[:, None, None], (1, 5, width))
        assert (resize(x, 77, axes=axes, mode=mode, dtype=target) == np.array([0, 0, 9])[:, None, None]).all()
        if mode != "cubic":
            x[:2] = [[[np.inf]], [[-np.inf]]]
            expected = np.array([limits.max, limits.min, 9], target)[:, None, None]
            assert (resize(x, 77, axes=axes, mode=mode, dtype=target) == expected).all()


@pytest.mark.parametrize("target", INTEGERS)
@pytest.mark.parametrize("source", INTEGERS)
def test_nearest_between_integers_is_exact_or_saturates(source, target):
    edges = [
        sign * 2**bits + offset
        for sign in (1, -1)
        for bits in (0, 7, 8, 15, 16, 31, 32, 53, 63, 64)
        for offset in (-1, 0, 1)
    ]
    values = [each for each in edges if np.iinfo(source).min <= each <= np.iinfo(source).max] * 9
    expected = [min(max(each, np.iinfo(target).min), np.iinfo(target).max) for each in values]
    assert resize(np.array(values, source), scales=2, dtype=target)[::2].tolist() == expected


@pytest.mark.parametrize("dtype", REAL)
def test_any_true_byte_is_one(dtype):
    raw = np.random.default_rng(0).choice(np.array([0, 1, 2, 128, 255], "u1"), (6, 150, 3))
    for view in (raw, raw[..., 0], raw[:, :2], raw.T):
        x, expected = view.view(bool), (view != 0).repeat(2, 0).repeat(3, 1)
        assert_array_equal(resize(x, scales=(2, 3), axes=(0, 1), dtype=dtype).astype("f8"), expected)
        assert_array_equal(resize(x, scales=(2, 3), axes=(0, 1), dtype=dtype, std=0.5).astype("f8"), 2 * expected)
