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


cdef inline vec whole_sum(Fixed fixed, Sum total, int shift) noexcept nogil:
    cdef vec v = v_add_i32(v_shift_left(total.high, SPLIT_SHIFT), total.low) if fixed.split else total.high
    # Signed samples were offset by 128, and the weights sum to one.
    return v_add_i32(v, v_splat_i32(-(128 << shift))) if fixed.is_signed else v


cdef inline vec finish_sum(Fixed fixed, vec v, vec unit) noexcept nogil:
    if fixed.to_bytes:
        return v_shift_right(v_add_i32(v, v_splat_i32(1 << (PILLOW_SHIFT - 1))), PILLOW_SHIFT)
    return v_mul_f32(v_i32_to_f32(v), unit)


cdef inline vec unit_of(int shift) noexcept nogil:
    return v_splat_i32((127 - shift) << 23)  # 2 ** -shift, as float32


cdef inline void add_rows(
    Fixed fixed, Sum* total, const char* upper, const char* lower, Py_ssize_t count, const int* weights, bint first
) noexcept nogil:
    cdef vec a = v_hold(read(upper, count)), b = v_hold(read(lower, count))
    cdef vec high = v_splat_i32(weights[0]), low = v_splat_i32(weights[<int>fixed.split])
    cdef int quarter
    if fixed.is_signed:
        a = v_xor(a, v_splat_i32(-0x7F7F7F80))
        b = v_xor(b, v_splat_i32(-0x7F7F7F80))
    for quarter in range(4):
        add_pair(fixed, &total[quarter], v_pair_bytes(a, b, quarter), high, low, first)


cdef inline void store_sums(Fixed fixed, const Sum* total, char* target, Py_ssize_t count, int shift) noexcept nogil:
    cdef vec result[4]
    cdef Py_ssize_t left
    cdef int quarter
    for quarter in range(4):
        result[quarter] = finish_sum(fixed, whole_sum(fixed, total[quarter], shift), unit_of(shift))
    v_order_quarters(result)
    if fixed.to_bytes:
        write(target, v_narrow_u8(result[0], result[1], result[2], result[3]), count)
        return
    for quarter in range(4):
        left = 4 * count - quarter * VECTOR_BYTES
        if left > 0:
            write(target + quarter * VECTOR_BYTES, result[quarter], min(left, <Py_ssize_t>VECTOR_BYTES))


cdef inline void blend_byte_vectors(
    Fixed fixed, Line line, Py_ssize_t at, int vectors, Py_ssize_t count, int shift
) noexcept nogil:
    cdef Sum total[2][4]
    cdef const char* source = line.source + at
    cdef const int* weights = <const int*>line.weights
    cdef Py_ssize_t _pair, partner = 0 if line.taps & 1 else line.step
    cdef int v
    for v in range(vectors):  # an odd count starts with a lone tap, whose partner has weight zero
        add_rows(fixed, total[v], source + v * count, source + v * count + partner, count, weights, True)
    source += partner + line.step
    for _pair in range((line.taps - 1) >> 1):
        weights += 1 + fixed.split
        for v in range(vectors):
            add_rows(fixed, total[v], source + v * count, source + v * count + line.step, count, weights, False)
        source += 2 * line.step
    for v in range(vectors):
        store_sums(fixed, total[v], line.target + (at + v * count) * (1 if fixed.to_bytes else 4), count, shift)


cdef inline void blend_byte_rows(const Pass* job, char** sources, char** targets, int rows, Fixed fixed) noexcept nogil:
    cdef Taps table = job.taps[0]
    cdef Ahead ahead = job.ahead[0]
    cdef Line line
    cdef Py_ssize_t i, at, run = job.run
    cdef int row, shift = job.shift
    line.step = job.source_step
    for row in range(rows):
        for i in range(table.outputs):
            line.source, line.target = sources[row] + table.first[i] * line.step, targets[row] + i * job.target_step
            line.weights, line.taps, at = table.weights + i * table.pitch, table.count[i], 0
            if run < VECTOR_BYTES:
                blend_byte_vectors(fixed, line, 0, 1, run, shift)
                continue
            while VECTOR_BYTES == 64 and not fixed.split and at + 2 * VECTOR_BYTES <= run:  # hides the dot's latency
                fetch_ahead(&ahead)
                fetch_ahead(&ahead)
                blend_byte_vectors(fixed, line, at, 2, VECTOR_BYTES, shift)
                at += 2 * VECTOR_BYTES
            while at < run:
                fetch_ahead(&ahead)
                blend_byte_vectors(fixed, line, min(at, run - VECTOR_BYTES), 1, VECTOR_BYTES, shift)
                at += VECTOR_BYTES
    job.ahead[0] = ahead


cdef void blend_bytes(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    if job.target == U8:
        blend_byte_rows(job, sources, targets, rows, Fixed(False, True, True))
    elif job.taps.split:
        blend_byte_rows(job, sources, targets, rows, Fixed(job.source == I8, True, False))
    elif job.source == I8:
        blend_byte_rows(job, sources, targets, rows, Fixed(True, False, False))
    else:
        blend_byte_rows(job, sources, targets, rows, Fixed(False, False, False))
