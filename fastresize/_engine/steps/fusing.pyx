from libc.math cimport ceil

from fastresize._engine.blocks cimport run_picks
from fastresize._engine.buffers cimport dense_side
from fastresize._engine.choices cimport FREE
from fastresize._engine.flow cimport open_input
from fastresize._engine.recipe cimport FLOATING, ROUNDED_PRODUCTS, Pass
from fastresize._engine.step cimport Box, Cost, Schedule, Segment, Step, Tile, View
from fastresize._engine.steps.blending cimport tabulate_blend
from fastresize._engine.steps.picking cimport describe_pick, is_pick
from fastresize._kernels.kinds cimport I32, U8
from fastresize._kernels.pick cimport Pick


cdef bint is_worth_fusing(const Schedule* schedule, const Pass* each) noexcept nogil:
    """An enlargement would pick each row many times."""
    return each.sampling.step >= 0.9 or schedule.choices.row_step != FREE


cdef bint fit(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    cdef const Step* pick = schedule.steps
    cdef const Pass* each = step.arithmetic
    if schedule.count != 1 or not is_pick(pick):
        return False
    step.row_group = 2
    if each.arithmetic == ROUNDED_PRODUCTS:
        return step.writes.kind == U8
    step.writes = dense_side(schedule.problem, each.target)
    return each.arithmetic == FLOATING and each.work == pick.arithmetic.work


cdef Cost cost(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    """Beyond the pick's own, which counts two stores for each one here."""
    cdef const Step* pick = schedule.steps
    cdef bint in_words = step.arithmetic.work == I32
    cdef double parts = 2 if in_words and not pick.spans.byte_weights else 1, rows = box.rows * box.inner / box.run
    cdef double blocks = ceil(box.run / (pick.spans.fill * schedule.machine.groups * parts))
    cdef double each = schedule.machine.costs.fused_words if in_words else schedule.machine.costs.fused_floats
    return Cost(rows * box.outputs * (blocks * each + schedule.machine.costs.output), 0)


cdef int run(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef const Segment* segment = tile.segments[step.dim]
    cdef Py_ssize_t first = tile.starts[step.dim]
    cdef Pick pick = describe_pick(tile, step - 1, target)
    cdef Step both = (step - 1)[0]  # reads the source as the pick does, and leaves this dim to the kernel
    cdef View source
    both.dim = step.dim
    open_input(tile, &both, 0, &source)
    pick.outputs, pick.count = segment.taps + first, tile.extents[step.dim]
    pick.weights, pick.weight_pitch = segment.weights + first * segment.weight_pitch, segment.weight_pitch
    pick.source_step, pick.target_step = source.strides[step.dim], target.strides[step.dim]
    return run_picks(tile, &both, &pick, source, target[0], max(0, (segment.span - 1) * pick.source_step))


cdef Owner owner = Owner(b"fused", True, fit, cost, NULL, tabulate_blend, run)


cdef const Owner* fused_owner() noexcept nogil:
    return &owner
