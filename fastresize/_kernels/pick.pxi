# The innermost axis at short reach: permute a window of the row into place, one pixel further on for each tap.

cdef enum:
    ROW_GROUP = 4  # rows that share each load from the table
    LONG_ROW_GROUP = 8  # a long sum needs more of them to hide its latency


cdef struct Picker:  # the compile-time part of a pick
    Kind work
    bint pairs  # of bytes, in fixed point; `taps` then counts pairs
    Fixed fixed
    bint wide
    bint near
    int taps  # or 0 for any number


cdef inline Py_ssize_t taps_of(Picker picker, const Blocks* blocks) noexcept nogil:
    return picker.taps or ((blocks.taps + 1) >> 1 if picker.pairs else blocks.taps)


cdef inline void pick_block(
    Picker picker, vec* result, const char** sources, int rows,
    Py_ssize_t at, const char* vectors, Py_ssize_t taps, Py_ssize_t step, int shift,
) noexcept nogil:
    """One block of each row. Fixed-point sums are left as integers."""
    cdef Sum total[LONG_ROW_GROUP]
    cdef vec x, w, low, index = v_load(vectors)
    cdef vec onward = v_splat_i32(<int>step * 0x20002 if picker.pairs else <int>step >> 2)
    cdef Py_ssize_t k
    cdef int row
    for row in range(rows):
        total[row].high = total[row].low = v_splat_i32(0)
        result[row] = v_splat_f32(-0.0) if picker.work == F32 else v_splat_f64(-0.0)
    for k in range(taps):
        w = v_load(vectors + VECTOR_BYTES)
        vectors += (1 + picker.fixed.split) * VECTOR_BYTES
        low = v_load(vectors)
        for row in range(rows):
            if picker.pairs:
                x = v_pick_words(sources[row] + at, index, picker.wide)
                x = v_xor(x, v_splat_i32(0x800080)) if picker.fixed.is_signed else x
                add_pair(picker.fixed, &total[row], x, w, low, picker.taps and k == 0)
            else:
                x = v_pick_lanes(sources[row] + at, index, picker.wide)
                result[row] = add_tap(picker.work, result[row], x, w, picker.taps and k == 0)
        if picker.near:
            index = v_add_i32(index, onward)
        else:
            at += 2 * step if picker.pairs else step
    if picker.pairs:
        for row in range(rows):
            result[row] = whole_sum(picker.fixed, total[row], shift)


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
    const Pass* job, Blocks blocks, Ahead* ahead, char** sources, char** targets, int rows, Picker picker
) noexcept nogil:
    cdef vec result[LONG_ROW_GROUP]
    cdef const char* source[LONG_ROW_GROUP]
    cdef char* target[LONG_ROW_GROUP]
    cdef Py_ssize_t b, written = 0, taps = taps_of(picker, &blocks), onward = rows * job.next_row
    cdef Py_ssize_t size = VECTOR_BYTES // 4 if picker.fixed.to_bytes else VECTOR_BYTES
    cdef int row
    for row in range(rows):
        source[row], target[row] = sources[row], targets[row]
    for b in range(blocks.count):
        pick_block(picker, result, source, rows, blocks.windows[b], blocks.vectors, taps, job.source_step, job.shift)
        blocks.vectors += (1 + taps * (1 + picker.fixed.split)) * VECTOR_BYTES
        for row in range(rows * picker.pairs):
            result[row] = finish_sum(picker.fixed, result[row], unit_of(job.shift))
            if picker.fixed.to_bytes:
                result[row] = v_narrow_u8(result[row], result[row], result[row], result[row])
        store_block(target, result, rows, written, size, job.writable)
        written += blocks.advance
        if onward:
            for row in range(rows):
                v_prefetch(source[row] + blocks.windows[b] + onward)
        for row in range(rows // FETCH_VECTORS):
            fetch_ahead(ahead)


cdef inline void pick_groups(
    const Pass* job, char** sources, char** targets, int rows, Picker picker, int taps
) noexcept nogil:
    cdef Pass own = job[0]  # copies that no store can alias
    cdef Blocks blocks = job.blocks[0]
    cdef Ahead ahead = job.ahead[0]
    cdef int row
    picker.taps = taps
    for row in range(rows if own.to_copy else 0):
        sources[row] = <char*>readable(&own, sources[row])
    row = 0
    while not taps and VECTOR_BYTES == 64 and not picker.fixed.split and row + LONG_ROW_GROUP <= rows:
        pick_rows(&own, blocks, &ahead, sources + row, targets + row, LONG_ROW_GROUP, picker)
        row += LONG_ROW_GROUP
    while row + ROW_GROUP <= rows:
        pick_rows(&own, blocks, &ahead, sources + row, targets + row, ROW_GROUP, picker)
        row += ROW_GROUP
    for row in range(row, rows):
        pick_rows(&own, blocks, &ahead, sources + row, targets + row, 1, picker)
    job.ahead[0] = ahead
