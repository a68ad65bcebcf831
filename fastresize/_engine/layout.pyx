from fastresize._engine.buffers cimport lay_out
from fastresize._engine.memory cimport LINE_BYTES, round_up
from fastresize._engine.problem cimport MAX_DIMS
from fastresize._engine.step cimport Needs, Step


cdef void band_extents(const Schedule* schedule, const Tiling* tiling, Py_ssize_t* extents) noexcept nogil:
    cdef int d
    for d in range(schedule.problem.rank):
        extents[d] = tiling.band if d == tiling.band_dim else tiling.outputs[d]


cdef Py_ssize_t lay_out_scratch(const Schedule* schedule, const Tiling* tiling, Regions* regions) noexcept nogil:
    cdef Py_ssize_t extents[MAX_DIMS]
    cdef Py_ssize_t strides[MAX_DIMS]
    cdef Py_ssize_t total = 0
    cdef const Step* step
    cdef Needs needs
    cdef int i
    band_extents(schedule, tiling, extents)
    for i in range(schedule.count - 1, -1, -1):
        step = &schedule.steps[i]
        needs = Needs(0, 0) if step.owner.needs == NULL else step.owner.needs(schedule, step, extents)
        regions[i] = Regions(0, 0, needs.temp)
        if i:
            if step.dim >= 0:
                extents[step.dim] = tiling.portions[i].ring
            regions[i].buffer, regions[i].slack = lay_out(schedule, step, extents, strides), needs.slack
            if step.dim >= 0:
                extents[step.dim] = tiling.portions[i].samples
        total += round_up(regions[i].buffer + regions[i].slack, LINE_BYTES) + round_up(regions[i].temp, LINE_BYTES)
    return total
