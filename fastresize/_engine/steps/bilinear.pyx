from libc.math cimport ceil

from fastresize._engine.buffers cimport dense_side, is_dense
from fastresize._engine.choices cimport FREE
from fastresize._engine.flow cimport merge_run, next_rows, open_input, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.recipe cimport FLOATING
from fastresize._engine.step cimport Box, Cost, Schedule, Segment, Step, Tile, View
from fastresize._engine.steps.blending cimport tabulate_blend
from fastresize._engine.traffic cimport prefetches_source, streams_rows
from fastresize._kernels.bilinear cimport Axis, Bilinear, blend_bilinear
from fastresize._kernels.kinds cimport size_of

cdef enum:
    LEAST_PIXEL_BYTES = 20  # a pick is quicker where several fit a vector


cdef double pixel_bytes(const Problem* problem, const Pass* first) noexcept nogil:
    """Inside the dims of that pass and the next."""
    cdef double size = size_of(first.work)
    cdef int d
    for d in range(max(first.dim, first[1].dim) + 1, problem.rank):
        size *= problem.dims[d].outputs
    return size


cdef bint has_wide_pixels(const Problem* problem, const Pass* first) noexcept nogil:
    return problem.source.kind == first.work and pixel_bytes(problem, first) >= LEAST_PIXEL_BYTES


cdef bint fit(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    step.writes, step.row_group = dense_side(schedule.problem, step.arithmetic.work), 2
    cdef bint in_place = schedule.steps[0].owner == &sides if step.owner.fuses else schedule.count == 0
    return (
        in_place and is_dense(schedule.problem, step.reads)
        and step.arithmetic.arithmetic == FLOATING and step.reads.kind == step.arithmetic.work
    )


cdef Cost cost(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    """The second pass counts both."""
    if not step.owner.fuses:
        return Cost(0, 0)
    cdef const Costs* costs = &schedule.machine.costs
    cdef const Pass* first = step.arithmetic - 1
    cdef double pixel = pixel_bytes(schedule.problem, first)
    cdef double pixels = box.rows * box.outputs * box.inner * size_of(first.work) / pixel
    cdef double sources = 2 + min((first if first.dim < step.dim else step.arithmetic).sampling.step, 2.0)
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
    cdef bint is_large = size > 4 * schedule.machine.second_cache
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
    cdef size_t sizes = job.down.target_step | job.across.target_step | job.pixel_bytes
    while next_rows(&tile.walk, &job.planes):
        job.streams = streams_rows(tile, step, &job.planes, sizes)
        blend_bilinear(&job)
    return 0


cdef Owner sides = Owner(b"sides", False, fit, cost, NULL, tabulate_blend, NULL)
cdef Owner bilinear = Owner(b"bilinear", True, fit, cost, NULL, tabulate_blend, run)


cdef const Owner* sides_owner() noexcept nogil:
    return &sides


cdef const Owner* bilinear_owner() noexcept nogil:
    return &bilinear
