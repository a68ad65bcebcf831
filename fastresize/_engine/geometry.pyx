# cython: cdivision=False, overflowcheck=True

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.ref cimport PyObject
from libc.math cimport fabs, floor, isfinite
from libc.stdint cimport int64_t

from fastresize._engine.filters cimport AREA, BOX, NEAREST, POOL
from fastresize._engine.libraries cimport (
    ONNX, OTHER_ITEM, Call, divided_length, is_pillow, item_of, order_passes, place_like, scaled_length, survey,
)
from fastresize._engine.positions cimport EXACT_BIG, common_divisor
from fastresize._engine.ratios cimport Integer, ShortRatio, find_short_ratio, simplest_ratio
from fastresize._engine.request cimport (
    ASYMMETRIC, HALF_PIXEL, HALF_PIXEL_SYMMETRIC, MAX_AXES, NOT_SMALLER, PYTORCH_HALF_PIXEL, ROUND_DOWN,
    ROUND_PREFER_FLOOR, ROUND_UP, STRETCH, TF_CROP_AND_RESIZE, TF_HALF_PIXEL_FOR_NN, Request, Transformation,
)
from fastresize._engine.sampling cimport (
    FILTER, KEEP, LONGEST_ALPHA_AXIS, check_status, fill_taps, filter_axis, keep_axis, reduce_axis, sample_axis,
)
from fastresize._kernels.greatest cimport MOST_PLANES

import math

import numpy as np

from fastresize._clipping import input_range

cnp.import_array()

cdef int64_t BIG_DENOMINATOR = 1 << 60, DOUBLE_INTEGERS = 1 << 53
cdef double MOST_OVERREACH = 1 << 20  # samples by which a box may make a filter wider than its axis
cdef tuple ZERO = (0, 1), ONE = (1, 1)


cdef inline Integer magnitude(Integer n):
    return 0 - n if n < 0 else n  # abs() would box an int64, and a minus sign is not checked for overflow


cdef inline double quotient(Integer above, Integer under) except? -1:
    """Exact if it is a whole number, and the same for both kinds of integer."""
    if under >= BIG_DENOMINATOR:
        return <object>above / <object>under
    return <double>(above // under) + <double>(above % under) / <double>under


cdef inline double as_double(Integer above, Integer under) except? -1:
    """Correctly rounded, so it undoes simplest_ratio."""
    if max(magnitude(above), under) > DOUBLE_INTEGERS:
        return <object>above / <object>under
    return <double>above / <double>under


def check_fits(shape, itemsize):
    """Raises ValueError unless an array can have this shape."""
    if math.prod(filter(None, shape)) * itemsize > PY_SSIZE_T_MAX:
        lengths = ", ".join([str(n) if n < 10**20 else f"about 2**{n.bit_length()}" for n in shape])
        raise ValueError(f"an output of shape ({lengths}) is too large for any array; reduce sizes or scales")


cdef inline Factor factor_of(Request request, int slot):
    cdef Factor factor = Factor(slot >= 0, request.call.filter, request.border, 0, 0, False, 0, 0)
    if request.filters and slot >= 0:
        factor.filter = request.filters[slot]
    if request.borders and slot >= 0:
        factor.border = request.borders[slot]
    return factor


# Sizes

cdef inline Integer size_asked(Geometry g, Request request, int axis, Integer one):
    if g.overrides.sizes != NULL:
        return g.overrides.sizes[g.slots[axis]]
    return request.sizes[g.slots[axis]]


cdef int find_leader(Geometry g, Request request, Integer one) except -2:
    """The axis whose scale an aspect policy gives to all, or -1."""
    cdef Integer size, lead, best = one
    cdef int axis, leader = -1
    for axis in range(g.rank if request.policy != STRETCH else 0):
        if g.slots[axis] < 0 or g.axes[axis].length == 0:
            continue
        size = size_asked(g, request, axis, one)
        if leader >= 0:
            lead = size * g.axes[leader].length - best * g.axes[axis].length
        if leader < 0 or (lead > 0 if request.policy == NOT_SMALLER else lead < 0):
            leader, best = axis, size
    return leader


cdef Integer size_by_scale(Geometry g, Request request, int axis, Integer length):
    cdef Integer above, under
    cdef double size
    above, under, float32 = <tuple>request.scales[g.slots[axis]]
    if request.call.library != ONNX and not is_pillow(&request.call) and above // under < BIG_DENOMINATOR:
        g.factors[axis].scale = <object>above / <object>under if float32 is None else float32
        g.factors[axis].period = min(above, BIG_DENOMINATOR)
        size = scaled_length(request.call.library, length, g.factors[axis].scale, float32 is not None)
    elif float32 is not None:  # ONNX's own type counts by its value, not by the fraction that it stands for
        size = floor(<double>length * <double>float32)
    else:
        return length * above // under
    return int(<object>size)


cdef Integer size_of(Geometry g, Request request, int axis, int leader, Integer one):
    cdef Integer size, above, under, length = g.axes[axis].length
    g.factors[axis] = factor_of(request, g.slots[axis])
    if g.slots[axis] < 0 or (request.policy != STRETCH and leader < 0):
        return length
    if request.scales:
        return size_by_scale(g, request, axis, length)
    if leader < 0:
        return size_asked(g, request, axis, one)
    above, under = size_asked(g, request, leader, one), g.axes[leader].length
    size = (2 * length * above + under) // (2 * under)
    return one if size == 0 and length > 0 and request.call.library != ONNX else size


cdef int find_sizes(Geometry g, Request request, int leader, Integer one) except -1:
    cdef Integer size, total = one
    cdef int axis
    cdef bint empty_input = False, empty_output = False
    if Integer is object:  # in int64 the product below overflows instead
        sizes = []
        for axis in range(g.rank):
            sizes.append(size_of(g, request, axis, leader, one))
        check_fits(sizes, 1)
    for axis in range(g.rank):
        size = size_of(g, request, axis, leader, one)
        total = total * (size if size else one)
        keep_axis(&g.axes[axis], g.axes[axis].length, size, 0, size)
        empty_input |= g.axes[axis].length == 0
        empty_output |= g.axes[axis].size == 0
    if empty_input and not empty_output:
        raise ValueError(
            f"sizes asks for {g.sizes} from an empty input of shape {g.input_shape}; keep the empty axis 0"
        )
    return 0


cdef int find_window(Geometry g, Request request, int axis) except -1:
    cdef Sampling* s = &g.axes[axis]
    cdef Py_ssize_t start, stop
    cdef bint drops = g.reduced >= 0
    part = None if axis == g.reduced else request.slice_for(axis - (drops and axis > g.reduced), g.rank - drops)
    if part is not None:
        start, stop, _ = part.indices(s.size)
        keep_axis(s, s.length, s.size, start, max(start, stop))
    g.windows[axis] = Window(s.start, s.start + s.outputs)
    return 0


# Exact positions. Output i lies at (slope * i + offset) / denominator, and the scale is above / under.
# A box counts them from the sample `base`, which keeps long fractions within int64.

cdef int crop(Sampling* s, Integer slope, Integer offset, Integer last) except -1:
    """Keep the outputs for which slope * i + offset is from 0 to `last`."""
    cdef Integer first, start = s.start, stop = s.start + s.outputs
    if slope < 0:
        slope, offset = magnitude(slope), last - offset
    if slope == 0:
        first, stop = start, stop if 0 <= offset <= last else start
    else:
        first = min(max(start, 0 - offset // slope), stop)
        stop = max(first, min(stop, (last - offset) // slope + 1))
    keep_axis(s, s.length, s.size, first, stop)
    return 0


cdef int set_line(
    Geometry g, Sampling* s, Integer slope, Integer offset, Integer denominator, Py_ssize_t base
) except -1:
    s.reverses = slope < 0
    if s.outputs:
        offset = offset + slope * (s.start + s.outputs - 1 if s.reverses else s.start)
    else:
        offset = offset % denominator
    # A longer step leaves one output at most, so only its fraction matters.
    slope = magnitude(slope)
    slope = min(slope // denominator, s.length) * denominator + slope % denominator
    s.line.ratio = quotient(slope, denominator)
    if denominator < BIG_DENOMINATOR:
        s.line.origin.whole, s.line.origin.rest = base + offset // denominator, offset % denominator
        s.line.advance.whole, s.line.advance.rest = slope // denominator, slope % denominator
        s.line.denominator = denominator
    else:
        big = (slope, offset + <object>base * denominator, denominator)
        g.big_lines = [big, g.big_lines]
        s.line.rule, s.line.big = EXACT_BIG, <PyObject*>big
    return 0


cdef int place_samples(
    Geometry g, Request request, Sampling* s, Integer slope, Integer offset, Integer denominator, Py_ssize_t base
) except -1:
    """Move the line so that its floor is the nearest sample."""
    if request.rounding == ROUND_UP:
        offset = offset + denominator - 1
    elif request.rounding != ROUND_DOWN:
        offset = offset + (denominator - <int>(request.rounding == ROUND_PREFER_FLOOR)) // 2
    set_line(g, s, slope, offset, denominator, base)
    return check_status(sample_axis(s))


cdef double clearance_of(const Sampling* s, Integer slope, Integer offset, Integer denominator) except? -1:
    cdef Integer last = (s.length - 1) * denominator - offset - slope * (s.size - 1)
    return quotient(min(offset, last), denominator) + 0.5


cdef Integer common_to(Integer slope, Integer offset, Integer denominator):
    if Integer is object:
        return math.gcd(slope, offset, denominator)
    else:
        return common_divisor(common_divisor(magnitude(slope), denominator), magnitude(offset))


cdef int place_line(
    Geometry g, Request request, int axis, Integer slope, Integer offset, Integer denominator,
    Integer above, Integer under,
) except -1:
    cdef Sampling* s = &g.axes[axis]
    cdef const Factor* factor = &g.factors[axis]
    cdef Integer unit, common = common_to(slope, offset, denominator)
    cdef double width, clearance = 0.5
    slope, offset, denominator = slope // common, offset // common, denominator // common
    if request.transformation == TF_CROP_AND_RESIZE:
        crop(s, slope, offset, (s.length - 1) * denominator)
    if factor.filter == NEAREST:
        return place_samples(g, request, s, slope, offset, denominator, 0)
    if request.transformation != TF_CROP_AND_RESIZE:
        clearance = clearance_of(s, slope, offset, denominator)
    set_line(g, s, slope, offset, denominator, 0)
    if factor.filter in (AREA, POOL):  # as wide as the step
        if slope:
            under, above = min(magnitude(slope), 2 * denominator * s.length), denominator
    elif not request.call.antialias or above >= under:
        under = above
    unit = s.line.denominator
    width = quotient(under * unit, above)
    return check_status(filter_axis(s, factor.filter, width, request.call.cubic_a, factor.border, clearance))


cdef int place_crop(Geometry g, Request request, int axis, Integer above, Integer under) except -1:
    cdef Sampling* s = &g.axes[axis]
    cdef Integer start, start_under, end, end_under, common, steps = s.size - 1
    start, start_under = <tuple>request.roi[g.slots[axis]] if request.roi else ZERO
    end, end_under = <tuple>request.roi[request.slots + g.slots[axis]] if request.roi else ONE
    if above == under and start == 0 and end == end_under:
        return 0
    start, end = start * end_under * (s.length - 1), end * start_under * (s.length - 1)
    common = start_under * end_under
    if steps == 0:
        return place_line(g, request, axis, steps, start + end, 2 * common, above, under)
    return place_line(g, request, axis, end - start, start * steps, common * steps, above, under)


cdef int place_exactly(Geometry g, Request request, int axis, Integer above, Integer under) except -1:
    cdef Sampling* s = &g.axes[axis]
    cdef Transformation transformation = request.transformation
    cdef Integer slope = 2 * under, offset = 0, denominator = 2 * above
    if transformation == TF_CROP_AND_RESIZE:
        return place_crop(g, request, axis, above, under)
    if above == under:
        return 0
    if transformation == HALF_PIXEL or (transformation == PYTORCH_HALF_PIXEL and s.size > 1):
        offset = under - above
    elif transformation == HALF_PIXEL_SYMMETRIC:
        offset = above * (s.length - 1) - under * (s.size - 1)
    elif transformation == TF_HALF_PIXEL_FOR_NN:
        offset = under
    elif transformation != ASYMMETRIC:  # the corners line up, and a lone output lies on the first
        slope, denominator = s.length - 1 if s.size > 1 else 0, max(s.size - 1, 1)
    return place_line(g, request, axis, slope, offset, denominator, above, under)


cdef int filter_box(
    Geometry g, Request request, int axis, Integer slope, Integer offset, Integer denominator, Py_ssize_t base
) except -1:
    cdef Sampling* s = &g.axes[axis]
    cdef Factor factor = g.factors[axis]
    cdef double step = fabs(factor.end - factor.start) / s.size
    cdef double margin = min(factor.start, factor.end, s.length - factor.start, s.length - factor.end)
    cdef double clearance = max(margin + step / 2 - s.length * 2.0 ** -48, 0.0)  # less what these doubles may be off by
    set_line(g, s, slope, offset, denominator, base)
    cdef double width = s.line.denominator
    if s.outputs and (factor.filter == AREA or (request.call.antialias and magnitude(slope) > denominator)):
        # An empty area stands for the limit of small ones, which any width under the line's unit gives.
        width = max(<double>magnitude(slope), 0.5) if denominator < BIG_DENOMINATOR else max(step, 2.0 ** -50)
    return check_status(filter_axis(s, factor.filter, width, request.call.cubic_a, factor.border, clearance))


cdef int check_reach(Request request, const Sampling* s, Factor factor) except -1:
    """Every tap outside the input is weighed before it is folded in, which must not take minutes."""
    cdef bint widens = request.call.antialias or factor.filter in (AREA, BOX)
    if widens and fabs(factor.end - factor.start) / s.size > s.length + MOST_OVERREACH:
        raise ValueError(
            f"box from {factor.start} to {factor.end} makes each output far wider than its axis of {s.length} samples; "
            "pass a box in samples that lies nearer the input"
        )
    return 0


cdef inline tuple corner_at(Geometry g, Request request, Py_ssize_t at):
    if g.overrides.box != NULL:
        return simplest_ratio(g.overrides.box[at], g.overrides.is_float32)
    return request.box[at]


cdef inline bint find_short_corner(Geometry g, Py_ssize_t at, ShortRatio* ratio) except -1:
    return g.overrides.box != NULL and find_short_ratio(g.overrides.box[at], g.overrides.is_float32, ratio)


cdef bint place_box(Geometry g, Request request, const Call* call, int axis, Integer one) except -1:
    """Returns False, with nothing done, for the whole axis."""
    cdef Sampling* s = &g.axes[axis]
    cdef Factor* factor = &g.factors[axis]
    cdef Integer start, start_under, end, end_under, slope, offset, denominator, common
    cdef ShortRatio head, tail
    cdef Py_ssize_t base, first = g.slots[axis], second = request.slots + first
    if find_short_corner(g, first, &head) and find_short_corner(g, second, &tail):
        start, start_under, end, end_under = head.above, head.under, tail.above, tail.under
    else:
        start, start_under = corner_at(g, request, first)
        end, end_under = corner_at(g, request, second)
    if start == 0 and end == s.length * end_under:
        return False
    factor.has_box = True
    factor.start, factor.end = as_double(start, start_under), as_double(end, end_under)
    check_reach(request, s, factor[0])
    cdef bint inside = 0 <= start <= s.length * start_under and 0 <= end <= s.length * end_under
    base = start // start_under if inside else 0
    start, end = (start - base * start_under) * end_under, (end - base * end_under) * start_under
    slope, denominator = 2 * (end - start), 2 * s.size * start_under * end_under
    offset = 2 * s.size * start + end - start  # from the outer edge, so far
    if not inside:
        crop(s, slope, offset, s.length * denominator)
    if call.library != ONNX and place_like(call, s, factor[0]):
        return True
    offset = offset - denominator // 2
    common = common_to(slope, offset, denominator)
    slope, offset, denominator = slope // common, offset // common, denominator // common
    if factor.filter == NEAREST:
        place_samples(g, request, s, slope, offset, denominator, base)
    else:
        filter_box(g, request, axis, slope, offset, denominator, base)
    return True


cdef int place_axis(Geometry g, Request request, const Call* call, int axis, int leader, Integer one) except -1:
    cdef Sampling* s = &g.axes[axis]
    cdef Integer above = s.size, under = s.length
    if g.slots[axis] < 0 or s.size == 0 or s.length == 0:
        return 0
    if request.box and place_box(g, request, call, axis, one):
        return 0
    if call.library != ONNX:  # under which a policy only chooses the size
        if place_like(call, s, g.factors[axis]):
            return 0
        if divided_length(call, s.length):
            under = divided_length(call, s.length)
            return place_exactly(g, request, axis, above, under)
    elif leader >= 0:
        above, under = size_asked(g, request, leader, one), g.axes[leader].length
    if request.scales:
        above, under, _ = <tuple>request.scales[g.slots[axis]]
    return place_exactly(g, request, axis, above, under)


cdef bint mark_alpha(Geometry g, Request request, const Call* call, cnp.dtype dtype) except -1:
    """Returns whether colours are weighted. Nearest copies, and so does Pillow when nothing changes."""
    cdef int axis = request.alpha_axis
    cdef Sampling* s = &g.axes[axis + g.rank if axis < 0 else axis]
    if s.action != KEEP or s.size != s.length:
        raise ValueError(
            f"alpha_axis={axis}, which an RGBA or LA image implies, must not be resized, but "
            f"{'sizes' if request.sizes else 'scales'} or the crop changes it; leave it out of axes"
        )
    if (call.filter == NEAREST and not call.antialias) or s.length < 2 or (is_pillow(call) and not any(g.resized)):
        return False
    if s.length > LONGEST_ALPHA_AXIS:
        raise ValueError(
            f"alpha_axis={axis} has {s.length} channels, and the most is {LONGEST_ALPHA_AXIS}; "
            "name the axis of channels, or resize them in groups that each end in the alpha"
        )
    if dtype is not None and dtype.kind == c"c":
        raise TypeError(f"alpha_axis needs real numbers, not dtype {dtype}; make each part a channel")
    s.holds_alpha, s.input_start, s.input_stop = True, 0, s.length
    return True


cdef int mark_argmax(Geometry g, Request request) except -1:
    cdef Sampling* s = &g.axes[g.reduced]
    if s.action != KEEP or s.size != s.length:
        raise ValueError(
            f"argmax_axis={request.argmax_axis} must not be resized, but {'sizes' if request.sizes else 'scales'} "
            "or the crop changes it; leave it out of axes"
        )
    if not 0 < s.length <= MOST_PLANES:
        raise ValueError(f"argmax_axis={request.argmax_axis} has length {s.length}; name an axis of 1 to 2**30 classes")
    reduce_axis(s, s.length)
    g.windows[g.reduced] = Window(0, 1)
    return 0


cdef int resolve(Geometry g, Request request, cnp.dtype dtype, const cnp.npy_intp* strides, Integer one) except -1:
    cdef Call call = request.call
    cdef int axis, leader = find_leader(g, request, one)
    find_sizes(g, request, leader, one)
    if call.library != ONNX:
        call.item = OTHER_ITEM if dtype is None else item_of(dtype)
        call.antialias |= request.blurs_floats and dtype is not None and dtype.kind in b"fcV"
        survey(&call, g.axes, g.factors, g.rank, not request.axes, strides, 0 if dtype is None else dtype.itemsize)
    for axis in range(g.rank):
        find_window(g, request, axis)
        place_axis(g, request, &call, axis, leader, one)
    call.has_alpha = request.alpha_axis is not None and mark_alpha(g, request, &call, dtype)
    g.rounds_between = call.library != ONNX and order_passes(&call, g.axes, g.factors, g.rank)
    return mark_argmax(g, request) if g.reduced >= 0 else 0


cdef int set_aside(Geometry g, int rank, Py_ssize_t slots) except -1:
    """One block, for the arrays of each axis and the copies of the overrides."""
    cdef size_t each = sizeof(Sampling) + sizeof(Window) + sizeof(Factor)
    g.axes = <Sampling*>PyMem_Malloc(rank * (each + sizeof(int)) + slots * (sizeof(Py_ssize_t) + 2 * sizeof(double)))
    if g.axes == NULL:
        raise MemoryError
    g.windows = <Window*>(g.axes + rank)
    g.factors = <Factor*>(g.windows + rank)
    g.overrides.box = <double*>(g.factors + rank)
    g.overrides.sizes = <Py_ssize_t*>(g.overrides.box + 2 * slots)
    g.slots = <int*>(g.overrides.sizes + slots)
    return 0


cdef int copy_overrides(Overrides* own, Overrides given, Py_ssize_t slots) except -1:
    cdef Py_ssize_t at
    for at in range(slots if given.sizes != NULL else 0):
        if given.sizes[at] < 0:
            raise ValueError(f"sizes must not be negative, but one is {given.sizes[at]}")
        (<Py_ssize_t*>own.sizes)[at] = given.sizes[at]
    for at in range(2 * slots if given.box != NULL else 0):
        if not isfinite(given.box[at]):
            raise ValueError(f"box must be finite, not {given.box[at]}")
        (<double*>own.box)[at] = given.box[at]
    own.sizes, own.box = own.sizes if given.sizes != NULL else NULL, own.box if given.box != NULL else NULL
    own.is_float32 = given.is_float32
    return 0


cdef Geometry complete(
    Geometry g, Request request, Overrides overrides, const Py_ssize_t* lengths, int rank, cnp.dtype dtype,
    const cnp.npy_intp* strides,
):
    cdef int axis
    set_aside(g, rank, request.slots)
    request.match(lengths, rank, g.slots)
    copy_overrides(&g.overrides, overrides, request.slots)
    g.rank, g.request, g.dtype, g.clip = rank, request, dtype, request.clip
    g.reduced = -1 if request.argmax_axis is None else request.argmax_axis % rank
    for axis in range(rank):
        g.axes[axis].length = lengths[axis]
    try:
        resolve[int64_t](g, request, dtype, strides, 1)
    except OverflowError:
        resolve[object](g, request, dtype, strides, 1)
    for axis in range(rank):
        g.extrapolates |= g.axes[axis].outputs < g.windows[axis].stop - g.windows[axis].start
    return g


cdef inline Geometry with_range(Geometry g, cnp.ndarray x):
    if g.request.clips_to_input and x is not None:
        low, high = input_range(x)
        g.clip = () if low is None else (low, high)
    return g


cdef Geometry item_geometry(
    cnp.ndarray x, Request request, const Py_ssize_t* sizes, const double* box, bint is_float32
):
    cdef Overrides overrides = Overrides(sizes, box, is_float32)
    cdef Geometry g = Geometry.__new__(Geometry)
    return with_range(complete(g, request, overrides, <Py_ssize_t*>x.shape, x.ndim, x.descr, x.strides), x)


cdef slice reach_of(const Sampling* s):
    return slice(s.input_start, s.input_stop) if s.input_stop - s.input_start < s.length else slice(0, s.length)


@cython.final
@cython.no_gc
cdef class Geometry:
    """`like=` follows the library's path for `dtype`, and for the strides of `x`: by default those of C order."""

    def __init__(self, tuple input_shape not None, Request request not None, cnp.dtype dtype=None, cnp.ndarray x=None):
        cdef Py_ssize_t lengths[MAX_AXES]
        cdef int axis, rank = len(input_shape)
        if not 0 < rank <= MAX_AXES or (x is not None and x.ndim != rank):
            raise ValueError(f"shape must have 1 to {MAX_AXES} axes, as many as x, not {rank}")
        if self.axes != NULL:
            raise TypeError("a Geometry is made only once")
        for axis in range(rank):
            lengths[axis] = input_shape[axis]
        complete(self, request, Overrides(NULL, NULL, False), lengths, rank, dtype, NULL if x is None else x.strides)
        with_range(self, x)

    def __dealloc__(self):
        PyMem_Free(self.axes)

    @property
    def input_shape(self):
        return tuple([self.axes[axis].length for axis in range(self.rank)])

    @property
    def argmax_axis(self):
        return None if self.reduced < 0 else self.reduced

    @property
    def result_axes(self):
        """For each axis of the result, that of the input."""
        return [axis for axis in range(self.rank) if axis != self.reduced]

    @property
    def shape(self):
        """Of the result."""
        return tuple([self.windows[axis].stop - self.windows[axis].start for axis in self.result_axes])

    @property
    def sizes(self):
        """The shape of the result if there were no window."""
        return tuple([self.axes[axis].size for axis in self.result_axes])

    @property
    def window(self):
        return tuple([slice(self.windows[axis].start, self.windows[axis].stop) for axis in self.result_axes])

    @property
    def named(self):
        return tuple([self.slots[axis] >= 0 for axis in range(self.rank)])

    @property
    def resized(self):
        return tuple([self.axes[axis].action != KEEP for axis in range(self.rank)])

    @property
    def inside(self):
        """The part of the result that is not extrapolated."""
        starts = {axis: self.axes[axis].start - self.windows[axis].start for axis in self.result_axes}
        return tuple([slice(start, start + self.axes[axis].outputs) for axis, start in starts.items()])

    @property
    def reach(self):
        """The samples that the result depends on. Those beyond a wrapped axis count from its other end."""
        for axis in range(self.rank):
            if self.axes[axis].outputs == 0:
                return (slice(0, 0),) * self.rank
        return tuple([reach_of(&self.axes[axis]) for axis in range(self.rank)])

    @property
    def input_window(self):
        """The part of the input that holds them."""
        pairs = zip(self.reach, self.input_shape)
        return tuple([part if 0 <= part.start and part.stop <= length else slice(0, length) for part, length in pairs])

    def for_window(self, tuple window not None, cnp.ndarray extremes=None):
        """The geometry of another window, for an input in C order that has the range of `extremes`."""
        cdef Py_ssize_t lengths[MAX_AXES]
        cdef Request request = self.request.with_window(window)
        for axis in range(self.rank):
            lengths[axis] = self.axes[axis].length
        cdef Geometry other = Geometry.__new__(Geometry)
        complete(other, request, self.overrides, lengths, self.rank, self.dtype, NULL).clip = self.clip
        return with_range(other, extremes)

    def apart(self, Py_ssize_t rows):
        """If the pass of axis 1 is rounded before that of axis 0 reads every row: one geometry for the first, on so
        many rows and every channel, and one for the second. Otherwise None."""
        cdef const Sampling* down = &self.axes[0]
        if not (self.rounds_between and down.action == FILTER and down.turn == 1 and down.step <= down.widest):
            return None
        if self.extrapolates or any(self.resized[2:]):
            return None
        cdef Geometry first = self.for_window(self.window[:2] + (slice(None),) * (self.rank - 2))
        cdef Geometry second = self.for_window(self.window)
        keep_axis(&first.axes[0], rows, rows, 0, rows)
        first.windows[0] = Window(0, rows)
        keep_axis(&second.axes[1], self.axes[1].size, self.axes[1].size, self.windows[1].start, self.windows[1].stop)
        return first, second

    def taps(self, int axis):
        """Indices and weights, a row for each output inside. Short rows repeat their last index with weight zero."""
        cdef const Sampling* s = &self.axes[<int>range(self.rank)[axis]]
        check_fits((s.outputs, s.max_taps), sizeof(double))
        cdef Py_ssize_t[::1] first = np.empty(s.outputs, np.intp), count = np.empty(s.outputs, np.intp)
        cdef double[:, ::1] weights = np.zeros((s.outputs, s.max_taps))
        if s.outputs:
            check_status(fill_taps(s, 0, s.outputs, &first[0], &count[0], &weights[0, 0]))
        counts = np.asarray(count)[:, None]
        tap = np.arange(counts.max(initial=1))
        rows = slice(None, None, -1 if s.reverses else 1)
        indices = np.asarray(first)[:, None] + np.minimum(tap, counts - 1)
        if s.unrolled:
            indices %= s.length
        return indices[rows], np.where(tap < counts, np.asarray(weights)[:, :len(tap)], 0)[rows]
