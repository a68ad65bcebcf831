"""Reads PIL images. `np.asarray` would take longer than Pillow's own resize, so this shares their memory instead."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._arrow import view_values
from ._engine import Geometry
from ._types import Array, DType

_COPIED_STRIP_BYTES = 256 << 10  # stays in cache between Pillow's copy and ours
_STRIPS_IN_IMAGE = 8  # few, since each is planned by itself
_MOST_STRIP_BYTES = 12 << 20  # within one of Pillow's blocks
_REACHES_IN_STRIP = 8  # neighbouring strips share about one output's reach
_THIN_STRIP_BYTES = 2 << 20
_TURNED_ROWS = 32  # the engine is quickest on a multiple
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


def _can_export(image: Any) -> bool:
    """Whether small crops of the image can be viewed. It loads the image, which may change its mode and size."""
    image.load()
    if not hasattr(image, "__arrow_c_array__") or 0 in image.size:  # from Pillow 11.2
        return False
    # Before 13, Pillow exports padded rows as if they were dense.
    return (image.mode in _DTYPES or image.mode in _BANDS) and sys.modules["PIL.Image"].core.get_alignment() == 1


def _memory(image: Any) -> "Array | None":
    """The padded pixels of an image that `_can_export`, or None if they are not one block, as above 16 MB."""
    if image.readonly and int(sys.modules["PIL"].__version__.partition(".")[0]) < 13:
        return None  # it maps a file or a buffer, whose export would crash
    try:
        values = view_values(image.__arrow_c_array__()[1], _DTYPES.get(image.mode, _BYTE))
    except ValueError:
        return None
    return values.reshape(_padded_shape(image))


def _padded_shape(image: Any) -> tuple[int, ...]:
    return (image.height, image.width, 4) if image.mode in _BANDS else (image.height, image.width)


def is_scattered(x: Any) -> bool:
    """Whether x is an image that owns its memory, in too many blocks to view whole."""
    return is_image(x) and _can_export(x) and not x.readonly and _memory(x) is None


def stand_in(image: Any) -> Array:
    """An array with the shape and dtype of an image that `_can_export`, and no memory to speak of."""
    bands = (len(image.getbands()),) if image.mode in _BANDS else ()
    return np.broadcast_to(np.zeros((), _DTYPES.get(image.mode, _BYTE)), (image.height, image.width, *bands))


def _row_bytes(image: Any, width: int) -> int:
    return width * (_DTYPES[image.mode].itemsize if image.mode in _DTYPES else 4)


def pixels(image: Any) -> Array:
    """What `np.asarray` gives, without a copy if possible."""
    if not _can_export(image):
        return np.asarray(image)
    memory = _memory(image)
    if memory is None and (memory := _copied(image)) is None:
        return np.asarray(image)
    return memory[..., _BANDS[image.mode]] if image.mode in _BANDS else memory


def _copied(image: Any) -> "Array | None":
    width, height = image.size
    whole = np.empty(_padded_shape(image), _DTYPES.get(image.mode, _BYTE))
    rows = max(1, _COPIED_STRIP_BYTES // _row_bytes(image, width))
    for top in range(0, height, rows):
        strip = _memory(image.crop((0, top, width, min(top + rows, height))))
        if strip is None:
            return None
        whole[top : top + rows] = strip
    return whole


def _outputs_in_strip(image: Any, whole: Geometry) -> int:
    (rows, columns, *_), inside = whole.input_window, whole.inside[0]
    if rows.start == rows.stop:
        return max(1, whole.shape[0])
    middle = whole.window[0].start + (inside.start + inside.stop) // 2
    one = whole.for_window((slice(middle, middle + 1), *whole.window[1:])).input_window[0]
    reach, size = one.stop - one.start, _row_bytes(image, columns.stop - columns.start)
    usual = image.height * _row_bytes(image, image.width) // _STRIPS_IN_IMAGE
    held = min(max(usual // size, _REACHES_IN_STRIP * reach), _MOST_STRIP_BYTES // size)
    # If even the largest strips would mostly overlap, it is quicker to copy the input once.
    share = (held - reach) / (rows.stop - rows.start) if held >= 2 * reach else 1
    return max(1, int(share * (inside.stop - inside.start)))


def _cropped(image: Any, whole: Geometry, rows: slice, columns: slice) -> Array:
    # A Plan may be given only its input window.
    top, left = (0, 0) if whole.input_shape[:2] == image.size[::-1] else (part.start for part in whole.input_window[:2])
    return pixels(image.crop((columns.start - left, rows.start - top, columns.stop - left, rows.stop - top)))


def strips(image: Any, whole: Geometry) -> Iterator[tuple[Geometry, Array, slice]]:
    """For each run of the result's rows: its geometry, a copy of the pixels that it needs, and those rows."""
    first, outputs = whole.window[0].start, _outputs_in_strip(image, whole)
    for start in range(0, whole.shape[0], outputs):
        stop = min(start + outputs, whole.shape[0])
        geometry = whole.for_window((slice(first + start, first + stop), *whole.window[1:]))
        rows, columns, *_ = geometry.input_window
        is_outside = rows.start == rows.stop
        yield geometry, stand_in(image) if is_outside else _cropped(image, whole, rows, columns), slice(start, stop)


def rows_in_thin_strip(image: Any, whole: Geometry) -> int:
    """0 if the rows, at the result's width, would take more memory than one of `strips` may."""
    rows, columns, *_ = (part.stop - part.start for part in whole.input_window)
    if not 0 < rows * _row_bytes(image, whole.shape[1]) <= _MOST_STRIP_BYTES:
        return 0
    fitting: int = max(_THIN_STRIP_BYTES // _row_bytes(image, columns), 1)
    return min(fitting - fitting % _TURNED_ROWS or fitting, int(rows))


def thin_strips(image: Any, whole: Geometry, rows: int) -> Iterator[tuple[int, Array]]:
    """Copies of so many rows of the input window, with their places in it. The last overlaps the one before."""
    held, columns, *_ = whole.input_window
    for start in range(held.start, held.stop, rows):
        top = min(start, held.stop - rows)
        yield top - held.start, _cropped(image, whole, slice(top, top + rows), columns)
