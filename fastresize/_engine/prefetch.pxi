# Lists the runs of memory that a tile touches, for the kernels to fetch ahead of time.

cdef enum:
    MAX_RUNS = 1024
    STRIP_BYTES = 28 << 10
    # An array below these sizes tends to be in some cache, where fetching it only costs time.
    ROW_FETCHED_BYTES = 100 << 10
    STRIP_FETCHED_BYTES = 8 << 20
    TILE_FETCHED_BYTES = 10 << 20


cdef struct Runs:
    Pass unused  # lets note_runs be a Kernel
    Py_ssize_t run_bytes
    Py_ssize_t lines
    int count
    Run runs[MAX_RUNS + 1]


cdef inline Py_ssize_t strip_bytes(const Sampling* s) noexcept nogil:
    """Where outputs share samples, a strip is as wide as lets the samples stay in the first-level cache."""
    return <Py_ssize_t>max(STRIP_BYTES / (s.widest + s.step), 1024.0)


cdef void choose_prefetch(Schedule* job) noexcept nogil:
    """The hardware follows whole rows by itself, if only a few are read at once."""
    cdef const Dim* row = &job.dims[job.rank - 2]
    cdef const Sampling* s
    cdef int i
    cdef bint scattered = row.tile < row.size
    if job.recipe.passes == 0 or job.steps[0].operation == PLANE:
        return
    if job.steps[0].operation == BLEND:
        s = job.dims[job.steps[0].dim].sampling
        scattered |= s.widest > 4
        if s.widest > max(4.0, s.step) and input_bytes(job) > STRIP_FETCHED_BYTES:
            job.first_strip = strip_bytes(s)
    scattered &= job.steps[0].operation != PICK  # which fetches its next rows itself
    job.fetches_input = job.first_strip > 0 or scattered and input_bytes(job) > TILE_FETCHED_BYTES
    for i in range(job.first_strip > 0, job.step_count):
        job.pass_cycles += job.steps[i].cycles
    job.fetches_input &= job.pass_cycles > 0
    job.fetches_output = job.pass_cycles and output_bytes(job) > TILE_FETCHED_BYTES


cdef void note_runs(const Pass* job, char** starts, char** _same, int rows) noexcept nogil:
    cdef Runs* runs = <Runs*>job
    cdef int row
    for row in range(min(rows, MAX_RUNS - runs.count)):
        runs.runs[runs.count].start = starts[row] - (<uintptr_t>starts[row] & (CACHE_LINE - 1))
        runs.runs[runs.count].end = starts[row] + runs.run_bytes
        runs.count += 1
        runs.lines += runs.run_bytes // CACHE_LINE + 1


cdef void add_runs(
    Runs* runs, char* data, const Loop* loops, int rank, int item_size, Py_ssize_t most_bytes, int kept
) noexcept nogil:
    """Merge the inner loops, but for the first `kept`, into runs. Cut those to `most_bytes` unless it is 0."""
    cdef Walk walk
    cdef int d
    runs.run_bytes = item_size
    while rank > kept and loops[rank - 1].samples == NULL:
        if llabs(loops[rank - 1].source_stride) >= runs.run_bytes + CACHE_LINE:
            break
        rank -= 1
        data += min(0, (loops[rank].extent - 1) * loops[rank].source_stride)
        runs.run_bytes += (loops[rank].extent - 1) * llabs(loops[rank].source_stride)
    runs.run_bytes = min(runs.run_bytes, most_bytes or runs.run_bytes)
    if runs.run_bytes < 2 * CACHE_LINE:
        return
    walk.kernel, walk.job, walk.depth, walk.rows = note_runs, &runs.unused, 0, 0
    for d in range(rank):
        add_loop(&walk, loops[d])
    walk_rows(&walk, data, data)


cdef inline void start_fetching(Ahead* ahead, Runs* runs) noexcept nogil:
    runs.runs[runs.count].start = NULL
    ahead.run, ahead.later, ahead.pace = runs.runs[0], &runs.runs[1], 0


cdef inline void pace_fetching(Ahead* ahead, double lines, double vectors) noexcept nogil:
    ahead.pace = <int>ceil(min(lines * FETCH_VECTORS / vectors, 1024.0)) if ahead.run.start != NULL else 0


cdef void add_output_runs(Runs* runs, const Schedule* job, char* data, const Segment** segments) noexcept nogil:
    cdef Loop loops[MAX_RANK]
    cdef int d
    for d in range(job.rank):
        loops[d] = Loop(segments[d].outputs, job.dims[d].target_stride, 0, NULL)
    add_runs(runs, data, loops, job.rank, job.target.size, 0, 0)


cdef void add_input_runs(Runs* runs, const Schedule* job, char* x, const Py_ssize_t* indices) noexcept nogil:
    cdef Loop loops[MAX_RANK]
    cdef const Dim* dim
    cdef const Segment* segment
    cdef Py_ssize_t start
    cdef int d
    for d in range(job.rank):
        dim = &job.dims[d]
        start = indices[d] * dim.tile
        loops[d] = Loop(min(dim.tile, dim.size - start), dim.source_stride, 0, NULL)
        if dim.sampling != NULL:
            if indices[d] >= dim.built:
                return
            segment = &dim.segments[indices[d]]
            start, loops[d].extent = segment.start - dim.input_start, segment.span
            if d < job.rank - 2:
                loops[d].extent, loops[d].samples = segment.held, segment.samples
            elif (dim.sampling.step - dim.sampling.widest) * llabs(dim.source_stride) > 2 * CACHE_LINE:
                return
        x += start * dim.source_stride
    add_runs(runs, x, loops, job.rank, job.source.size, job.first_strip, job.steps[0].dim + 1 if job.first_strip else 0)
