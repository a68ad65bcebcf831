# The path that every call takes once it has its Resizer: view the arrays, find or make their task, and run it.
#
# Each thing is worked out where it is first known, and cached there:
#
#     Resizer   from the options, but for the values of their Measures
#     Binding   from those and the dtypes
#     task      from those, the Measures, and the shapes and strides: a Job, or one of _tasks.py's
#
# A small resize gets no task until it comes again. The first time it is a batch of one, which may find its tables made.

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t

from fastresize._engine.affine cimport Affine, Statistic
from fastresize._engine.batch cimport Axis
from fastresize._engine.geometry cimport Geometry
from fastresize._engine.job cimport Formats
from fastresize._engine.memo cimport Memos
from fastresize._engine.problem cimport Operands
from fastresize._engine.request cimport Request
from fastresize._keys cimport Key
from fastresize._measures cimport Measures

cdef enum:  # the first word of a key; from 4 on it stands for a Resizer, with or without `out`
    RESIZER = 0
    FILL = 1
    MEMOS = 2


@cython.final
cdef class Binding:
    cdef cnp.dtype dtype  # of the result
    cdef bint numpy_copies  # the items, which the engine cannot; otherwise it sees them as `formats`
    cdef Formats formats


# A resize of one x that has passed every check, and is yet to be planned.
@cython.final
@cython.no_gc
cdef class Checked:
    cdef Geometry geometry
    cdef Binding binding
    cdef Affine affine  # or None
    cdef object margins  # the Margins of _tasks.py, or None if nothing is extrapolated
    cdef int threads
    cdef cnp.ndarray x
    cdef cnp.ndarray out
    cdef cnp.ndarray inside  # the part of `out` that is not extrapolated

    cdef int point_at(self, cnp.ndarray x, cnp.ndarray out) except -1  # allocates `out` if it is None
    cdef Checked again(self, cnp.ndarray x, cnp.ndarray out)  # for other arrays with the same task key
    cdef bint suits_engine(self) noexcept  # whether a program computes `inside`
    cdef Operands operands(self) noexcept
    cdef void list_axes(self, Axis* axes) noexcept
    cdef object task(self)
    cdef bint run_if_new(self, const Key* key) except -1  # if it is small, too; no task is made


# Its options never change. Its methods take Measures with the counts that it was made for.
@cython.final
cdef class Resizer:
    cdef readonly object options
    cdef Request request
    cdef Statistic means  # both None, or neither
    cdef Statistic scales
    cdef int threads  # 0 for the default
    cdef int64_t serial  # stands for it in keys; 0 if nothing that is made for it may be cached
    cdef object geometry_for  # or None
    cdef dict for_modes  # remembers what for_input found

    cdef Resizer for_input(self, given)
    cdef bint binding_key(self, Key* key, cnp.ndarray x, cnp.ndarray out) except -1  # false if it may not be cached
    cdef bint task_key(self, Key* key, cnp.ndarray x, cnp.ndarray out, const Measures* measures) except -1
    cdef Binding bind(self, cnp.ndarray x, cnp.ndarray out)
    cdef Geometry geometry_of(self, cnp.ndarray x, const Measures* measures)
    cdef object fill_for(self, Checked checked)
    cdef Checked check(self, cnp.ndarray x, cnp.ndarray out, const Measures* measures)
    cdef Checked check_against(self, Geometry geometry, cnp.ndarray x, cnp.ndarray out)
    cdef cnp.ndarray run(self, cnp.ndarray x, cnp.ndarray out, given_out, const Measures* measures)
    cdef bint reads_in_strips(self, given) except -1
    cdef bint fill_pass_by_pass(self, Geometry whole, image, cnp.ndarray out) except -1
    cdef object resize_in_strips(self, image, out, const Measures* measures)
    cdef tuple for_part(self, stored, out, const Measures* measures)  # a Resizer for one use, and the part it needs
    cdef object resize_with_mask(self, given, out, const Measures* measures)
    cdef object resize(self, given, out, const Measures* measures)


cdef Memos hold_memos()  # those of earlier calls, or None if another call has them
cdef int hand_on(Memos memos) except -1

cdef cnp.ndarray view_out(out)  # raises unless it is writable
cdef object returned(given, cnp.ndarray result)  # as the kind of array that was given
