"""Refuses an `out` in which two items share memory, where the result would depend on the order of the writes."""

from typing import Any

import numpy as np

from ._types import Array

_MOST_WORK: Any = 1 << 20  # the exact question is NP-complete; NumPy's stubs admit only 0 and -1


def _nests(out: Array) -> bool:
    """Whether each axis steps over all the finer ones, as in any slice or transpose of a whole array."""
    extent = out.itemsize
    for stride, length in sorted(zip(map(abs, out.strides), out.shape, strict=True)):
        if length > 1 and stride < extent:
            return False
        extent += stride * (length - 1)
    return True


def _overlaps(out: Array) -> bool:
    # Two items differ first on some axis. Moving both alike puts one at 0 there, and both at 0 before it.
    parts = (out[(0,) * axis] for axis in range(out.ndim))
    try:
        return any(np.shares_memory(part[:1], part[1:], max_work=_MOST_WORK) for part in parts)
    except np.exceptions.TooHardError:
        return True


def check_no_overlap(out: Array) -> None:
    if out.size and not _nests(out) and _overlaps(out):
        raise ValueError("out has items that share memory, as after expand or broadcast; pass a copy of it")
