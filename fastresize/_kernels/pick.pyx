from libc.stdint cimport INT32_MAX
from libc.string cimport memcpy

from fastresize._kernels.kinds cimport F32, F64
from fastresize._kernels.lanes cimport neutral, splat_term
from fastresize._kernels.picker cimport (
    ROW_GROUP, Picker, blend_picked, is_raw, offsets_in_block, parts_of, pick_part, pluck_block, slide_block,
    store_block, stores_bytes,
)
from fastresize._kernels.rows cimport source_row, target_row
from fastresize._kernels.vector cimport (
    GROUPS, PICKS_LANES, VECTOR_BYTES, WIDE_SUMS, v_copy_part, v_prefetch, v_splat_i32, vec,
)
from fastresize._kernels.weights cimport COARSE_BYTES, FINE_BYTES, FLOATS
from fastresize._kernels.words cimport shift_and_pack

cdef enum:
    END_PITCH = 192
    SHORT_ROW_BYTES = 2048  # few enough lines to prefetch at once

cdef struct Cursor:  # in the table and the target
    const int32_t* offsets
    const char* vectors
    char* target
    Py_ssize_t stride

cdef struct Group:  # rows that are picked together
    const char* sources[ROW_GROUP]
    vec weights[6]  # to blend them by, and then for each output a mask of its second row
    char* target
    Py_ssize_t stride
    Py_ssize_t ahead  # bytes from each source to what it prefetches, or 0

ctypedef void (*Instance)(const Pick* arguments) noexcept nogil


cdef inline void fetch_rows(Picker picker, const Group* group, int32_t offset, int32_t* fetched) noexcept nogil:
    """Line after line, unless the spans skip some. The widest spans have two."""
    cdef int row, line, lines = 2 if picker.wide and VECTOR_BYTES == 64 else 1
    if offset >= fetched[0]:
        offset = fetched[0] if offset - fetched[0] < 64 * lines else offset
        fetched[0] = offset + 64 * lines
        for row in range(picker.rows):
            for line in range(lines):
                v_prefetch(group.sources[row] + (offset + group.ahead + 64 * line))


cdef inline void fetch_reach(
    Picker picker, const Group* group, int32_t offset, int32_t covered, int32_t* fetched
) noexcept nogil:
    """Every line of a long filter, whose block may pass several. It reads no more than `covered` bytes."""
    cdef int row
    fetched[0] = max(fetched[0], offset - covered)
    while fetched[0] <= offset:
        for row in range(picker.rows):
            v_prefetch(group.sources[row] + (fetched[0] + group.ahead))
        fetched[0] += 64


cdef inline void pick_blocks(
    Picker picker, const Pick* job, Cursor* cursor, Py_ssize_t count, const Group* group
) noexcept nogil:
    cdef vec result[ROW_GROUP]
    cdef vec second[ROW_GROUP]
    cdef int row, probe, parts = parts_of(picker), offsets = offsets_in_block(picker)
    cdef int probes = max(VECTOR_BYTES // 16, 2) if picker.plucked else parts if VECTOR_BYTES == 64 else 1
    cdef const int32_t* end = cursor.offsets + count * offsets
    cdef int32_t fetched = 0 if group.ahead else INT32_MAX, covered = offsets * job.blocks.rounds * job.blocks.tap_bytes
    while cursor.offsets != end:
        if picker.rounds == 0:
            fetch_reach(picker, group, cursor.offsets[0], covered, &fetched)
        for probe in range(probes if picker.rounds else 0):
            fetch_rows(picker, group, cursor.offsets[probe * offsets // probes], &fetched)
        if picker.slides:
            cursor.vectors = slide_block(picker, job, result, &group.sources[0], cursor.offsets[0], cursor.vectors)
        elif picker.plucked:
            cursor.vectors = pluck_block(picker, result, &group.sources[0], cursor.offsets, cursor.vectors)
        else:
            cursor.vectors = pick_part(picker, job, result, &group.sources[0], cursor.offsets, cursor.vectors)
        if parts == 2:
            cursor.vectors = pick_part(picker, job, second, &group.sources[0], cursor.offsets + GROUPS, cursor.vectors)
            for row in range(picker.rows):
                result[row] = shift_and_pack(result[row], second[row], job.shift)
        if picker.blends:
            blend_picked(picker, result, &group.weights[0])
        store_block(picker, job, cursor.target, cursor.stride, result)
        cursor.offsets += offsets
        cursor.target += GROUPS * job.blocks.advance


cdef void copy_ends(char* target, Py_ssize_t stride, const char* ends, int rows, Py_ssize_t size) noexcept nogil:
    cdef int row
    for row in range(rows):
        v_copy_part(target + row * stride, ends + row * END_PITCH, size)


cdef const char* from_head(const char* row, const char* low, char* head, Py_ssize_t size) noexcept nogil:
    memcpy(head, low, size)
    return head - (low - row)


cdef inline void pick_group(Picker picker, const Pick* job, Group* group, Py_ssize_t whole) noexcept nogil:
    """The first `whole` blocks have room for their stores. The rest, less than a vector, go through the stack."""
    cdef char ends[ROW_GROUP * END_PITCH]
    cdef Cursor cursor = Cursor(job.blocks.offsets, job.blocks.vectors, group.target, group.stride)
    cdef Py_ssize_t count = whole, left = job.blocks.count, done = whole * GROUPS * job.blocks.advance
    cdef int row
    for row in range(picker.rows):
        if picker.slides and group.sources[row] < job.low:
            group.sources[row] = from_head(group.sources[row], job.low, job.head, job.head_bytes)
        else:
            group.sources[row] = readable(job, group.sources[row])
    while left:  # at most twice; two calls would double the code
        pick_blocks(picker, job, &cursor, count, group)
        left -= count
        count, cursor.target, cursor.stride = left, ends, END_PITCH
    if whole < job.blocks.count:
        copy_ends(group.target + done, group.stride, ends, picker.rows >> picker.blends, job.writable - done)


cdef inline Py_ssize_t whole_blocks(Picker picker, const Pick* job) noexcept nogil:
    cdef Py_ssize_t whole = job.blocks.count, stored = VECTOR_BYTES // GROUPS >> stores_bytes(picker, job)
    while whole and (whole * GROUPS - 1) * job.blocks.advance + stored > job.writable:
        whole -= 1
    return whole


cdef inline void pick_rows(Picker picker, const Pick* job, Py_ssize_t first, int rows, Py_ssize_t whole) noexcept nogil:
    cdef Group group
    cdef Py_ssize_t near
    cdef int row
    picker.rows = rows
    for row in range(rows):
        group.sources[row] = source_row(&job.rows, first + row)
    group.target, group.stride = target_row(&job.rows, first), job.rows.target_stride
    group.ahead = job.ahead * job.rows.source_stride or job.elsewhere
    if job.rows.samples != NULL and 0 < job.ahead < job.rows.count:
        near = min(first, job.rows.count - 1 - job.ahead)
        group.ahead = source_row(&job.rows, near + job.ahead) - source_row(&job.rows, near)
    pick_group(picker, job, &group, whole)


cdef inline void fetch_output(const Pick* job, Py_ssize_t plane, Py_ssize_t output) noexcept nogil:
    """Both its rows, which may be in a later plane. One distance for all of a group's rows would miss some."""
    cdef Py_ssize_t row, line
    if output >= job.count:
        plane, output = plane + output // job.count, output % job.count
    cdef const char* first = job.rows.source + plane * job.rows.source_stride
    for row in range(job.outputs[output].first, job.outputs[output].first + 2):
        for line in range(0, job.blocks.reach + 63, 64):
            v_prefetch(first + row * job.source_step + line)


cdef inline void pick_outputs(
    Picker picker, const Pick* job, Py_ssize_t plane, Py_ssize_t first, Py_ssize_t whole
) noexcept nogil:
    """Two outputs of a plane, or the last one twice. A lone tap is picked twice, and the second adds nothing."""
    cdef Kind work = F64 if picker.lane == DOUBLES else F32
    cdef Group group
    cdef Py_ssize_t output
    cdef const char* terms
    cdef int i, k
    for i in range(ROW_GROUP // 2):
        output = min(first + i, job.count - 1)
        terms = job.weights + output * job.weight_pitch
        for k in range(2):
            group.sources[2 * i + k] = source_row(&job.rows, plane) + job.source_step * (
                job.outputs[output].first + min(k, job.outputs[output].count - 1)
            )
            if k == job.outputs[output].count:
                group.weights[2 * i + k] = v_splat_i32(0) if picker.lane == PAIRS else neutral(work)
            else:
                group.weights[2 * i + k] = splat_term(work, terms, k)
        group.weights[ROW_GROUP + i] = v_splat_i32(1 - job.outputs[output].count)
    group.target = target_row(&job.rows, plane) + first * job.target_step
    group.stride, group.ahead = job.target_step if first + 1 < job.count else 0, 0
    if job.ahead and job.blocks.reach <= SHORT_ROW_BYTES and job.rows.samples == NULL:
        for i in range(ROW_GROUP // 2):
            fetch_output(job, plane, first + i + job.ahead)
    elif job.ahead:  # near the end, as far as the last outputs are apart, which reaches into the next plane
        output = max(min(first, job.count - 1 - job.ahead), 0)
        group.ahead = job.outputs[min(output + job.ahead, job.count - 1)].first - job.outputs[output].first
        group.ahead *= job.source_step
    pick_group(picker, job, &group, whole)


cdef inline void pick_all(Picker picker, const Pick* given, int reuse, int rounds) noexcept nogil:
    cdef Pick job = given[0]  # a copy that no store can alias
    cdef Py_ssize_t pair, row = 0, whole = whole_blocks(picker, &job)
    picker.reuse, picker.rounds = reuse, rounds
    if picker.blends:
        for row in range(job.rows.count):
            for pair in range((job.count + 1) >> 1):
                pick_outputs(picker, &job, row, 2 * pair, whole)
        return
    while row + ROW_GROUP <= job.rows.count:
        pick_rows(picker, &job, row, ROW_GROUP, whole)
        row += ROW_GROUP
    for row in range(row, job.rows.count):
        pick_rows(picker, &job, row, 1, whole)


cdef inline void choose_rounds(Picker picker, const Pick* job) noexcept nogil:
    """Unroll linear and cubic."""
    cdef int rounds = job.blocks.rounds, linear = 1 if picker.lane == PAIRS else 2
    cdef bint bytes_only = picker.form == COARSE_BYTES or picker.form == FINE_BYTES  # which never has more
    if picker.plucked or picker.slides:
        pick_all(picker, job, 0, 2)
    elif is_raw(picker) or picker.lane == PAIRS and (rounds == 1 or picker.blends):
        pick_all(picker, job, 0, 1)
    elif linear == 2 and (rounds == 2 or picker.blends) and job.blocks.near:
        pick_all(picker, job, 0, 2)
    elif linear == 2 and (rounds == 2 or picker.blends):
        pick_all(picker, job, 1, 2)
    elif (bytes_only or rounds == 2 * linear) and job.blocks.near:
        pick_all(picker, job, 0, 2 * linear)
    elif not WIDE_SUMS and linear == 2 and job.blocks.paired:
        pick_all(picker, job, 2, 4)
    elif bytes_only or rounds == 2 * linear:
        pick_all(picker, job, 1, 2 * linear)
    elif WIDE_SUMS and job.blocks.near:
        pick_all(picker, job, 0, 0)
    else:
        pick_all(picker, job, 1, 0)


cdef inline void choose_blending(Picker picker, const Pick* job) noexcept nogil:
    if not is_raw(picker) and picker.form != SPLIT_WORDS and job.outputs != NULL:
        picker.blends = True
        choose_rounds(picker, job)
    else:
        choose_rounds(picker, job)


cdef inline void choose_span(const Pick* job, Lane lane, Form form) noexcept nogil:
    cdef Picker picker = Picker(lane, form, False, 0, 0, 0, ROW_GROUP, False, False)
    if (WIDE_SUMS or is_raw(picker)) and job.blocks.wide:
        picker.wide = True
        choose_blending(picker, job)
    else:
        choose_blending(picker, job)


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


cdef void pluck_singles(const Pick* job) noexcept nogil:
    if job.blocks.plucked == 4:
        choose_blending(Picker(SINGLES, FLOATS, False, 0, 4, 0, ROW_GROUP, False, False), job)
    else:
        choose_blending(Picker(SINGLES, FLOATS, False, 0, 8, 0, ROW_GROUP, False, False), job)


cdef void pluck_integers(const Pick* job) noexcept nogil:
    choose_blending(Picker(INTEGERS, FLOATS, False, 0, 2, 0, ROW_GROUP, False, False), job)


cdef void pluck_doubles(const Pick* job) noexcept nogil:
    choose_blending(Picker(DOUBLES, FLOATS, False, 0, 8, 0, ROW_GROUP, False, False), job)


cdef void slide(const Pick* job) noexcept nogil:
    if job.blocks.lane == SINGLES:
        choose_blending(Picker(SINGLES, FLOATS, False, 0, 0, 0, ROW_GROUP, False, True), job)
    else:
        choose_blending(Picker(DOUBLES, FLOATS, False, 0, 0, 0, ROW_GROUP, False, True), job)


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
    if arguments.blocks.slides:
        instance = slide
    elif lane == PAIRS:
        instance = pick_word_pairs if parts_in_block(lane, arguments.blocks.form) == 2 else pick_byte_pairs
    elif lane in (SINGLES, INTEGERS, DOUBLES) and arguments.blocks.plucked:
        instance = pluck_singles if lane == SINGLES else pluck_integers if lane == INTEGERS else pluck_doubles
    elif lane == SINGLES or lane == LOOSE_SINGLES:
        instance = pick_singles
    elif lane == INTEGERS or lane == DOUBLES:
        instance = pick_integers if lane == INTEGERS else pick_doubles
    instance(arguments)
