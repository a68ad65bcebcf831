"""How the engine sees each dtype, and which conversions make sense."""

import sys
from functools import lru_cache
from numbers import Number
from typing import Any

import numpy as np

from ._types import Array, DType

KINDS = (
    *("uint8", "int8", "uint16", "int16", "float16", "bfloat16", "float32"),
    *("uint32", "int32", "uint64", "int64", "float64"),
)
# Holds the bits of a bfloat16 tensor, for which NumPy has no dtype.
BFLOAT16_BITS = np.dtype([("bfloat16", np.uint16)])
_PARTS = {"complex64": "float32", "complex128": "float64"}

Format = tuple[int, int, bool]  # an index into KINDS, the bytes in a part of an item, and whether they are swapped


def name_of(dtype: DType) -> str:
    return "bfloat16" if dtype == BFLOAT16_BITS else dtype.name


def native(dtype: DType) -> DType:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def parse_dtype(name: str, given: Any) -> DType:
    if type(given).__module__ == "torch":
        given = str(given).removeprefix("torch.")
        if given == "bfloat16":
            return BFLOAT16_BITS
    try:
        dtype: DType = np.dtype(given)
    except TypeError as error:
        raise TypeError(f"{name}={given!r} is not a dtype; pass one such as np.float32") from error
    return dtype


def _format(dtype: DType) -> Format:
    name = name_of(dtype)
    size = dtype.itemsize // 2 if dtype.kind == "c" else 4 if dtype.kind == "U" else dtype.itemsize
    if (part := _PARTS.get(name, name)) in KINDS:
        return KINDS.index(part), size, not dtype.isnative
    return 0, min(size & -size, 8), not dtype.isnative and size > 1


@lru_cache(maxsize=256)
def formats(source: DType, target: DType, interpolates: bool, normalizes: bool) -> tuple[Format, Format] | None:
    """The engine's view of the two dtypes, or None for items that only NumPy can copy."""
    names = name_of(source), name_of(target)
    if all(name in KINDS for name in names) or (all(name in _PARTS for name in names) and not normalizes):
        return _format(source), _format(target)
    if interpolates and names[0] not in (*KINDS, *_PARTS):
        raise TypeError(f"x has dtype {source}, which cannot be interpolated; use mode='nearest' or convert to float32")
    if normalizes:
        raise TypeError(f"mean and std need real numbers, not dtype {source} to {target}")
    if source.kind == "b" and names[1] in KINDS:
        return _format(source), _format(target)
    if native(source) != native(target):
        raise TypeError(f"cannot resize {source} into {target}; give dtype and out the input's dtype")
    plain = source.kind in "bSU" or (source.isnative and target.isnative and not source.hasobject)
    return (_format(source), _format(target)) if plain and source.itemsize else None


def scalar(value: Any) -> Any:
    if isinstance(value, (np.generic, np.ndarray)) and value.size == 1:
        value = value.item()
    if not isinstance(value, (float, Number, str, bytes)):
        raise TypeError(f"extrapolation_value must be one number, not {value!r}")
    return value


def check_extrapolation(value: Any, dtype: DType) -> None:
    if dtype.kind in "iu" and value != value:
        raise ValueError(f"extrapolation_value is NaN, which {dtype} cannot hold; pass a number, or dtype=np.float32")
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise ValueError("extrapolation_value is beyond the range of float64; pass a smaller number, or inf")
    if isinstance(value, (str, bytes, complex)) and dtype.kind not in ("cO" if isinstance(value, complex) else "SUTO"):
        raise TypeError(f"extrapolation_value={value!r} does not fit dtype {dtype}; pass a real number")


def extrapolation_item(value: Any, dtype: DType) -> Array:
    """The value as an item of the dtype: rounded and saturated for integers, and empty for strings unless it is one."""
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        value = round(min(max(value, limits.min), limits.max))
    elif dtype == BFLOAT16_BITS:
        bits = int(extrapolation_item(value, np.dtype(np.float32)).view(np.uint32))
        value = ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16 if value == value else 0x7FC0,)
    elif dtype.kind in "SUTmM" and not isinstance(value, (str, bytes)):
        return np.zeros((), dtype)
    with np.errstate(over="ignore"):
        return np.array(value, dtype)
