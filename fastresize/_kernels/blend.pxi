# Weighted sums of contiguous runs: any axis but the innermost, and pixels of many channels.

cdef struct Mix:  # the compile-time part of a blend
    Kind source
    Kind work
    Kind target
    bint anchored


cdef inline Py_ssize_t samples_ahead(const Taps* table, Py_ssize_t i) noexcept nogil:
    """How much further the next output's taps reach."""
    if i + 1 == table.outputs:
        return 0
    return table.first[i + 1] + table.count[i + 1] - table.first[i] - table.count[i]


cdef inline void prefetch_taps(
    const char* source, Py_ssize_t size, Py_ssize_t step, Py_ssize_t taps, Py_ssize_t ahead
) noexcept nogil:
    """Fetch what the next output adds: the hardware cannot follow that many rows at once."""
    cdef Py_ssize_t k, line
    for k in range(max(taps, ahead), taps + ahead):
        for line in range((size + 63) // 64):
            v_prefetch(source + k * step + 64 * line)


cdef inline void sum_taps(
    Mix mix, vec* total, int vectors, Py_ssize_t count,
    const char* source, Py_ssize_t step, const char* weights, Py_ssize_t taps, const vec* held,
) noexcept nogil:
    """Sum the taps for `vectors` vectors of `count` lanes. `held` has the weights in registers, or is NULL."""
    cdef vec anchor[4]
    cdef vec x, w = held[0] if held != NULL else splat(mix.work, weights, 0)
    cdef Py_ssize_t k, pitch = lanes_of(mix.work) * size_of(mix.source)
    cdef int v
    for v in range(vectors):
        anchor[v] = load(mix.work, mix.source, source + v * pitch, count)
        total[v] = v_splat_i32(0) if mix.anchored else multiply(mix.work, anchor[v], w)
    for k in range(1, taps):
        source += step
        w = held[k] if held != NULL else splat(mix.work, weights, k)
        if held != NULL or not is_zero(mix.work, weights, k):
            for v in range(vectors):
                x = load(mix.work, mix.source, source + v * pitch, count)
                total[v] = multiply_add(mix.work, total[v], subtract(mix.work, x, anchor[v]) if mix.anchored else x, w)
    if mix.anchored:
        for v in range(vectors):
            total[v] = v_madd_f64(total[v], anchor[v], v_splat_f64(1))


cdef inline void blend_run(
    Mix mix, const char* source, char* target, Py_ssize_t run,
    Py_ssize_t step, const char* weights, Py_ssize_t taps, bint hold, Py_ssize_t ahead,
) noexcept nogil:
    cdef vec total[4]
    cdef vec registers[4]
    cdef const vec* held = &registers[0] if hold else <vec*>NULL
    cdef Py_ssize_t k, at = 0, lanes = lanes_of(mix.work)
    cdef Py_ssize_t source_size = size_of(mix.source), target_size = size_of(mix.target)
    if hold:
        for k in range(taps):
            registers[k] = splat(mix.work, weights, k)
    if run < lanes:
        sum_taps(mix, total, 1, run, source, step, weights, taps, held)
        store(mix.work, mix.target, target, total[0], run)
        return
    while at + 4 * lanes <= run:
        prefetch_taps(source + at * source_size, 4 * lanes * source_size, step, taps, ahead)
        sum_taps(mix, total, 4, lanes, source + at * source_size, step, weights, taps, held)
        store_four(mix.work, mix.target, target + at * target_size, total)
        at += 4 * lanes
    while at < run:
        at = min(at, run - lanes)  # the last vector overlaps the one before
        sum_taps(mix, total, 1, lanes, source + at * source_size, step, weights, taps, held)
        store(mix.work, mix.target, target + at * target_size, total[0], lanes)
        at += lanes


cdef inline void blend_rows(const Pass* job, char** sources, char** targets, int rows, Mix mix, bint unroll) noexcept nogil:
    cdef Taps table = job.taps[0]
    cdef Py_ssize_t i, taps, ahead, step = job.source_step, target_step = job.target_step, run = job.run
    cdef bint prefetch = job.prefetch
    cdef const char* source
    cdef const char* weights
    cdef char* target
    cdef int row
    unroll = unroll and not table.has_zeros
    for row in range(rows):
        for i in range(table.outputs):
            source = sources[row] + table.first[i] * step
            target = targets[row] + i * target_step
            weights = table.weights + i * table.pitch
            taps = table.count[i]
            ahead = samples_ahead(&table, i) if prefetch else 0
            if unroll and taps == 2:
                blend_run(mix, source, target, run, step, weights, 2, True, ahead)
            elif unroll and taps == 4:
                blend_run(mix, source, target, run, step, weights, 4, True, ahead)
            elif unroll and taps == 1:
                blend_run(mix, source, target, run, step, weights, 1, True, ahead)
            else:
                blend_run(mix, source, target, run, step, weights, taps, False, ahead)


cdef inline bint blend_narrow(const Pass* job, char** sources, char** targets, int rows, Kind kind) noexcept nogil:
    """Blend from `kind` to float32 or back, if that is the job."""
    if job.source == kind and job.target == F32:
        blend_rows(job, sources, targets, rows, Mix(kind, F32, F32, False), True)
    elif job.source == F32 and job.target == kind:
        blend_rows(job, sources, targets, rows, Mix(F32, F32, kind, False), True)
    else:
        return False
    return True


cdef void blend_f32(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    if job.source == F32 and job.target == F32:
        blend_rows(job, sources, targets, rows, Mix(F32, F32, F32, False), True)
    elif not (blend_narrow(job, sources, targets, rows, U8) or blend_narrow(job, sources, targets, rows, I8)):
        blend_16_bits(job, sources, targets, rows)


cdef void blend_16_bits(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    if not (
        blend_narrow(job, sources, targets, rows, U16)
        or blend_narrow(job, sources, targets, rows, I16)
        or blend_narrow(job, sources, targets, rows, F16)
    ):
        blend_narrow(job, sources, targets, rows, BF16)


cdef void blend_f64(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    cdef Kind source = job.source, target = job.target
    if job.anchored:
        blend_rows(job, sources, targets, rows, Mix(source, F64, target, True), False)
    elif source == target:
        blend_rows(job, sources, targets, rows, Mix(F64, F64, F64, False), True)
    elif source == F32:
        blend_rows(job, sources, targets, rows, Mix(F32, F64, F64, False), False)
    elif source == I32:
        blend_rows(job, sources, targets, rows, Mix(I32, F64, F64, False), False)
    elif target == I32:
        blend_rows(job, sources, targets, rows, Mix(F64, F64, I32, False), False)
    else:
        blend_rows(job, sources, targets, rows, Mix(source, F64, target, False), False)


cdef void blend(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    """The source or the target must be of the working type."""
    if job.work == F32:
        blend_f32(job, sources, targets, rows)
    else:
        blend_f64(job, sources, targets, rows)
