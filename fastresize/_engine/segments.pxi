# One tile's tables for one dim. A job keeps as many as its budget allows, and threads build the rest.

cdef enum:
    KEPT_TABLE_BYTES = 30 << 20
    CACHED_TABLE_BYTES = 256 << 10


cdef void release(Segment* segment) noexcept nogil:
    while segment.owned_count:
        segment.owned_count -= 1
        free(segment.owned[segment.owned_count])
    segment.outputs = 0


cdef inline void encode_floats(Taps* taps, const double* exact, Py_ssize_t columns, Kind work) noexcept nogil:
    """Rewrite the weights, in place, in the working type. Zeros and padding become -0.0, which adds nothing."""
    cdef Py_ssize_t i, k, count, zeros = 0
    cdef double weight
    cdef Taps table = taps[0]
    for i in range(table.outputs):
        count = table.count[i]
        for k in range(columns):
            weight = exact[i * columns + k] if k < count else -0.0
            weight = <float>weight if work == F32 else weight
            if weight == 0:
                weight = -0.0
                zeros += k < count
            if work == F32:
                (<float*>table.weights)[i * columns + k] = <float>weight
            else:
                (<double*>table.weights)[i * columns + k] = weight
    taps.pitch, taps.has_zeros = columns * size_of(work), zeros > 0


cdef inline int round_half_away(double x) noexcept nogil:
    return <int>(x + (0.5 if x >= 0 else -0.5))


cdef void encode_fixed(
    Taps* taps, double* exact, Py_ssize_t columns, const Step* step, bint like_pillow, int bits
) noexcept nogil:
    """Rewrite the weights, in place, as pairs of int16."""
    cdef Py_ssize_t i, k, lone, pairs = (columns + 1) // 2
    cdef double running, one = 1 << step.shift
    cdef double* row
    cdef int given, half
    cdef int pair[2]
    cdef short* words
    taps.split = like_pillow
    for i in range(taps.outputs):
        row, running, given = exact + i * columns, 0, 0
        for k in range(taps.count[i]):
            # Rounding the running sum makes the weights add up to exactly one. Pillow rounds each alone.
            if like_pillow:
                row[k] = round_half_away(row[k] * (1 << bits)) * (one / (1 << bits))
            else:
                running += row[k]
                row[k] = round_half_away(running * one) - given
            given += 0 if like_pillow else <int>row[k]
            taps.split |= fabs(row[k]) > INT16_MAX
    taps.pitch = pairs * 4 * (1 + taps.split)
    for i in range(taps.outputs):
        row, words = exact + i * columns, <short*>(taps.weights + i * taps.pitch)
        lone = step.operation == BLEND and taps.count[i] & 1
        for k in range(pairs):
            for half in range(2):
                pair[half] = <int>row[2 * k + half - lone] if 0 <= 2 * k + half - lone < taps.count[i] else 0
            for half in range(2):
                if taps.split:
                    words[4 * k + half] = pair[half] >> SPLIT_SHIFT
                    words[4 * k + half + 2] = pair[half] & ((1 << SPLIT_SHIFT) - 1)
                else:
                    words[2 * k + half] = pair[half]


cdef inline Py_ssize_t taps_bytes(const Segment* segment, const Sampling* s) noexcept nogil:
    return segment.outputs * (2 * sizeof(Py_ssize_t) + s.max_taps * sizeof(double))


cdef int build_taps(Segment* segment, const Schedule* job, const Dim* dim) except -1 nogil:
    cdef Taps* taps = &segment.taps
    cdef Py_ssize_t i, k, end = 0, n = segment.outputs, columns = dim.sampling.max_taps
    taps.outputs = n
    taps.first = <Py_ssize_t*>own(segment, taps_bytes(segment, dim.sampling))
    taps.count = taps.first + n
    cdef double* exact = <double*>(taps.count + n)
    if fill_taps(dim.sampling, segment.index * dim.tile, n, taps.first, taps.count, exact) < 0:
        with gil:
            raise MemoryError
    cdef Py_ssize_t* first = taps.first
    cdef const Py_ssize_t* count = taps.count
    cdef Py_ssize_t start = first[0], most = 0
    for i in range(n):
        start, end, most = min(start, first[i]), max(end, first[i] + count[i]), max(most, count[i])
    for i in range(n):
        first[i] -= start
    segment.start, segment.span, segment.held, taps.most = start, end - start, end - start, most
    if is_sampled(dim):
        segment.samples, segment.held = <Py_ssize_t*>own(segment, n * sizeof(Py_ssize_t)), n
        memcpy(segment.samples, first, n * sizeof(Py_ssize_t))
        discard_taps(segment, dim.sampling)
        return 0
    if dim.sparse:
        segment.samples, segment.held = <Py_ssize_t*>own(segment, n * columns * sizeof(Py_ssize_t)), 0
        for i in range(n):
            for k in range(taps.count[i]):
                segment.samples[segment.held + k] = taps.first[i] + k
            if dim.step > 0:  # the first step reads the input where it lies
                taps.first[i] = segment.held
            segment.held += taps.count[i]
    taps.weights = <char*>exact
    if job.steps[dim.step].shift and dim == &job.dims[job.steps[dim.step].dim]:
        encode_fixed(taps, exact, columns, &job.steps[dim.step], job.recipe.like_pillow, dim.sampling.weight_bits)
    elif job.recipe.work == F32 and columns == 2:
        encode_floats(taps, exact, 2, F32)
    elif job.recipe.work == F32:
        encode_floats(taps, exact, columns, F32)
    else:
        encode_floats(taps, exact, columns, F64)
    return 0


cdef int build_segment(Segment* segment, const Schedule* job, int d, Py_ssize_t index) except -1 nogil:
    cdef const Dim* dim = &job.dims[d]
    cdef Py_ssize_t channels = job.dims[job.rank - 1].size
    cdef int i
    memset(segment, 0, sizeof(Segment))
    segment.index, segment.start = index, index * dim.tile
    segment.outputs = segment.span = segment.held = min(dim.tile, dim.size - segment.start)
    if dim.sampling != NULL:
        build_taps(segment, job, dim)
    if d != job.rank - 2:
        return 0
    for i in range(job.step_count):
        if job.steps[i].operation == PICK or job.steps[i].operation == PLANE:
            build_picks(segment, &job.steps[i], channels)
            discard_taps(segment, dim.sampling)
        elif job.steps[i].operation == MOVE and job.moves[i > 0].method == GATHER_BLOCKS:
            build_gather(
                segment, &segment.moves[i > 0], &job.moves[i > 0], segment.outputs if i else segment.held, channels
            )
    return 0


cdef inline void discard_taps(Segment* segment, const Sampling* s) noexcept nogil:
    """The taps are a segment's first allocation, which picks and samples no longer need."""
    free(segment.owned[0])
    segment.owned[0] = NULL
    segment.owned_bytes -= taps_bytes(segment, s)


cdef bint slide(Segment* segment, const Dim* dim, Py_ssize_t index) noexcept nogil:
    """Move the segment to another tile, if that has the same tables."""
    cdef const Sampling* s = dim.sampling
    cdef Py_ssize_t low, high, moved = (index - segment.index) * dim.tile
    if segment.outputs != min(dim.tile, dim.size - index * dim.tile):
        return False
    if s != NULL and moved:
        if s.period == 0 or moved % s.period:
            return False
        moved = moved // s.period * s.period_samples
        low, high = segment.start + min(moved, 0), segment.start + max(moved, 0) + segment.span
        if low < s.max_taps or high + s.max_taps > s.length:
            return False  # an edge is folded into one of the two
    segment.index = index
    segment.start += moved
    return True


cdef Py_ssize_t keep_segments(Schedule* job) except -1:
    """Build the tables that the job keeps, and return their size."""
    cdef Py_ssize_t room, before, kept = 0, largest = CACHED_TABLE_BYTES
    cdef Dim* dim
    cdef Segment* segment
    cdef int d
    for d in range(job.rank - 2, -1, -1):
        dim, before = &job.dims[d], kept
        if dim.sampling == NULL and d < job.rank - 2:
            continue
        room = min(dim.tiles, KEPT_TABLE_BYTES // 4 // <Py_ssize_t>sizeof(Segment))
        dim.segments = <Segment*>reserve(room * sizeof(Segment))
        kept += room * sizeof(Segment)
        while dim.built < room and kept < KEPT_TABLE_BYTES:
            segment = &dim.segments[dim.built]
            dim.built += 1
            if dim.built > 1:
                segment[0] = dim.segments[dim.built - 2]
                segment.owned_count = segment.owned_bytes = 0
            if dim.built == 1 or not slide(segment, dim, dim.built - 1):
                build_segment(segment, job, d, dim.built - 1)
            kept += segment.owned_bytes
            PyErr_CheckSignals()
        if kept - before > largest:  # big tables serve every row while they are in cache
            job.slowest, largest = d, kept - before
    return kept


cdef void release_segments(Schedule* job) noexcept nogil:
    cdef int d
    cdef Py_ssize_t i
    for d in range(job.rank):
        for i in range(job.dims[d].built):
            release(&job.dims[d].segments[i])
        free(job.dims[d].segments)
