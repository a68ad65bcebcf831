"""Binds options and a geometry to the dtypes and strides of real arrays."""

from itertools import compress
from typing import Any, Protocol

import numpy as np

from . import _dtypes, _extrapolation
from ._engine import Filter, Geometry, Job, allocate, check_fits
from ._options import Options
from ._types import Array, DType

_NEAREST = Filter.NEAREST
_TAKE_BUFFER_ITEMS = 1 << 16


class Task(Protocol):
    """Resizes any x and out that are laid out like the ones it was made for."""

    nbytes: int

    def __call__(self, x: Array, out: "Array | None") -> Array: ...


def _along_unresized_axes(name: str, values: Array, geometry: Geometry) -> Array:
    """Line a mean or std up with the output's axes, and cut it to the window."""
    free = [1 if resized else size for resized, size in zip(geometry.resized, geometry.sizes, strict=True)]
    shapes = [(1,) * (len(free) - values.ndim) + values.shape]
    if values.ndim == 1:  # one value a channel, wherever the channels are
        matches = [at for at, size in enumerate(free) if size == len(values) and not geometry.named[at]]
        matches = matches or [at for at, size in enumerate(free) if size == len(values)]
        matches = matches[1:] or matches  # the first of several is the batch
        if len(matches) == 1:
            shapes.insert(0, tuple(size if at in matches else 1 for at, size in enumerate(free)))
    for shape in shapes:
        if len(shape) == len(free) and all(n in (1, size) for n, size in zip(shape, free, strict=True)):
            cut = [part if n > 1 else slice(None) for n, part in zip(shape, geometry.window, strict=True)]
            return values.reshape(shape)[tuple(cut)]
    raise ValueError(
        f"{name} has shape {values.shape}, but may only vary along axes that are not resized; "
        f"give it a shape that broadcasts to {tuple(free)}"
    )


def affine_of(options: Options, geometry: Geometry) -> "Array | None":
    """The means, stacked on the factors that follow them."""
    if not options.normalizes:
        return None
    mean = _along_unresized_axes("mean", np.zeros(()) if options.mean is None else options.mean, geometry)
    std = _along_unresized_axes("std", np.ones(()) if options.std is None else options.std, geometry)
    lengths = [b if a == 1 else a for a, b in zip(mean.shape, std.shape, strict=True)]  # np.broadcast stops at rank 32
    affine = np.empty((2, *lengths))
    affine[0], affine[1] = mean, 1 / std
    return affine


def result_dtype(options: Options, source: DType) -> DType:
    """The dtype of a result that has no `out`."""
    if options.dtype is not None:
        return _dtypes.native(options.dtype)
    return np.dtype(np.float32) if options.normalizes and source.kind in "biu" else _dtypes.native(source)


def formats_of(options: Options, source: DType, target: DType) -> _dtypes.Formats | None:
    _extrapolation.check(options.extrapolation_value, target)
    return _dtypes.formats(source, target, options.filter is not _NEAREST, options.normalizes)


class _Take:
    """Nearest for items that own other memory, such as objects."""

    def __init__(self, geometry: Geometry, x: Array) -> None:
        indices = [
            geometry.taps(at)[0][:, 0] - (0 if x.shape[at] == geometry.input_shape[at] else part.start)
            for at, part in enumerate(geometry.input_window)
        ]
        # NumPy takes fewer index arrays than an array may have axes, so axes with one output are indexed away.
        kept = [at == 0 or len(each) > 1 for at, each in enumerate(indices)]
        self._source = tuple(slice(None) if keep else int(each[0]) for keep, each in zip(kept, indices, strict=True))
        self._target = tuple(slice(None) if keep else 0 for keep in kept)
        self._indices = list(compress(indices, kept))
        self.nbytes = sum(each.nbytes for each in self._indices)

    def __call__(self, x: Array, out: Any) -> Any:
        source, target = x[self._source], out[self._target]
        rows = max(1, _TAKE_BUFFER_ITEMS * len(out) // out.size)
        for start in range(0, len(out), rows):
            target[start : start + rows] = source[np.ix_(self._indices[0][start : start + rows], *self._indices[1:])]
        return out


class _Framed:
    """Runs a task on the part of the output that lies inside the input, and extrapolates the rest."""

    def __init__(self, task: Task | None, geometry: Geometry, dtype: DType, fill: Array) -> None:
        self._task, self._geometry, self._dtype, self._fill = task, geometry, dtype, fill
        self._inside, self._resized = geometry.inside, geometry.resized
        self.nbytes = fill.nbytes + (task.nbytes if task else 0)

    def __call__(self, x: Array, out: "Array | None") -> Array:
        if out is None:
            out = allocate(self._geometry, self._dtype, x)
        if self._task is None:
            out[...] = self._fill
            return out
        self._task(x, out[self._inside])
        for at, inside in enumerate(self._inside):
            if self._resized[at]:
                for margin in (slice(inside.start), slice(inside.stop, None)):
                    out[(slice(None),) * at + (margin,)] = self._fill
        return out


def _fill(value: Any, affine: "Array | None", dtype: DType) -> Array:
    if affine is None:
        return _extrapolation.item(value, dtype)
    values = (value - affine[0]) * affine[1]
    return np.array([_extrapolation.item(each, dtype) for each in values.ravel().tolist()], dtype).reshape(values.shape)


def _check_out(out: Array, options: Options, geometry: Geometry) -> None:
    if out.shape != geometry.shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {geometry.shape}; pass a view of that")
    if options.dtype is not None and _dtypes.name_of(options.dtype) != _dtypes.name_of(out.dtype):
        raise TypeError(f"dtype is {options.dtype}, but out has dtype {out.dtype}; leave dtype out")


def prepare(options: Options, geometry: Geometry, x: Array, out: "Array | None") -> tuple[Task, Array]:
    """The task, and the array for it to write. That is allocated first, so a hopeless size fails at once."""
    if out is not None:
        _check_out(out, options, geometry)
        dtype = out.dtype
    else:
        dtype = result_dtype(options, x.dtype)
    formats = formats_of(options, x.dtype, dtype)
    affine = affine_of(options, geometry)
    if out is None:
        check_fits(geometry.shape, dtype.itemsize)
        out = allocate(geometry, dtype, x)
    inside = out[geometry.inside] if geometry.extrapolates else out
    task: Task | None = None
    if inside.size and formats:
        task = Job(geometry, x, inside, formats, affine, min(options.threads or 0, 2**31 - 1))
        if inside is out:
            return task, out
    elif inside.size:
        task = _Take(geometry, x)
    fill = _fill(options.extrapolation_value, affine, dtype) if geometry.extrapolates else np.zeros((), dtype)
    return _Framed(task, geometry, dtype, fill), out
