"""Reads lists of numbers from the caller, exactly."""

import math
import operator
import sys
from numbers import Rational, Real
from typing import Any

import numpy as np

from ._engine.ratios import simplest_ratio
from ._types import Ratio


def _items(name: str, given: Any) -> list[Any] | tuple[Any, ...]:
    if isinstance(given, (tuple, list)):
        return given
    if given is None:
        return ()
    array = np.asarray(given)
    if array.ndim > 1:
        raise ValueError(f"{name} must be a number or a flat list of numbers, but has shape {array.shape}")
    return list(array.reshape(-1))


def integer(name: str, value: Any) -> int:
    if isinstance(value, (float, np.floating)) and value.is_integer():
        return int(value)
    if not isinstance(value, bool) and hasattr(value, "__index__") and not getattr(value, "ndim", 0):
        return operator.index(value)
    hint = "; to resize by a factor, pass scales=" if name == "sizes" and isinstance(value, Real) else ""
    raise TypeError(f"{name} takes integers, not {value!r}{hint}")


def integers(name: str, given: Any) -> tuple[int, ...]:
    return tuple([value if type(value) is int else integer(name, value) for value in _items(name, given)])


def parse_shape(shape: Any) -> tuple[int, ...]:
    lengths = integers("shape", shape)
    if not 0 < len(lengths) <= 64 or not all(0 <= length <= sys.maxsize for length in lengths):
        raise ValueError(f"shape must have 1 to 64 lengths, none negative or beyond 2**63, not {shape!r}")
    return lengths


def real(name: str, value: Any) -> Any:
    """A finite number, still in its own precision. Those narrower than float32 are widened to it."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, np.generic) and value.dtype.name in ("float16", "bfloat16"):
        value = value.astype(np.float32)
    if not isinstance(value, (float, Real)):
        raise TypeError(f"{name} takes real numbers, not {value!r}")
    if value != value or value in (math.inf, -math.inf):
        raise ValueError(f"{name} must be finite, not {value}")
    if isinstance(value, np.longdouble) and abs(value) > sys.float_info.max:
        raise ValueError(f"{name} is beyond the range of float64; pass smaller numbers")
    return value


def reals(name: str, given: Any) -> list[Any]:
    return [real(name, value) for value in _items(name, given)]


def simplest_fraction(value: Any) -> Ratio:
    """The fraction with the smallest denominator that rounds to `value` in its own precision."""
    if not isinstance(value, float) and isinstance(value, Rational):
        return int(value.numerator), int(value.denominator)
    return simplest_ratio(float(value), isinstance(value, np.float32))
