# Weighted sums of contiguous runs: any axis but the innermost, and pixels of many channels.

cdef enum Style:
    LOOPED
    UNROLLED  # for the usual tap counts
    ANCHORED


cdef struct Mix:  # the compile-time part of a blend
    Kind source
    Kind work
    Kind target
    bint anchored
    int held  # the tap count, when the weights stay in registers; otherwise 0
    int outputs  # 2 when the next output has the same taps, and shares their loads


cdef struct Line:  # one output's run
    const char* source
    char* target
    Py_ssize_t step
    Py_ssize_t target_step
    const char* weights
    Py_ssize_t taps


cdef inline vec load_tap(Mix mix, const char* source, Py_ssize_t count) noexcept nogil:
    cdef vec x = load(mix.work, mix.source, source, count)
    return v_hold(x) if mix.outputs == 2 else x


cdef inline void blend_vectors(
    Mix mix, Line line, const vec* held, Py_ssize_t at, int vectors, Py_ssize_t count
) noexcept nogil:
    """Blend up to eight vectors of `count` lanes, from element `at`."""
    cdef vec total[2][8]
    cdef vec anchor[8]
    cdef vec x, w = held[0] if mix.held else splat(mix.work, line.weights, 0)
    cdef const char* source = line.source + at * size_of(mix.source)
    cdef char* target = line.target + at * size_of(mix.target)
    cdef Py_ssize_t k, pitch = lanes_of(mix.work) * size_of(mix.source)
    cdef int v, output
    for v in range(vectors):
        anchor[v] = load_tap(mix, source + v * pitch, count)
        total[0][v] = v_splat_i32(0) if mix.anchored else multiply(mix.work, anchor[v], w)
        if mix.outputs == 2:
            total[1][v] = multiply(mix.work, anchor[v], held[mix.held])
    for k in range(1, mix.held or line.taps):
        source += line.step
        w = held[k] if mix.held else splat(mix.work, line.weights, k)
        if mix.held or not is_zero(mix.work, line.weights, k):
            for v in range(vectors):
                x = load_tap(mix, source + v * pitch, count)
                x = subtract(mix.work, x, anchor[v]) if mix.anchored else x
                total[0][v] = multiply_add(mix.work, total[0][v], x, w)
                if mix.outputs == 2:
                    total[1][v] = multiply_add(mix.work, total[1][v], x, held[mix.held + k])
    for output in range(mix.outputs):
        for v in range(vectors):
            if mix.anchored:
                total[output][v] = v_madd_f64(total[output][v], anchor[v], v_splat_f64(1))
            elif mix.held <= 1:  # only conversions are given values that int32 cannot hold
                total[output][v] = cap_for(mix.work, mix.target, total[output][v])
        store_vectors(mix.work, mix.target, target + output * line.target_step, total[output], vectors, count)


cdef inline void blend_line(
    Mix mix, int taps, int outputs, Line line, Py_ssize_t run, Py_ssize_t weight_pitch, Ahead* ahead
) noexcept nogil:
    cdef vec held[8]
    cdef Py_ssize_t at = 0, lanes = lanes_of(mix.work)
    cdef int k, output
    mix.held, mix.outputs = taps, outputs
    for output in range(outputs):
        for k in range(taps):
            held[output * taps + k] = splat(mix.work, line.weights + output * weight_pitch, k)
    if run < lanes:
        blend_vectors(mix, line, held, 0, 1, run)
        return
    while not taps and mix.work == F32 and at + 8 * lanes <= run:  # a long sum needs more to hide its latency
        fetch_ahead(ahead)
        fetch_ahead(ahead)
        blend_vectors(mix, line, held, at, 8, lanes)
        at += 8 * lanes
    while at + 4 * lanes <= run:
        for output in range(outputs):
            fetch_ahead(ahead)
        blend_vectors(mix, line, held, at, 4, lanes)
        at += 4 * lanes
    if at == run:
        return
    fetch_ahead(ahead)
    if not taps and mix.source == mix.target and at + 3 * lanes <= run:  # three channels, transposed
        blend_vectors(mix, line, held, at, 3, lanes)
        at += 3 * lanes
    elif at + 2 * lanes <= run:
        blend_vectors(mix, line, held, at, 2, lanes)
        at += 2 * lanes
    while at < run:
        blend_vectors(mix, line, held, min(at, run - lanes), 1, lanes)  # the last overlaps the one before
        at += lanes


cdef inline void blend_rows(
    const Pass* job, char** sources, char** targets, int rows, Kind source, Kind work, Kind target, Style style
) noexcept nogil:
    cdef Mix mix = Mix(source, work, target, style == ANCHORED, 0, 1)
    cdef Taps table = job.taps[0]
    cdef Ahead ahead = job.ahead[0]
    cdef Line line
    cdef const char* first_sample
    cdef Py_ssize_t i, run = job.run
    cdef int row
    cdef bint unroll = style == UNROLLED and not table.has_zeros
    line.step, line.target_step = job.source_step, job.target_step
    for row in range(rows):
        i, first_sample, line.target = 0, sources[row], targets[row]
        while i < table.outputs:
            line.source = first_sample + table.first[i] * line.step
            line.weights = table.weights + i * table.pitch
            line.taps = table.count[i]
            if unroll and line.taps == 2:
                if shares_taps(&table, i):
                    blend_line(mix, 2, 2, line, run, table.pitch, &ahead)
                    i, line.target = i + 1, line.target + line.target_step
                else:
                    blend_line(mix, 2, 1, line, run, 0, &ahead)
            elif unroll and line.taps == 4:
                if shares_taps(&table, i):
                    blend_line(mix, 4, 2, line, run, table.pitch, &ahead)
                    i, line.target = i + 1, line.target + line.target_step
                else:
                    blend_line(mix, 4, 1, line, run, 0, &ahead)
            elif unroll and line.taps == 1:
                blend_line(mix, 1, 1, line, run, 0, &ahead)
            else:
                blend_line(mix, 0, 1, line, run, 0, &ahead)
            i, line.target = i + 1, line.target + line.target_step
    job.ahead[0] = ahead


cdef inline bint shares_taps(const Taps* table, Py_ssize_t i) noexcept nogil:
    return i + 1 < table.outputs and table.first[i + 1] == table.first[i] and table.count[i + 1] == table.count[i]


cdef inline bint blend_narrow(const Pass* job, char** sources, char** targets, int rows, Kind kind) noexcept nogil:
    """Blend from `kind` to float32 or back, if that is the job."""
    if job.source == kind:
        blend_rows(job, sources, targets, rows, kind, F32, F32, UNROLLED)
    elif job.target == kind:
        blend_rows(job, sources, targets, rows, F32, F32, kind, UNROLLED)
    return job.source == kind or job.target == kind


# Several functions, because register allocation suffers in one huge one.
cdef void blend_8_bits(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    if not blend_narrow(job, sources, targets, rows, U8):
        blend_narrow(job, sources, targets, rows, I8)


cdef void blend_16_bits(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    if not blend_narrow(job, sources, targets, rows, U16):
        blend_narrow(job, sources, targets, rows, I16)


cdef void blend_halves(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    if not blend_narrow(job, sources, targets, rows, F16):
        blend_narrow(job, sources, targets, rows, BF16)


cdef void blend_f32(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    blend_rows(job, sources, targets, rows, F32, F32, F32, UNROLLED)


cdef void blend_f64(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    cdef Kind source = job.source, target = job.target
    if job.anchored:
        blend_rows(job, sources, targets, rows, source, F64, target, ANCHORED)
    elif source == target:
        blend_rows(job, sources, targets, rows, F64, F64, F64, UNROLLED)
    elif source == F32:
        blend_rows(job, sources, targets, rows, F32, F64, F64, LOOPED)
    elif source == I32:
        blend_rows(job, sources, targets, rows, I32, F64, F64, LOOPED)
    elif target == I32:
        blend_rows(job, sources, targets, rows, F64, F64, I32, LOOPED)
    else:
        blend_rows(job, sources, targets, rows, source, F64, target, LOOPED)


cdef void blend(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    """The source or the target must be of the working type."""
    cdef Kind narrow = min(job.source, job.target)
    cdef Kernel kernel = blend_f32
    if job.work == F64:
        kernel = blend_f64
    elif narrow <= I8:
        kernel = blend_8_bits
    elif narrow <= I16:
        kernel = blend_16_bits
    elif narrow <= BF16:
        kernel = blend_halves
    kernel(job, sources, targets, rows)
