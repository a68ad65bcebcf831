from libc.math cimport ceil

from fastresize._engine.flow cimport merge_run, next_rows, pull, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.step cimport Box, Cost, Schedule, Step, Tile, View
from fastresize._kernels.alpha cimport Pixels, divide_by_alpha, multiply_by_alpha
from fastresize._kernels.kinds cimport size_of


cdef Cost cost(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    """About two conversions."""
    cdef const Costs* costs = &schedule.machine.costs
    cdef double size = max(size_of(step.reads.kind), size_of(step.writes.kind))
    cdef double vectors = ceil(box.outputs * box.inner * size / schedule.machine.vector_bytes)
    return Cost(box.rows * (2 * vectors * costs.converted_vector + costs.row), 0)


cdef int run(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef View source
    cdef Pixels arguments
    cdef int status = pull(tile, step, &source)
    if status:
        return status
    start_walk(tile, step, &source, target, merge_run(tile, step, &source, target, -1, &arguments.count))
    arguments.source, arguments.target = step.reads.kind, step.writes.kind
    arguments.channels = <int>tile.schedule.problem.channels
    arguments.count //= arguments.channels
    while next_rows(&tile.walk, &arguments.rows):
        if step.owner == &premultiplying:
            multiply_by_alpha(&arguments)
        else:
            divide_by_alpha(&arguments)
    return 0


cdef Owner premultiplying = Owner(b"premultiply", False, NULL, cost, NULL, NULL, run)
cdef Owner unpremultiplying = Owner(b"unpremultiply", False, NULL, cost, NULL, NULL, run)


cdef const Owner* premultiply_owner() noexcept nogil:
    return &premultiplying


cdef const Owner* unpremultiply_owner() noexcept nogil:
    return &unpremultiplying
