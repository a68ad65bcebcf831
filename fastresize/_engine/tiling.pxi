# The tile: big enough to waste little on its borders, small enough to stay in cache and to share out.

cdef enum:
    # Buffers and tables cost a little beyond the first size, and more beyond the second.
    SMALL_TILE_BYTES = 128 << 10
    CACHE_BYTES = 576 << 10
    MAX_TILE_BYTES = 4 << 20
    MAX_TILE_CYCLES = 4 << 20  # keeps the wait for Ctrl-C short
    TILES_PER_THREAD = 4
    RUN_CYCLES = 100  # to restart the hardware's prefetch in each separate run of memory


cdef struct Footprint:
    double cycles
    double buffer
    double temp
    double tail
    double tables


cdef double traffic_cost(const Schedule* job, const double* extents, int size) noexcept nogil:
    """For reading or writing a tile of an array."""
    cdef double run = size, runs = 1
    cdef bint split = False
    cdef int d
    for d in range(job.rank - 1, -1, -1):
        if split:
            runs *= extents[d]
        else:
            run *= extents[d]
        split |= job.dims[d].tile < job.dims[d].size
    return runs * (RUN_CYCLES + run / 32)


cdef Footprint measure_tile(Schedule* job) noexcept nogil:
    cdef double extents[MAX_RANK]
    cdef Footprint tile = Footprint(200, 0, 0, 0, 0)
    cdef int i, last = job.rank - 2
    cdef const Dim* row = &job.dims[last]
    cdef const Dim* dim
    cdef Step* step
    cdef Extent e
    cdef bint picks
    cdef Py_ssize_t pitch
    cdef double channels = row[1].size, lanes = lanes_for(job.recipe.work), elements
    window_extents(job, extents, True)
    tile.cycles += traffic_cost(job, extents, job.source.size)
    for i in range(job.step_count):
        step = &job.steps[i]
        picks = step.operation == PICK or step.operation == PLANE
        elements = extents[last] * channels
        if step.dim >= 0:
            dim = &job.dims[step.dim]
            e = extent_of(extents, job.rank, step.dim, dim.tile)
            if step.dim < last and is_filtered(row):  # padded rows do not merge into one run
                e.rows, e.run = e.rows * e.run / elements, elements
            if step.operation == PLANE:
                e.rows *= round_up(job.dims[step.down].tile, 4) / extents[step.down]
                extents[step.down] = job.dims[step.down].tile
                step.cycles = plane_cost(step, dim.sampling, job.dims[step.down].sampling, e, job.recipe.work)
            else:
                step.cycles = pass_cost(step, dim.sampling, e, job.recipe.work)
            tile.cycles += step.cycles
            tile.tables += dim.tile * (dim.sampling.max_taps + 2) * (
                8 if not picks else e.run * (2 if step.shift else 4)
            )
            extents[step.dim] = dim.tile
        if picks:
            tile.tail = max(tile.tail, (elements + channels * dim.sampling.max_taps) * size_of(step.source))
        elif step.operation == TRANSPOSE:
            tile.temp = max(tile.temp, (elements + row.tile * channels + 2 * lanes) * kernels.vector_bytes)
        elif step.operation == NORMALIZE:
            tile.temp = max(tile.temp, 16 * ((elements if row.mean_stride else channels) + lanes))
        e = extent_of(extents, job.rank, last, 0)
        if step.operation == MOVE:
            measure_move(&tile, job, &job.moves[i > 0], e)
        elif step.dim < 0:
            tile.cycles += e.rows * (8 + 1.2 * elements / lanes)
        if job.slab and i < job.first_pass:
            extents[job.slab_dim], elements = job.slab, extents[job.slab_dim]
            e, extents[job.slab_dim] = extent_of(extents, job.rank, last, 0), elements
        if i < job.step_count - 1:
            pitch = widest_pitch(job, <Py_ssize_t>min(e.inputs * channels * size_after(job, i), 2.0**60))
            tile.buffer = max(tile.buffer, e.rows * pitch)
    tile.cycles += traffic_cost(job, extents, job.target.size)
    for i in range(job.rank):
        if job.dims[i].sparse:
            tile.tables += 32 * job.dims[i].tile
    return tile


cdef inline void measure_move(Footprint* tile, const Schedule* job, const Move* move, Extent e) noexcept nogil:
    cdef double row_bytes = e.inputs * e.run * move.size
    cdef double pixels = inputs_for(job.dims[job.rank - 2].sampling, e.inputs, False) if move.samples else e.inputs
    cdef double span = pixels * llabs(move.source.pixel) + (not move.by_channel) * e.run * llabs(move.source.channel)
    if move.method == GATHER_BLOCKS:
        tile.tail = max(tile.tail, span)
        tile.tables += max(row_bytes, span / 2)
    tile.cycles += e.rows * (
        4 + (2 * e.inputs * e.run if move.method == COPY_ITEMS else 1.5 * row_bytes / kernels.vector_bytes)
    )


cdef inline double bytes_of(Footprint tile, const Schedule* job) noexcept nogil:
    return tile.buffer * min(job.step_count - 1, 2) + tile.temp + tile.tail + tile.tables


cdef double total_cycles(const Schedule* job, Footprint tile) noexcept nogil:
    cdef double cycles = tile.cycles
    cdef int d
    for d in range(job.rank):
        cycles *= <double>job.dims[d].size / job.dims[d].tile
    return cycles


cdef double tiling_cost(const Schedule* job, Footprint tile, double most_cycles) noexcept nogil:
    cdef double size = bytes_of(tile, job), cost = total_cycles(job, tile)
    cost *= 1 + 0.03 * log2(max(size / SMALL_TILE_BYTES, 1.0)) + 0.06 * log2(max(size / CACHE_BYTES, 1.0))
    return cost * max(1.0, size / MAX_TILE_BYTES) * max(1.0, tile.cycles / most_cycles)


cdef Py_ssize_t halve(const Schedule* job, int d) noexcept nogil:
    """About half the dim's tile: whole vectors or groups of rows, and whole periods so that tiles share tables."""
    cdef const Dim* dim = &job.dims[d]
    cdef Py_ssize_t half = (dim.tile + 1) // 2, unit = 64 if d == job.rank - 2 else 16
    cdef Py_ssize_t period = dim.sampling.period if dim.sampling != NULL else 0
    if half >= 1024 and 0 < period <= half // 2 and dim.size >= 8 * half:
        return round_up(half, period * 16 if period * 32 <= half else period)
    while unit > 1 and half < (2 * unit if d == job.rank - 2 else unit):
        unit //= 4
    return round_up(half, unit)


cdef void choose_slab(Schedule* job) noexcept nogil:
    """One output may reach over most of the input. Rearranging or converting that much is done in slabs."""
    cdef double extents[MAX_RANK]
    cdef int d, last = job.rank - 2
    while job.first_pass < job.step_count and job.steps[job.first_pass].dim < 0:
        job.first_pass += 1
    if job.first_pass == 0 or job.recipe.passes < 2:
        return
    for d in range(last + 1):
        job.dims[d].tile = 1
    cdef double pieces = 1, size = measure_tile(job).buffer
    window_extents(job, extents, True)
    for d in range(last + 1):
        if size > MAX_TILE_BYTES and size > CACHE_BYTES * pieces and extents[d] > pieces:
            if job.dims[d].step > job.first_pass and not job.dims[d].sparse:
                job.slab_dim, job.slab, pieces = d, <Py_ssize_t>ceil(extents[d] * CACHE_BYTES / size), extents[d]
    if job.slab and job.slab_dim == last:  # a row's blocks cannot be cut
        job.moves[0].method = COPY_ITEMS


cdef void choose_tile(Schedule* job, int threads) noexcept nogil:
    """Halve whichever dim helps most, until none does."""
    cdef int d, chosen
    cdef Py_ssize_t before
    cdef double cost, best
    job.dims[job.rank - 1].tile = job.dims[job.rank - 1].size
    choose_slab(job)
    for d in range(job.rank):
        job.dims[d].tile = job.dims[d].size
    cdef Footprint trial, tile = measure_tile(job)
    cdef double most_cycles = MAX_TILE_CYCLES
    if worth_a_team(tile.cycles, threads):
        most_cycles = min(most_cycles, tile.cycles / (TILES_PER_THREAD * threads))
    best = tiling_cost(job, tile, most_cycles)
    while tile.cycles > most_cycles or bytes_of(tile, job) > SMALL_TILE_BYTES:
        chosen = -1
        for d in range(job.rank - 1):
            before = job.dims[d].tile
            if before > 1:
                job.dims[d].tile = halve(job, d)
                trial = measure_tile(job)
                cost = tiling_cost(job, trial, most_cycles)
                job.dims[d].tile = before
                if cost < best * (1 if chosen < 0 else 0.99):  # outer dims win ties
                    best, chosen, tile = cost, d, trial
        if chosen < 0:
            break
        job.dims[chosen].tile = halve(job, chosen)
    tile = measure_tile(job)
    job.cycles, job.tiles = total_cycles(job, tile), 1
    job.buffer_bytes = round_up(<Py_ssize_t>min(tile.buffer, 2.0**56), MAX_VECTOR_BYTES)
    job.temp_bytes = round_up(<Py_ssize_t>min(tile.temp, 2.0**56), MAX_VECTOR_BYTES)
    job.tail_bytes = round_up(2 * (<Py_ssize_t>min(tile.tail, 2.0**56) + 4 * MAX_VECTOR_BYTES), MAX_VECTOR_BYTES)
    for d in range(job.rank):
        job.dims[d].tiles = (job.dims[d].size + job.dims[d].tile - 1) // job.dims[d].tile
        job.tiles *= job.dims[d].tiles
