# The innermost axis at short reach: permute a window of the row into place, one pixel further on for each tap.

cdef enum:
    ROW_GROUP = 4  # rows that share each load from the table


cdef inline void store_block(
    char** targets, const vec* values, int rows, Py_ssize_t at, Py_ssize_t size, Py_ssize_t writable
) noexcept nogil:
    cdef int row
    if at + size <= writable:
        for row in range(rows):
            write(targets[row] + at, values[row], size)
    else:
        for row in range(rows):
            v_store_part(targets[row] + at, values[row], writable - at)


cdef inline void pick_rows(
    const Pass* job, char** sources, char** targets, int rows, Kind work, bint wide, bint near, Py_ssize_t taps
) noexcept nogil:
    cdef vec total[ROW_GROUP]
    cdef const char* source[ROW_GROUP]
    cdef char* target[ROW_GROUP]
    cdef const Py_ssize_t* windows = job.blocks.windows
    cdef const char* vectors = job.blocks.vectors
    cdef Py_ssize_t b, k, at, step = job.source_step, writable = job.writable, written = 0, advance = job.blocks.advance
    cdef int row
    cdef vec index, x, w, onward = v_splat_i32(<int>step // 4)
    cdef Ahead ahead = job.ahead[0]
    for row in range(rows):
        source[row], target[row] = sources[row], targets[row]
    for b in range(job.blocks.count):
        at = windows[b]
        index = v_load(vectors)
        w = v_load(vectors + VECTOR_BYTES)
        for row in range(rows):
            total[row] = multiply(work, v_pick_lanes(source[row] + at, index, wide), w)
        for k in range(1, taps):
            if near:
                index = v_add_i32(index, onward)
            else:
                at += step
            w = v_load(vectors + (k + 1) * VECTOR_BYTES)
            for row in range(rows):
                x = v_pick_lanes(source[row] + at, index, wide)
                total[row] = v_madd_nonzero_f32(total[row], x, w) if work == F32 else v_madd_nonzero_f64(total[row], x, w)
        vectors += (taps + 1) * VECTOR_BYTES
        store_block(target, total, rows, written, VECTOR_BYTES, writable)
        written += advance
        fetch_ahead(&ahead)
    job.ahead[0] = ahead


cdef inline void pick_groups(const Pass* job, char** sources, char** targets, int rows, Kind work, bint wide) noexcept nogil:
    cdef Py_ssize_t taps = job.blocks.taps
    cdef int row = 0
    while row + ROW_GROUP <= rows:
        if job.blocks.near and taps == 2:
            pick_rows(job, sources + row, targets + row, ROW_GROUP, work, wide, True, 2)
        elif job.blocks.near and taps == 4:
            pick_rows(job, sources + row, targets + row, ROW_GROUP, work, wide, True, 4)
        elif job.blocks.near:
            pick_rows(job, sources + row, targets + row, ROW_GROUP, work, wide, True, taps)
        else:
            pick_rows(job, sources + row, targets + row, ROW_GROUP, work, wide, False, taps)
        row += ROW_GROUP
    for row in range(row, rows):
        pick_rows(job, sources + row, targets + row, 1, work, wide, False, taps)


cdef void pick(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    if job.work == F32 and job.blocks.wide:
        pick_groups(job, sources, targets, rows, F32, True)
    elif job.work == F32:
        pick_groups(job, sources, targets, rows, F32, False)
    elif job.blocks.wide:
        pick_groups(job, sources, targets, rows, F64, True)
    else:
        pick_groups(job, sources, targets, rows, F64, False)
