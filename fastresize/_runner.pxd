# The path that every call takes: find the options' Resizer, view the arrays, find or make their task, and run it.
#
# Each thing is worked out where it is first known, and cached there:
#
#     Resizer   from the options
#     Binding   from those and the dtypes
#     task      from those and the shapes and strides: a Job, or one of _tasks.py's

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t

from fastresize._engine.affine cimport Affine, Statistic
from fastresize._engine.geometry cimport Geometry
from fastresize._engine.job cimport Formats
from fastresize._engine.request cimport Request
from fastresize._keys cimport Key


@cython.final
cdef class Binding:
    cdef cnp.dtype dtype  # of the result
    cdef bint numpy_copies  # the items, which the engine cannot; otherwise it sees them as `formats`
    cdef Formats formats


@cython.final
cdef class Resizer:  # never changes once made
    cdef readonly object options
    cdef Request request
    cdef Statistic means  # both None, or neither
    cdef Statistic scales
    cdef int threads  # 0 for the default
    cdef int64_t serial  # stands for it in keys; 0 if nothing that is made for it may be cached
    cdef object geometry_for  # or None

    cdef Resizer for_input(self, given)
    cdef bint start_key(self, Key* key, cnp.ndarray x, cnp.ndarray out) except -1
    cdef Binding bind(self, cnp.ndarray x, cnp.ndarray out)
    cdef Geometry geometry_of(self, cnp.ndarray x)
    cdef Affine affine_of(self, Geometry geometry)
    cdef tuple prepare(self, cnp.ndarray x, cnp.ndarray out)
    cdef cnp.ndarray run(self, cnp.ndarray x, cnp.ndarray out, given_out)


cdef cnp.ndarray view_out(out)  # raises unless it is writable
cdef int check_out(cnp.ndarray out, Geometry geometry) except -1
