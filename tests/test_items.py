"""Nearest on items that are not plain numbers."""

from datetime import date, datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fastresize import Plan, resize

HALF_OUTSIDE = {"sizes": 2, "roi": [0, 2], "coordinate_transformation_mode": "tf_crop_and_resize"}


@pytest.mark.parametrize(
    ("dtype", "value", "stored"),
    [
        *[(dtype, np.nan, "NaT") for dtype in ("M8[s]", ">M8[ns]", "m8[D]")],
        ("M8[s]", np.datetime64("NaT", "D"), "NaT"),
        ("m8[s]", np.timedelta64("NaT", "s"), "NaT"),
        ("M8[ns]", np.datetime64("2020-02-03T04:05:06.000000007"), "2020-02-03T04:05:06.000000007"),
        ("M8[s]", np.datetime64("2020-02-03T04:05:06", "ns"), "2020-02-03T04:05:06"),
        (">M8[s]", np.array(["2020-02-03"], "M8[D]"), "2020-02-03"),
        ("M8[s]", datetime(2020, 2, 3, 4), "2020-02-03T04"),
        ("M8[D]", date(2020, 2, 3), "2020-02-03"),
        ("m8[s]", timedelta(minutes=2), 120),
        ("m8[ms]", np.timedelta64(3, "s"), 3000),
        (">m8[s]", 6.7, 7),
        ("M8[D]", 0.0, "1970-01-01"),
        ("m8[s]", -np.inf, -(2**63) + 1),
        ("O", date(2020, 2, 3), date(2020, 2, 3)),
    ],
)
def test_times_extrapolate(dtype, value, stored):
    x = np.ones(3, dtype)
    expected = np.array([x[0], np.array(stored, dtype)[()]], dtype)
    assert_array_equal(resize(x, extrapolation_value=value, **HALF_OUTSIDE), expected)
    assert_array_equal(resize(x, extrapolation_value=value, out=np.zeros(2, dtype), **HALF_OUTSIDE), expected)


@pytest.mark.parametrize(
    ("dtype", "value", "error"),
    [
        ("M8[D]", datetime(2020, 2, 3, 4), ValueError),
        ("M8[ns]", date(9999, 1, 1), ValueError),
        ("M8[s]", timedelta(1), TypeError),
        ("m8[s]", np.timedelta64(1, "M"), TypeError),
        ("i8", np.datetime64(5, "ns"), TypeError),
        ("f4", np.timedelta64(5, "ns"), TypeError),
    ],
)
def test_a_time_that_does_not_fit_is_refused(dtype, value, error):
    with pytest.raises(error, match="extrapolation_value"):
        Plan((3,), dtype, extrapolation_value=value, **HALF_OUTSIDE)


@pytest.mark.parametrize("dtype", [object, np.dtypes.StringDType()], ids=str)
@pytest.mark.parametrize("rank", [2, 33, 63, 64])
def test_objects_and_strings_of_any_rank(dtype, rank):
    x = np.array([[letter * 40 + digit for digit in "012"] for letter in "abc"], dtype)
    ones = (1,) * (rank - 2)
    for sizes, rows, columns in [((6, 2), [0, 0, 1, 1, 2, 2], [0, 2]), ((2, 1), [0, 2], [1])]:
        result = resize(x.reshape(*ones, 3, 3), (*ones, *sizes))
        assert result.shape == (*ones, *sizes)
        assert result.reshape(sizes).tolist() == [[x[row, column] for column in columns] for row in rows]
