from libc.math cimport ceil

from fastresize._engine.buffers cimport dense_side, is_dense
from fastresize._engine.flow cimport next_rows, open_input, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.memory cimport DOES_NOT_FIT, Arena
from fastresize._engine.recipe cimport EXACT_SUM, FLOATING, ROUNDED_PRODUCTS, Pass
from fastresize._engine.sampling cimport Sampling, fill_taps
from fastresize._engine.step cimport Box, Cost, Schedule, Segment, Step, Tile, View
from fastresize._engine.taps cimport Taps
from fastresize._engine.traffic cimport rows_ahead
from fastresize._kernels.halve cimport Halve, halve, halves
from fastresize._kernels.kinds cimport F32, F64, I32, Kind, is_float, size_of

cdef enum:
    MOST_TAPS = 4


cdef Py_ssize_t first_of_pair(const Sampling* s, Py_ssize_t output) noexcept nogil:
    """The first of the two samples that an output is the mean of, or -1."""
    cdef double weights[MOST_TAPS]
    cdef Py_ssize_t first, count
    cdef int status = fill_taps(s, output, 1, &first, &count, weights)
    return first if status == 0 and count == 2 and weights[0] == weights[1] == 0.5 else -1


cdef bint takes_means(const Pass* each) noexcept nogil:
    cdef const Sampling* s = each.sampling
    if s.period != 1 or s.period_samples != 2 or s.max_taps > MOST_TAPS:
        return False
    cdef Py_ssize_t first = first_of_pair(s, 0)
    return (
        each.arithmetic in (FLOATING, EXACT_SUM, ROUNDED_PRODUCTS)
        and first >= 0 and first_of_pair(s, s.outputs - 1) == first + 2 * (s.outputs - 1)
    )


cdef bint fit_pair(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    step.writes = dense_side(schedule.problem, step.arithmetic.target)
    return schedule.count == 0 and is_dense(schedule.problem, step.reads) and takes_means(step.arithmetic)


cdef bint fit(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    cdef const Pass* each = step.arithmetic
    cdef Kind source = schedule.steps[0].reads.kind
    cdef Kind work = F64 if source == F64 else I32 if size_of(source) == 1 else F32
    if schedule.count != 1 or not schedule.steps[0].arithmetic.work == each.work == work:
        return False
    if not halves(source, step.writes.kind, schedule.problem.channels):
        step.writes = dense_side(schedule.problem, each.target)
    return halves(source, step.writes.kind, schedule.problem.channels) and takes_means(each)


cdef Cost cost_of_pairs(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef const Costs* costs = &schedule.machine.costs
    cdef double vectors = box.outputs * step.reads.strides.pixel / schedule.machine.vector_bytes
    vectors *= 4.0 / 3 if box.inner == 3 else 1  # which fill three quarters of each unit
    cdef double each = costs.halved_vector + costs.shuffle * (box.inner > 1 and not is_float(step.reads.kind))
    return Cost(box.rows * (2 * ceil(vectors) * each + costs.row * (1 if vectors >= 1 else 6)), 0)


cdef Cost cost(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    return Cost(0, 0)  # the pairs count it


cdef int tabulate(
    const Schedule* schedule, const Step* step, Segment* segment, const Taps* taps, Arena* kept, Arena* temporary
) noexcept nogil:
    return 0 if segment.span == 2 * segment.outputs else DOES_NOT_FIT


cdef int run(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef const Schedule* schedule = tile.schedule
    cdef Step both = (step - 1)[0]  # reads the source as the pair does, and leaves this dim to the kernel
    cdef View source
    cdef Halve job
    both.dim = step.dim
    open_input(tile, &both, 0, &source)
    job.count, job.source_end = tile.extents[step.dim], source.end
    job.source_step, job.target_step = source.strides[step.dim], target.strides[step.dim]
    job.channels, job.source, job.target = <int>schedule.problem.channels, both.reads.kind, step.writes.kind
    job.elements, job.ahead = tile.extents[schedule.problem.row] * job.channels, 0
    if schedule.problem.source_high - schedule.problem.source_low > schedule.machine.first_cache:
        job.ahead = 2 * rows_ahead(4 * job.elements * size_of(job.source), 1) * job.source_step
    source.data += 2 * tile.starts[step.dim] * job.source_step
    start_walk(tile, &both, &source, target, schedule.problem.row)
    while next_rows(&tile.walk, &job.rows):
        halve(&job)
    return 0


cdef Owner pairing = Owner(b"pair", False, fit_pair, cost_of_pairs, NULL, tabulate, NULL)
cdef Owner halving = Owner(b"halve", True, fit, cost, NULL, tabulate, run)


cdef const Owner* pair_owner() noexcept nogil:
    return &pairing


cdef const Owner* halve_owner() noexcept nogil:
    return &halving
