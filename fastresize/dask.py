"""Lazy resizing of dask arrays. Needs the extra `fastresize[dask]`."""

import itertools
import math
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.core import normalize_chunks
from dask.array.utils import meta_from_array
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import NDArray

from . import Plan
from ._api import DEFAULTS
from ._interop import as_array, image_modes
from ._options import implied_by_images, parse_strictly

__all__ = ["resize"]

Slices = tuple[slice, ...]


def _refuse_mask(chunk: Any) -> None:
    if isinstance(chunk, np.ma.MaskedArray):
        raise TypeError("x has masked chunks, whose mask would be lost; resize its data and its mask separately")


def _lazy(x: Any) -> Any:
    if isinstance(x, (list, tuple)) and any(isinstance(item, da.Array) for item in x):
        x = da.stack([_lazy(item) for item in x])
    x = da.asanyarray(x if hasattr(x, "shape") else as_array("x", x))
    _refuse_mask(meta_from_array(x))
    if any(math.isnan(length) for length in x.shape):
        raise ValueError("x has chunks of unknown size; call x.compute_chunk_sizes() first")
    return x


def _cut(part: Slices, chunk: Any) -> Any:
    """A copy of the part, so that the scheduler can drop a chunk whose border is still needed."""
    _refuse_mask(chunk)  # the array may not have declared it
    piece = chunk[part]
    return piece if piece.size == chunk.size else piece.copy()


def _resize_block(plan: Plan, places: list[Slices], *pieces: NDArray[Any]) -> Any:
    # Always in C order, since the order of the passes follows the layout.
    needed = np.zeros([part.stop - part.start for part in plan.input_window], plan.input_dtype)
    for place, piece in zip(places, pieces, strict=True):
        needed[place] = piece
    return plan(needed)


def _overlaps(plan: Plan, axis: int, edges: NDArray[np.intp], holds_alpha: bool) -> list[tuple[int, slice, slice]]:
    """For each input chunk that the axis has a tap in: its number, the part needed, and where that goes."""
    needed = plan.input_window[axis]
    if needed.start == needed.stop:
        return []
    indices, weights = plan.weights(axis)
    samples = np.arange(needed.start, needed.stop) if holds_alpha else indices[weights != 0]
    overlaps = []
    for number in np.unique(np.searchsorted(edges, samples, "right") - 1).tolist():
        origin = int(edges[number])
        start, stop = max(needed.start, origin), min(needed.stop, int(edges[number + 1]))
        overlaps.append(
            (number, slice(start - origin, stop - origin), slice(start - needed.start, stop - needed.start))
        )
    return overlaps


def _default_chunks(x: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Neither a task's output nor its input is much larger than an input chunk."""
    pairs = zip(x.chunksize, x.shape, shape, strict=True)
    return tuple(max(1, min(chunk, math.ceil(chunk * size / max(length, 1)))) for chunk, length, size in pairs)


def resize(x: Any, sizes: Any = None, *, chunks: Any = None, **options: Any) -> da.Array:
    """Resize lazily. For any chunking, the result has the bits of `fastresize.resize` on the C-ordered array.

    Args:
        x: A dask array, or anything that `dask.array.asarray` takes, such as a Zarr array.
        sizes: As for `fastresize.resize`, and so are `options`, except `out`. Each task has one thread by default.
        chunks: Of the result, in any form that dask takes. By default no larger than the input's.
    """
    given, x = x, _lazy(x)
    if unknown := options.keys() - DEFAULTS.keys():
        raise TypeError(f"resize has no option {min(unknown)!r}; it takes chunks, {', '.join(DEFAULTS)}")
    options = {"threads": 1} | options
    checked = parse_strictly(DEFAULTS | options | {"sizes": sizes})
    options |= implied_by_images(checked, image_modes(given))
    Plan(x.shape, x.dtype, sizes, **options)  # checks the window against the shape
    options.pop("window", None)
    whole = Plan(x.shape, x.dtype, sizes, **options)
    alpha_axis = None if options.get("alpha_axis") is None else int(options["alpha_axis"]) % x.ndim
    chunks = _default_chunks(x, whole.output_shape) if chunks is None else chunks
    chunks = normalize_chunks(chunks, whole.output_shape, dtype=whole.output_dtype)
    token = tokenize(x, sizes, chunks, options)
    edges = [np.cumsum((0, *each)) for each in x.chunks]
    ranges = [[slice(*ends) for ends in itertools.pairwise(itertools.accumulate((0, *each)))] for each in chunks]
    tasks: dict[Any, Any] = {}
    for block in np.ndindex(*map(len, chunks)):
        part = tuple(each[at] for each, at in zip(ranges, block, strict=True))
        plan = Plan(x.shape, x.dtype, sizes, window=part, **options)
        places, keys = [], []
        overlaps = [_overlaps(plan, axis, each, axis == alpha_axis) for axis, each in enumerate(edges)]
        for overlap in itertools.product(*overlaps):
            numbers, cut, place = zip(*overlap, strict=True)
            keys.append((f"cut-{token}", *block, *numbers))
            places.append(place)
            tasks[keys[-1]] = (partial(_cut, cut), (x.name, *numbers))
        tasks[(f"resize-{token}", *block)] = (partial(_resize_block, plan, places), *keys)
    graph = HighLevelGraph.from_collections(f"resize-{token}", tasks, dependencies=[x])
    result = da.Array(graph, f"resize-{token}", chunks, dtype=whole.output_dtype)
    return result if checked.window is None else result[checked.window]
