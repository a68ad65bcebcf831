# Exact integer sums of 8-bit samples, two taps to a multiply. They end as float32 for the next pass,
# or rounded and clipped to uint8 as Pillow does.

cdef struct Fixed:  # the compile-time part of a fixed-point pass
    bint is_signed
    bint split
    bint to_bytes


cdef struct Sum:
    vec high
    vec low


cdef inline void add_pair(Fixed fixed, Sum* total, vec pair, vec high, vec low, bint first) noexcept nogil:
    total.high = v_dot(pair, high) if first else v_add_dot(total.high, pair, high)
    if fixed.split:
        total.low = v_dot(pair, low) if first else v_add_dot(total.low, pair, low)


cdef inline vec finish_sum(Fixed fixed, Sum total, int shift, vec unit) noexcept nogil:
    cdef vec v = v_add_i32(v_shift_left(total.high, SPLIT_SHIFT), total.low) if fixed.split else total.high
    if fixed.to_bytes:
        return v_shift_right(v_add_i32(v, v_splat_i32(1 << (PILLOW_SHIFT - 1))), PILLOW_SHIFT)
    if fixed.is_signed:  # the samples were offset by 128, and the weights sum to one
        v = v_add_i32(v, v_splat_i32(-(128 << shift)))
    return v_mul_f32(v_i32_to_f32(v), unit)


cdef inline vec unit_of(int shift) noexcept nogil:
    return v_splat_f32(<float>1 / <float>(1 << shift))


cdef inline void add_rows(
    Fixed fixed, Sum* total, const char* upper, const char* lower, Py_ssize_t count, const int* weights, bint first
) noexcept nogil:
    cdef vec a = read(upper, count), b = read(lower, count)
    cdef vec high = v_splat_i32(weights[0]), low = v_splat_i32(weights[<int>fixed.split])
    cdef int quarter
    if fixed.is_signed:
        a = v_xor(a, v_splat_i32(-0x7F7F7F80))
        b = v_xor(b, v_splat_i32(-0x7F7F7F80))
    for quarter in range(4):
        add_pair(fixed, &total[quarter], v_pair_bytes(a, b, quarter), high, low, first)


cdef inline void blend_byte_vector(
    Fixed fixed, const char* source, char* target, Py_ssize_t count,
    Py_ssize_t step, const int* weights, Py_ssize_t taps, int shift, vec unit,
) noexcept nogil:
    cdef Sum total[4]
    cdef vec result[4]
    cdef Py_ssize_t _pair, left, odd = taps & 1
    cdef int quarter
    # An odd count starts with a lone tap, whose partner has weight zero.
    add_rows(fixed, total, source, source if odd else source + step, count, weights, True)
    source -= odd * step
    for _pair in range((taps - 1) >> 1):
        source += 2 * step
        weights += 1 + fixed.split
        add_rows(fixed, total, source, source + step, count, weights, False)
    for quarter in range(4):
        result[quarter] = finish_sum(fixed, total[quarter], shift, unit)
    v_order_quarters(result)
    if fixed.to_bytes:
        write(target, v_narrow_u8(result[0], result[1], result[2], result[3]), count)
        return
    for quarter in range(4):
        left = 4 * count - quarter * VECTOR_BYTES
        if left > 0:
            write(target + quarter * VECTOR_BYTES, result[quarter], min(left, <Py_ssize_t>VECTOR_BYTES))


cdef inline void blend_byte_rows(const Pass* job, char** sources, char** targets, int rows, Fixed fixed) noexcept nogil:
    cdef Taps table = job.taps[0]
    cdef Ahead ahead = job.ahead[0]
    cdef Py_ssize_t i, at, taps, step = job.source_step, run = job.run, target_size = 1 if fixed.to_bytes else 4
    cdef int row, shift = job.shift
    cdef vec unit = unit_of(shift)
    cdef const char* source
    cdef const int* weights
    cdef char* target
    for row in range(rows):
        for i in range(table.outputs):
            source = sources[row] + table.first[i] * step
            target = targets[row] + i * job.target_step
            weights = <const int*>(table.weights + i * table.pitch)
            taps = table.count[i]
            if run < VECTOR_BYTES:
                blend_byte_vector(fixed, source, target, run, step, weights, taps, shift, unit)
                continue
            at = 0
            while at < run:
                at = min(at, run - VECTOR_BYTES)
                fetch_ahead(&ahead)
                blend_byte_vector(
                    fixed, source + at, target + at * target_size, VECTOR_BYTES, step, weights, taps, shift, unit
                )
                at += VECTOR_BYTES
    job.ahead[0] = ahead


cdef inline void pick_byte_rows(
    const Pass* job, char** sources, char** targets, int rows, Fixed fixed, bint wide, bint near, Py_ssize_t pairs
) noexcept nogil:
    cdef Sum total[ROW_GROUP]
    cdef const char* source[ROW_GROUP]
    cdef char* target[ROW_GROUP]
    cdef const Py_ssize_t* windows = job.blocks.windows
    cdef const char* vectors = job.blocks.vectors
    cdef Py_ssize_t b, k, at, step = 2 * job.source_step, writable = job.writable, written = 0, advance = job.blocks.advance
    cdef Py_ssize_t size = VECTOR_BYTES // 4 if fixed.to_bytes else VECTOR_BYTES
    cdef int row, shift = job.shift
    cdef vec index, pair, high, low, unit = unit_of(shift)
    cdef vec result[ROW_GROUP]
    cdef vec onward = v_splat_i32(<int>step * 0x10001)
    cdef Ahead ahead = job.ahead[0]
    for row in range(rows):
        source[row], target[row] = sources[row], targets[row]
    for b in range(job.blocks.count):
        index = v_load(vectors)
        vectors += VECTOR_BYTES
        at = windows[b]
        for row in range(rows):
            total[row].high = total[row].low = v_splat_i32(0)
        for k in range(pairs):
            high = v_load(vectors)
            low = v_load(vectors + fixed.split * VECTOR_BYTES)
            vectors += (1 + fixed.split) * VECTOR_BYTES
            for row in range(rows):
                pair = v_pick_words(source[row] + at, index, wide)
                add_pair(fixed, &total[row], v_xor(pair, v_splat_i32(0x800080)) if fixed.is_signed else pair, high, low, False)
            if near:
                index = v_add_i32(index, onward)
            else:
                at += step
        for row in range(rows):
            pair = finish_sum(fixed, total[row], shift, unit)
            result[row] = v_narrow_u8(pair, pair, pair, pair) if fixed.to_bytes else pair
        store_block(target, result, rows, written, size, writable)
        written += advance
        fetch_ahead(&ahead)
    job.ahead[0] = ahead


cdef inline void pick_byte_groups(
    const Pass* job, char** sources, char** targets, int rows, Fixed fixed, bint wide
) noexcept nogil:
    cdef Py_ssize_t pairs = (job.blocks.taps + 1) // 2
    cdef int row = 0
    while row + ROW_GROUP <= rows:
        if pairs == 1 and not fixed.split:
            pick_byte_rows(job, sources + row, targets + row, ROW_GROUP, fixed, wide, False, 1)
        elif pairs == 2 and job.blocks.near and not fixed.split:
            pick_byte_rows(job, sources + row, targets + row, ROW_GROUP, fixed, wide, True, 2)
        elif job.blocks.near:
            pick_byte_rows(job, sources + row, targets + row, ROW_GROUP, fixed, wide, True, pairs)
        else:
            pick_byte_rows(job, sources + row, targets + row, ROW_GROUP, fixed, wide, False, pairs)
        row += ROW_GROUP
    for row in range(row, rows):
        pick_byte_rows(job, sources + row, targets + row, 1, fixed, wide, False, pairs)


cdef inline void fixed_rows(const Pass* job, char** sources, char** targets, int rows, Fixed fixed, bint picks) noexcept nogil:
    if not picks:
        blend_byte_rows(job, sources, targets, rows, fixed)
    elif job.blocks.wide:
        pick_byte_groups(job, sources, targets, rows, fixed, True)
    else:
        pick_byte_groups(job, sources, targets, rows, fixed, False)


cdef inline void specialize_fixed(const Pass* job, char** sources, char** targets, int rows, bint picks) noexcept nogil:
    if job.target == U8:
        fixed_rows(job, sources, targets, rows, Fixed(False, True, True), picks)
    elif job.blocks.split if picks else job.taps.split:
        fixed_rows(job, sources, targets, rows, Fixed(job.source == I8, True, False), picks)
    elif job.source == I8:
        fixed_rows(job, sources, targets, rows, Fixed(True, False, False), picks)
    else:
        fixed_rows(job, sources, targets, rows, Fixed(False, False, False), picks)


cdef void blend_bytes(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    specialize_fixed(job, sources, targets, rows, False)


cdef void pick_bytes(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    specialize_fixed(job, sources, targets, rows, True)
