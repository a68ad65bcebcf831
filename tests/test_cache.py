"""What one call leaves in the cache must not change another's result."""

import gc
import inspect
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastresize import Plan, resize

CROP = {"coordinate_transformation_mode": "tf_crop_and_resize"}


def test_the_cache_tells_equal_numbers_apart():
    x = np.arange(10.0)
    assert [len(resize(x, scales=scale)) for scale in (0.7, np.float32(0.7), 0.7)] == [7, 6, 7]
    signs = [np.signbit(resize(x, 2, roi=[0, 2], extrapolation_value=zero, **CROP)[1]) for zero in (0.0, -0.0)]
    assert signs == [False, True]
    sizes = [4]
    resize(x, sizes)
    sizes[0] = 5
    assert len(resize(x, sizes)) == 5


@pytest.mark.parametrize("name", sorted(inspect.signature(resize).parameters.keys() - {"x", "out"}))
def test_every_option_is_in_the_key(name):
    resize(np.ones(3), 4)
    with pytest.raises((TypeError, ValueError), match=name):
        resize(np.ones(3), **{"sizes": 4, name: object()})


@pytest.mark.parametrize(
    "options_with",
    [
        lambda two: {"sizes": 9, "window": slice(0, two)},
        lambda two: {"sizes": 9, "window": [..., slice(two, None)]},
        lambda two: {"sizes": [two]},
        lambda two: {"scales": [two]},
        lambda two: {"sizes": 9, "mean": two, "std": two},
        lambda two: {"sizes": 9, "mode": "cubic", "cubic_coeff_a": two},
        lambda two: {"sizes": 9, "roi": [0, two], "extrapolation_value": two, **CROP},
    ],
)
def test_changing_an_argument_later_changes_nothing(options_with):
    x, two = np.arange(7.0) ** 2, np.array(2)
    resize(x[:5], **options_with(two))
    plan = Plan(x.shape, x.dtype, **options_with(two))
    two += 3
    expected = resize(x, **options_with(2))
    assert_array_equal(resize(x, **options_with(np.array(2))), expected)
    assert_array_equal(plan(x), expected)


@pytest.mark.parametrize("name", ["f4", "S3", "O", "M8[s]"])
@pytest.mark.parametrize("by_option", [False, True])
def test_a_result_has_only_its_own_metadata(name, by_option):
    for metadata in ({"unit": "m"}, None, {"unit": "s"}):
        dtype = np.dtype(name, metadata=metadata) if metadata else np.dtype(name)
        result = resize(np.zeros(11, name), 13, dtype=dtype) if by_option else resize(np.zeros(11, dtype), 13)
        assert (result.dtype.metadata or None) == metadata


def test_a_result_has_its_own_scalar_type():
    for kind in (np.int64, np.longlong, np.long):
        assert resize(np.zeros(11, kind), 13).dtype.type is kind


def test_renaming_a_results_fields_changes_no_other():
    first, second = (resize(np.zeros(3, [("a", "f4")]), 4) for _ in range(2))
    first.dtype.names = ("b",)
    assert second.dtype.names == ("a",)


def test_the_cache_keeps_no_string_dtype_alive():  # which owns its array's strings
    class Missing:
        pass

    missing = Missing()
    reference = weakref.ref(missing)
    words = ["a" * 99, "b"]
    assert resize(np.array(words, np.dtypes.StringDType(na_object=missing)), 4).tolist() == sorted(words * 2)
    del missing
    gc.collect()
    assert reference() is None
