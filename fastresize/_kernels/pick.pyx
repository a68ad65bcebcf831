from fastresize._kernels.kinds cimport F32, F64, U8
from fastresize._kernels.lanes cimport copy_run, equal, multiply, multiply_add, neutral
from fastresize._kernels.rows cimport source_row, target_row
from fastresize._kernels.vector cimport (
    GROUPS, PICKS_LANES, VECTOR_BYTES, WIDE_SUMS, span, v_add_i32, v_copy_part, v_i32_to_f32, v_load, v_or, v_pack_u8,
    v_pick_bytes, v_pick_lanes, v_prefetch, v_shuffle, v_span, v_splat_i32, v_store,
    v_store_groups, vec,
)
from fastresize._kernels.weights cimport COARSE_BYTES, FINE_BYTES, FLOATS, terms_in_pair
from fastresize._kernels.words cimport Sum, add_pair, finish_sum, round_words, shift_and_pack, start_sum

cdef enum:
    ROW_GROUP = 4  # rows that share each load from the table
    END_PITCH = 192

cdef struct Cursor:  # in the table
    const int32_t* offsets
    const char* vectors

ctypedef void (*Instance)(const Pick* arguments) noexcept nogil

cdef struct Picker:  # the compile-time part of a pick
    Lane lane
    Form form
    bint wide
    bint near
    int rounds  # or 0 for any number
    int rows


cdef inline bint is_raw(Picker picker) noexcept nogil:
    return picker.lane == RAW_BYTES or picker.lane == RAW_LANES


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
    if picker.lane != INTEGERS and not first:  # a tap of weight -0.0 picks zero, since 0 * NaN is NaN
        index = v_or(index, equal(work, main, v_splat_i32(0)))
    cdef vec x = shuffle(picker, source, index)
    x = v_i32_to_f32(x) if picker.lane == INTEGERS else x
    total.main = multiply(work, x, main) if first else multiply_add(work, total.main, x, main)
    return total


cdef inline const char* pick_part(
    Picker picker, const Pick* job, vec* result, const char** sources, const int32_t* table, const char* vectors
) noexcept nogil:
    """One vector of each row. Returns the next part's vectors."""
    cdef Sum total[ROW_GROUP]
    cdef span spans[ROW_GROUP]
    cdef int32_t offsets[GROUPS]
    cdef vec main, rest, index = v_load(vectors)
    cdef Py_ssize_t at = 0
    cdef int k, row, terms = terms_in_pair(picker.form)
    for k in range(GROUPS):
        offsets[k] = table[k]
    for row in range(picker.rows):
        total[row] = start_sum(picker.form, job.shift)
        if picker.lane != PAIRS:
            total[row].main = neutral(F64 if picker.lane == DOUBLES else F32)
        if picker.near:
            spans[row] = v_span(sources[row], offsets, picker.wide)
        if is_raw(picker):
            total[row].main = shuffle(picker, spans[row], index)
    for k in range(0 if is_raw(picker) else picker.rounds or job.blocks.rounds):
        main, rest = v_load(vectors + VECTOR_BYTES), v_load(vectors + terms * VECTOR_BYTES)
        vectors += terms * VECTOR_BYTES
        for row in range(picker.rows):
            if not picker.near:
                spans[row] = v_span(sources[row] + at, offsets, picker.wide)
            total[row] = add_round(picker, total[row], spans[row], index, main, rest, picker.rounds and k == 0)
        if picker.near:
            index = v_add_i32(index, v_splat_i32(job.blocks.tap_bytes * 0x01010101))
        at += job.blocks.tap_bytes
    for row in range(picker.rows):
        result[row] = finish_sum(picker.form, total[row])
    return vectors + VECTOR_BYTES


cdef inline void join_parts(Picker picker, const Pick* job, vec* result, const vec* second) noexcept nogil:
    cdef int row
    for row in range(picker.rows):
        result[row] = shift_and_pack(result[row], second[row], job.shift)
    if job.target == U8:
        for row in range(picker.rows):
            result[row] = round_words(result[row], False) if job.from_words else result[row]
            result[row] = v_pack_u8(result[row], result[row])
    for row in range(picker.rows):
        result[row] = v_shuffle(result[row], v_load(job.blocks.order))


cdef inline void store_block(
    Picker picker, const Pick* job, char* target, Py_ssize_t stride, const vec* result
) noexcept nogil:
    cdef int row, advance = job.blocks.advance, group_bytes = VECTOR_BYTES // GROUPS
    if parts_in_block(picker.lane, picker.form) == 2 and job.target == U8:
        for row in range(picker.rows):
            v_store_groups(target + row * stride, advance, result[row], group_bytes // 2)
    elif GROUPS == 1 or advance == group_bytes:
        for row in range(picker.rows):
            v_store(target + row * stride, result[row])
    else:
        for row in range(picker.rows):
            v_store_groups(target + row * stride, advance, result[row], group_bytes)


cdef inline void pick_blocks(
    Picker picker, const Pick* job, Cursor* cursor, Py_ssize_t count, const char** sources, char* target,
    Py_ssize_t stride,
) noexcept nogil:
    cdef vec result[ROW_GROUP]
    cdef vec second[ROW_GROUP]
    cdef int row, parts = parts_in_block(picker.lane, picker.form)
    cdef const int32_t* end = cursor.offsets + count * parts * GROUPS
    while cursor.offsets != end:
        if job.ahead:
            for row in range(picker.rows):
                v_prefetch(sources[row] + (cursor.offsets[0] + job.ahead))
        cursor.vectors = pick_part(picker, job, result, sources, cursor.offsets, cursor.vectors)
        if parts == 2:
            cursor.vectors = pick_part(picker, job, second, sources, cursor.offsets + GROUPS, cursor.vectors)
            join_parts(picker, job, result, second)
        store_block(picker, job, target, stride, result)
        cursor.offsets += parts * GROUPS
        target += GROUPS * job.blocks.advance


cdef void copy_ends(char* target, Py_ssize_t stride, const char* ends, int rows, Py_ssize_t size) noexcept nogil:
    cdef int row
    for row in range(rows):
        v_copy_part(target + row * stride, ends + row * END_PITCH, size)


cdef inline void pick_rows(
    Picker picker, const Pick* job, Py_ssize_t first_row, int rows, Py_ssize_t whole
) noexcept nogil:
    """The first `whole` blocks have room for their stores. The rest, less than a vector, go through the stack."""
    cdef char ends[ROW_GROUP * END_PITCH]
    cdef const char* sources[ROW_GROUP]
    cdef Cursor cursor = Cursor(job.blocks.offsets, job.blocks.vectors)
    cdef char* target = target_row(&job.rows, first_row)
    cdef char* written = target
    cdef Py_ssize_t count = whole, stride = job.rows.target_stride, done = whole * GROUPS * job.blocks.advance
    cdef int row
    picker.rows = rows
    for row in range(rows):
        sources[row] = source_row(&job.rows, first_row + row)
        if <size_t>sources[row] > job.last_safe:
            sources[row] = <const char*>(<size_t>sources[row] + job.to_copy)
    while True:  # at most twice; two calls would double the code
        pick_blocks(picker, job, &cursor, count, sources, written, stride)
        if written == ends or whole == job.blocks.count:
            break
        count, written, stride = job.blocks.count - whole, ends, END_PITCH
    if written == ends:
        copy_ends(target + done, job.rows.target_stride, ends, rows, job.writable - done)


cdef inline Py_ssize_t whole_blocks(Picker picker, const Pick* job) noexcept nogil:
    cdef int halved = parts_in_block(picker.lane, picker.form) == 2 and job.target == U8
    cdef Py_ssize_t whole = job.blocks.count
    while whole and (whole * GROUPS - 1) * job.blocks.advance + (VECTOR_BYTES // GROUPS >> halved) > job.writable:
        whole -= 1
    return whole


cdef inline void pick_all(Picker picker, const Pick* given, bint near, int rounds) noexcept nogil:
    cdef Pick job = given[0]  # a copy that no store can alias
    cdef Py_ssize_t row = 0, whole = whole_blocks(picker, &job)
    cdef bint repeats = is_raw(picker) and job.repeats
    picker.near, picker.rounds = near, rounds
    while not repeats and row + ROW_GROUP <= job.rows.count:
        pick_rows(picker, &job, row, ROW_GROUP, whole)
        row += ROW_GROUP
    for row in range(row, job.rows.count):
        if repeats and row and job.rows.samples[row] == job.rows.samples[row - 1]:
            copy_run(target_row(&job.rows, row), target_row(&job.rows, row - 1), job.writable)
        else:
            pick_rows(picker, &job, row, 1, whole)


cdef inline void choose_rounds(Picker picker, const Pick* job) noexcept nogil:
    """Unroll linear and cubic."""
    cdef int rounds = job.blocks.rounds, linear = 1 if picker.lane == PAIRS else 2
    cdef bint bytes_only = picker.form == COARSE_BYTES or picker.form == FINE_BYTES  # which never has more
    if is_raw(picker) or picker.lane == PAIRS and rounds == 1:
        pick_all(picker, job, True, 1)
    elif linear == 2 and rounds == 2 and job.blocks.near:
        pick_all(picker, job, True, 2)
    elif linear == 2 and rounds == 2:
        pick_all(picker, job, False, 2)
    elif (bytes_only or rounds == 2 * linear) and job.blocks.near:
        pick_all(picker, job, True, 2 * linear)
    elif bytes_only or rounds == 2 * linear:
        pick_all(picker, job, False, 2 * linear)
    elif WIDE_SUMS and job.blocks.near:
        pick_all(picker, job, True, 0)
    else:
        pick_all(picker, job, False, 0)


cdef inline void choose_span(const Pick* job, Lane lane, Form form) noexcept nogil:
    cdef Picker picker = Picker(lane, form, False, False, 0, 0)
    if (WIDE_SUMS or is_raw(picker)) and job.blocks.wide:
        picker.wide = True
        choose_rounds(picker, job)
    else:
        choose_rounds(picker, job)


# Several functions, because register allocation suffers in one huge one.
cdef void pick_raw(const Pick* job) noexcept nogil:
    if PICKS_LANES and job.blocks.lane == RAW_LANES:
        choose_span(job, RAW_LANES, FLOATS)
    else:
        choose_span(job, RAW_BYTES, FLOATS)


cdef void pick_singles(const Pick* job) noexcept nogil:
    if PICKS_LANES and job.blocks.lane == SINGLES:
        choose_span(job, SINGLES, FLOATS)
    else:
        choose_span(job, LOOSE_SINGLES, FLOATS)


cdef void pick_integers(const Pick* job) noexcept nogil:
    choose_span(job, INTEGERS, FLOATS)


cdef void pick_doubles(const Pick* job) noexcept nogil:
    choose_span(job, DOUBLES, FLOATS)


cdef void pick_byte_pairs(const Pick* job) noexcept nogil:
    if job.blocks.form == COARSE_BYTES:
        choose_span(job, PAIRS, COARSE_BYTES)
    else:
        choose_span(job, PAIRS, FINE_BYTES)


cdef void pick_word_pairs(const Pick* job) noexcept nogil:
    if job.blocks.form == WORDS:
        choose_span(job, PAIRS, WORDS)
    else:
        choose_span(job, PAIRS, SPLIT_WORDS)


cdef void pick(const Pick* arguments) noexcept nogil:
    cdef Lane lane = arguments.blocks.lane
    cdef Instance instance = pick_raw
    if lane == PAIRS:
        instance = pick_word_pairs if parts_in_block(lane, arguments.blocks.form) == 2 else pick_byte_pairs
    elif lane == SINGLES or lane == LOOSE_SINGLES:
        instance = pick_singles
    elif lane == INTEGERS or lane == DOUBLES:
        instance = pick_integers if lane == INTEGERS else pick_doubles
    instance(arguments)
