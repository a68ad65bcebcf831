"""The output's shape, and the scale of each axis, from sizes, scales, axes and the aspect policy."""

import math
import sys
from typing import Any

from ._numbers import integers
from ._options import Sizing
from ._types import Ratio


def parse_shape(shape: Any) -> tuple[int, ...]:
    lengths = integers("shape", shape)
    if not 0 < len(lengths) <= 64 or not all(0 <= length <= sys.maxsize for length in lengths):
        raise ValueError(f"shape must have 1 to 64 lengths, none negative or beyond 2**63, not {shape!r}")
    return lengths


def _suggest_axes(shape: tuple[int, ...], count: int) -> tuple[int, ...]:
    channels_last = count < len(shape) and shape[-1] <= 4
    end = len(shape) - channels_last
    return tuple(range(end - count, end))


def resized_axes(shape: tuple[int, ...], sizing: Sizing) -> list[int]:
    rank, given = len(shape), sizing.axes
    name, count = ("sizes", len(sizing.sizes)) if sizing.sizes else ("scales", len(sizing.scales))
    if not given:
        if count == rank:
            return list(range(rank))
        cure = f", or say which to resize, such as axes={_suggest_axes(shape, count)}" if 0 < count < rank else ""
        raise ValueError(f"{name} has {count} values, but shape {shape} has {rank} axes; give one for each{cure}")
    if min(given) < -rank or max(given) >= rank:
        raise ValueError(f"axes={given} is out of range for shape {shape}; use {-rank} to {rank - 1}")
    axes = [axis % rank for axis in given]
    if len(set(axes)) < len(axes):
        raise ValueError(f"axes={given} repeats an axis; name each once")
    if count != len(axes):
        raise ValueError(f"{name} has {count} values, but axes={given} has {len(axes)}; give one for each")
    return axes


def _common_scale(lengths: list[int], sizing: Sizing) -> Ratio:
    sign = 1 if sizing.policy == "not_smaller" else -1
    best = None
    for size, length in zip(sizing.sizes, lengths, strict=True):
        if length and (best is None or sign * (size * best[1] - best[0] * length) > 0):
            best = size, length
    return best or (1, 1)


def resolve_sizes(shape: tuple[int, ...], sizing: Sizing, axes: list[int]) -> tuple[list[int], list[Ratio]]:
    sizes, scales = list(shape), [(1, 1)] * len(shape)
    for axis, (ratio, float32) in zip(axes, sizing.scales, strict=False):
        scales[axis] = ratio
        sizes[axis] = shape[axis] * ratio[0] // ratio[1] if float32 is None else math.floor(shape[axis] * float32)
    if sizing.policy == "stretch":
        for axis, size in zip(axes, sizing.sizes, strict=False):
            sizes[axis], scales[axis] = size, (size, shape[axis])
    elif sizing.sizes:
        above, under = common = _common_scale([shape[axis] for axis in axes], sizing)
        for axis in axes:
            sizes[axis], scales[axis] = (2 * shape[axis] * above + under) // (2 * under), common
    if 0 in shape and 0 not in sizes:
        raise ValueError(f"sizes asks for {tuple(sizes)} from an empty input of shape {shape}; keep the empty axis 0")
    check_fits(sizes, 1)
    return sizes, scales


def check_fits(shape: list[int] | tuple[int, ...], itemsize: int) -> None:
    if (math.prod(shape) or math.prod(filter(None, shape))) * itemsize > sys.maxsize:
        lengths = ", ".join(str(n) if n < 10**20 else f"about 2**{n.bit_length()}" for n in shape)
        raise ValueError(f"an output of shape ({lengths}) is too large for any array; reduce sizes or scales")
