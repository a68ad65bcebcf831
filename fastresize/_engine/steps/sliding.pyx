from libc.math cimport ceil, fabs
from libc.stdint cimport INT32_MAX, int32_t
from libc.string cimport memset

from fastresize._engine.blocks cimport cost_of_picks, needs_of_picks
from fastresize._engine.buffers cimport is_dense
from fastresize._engine.memory cimport LINE_BYTES, NO_MEMORY, take
from fastresize._engine.positions cimport common_divisor
from fastresize._engine.sampling cimport most_samples
from fastresize._engine.taps cimport write_float
from fastresize._kernels.kinds cimport F32, F64, Kind, size_of
from fastresize._kernels.pick cimport DOUBLES, SINGLES, Blocks

cdef enum:
    MOST_ROUNDS = 64
    MOST_LANES = 16


cdef inline int lanes_in_block(const Schedule* schedule, const Step* step) noexcept nogil:
    return schedule.machine.vector_bytes // size_of(step.reads.kind)


cdef double estimate_rounds(const Schedule* schedule, const Step* step) noexcept nogil:
    """The taps, and the samples by which a block's last pixel falls out of step with its first."""
    cdef int lanes = lanes_in_block(schedule, step), channels = <int>schedule.problem.channels
    cdef int borders = (lanes + channels - 1 - <int>common_divisor(lanes, channels)) // channels
    return step.arithmetic.sampling.widest + ceil(borders * fabs(step.arithmetic.sampling.step - 1))


cdef bint may_slide(const Schedule* schedule, const Step* step) noexcept nogil:
    return (
        step.reads.kind in (F32, F64) and step.reads.kind == step.arithmetic.work
        and is_dense(schedule.problem, step.reads)
        and max(estimate_rounds(schedule, step), step.arithmetic.sampling.step) <= MOST_ROUNDS
    )


cdef Cost cost_of_slides(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef double rounds = estimate_rounds(schedule, step)
    cdef Cost cost = cost_of_picks(schedule.machine, step, box, size_of(step.reads.kind), 1, 0, 0, rounds)
    cdef double blocks = ceil(box.outputs * box.inner / lanes_in_block(schedule, step))
    cost.cycles += box.rows * blocks * rounds * schedule.machine.costs.slid_round
    return cost


cdef Needs needs_of_slides(const Schedule* schedule, const Step* step, const Py_ssize_t* extents) noexcept nogil:
    cdef Py_ssize_t held = most_samples(step.arithmetic.sampling, extents[step.dim])
    cdef Py_ssize_t pixels = MOST_LANES // schedule.problem.channels + 2  # under a block, at most
    cdef Py_ssize_t beyond = most_samples(step.arithmetic.sampling, pixels) + 2 * pixels
    cdef Needs needs = needs_of_picks(schedule, step, held + beyond)
    needs.slack += beyond * step.reads.strides.pixel
    needs.temp += (held + beyond) * step.reads.strides.pixel + 2 * LINE_BYTES
    return needs


cdef int find_lags(int32_t* lags, const Taps* taps, int channels, int lanes) noexcept nogil:
    """For each block, the least distance in pixels from an output's place to its first tap. Returns the rounds."""
    cdef Py_ssize_t i, low, high, rounds = 0
    cdef int block, elements = <int>taps.outputs * channels
    for block in range((elements + lanes - 1) // lanes):
        low, high = INT32_MAX, -INT32_MAX
        for i in range(block * lanes // channels, (min((block + 1) * lanes, elements) - 1) // channels + 1):
            low, high = min(low, taps.first[i] - i), max(high, taps.first[i] - i + taps.count[i])
        lags[block], rounds = <int32_t>low, max(rounds, high - low)
    return <int>rounds


cdef inline void write_weights(
    const Blocks* blocks, const int32_t* lags, const Taps* taps, int channels, int lanes, Kind work
) noexcept nogil:
    cdef Py_ssize_t i, k, at, block = 0, lane = 0
    cdef int _channel, size = size_of(work)
    cdef char* vectors = <char*>blocks.vectors
    cdef double weight
    for at in range(blocks.count * blocks.rounds * lanes):
        write_float(vectors + at * size, -0.0, work)
    for i in range(taps.outputs):
        for _channel in range(channels):
            at = (block * blocks.rounds + taps.first[i] - i - lags[block]) * lanes + lane
            for k in range(taps.count[i]):
                weight = taps.weights[i * taps.columns + k]
                write_float(vectors + (at + k * lanes) * size, weight if weight != 0 else -0.0, work)
            block, lane = block + (lane + 1 == lanes), (lane + 1) & (lanes - 1)


cdef int tabulate_slides(
    const Schedule* schedule, const Step* step, Segment* segment, const Taps* taps, Arena* kept, Arena* temporary
) noexcept nogil:
    cdef int channels = <int>schedule.problem.channels, lanes = lanes_in_block(schedule, step)
    cdef int vector = schedule.machine.vector_bytes, pixel = <int>step.reads.strides.pixel
    cdef Py_ssize_t block, highest = 0, count = (taps.outputs * channels + lanes - 1) // lanes
    cdef Blocks* blocks = <Blocks*>take(kept, sizeof(Blocks))
    cdef int32_t* offsets = <int32_t*>take(kept, count * sizeof(int32_t))
    if blocks == NULL or offsets == NULL:
        return NO_MEMORY
    memset(blocks, 0, sizeof(Blocks))
    blocks.count, blocks.offsets, blocks.rounds = count, offsets, find_lags(offsets, taps, channels, lanes)
    blocks.vectors = <char*>take(kept, count * blocks.rounds * vector)
    if blocks.vectors == NULL:
        return NO_MEMORY
    if step.reads.kind == F32:
        write_weights(blocks, offsets, taps, channels, lanes, F32)
    else:
        write_weights(blocks, offsets, taps, channels, lanes, F64)
    for block in range(count):
        offsets[block] = <int32_t>(block * vector + offsets[block] * pixel)
        blocks.origin, highest = min(blocks.origin, offsets[block]), max(highest, offsets[block])
    for block in range(count):
        offsets[block] -= <int32_t>blocks.origin
    blocks.lane, blocks.slides, blocks.tap_bytes = SINGLES if step.reads.kind == F32 else DOUBLES, True, pixel
    blocks.advance, segment.pass_blocks = vector // schedule.machine.groups, blocks
    blocks.reach = highest - blocks.origin + (blocks.rounds - 1) * pixel + vector
    return 0
