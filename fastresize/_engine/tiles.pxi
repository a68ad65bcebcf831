# One thread's run over a range of tiles.

cdef struct Tile:
    const Schedule* job
    const char* input_low
    const char* input_high
    char* buffers[2]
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


cdef inline Py_ssize_t scratch_bytes(const Schedule* job) noexcept nogil:
    return 2 * job.buffer_bytes + job.temp_bytes + job.tail_bytes


cdef void lay_out_buffer(View* view, const Tile* tile, int step) noexcept nogil:
    cdef int d, rank = tile.job.rank
    cdef Py_ssize_t stride = size_after(tile.job, step)
    view.data = tile.buffers[step & 1]
    for d in range(rank - 1, -1, -1):
        view.strides[d] = stride
        stride *= tile.extents[d]
        if d == rank - 2:
            stride = buffer_pitch(tile.job, stride)


cdef int merge_run(const Tile* tile, const View* source, const View* target, int after, bint first, Pass* task) noexcept nogil:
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
    if s.taps > s.step and task.taps.outputs > 1:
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
            loops[d], loops[d + 1] = Loop(tile.segments[dim].span, task.source_step, 0, NULL), Loop(min(left, width), size, 0, NULL)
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
        task.last_safe, task.to_copy = <size_t>tile.input_high - reach, <size_t>tile.tail - <size_t>(tile.input_high - size)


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
    cdef Pass* task = &copy.unused
    cdef Walk walk
    cdef const Py_ssize_t* samples
    task[0] = Pass(&identity, NULL, step.source, job.recipe.work, step.target, 0, 0, channels, row.held, 0, step.shift, False, &tile.ahead, tile.temp, 0, <size_t>-1, 0)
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
            walk.kernel, task.taps = kernels.plane_bytes if step.shift else kernels.plane, &tile.segments[step.down].taps
            task.next_row, task.target_step = source.strides[step.down], target.strides[step.down]
        elif first and last and input_bytes(job) > K[3] * 2**20:
            task.next_row = source.strides[last - 1]
    elif move.method == COPY_RUNS:
        inner = merge_run(tile, source, target, -1, first, task)
        task.writable = task.run * move.size
        walk.kernel = kernels.stream if job.streams and task.writable >= 16 * CACHE_LINE else kernels.copy
    elif move.method == GATHER_BLOCKS:
        walk.kernel, task.blocks = kernels.gather, &row.moves[index > 0]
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
    if task.blocks == NULL:
        walk_rows(&walk, source.data, target.data)
        return
    if step.operation == MOVE and move.by_channel:
        add_loop(&walk, Loop(channels, move.source.channel, move.target.channel, NULL))
    if first:
        guard_last_rows(tile, task, source, step.operation == MOVE and move.by_channel)
    walk_rows(&walk, source.data + task.blocks.source_origin, target.data + task.blocks.target_origin)


cdef void fill_pattern(const Tile* tile, const double* values, char* pattern, Py_ssize_t period) noexcept nogil:
    """Repeat a row's means or scales for one period and one vector more."""
    cdef const Dim* row = &tile.job.dims[tile.job.rank - 2]
    cdef Py_ssize_t i, pixel = 0, channel = 0, channels = row[1].size
    cdef double value
    for i in range(period + <Py_ssize_t>lanes_for(tile.job.recipe.work)):
        value = values[pixel * row.mean_stride + channel * row[1].mean_stride]
        if tile.job.recipe.work == F32:
            (<float*>pattern)[i] = <float>value
        else:
            (<double*>pattern)[i] = value
        channel += 1
        if channel == channels:
            pixel, channel = pixel + 1 if (pixel + 1) * channels < period else 0, 0


cdef void normalize_rows(
    Tile* tile, int d, const View* source, const View* target, char* source_row, char* target_row, Py_ssize_t mean, bint first
) noexcept nogil:
    cdef const Schedule* job = tile.job
    cdef const Py_ssize_t* samples = tile.segments[d].samples if first else NULL
    cdef Py_ssize_t i
    if d < job.rank - 2:
        for i in range(tile.extents[d]):
            normalize_rows(
                tile, d + 1, source, target, source_row + (samples[i] if samples != NULL else i) * source.strides[d],
                target_row + i * target.strides[d], mean + i * job.dims[d].mean_stride, first,
            )
        return
    cdef Py_ssize_t count = tile.extents[d] * tile.extents[d + 1], period = count if job.dims[d].mean_stride else tile.extents[d + 1]
    cdef char* scales = tile.temp + job.temp_bytes // 2
    if tile.pattern_of != job.means + mean:
        tile.pattern_of = job.means + mean
        fill_pattern(tile, job.means + mean, tile.temp, period)
        fill_pattern(tile, job.scales + mean, scales, period)
    kernels.normalize(job.recipe.work, source_row, target_row, count, tile.temp, scales, period)


cdef inline void pace_prefetch(Tile* tile, const Step* step) noexcept nogil:
    """Each pass fetches a share of the list, by its share of the time."""
    cdef double vectors = 1 / lanes_for(tile.job.recipe.work)
    cdef int d
    if tile.ahead_lines:
        for d in range(tile.job.rank):
            vectors *= tile.extents[d]
        pace_fetching(&tile.ahead, tile.ahead_lines * step.cycles / tile.job.pass_cycles, vectors)


cdef void run_tile(Tile* tile, const View* source, const View* target) noexcept nogil:
    cdef const Schedule* job = tile.job
    cdef View buffers[2]
    cdef const View* written
    cdef int index, dim
    for index in range(job.step_count):
        for dim in range(job.rank):
            if job.dims[dim].step == index:
                tile.extents[dim] = tile.segments[dim].outputs
        written = target
        if index < job.step_count - 1:
            lay_out_buffer(&buffers[index & 1], tile, index)
            written = &buffers[index & 1]
        pace_prefetch(tile, &job.steps[index])
        if job.steps[index].operation == NORMALIZE:
            tile.pattern_of = NULL
            normalize_rows(tile, 0, source, written, source.data, written.data, tile.mean_offset, index == 0)
        else:
            run_step(tile, index, source, written)
        source = written


cdef inline const Segment* find_segment(const Schedule* job, int d, Py_ssize_t index, Segment* spare) except NULL nogil:
    if index < job.dims[d].built:
        return &job.dims[d].segments[index]
    if not slide(spare, &job.dims[d], index):
        release(spare)
        build_segment(spare, job, d, index)
    return spare


cdef inline void find_tile(const Schedule* job, Py_ssize_t number, Py_ssize_t* indices) noexcept nogil:
    cdef int d
    for d in range(job.rank - 1, -1, -1):
        if d != job.slowest:
            indices[d], number = number % job.dims[d].tiles, number // job.dims[d].tiles
    indices[job.slowest] = number


cdef int run_tiles(const Schedule* job, char* x, char* out, char* scratch, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
    cdef Segment spares[MAX_RANK]
    cdef Tile tile
    cdef View source, target
    cdef const Dim* dim
    cdef Py_ssize_t number, index
    cdef Py_ssize_t indices[MAX_RANK]
    cdef Runs runs
    cdef int d
    x += job.source_offset
    tile.job, tile.input_low, tile.input_high = job, x + job.source_low, x + job.source_high
    tile.buffers[0], tile.buffers[1] = scratch, scratch + job.buffer_bytes
    tile.temp = scratch + 2 * job.buffer_bytes
    tile.tail = tile.temp + job.temp_bytes
    for d in range(job.rank):
        source.strides[d], target.strides[d] = job.dims[d].source_stride, job.dims[d].target_stride
        spares[d].outputs = spares[d].index = spares[d].owned_count = 0
    find_tile(job, start, indices)
    try:
        for number in range(start, stop):
            source.data, target.data, tile.mean_offset = x, out + job.target_offset, 0
            for d in range(job.rank):
                dim, index = &job.dims[d], indices[d]
                tile.segments[d] = find_segment(job, d, index, &spares[d])
                tile.extents[d] = tile.segments[d].held
                source.data += (tile.segments[d].start - dim.input_start) * dim.source_stride
                target.data += index * dim.tile * dim.target_stride
                tile.mean_offset += index * dim.tile * dim.mean_stride
            find_tile(job, number + 1, indices)
            runs.count = runs.lines = 0
            if job.fetches_output:
                add_output_runs(&runs, job, target.data, tile.segments)
            if job.fetches_input and number + 1 < job.tiles:
                add_input_runs(&runs, job, x, indices)
            start_fetching(&tile.ahead, &runs)
            tile.ahead_lines = runs.lines
            run_tile(&tile, &source, &target)
    finally:
        for d in range(job.rank):
            release(&spares[d])
    return 0
