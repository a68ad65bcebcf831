# A pick and a short blend of the rows in one go, for shrinking: few rows are shared, so none is worth storing.
# The sums are those of the two kernels run in turn, to the bit.

cdef inline void plane_rows(
    const Pass* job, const char* plane, char* result, Py_ssize_t output, Picker picker, int down
) noexcept nogil:
    """ROW_GROUP rows from `output` on, of at most `down` taps. Past the last row, that row is done again."""
    cdef const Taps* table = job.taps
    cdef const char* source[4][ROW_GROUP]
    cdef char* target[ROW_GROUP]
    cdef vec weight[4][ROW_GROUP]
    cdef vec total[ROW_GROUP]
    cdef vec picked[ROW_GROUP]
    cdef Blocks blocks = job.blocks[0]
    cdef Py_ssize_t b, i, written = 0, taps = taps_of(picker, &blocks), step = job.source_step, writable = job.writable
    cdef Py_ssize_t onward = (
        table.first[min(output + ROW_GROUP, table.outputs - 1)] - table.first[output]
    ) * job.next_row
    cdef Kind kind = job.target
    cdef int k, row, shift = job.shift
    cdef double nothing = -0.0
    for row in range(ROW_GROUP):
        i = min(output + row, table.outputs - 1)
        target[row] = result + i * job.target_step
        for k in range(down):
            source[k][row] = readable(job, plane + (table.first[i] + min(k, table.count[i] - 1)) * job.next_row)
            if k >= table.count[i]:
                weight[k][row] = v_splat_f32(<float>nothing) if picker.work == F32 else v_splat_f64(nothing)
            else:
                weight[k][row] = splat(picker.work, table.weights + i * table.pitch, k)
            if picker.pairs:
                weight[k][row] = v_mul_f32(weight[k][row], unit_of(shift))
    for b in range(blocks.count):
        for k in range(down):
            pick_block(picker, picked, source[k], ROW_GROUP, blocks.windows[b], blocks.vectors, taps, step, shift)
            for row in range(ROW_GROUP):
                if k >= down - 2:
                    v_prefetch(source[k][row] + blocks.windows[b] + onward)
                if k >= down - 2 and picker.wide and VECTOR_BYTES == 64:
                    v_prefetch(source[k][row] + blocks.windows[b] + onward + CACHE_LINE)
                if not picker.pairs:
                    total[row] = add_tap(picker.work, total[row], picked[row], weight[k][row], k == 0)
                elif k == 0:
                    total[row] = v_mul_f32(v_i32_to_f32(picked[row]), weight[k][row])
                else:
                    total[row] = v_madd_f32(total[row], v_i32_to_f32(picked[row]), weight[k][row])
        blocks.vectors += (1 + taps * (1 + picker.fixed.split)) * VECTOR_BYTES
        if picker.pairs and kind != F32:
            for row in range(ROW_GROUP):
                total[row] = from_f32(
                    I8 if picker.fixed.is_signed else U8, total[row], total[row], total[row], total[row]
                )
            store_block(target, total, ROW_GROUP, written, VECTOR_BYTES // 4, writable)
        else:
            store_block(target, total, ROW_GROUP, written, VECTOR_BYTES, writable)
        written += blocks.advance


cdef inline void pick_planes(
    const Pass* job, char** sources, char** targets, int planes, Picker picker, int taps
) noexcept nogil:
    cdef Py_ssize_t group
    cdef int plane
    picker.taps = taps
    for plane in range(planes):
        for group in range((job.taps.outputs + ROW_GROUP - 1) // ROW_GROUP):
            if job.taps.most <= 2:
                plane_rows(job, sources[plane], targets[plane], group * ROW_GROUP, picker, 2)
            else:
                plane_rows(job, sources[plane], targets[plane], group * ROW_GROUP, picker, 4)
