cimport cython

from fastresize._cache cimport find, keep, leave_hash
from fastresize._engine.affine cimport line_up
from fastresize._engine.batch cimport is_small, run_small
from fastresize._engine.geometry cimport item_geometry
from fastresize._engine.job cimport Job, allocate, current_settings, new_job, operands_of
from fastresize._engine.problem cimport Format
from fastresize._engine.request cimport MAX_AXES
from fastresize._kernels.holes cimport Nodata
from fastresize._keys cimport append_bytes, append_dtype, append_layout, append_word, is_plain
from fastresize._measures cimport append_measures, read_measures
from fastresize._overlap cimport check_no_overlap, extent_of, meet

from functools import partial
from itertools import count

import numpy as np

from fastresize._interop import as_array, image_modes, mark_written, returned_like
from fastresize._masks import is_masked, resize_masked
from fastresize._options import for_images
from fastresize._pillow import is_scattered, rows_in_thin_strip, stand_in, strips, thin_strips
from fastresize._reductions import check_indices_fit
from fastresize._stored import is_stored, read_part, shaped_like
from fastresize._tasks import Framed, Margins, Take, bind_dtypes, extrapolated, with_every_axis

cnp.import_array()

cdef enum:
    MOST_THREADS = 1 << 30
    MOST_HELD_MEMO_BYTES = 16 << 20  # which teams of several sizes may leave behind

cdef object serials = count(2)  # its `next` is atomic


@cython.final
cdef class Binding:
    def __cinit__(self, cnp.dtype dtype, tuple formats):
        self.dtype, self.numpy_copies = dtype, formats is None
        cdef Nodata nodata
        if formats is not None:
            nodata.given, nodata.value, nodata.source, nodata.target = formats[5]
            self.formats = Formats(
                Format(formats[0], formats[1], False), Format(formats[2], formats[3], False), formats[4], nodata
            )


cdef Memos hold_memos():
    cdef Key key
    key.size, key.words[0] = 1, MEMOS
    cdef Memos memos = find(&key)
    if memos is None or memos.nbytes > MOST_HELD_MEMO_BYTES:
        memos = Memos()
    return memos if memos.hold() else None


cdef int hand_on(Memos memos) except -1:
    cdef Py_ssize_t before = memos.nbytes
    cdef Key key
    key.size, key.words[0] = 1, MEMOS
    memos.let_go()
    return keep(&key, memos, memos.nbytes) if memos.nbytes != before else 0


cdef cnp.ndarray view_out(out):
    cdef cnp.ndarray target = out if type(out) is cnp.ndarray else as_array("out", out)
    if not cnp.PyArray_ISWRITEABLE(target):
        raise ValueError("out is read-only; pass a writable array")
    return target


cdef cnp.ndarray data_of(out):
    """For checks alone, since `out` may have a mask."""
    return None if out is None else view_out(out.data if is_masked(out) else out)


cdef object returned(given, cnp.ndarray result):
    if type(given) is cnp.ndarray and cnp.PyArray_TYPE(result) != cnp.NPY_VOID:
        return result
    return returned_like(given, result)


cdef int check_out(cnp.ndarray out, Geometry geometry) except -1:
    cdef bint drops = geometry.reduced >= 0, fits = out.ndim == geometry.rank - drops
    cdef int at, axis
    for at in range(out.ndim if fits else 0):
        axis = at + (drops and at >= geometry.reduced)
        fits &= out.shape[at] == geometry.windows[axis].stop - geometry.windows[axis].start
    if not fits:
        raise ValueError(
            f"out has shape {np.shape(out)}, but the result has shape {geometry.shape}; pass a view of that"
        )
    return check_no_overlap(out)


@cython.final
@cython.no_gc
cdef class Checked:
    cdef int point_at(self, cnp.ndarray x, cnp.ndarray out) except -1:
        self.x, self.out = x, allocate(self.geometry, self.binding.dtype, x) if out is None else out
        self.inside = self.out[self.geometry.inside] if self.geometry.extrapolates else self.out
        if self.geometry.reduced >= 0:
            self.inside = with_every_axis(self.inside, self.geometry)
        return 0

    cdef Checked again(self, cnp.ndarray x, cnp.ndarray out):
        cdef Checked other = Checked.__new__(Checked)
        other.geometry, other.binding, other.affine = self.geometry, self.binding, self.affine
        other.margins, other.threads = self.margins, self.threads
        other.point_at(x, out)
        return other

    cdef bint suits_engine(self) noexcept:
        return not self.binding.numpy_copies and cnp.PyArray_SIZE(self.inside) > 0

    cdef Operands operands(self) noexcept:
        return operands_of(self.geometry, self.x, self.inside, self.binding.formats, self.affine)

    cdef void list_axes(self, Axis* axes) noexcept:
        cdef cnp.ndarray x = self.x
        cdef int axis
        for axis in range(x.ndim):
            axes[axis] = Axis(&self.geometry.axes[axis], x.shape[axis], x.strides[axis], self.inside.strides[axis])

    cdef bint run_if_new(self, const Key* key) except -1:
        cdef Axis axes[MAX_AXES]
        if self.margins is not None or not self.suits_engine() or current_settings().jobs is not None:
            return False
        cdef Operands operands = self.operands()
        self.list_axes(axes)
        if not is_small(&operands, axes) or not leave_hash(key):
            return False
        cdef Memos memos = hold_memos()
        if memos is None:
            return False
        try:
            run_small(&operands, axes, self.x.data, self.inside.data, memos)
        finally:
            hand_on(memos)
        return True

    cdef object task(self):
        if self.suits_engine():
            task = new_job(self.geometry, self.x, self.inside, self.binding.formats, self.affine, self.threads)
            if self.margins is None and self.geometry.reduced < 0:
                return task
        else:
            task = Take(self.geometry, self.x) if cnp.PyArray_SIZE(self.inside) else None
        return Framed(task, self.geometry, self.binding.dtype, self.margins)


cdef bint has_own_sizes(Request request, const Py_ssize_t* sizes) except -1:
    cdef Py_ssize_t slot
    for slot in range(request.slots):
        if <Py_ssize_t>request.sizes[slot] != sizes[slot]:
            return False
    return True


cdef Resizer for_one_use(options, geometry_for):
    cdef Resizer resizer = Resizer(options, geometry_for)
    resizer.serial = 0
    return resizer


def run_once(geometry, options, x, out):
    return for_one_use(options, lambda x, options: geometry)(x, out)


@cython.final
cdef class Resizer:
    """Resizes any x under one set of options. `geometry_for(x, options)` replaces the geometry of x's own shape."""

    def __cinit__(self, options, geometry_for=None):
        self.options, self.request, self.geometry_for = options, options.request, geometry_for
        self.for_modes = {}
        self.threads = min(options.threads or 0, <object>MOST_THREADS)
        self.serial = next(serials) if options.dtype is None or is_plain(options.dtype) else 0
        if options.clips_to_input:  # the range of each x is part of its task
            self.serial = 0
        if options.normalizes:
            self.means = Statistic("mean", 0 if options.mean is None else options.mean)
            self.scales = Statistic("std", 1 if options.std is None else 1 / options.std)

    def __call__(self, given, out):
        cdef Measures measures
        read_measures(&measures, None, None)
        return self.resize(given, out, &measures)

    def check_statistics(self, Geometry geometry not None):
        """Raises unless `mean` and `std` fit the geometry."""
        if self.means is not None:
            line_up(self.means, self.scales, geometry)

    cdef Resizer for_input(self, given):
        """Itself, unless `given` holds PIL images that need other options."""
        modes = image_modes(given)
        if not modes:
            return self
        key = frozenset(modes)
        if key not in self.for_modes:
            options = for_images(self.options, modes)
            self.for_modes[key] = None if options is self.options else Resizer(options, self.geometry_for)
        return self.for_modes[key] or self

    cdef bint binding_key(self, Key* key, cnp.ndarray x, cnp.ndarray out) except -1:
        key.size = 0
        return (
            self.serial != 0
            and append_word(key, 2 * self.serial + (out is None))
            and append_dtype(key, x.descr)
            and (out is None or append_dtype(key, out.descr))
        )

    cdef bint task_key(self, Key* key, cnp.ndarray x, cnp.ndarray out, const Measures* measures) except -1:
        return (
            self.binding_key(key, x, out)
            and append_layout(key, x)
            and (out is None or append_layout(key, out))
            and append_measures(key, measures)
        )

    cdef Binding bind(self, cnp.ndarray x, cnp.ndarray out):
        cdef Key key
        cdef bint cached = self.binding_key(&key, x, out)
        binding = find(&key) if cached else None
        if binding is None:
            binding = Binding(*bind_dtypes(self.options, x.descr, None if out is None else out.descr))
            if cached:
                keep(&key, binding, 0)
        return binding

    cdef Geometry geometry_of(self, cnp.ndarray x, const Measures* measures):
        cdef Py_ssize_t sizes[MAX_AXES]
        cdef Py_ssize_t slot, slots = self.request.slots
        if self.geometry_for is not None:
            return self.geometry_for(x, self.options)
        if x.ndim == 0:
            raise ValueError(f"x must be an array with at least one axis, not a single {type(x.item()).__name__}")
        # Where the counts cannot fit, the request's own values make the geometry say so.
        cdef bint has_sizes = measures.size_count and slots <= MAX_AXES
        cdef const double* box = &measures.box[0] if measures.box_count == 2 * slots else NULL
        for slot in range(slots if has_sizes else 0):
            sizes[slot] = measures.sizes[slot if measures.size_count > 1 else 0]
        has_sizes = has_sizes and not has_own_sizes(self.request, sizes)
        return item_geometry(x, self.request, &sizes[0] if has_sizes else NULL, box, box and measures.is_float32)

    cdef object fill_for(self, Checked checked):
        """The extrapolated items, which take NumPy longer than a small resize takes."""
        cdef Affine affine = checked.affine
        cdef Key key
        key.size = 0
        cdef bint cached = (
            self.serial != 0
            and append_word(&key, FILL) and append_word(&key, self.serial) and append_dtype(&key, checked.binding.dtype)
        )
        if affine is not None:
            cached = cached and append_bytes(&key, c"x", affine.lengths, affine.rank * sizeof(Py_ssize_t))
            cached = cached and append_bytes(&key, c"=", affine.means, 2 * affine.count * sizeof(double))
        fill = find(&key) if cached else None
        if fill is None:
            fill = extrapolated(self.options.extrapolation_value, affine, checked.binding.dtype)
            if cached:
                keep(&key, fill, fill.nbytes)
        return fill

    cdef Checked check(self, cnp.ndarray x, cnp.ndarray out, const Measures* measures):
        return self.check_against(self.geometry_of(x, measures), x, out)

    cdef Checked check_against(self, Geometry geometry, cnp.ndarray x, cnp.ndarray out):
        cdef Checked checked = Checked.__new__(Checked)
        checked.geometry, checked.threads = geometry, self.threads
        if out is not None:
            check_out(out, checked.geometry)
        checked.binding = self.bind(x, out)
        if geometry.reduced >= 0:
            check_indices_fit(geometry, checked.binding.dtype)
        if self.means is not None:
            checked.affine = line_up(self.means, self.scales, checked.geometry)
        checked.point_at(x, out)  # before any table is built, so that a hopeless size fails at once
        if checked.geometry.extrapolates:
            checked.margins = Margins(checked.geometry, self.fill_for(checked))
        return checked

    cdef cnp.ndarray run(self, cnp.ndarray x, cnp.ndarray out, given_out, const Measures* measures):
        """`out` is None, or the view of `given_out`."""
        cdef Checked checked
        cdef Key key
        if out is not None and meet(extent_of(x), extent_of(out)):
            check_no_overlap(out)
            result = np.empty_like(out)
            self.run(x, result, result, measures)
            mark_written(given_out)
            out[...] = result
            return out
        cdef bint cached = self.task_key(&key, x, out, measures)
        task = find(&key) if cached else None
        checked = self.check(x, out, measures) if task is None else None
        if out is not given_out:
            mark_written(given_out)  # first, since Ctrl-C may leave it partly written
        if task is None:
            if cached and checked.run_if_new(&key):
                return checked.out
            task, out = checked.task(), checked.out
            if cached:
                keep(&key, task, (<Job>task).nbytes if type(task) is Job else task.nbytes)
        return (<Job>task).run(x, out) if type(task) is Job else task(x, out)

    cdef bint reads_in_strips(self, given) except -1:
        return is_scattered(given) and not self.options.clips_to_input and self.request.argmax_axis is None

    cdef bint fill_pass_by_pass(self, Geometry whole, image, cnp.ndarray out) except -1:
        """Strips for one pass need not overlap, so they can be small enough to stay in cache. False if it cannot."""
        cdef Py_ssize_t rows = rows_in_thin_strip(image, whole)
        geometries = whole.apart(rows) if rows and self.options.nodata is None and not self.options.vote else None
        if geometries is None:
            return False
        cdef Geometry first = geometries[0]
        held = whole.input_window[0]
        cdef cnp.ndarray between = np.empty((held.stop - held.start, *first.shape[1:]), stand_in(image).dtype)
        cdef Checked last = self.check_against(geometries[1], between, out)
        cdef Formats formats = last.binding.formats
        cdef Format target = formats.target
        cdef Job job
        strides = None
        formats.target = Format(formats.source.kind, formats.source.swapped, True)
        for top, x in thin_strips(image, whole, rows):
            if x.strides != strides:
                job, strides = new_job(first, x, between[:rows], formats, None, self.threads), x.strides
            job.run(x, between[top : top + rows])
            x = None  # so that the next strip takes its memory
        formats.source, formats.target = formats.target, target
        new_job(last.geometry, between, out, formats, last.affine, self.threads).run(between, out)
        return True

    def fill_in_strips(self, Geometry whole, image, out):
        if self.fill_pass_by_pass(whole, image, out):
            return
        for geometry, x, rows in strips(image, whole):
            target = out[rows]
            self.check_against(geometry, x, target).task()(x, target)
            x = None  # so that the next strip takes its memory

    cdef object resize_in_strips(self, image, out, const Measures* measures):
        cdef Checked whole = self.check(stand_in(image), None if out is None else view_out(out), measures)
        mark_written(out)
        self.fill_in_strips(whole.geometry, image, whole.out)
        return returned_like(image, whole.out) if out is None else out

    cdef tuple for_part(self, stored, out, const Measures* measures):
        cdef Checked whole = self.check(shaped_like(stored), data_of(out), measures)
        part, options, geometry_for = read_part(stored, self.options, whole.geometry)
        return for_one_use(options, geometry_for), part

    cdef object resize_with_mask(self, given, out, const Measures* measures):
        cdef cnp.ndarray x = np.asarray(given), target = data_of(out)
        cdef Geometry geometry = self.geometry_of(x, measures)
        if given.shape == geometry.input_shape:
            given = given[geometry.input_window]
        return resize_masked(partial(run_once, geometry), self.options, given, self.bind(x, target).dtype, out)

    cdef object resize(self, given, out, const Measures* measures):
        cdef cnp.ndarray x
        if type(given) is cnp.ndarray:
            x = <cnp.ndarray>given
        elif is_stored(given):
            self, part = self.for_part(given, out, measures)
            return self.resize(part, out, measures)
        elif is_masked(given):
            return self.resize_with_mask(given, out, measures)
        elif self.reads_in_strips(given):
            return self.for_input(given).resize_in_strips(given, out, measures)
        else:
            x, self = as_array("x", given), self.for_input(given)
        if out is None:
            return returned(given, self.run(x, None, None, measures))
        self.run(x, view_out(out), out, measures)
        return out
