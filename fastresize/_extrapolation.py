"""Turns `extrapolation_value` into an item of the result's dtype."""

import sys
from datetime import date, timedelta
from numbers import Number, Rational
from typing import Any

import numpy as np

from ._dtypes import BFLOAT16_BITS, native
from ._types import Array, DType

_NUMPY_TIMES = (np.datetime64, np.timedelta64)
_TIMES = (*_NUMPY_TIMES, date, timedelta)
_MOST_TICKS = 2**63 - 1  # one below its negative is NaT


def parse(value: Any) -> Any:
    if isinstance(value, (np.generic, np.ndarray)) and value.size == 1:
        value = value.ravel()[0] if value.dtype.kind in "mM" else value.item()  # item() would lose the unit
    if not isinstance(value, (float, Number, str, bytes, *_TIMES)):
        raise TypeError(f"extrapolation_value must be one number, string or time, not {value!r}")
    return value


def check(value: Any, dtype: DType) -> None:
    if isinstance(value, float):
        if dtype.kind in "iu" and value != value:
            raise ValueError(f"extrapolation_value is NaN, which {dtype} cannot hold; pass a number, or dtype='f4'")
    elif isinstance(value, _TIMES):
        if dtype.kind != "O":
            _exact_time(value, dtype)
    elif isinstance(value, (str, bytes, complex)):
        if dtype.kind not in ("cO" if isinstance(value, complex) else "SUTO"):
            cure = "a np.datetime64, a np.timedelta64 or NaN" if dtype.kind in "mM" else "a real number"
            raise TypeError(f"extrapolation_value={value!r} does not fit dtype {dtype}; pass {cure}")
    elif isinstance(value, Rational) and abs(int(value.numerator)) > int(sys.float_info.max) * int(value.denominator):
        raise ValueError("extrapolation_value is beyond the range of float64; pass a smaller number, or inf")
    elif value != value:
        check(float("nan"), dtype)


def _exact_time(value: Any, dtype: DType) -> Array:
    if hasattr(value, "to_numpy"):  # pandas has nanoseconds and NaT, which its base classes lack
        value = value.to_numpy()
    time = np.array(value, None if isinstance(value, _NUMPY_TIMES) else "M8" if isinstance(value, date) else "m8")
    if dtype.kind in "mM" and np.isnat(time):
        return np.array("NaT", dtype)
    if time.dtype.kind != dtype.kind or not np.can_cast(time.dtype, dtype, "same_kind"):
        raise TypeError(f"extrapolation_value={value!r} does not fit dtype {dtype}; pass a value of that type")
    inexact = ValueError(f"extrapolation_value={value!r} cannot be held exactly in {dtype}; pass a value of that type")
    try:
        stored = time.astype(dtype)
    except OverflowError as error:
        raise inexact from error
    if stored.astype(time.dtype) != time:
        raise inexact
    return stored


def _time(value: Any, dtype: DType) -> Array:
    """A plain number counts the dtype's units, as in NumPy's casts."""
    if isinstance(value, _TIMES):
        return _exact_time(value, dtype)
    if value != value:
        return np.array("NaT", dtype)
    return np.array(round(min(max(value, -_MOST_TICKS), _MOST_TICKS)), np.int64).view(native(dtype))


def item(value: Any, dtype: DType) -> Array:
    """The value as an item of the dtype: rounded and saturated for integers, and empty for strings unless it is one."""
    if dtype.kind in "mM":
        return _time(value, dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        value = round(min(max(value, limits.min), limits.max))
    elif dtype == BFLOAT16_BITS:
        bits = int(item(value, np.dtype(np.float32)).view(np.uint32))
        value = ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16 if value == value else 0x7FC0,)
    elif dtype.kind in "SUT" and not isinstance(value, (str, bytes)):
        return np.zeros((), dtype)
    with np.errstate(over="ignore"):
        return np.array(value, dtype)
