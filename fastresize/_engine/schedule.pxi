# The steps that carry a tile from the input, through two alternating buffers, to the output.

cdef inline bint is_dense(Strides strides, const Schedule* job, int size) noexcept nogil:
    return strides.channel == size and strides.pixel == job.dims[job.rank - 1].size * size


cdef inline Strides dense_strides(const Schedule* job, int size) noexcept nogil:
    return Strides(job.dims[job.rank - 1].size * size, size)


cdef Move choose_move(
    const Schedule* job, Strides source, Strides target, int size, bint swaps, bint samples
) noexcept nogil:
    cdef Move move = Move(COPY_ITEMS, source, target, size, swaps, samples, False, size < 4 or swaps, False)
    cdef const Dim* row = &job.dims[job.rank - 2]
    cdef Py_ssize_t channels = job.dims[job.rank - 1].size
    cdef double rows = 1, fill, wide_fill, window, lanes = kernels.vector_bytes // size, pixel_span = 1
    cdef double pixel_step = fabs(<double>source.pixel) / size * (row.sampling.step if samples else 1)
    cdef int d
    if is_dense(source, job, size) and is_dense(target, job, size) and not (swaps or samples):
        move.method = COPY_RUNS
        return move
    if llabs(target.channel) == size and llabs(target.pixel) == channels * size:
        pixel_span += (channels - 1) * fabs(<double>source.channel) / size
    elif llabs(target.pixel) == size:
        move.by_channel, channels = True, 1
    else:
        return move
    move.bytewise |= (source.pixel | source.channel) % 4 != 0
    window = (kernels.byte_window if move.bytewise else kernels.lane_window) // size - (pixel_span - channels)
    fill = block_fill(lanes, window, channels, pixel_step)
    window += (kernels.byte_window if move.bytewise else kernels.lane_window) // size
    wide_fill = block_fill(lanes, window, channels, pixel_step)
    move.wide = wide_fill > 1.4 * fill and kernels.pick_cost == 1
    for d in range(job.rank - 2):
        rows *= job.dims[d].size
    # A table must fill its vectors, and be small enough to keep or serve enough rows to pay for itself.
    if (wide_fill if move.wide else fill) >= 2 and (rows >= 8 or row.size * channels * size <= 2**21):
        move.method = GATHER_BLOCKS
    return move


cdef inline Step* add_step(Schedule* job, Operation operation, Kind source, Kind target) noexcept nogil:
    job.steps[job.step_count] = Step(operation, -1, -1, source, target, 0, False, False, 0)
    job.step_count += 1
    return &job.steps[job.step_count - 1]


cdef Kind convert(Schedule* job, Kind source, Kind target) noexcept nogil:
    cdef Kind work = job.recipe.work
    if source != target and source != work and target != work:
        source = convert(job, source, work)
    if source != target:
        add_step(job, CONVERT, source, target)
    return target


cdef inline void window_extents(const Schedule* job, double* extents, bint one_tile) noexcept nogil:
    """How many samples of each dim the first step reads."""
    cdef int d
    for d in range(job.rank):
        extents[d] = job.dims[d].tile if one_tile else job.dims[d].size
        if is_filtered(&job.dims[d]):
            extents[d] = inputs_for(job.dims[d].sampling, extents[d], job.dims[d].sparse)


cdef bint fuse(Schedule* job, const Step* blend, const double* extents, double blend_cost) noexcept nogil:
    """Fold the blend into the first step, if that is a pick and the two cost less together."""
    cdef Step* pick = &job.steps[0]
    cdef Dim* across = &job.dims[job.rank - 2]
    cdef Dim* down = &job.dims[blend.dim]
    cdef Kind work = job.recipe.work
    if not can_fuse(pick, across.sampling, down.sampling) or blend.target not in (work, pick.source):
        return False
    cdef Extent e = extent_of(extents, job.rank, job.rank - 2, across.size)
    cdef double apart = pass_cost(pick, across.sampling, e, work) + cache_trip(e, work) + blend_cost
    e.rows *= down.size / extents[blend.dim]
    if plane_cost(pick, across.sampling, down.sampling, e, work) > apart:
        return False
    pick.operation, pick.down, pick.target, down.step = PLANE, blend.dim, blend.target, 0
    return True


cdef Kind add_passes(Schedule* job) noexcept nogil:
    cdef const Recipe* recipe = &job.recipe
    cdef double extents[MAX_RANK]
    cdef Kind kind = job.source.kind
    cdef Step step
    cdef Extent e
    cdef double cost
    cdef int i, d
    for d in range(job.rank):
        job.dims[d].sparse = job.dims[d].sampling != NULL and skips_samples(job.dims[d].sampling) and (
            is_sampled(&job.dims[d]) or d < job.rank - 2
        )
    window_extents(job, extents, False)
    for i in range(recipe.passes):
        d = 0
        while job.dims[d].axis != recipe.axes[i]:
            d += 1
        step = Step(
            BLEND, d, -1, kind, recipe.work, recipe.shift if i == 0 or recipe.like_pillow else 0, False, False, 0
        )
        if recipe.like_pillow:
            step.target = U8
        elif i == recipe.passes - 1 and kind == recipe.work and job.means == NULL:
            # A pass stores integers only if they stay within int32.
            step.target = job.target.kind if job.source.kind <= I16 or job.target.kind > I16 else recipe.work
        e = extent_of(extents, job.rank, d, job.dims[d].size)
        cost = choose_kernel(&step, job.dims[d].sampling, e, recipe, d == job.rank - 2)
        if job.step_count == 1 and not recipe.like_pillow and fuse(job, &step, extents, cost):
            extents[d], kind = job.dims[d].size, job.steps[0].target
            continue
        if step.operation != BLEND and not step.shift:
            step.source = step.target = convert(job, kind, recipe.work)
        job.dims[d].step = job.step_count
        add_step(job, BLEND, kind, kind)[0] = step
        extents[d], kind = job.dims[d].size, step.target
    return kind


cdef void choose_steps(Schedule* job) noexcept nogil:
    cdef const Dim* row = &job.dims[job.rank - 2]
    cdef Strides source = Strides(row.source_stride, row[1].source_stride)
    cdef Strides target = Strides(row.target_stride, row[1].target_stride)
    cdef Format given = job.source, wanted = job.target
    cdef bint only_moves = job.recipe.passes == 0 and given.kind == wanted.kind and job.means == NULL
    if only_moves:
        job.moves[0] = choose_move(job, source, target, given.size, given.swapped != wanted.swapped, is_sampled(row))
    else:
        job.moves[0] = choose_move(
            job, source, dense_strides(job, given.size), given.size, given.swapped, is_sampled(row)
        )
        job.moves[1] = choose_move(job, dense_strides(job, wanted.size), target, wanted.size, wanted.swapped, False)
    if only_moves or job.moves[0].method != COPY_RUNS:
        add_step(job, MOVE, given.kind, given.kind)
    cdef Kind kind = add_passes(job)
    if job.means != NULL:
        kind = convert(job, kind, job.recipe.work)
        add_step(job, NORMALIZE, kind, kind)
    convert(job, kind, wanted.kind)
    if not only_moves and job.moves[1].method != COPY_RUNS:
        add_step(job, MOVE, wanted.kind, wanted.kind)
