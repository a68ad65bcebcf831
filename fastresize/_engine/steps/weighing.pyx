from fastresize._engine.buffers cimport dense_side, is_dense
from fastresize._engine.flow cimport merge_run, next_rows, open_input, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.problem cimport Dim, has_validity, is_sampled
from fastresize._engine.recipe cimport Pass
from fastresize._engine.sampling cimport Sampling
from fastresize._engine.step cimport Box, Cost, Schedule, Step, Tile, View
from fastresize._engine.steps.blending cimport describe_blend, tabulate_blend
from fastresize._kernels.blend cimport Blend
from fastresize._kernels.kinds cimport F32, U8, size_of
from fastresize._kernels.weigh cimport Weigh, weigh, weighs_holes

cdef enum:
    LEAST_PIXELS = 16  # in a row, to repay finding the outputs that each sample reaches
    BAND_OUTPUTS = 32  # since the samples that two bands share are loaded twice
    THIN_BAND_OUTPUTS = 4  # where they share one or two at most


cdef bint may_weigh(const Problem* problem, const Recipe* recipe, Side source) noexcept nogil:
    cdef const Pass* first = recipe.passes
    cdef const Dim* row = &problem.dims[problem.row]
    cdef Py_ssize_t pixels = row.outputs if row.sampling == NULL else row.sampling.input_stop - row.sampling.input_start
    if not (recipe.count and first.dim < problem.row and first.sampling.step >= 1 and not first.in_pieces):
        return False
    if not is_dense(problem, source) or is_sampled(row) or pixels < LEAST_PIXELS:
        return False
    if problem.has_alpha:
        return source.kind == U8 and first.work == F32 and problem.channels in (2, 4)
    return has_validity(problem) and weighs_holes(source.kind, first.work)


cdef bint fit(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    cdef const Sampling* s = step.arithmetic.sampling
    step.writes = dense_side(schedule.problem, step.arithmetic.work)
    step.row_group = BAND_OUTPUTS if s.widest > s.step + 2 else THIN_BAND_OUTPUTS
    return True


cdef Cost cost(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef const Costs* costs = &schedule.machine.costs
    cdef double taps = box.outputs * step.arithmetic.sampling.widest
    cdef double vectors = box.rows * box.inner * size_of(step.writes.kind) / schedule.machine.vector_bytes
    cdef double each = box.inputs * costs.converted_vector + taps * costs.float_tap + box.outputs * costs.float_store
    return Cost(vectors * each + box.rows * box.inner / box.run * box.outputs * 8 * costs.output, 0)


cdef int run(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef const Problem* problem = tile.schedule.problem
    cdef Weigh job
    cdef Blend* blend = &job.blend
    cdef View source
    open_input(tile, step, 0, &source)
    job.blend = describe_blend(step, tile.segments[step.dim], tile.starts[step.dim], tile.extents[step.dim])
    blend.source_step, blend.target_step = source.strides[step.dim], target.strides[step.dim]
    blend.source_ahead = <Py_ssize_t>(step.arithmetic.sampling.step + 1) * blend.source_step
    job.span, job.channels = step.arithmetic.sampling.max_taps, <int>problem.channels * problem.has_alpha
    if not problem.has_alpha:  # the kernel writes both planes
        job.nodata, job.plane_stride = problem.nodata.value, target.strides[problem.planes]
        tile.extents[problem.planes] = 1
    start_walk(tile, step, &source, target, merge_run(tile, step, &source, target, step.dim, &blend.run))
    if not problem.has_alpha:
        tile.extents[problem.planes] = 2
    while next_rows(&tile.walk, &blend.rows):
        weigh(&job)
    return 0


cdef Owner owner = Owner(b"weigh", False, fit, cost, NULL, tabulate_blend, run)


cdef const Owner* weigh_owner() noexcept nogil:
    return &owner
