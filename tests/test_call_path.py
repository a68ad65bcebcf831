"""What the call path keeps between calls, and that threads may share it, with or without a GIL."""

import inspect
import pickle
import pydoc
import random
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from processes import python

from fastresize import Plan, _cache, resize, resize_many
from fastresize._hook import forced

PHOTO = np.random.default_rng(0).integers(256, size=(200, 200, 3), dtype=np.uint8)
LINEAR = {"axes": (0, 1), "mode": "linear"}


def test_resize_passes_for_an_ordinary_function():
    assert pickle.loads(pickle.dumps(resize)) is resize
    assert list(inspect.signature(resize).parameters)[:3] == ["x", "sizes", "scales"]
    page = pydoc.render_doc(resize, renderer=pydoc.plaintext)
    assert "antialias: int = False" in page
    assert "Widen the filter" in page


def test_arguments_bind_as_in_python():
    x, named = np.arange(3), {"sizes": 6, "box": (0, 3), "dtype": "f4", "out": np.zeros(6, "f4")}
    assert resize(x=x, **named).tolist() == resize(x, **named).tolist() == [0, 0, 1, 1, 2, 2]
    assert len(named) == 4
    assert named["dtype"] == "f4"
    for given, more, message in [
        ((), {"sizes": 6}, "missing 1 required positional argument: 'x'"),
        ((x, 6, None), {}, "takes from 1 to 2 positional arguments"),
        ((x, 6), {"sizes": 6}, "multiple values for argument 'sizes'"),
        ((x, 6), {"x": x}, "multiple values for argument 'x'"),
        ((x, 6), {"size": 6}, "unexpected keyword argument 'size'"),
    ]:
        with pytest.raises(TypeError, match=message):
            resize(*given, **more)


def test_a_repeated_call_is_planned_once():
    plan = Plan(PHOTO.shape, PHOTO.dtype, (9, 9), **LINEAR)
    plan(PHOTO)
    with forced() as jobs:
        for _ in range(3):
            resize(PHOTO, (8, 8), mean=[1, 2, 3], **LINEAR)
        for _ in range(3):
            plan(PHOTO)
    assert len(jobs) == 2


def test_shapes_that_never_repeat_are_not_kept_and_push_nothing_out():
    with forced() as jobs:
        for _ in range(2):
            resize(PHOTO, (8, 8), **LINEAR)
        for height, width in np.ndindex(120, 120):
            resize(PHOTO[: height + 1, : width + 1], (8, 8), **LINEAR)
        assert len(_cache.values()) < 20
        jobs.clear()
        resize(PHOTO, (8, 8), **LINEAR)
        assert not jobs


def test_a_long_cycle_of_shapes_is_kept():
    with forced() as jobs:
        for _ in range(3):
            jobs.clear()
            for side in range(1, 200):
                resize(PHOTO[:side], (8, 8), **LINEAR)
        assert len(jobs) < 10  # a few may have met in a bucket


@pytest.mark.parametrize(
    ("sizes", "box"),
    [
        (7, (0.1, 3, 20.7, 90)),
        ([7, np.int16(5)], np.float32([0.1, 3, 20.7, 90])),
        (np.array([5, 7], ">u2"), np.array([0.1, 3, 20.7, 90], ">f4")),
        ((9, 9), [np.float32(0.1), 3, np.float32(20.7), np.int64(90)]),
        ((9, 9), [np.float32(0.1), 3, 20.7, 90]),
        ((9, 9), [float(np.float32(0.1)), 3, float(np.float32(20.7)), 90]),
        ((0, 9), np.array([-5, 300, 100, 0])),
    ],
)
def test_sizes_and_box_replace_those_of_the_call_before(sizes, box):
    x = PHOTO.astype(np.float64)
    resize(x, 3 if np.ndim(sizes) == 0 else (3, 3), box=(1, 2, 3, 4), **LINEAR)
    expected = Plan(x.shape, x.dtype, sizes, box=box, **LINEAR)(x)  # which parses its own
    assert_array_equal(resize(x, sizes, box=box, **LINEAR), expected, strict=True)


@pytest.mark.parametrize(
    "bad",
    [
        *(
            {"sizes": sizes}
            for sizes in [(3, -1), (3, True), (3, 2**64), (3, 2.5), (3, np.timedelta64(3, "s")), (3,) * 99]
        ),
        *({"box": box} for box in [(0, 0, 1, np.inf), (0, 0, 1, 1e30), (0, 0, 1, "1"), (0, 1), (1,) * 200]),
    ],
)
def test_bad_sizes_and_boxes_are_refused_after_good_ones(bad):
    good = LINEAR | {"sizes": (3, 3), "box": (0, 0, 5, 5)}
    resize(PHOTO, **good)
    with pytest.raises((TypeError, ValueError), match=min(bad)):
        resize(PHOTO, **good | bad)


def test_the_extrapolated_items_follow_the_mean_to_its_axis():
    options = {"sizes": 4, "box": (-9, -1), "axes": 1, "mean": [1, 2]}
    for _ in range(2):
        assert resize(np.ones((2, 5, 3)), **options)[:, 0, 0].tolist() == [-1, -2]
        assert resize(np.ones((3, 5, 2)), **options)[0, 0].tolist() == [-1, -2]


def test_dtypes_of_one_number_and_size_have_their_own_tasks():
    names = ["<M8[s]", "<M8[ms]", "<U2", ">U2", "<f4", ">f4", "V2", "S2"]
    for name in names * 2:
        x = np.frombuffer(bytes([0, 0, 1, 0]) * 12, name)[:3]
        assert_array_equal(resize(x, 6), x.repeat(2).astype(x.dtype.newbyteorder("=")), strict=True)


def test_a_mean_and_a_std_along_different_axes_are_cut_to_the_window():
    x, mean, std = np.random.default_rng(0).random((4, 5, 3)), np.arange(4.0).reshape(4, 1, 1), np.array([1, 2, 4])
    window = np.s_[1:3, 2:, 1:]
    expected = (resize(x, 7, axes=1) - mean) / std
    assert_array_equal(resize(x, 7, axes=1, mean=mean, std=std, window=window), expected[window])


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free-threaded Python")
def test_importing_leaves_the_gil_off():
    assert python("import sys, fastresize._hook; print(sys._is_gil_enabled())") == "False"


@pytest.fixture
def _frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("_frequent_switches")
def test_six_threads_share_the_cache_and_plans():
    cases = []
    for number in range(60):
        x = PHOTO[: 3 + 3 * number, : 200 - 3 * number]
        options = LINEAR | {"sizes": (4 + number % 5, 150 if number % 7 == 0 else 6), "mean": number % 3 or None}
        cases.append((x, options, Plan(x.shape, x.dtype, **options), resize(x, **options)))

    def hammer(seed):
        draw = random.Random(seed)
        for _ in range(4000):
            x, options, plan, expected = draw.choice(cases)
            out = draw.choice([None, np.zeros_like(expected)])
            result = plan(x, out) if draw.random() < 0.4 else resize(x, out=out, **options)
            assert np.array_equal(result, expected)
            if draw.random() < 0.05:
                assert all(np.array_equal(each, expected) for each in resize_many([x, x.copy()], **options))
            if draw.random() < 0.005:
                _cache.clear()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(hammer, range(6)))
