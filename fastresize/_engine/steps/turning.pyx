from libc.math cimport ceil

from fastresize._engine.buffers cimport dense_side
from fastresize._engine.flow cimport next_group, pull, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.memory cimport DOES_NOT_FIT, LINE_BYTES, round_up
from fastresize._engine.sampling cimport Sampling, most_samples
from fastresize._engine.step cimport Box, Cost, Needs, Schedule, Segment, Side, Step, Tile, View
from fastresize._engine.steps.blending cimport call_blend, cost_of_blend, describe_blend, tabulate_blend
from fastresize._engine.traffic cimport to_upcoming
from fastresize._kernels.blend cimport Blend, Output
from fastresize._kernels.kinds cimport Kind, size_of
from fastresize._kernels.rows cimport Rows
from fastresize._kernels.turn cimport Turn, turn_in, turn_out

cdef enum:
    MOST_ROWS = 64
    MOST_COLUMN_BYTES = 1 << 20  # for the taps of one output

cdef struct Stretch:  # of a row, and the bytes of its columns
    Py_ssize_t outputs
    Py_ssize_t source_bytes
    Py_ssize_t target_bytes


cdef inline int least_rows(const Schedule* schedule, const Step* step) noexcept nogil:
    return schedule.machine.vector_bytes // size_of(step.reads.kind)


cdef inline bint has_padded_pixels(const Schedule* schedule, Side side) noexcept nogil:
    """As Pillow's RGB has. The spare channel is turned with the others, and then left out of the blend."""
    cdef Py_ssize_t size = size_of(side.kind), padded = (schedule.problem.channels + 1) * size
    return not side.swapped and padded > 3 * size and side.strides.channel == size and side.strides.pixel == padded


cdef bint fit(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    if step.reads.kind != step.arithmetic.source or not has_padded_pixels(schedule, step.reads):
        step.reads = dense_side(schedule.problem, step.arithmetic.source)
    step.writes = dense_side(schedule.problem, step.arithmetic.target)
    step.row_group = least_rows(schedule, step)
    # A blend is mostly overhead on fewer vectors than it sums at once.
    step.row_group *= max(min(size_of(step.reads.kind), 4) // <int>schedule.problem.channels, 1)
    return step.arithmetic.sampling.max_taps * step.reads.strides.pixel * step.row_group <= MOST_COLUMN_BYTES


cdef inline double turning_cycles(const Costs* costs, Kind kind) noexcept nogil:
    cdef int size = size_of(kind)
    return size * (costs.turned_vector + costs.zip * (4 if size == 1 else 3 if size == 2 else 2 if size == 4 else 1))


cdef Cost cost(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef const Costs* costs = &schedule.machine.costs
    cdef double least = least_rows(schedule, step), rows = ceil(box.rows / box.calls / least) * least
    cdef double groups = box.calls * ceil(rows / step.row_group), run = box.inner * rows * box.calls / groups
    cdef double inputs = box.inputs * step.reads.strides.pixel / (box.inner * size_of(step.reads.kind))
    cdef double turning = (
        inputs * turning_cycles(costs, step.reads.kind) + box.outputs * turning_cycles(costs, step.writes.kind)
    ) * run / schedule.machine.vector_bytes
    cdef Cost blending = cost_of_blend(schedule, step, Box(groups, box.inputs, box.outputs, run, run, groups))
    return Cost(blending.cycles + groups * (turning + costs.call) + box.rows * costs.row, blending.table_bytes)


cdef Stretch stretch_for(const Schedule* schedule, const Step* step, Py_ssize_t outputs) noexcept nogil:
    """Samples shared by two stretches are turned twice, so a stretch holds at least four filters."""
    cdef const Sampling* s = step.arithmetic.sampling
    cdef Py_ssize_t source = step.row_group * step.reads.strides.pixel
    cdef Py_ssize_t target = step.row_group * step.writes.strides.pixel
    cdef double fitting = (schedule.machine.first_cache / 2.0 - s.max_taps * source) / (s.step * source + target)
    outputs = min(outputs, <Py_ssize_t>max(fitting, min(3 * s.max_taps / max(s.step, 0.1), 64.0), 1.0) + 15 & -16)
    if most_samples(s, outputs) * source > 4 * MOST_COLUMN_BYTES:
        outputs = 1
    return Stretch(outputs, round_up(most_samples(s, outputs) * source, LINE_BYTES), outputs * target)


cdef Needs needs(const Schedule* schedule, const Step* step, const Py_ssize_t* extents) noexcept nogil:
    cdef Stretch stretch = stretch_for(schedule, step, extents[step.dim])
    return Needs(0, stretch.source_bytes + stretch.target_bytes)


cdef int turn_group(
    const Tile* tile, const Step* step, Stretch stretch, char** sources, char** targets, int rows
) noexcept nogil:
    cdef const Segment* segment = tile.segments[step.dim]
    cdef char* columns = tile.frames[step.index].temp
    cdef Py_ssize_t i, low, high, done = 0, channels = tile.schedule.problem.channels
    cdef Py_ssize_t upcoming = to_upcoming(tile, step)
    cdef const Output* output
    cdef Blend blend
    cdef Turn turn
    turn.count = <int>round_up(rows, least_rows(tile.schedule, step))
    while done < segment.outputs:
        blend = describe_blend(step, segment, done, min(stretch.outputs, segment.outputs - done))
        low, high = segment.held, 0
        for i in range(blend.count):
            output = &blend.outputs[i]
            low, high = min(low, output.first), max(high, output.first + output.count)
        blend.rows, blend.origin = Rows(columns, columns + stretch.source_bytes, 1, 0, 0, NULL), low
        blend.run, blend.source_end = channels * turn.count, blend.rows.target
        blend.source_step = turn.count * step.reads.strides.pixel
        blend.target_step = turn.count * step.writes.strides.pixel
        if (high - low) * blend.source_step > stretch.source_bytes:
            return DOES_NOT_FIT
        turn.size, turn.columns = size_of(step.reads.kind), columns
        turn.rows, turn.at = sources, low * step.reads.strides.pixel
        turn.elements = (high - low - 1) * step.reads.strides.pixel // turn.size + channels
        turn.ahead = upcoming or turn.elements * turn.size  # the hardware does not follow so many short runs
        turn.pitch = turn.count * turn.size
        turn_in(&turn)
        call_blend(&blend)
        turn.rows, turn.at, turn.elements = targets, done * step.writes.strides.pixel, blend.count * channels
        turn.size, turn.columns = size_of(step.writes.kind), blend.rows.target
        turn.ahead, turn.pitch = turn.elements * turn.size, turn.count * turn.size
        turn_out(&turn)
        done += blend.count
    return 0


cdef int turn_box(Tile* tile, const Step* step, const View* source, const View* target) noexcept nogil:
    cdef char* sources[MOST_ROWS]
    cdef char* targets[MOST_ROWS]
    cdef Stretch stretch = stretch_for(tile.schedule, step, tile.tiling.outputs[step.dim])
    cdef Rows rest
    cdef int listed, status = 0
    if stretch.source_bytes + stretch.target_bytes > tile.frames[step.index].temp_bytes:
        return DOES_NOT_FIT
    start_walk(tile, step, source, target, step.dim)
    rest.count = 0
    while not status:
        listed = next_group(&tile.walk, &rest, step.row_group, sources, targets)
        if not listed:
            break
        status = turn_group(tile, step, stretch, sources, targets, listed)
    return status


cdef int run(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef View source
    return pull(tile, step, &source) or turn_box(tile, step, &source, target)


cdef Owner owner = Owner(b"turn", False, fit, cost, needs, tabulate_blend, run)


cdef const Owner* turn_owner() noexcept nogil:
    return &owner
