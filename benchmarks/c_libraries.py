"""zimg and libyuv through ctypes, where they are installed (Debian: libzimg2 and libyuv0). Neither has threads.

Each takes images as (batch, height, width, channels), and returns the call to time and the array that it fills.
"""

import ctypes
import ctypes.util
import weakref
from collections.abc import Callable
from ctypes import byref, c_char, c_double, c_int, c_size_t, c_ssize_t, c_uint, c_void_p
from typing import Any

import numpy as np

Prepared = tuple[Callable[[], Any], np.ndarray]
LIBRARIES = {
    peer: ctypes.CDLL(path)
    for peer, name in (("zimg", "zimg"), ("libyuv", "yuv"))
    if (path := ctypes.util.find_library(name))
}
ALIGNMENT = 64  # what zimg asks of addresses and strides under AVX-512

# From zimg.h.
API_VERSION, RANGE_FULL, CPU_AUTO_64B, BUFFER_MAX = 2 << 8 | 4, 1, 2, 2**32 - 1
PIXEL_TYPES = {"uint8": 0, "uint16": 1, "float16": 2, "float32": 3}
ZIMG_FILTERS = {"nearest": 0, "linear": 1, "cubic": 2}

# From libyuv/scale*.h. UVScale_16 is left out because its header calls it incomplete.
YUV_FILTERS = {"nearest": 0, "linear": 2}
YUV_SCALERS = {
    ("uint8", 1): "ScalePlane",
    ("uint8", 2): "UVScale",
    ("uint8", 3): "RGBScale",
    ("uint8", 4): "ARGBScale",
    ("uint16", 1): "ScalePlane_16",
}


def structure(*groups: tuple[Any, str]) -> type[ctypes.Structure]:
    """A C struct, from pairs of a type and the names of the neighbouring members that have it."""
    fields = [(name, kind) for kind, names in groups for name in names.split()]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


ImageFormat = structure(
    (c_uint, "version width height pixel_type subsample_w subsample_h"),
    (c_int, "color_family matrix_coefficients transfer_characteristics color_primaries"),
    (c_uint, "depth"),
    (c_int, "pixel_range field_parity chroma_location"),
    (c_double * 4, "active_region"),
    (c_int, "alpha"),
)
BuilderParams = structure(
    (c_uint, "version resample_filter"),
    (c_double, "filter_param_a filter_param_b"),
    (c_int, "resample_filter_uv"),
    (c_double, "filter_param_a_uv filter_param_b_uv"),
    (c_int, "dither_type cpu_type"),
    (c_double, "nominal_peak_luminance"),
    (c_char, "allow_approximate_gamma"),
)
ImagePlane = structure((c_void_p, "data"), (c_ssize_t, "stride"), (c_uint, "mask"))
ImageBuffer = structure((c_uint, "version"), (ImagePlane * 4, "plane"))


def with_aligned_rows(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeroed images, with a spare row at each end, since vector loops overrun."""
    batch, height, width, channels = shape
    size = np.dtype(dtype).itemsize
    stride = width * channels * size
    stride += -stride % ALIGNMENT
    block = np.zeros((batch * height + 2) * stride + ALIGNMENT, np.uint8)
    offset = stride + -block.ctypes.data % ALIGNMENT
    return np.ndarray(shape, dtype, block, offset, (height * stride, stride, channels * size, size))


def source_and_result(images: np.ndarray, sizes: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    batch, _, _, channels = images.shape
    source = with_aligned_rows(images.shape, images.dtype)
    source[...] = images
    return source, with_aligned_rows((batch, *sizes, channels), images.dtype)


def repeat(function: Callable[..., Any], calls: list[tuple[Any, ...]], *owners: np.ndarray) -> Callable[[], Any]:
    """Calls `function` with each set of arguments, and keeps alive the `owners` of the memory that they point to."""

    def run() -> tuple[np.ndarray, ...]:
        for arguments in calls:
            function(*arguments)
        return owners

    return run


def zimg_format(planes: np.ndarray) -> Any:
    described = ImageFormat()
    LIBRARIES["zimg"].zimg_image_format_default(byref(described), API_VERSION)
    described.height, described.width = planes.shape[1:3]
    described.pixel_type, described.pixel_range = PIXEL_TYPES[planes.dtype.name], RANGE_FULL
    return byref(described)


def zimg_graph(source: np.ndarray, result: np.ndarray, attributes: dict[str, Any]) -> c_void_p:
    library, params = LIBRARIES["zimg"], BuilderParams()
    library.zimg_graph_builder_params_default(byref(params), API_VERSION)
    params.resample_filter, params.cpu_type = ZIMG_FILTERS[attributes["mode"]], CPU_AUTO_64B
    # Keys' cubic with coefficient a is Mitchell and Netravali's with B = 0 and C = -a.
    params.filter_param_a, params.filter_param_b = 0, -attributes.get("cubic_coeff_a", -0.75)
    library.zimg_filter_graph_build.restype = c_void_p
    address = library.zimg_filter_graph_build(zimg_format(source), zimg_format(result), byref(params))
    if address is None:
        raise NotImplementedError("zimg builds no graph for this job")
    graph = c_void_p(address)
    weakref.finalize(graph, library.zimg_filter_graph_free, c_void_p(address))
    return graph


def zimg_buffer(plane: np.ndarray) -> Any:
    buffer = ImageBuffer(API_VERSION)
    buffer.plane[0] = ImagePlane(plane.ctypes.data, plane.strides[0], BUFFER_MAX)
    return byref(buffer)


def zimg(images: np.ndarray, sizes: tuple[int, ...], attributes: dict[str, Any]) -> Prepared:
    if images.shape[-1] > 1:
        raise NotImplementedError("zimg takes planes, not interleaved channels")
    library, (source, result), needed = LIBRARIES["zimg"], source_and_result(images, sizes), c_size_t()
    graph = zimg_graph(source, result, attributes)
    if library.zimg_filter_graph_get_tmp_size(graph, byref(needed)):
        raise NotImplementedError("zimg cannot size its scratch")
    scratch = with_aligned_rows((1, 1, needed.value, 1), np.uint8)
    no_callbacks = [None] * 4
    calls = [
        (graph, *map(zimg_buffer, pair), c_void_p(scratch.ctypes.data), *no_callbacks)
        for pair in zip(source, result, strict=True)
    ]
    return repeat(library.zimg_filter_graph_process, calls, source, result, scratch), result


def yuv_arguments(image: np.ndarray) -> tuple[c_void_p, int, int, int]:
    height, width, _ = image.shape
    return c_void_p(image.ctypes.data), image.strides[0] // image.itemsize, width, height


def libyuv(images: np.ndarray, sizes: tuple[int, ...], attributes: dict[str, Any]) -> Prepared:
    if attributes.get("antialias"):
        raise NotImplementedError("libyuv antialiases with a box alone")
    scaler = LIBRARIES["libyuv"][YUV_SCALERS[images.dtype.name, images.shape[-1]]]
    filtering, (source, result) = YUV_FILTERS[attributes["mode"]], source_and_result(images, sizes)
    calls = [(*yuv_arguments(old), *yuv_arguments(new), filtering) for old, new in zip(source, result, strict=True)]
    return repeat(scaler, calls, source, result), result


def versions() -> list[str]:
    """The installed libraries, for a report. libyuv does not tell its version."""
    names = dict(zip(LIBRARIES, LIBRARIES, strict=True))
    if "zimg" in names:
        parts = c_uint(), c_uint(), c_uint()
        LIBRARIES["zimg"].zimg_get_version_info(*map(byref, parts))
        names["zimg"] += " " + ".".join(str(part.value) for part in parts)
    return list(names.values())
