from libc.stdint cimport int32_t
from libc.string cimport memset

from fastresize._engine.blocks cimport cost_of_picks
from fastresize._engine.buffers cimport is_dense
from fastresize._engine.memory cimport NO_MEMORY, take
from fastresize._engine.recipe cimport Pass
from fastresize._engine.step cimport Side
from fastresize._kernels.kinds cimport F32, F64, U16, size_of
from fastresize._kernels.pick cimport DOUBLES, INTEGERS, SINGLES, Blocks

cdef enum:
    FARTHEST_STEP = 1 << 13  # bytes, which keeps a segment's offsets within int32


cdef bint may_pluck(const Schedule* schedule, const Step* step) noexcept nogil:
    """Floats in pixels of up to eight bytes, or a plane of uint16."""
    cdef const Pass* each = step.arithmetic
    cdef Py_ssize_t pixel = step.reads.strides.pixel
    if not is_dense(schedule.problem, step.reads) or each.sampling.widest > 2:
        return False
    return each.sampling.step * pixel <= FARTHEST_STEP and (
        pixel <= 8 if step.reads.kind == each.work else step.reads.kind == U16 and each.work == F32 and pixel == 2
    )


cdef Cost cost_of_plucks(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef int size = size_of(step.arithmetic.work)
    cdef Cost cost = cost_of_picks(schedule.machine, step, box, size, 1, 0, 6 if step.reads.kind == U16 else 2, 2)
    cost.cycles += box.rows * box.outputs * schedule.machine.costs.plucked_pixel
    return cost


cdef inline void write_pixel(char* lanes, int vector, const double* weights, bint both, Side side) noexcept nogil:
    """Its mask and its two weights, for one channel or two."""
    cdef int k, last = 4 if side.strides.pixel == 8 else 0
    cdef double weight
    (<int32_t*>lanes)[0] = (<int32_t*>(lanes + last))[0] = -both
    for k in range(2):
        lanes, weight = lanes + vector, weights[k] if both or k == 0 else -0.0
        if side.kind == F64:
            (<double*>lanes)[0] = weight
        else:
            (<float*>lanes)[0] = (<float*>(lanes + last))[0] = <float>weight


cdef int tabulate_plucks(
    const Schedule* schedule, const Step* step, Segment* segment, const Taps* taps, Arena* kept, Arena* temporary
) noexcept nogil:
    cdef int vector = schedule.machine.vector_bytes, pixel = <int>step.reads.strides.pixel, width = max(pixel, 4)
    cdef Py_ssize_t i, output, pixels = vector // width, count = (taps.outputs + pixels - 1) // pixels
    cdef Blocks* blocks = <Blocks*>take(kept, sizeof(Blocks))
    cdef int32_t* offsets = <int32_t*>take(kept, count * pixels * sizeof(int32_t))
    cdef char* vectors = <char*>take(kept, count * 3 * vector)
    if blocks == NULL or offsets == NULL or vectors == NULL:
        return NO_MEMORY
    for i in range(count * pixels):
        output = min(i, taps.outputs - 1)
        offsets[i] = <int32_t>(taps.first[output] * pixel)
        write_pixel(
            vectors + (i + 2 * (i & -pixels)) * width, vector, taps.weights + output * taps.columns,
            taps.count[output] == 2, step.reads,
        )
    memset(blocks, 0, sizeof(Blocks))
    blocks.count, blocks.offsets, blocks.vectors, blocks.plucked = count, offsets, vectors, pixel
    blocks.lane = SINGLES if step.reads.kind == F32 else DOUBLES if step.reads.kind == F64 else INTEGERS
    blocks.advance = vector // schedule.machine.groups
    blocks.reach, segment.pass_blocks = (segment.held - 1) * pixel + 16, blocks
    return 0
