"""How the engine sees each dtype, and which conversions make sense."""

from typing import Any

import numpy as np

from ._types import DType

KINDS = (
    *("uint8", "int8", "uint16", "int16", "float16", "bfloat16", "float32"),
    *("uint32", "int32", "uint64", "int64", "float64"),
)
# Holds the bits of a bfloat16 tensor, for which NumPy has no dtype.
BFLOAT16_BITS = np.dtype([("bfloat16", np.uint16)])
_PARTS = {"complex64": "float32", "complex128": "float64"}

_BOOL = len(KINDS)

Formats = tuple[int, bool, int, bool]  # for each side, an index into KINDS and whether its bytes are swapped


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


def _format(dtype: DType) -> tuple[int, bool]:
    """An item that is not a number is moved as unsigned integers."""
    name = name_of(dtype)
    if (part := _PARTS.get(name, name)) in KINDS:
        return KINDS.index(part), not dtype.isnative
    size = 4 if dtype.kind == "U" else min(dtype.itemsize & -dtype.itemsize, 8)
    return KINDS.index(f"uint{8 * size}"), not dtype.isnative and size > 1


def formats(source: DType, target: DType, interpolates: bool, normalizes: bool) -> Formats | None:
    """The engine's view of the two dtypes, or None for items that only NumPy can copy."""
    names = name_of(source), name_of(target)
    if all(name in KINDS for name in names) or (all(name in _PARTS for name in names) and not normalizes):
        return *_format(source), *_format(target)
    if interpolates and names[0] not in (*KINDS, *_PARTS):
        raise TypeError(f"x has dtype {source}, which cannot be interpolated; use mode='nearest' or convert to float32")
    if source.kind == "b" and names[1] in KINDS:
        return _BOOL, False, *_format(target)
    if normalizes:
        raise TypeError(f"mean and std need real numbers, not dtype {source} to {target}")
    if native(source) != native(target):
        raise TypeError(f"cannot resize {source} into {target}; give dtype and out the input's dtype")
    plain = source.kind in "bSU" or (source.isnative and target.isnative and not source.hasobject)
    return (*_format(source), *_format(target)) if plain and source.itemsize else None
