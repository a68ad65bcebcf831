"""Where each axis's outputs lie in the input. Knows nothing of data or dtypes."""

from math import gcd
from typing import Any, NamedTuple

from ._engine import Axis, Filter
from ._options import CROP, Options
from ._shapes import resized_axes, resolve_sizes
from ._types import Ratio

Line = tuple[int, int, int]  # output i lies at (slope * i + offset) / denominator

_WHOLE_RANGE = ((0, 1), (1, 1))
_NEAREST, _AREA, _POOL, _BOX = Filter.NEAREST, Filter.AREA, Filter.POOL, Filter.BOX


class Geometry(NamedTuple):
    input_shape: tuple[int, ...]
    window: list[Ratio]  # the start and stop of the outputs wanted
    shape: tuple[int, ...]  # of those
    axes: tuple[Axis, ...]  # over the outputs wanted that are not extrapolated
    chosen: list[int]  # the axes that the call named
    extrapolates: bool

    def inside(self) -> tuple[slice, ...]:
        """The part of the result that is not extrapolated."""
        pairs = zip(self.axes, self.window, strict=True)
        return tuple(slice(axis.start - start, axis.stop - start) for axis, (start, _) in pairs)

    def input_window(self) -> tuple[slice, ...]:
        if any(axis.start == axis.stop for axis in self.axes):
            return (slice(0, 0),) * len(self.axes)
        return tuple(axis.input_slice for axis in self.axes)


def _line(transformation: str, length: int, size: int, scale: Ratio, corners: tuple[Ratio, ...]) -> Line:
    above, under = scale
    if transformation == "half_pixel" or (transformation == "pytorch_half_pixel" and size > 1):
        return 2 * under, under - above, 2 * above
    if transformation == "asymmetric":
        return under, 0, above
    if transformation == "half_pixel_symmetric":
        return 2 * under, (length - 1) * above - (size - 1) * under, 2 * above
    if transformation == "tf_half_pixel_for_nn":
        return 2 * under, under, 2 * above
    if transformation == CROP:
        (start, start_under), (end, end_under) = corners
        start, end, common = start * end_under * (length - 1), end * start_under * (length - 1), start_under * end_under
        return (end - start, start * (size - 1), common * (size - 1)) if size > 1 else (0, start + end, 2 * common)
    return (length - 1, 0, size - 1) if size > 1 else (0, 0, 1)


def _inside(line: Line, length: int, start: int, stop: int) -> Ratio:
    """The outputs from start to stop that lie between the first sample and the last."""
    slope, offset, denominator = line
    last = (length - 1) * denominator
    if slope < 0:
        slope, offset = -slope, last - offset
    if slope == 0:
        return (start, stop) if 0 <= offset <= last else (start, start)
    first = min(max(start, -(offset // slope)), stop)
    return first, max(first, min(stop, (last - offset) // slope + 1))


def _rounded(line: Line, nearest_mode: str) -> Line:
    """The line whose floor is the nearest sample."""
    slope, offset, denominator = line
    if nearest_mode in ("floor", "ceil"):
        return slope, offset + (denominator - 1) * (nearest_mode == "ceil"), denominator
    return 2 * slope, 2 * offset + denominator - (nearest_mode == "round_prefer_floor"), 2 * denominator


def _axis(options: Options, length: int, size: int, scale: Ratio, corners: tuple[Ratio, ...], window: Ratio) -> Axis:
    if (scale[0] == scale[1] and corners == _WHOLE_RANGE) or size == 0 or length == 0:
        return Axis(length, size, *window)
    slope, offset, denominator = _line(options.coordinate_transformation_mode, length, size, scale, corners)
    common = gcd(slope, offset, denominator)
    line = slope, offset, denominator = slope // common, offset // common, denominator // common
    if options.coordinate_transformation_mode == CROP:
        window = _inside(line, length, *window)
    kind = options.filter
    if kind is _NEAREST:
        return Axis(length, size, *window, kind, _rounded(line, options.nearest_mode))
    if kind is _AREA or kind is _POOL:
        stretch = (min(abs(slope), 2 * length * denominator), denominator) if slope else (scale[1], scale[0])
    else:
        stretch = (scale[1], scale[0]) if (options.antialias or kind is _BOX) and scale[0] < scale[1] else (1, 1)
    if denominator == 1 and stretch[0] <= stretch[1]:  # every output lands on a sample
        kind = _NEAREST
    return Axis(length, size, *window, kind, line, stretch, options.cubic_coeff_a, options.exclude_outside)


def _ranges(window: tuple[Any, ...], sizes: list[int]) -> list[Ratio]:
    at = window.index(...) if ... in window else len(window)
    before, after = window[:at], window[at + 1 :]
    missing = len(sizes) - len(before) - len(after)
    if missing < 0:
        raise ValueError(f"window has more slices than the output's {len(sizes)} axes; give at most one for each")
    parts = (*before, *[slice(None)] * missing, *after)
    ends = [part.indices(size) for part, size in zip(parts, sizes, strict=True)]
    return [(start, max(start, stop)) for start, stop, _ in ends]


def resolve(shape: tuple[int, ...], options: Options) -> Geometry:
    chosen = resized_axes(shape, options.sizing)
    sizes, scales = resolve_sizes(shape, options.sizing, chosen)
    corners: list[tuple[Ratio, ...]] = [_WHOLE_RANGE] * len(shape)
    if options.roi:
        if len(options.roi) != 2 * len(chosen):
            raise ValueError(f"roi has {len(options.roi)} values; give {len(chosen)} starts, then {len(chosen)} ends")
        for position, axis in enumerate(chosen):
            corners[axis] = options.roi[position :: len(chosen)]
    window = [(0, size) for size in sizes] if options.window is None else _ranges(options.window, sizes)
    axes = tuple([_axis(options, *each) for each in zip(shape, sizes, scales, corners, window, strict=True)])
    extrapolates = bool(options.roi) and [(axis.start, axis.stop) for axis in axes] != window
    return Geometry(shape, window, tuple([stop - start for start, stop in window]), axes, chosen, extrapolates)
