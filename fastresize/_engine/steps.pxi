# One step of one tile: describes it to a kernel, and walks its rows.

cdef struct Tile:
    const Schedule* job
    const char* input_low
    const char* input_high
    char* buffers
    char* temp
    char* tail
    const Segment* segments[MAX_RANK]
    Py_ssize_t extents[MAX_RANK]  # after the steps so far
    Py_ssize_t mean_offset
    Ahead ahead
    Py_ssize_t ahead_lines
    const double* pattern_of  # the means that `temp` holds


cdef Py_ssize_t only_sample = 0, one_tap = 1
cdef float float_one = 1
cdef double double_one = 1


cdef int merge_run(
    const Tile* tile, const View* source, const View* target, int after, bint first, Pass* task
) noexcept nogil:
    """Take the dims after `after` that are contiguous on both sides into the run, and return the first of them."""
    cdef int d = tile.job.rank - 1
    task.run = tile.extents[d]
    cdef Py_ssize_t source_size = source.strides[d], target_size = target.strides[d]
    while d - 1 > after and (
        tile.extents[d - 1] == 1
        or source.strides[d - 1] == task.run * source_size and target.strides[d - 1] == task.run * target_size
        and not (first and tile.segments[d - 1].samples != NULL)
    ):
        d -= 1
        task.run *= tile.extents[d]
    return d


cdef void blend_in_strips(
    const Tile* tile, Walk* walk, Pass* task, int index, char* source, char* target
) noexcept nogil:
    cdef int d, dim = tile.job.steps[index].dim, size = size_of(task.source)
    cdef const Sampling* s = tile.job.dims[dim].sampling
    cdef Py_ssize_t width, left = task.run, strips = 1
    cdef Loop loops[MAX_RANK]
    cdef Runs runs
    cdef Ahead ahead
    cdef double vectors = task.taps.outputs / lanes_for(task.work)
    if s.widest > s.step and task.taps.outputs > 1:
        strips = (left * size + strip_bytes(s) - 1) // strip_bytes(s)
    width = round_up((left + strips - 1) // strips, 128)
    for d in range(walk.depth):
        loops[d] = walk.loops[d]
        vectors *= loops[d].extent
    d = walk.depth
    while left:
        task.run = width if left >= width + 64 else left
        left -= task.run
        if index == 0 and tile.job.first_strip:
            loops[d], loops[d + 1] = Loop(
                tile.segments[dim].span, task.source_step, 0, NULL
            ), Loop(min(left, width), size, 0, NULL)
            runs.count = runs.lines = 0
            add_runs(&runs, source + task.run * size, loops, d + 2, size, 0, d + 1)
            start_fetching(&ahead, &runs)
            pace_fetching(&ahead, runs.lines, vectors * task.run)
            task.ahead = &ahead
        walk_rows(walk, source, target)
        source += task.run * size
        target += task.run * size_of(task.target)


cdef void guard_last_rows(const Tile* tile, Pass* task, const View* source, bint by_channel) noexcept nogil:
    """Copy the end of the input, if this tile's windows could read past it."""
    cdef const char* highest = source.data + task.blocks.source_origin
    cdef Py_ssize_t reach = task.blocks.reach, size = min(reach, tile.input_high - tile.input_low)
    cdef int d, last = tile.job.rank - 2
    for d in range(last + 2):
        if d < last or d > last and by_channel:
            highest += max(0, (tile.segments[d].span - 1) * source.strides[d])
    if tile.input_high - highest < reach:
        memcpy(tile.tail, tile.input_high - size, size)
        task.last_safe = <size_t>tile.input_high - reach
        task.to_copy = <size_t>tile.tail - <size_t>(tile.input_high - size)


cdef inline bint is_one_stream(const Pass* task, const View* source, int last) noexcept nogil:
    """Short rows that follow one another need no help: the hardware sees one run of memory."""
    return 0 < source.strides[last - 1] <= min(task.source_samples * task.source_step, 512)


cdef void run_step(Tile* tile, int index, const View* source, const View* target) noexcept nogil:
    cdef const Schedule* job = tile.job
    cdef const Step* step = &job.steps[index]
    cdef const Move* move = &job.moves[index > 0]
    cdef int d, last = job.rank - 2, inner = last
    cdef const Segment* row = tile.segments[last]
    cdef bint first = index == 0
    cdef Py_ssize_t channels = tile.extents[last + 1]
    cdef char* one = <char*>&float_one if job.recipe.work == F32 else <char*>&double_one
    cdef Taps identity = Taps(1, &only_sample, &one_tap, one, 0, 1, False, False)
    cdef ItemCopy copy
    cdef Pass* task = &copy.task
    cdef Walk walk
    cdef Loop rows
    cdef const Py_ssize_t* samples
    task[0] = Pass(
        taps=&identity, blocks=NULL, source=step.source, work=job.recipe.work, target=step.target,
        source_step=0, target_step=0, run=channels, source_samples=row.held, writable=0, shift=step.shift,
        anchored=False, ahead=&tile.ahead, temp=tile.temp, next_row=0, last_safe=<size_t>-1, to_copy=0,
    )
    walk.job, walk.depth, walk.rows = task, 0, 0
    if step.dim >= 0:
        task.taps, task.anchored = &tile.segments[step.dim].taps, job.recipe.anchored
        task.source_step, task.target_step = source.strides[step.dim], target.strides[step.dim]
    if step.operation == BLEND or step.operation == CONVERT:
        walk.kernel = kernels.blend_bytes if step.shift else kernels.blend
        inner = merge_run(tile, source, target, step.dim, first, task)
    elif step.operation == TRANSPOSE:
        walk.kernel = kernels.transposed
    elif step.operation == PICK or step.operation == PLANE:
        walk.kernel, task.blocks = kernels.pick_bytes if step.shift else kernels.pick, &row.picks
        task.writable = row.outputs * task.target_step
        if index < job.step_count - 1:
            task.writable = buffer_pitch(job, task.writable)
        if step.operation == PLANE:
            walk.kernel = kernels.plane_bytes if step.shift else kernels.plane
            task.taps = &tile.segments[step.down].taps
            task.next_row, task.target_step = source.strides[step.down], target.strides[step.down]
        elif first and last and input_bytes(job) > ROW_FETCHED_BYTES and not is_one_stream(task, source, last):
            task.next_row = source.strides[last - 1]
    elif move.method == COPY_RUNS:
        inner = merge_run(tile, source, target, -1, first, task)
        task.writable = task.run * move.size
        walk.kernel = kernels.copy
    elif move.method == GATHER_BLOCKS:
        walk.kernel, task.blocks = kernels.gather, <Blocks*>&row.moves[index > 0]
        task.writable = tile.extents[last] * move.size * (1 if move.by_channel else channels)
    else:
        walk.kernel = copy_items
        copy.move, copy.samples, copy.pixels, copy.channels = move, row.samples, tile.extents[last], channels

    for d in range(inner):
        if d != step.dim and d != step.down:
            samples = tile.segments[d].samples if first else NULL
            add_loop(&walk, Loop(tile.extents[d], source.strides[d], target.strides[d], samples))
    if step.operation == BLEND:
        blend_in_strips(tile, &walk, task, index, source.data, target.data)
        return
    if step.operation == MOVE and move.method != COPY_ITEMS:
        if move.by_channel:
            add_loop(&walk, Loop(channels, move.source.channel, move.target.channel, NULL))
        if walk.depth:  # these rows are too quick to list, so the kernel runs the innermost loop
            walk.depth -= 1
            rows = walk.loops[walk.depth]
            identity.outputs, identity.first = rows.extent, <Py_ssize_t*>rows.samples
            task.source_step, task.target_step = rows.source_stride, rows.target_stride
    if task.blocks == NULL:
        walk_rows(&walk, source.data, target.data)
        return
    if first:
        guard_last_rows(tile, task, source, step.operation == MOVE and move.by_channel)
    walk_rows(&walk, source.data + task.blocks.source_origin, target.data + task.blocks.target_origin)
