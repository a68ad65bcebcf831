"""Reads PIL images. `np.asarray` would take longer than Pillow's own resize, so this shares their memory instead."""

import sys
from typing import Any

import numpy as np

from ._arrow import view_values
from ._types import Array, DType

_COPIED_STRIP_BYTES = 256 << 10  # stays in cache between Pillow's copy and ours
_BYTE = np.dtype(np.uint8)
# The modes that lie in memory as `np.asarray` shows them. A pixel of several bands takes four bytes.
_DTYPES: dict[str, DType] = {
    mode: np.dtype(dtype)
    for mode, dtype in {
        "L": "u1",
        "P": "u1",
        "I": "i4",
        "F": "f4",
        "I;16": "<u2",
        "I;16L": "<u2",
        "I;16B": ">u2",
    }.items()
}
_BANDS = (
    dict.fromkeys(("LA", "La", "PA"), slice(0, 4, 3))
    | dict.fromkeys(("RGB", "YCbCr", "HSV"), slice(0, 3))
    | dict.fromkeys(("RGBA", "RGBa", "RGBX", "CMYK"), slice(0, 4))
)


def is_image(value: Any) -> bool:
    return isinstance(value, getattr(sys.modules.get("PIL.Image"), "Image", ()))


def can_export(image: Any) -> bool:
    """Whether small crops of the image can be viewed. It loads the image, which may change its mode and size."""
    image.load()
    if not hasattr(image, "__arrow_c_array__") or 0 in image.size:  # from Pillow 11.2
        return False
    # Before 13, Pillow exports padded rows as if they were dense.
    return (image.mode in _DTYPES or image.mode in _BANDS) and sys.modules["PIL.Image"].core.get_alignment() == 1


def _memory(image: Any) -> "Array | None":
    """The padded pixels of an image that `can_export`, or None if they are not one block, as above 16 MB."""
    if image.readonly and int(sys.modules["PIL"].__version__.partition(".")[0]) < 13:
        return None  # it maps a file or a buffer, whose export would crash
    try:
        values = view_values(image.__arrow_c_array__()[1], _DTYPES.get(image.mode, _BYTE))
    except ValueError:
        return None
    return values.reshape(_padded_shape(image))


def _padded_shape(image: Any) -> tuple[int, ...]:
    return (image.height, image.width, 4) if image.mode in _BANDS else (image.height, image.width)


def is_scattered(image: Any) -> bool:
    """Whether the image is too large to view whole, but crops of it can be."""
    return can_export(image) and not image.readonly and _memory(image) is None


def stand_in(image: Any) -> Array:
    """An array with the shape and dtype of an image that `can_export`, and no memory to speak of."""
    bands = (len(image.getbands()),) if image.mode in _BANDS else ()
    return np.broadcast_to(np.zeros((), _DTYPES.get(image.mode, _BYTE)), (image.height, image.width, *bands))


def row_bytes(image: Any, width: int) -> int:
    return width * (_DTYPES[image.mode].itemsize if image.mode in _DTYPES else 4)


def pixels(image: Any) -> Array:
    """What `np.asarray` gives, without a copy if possible."""
    if not can_export(image):
        return np.asarray(image)
    memory = _memory(image)
    if memory is None and (memory := _copied(image)) is None:
        return np.asarray(image)
    return memory[..., _BANDS[image.mode]] if image.mode in _BANDS else memory


def _copied(image: Any) -> "Array | None":
    width, height = image.size
    whole = np.empty(_padded_shape(image), _DTYPES.get(image.mode, _BYTE))
    rows = max(1, _COPIED_STRIP_BYTES // row_bytes(image, width))
    for top in range(0, height, rows):
        strip = _memory(image.crop((0, top, width, min(top + rows, height))))
        if strip is None:
            return None
        whole[top : top + rows] = strip
    return whole
