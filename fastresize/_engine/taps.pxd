# From exact weights to the terms that kernels read. Rounding follows the pass alone, so every form of one output
# has the same weights.

from fastresize._engine.recipe cimport Pass
from fastresize._kernels.kinds cimport F32, Kind
from fastresize._kernels.weights cimport Form

cdef struct Taps:  # of a segment, while its tables are built
    Py_ssize_t outputs
    Py_ssize_t* first
    Py_ssize_t* count
    double* weights  # a row of `columns` for each output. If those are two, a lone tap is followed by a 0.
    Py_ssize_t columns
    Py_ssize_t most  # of the counts

# In place: to whole numbers for an integer pass, and otherwise to a binary grid. Except in a library's arithmetic
# each output's weights then add up to exactly one, so that ones stay ones. A weight keeps its sign.
cdef void round_weights(const Pass* arithmetic, const Taps* taps) noexcept nogil

# The quickest form for each output's rounded weights, unless `forms` is NULL. Returns one that serves them all,
# but for ROUNDED_PRODUCTS.
cdef Form find_forms(const Pass* arithmetic, const Taps* taps, bint byte_weights, unsigned char* forms) noexcept nogil

# Write outputs start to stop in `form`, `pitch` bytes apart from output 0's place. Each is padded to `padded` taps,
# unless that is 0. Floats are multiplied by `scale`.
cdef void write_terms(
    const Taps* taps, Py_ssize_t start, Py_ssize_t stop, Form form, Kind work, double scale, Py_ssize_t padded,
    char* terms, Py_ssize_t pitch,
) noexcept nogil


cdef inline void write_float(char* term, double weight, Kind work) noexcept nogil:
    if work == F32:
        (<float*>term)[0] = <float>weight
    else:
        (<double*>term)[0] = weight
