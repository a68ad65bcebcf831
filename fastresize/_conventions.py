"""What `like=` means: each library's choices, as ONNX attributes and a filter."""

from typing import Any

from ._defaults import Default
from ._engine import Filter

LIBRARIES = ("pillow", "pillow12", "torch", "opencv")

FILTERS = {
    "nearest": Filter.NEAREST,
    "linear": Filter.LINEAR,
    "cubic": Filter.CUBIC,
    "area": Filter.AREA,
    "lanczos": Filter.LANCZOS3,
}
_OWN_FILTERS: dict[tuple[str | None, str], Filter] = {
    ("pillow", "area"): Filter.BOX,
    ("pillow12", "area"): Filter.BOX,
    ("torch", "area"): Filter.POOL,
    ("opencv", "lanczos"): Filter.LANCZOS4,
}


def filter_for(like: str | None, mode: str) -> Filter:
    return _OWN_FILTERS.get((like, mode), FILTERS[mode])


def _attributes_of(like: str, mode: str, antialias: bool) -> dict[str, Any]:
    pillow = like.startswith("pillow")
    if mode == "nearest":
        transformation, rounding = ("half_pixel", "round_prefer_ceil") if pillow else ("asymmetric", "floor")
        return {"coordinate_transformation_mode": transformation, "nearest_mode": rounding}
    if mode == "area":
        return {"coordinate_transformation_mode": "half_pixel"}
    antialias = pillow or (like == "torch" and (antialias or mode == "lanczos"))
    attributes = {"coordinate_transformation_mode": "half_pixel", "antialias": antialias, "exclude_outside": antialias}
    return attributes | ({"cubic_coeff_a": -0.5 if antialias else -0.75} if mode == "cubic" else {})


def adopt(like: str, mode: str, attributes: dict[str, Any], given: dict[str, Any]) -> None:
    """Overwrite `attributes` with the library's, unless the caller has `given` a different one."""
    for name, value in _attributes_of(like, mode, attributes["antialias"]).items():
        if attributes[name] != value and not isinstance(given[name], Default):
            raise ValueError(
                f"{name}={given[name]!r} conflicts with like={like!r}, which uses {value!r} for mode={mode!r}; "
                "remove one of them"
            )
        attributes[name] = value


def pillow_pass_order(like: str, axes: list[int], shrinks: list[int]) -> tuple[int, ...]:
    """The order of Pillow's passes over `axes`, which ascend and lose `shrinks` pixels each."""
    if like == "pillow" and len(axes) == 2 and shrinks[0] > max(0, 2 * shrinks[1]):
        return tuple(axes)
    return tuple(reversed(axes))
