"""What `like=` means: each library's choices, as ONNX attributes and a filter.

What attributes cannot say is in _engine/libraries.pyx.
"""

from typing import Any

from ._defaults import Default
from ._engine import Filter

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


def _attributes_of(like: str, mode: str, asked: dict[str, Any]) -> dict[str, Any]:
    pillow = like.startswith("pillow")
    if mode == "nearest":
        transformation, rounding = ("half_pixel", "round_prefer_ceil") if pillow else ("asymmetric", "floor")
        return {"coordinate_transformation_mode": transformation, "nearest_mode": rounding}
    if mode == "area":
        return {"coordinate_transformation_mode": "half_pixel"}
    antialias = pillow or (like == "torch" and (asked["antialias"] or mode == "lanczos"))
    attributes = {"antialias": antialias, "exclude_outside": antialias}
    if like != "torch" or mode == "lanczos" or asked["coordinate_transformation_mode"] != "align_corners":
        attributes["coordinate_transformation_mode"] = "half_pixel"
    return attributes | ({"cubic_coeff_a": -0.5 if antialias else -0.75} if mode == "cubic" else {})


def adopt(like: str, mode: str, attributes: dict[str, Any], given: dict[str, Any]) -> None:
    """Overwrite `attributes` with the library's, unless the caller has `given` a different one."""
    for name, value in _attributes_of(like, mode, attributes).items():
        if attributes[name] != value and not isinstance(given[name], Default):
            raise ValueError(
                f"{name}={given[name]!r} conflicts with like={like!r}, which uses {value!r} for mode={mode!r}; "
                "remove one of them"
            )
        attributes[name] = value
