"""Lazy resizing of dask arrays. Needs the extra `fastresize[dask]`."""

import itertools
import math
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.core import normalize_chunks
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import NDArray

from . import Plan

__all__ = ["resize"]

Slices = tuple[slice, ...]


def _cut(part: Slices, chunk: Any) -> Any:
    """A copy of the part, so that the scheduler can drop a chunk whose border is still needed."""
    if isinstance(chunk, np.ma.MaskedArray):
        raise TypeError("x has masked chunks, whose mask would be lost; resize its data and its mask separately")
    piece = chunk[part]
    return piece if piece.size == chunk.size else piece.copy()


def _resize_block(plan: Plan, places: list[Slices], *pieces: NDArray[Any]) -> Any:
    # Always in C order, since the order of the passes follows the layout.
    needed = np.zeros([part.stop - part.start for part in plan.input_window], plan.input_dtype)
    for place, piece in zip(places, pieces, strict=True):
        needed[place] = piece
    return plan(needed)


def _overlaps(plan: Plan, axis: int, edges: NDArray[np.intp]) -> list[tuple[int, slice, slice]]:
    """For each input chunk that the axis has a tap in: its number, the part needed, and where that goes."""
    needed = plan.input_window[axis]
    if needed.start == needed.stop:
        return []
    indices, weights = plan.weights(axis)
    overlaps = []
    for number in np.unique(np.searchsorted(edges, indices[weights != 0], "right") - 1).tolist():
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
    x = da.asanyarray(x)
    if any(math.isnan(length) for length in x.shape):
        raise ValueError("x has chunks of unknown size; call x.compute_chunk_sizes() first")
    options = {"threads": 1} | options
    window = options.pop("window", None)
    Plan(x.shape, x.dtype, sizes, window=window, **options)
    whole = Plan(x.shape, x.dtype, sizes, **options)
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
        for overlap in itertools.product(*(_overlaps(plan, axis, each) for axis, each in enumerate(edges))):
            numbers, cut, place = zip(*overlap, strict=True)
            keys.append((f"cut-{token}", *block, *numbers))
            places.append(place)
            tasks[keys[-1]] = (partial(_cut, cut), (x.name, *numbers))
        tasks[(f"resize-{token}", *block)] = (partial(_resize_block, plan, places), *keys)
    graph = HighLevelGraph.from_collections(f"resize-{token}", tasks, dependencies=[x])
    result = da.Array(graph, f"resize-{token}", chunks, dtype=whole.output_dtype)
    return result if window is None else result[window]
