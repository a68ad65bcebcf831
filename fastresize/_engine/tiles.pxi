# One thread's run over a range of tiles.

cdef inline Py_ssize_t buffers_bytes(const Schedule* job) noexcept nogil:
    return (3 if job.slab else min(job.step_count - 1, 2)) * job.buffer_bytes


cdef inline Py_ssize_t scratch_bytes(const Schedule* job) noexcept nogil:
    return buffers_bytes(job) + job.temp_bytes + job.tail_bytes


cdef void lay_out_buffer(View* view, const Tile* tile, int step, int buffer) noexcept nogil:
    cdef int d, rank = tile.job.rank
    cdef Py_ssize_t stride = size_after(tile.job, step)
    view.data = tile.buffers + buffer * tile.job.buffer_bytes
    for d in range(rank - 1, -1, -1):
        view.strides[d] = stride
        stride *= tile.extents[d]
        if d == rank - 2:
            stride = buffer_pitch(tile.job, stride)


cdef inline void pace_prefetch(Tile* tile, const Step* step) noexcept nogil:
    """Each pass fetches a share of the list, by its share of the time."""
    cdef double vectors = 1 / lanes_for(tile.job.recipe.work)
    cdef int d
    if tile.ahead_lines:
        for d in range(tile.job.rank):
            vectors *= tile.extents[d]
        pace_fetching(&tile.ahead, tile.ahead_lines * step.cycles / tile.job.pass_cycles, vectors)


cdef void run_steps(Tile* tile, int start, int stop, const View* source, const View* target) noexcept nogil:
    cdef const Schedule* job = tile.job
    cdef View buffers[2]
    cdef const View* written
    cdef int index, dim
    for index in range(start, stop):
        for dim in range(job.rank):
            if job.dims[dim].step == index:
                tile.extents[dim] = tile.segments[dim].outputs
        written = target
        if index < stop - 1:
            lay_out_buffer(&buffers[index & 1], tile, index, index & 1)
            written = &buffers[index & 1]
        pace_prefetch(tile, &job.steps[index])
        if job.steps[index].operation == NORMALIZE:
            tile.pattern_of = NULL
            normalize_rows(tile, 0, source, written, source.data, written.data, tile.mean_offset, index == 0)
        else:
            run_step(tile, index, source, written)
        source = written


cdef void run_slabs(Tile* tile, View source, const View* target) noexcept nogil:
    """Gather the first pass's result in a third buffer, slab by slab, and then run the other steps."""
    cdef const Schedule* job = tile.job
    cdef int across = job.slab_dim, along = job.steps[job.first_pass].dim
    cdef Py_ssize_t left = tile.extents[across], samples = tile.extents[along]
    cdef View whole, part
    tile.extents[along] = tile.segments[along].outputs
    lay_out_buffer(&whole, tile, job.first_pass, 2)
    part = whole
    while left:
        tile.extents[across], tile.extents[along] = min(left, job.slab), samples
        run_steps(tile, 0, job.first_pass + 1, &source, &part)
        left -= tile.extents[across]
        source.data += tile.extents[across] * source.strides[across]
        part.data += tile.extents[across] * part.strides[across]
    tile.extents[across] = tile.segments[across].held
    run_steps(tile, job.first_pass + 1, job.step_count, &whole, target)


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


cdef int run_tiles(
    const Schedule* job, char* x, char* out, char* scratch, Py_ssize_t start, Py_ssize_t stop
) except -1 nogil:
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
    tile.buffers, tile.temp = scratch, scratch + buffers_bytes(job)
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
            if job.slab:
                run_slabs(&tile, source, &target)
            else:
                run_steps(&tile, 0, job.step_count, &source, &target)
    finally:
        for d in range(job.rank):
            release(&spares[d])
    return 0
