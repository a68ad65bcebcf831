cimport cython

from fastresize._cache cimport find, keep
from fastresize._engine.affine cimport line_up
from fastresize._engine.job cimport Job, allocate, new_job
from fastresize._engine.problem cimport Format
from fastresize._keys cimport append_dtype, append_layout, append_options, append_word, is_plain
from fastresize._overlap cimport check_no_overlap, extent_of, meet

from itertools import count

import numpy as np

from fastresize._interop import as_array, image_modes, mark_written, returned_like
from fastresize._options import for_images
from fastresize._tasks import Framed, Take, bind_dtypes

cnp.import_array()

cdef enum:
    NO_RESIZER = 0  # the first word of the key of a Resizer itself
    MOST_THREADS = 1 << 30

cdef object serials = count(1)  # its `next` is atomic


@cython.final
cdef class Binding:
    def __cinit__(self, cnp.dtype dtype, tuple formats):
        self.dtype, self.numpy_copies = dtype, formats is None
        if formats is not None:
            self.formats = Formats(Format(formats[0], formats[1]), Format(formats[2], formats[3]))


cdef cnp.ndarray view_out(out):
    cdef cnp.ndarray target = out if type(out) is cnp.ndarray else as_array("out", out)
    if not cnp.PyArray_ISWRITEABLE(target):
        raise ValueError("out is read-only; pass a writable array")
    return target


cdef int check_out(cnp.ndarray out, Geometry geometry) except -1:
    cdef bint fits = out.ndim == geometry.rank
    cdef int axis
    for axis in range(out.ndim if fits else 0):
        fits &= out.shape[axis] == geometry.windows[axis].stop - geometry.windows[axis].start
    if not fits:
        raise ValueError(
            f"out has shape {np.shape(out)}, but the result has shape {geometry.shape}; pass a view of that"
        )
    return check_no_overlap(out)


@cython.final
cdef class Resizer:
    """Resizes any x under one set of options. `geometry_for(x, options)` replaces the geometry of x's own shape."""

    def __cinit__(self, options, geometry_for=None):
        self.options, self.request, self.geometry_for = options, options.request, geometry_for
        self.threads = min(options.threads or 0, <object>MOST_THREADS)
        self.serial = next(serials) if options.dtype is None or is_plain(options.dtype) else 0
        if options.normalizes:
            self.means = Statistic("mean", 0 if options.mean is None else options.mean)
            self.scales = Statistic("std", 1 if options.std is None else 1 / options.std)

    def __call__(self, given, out):
        cdef cnp.ndarray x, result
        if type(given) is cnp.ndarray:
            x = <cnp.ndarray>given
        else:
            x, self = as_array("x", given), self.for_input(given)
        if out is not None:
            self.run(x, view_out(out), out)
            return out
        result = self.run(x, None, None)
        return result if given is x and cnp.PyArray_TYPE(result) != cnp.NPY_VOID else returned_like(given, result)

    def check(self, Geometry geometry not None):
        """Raises unless `mean` and `std` fit the geometry."""
        self.affine_of(geometry)

    cdef Resizer for_input(self, given):
        """Itself, unless `given` holds PIL images that need other options."""
        modes = image_modes(given)
        options = for_images(self.options, modes) if modes else self.options
        return self if options is self.options else Resizer(options, self.geometry_for)

    cdef bint start_key(self, Key* key, cnp.ndarray x, cnp.ndarray out) except -1:
        """The key of the Binding, with which a task's begins. False if neither may be cached."""
        key.size = 0
        return (
            self.serial != 0
            and append_word(key, 2 * self.serial + (out is None))
            and append_dtype(key, x.descr)
            and (out is None or append_dtype(key, out.descr))
        )

    cdef Binding bind(self, cnp.ndarray x, cnp.ndarray out):
        cdef Key key
        cdef bint cached = self.start_key(&key, x, out)
        binding = find(&key) if cached else None
        if binding is None:
            binding = Binding(*bind_dtypes(self.options, x.descr, None if out is None else out.descr))
            if cached:
                keep(&key, binding, 0)
        return binding

    cdef Geometry geometry_of(self, cnp.ndarray x):
        if self.geometry_for is not None:
            return self.geometry_for(x, self.options)
        if x.ndim == 0:
            raise ValueError(f"x must be an array with at least one axis, not a single {type(x.item()).__name__}")
        return Geometry.__new__(Geometry, (<object>x).shape, self.request, x.descr, x)

    cdef Affine affine_of(self, Geometry geometry):
        return None if self.means is None else line_up(self.means, self.scales, geometry)

    cdef tuple prepare(self, cnp.ndarray x, cnp.ndarray out):
        """The task, and the array for it to write. That is allocated first, so a hopeless size fails at once."""
        cdef Geometry geometry = self.geometry_of(x)
        if out is not None:
            check_out(out, geometry)
        cdef Binding binding = self.bind(x, out)
        cdef Affine affine = self.affine_of(geometry)
        if out is None:
            out = allocate(geometry, binding.dtype, x)
        cdef cnp.ndarray inside = out[geometry.inside] if geometry.extrapolates else out
        if cnp.PyArray_SIZE(inside) == 0:
            task = None
        elif binding.numpy_copies:
            task = Take(geometry, x)
        else:
            task = new_job(geometry, x, inside, binding.formats, affine, self.threads)
        if inside is not out or type(task) is not Job:
            task = Framed(task, geometry, binding.dtype, self.options.extrapolation_value, affine)
        return task, out

    cdef cnp.ndarray run(self, cnp.ndarray x, cnp.ndarray out, given_out):
        """`out` is None, or the view of `given_out`."""
        cdef Key key
        if out is not None and meet(extent_of(x), extent_of(out)):
            check_no_overlap(out)
            result = np.empty_like(out)
            self.run(x, result, result)
            mark_written(given_out)
            out[...] = result
            return out
        cdef bint marks = out is not given_out
        cdef bint cached = (
            self.start_key(&key, x, out) and append_layout(&key, x) and (out is None or append_layout(&key, out))
        )
        task = find(&key) if cached else None
        if task is None:
            task, out = self.prepare(x, out)
            if cached:
                keep(&key, task, (<Job>task).nbytes if type(task) is Job else task.nbytes)
        if marks:
            mark_written(given_out)  # first, since Ctrl-C may leave it partly written
        return (<Job>task).run(x, out) if type(task) is Job else task(x, out)


cdef bint resizer_key(Key* key, tuple values) except -1:
    key.size = 0
    return append_word(key, NO_RESIZER) and append_options(key, values)


def find_resizer(tuple values not None):
    """The Resizer that was kept for these values of the options, or None."""
    cdef Key key
    return find(&key) if resizer_key(&key, values) else None


def keep_resizer(options, tuple values not None):
    """A new Resizer for `options`, which were parsed from `values`."""
    cdef Resizer resizer = Resizer(options)
    cdef Key key
    if resizer_key(&key, values):
        keep(&key, resizer, 0)
    return resizer
