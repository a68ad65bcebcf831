from libc.math cimport ceil
from libc.stdint cimport int32_t
from libc.stdlib cimport llabs

from fastresize._engine.blocks cimport (
    FARTHEST_TAP, ROW_GROUP, Lanes, Terms, cost_of_picks, cut_blocks, estimate_fill, make_lanes, needs_of_picks,
    run_picks,
)
from fastresize._engine.choices cimport allows
from fastresize._engine.flow cimport merge_run, next_rows, pull, samples_of, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.memory cimport NO_MEMORY, Arena, take
from fastresize._engine.problem cimport Dim, Problem, is_sampled
from fastresize._engine.sampling cimport most_samples
from fastresize._engine.step cimport Box, Cost, Needs, Schedule, Segment, Spans, Step, Tile, View
from fastresize._engine.taps cimport Taps
from fastresize._engine.traffic cimport streams_rows
from fastresize._kernels.copy cimport Elements, Strides, copies_units, copy_elements, copy_runs, stream_runs
from fastresize._kernels.kinds cimport size_of
from fastresize._kernels.pick cimport RAW_BYTES, RAW_LANES, Blocks, Pick
from fastresize._kernels.rows cimport Rows
from fastresize._kernels.weights cimport FLOATS


cdef inline bint swaps(const Step* step) noexcept nogil:
    return step.reads.swapped != step.writes.swapped


cdef inline bint takes_samples(const Problem* problem, const Step* step) noexcept nogil:
    return step.index == 0 and is_sampled(&problem.dims[problem.row])


cdef inline bint has_whole_pixels(const Problem* problem, Strides strides, int size) noexcept nogil:
    """Whether a row is contiguous, in either direction along its pixels and its channels."""
    return llabs(strides.channel) == size and llabs(strides.pixel) == problem.channels * size


cdef bint fit_runs(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    cdef int size = size_of(step.reads.kind)
    return not swaps(step) and step.reads.strides.channel == size and step.writes.strides.channel == size


cdef Cost cost_of_runs(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef const Costs* costs = &schedule.machine.costs
    cdef double size = box.inner * size_of(step.reads.kind), runs = box.rows * box.outputs
    if step.reads.strides.pixel == size == step.writes.strides.pixel and not takes_samples(schedule.problem, step):
        size, runs = size * box.outputs, box.rows
    cdef double vectors = ceil(size / schedule.machine.vector_bytes)
    return Cost(box.rows * costs.row + runs * (vectors * costs.copied_vector + 2 * costs.copied_element), 0)


cdef int run_runs(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef View source
    cdef Rows rows
    cdef Py_ssize_t run
    cdef int status = pull(tile, step, &source)
    if status:
        return status
    start_walk(tile, step, &source, target, merge_run(tile, step, &source, target, -1, &run))
    while next_rows(&tile.walk, &rows):
        if streams_rows(tile, step, &rows, run * size_of(step.reads.kind)):
            stream_runs(&rows, run * size_of(step.reads.kind))
        else:
            copy_runs(&rows, run * size_of(step.reads.kind))
    return 0


cdef inline int channels_in_row(const Problem* problem, const Step* step) noexcept nogil:
    """Of a gather. If the target's channels lie apart, each is a row of its own."""
    return <int>problem.channels if has_whole_pixels(problem, step.writes.strides, size_of(step.reads.kind)) else 1


cdef inline Lanes raw_lanes(const Step* step) noexcept nogil:
    return make_lanes(size_of(step.reads.kind), size_of(step.reads.kind), swaps(step), 0, 0)


cdef Cost cost_of_gather(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    """Rows that nearest repeats are only copied."""
    cdef double copying, planes = schedule.problem.channels // channels_in_row(schedule.problem, step)
    box.rows, box.calls, box.inner = box.rows * planes, box.calls * planes, box.inner / planes
    cdef Cost cost = cost_of_picks(schedule.machine, step, box, size_of(step.reads.kind), 1, 1, 1, 0)
    cdef const Dim* above = &schedule.problem.dims[max(schedule.problem.row - 1, 0)]
    if step.index == 0 and schedule.problem.row and is_sampled(above) and above.sampling.step < 1:
        copying = box.rows * box.outputs * box.inner * size_of(step.reads.kind) / schedule.machine.vector_bytes
        cost.cycles += (1 - above.sampling.step) * (copying * schedule.machine.costs.copied_vector - cost.cycles)
    return cost


cdef bint fit_gather(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    cdef const Problem* problem = schedule.problem
    cdef double pixel_step = problem.dims[problem.row].sampling.step if takes_samples(problem, step) else 1
    cdef int size = size_of(step.reads.kind), channels = channels_in_row(problem, step)
    cdef Step wide = step[0]
    cdef double saving
    if step.index == 0 and schedule.row_in_portions or channels == 1 and llabs(step.writes.strides.pixel) != size:
        return False
    if max(llabs(step.reads.strides.pixel) * pixel_step, <double>llabs(step.reads.strides.channel)) > FARTHEST_TAP:
        return False
    step.spans, wide.spans = Spans(False, True, False, False, 0), Spans(True, True, False, False, 0)
    step.spans.fill = estimate_fill(schedule.machine, step, raw_lanes(step), channels, pixel_step)
    if schedule.machine.wide_copies and allows(schedule.choices.wide, True):
        wide.spans.fill = estimate_fill(schedule.machine, &wide, raw_lanes(step), channels, pixel_step)
        saving = cost_of_gather(schedule, step, box).cycles - cost_of_gather(schedule, &wide, box).cycles
        if saving > 0 or schedule.choices.wide == 1:
            step.spans = wide.spans
    step.row_group = ROW_GROUP
    # A table must be small enough to keep, or serve enough rows to pay for itself.
    return box.rows >= 8 or box.outputs * box.inner * size <= 1 << 21


cdef Needs needs_of_gather(const Schedule* schedule, const Step* step, const Py_ssize_t* extents) noexcept nogil:
    cdef const Dim* row = &schedule.problem.dims[schedule.problem.row]
    cdef Py_ssize_t pixels = extents[schedule.problem.row]
    return needs_of_picks(schedule, step, most_samples(row.sampling, pixels) if is_sampled(row) else pixels)


cdef int tabulate_gather(
    const Schedule* schedule, const Step* step, Segment* segment, const Taps* taps, Arena* kept, Arena* temporary
) noexcept nogil:
    cdef Strides source = step.reads.strides, target = step.writes.strides
    cdef int c, size = size_of(step.reads.kind), channels = channels_in_row(schedule.problem, step)
    cdef Py_ssize_t i, pixel, channel, pixels = segment.outputs if step.index else segment.held
    cdef const Py_ssize_t* samples = NULL if step.index else segment.samples
    cdef Blocks* blocks = <Blocks*>take(kept, sizeof(Blocks))
    cdef int32_t* sources = <int32_t*>take(temporary, pixels * channels * sizeof(int32_t))
    if blocks == NULL or sources == NULL:
        return NO_MEMORY
    for c in range(channels):
        channel = (c if target.channel > 0 else channels - 1 - c) * source.channel
        for i in range(pixels):
            pixel = i if target.pixel > 0 else pixels - 1 - i
            sources[i * channels + c] = <int32_t>(
                (samples[pixel] if samples != NULL else pixel) * source.pixel + channel
            )
    blocks.lane = RAW_LANES if (size | source.pixel | source.channel) & 3 == 0 and not swaps(step) else RAW_BYTES
    blocks.form, blocks.wide, blocks.near, blocks.rounds, blocks.tap_bytes = FLOATS, step.spans.wide, True, 1, 0
    if step.index:
        segment.last_blocks = blocks
    else:
        segment.first_blocks = blocks
    return cut_blocks(
        blocks, schedule.machine, sources, pixels * channels, raw_lanes(step), Terms(NULL, 0, 0), size, kept
    )


cdef int run_gather(Tile* tile, const Step* step, const View* given) noexcept nogil:
    cdef const Problem* problem = tile.schedule.problem
    cdef const Segment* segment = tile.segments[problem.row]
    cdef Py_ssize_t _plane, pixels = tile.extents[problem.row], channels = channels_in_row(problem, step)
    cdef Strides strides = step.writes.strides
    cdef View source, target = given[0]
    cdef Pick pick
    cdef int status = pull(tile, step, &source)
    pick.outputs = NULL
    pick.blocks = segment.last_blocks[0] if step.index else segment.first_blocks[0]
    pick.writable, pick.shift = max(target.row_room, pixels * channels * size_of(step.reads.kind)), 0
    target.data += min(0, (pixels - 1) * strides.pixel) + min(0, (channels - 1) * strides.channel)
    for _plane in range(problem.channels // channels):
        status = status or run_picks(tile, step, &pick, source, target, 0)
        source.data += step.reads.strides.channel
        target.data += strides.channel
    return status


cdef bint fit_elements(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    return True


cdef Cost cost_of_elements(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef const Costs* costs = &schedule.machine.costs
    cdef int size = size_of(step.reads.kind)
    cdef double copies = box.inner * (1 + swaps(step) / 2.0)
    if copies_units(step.reads.strides, step.writes.strides, schedule.problem.channels, size):
        copies = 2 + ceil(box.inner * size / 16) * (1 + schedule.machine.costs.shuffle)
    return Cost(box.rows * (box.outputs * copies * costs.copied_element + box.inner * costs.row), 0)


cdef int run_elements(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef const Problem* problem = tile.schedule.problem
    cdef View source
    cdef Elements arguments
    cdef int status = pull(tile, step, &source)
    if status:
        return status
    arguments.pixels, arguments.channels = tile.extents[problem.row], problem.channels
    arguments.source, arguments.target = step.reads.strides, step.writes.strides
    arguments.samples, arguments.size = samples_of(tile, step, problem.row), size_of(step.reads.kind)
    arguments.swaps = swaps(step)
    if step.owner == &selecting:
        arguments.channels = problem.wanted_channels
        source.data += problem.first_channel * arguments.size
    start_walk(tile, step, &source, target, problem.row)
    while next_rows(&tile.walk, &arguments.rows):
        copy_elements(&arguments)
    return 0


cdef Owner runs = Owner(b"runs", False, fit_runs, cost_of_runs, NULL, NULL, run_runs)
cdef Owner gather = Owner(b"gather", False, fit_gather, cost_of_gather, needs_of_gather, tabulate_gather, run_gather)
cdef Owner elements = Owner(b"elements", False, fit_elements, cost_of_elements, NULL, NULL, run_elements)
cdef Owner selecting = Owner(b"select", False, NULL, cost_of_elements, NULL, NULL, run_elements)


cdef const Owner* runs_owner() noexcept nogil:
    return &runs


cdef const Owner* gather_owner() noexcept nogil:
    return &gather


cdef const Owner* elements_owner() noexcept nogil:
    return &elements


cdef const Owner* select_owner() noexcept nogil:
    return &selecting
