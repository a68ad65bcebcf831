# The shape of a step's buffer. Allocation and execution both use `lay_out`, so they cannot disagree.

from fastresize._engine.memory cimport LINE_BYTES, times
from fastresize._engine.problem cimport Dim, Problem, is_filtered
from fastresize._engine.sampling cimport most_samples
from fastresize._engine.step cimport Schedule, Side, Step
from fastresize._kernels.kinds cimport Kind, size_of


cdef inline Side dense_side(const Problem* problem, Kind kind) noexcept nogil:
    cdef Side side
    side.kind, side.swapped = kind, False
    side.strides.pixel, side.strides.channel = problem.channels * size_of(kind), size_of(kind)
    return side


cdef inline bint is_dense(const Problem* problem, Side side) noexcept nogil:
    cdef int size = size_of(side.kind)
    return not side.swapped and side.strides.channel == size and side.strides.pixel == problem.channels * size


cdef inline bint is_sparse(const Problem* problem, int d) noexcept nogil:
    """Whether a filtered dim holds only the samples that have a tap. A row is always held whole."""
    cdef const Dim* dim = &problem.dims[d]
    return d < problem.row and dim.sampling.step > dim.sampling.max_taps and dim.sampling.max_taps <= 64


cdef inline Py_ssize_t most_held(const Problem* problem, int d, Py_ssize_t outputs) noexcept nogil:
    """Bounds Segment.held, for a filtered dim."""
    if is_sparse(problem, d):
        return outputs * problem.dims[d].sampling.widest
    return most_samples(problem.dims[d].sampling, outputs)


cdef inline Py_ssize_t row_pitch(const Schedule* schedule, const Step* step, Py_ssize_t row_bytes) noexcept nogil:
    """Never less for a longer row, so a bound on the extents bounds the bytes."""
    if not is_filtered(&schedule.problem.dims[schedule.problem.row]):
        return row_bytes  # dense rows merge into one run
    if row_bytes >= 4 * LINE_BYTES:  # an odd number of lines keeps rows off the same cache sets
        return (row_bytes + LINE_BYTES - 1) & -LINE_BYTES | LINE_BYTES
    if (step - 1).spans.fill and row_bytes > 16:  # lets a pick store whole groups
        return (row_bytes + schedule.machine.vector_bytes - 1) & -schedule.machine.vector_bytes
    return row_bytes


cdef inline Py_ssize_t lay_out(
    const Schedule* schedule, const Step* step, const Py_ssize_t* extents, Py_ssize_t* strides
) noexcept nogil:
    """Fill in the strides of a box in the buffer that a step after the first reads, and return its bytes."""
    cdef int d, row = schedule.problem.row
    cdef Py_ssize_t stride = step.reads.strides.pixel
    strides[row + 1], strides[row] = step.reads.strides.channel, stride
    stride = row_pitch(schedule, step, times(stride, extents[row]))
    for d in range(row - 1, -1, -1):
        strides[d] = stride
        stride = times(stride, extents[d])
    return stride
