from libc.math cimport ceil

from fastresize._engine.buffers cimport dense_side, is_dense
from fastresize._engine.choices cimport FREE
from fastresize._engine.flow cimport merge_run, next_rows, open_input, prefetches_source, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.recipe cimport FLOATING
from fastresize._engine.step cimport Box, Cost, Schedule, Segment, Step, Tile, View
from fastresize._engine.steps.blending cimport tabulate_blend
from fastresize._kernels.bilinear cimport Axis, Bilinear, blend_bilinear
from fastresize._kernels.kinds cimport size_of

cdef enum:
    LEAST_PIXEL_BYTES = 20  # a pick is quicker where several fit a vector


cdef bint fit(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    step.writes, step.row_group = dense_side(schedule.problem, step.arithmetic.work), 2
    cdef bint in_place = schedule.steps[0].owner == &sides if step.owner.fuses else schedule.count == 0
    return (
        in_place and is_dense(schedule.problem, step.reads)
        and step.arithmetic.arithmetic == FLOATING and step.reads.kind == step.arithmetic.work
        and box.inner * size_of(step.reads.kind) >= LEAST_PIXEL_BYTES
    )


cdef Cost cost(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    """The second pass counts both."""
    if not step.owner.fuses:
        return Cost(0, 0)
    cdef const Costs* costs = &schedule.machine.costs
    cdef const Step* down = step if step.dim < schedule.steps[0].dim else schedule.steps
    cdef double pixel = size_of(step.reads.kind), elements = box.rows * box.outputs * box.inner
    cdef int d
    for d in range(max(step.dim, schedule.steps[0].dim) + 1, schedule.problem.rank):
        pixel *= schedule.problem.dims[d].outputs
    cdef double pixels = elements * size_of(step.reads.kind) / pixel
    cdef double sources = 2 + min(down.arithmetic.sampling.step, 2.0)
    cdef double each = ceil(pixel / schedule.machine.vector_bytes) * (2 + sources) * costs.bilinear_row
    return Cost(pixels * (each + costs.bilinear_pixel), 0)


cdef Axis axis_of(const Tile* tile, int d, const View* target) noexcept nogil:
    cdef const Segment* segment = tile.segments[d]
    return Axis(
        segment.taps + tile.starts[d], tile.extents[d], segment.weights + tile.starts[d] * segment.weight_pitch,
        segment.weight_pitch, tile.source.strides[d], target.strides[d],
    )


cdef inline bint prefetches(const Schedule* schedule) noexcept nogil:
    """The hardware follows this kernel fairly well, and prefetching slows it by a fifth on a cached source."""
    cdef Py_ssize_t size = schedule.problem.source_high - schedule.problem.source_low
    cdef bint is_large = size > 16 * schedule.machine.cached_bytes
    return prefetches_source(schedule) and (is_large or schedule.choices.prefetch != FREE)


cdef int run(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef const Step* first = step - 1
    cdef Py_ssize_t run, start = tile.starts[step.dim], extent = tile.extents[step.dim]
    cdef int inner = max(first.dim, step.dim)
    cdef View source
    cdef Bilinear job
    job.down, job.across = axis_of(tile, min(first.dim, step.dim), target), axis_of(tile, inner, target)
    tile.starts[step.dim], tile.extents[step.dim] = 0, 1  # the walk leaves both dims to the kernel
    open_input(tile, first, 0, &source)
    start_walk(tile, first, &source, target, merge_run(tile, first, &source, target, inner, &run))
    tile.starts[step.dim], tile.extents[step.dim] = start, extent
    job.across_first, job.kind, job.pixel_bytes = first.dim == inner, step.reads.kind, run * size_of(step.reads.kind)
    job.source_end, job.prefetches = source.end, job.across.source_step > 0 and prefetches(tile.schedule)
    while next_rows(&tile.walk, &job.planes):
        blend_bilinear(&job)
    return 0


cdef Owner sides = Owner(b"sides", False, fit, cost, NULL, tabulate_blend, NULL)
cdef Owner bilinear = Owner(b"bilinear", True, fit, cost, NULL, tabulate_blend, run)


cdef const Owner* sides_owner() noexcept nogil:
    return &sides


cdef const Owner* bilinear_owner() noexcept nogil:
    return &bilinear
