"""The path that every call takes: view the arrays, find or make their task, and run it."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from ._engine import Geometry
from ._interop import as_array, image_modes, mark_written, returned_like
from ._keys import layout_key
from ._options import Options, for_images
from ._overlap import check_no_overlap
from ._tasks import prepare
from ._types import Array

CACHE_BYTES = 36 << 20
_ENTRY_BYTES = 4096  # the key, and the Python objects around the tables


class Cache:
    """Holds at most CACHE_BYTES, and forgets the oldest entries first."""

    def __init__(self) -> None:
        self.entries: OrderedDict[Hashable, Any] = OrderedDict()
        self._bytes = 0

    def clear(self) -> None:
        self.entries, self._bytes = OrderedDict(), 0

    def add(self, key: Hashable, value: Any) -> None:
        # Skipping the cache is always right, and waiting could deadlock in a signal handler.
        if not _lock.acquire(blocking=False):
            return
        try:
            if self.entries.setdefault(key, value) is value:
                self._bytes += _ENTRY_BYTES + getattr(value, "nbytes", 0)
            while self._bytes > CACHE_BYTES and self.entries:
                self._bytes -= _ENTRY_BYTES + getattr(self.entries.popitem(last=False)[1], "nbytes", 0)
        finally:
            _lock.release()


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


_lock = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)

GeometryFor = Callable[[Array, Options], Geometry]


def run(cache: Cache, key: bytes | None, options: Options, geometry_for: GeometryFor, given: Any, out: Any) -> Any:
    """Resize `given`. `key` stands for `options`, which `geometry_for` checks against x if no task is cached."""
    x = given
    if type(given) is not np.ndarray:
        x = as_array("x", given)
        if (modes := image_modes(given)) and (adapted := for_images(options, modes)) is not options:
            key, options = None, adapted
    target = out
    if out is not None:
        target = out if type(out) is np.ndarray else as_array("out", out)
        if not target.flags.writeable:
            raise ValueError("out is read-only; pass a writable array")
        if np.may_share_memory(x, target):
            check_no_overlap(target)
            result = run(cache, key, options, geometry_for, x, np.empty_like(target))
            mark_written(out)
            target[...] = result
            return out
    layout = layout_key(x, target)
    task = cache.entries.get((key, layout))
    if task is None:
        if out is not None:
            check_no_overlap(target)
        task, target = prepare(options, geometry_for(x, options), x, target)
        if key is not None and layout is not None:
            cache.add((key, layout), task)
    if out is None:
        result = task(x, target)
        return result if given is x and not result.dtype.names else returned_like(given, result)
    if target is not out:
        mark_written(out)  # first, since Ctrl-C may leave it partly written
    task(x, target)
    return out
