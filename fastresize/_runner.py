"""The path that every call takes: view the arrays, find or make their task, and run it."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from ._geometry import Geometry
from ._interop import as_array, returned_like
from ._keys import layout_key
from ._options import Options
from ._tasks import prepare
from ._types import Array

CACHE_BYTES = 36 << 20
_ENTRY_BYTES = 4096  # the key, and the Python objects around the tables


class Cache:
    """Holds at most CACHE_BYTES, and forgets the oldest entries first."""

    def __init__(self) -> None:
        self.entries: OrderedDict[Hashable, Any] = OrderedDict()
        self._bytes = 0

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

Describe = Callable[[Any, Array], tuple[Options, Geometry]]


def run(cache: Cache, key: bytes | None, describe: Describe, arguments: Any, given: Any, out: Any) -> Any:
    """Resize `given`. `key` stands for `arguments`, which `describe` checks against x if no task is cached."""
    x = given if type(given) is np.ndarray else as_array("x", given)
    target = out
    if out is not None:
        target = out if type(out) is np.ndarray else as_array("out", out)
        if not target.flags.writeable:
            raise ValueError("out is read-only; pass a writable array")
        if np.may_share_memory(x, target):
            target[...] = run(cache, key, describe, arguments, x, np.empty_like(target))
            return out
    entry = key, layout_key(x, target)
    task = cache.entries.get(entry)
    if task is None:
        task, target = prepare(*describe(arguments, x), x, target)
        if key is not None:
            cache.add(entry, task)
    result = task(x, target)
    if out is not None:
        return out
    return result if given is x and not result.dtype.names else returned_like(given, result)
