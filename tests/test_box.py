"""`box=`: against the oracle with every other option, and against the installed Pillow."""

import os
import pickle
from fractions import Fraction

import numpy as np
import oracle
import pytest
from cases import awkward, noise, pick, random_job, random_window, relaid
from libraries import HW, MODES, PILLOW, random_sides
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

from fastresize import Plan, resize

CASES = int(os.environ.get("FASTRESIZE_TEST_CASES", 250))
RESAMPLING = dict(zip(MODES, ["NEAREST", "BILINEAR", "BICUBIC", "LANCZOS", "BOX"], strict=True))


def random_box(rng, lengths, beyond):
    """Whole, simple and long fractions, from `beyond` lengths before the input to as many after it."""
    corners = []
    for length in lengths * 2:
        anywhere = rng.uniform(-beyond * length, (1 + beyond) * length)
        near = [round(anywhere), round(anywhere * 2) / 2, round(anywhere, 1), anywhere, anywhere, rng.random() ** 9]
        corners.append(pick(rng, [length * (len(corners) >= len(lengths))] * 2 + near))
    return np.array(corners, pick(rng, [np.float32, np.float64]))


def random_box_job(rng, dtypes=None):
    x, options = random_job(rng, dtypes)
    lengths = [x.shape[axis] for axis in options["axes"]]
    sizes = oracle.sizes_and_scales(lengths, options.get("sizes"), options.get("scales"), "stretch")[0]
    for name in ("scales", "roi", "keep_aspect_ratio_policy", "coordinate_transformation_mode"):
        options.pop(name, None)
    return x, options | {"sizes": sizes, "box": random_box(rng, lengths, pick(rng, [0, 0.3])), "extrapolation_value": 7}


@pytest.mark.parametrize(
    ("box", "size", "options", "expected"),
    [
        ((0, 2), 4, {}, [10, 10.25, 10.75, 11.25]),
        ((2, 0), 4, {}, [11.25, 10.75, 10.25, 10]),
        ((-2, 8), 10, {"extrapolation_value": -1}, [-1, -1, 10, 11, 12, 13, 14, 15, -1, -1]),
        ((-0.5, 6.5), 7, {"extrapolation_value": -1}, [10, 10.5, 11.5, 12.5, 13.5, 14.5, 15]),
        ((0.5, 3), 1, {"mode": "area"}, [11.2]),
        ((2.25, 2.25), 2, {"mode": "area"}, [12, 12]),
        ((0.1, 3.9), 1, {"mode": "nearest"}, [11]),
        ((0.1, 3.9), 1, {"mode": "nearest", "nearest_mode": "round_prefer_ceil"}, [12]),
        ((Fraction(1, 3**50), 2), 2, {}, [10, 11]),
        ((-(2**62), 2**62), 3, {}, [0, 10, 0]),
    ],
)
def test_examples(box, size, options, expected):
    assert_allclose(resize(np.arange(10.0, 16), size, box=box, **{"mode": "linear"} | options), expected, atol=1e-13)


@pytest.mark.parametrize("seed", range(CASES))
def test_any_job_in_any_layout_matches_the_oracle(seed):
    rng = np.random.default_rng([1, seed])
    x, options = random_box_job(rng, ["uint8", "uint8", "int8", "uint16", "int32", "float16", "float32", "float64"])
    exact, outside = oracle.resize(x, **options)
    exact, dtype = np.where(outside, 7, exact.astype(np.longdouble)), x.dtype
    if rng.random() < 0.3:
        options, exact, dtype = options | {"mean": 3, "std": 2}, (exact - 3) / 2, np.float64
    window = random_window(rng, exact.shape)
    out, _ = awkward(rng, exact[window].shape, dtype)
    resize(relaid(rng, x), window=window, out=out, threads=pick(rng, [1, 2]), **options)
    oracle.assert_close(out, exact[window], float(np.abs(x.astype(np.float64)).max()) + 7)


@pytest.mark.parametrize("seed", range(CASES))
def test_a_window_has_the_bits_of_the_whole_and_needs_only_its_input_window(seed):
    rng = np.random.default_rng([2, seed])
    x, options = random_box_job(rng, ["uint8", "uint16", "float32", "complex64"])
    if seed % 2:
        options = {name: options[name] for name in ("sizes", "axes", "mode", "box")} | {"like": "pillow"}
    whole = resize(x, **options)
    window = random_window(rng, whole.shape)
    plan = pickle.loads(pickle.dumps(Plan(x.shape, x.dtype, window=window, **options)))
    assert_array_equal(plan(x), whole[window], strict=True)
    assert_array_equal(plan(x[plan.input_window]), whole[window], strict=True)


@pytest.mark.parametrize("seed", range(12))
def test_dask_gives_the_same_bits(seed):
    da, lazily = pytest.importorskip("dask.array"), pytest.importorskip("fastresize.dask")
    rng = np.random.default_rng([3, seed])
    x = noise(rng, (40, 50, 3), np.uint8)
    options = HW | {"box": random_box(rng, [40, 50], 0.3), "mode": MODES[seed % 5], "like": [None, "pillow"][seed % 2]}
    lazy = lazily.resize(da.from_array(x, (13, 20, 2)), (30, 21), chunks=(11, 8, 3), **options)
    assert_array_equal(lazy.compute(scheduler="sync"), resize(x, (30, 21), **options))


def upright_box(rng, lengths):
    """As we take it, and as Pillow does."""
    while True:
        (top, left), (bottom, right) = np.sort(random_box(rng, list(lengths), 0).reshape(2, 2), axis=0).tolist()
        if top < bottom and left < right:
            return (top, left, bottom, right), (left, top, right, bottom)


@pytest.mark.parametrize("seed", range(2 * CASES))
def test_pillow_gives_the_same_bits(seed):
    rng = np.random.default_rng([4, seed])
    lengths = random_sides(rng, 2, 300) if seed % 7 else (int(rng.integers(380, 420)), 4)  # tall ones change its order
    mode, sizes = MODES[seed % 5], random_sides(rng, 2, 300)
    wide = mode == "nearest" and seed % 3 == 0
    x = noise(rng, lengths + pick(rng, [(), (3,)]) * (not wide), np.uint16 if wide else np.uint8)
    ours, theirs = upright_box(rng, lengths)
    expected = np.asarray(Image.fromarray(x).resize(sizes[::-1], Image.Resampling[RESAMPLING[mode]], theirs))
    assert_array_equal(resize(x, sizes, box=ours, mode=mode, like=PILLOW, **HW), expected)
    flipped = (ours[0], ours[3], ours[2], ours[1])
    assert_array_equal(resize(x, sizes, box=flipped, mode=mode, like=PILLOW, **HW), expected[:, ::-1])


@pytest.mark.parametrize("mode", MODES)
def test_pillows_floats_agree(photo, mode):
    x, box = photo[..., 0].astype(np.float32), (10.3, 20.7, 390.1, 333.3)
    expected = Image.fromarray(x).resize((50, 470), Image.Resampling[RESAMPLING[mode]], (20.7, 10.3, 333.3, 390.1))
    assert_allclose(resize(x, (470, 50), box=box, mode=mode, like=PILLOW), expected, rtol=0, atol=2e-3)


def test_a_centred_box_is_imageops_fit(photo):
    expected = ImageOps.fit(Image.fromarray(photo), (90, 70))
    height, width = photo.shape[:2]
    s = min(height / 70, width / 90)
    box = ((height - s * 70) / 2, (width - s * 90) / 2, (height + s * 70) / 2, (width + s * 90) / 2)
    ours = resize(photo, (70, 90), box=box, mode="cubic", like=PILLOW, **HW)
    assert_array_equal(ours, expected)


def test_pillow_with_a_box_that_reaches_outside_pads(photo):
    ours = resize(photo, (300, 300), box=(-100, 0, 500, 600), mode="cubic", like=PILLOW, extrapolation_value=9, **HW)
    assert_array_equal(ours[50:250], Image.fromarray(photo).resize((300, 200)))
    assert_array_equal(ours[np.r_[:50, 250:300]], 9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": None, "scales": 2}, "box conflicts with scales"),
        ({"roi": (0, 1)}, "box conflicts with roi"),
        ({"keep_aspect_ratio_policy": "not_larger"}, "box conflicts with keep_aspect_ratio_policy"),
        ({"coordinate_transformation_mode": "asymmetric"}, "box conflicts with coordinate_transformation_mode"),
        ({"like": "torch"}, "box conflicts with like='torch'.*slice"),
        ({"like": "opencv"}, "box conflicts with like='opencv'.*slice"),
        ({"box": (0, 1, 2)}, "box has 3 values; give 1 starts"),
        ({"box": (0, np.nan)}, "box must be finite"),
        ({"box": (0, 1e300)}, "box is beyond"),
        ({"box": (-1e12, 1e12), "antialias": True}, "box from .* far wider"),
    ],
)
def test_errors(options, message):
    with pytest.raises(ValueError, match=message):
        resize(np.zeros(6), **{"sizes": 3, "box": (1, 4), "mode": "linear"} | options)
