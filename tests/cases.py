"""Seeded random jobs, and arrays in awkward layouts that end at an unreadable page."""

import ctypes
import importlib.util
import math
import mmap
import sys

import numpy as np

from fastresize import output_shape
from fastresize._hook import LOADS, MOVES, ROW_STEPS

REAL = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float16", "float32", "float64"]
if importlib.util.find_spec("ml_dtypes"):  # wheels are also tested with NumPy alone
    REAL.append(importlib.import_module("ml_dtypes").bfloat16.__name__)
NUMERIC = [*REAL, "complex64", "complex128", *["uint8", "float32"] * 4]
COPY_ONLY = ["bool", "S3", "U5", "S40", "object", "datetime64[s]", "longdouble"]
FILTERS = ["linear", "cubic", "area", "lanczos"]
MODES = ["nearest", "nearest", "linear", "linear", "linear", "cubic", "cubic", "area", "lanczos"]
BORDERS = ["edge", "reflect", "symmetric", "wrap"]
TRANSFORMATIONS = [
    *("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners"),
    *("asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"),
]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def log_uniform(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def noise(rng, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        if rng.random() < 0.3:  # extremes find overshoot and the worst rounding
            return np.array([limits.min, limits.max], dtype)[rng.integers(2, size=shape)]
        return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    if dtype.kind in "bSUOM":
        return rng.integers(2 if dtype.kind == "b" else 99999, size=shape).astype(dtype)
    values = rng.uniform(-100, 100, shape)
    return (values + 1j * rng.uniform(-100, 100, shape) if dtype.kind == "c" else values).astype(dtype)


def guarded(shape, dtype, at_end=True):
    """An array flush against an unreadable page: vector loads past it crash, where a sanitizer sees nothing."""
    dtype = np.dtype(dtype)
    size = math.prod(shape) * dtype.itemsize
    if dtype.hasobject or not size or sys.platform == "win32":
        return np.zeros(shape, dtype)
    body = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, body + 2 * mmap.PAGESIZE), np.uint8)
    for guard in (0, body + mmap.PAGESIZE):
        address = ctypes.c_void_p(memory.ctypes.data + guard)
        assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    start = mmap.PAGESIZE + (body - size if at_end else 0)
    return memory[start : start + size].view(dtype).reshape(shape)


def awkward(rng, shape, dtype):
    """A zeroed view with a random axis order, gaps, reversals, byte order and alignment, and the array behind it."""
    dtype, rank = np.dtype(dtype), len(shape)
    if rng.random() < 0.4:
        whole = guarded(shape, dtype, rng.random() < 0.7)
        return whole, whole
    if rng.random() < 0.25 and dtype.kind in "iufcUM":
        dtype = dtype.newbyteorder()
    order = pick(rng, [np.arange(rank), np.arange(rank), np.arange(rank)[::-1], rng.permutation(rank)])
    steps = [pick(rng, [1, 1, 1, 1, 1, -1, -1, 2, -3 if rank < 3 else 1]) for _ in shape]
    lengths = [n * abs(step) + pick(rng, [0, 0, 0, 1]) for n, step in zip(shape, steps, strict=True)]
    packed = rng.random() < 0.1 and not dtype.hasobject
    item = np.dtype([("pad", np.uint8), ("value", dtype)]) if packed else dtype
    whole = guarded([lengths[axis] for axis in order], item, rng.random() < 0.7)
    view = (whole["value"] if packed else whole).transpose(np.argsort(order))
    return view[tuple(slice(None, None, step) for step in steps)][tuple(map(slice, shape))], whole


def relaid(rng, x):
    view, _ = awkward(rng, x.shape, x.dtype)
    view[...] = x
    return view


def random_shape(rng, elements):
    """A shape, and the axes to resize."""
    spatial = pick(rng, [1, 2, 2, 2, 2, 3, 3, 4])
    before = [int(log_uniform(rng, 1, 40)) for _ in range(pick(rng, [0, 0, 1, 2]))][: 5 - spatial]
    after = pick(rng, [[], [], [], [1], [2], [3], [3], [4], [13], [24], [32], [70], [2, 3]])
    side = min(max(elements / math.prod(before + after), 2) ** (1 / spatial), 700)
    lengths = [max(1, int(side * log_uniform(rng, 0.3, 2))) for _ in range(spatial)]
    shape, axes = before + lengths + after, list(range(len(before), len(before) + spatial))
    if rng.random() < 0.15:
        axes = list(rng.permutation(len(shape))[:spatial])
    return tuple(shape), [int(axis - len(shape) * (rng.random() < 0.2)) for axis in rng.permutation(axes)]


def random_options(rng, shape, axes, mode):
    growth = 16 ** (1 / len(axes)) if math.prod(shape) < 20000 else 3 ** (1 / len(axes))
    ratios = [
        pick(rng, [0.5, 2, 1, 1 / 3, 1.5, *(log_uniform(rng, low, growth) for low in (0.02, 0.2, 0.5, 0.5))])
        for _ in axes
    ]
    options = {
        "axes": axes,
        "mode": mode,
        "coordinate_transformation_mode": pick(rng, TRANSFORMATIONS + ["half_pixel"] * 3),
    }
    if rng.random() < 0.3:
        precision = pick(rng, [np.float16, np.float32, np.float64])
        options["scales"] = np.array([max(r, 1.01 / shape[a]) for r, a in zip(ratios, axes, strict=True)], precision)
    else:
        options["sizes"] = [max(1, round(shape[a] * r)) for r, a in zip(ratios, axes, strict=True)]
        options["keep_aspect_ratio_policy"] = pick(rng, ["stretch"] * 6 + ["not_larger", "not_smaller"])
    if options["coordinate_transformation_mode"] == "tf_crop_and_resize":
        ends = [pick(rng, [0, 1, 0.5, 0.25, rng.uniform(-0.2, 1.2), rng.random()]) for _ in range(2 * len(axes))]
        options |= {"roi": np.array(ends, pick(rng, [np.float32, np.float64])), "extrapolation_value": 7}
    if mode == "nearest":
        options["nearest_mode"] = pick(rng, ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])
    else:
        options["antialias"] = int(rng.random() < 0.5)
        options["cubic_coeff_a"] = pick(rng, [-0.75, -0.5, -1.0, 0.0])
    return options | {"exclude_outside": int(rng.random() < 0.5)}


def random_job(rng, dtypes=None):
    """An input and options. Sizes run from less than a vector to many tiles."""
    mode = pick(rng, MODES)
    shape, axes = random_shape(rng, log_uniform(rng, 10, 150_000))
    x = noise(rng, shape, pick(rng, dtypes or NUMERIC + COPY_ONLY * (mode == "nearest")))
    return x, random_options(rng, shape, axes, mode)


def beyond_onnx(rng, x, options, splines=True):
    """The options, half of the time with some of a spline, borders, a mode for each axis and `clip`."""
    if rng.random() < 0.5 or x.dtype.name not in NUMERIC:
        return options
    options, count = dict(options), len(options["axes"])
    if rng.random() < 0.3:
        options["mode"] = [pick(rng, MODES + ["spline"] * splines) for _ in range(count)]
    elif splines and rng.random() < 0.4:
        options["mode"] = "spline"
    if rng.random() < 0.7:
        options["border"] = pick(rng, [*BORDERS[1:], [pick(rng, BORDERS) for _ in range(count)]])
        options["exclude_outside"] = 0
    if set(np.ravel(options["mode"])) == {"nearest"}:
        options["antialias"] = 0
    if x.dtype.kind != "c" and rng.random() < 0.25:
        values = x[np.isfinite(x)].astype(float)
        middle = rng.choice(values) if values.size else 0
        low, high = (middle + sign * abs(middle) * rng.random(free_shape(rng, x, options["axes"])) for sign in (-1, 1))
        options["clip"] = pick(rng, [(low, high), (low, high), (low, None), (None, high)])
    return options


def random_window(rng, shape):
    ends = [sorted(rng.choice(n + 1, 2, replace=False)) if n else (0, 0) for n in shape]
    return tuple(slice(None) if rng.random() < 0.3 else slice(*map(int, pair)) for pair in ends)


def shape_of(shape, options):
    """Of the result, before any window."""
    sizing = options.keys() & {"sizes", "scales", "axes", "keep_aspect_ratio_policy", "like"}
    return output_shape(shape, **{name: options[name] for name in sizing})


def free_shape(rng, x, axes):
    """Of values that vary along some of the axes that are not resized."""
    resized = [axis % x.ndim for axis in axes]
    return [n if axis not in resized and rng.random() < 0.7 else 1 for axis, n in enumerate(x.shape)]


def random_conversion(rng, x, axes):
    """A `dtype`, and often a `mean` and a `std`."""
    fits_float16 = x.dtype.kind not in "iu" or x.itemsize == 1
    options = {"dtype": pick(rng, [name for name in REAL if name != "float16" or fits_float16] + ["float32"] * 6)}
    if rng.random() < 0.7:
        for name, low in (("mean", -5), ("std", 1)):
            options[name] = rng.uniform(low, 5, free_shape(rng, x, axes))
    return options


def real_length(rng, typical):
    """Half of them lie around a power of two, where rows are padded and vectors end."""
    length = typical * log_uniform(rng, 0.6, 1.6)
    if rng.random() < 0.5:
        length = 2 ** round(math.log2(length)) + rng.integers(-4, 5)
    return max(1, int(length))


def real_layout(rng):
    """The lengths before the resized axes, how many of those there are, and the lengths after."""
    return pick(rng, [
        *[([], 2, [3])] * 4, *[([], 2, [])] * 3, ([], 2, [4]), ([], 2, [2]), ([3], 2, []), ([2, 3], 2, []),
        ([4], 2, [3]), ([17], 2, []), ([], 2, [13]), ([], 2, [64]), ([], 3, []), ([2], 3, []), ([], 3, [3]),
        ([], 4, []), ([9], 1, []), ([130], 1, []), ([], 1, [33]), ([40], 1, [3]),
    ])  # fmt: skip


def real_shape(rng, elements, layout):
    """As of an image, a batch, a volume or a signal of about so many elements; and the axes to resize."""
    before, spatial, after = layout
    side = min(max(elements / math.prod(before + after), 2) ** (1 / spatial), 5000)
    lengths = [real_length(rng, side) for _ in range(spatial)]
    return (*before, *lengths, *after), list(range(len(before), len(before) + spatial))


def random_choices(rng):
    """For `forced`: those that must not change a bit."""
    values = {
        "row_step": ROW_STEPS, "move": MOVES, "wide": [0, 1], "near": [0, 1], "byte_weights": [0, 1],
        "prefetch": [0, 1], "row_halvings": [0, 1, 3], "outer_halvings": [0, 1, 3], "pull_bytes": [1, 1000, 1 << 20],
        "kept_bytes": [0, 5000], "loads": LOADS, "streams": [0, 1],
    }  # fmt: skip
    return {name: pick(rng, each) for name, each in values.items() if rng.random() < 0.6}
