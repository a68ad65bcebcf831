# The arithmetic of a pick: one block of a few rows, by each way of loading. There is no module.

from libc.stdint cimport int32_t

from fastresize._kernels.kinds cimport F32, F64, U8, Kind
from fastresize._kernels.lanes cimport equal, multiply, multiply_add, neutral
from fastresize._kernels.pick cimport (
    DOUBLES, INTEGERS, PAIRS, RAW_BYTES, RAW_LANES, SINGLES, Lane, Pick, parts_in_block,
)
from fastresize._kernels.vector cimport (
    GROUPS, VECTOR_BYTES, span, v_add_i16, v_add_i32, v_and, v_hold, v_i32_to_f32, v_load, v_load_units,
    v_mul_round_i16, v_or, v_pack_u8, v_pick_bytes, v_pick_lanes, v_shuffle, v_span, v_splat_i32, v_store,
    v_store_groups, v_unless, v_zip_high, v_zip_low, vec,
)
from fastresize._kernels.weights cimport SPLIT_WORDS, Form, terms_in_pair
from fastresize._kernels.words cimport Sum, add_pair, finish_sum, round_words, start_sum

cdef enum:
    ROW_GROUP = 4  # rows that share each load from the table

cdef struct Picker:  # the compile-time part of a pick
    int lane  # a Lane, which Cython would declare after this struct
    Form form
    bint wide
    int reuse  # the rounds that one span serves, or 0 for all
    int plucked
    int rounds  # or 0 for any number
    int rows
    bint blends  # pairs of those
    bint slides


cdef inline bint is_raw(Picker picker) noexcept nogil:
    return picker.lane == RAW_BYTES or picker.lane == RAW_LANES


cdef inline int parts_of(Picker picker) noexcept nogil:
    return parts_in_block(<Lane>picker.lane, picker.form)


cdef inline int offsets_in_block(Picker picker) noexcept nogil:
    if picker.plucked:
        return VECTOR_BYTES // max(picker.plucked, 4)
    return 1 if picker.slides else GROUPS * parts_of(picker)


cdef inline vec shuffle(Picker picker, span source, vec index) noexcept nogil:
    if picker.lane in (RAW_LANES, SINGLES, DOUBLES):
        return v_pick_lanes(source, index, picker.wide)
    return v_pick_bytes(source, index, picker.wide)


cdef inline Sum add_round(
    Picker picker, Sum total, span source, vec index, vec main, vec rest, bint first
) noexcept nogil:
    cdef Kind work = F64 if picker.lane == DOUBLES else F32
    if picker.lane == PAIRS:
        return add_pair(picker.form, total, shuffle(picker, source, index), main, rest)
    if picker.lane != INTEGERS and (not first or picker.reuse == 2):  # a weight of -0.0 picks zero: 0 * NaN is NaN
        index = v_or(index, equal(work, main, v_splat_i32(0)))
    cdef vec x = shuffle(picker, source, index)
    x = v_i32_to_f32(x) if picker.lane == INTEGERS else x
    total.main = multiply(work, x, main) if first else multiply_add(work, total.main, x, main)
    return total


cdef inline const char* add_rounds(
    Picker picker, const Pick* job, Sum* total, const span* spans, vec index, const char* vectors, int rounds,
    bint leads,
) noexcept nogil:
    """Those that one span serves. Returns the vectors before the next round's."""
    cdef int k, row, terms = terms_in_pair(picker.form)
    cdef vec main, rest
    for k in range(rounds):
        main, rest = v_load(vectors + VECTOR_BYTES), v_load(vectors + terms * VECTOR_BYTES)
        rest = v_hold(rest) if picker.form == SPLIT_WORDS and picker.rows > 1 else rest
        vectors += terms * VECTOR_BYTES
        for row in range(picker.rows):
            total[row] = add_round(picker, total[row], spans[row], index, main, rest, leads and k == 0)
        index = v_add_i32(index, v_splat_i32(job.blocks.tap_bytes * 0x01010101))
    return vectors


cdef inline void load_spans(
    Picker picker, span* spans, const char* const* sources, Py_ssize_t at, const int32_t* offsets
) noexcept nogil:
    cdef int row
    for row in range(picker.rows):
        spans[row] = v_span(sources[row] + at, offsets, picker.wide)


cdef inline const char* pick_part(
    Picker picker, const Pick* job, vec* result, const char* const* sources, const int32_t* table, const char* vectors
) noexcept nogil:
    """One vector of each row. Returns the next part's vectors."""
    cdef Sum total[ROW_GROUP]
    cdef span spans[ROW_GROUP]
    cdef int32_t offsets[GROUPS]
    cdef vec index = v_load(vectors)
    cdef Py_ssize_t at = 0
    cdef int k, row, rounds = picker.rounds or job.blocks.rounds, reuse = picker.reuse or rounds
    for k in range(GROUPS):
        offsets[k] = table[k]
    for row in range(picker.rows):
        total[row] = start_sum(picker.form, job.shift)
        if picker.lane != PAIRS:
            total[row].main = neutral(F64 if picker.lane == DOUBLES else F32)
        if is_raw(picker):
            total[row].main = shuffle(picker, v_span(sources[row], offsets, picker.wide), index)
    for k in range(0 if is_raw(picker) else rounds // picker.reuse if picker.reuse else 1):
        load_spans(picker, spans, sources, at, offsets)
        vectors = add_rounds(picker, job, total, spans, index, vectors, reuse, picker.rounds and k == 0)
        at += reuse * job.blocks.tap_bytes
    for row in range(picker.rows):
        result[row] = finish_sum(picker.form, total[row])
    return vectors + VECTOR_BYTES


cdef inline void pluck_half(
    Picker picker, vec* result, const char* const* sources, const int32_t* offsets, int half
) noexcept nogil:
    """Both taps of every other pixel. One half at a time leaves registers enough for the addresses."""
    cdef char* pixels[8]
    cdef int i, row, side = 1 if picker.plucked == 8 else 2
    cdef vec next_unit
    for i in range(offsets_in_block(picker) // 2):
        pixels[i] = <char*>sources[0] + offsets[2 * i + half]
    for row in range(picker.rows):
        result[row] = v_load_units(pixels, side, sources[row] - sources[0])
        if side == 2:
            next_unit = v_load_units(pixels + 1, side, sources[row] - sources[0])
            result[row] = v_zip_low(result[row], next_unit, picker.plucked)


cdef inline const char* pluck_block(
    Picker picker, vec* result, const char* const* sources, const int32_t* offsets, const char* vectors
) noexcept nogil:
    """As pick_part."""
    cdef Kind work = F64 if picker.lane == DOUBLES else F32
    cdef vec odd[ROW_GROUP]
    cdef vec first, second, zero = v_splat_i32(0)
    cdef int row
    pluck_half(picker, result, sources, offsets, 0)
    pluck_half(picker, odd, sources, offsets, 1)
    for row in range(picker.rows):
        first = v_zip_low(result[row], odd[row], picker.plucked)
        second = v_zip_high(result[row], odd[row], picker.plucked)
        if picker.lane == INTEGERS:
            first, second = v_i32_to_f32(v_zip_low(first, zero, 2)), v_i32_to_f32(v_zip_high(first, zero, 2))
        else:
            second = v_and(second, v_load(vectors))
        result[row] = multiply(work, first, v_load(vectors + VECTOR_BYTES))
        result[row] = multiply_add(work, result[row], second, v_load(vectors + 2 * VECTOR_BYTES))
    return vectors + 3 * VECTOR_BYTES


cdef inline const char* slide_block(
    Picker picker, const Pick* job, vec* result, const char* const* sources, Py_ssize_t at, const char* vectors
) noexcept nogil:
    """As pick_part."""
    cdef Kind work = F64 if picker.lane == DOUBLES else F32
    cdef const char* end = vectors + job.blocks.rounds * VECTOR_BYTES
    cdef vec total[ROW_GROUP]
    cdef vec weights, idle
    cdef int row
    for row in range(picker.rows):
        total[row] = neutral(work)
    while vectors != end:
        weights = v_hold(v_load(vectors))
        idle = equal(work, weights, v_splat_i32(0))  # 0 * NaN is NaN
        for row in range(picker.rows):
            total[row] = multiply_add(work, total[row], v_unless(idle, v_load(sources[row] + at)), weights)
        vectors, at = vectors + VECTOR_BYTES, at + job.blocks.tap_bytes
    for row in range(picker.rows):
        result[row] = v_hold(total[row])
    return end


cdef inline void blend_picked(Picker picker, vec* result, const vec* weights) noexcept nogil:
    """Two picked rows to each output, with the bits of a blend."""
    cdef Kind work = F64 if picker.lane == DOUBLES else F32
    cdef vec upper, lower
    cdef int i
    for i in range(ROW_GROUP // 2):
        upper, lower = result[2 * i], result[2 * i + 1]
        if picker.lane == PAIRS:
            result[i] = v_add_i16(v_mul_round_i16(upper, weights[2 * i]), v_mul_round_i16(lower, weights[2 * i + 1]))
        else:
            lower = v_and(lower, weights[ROW_GROUP + i])
            result[i] = multiply_add(work, multiply(work, upper, weights[2 * i]), lower, weights[2 * i + 1])


cdef inline bint stores_bytes(Picker picker, const Pick* job) noexcept nogil:
    """From words, which fill only half of each group."""
    return picker.lane == PAIRS and (picker.blends or parts_of(picker) == 2 and job.target == U8)


cdef inline void store_block(
    Picker picker, const Pick* job, char* target, Py_ssize_t stride, vec* result
) noexcept nogil:
    cdef int row, rows = picker.rows >> picker.blends
    cdef int advance = job.blocks.advance, group_bytes = VECTOR_BYTES // GROUPS
    cdef bint shuffles = parts_of(picker) == 2 or stores_bytes(picker, job) and group_bytes > 16
    if stores_bytes(picker, job):
        for row in range(rows):
            result[row] = round_words(result[row], picker.blends) if picker.blends or job.from_words else result[row]
            result[row] = v_pack_u8(result[row], result[row])
    for row in range(rows * shuffles):
        result[row] = v_shuffle(result[row], v_load(job.blocks.order))
    if stores_bytes(picker, job):
        for row in range(rows):
            v_store_groups(target + row * stride, advance, result[row], group_bytes // 2)
    elif GROUPS == 1 or picker.plucked or picker.slides or advance == group_bytes:
        for row in range(rows):
            v_store(target + row * stride, result[row])
    else:
        for row in range(rows):
            v_store_groups(target + row * stride, advance, result[row], group_bytes)
