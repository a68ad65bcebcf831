# The Python face of the engine: NumPy's arrays in, scratch for each thread, the team, and statuses as exceptions.

cimport cython
cimport numpy as cnp

from fastresize._engine.choices cimport Choices
from fastresize._engine.geometry cimport Geometry
from fastresize._engine.machine cimport Machine
from fastresize._engine.program cimport Program


@cython.final
cdef class Settings:  # what jobs are planned under; only hook.py makes other than the default
    cdef Machine machine
    cdef Choices choices
    cdef bint dry
    cdef readonly list jobs  # that were planned under it, or None


@cython.final
cdef class Job:
    cdef Program program
    cdef Settings settings  # the program points into these three
    cdef Geometry geometry
    cdef const double[::1] affine
    cdef cnp.dtype dtype  # of a new result,
    cdef cnp.npy_intp* layout  # and its shape followed by its strides
    cdef int threads

    cdef int prepare(
        self, Geometry geometry, cnp.ndarray x, cnp.ndarray out, tuple formats, cnp.ndarray affine, int threads
    ) except -1
    cdef cnp.ndarray run(self, cnp.ndarray x, cnp.ndarray out)


cpdef cnp.ndarray allocate(Geometry geometry, cnp.dtype dtype, cnp.ndarray x)
