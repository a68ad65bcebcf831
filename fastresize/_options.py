"""Checks everything about a call that does not depend on the input's shape."""

from typing import Any, NamedTuple

import numpy as np

from . import _conventions, _dtypes
from ._engine import Filter
from ._numbers import integer, integers, real, reals, simplest_fraction
from ._types import Array, DType, Ratio

CROP = "tf_crop_and_resize"
TRANSFORMATIONS = (
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_half_pixel_for_nn",
    CROP,
)
NEAREST_MODES = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
POLICIES = ("stretch", "not_larger", "not_smaller")
_MODES = tuple(_conventions.FILTERS)


class Scale(NamedTuple):
    ratio: Ratio
    float32: float | None  # ONNX's own type sizes the output by its value, not by the fraction that it stands for


class Sizing(NamedTuple):
    sizes: tuple[int, ...]
    scales: tuple[Scale, ...]
    axes: tuple[int, ...]
    policy: str


class Options(NamedTuple):
    sizing: Sizing
    roi: tuple[Ratio, ...]
    filter: Filter
    extrapolation_value: Any
    window: tuple[Any, ...] | None
    dtype: "DType | None"
    mean: "Array | None"
    std: "Array | None"
    like: str | None
    threads: int | None
    coordinate_transformation_mode: str
    nearest_mode: str
    cubic_coeff_a: float
    exclude_outside: bool
    antialias: bool


def _choice(name: str, value: Any, choices: tuple[str, ...]) -> str:
    text = value.decode() if isinstance(value, bytes) else value  # a node's attributes hold bytes
    if not isinstance(text, str) or text not in choices:
        raise ValueError(f"{name}={value!r} is not valid; use one of {', '.join(map(repr, choices))}")
    return str(text)


def _flag(name: str, value: Any) -> bool:
    if not isinstance(value, (int, np.integer, np.bool_)) or value not in (0, 1):
        raise ValueError(f"{name} must be True, False, 0 or 1, not {value!r}")
    return bool(value)


def _scale(value: Any) -> Scale:
    if value <= 0:
        raise ValueError(f"scales must be greater than 0, not {value}")
    return Scale(simplest_fraction(value), float(value) if isinstance(value, np.float32) else None)


def _window(window: Any) -> tuple[Any, ...]:
    parts = tuple(window) if isinstance(window, (tuple, list)) else (window,)
    slices = [part for part in parts if part is not Ellipsis]
    if not all(isinstance(part, slice) for part in slices) or len(parts) > len(slices) + 1:
        raise TypeError(f"window must be slices of the output, such as np.s_[:, 10:20], not {window!r}")
    for part in slices:
        if part.step not in (None, 1):
            raise ValueError(f"window takes slices of step 1, not {part}; slice the result instead")
        if not all(end is None or hasattr(end, "__index__") for end in (part.start, part.stop)):
            raise TypeError(f"window takes slices of integers, not {part}")
    return parts


def _statistic(name: str, given: Any) -> "Array | None":
    if given is None:
        return None
    try:
        values = np.asarray(given).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be a real number or an array of them, not {given!r}") from error
    if not np.isfinite(values).all() or (name == "std" and not values.all()):
        raise ValueError(f"{name} must be finite{' and not zero' * (name == 'std')}, not {given!r}")
    return values


def parse_sizing(sizes: Any, scales: Any, axes: Any, policy: Any) -> Sizing:
    sizing = Sizing(
        integers("sizes", sizes),
        () if scales is None else tuple(map(_scale, reals("scales", scales))),
        integers("axes", axes),
        _choice("keep_aspect_ratio_policy", policy, POLICIES),
    )
    if bool(sizing.sizes) == bool(sizing.scales):
        raise ValueError(f"pass exactly one of sizes and scales, not {'both' if sizing.sizes else 'neither'}")
    if sizing.sizes and min(sizing.sizes) < 0:
        raise ValueError(f"sizes must not be negative, but are {sizing.sizes}")
    return sizing


def parse_options(arguments: tuple[Any, ...]) -> Options:
    """`arguments` are those of `resize` in order, without x and out."""
    sizes, scales, axes, roi, mode, transformation, rounding, a, exclude, fill, antialias, policy = arguments[:12]
    window, dtype, mean, std, like, threads = arguments[12:]
    mode = _choice("mode", mode, _MODES)
    attributes: dict[str, Any] = {
        "coordinate_transformation_mode": _choice("coordinate_transformation_mode", transformation, TRANSFORMATIONS),
        "nearest_mode": _choice("nearest_mode", rounding, NEAREST_MODES),
        "cubic_coeff_a": float(real("cubic_coeff_a", a)),
        "exclude_outside": _flag("exclude_outside", exclude),
        "antialias": _flag("antialias", antialias),
    }
    if like is not None:
        like = _choice("like", like, _conventions.LIBRARIES)
        given = dict(zip(attributes, (transformation, rounding, a, exclude, antialias), strict=True))
        _conventions.adopt(like, mode, attributes, given)
    if attributes["antialias"] and mode == "nearest":
        raise ValueError("antialias needs a filter to widen; pass mode='linear' or mode='cubic' with it")
    if abs(attributes["cubic_coeff_a"]) > 1e6:
        raise ValueError(f"cubic_coeff_a={a} is beyond +-1e6; the usual values are -0.5 and -0.75")
    if threads is not None and (threads := integer("threads", threads)) < 1:
        raise ValueError(f"threads must be at least 1, or None for the default, not {threads}")
    corners = reals("roi", roi)
    return Options(
        parse_sizing(sizes, scales, axes, policy),
        tuple(map(simplest_fraction, corners)) if attributes["coordinate_transformation_mode"] == CROP else (),
        _conventions.filter_for(like, mode),
        _dtypes.scalar(fill),
        None if window is None else _window(window),
        dtype,
        _statistic("mean", mean),
        _statistic("std", std),
        like,
        threads,
        *attributes.values(),
    )
