from libc.math cimport ceil

from fastresize._engine.buffers cimport is_sparse
from fastresize._engine.machine cimport Machine
from fastresize._engine.memory cimport LINE_BYTES
from fastresize._engine.problem cimport MAX_DIMS, is_filtered
from fastresize._engine.sampling cimport Sampling
from fastresize._engine.step cimport KEPT_TABLE_BYTES, Step
from fastresize._kernels.kinds cimport Kind, size_of


cdef Box box_of(const Problem* problem, int dim, const double* extents, double calls) noexcept nogil:
    cdef int d, own = problem.row if dim < 0 else dim
    cdef Box box = Box(1, extents[own], extents[own], 1, 1, calls)
    cdef const Sampling* s = problem.dims[own].sampling
    cdef double row = extents[problem.row] * problem.channels
    for d in range(own):
        box.rows *= extents[d]
    for d in range(own + 1, problem.rank):
        box.inner *= extents[d]
    if dim >= 0 and is_sparse(problem, dim):
        box.inputs = box.outputs * s.widest
    elif dim >= 0:
        box.inputs = min((box.outputs - 1) * s.step + s.widest, <double>s.length)
    box.run = box.inner
    if own < problem.row and is_filtered(&problem.dims[problem.row]) and row >= LINE_BYTES:  # padded rows do not merge
        box.run = row
    return box


cdef inline double overflow(double size, Py_ssize_t cache) noexcept nogil:
    """The share of accesses that miss: none while half of the cache is free for the arrays to stream through."""
    return min(max(size / cache - 0.5, 0.0), 1.0)


cdef inline double byte_cycles(const Machine* machine, double working_set) noexcept nogil:
    return (
        machine.costs.second_level_byte * overflow(working_set, machine.first_cache)
        + machine.costs.third_level_byte * overflow(working_set, machine.second_cache)
    )


cdef double array_cycles(
    const Schedule* schedule, const Tiling* tiling, const double* extents, Kind kind
) noexcept nogil:
    """For reading or writing a tile of an array."""
    cdef double run = size_of(kind), runs = 1
    cdef bint split = False
    cdef int d
    for d in range(schedule.problem.rank - 1, -1, -1):
        if split:
            runs *= extents[d]
        else:
            run *= extents[d]
        split |= tiling.outputs[d] < schedule.problem.dims[d].outputs
    # The hardware loses the lead that it had gained, which is longer on a long run.
    cdef double restart = schedule.machine.costs.run * min(1 + run / 512, 8.0)
    return runs * (restart + run * schedule.machine.costs.array_byte)


cdef double cache_cycles(
    const Schedule* schedule, const Step* step, Box box, Cost cost, double working_set
) noexcept nogil:
    """For the step's input and its table, given the bytes of all the buffers up to its own."""
    cdef double sample = box.inner * size_of(step.reads.kind), traffic = 2 * box.inputs
    cdef Py_ssize_t taps = step.arithmetic.sampling.widest if 0 <= step.dim < schedule.problem.row else 0
    if step.index == 0:  # the source is read once in any case, so only its second reading counts
        traffic, working_set = max(box.outputs * taps - box.inputs, 0.0), taps * sample
    elif step.owner.fuses:
        traffic = 0
    elif taps:
        traffic = box.inputs + box.outputs * taps
    traffic = box.rows * (
        traffic * sample + cost.table_bytes / min(max(box.rows / box.calls, 1.0), <double>step.row_group)
    )
    return traffic * byte_cycles(schedule.machine, working_set + cost.table_bytes)


cdef double step_cycles(const Schedule* schedule, Cost cost) noexcept nogil:
    cdef double loading = max(cost.table_bytes - KEPT_TABLE_BYTES, 0.0) * schedule.machine.costs.table_byte
    loading += max(cost.table_bytes - schedule.machine.second_cache, 0.0) * schedule.machine.costs.far_table_byte
    return cost.cycles + schedule.machine.costs.call + cost.table_bytes * schedule.machine.costs.array_byte + loading


cdef double tile_cycles(const Schedule* schedule, const Tiling* tiling, const Regions* regions) noexcept nogil:
    cdef const Problem* problem = schedule.problem
    cdef double extents[MAX_DIMS]
    cdef double working_set = 0, calls = 1
    cdef const Step* step
    cdef Box box
    cdef Cost cost
    cdef int i
    for i in range(problem.rank):
        extents[i] = tiling.outputs[i]
    for i in range(schedule.count):
        working_set += regions[i].buffer
    if tiling.band_dim >= 0:
        calls = ceil(extents[tiling.band_dim] / tiling.band)
    cdef double cycles = schedule.machine.costs.tile + array_cycles(schedule, tiling, extents, problem.target.kind)
    for i in range(schedule.count - 1, -1, -1):
        step = &schedule.steps[i]
        box = box_of(problem, step.dim, extents, calls)
        box.inputs = 2 * box.outputs if step.owner.fuses and step.dim != problem.planes else box.inputs
        cost = step.owner.cost(schedule, step, box)
        cycles += cost.cycles + cache_cycles(schedule, step, box, cost, working_set)
        working_set -= regions[i].buffer
        if step.dim >= 0:
            extents[step.dim] = box.inputs
        if step.dim >= 0 and i and not step.owner.fuses:
            calls = (1 if step.dim == tiling.band_dim else calls) * ceil(box.inputs / tiling.portions[i].samples)
        cycles += max(calls, box.calls) * schedule.machine.costs.call
    return cycles + array_cycles(schedule, tiling, extents, problem.source.kind)
