cimport numpy as cnp
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.math cimport fabs, floor
from libc.stdint cimport uint64_t

from fastresize._keys cimport append_options, append_word

import numpy as np

cnp.import_array()

cdef type Float32 = np.float32, Integer = np.integer, Timedelta = np.timedelta64

cdef enum:  # the precisions that a box's fractions have
    SINGLE = 1
    DOUBLE = 2


cdef tuple numbers_in(given):
    """Empty if they are in an unusual container. Those of an array become Python's."""
    if type(given) is tuple:
        return given
    if type(given) is cnp.ndarray:
        if cnp.PyArray_ISINTEGER(given) or cnp.PyArray_TYPE(given) in (cnp.NPY_FLOAT, cnp.NPY_DOUBLE):
            if (<cnp.ndarray>given).ndim == 1 and cnp.PyArray_SIZE(given) <= 2 * MAX_AXES:
                return tuple(cnp.PyArray_ToList(given))
        return ()
    if isinstance(given, (list, tuple)):
        return tuple(given)
    return (given,) if is_integer(given) else ()


cdef inline bint is_integer(value) noexcept:
    return type(value) is int or (isinstance(value, Integer) and not isinstance(value, Timedelta))


cdef int read_sizes(Measures* measures, tuple values) except -1:
    cdef Py_ssize_t at, count = len(values)
    cdef int overflow
    for at in range(count):
        value = values[at]
        if at == MAX_AXES or not is_integer(value):
            return 0
        measures.sizes[at] = PyLong_AsLongLongAndOverflow(value, &overflow)
        if measures.sizes[at] < 0:  # as it is after an overflow
            return 0
    return count


cdef int read_box(Measures* measures, tuple values, bint all_float32) except -1:
    cdef Py_ssize_t at, count = len(values)
    cdef int overflow = 0, precisions = 0
    for at in range(count):
        value = values[at]
        if at == 2 * MAX_AXES:
            return 0
        if isinstance(value, float) or type(value) is Float32:
            measures.box[at] = value
        elif is_integer(value):
            measures.box[at] = PyLong_AsLongLongAndOverflow(value, &overflow)
        else:
            return 0
        if overflow or not fabs(measures.box[at]) < 2.0**53:
            return 0
        if measures.box[at] != floor(measures.box[at]):
            precisions |= SINGLE if all_float32 or type(value) is Float32 else DOUBLE
    measures.is_float32 = precisions == SINGLE
    return 0 if precisions == SINGLE | DOUBLE else count


cdef int read_measures(Measures* measures, sizes, box) except -1:
    measures.size_count = 0 if sizes is None else read_sizes(measures, numbers_in(sizes))
    measures.box_count = 0 if box is None else read_box(
        measures, numbers_in(box), type(box) is cnp.ndarray and cnp.PyArray_TYPE(box) == cnp.NPY_FLOAT
    )
    return 0


cdef bint append_counts(Key* key, const Measures* measures, sizes, box) except -1:
    sizes, box = None if measures.size_count else sizes, None if measures.box_count else box
    cdef bint all_read = sizes is None and box is None
    return append_word(key, measures.size_count << 16 | measures.box_count << 1 | all_read) and (
        all_read or append_options(key, (sizes, box))
    )


cdef bint append_measures(Key* key, const Measures* measures) noexcept:
    cdef bint fits = not measures.box_count or append_word(key, measures.is_float32)
    cdef int at
    for at in range(measures.size_count):
        fits &= append_word(key, measures.sizes[at])
    for at in range(measures.box_count):
        fits &= append_word(key, (<const uint64_t*>measures.box)[at])
    return fits
