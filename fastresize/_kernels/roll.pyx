from fastresize._kernels.kinds cimport F32, F64, I16, I32, U8, U16, WORD
from fastresize._kernels.lanes cimport lanes_of, multiply_add, neutral, splat_term
from fastresize._kernels.squares cimport pairing_index, transpose_units, turn_units, turn_vectors
from fastresize._kernels.vector cimport (
    VECTOR_BYTES, v_add_dot, v_copy_part, v_f32_to_i32, v_hold, v_load, v_load_units, v_pack_i16, v_pack_u8, v_pack_u16,
    v_prefetch, v_shuffle, v_splat_i32, v_store, v_store_units, v_zip_high, v_zip_low, vec,
)
from fastresize._kernels.weights cimport WORDS
from fastresize._kernels.words cimport round_words, shift_and_pack, start_sum

cdef enum:
    COLUMN_BYTES = COLUMN_VECTORS * VECTOR_BYTES
    MOST_ROWS = COLUMN_BYTES // 4
    END_BYTES = 32

cdef struct Roller:  # the compile-time part
    Kind work
    Kind target
    bint pairs  # by a shuffle

cdef struct Cursor:
    const char* table
    Py_ssize_t turned
    char* column  # the next to be written
    const char* upcoming
    vec pairing

cdef struct Ends:  # stand in for rows that are too short for a whole load or store
    char* rows[MOST_ROWS]
    char data[MOST_ROWS * END_BYTES]


cdef inline int rows_of(Roller roller) noexcept nogil:
    return COLUMN_VECTORS * lanes_of(roller.work)


cdef inline int bytes_turned(Roller roller) noexcept nogil:
    return 32 if VECTOR_BYTES == 32 and not roller.pairs else 16


cdef char** copy_ends(char** targets, Py_ssize_t to, char** sources, Py_ssize_t at, int rows, int size) noexcept nogil:
    cdef int row
    for row in range(rows):
        v_copy_part(targets[row] + to, sources[row] + at, size)
    return targets


cdef char** open_ends(Ends* ends) noexcept nogil:
    cdef int row
    for row in range(MOST_ROWS):
        ends.rows[row] = &ends.data[row * END_BYTES]
    return &ends.rows[0]


cdef inline void turn_pairs(char** rows, Py_ssize_t at, char* columns, vec pairing) noexcept nogil:
    cdef vec square[4]
    cdef int i
    for i in range(4):
        square[i] = v_shuffle(v_load_units(rows + i, 4, at), pairing)
    transpose_units(square, 4)
    for i in range(4):
        v_store(columns + i * COLUMN_BYTES, square[i])


cdef inline void turn_next(Roller roller, const Roll* job, Cursor* cursor, Ends* ends) noexcept nogil:
    cdef char** rows = job.sources
    cdef Py_ssize_t at = cursor.turned
    cdef int v, size = size_of(roller.work), lanes = lanes_of(roller.work)
    if at + bytes_turned(roller) > job.readable:
        rows, at = copy_ends(open_ends(ends), 0, rows, at, rows_of(roller), <int>(job.readable - at)), 0
    for v in range(COLUMN_VECTORS):
        if roller.pairs:
            turn_pairs(rows + v * lanes, at, cursor.column + v * VECTOR_BYTES, cursor.pairing)
        elif bytes_turned(roller) == 32:
            turn_vectors(rows + v * lanes, at, cursor.column + v * VECTOR_BYTES, COLUMN_BYTES, size, True)
        else:
            turn_units(rows + v * lanes, at, cursor.column + v * VECTOR_BYTES, COLUMN_BYTES, size, True)
    cursor.turned += 12 if roller.pairs and job.channels == 3 else bytes_turned(roller)
    cursor.column += bytes_turned(roller) // size * COLUMN_BYTES
    while cursor.upcoming < job.upcoming + cursor.turned * job.fetched:
        v_prefetch(cursor.upcoming)
        cursor.upcoming += 64
    if cursor.column == job.ring + job.ring_bytes:
        cursor.column = job.ring + COLUMN_BYTES


cdef inline vec add_term(Roller roller, vec total, vec x, vec w) noexcept nogil:
    return v_add_dot(total, x, w) if roller.work == I32 else multiply_add(roller.work, total, x, w)


cdef inline void add_element(Roller roller, vec* total, const char* table, int i, vec low, vec high) noexcept nogil:
    cdef vec w = splat_term(roller.work, table + 4 * QUAD, i)
    total[i], total[QUAD + i] = add_term(roller, total[i], low, w), add_term(roller, total[QUAD + i], high, w)


cdef inline void add_two(
    Roller roller, const Roll* job, vec* total, const char* table, int i, bint shares
) noexcept nogil:
    """A round of elements i and i + 1. Loops here would be unrolled too late to keep the sums in registers."""
    cdef const char* column = job.ring + (<const int32_t*>table)[i]
    cdef vec low = v_load(column), high = v_load(column + VECTOR_BYTES)
    if shares:
        low, high = v_hold(low), v_hold(high)
    add_element(roller, total, table, i, low, high)
    if not shares:
        column = job.ring + (<const int32_t*>table)[i + 1]
        low, high = v_load(column), v_load(column + VECTOR_BYTES)
    add_element(roller, total, table, i + 1, low, high)


cdef inline const char* add_rounds(
    Roller roller, const Roll* job, vec* total, const char* table, int rounds, bint shares
) noexcept nogil:
    """Returns the table after them."""
    cdef int pitch = QUAD * (4 + size_of(roller.work))
    cdef const char* end = table + rounds * pitch
    while table != end:
        add_two(roller, job, total, table, 0, shares)
        add_two(roller, job, total, table, 2, shares)
        table += pitch
    return end


cdef inline void sum_quad(Roller roller, const Roll* job, Cursor* cursor, Ends* ends, vec* sums) noexcept nogil:
    cdef vec total[COLUMN_VECTORS * QUAD]  # apart from `sums`, which may lie in memory
    cdef Quad quad = (<const Quad*>cursor.table)[0]
    cdef const char* table = cursor.table + sizeof(Quad)
    cdef int i, done = 0 if roller.work == I32 else quad.shared_stop
    while cursor.turned < quad.turned:
        turn_next(roller, job, cursor, ends)
    for i in range(COLUMN_VECTORS * QUAD):
        total[i] = start_sum(WORDS, job.shift).main if roller.work == I32 else neutral(roller.work)
    if done:
        table = add_rounds(roller, job, total, table, quad.shared_start, False)
        table = add_rounds(roller, job, total, table, done - quad.shared_start, True)
    cursor.table = add_rounds(roller, job, total, table, quad.rounds - done, False)
    for i in range(COLUMN_VECTORS * QUAD):
        sums[i] = v_hold(total[i])


cdef inline vec to_words(Roller roller, vec a, vec b, int shift) noexcept nogil:
    if roller.work == I32:
        a = shift_and_pack(a, b, shift)
        return round_words(a, False) if roller.target == U8 else a
    a, b = v_f32_to_i32(a), v_f32_to_i32(b)
    return v_pack_u16(a, b) if roller.target == U16 else v_pack_i16(a, b)


cdef inline void narrow(Roller roller, vec* lanes, const vec* sums, int shift) noexcept nogil:
    """Each 32-bit lane takes two or four consecutive outputs of its row."""
    cdef vec even = to_words(roller, sums[0], sums[2], shift), odd = to_words(roller, sums[1], sums[3], shift)
    cdef vec first = v_zip_low(even, odd, 2), second = v_zip_high(even, odd, 2)
    if roller.target == U8:
        lanes[0] = v_pack_u8(v_zip_low(first, second, 4), v_zip_high(first, second, 4))
    else:
        lanes[0], lanes[1] = first, second


cdef inline void store_quads(Roller roller, char** rows, Py_ssize_t at, vec* made) noexcept nogil:
    cdef int v, unit, i, side = 16 // size_of(roller.work)
    cdef vec* square
    for v in range(COLUMN_VECTORS):
        for unit in range(QUAD // side):
            square = made + v * QUAD + unit * side
            transpose_units(square, size_of(roller.work))
            for i in range(side):
                v_store_units(rows + v * lanes_of(roller.work) + i, side, at + 16 * unit, square[i])


cdef inline void roll_rows(Roller roller, const Roll* given) noexcept nogil:
    cdef Roll job = given[0]  # a copy that no store can alias
    cdef vec pairing = pairing_index(size_of(WORD), job.channels) if roller.pairs else v_splat_i32(0)
    cdef Cursor cursor = Cursor(job.table, 0, job.ring + COLUMN_BYTES, job.upcoming, pairing)
    cdef vec made[COLUMN_VECTORS * QUAD]
    cdef vec sums[COLUMN_VECTORS * QUAD]
    cdef Ends ends
    cdef int v, quad, size = size_of(roller.target), stored = max(16, QUAD * size)
    cdef Py_ssize_t at = 0
    cdef char** rows
    for v in range(COLUMN_VECTORS):
        v_store(job.ring + v * VECTOR_BYTES, v_splat_i32(0))
    while at < job.written:
        for quad in range(quads_in_store(roller.target)):
            sum_quad(roller, &job, &cursor, &ends, &made[0] if size >= 4 else &sums[0])
            for v in range(COLUMN_VECTORS * (size < 4)):
                narrow(roller, made + v * QUAD + quad * size, sums + v * QUAD, job.shift)
        rows = job.targets if at + stored <= job.written else open_ends(&ends)
        store_quads(roller, rows, at if rows == job.targets else 0, made)
        at += stored
    if at > job.written:
        copy_ends(job.targets, at - stored, &ends.rows[0], 0, rows_of(roller), <int>(job.written + stored - at))


cdef void roll_singles(const Roll* job) noexcept nogil:
    roll_rows(Roller(F32, F32, False), job)


cdef void roll_doubles(const Roll* job) noexcept nogil:
    roll_rows(Roller(F64, F64, False), job)


cdef void roll_to_integers(const Roll* job) noexcept nogil:
    if job.target == U8:
        roll_rows(Roller(F32, U8, False), job)
    elif job.target == U16:
        roll_rows(Roller(F32, U16, False), job)
    else:
        roll_rows(Roller(F32, I16, False), job)


cdef inline void roll_words(const Roll* job, bint pairs) noexcept nogil:
    if job.target == U8:
        roll_rows(Roller(I32, U8, pairs), job)
    else:
        roll_rows(Roller(I32, WORD, pairs), job)


cdef void roll_planes(const Roll* job) noexcept nogil:
    roll_words(job, False)


cdef void roll_pixels(const Roll* job) noexcept nogil:
    roll_words(job, True)


ctypedef void (*Instance)(const Roll* job) noexcept nogil


cdef void roll(const Roll* arguments) noexcept nogil:
    cdef Instance instance = roll_singles if arguments.target == F32 else roll_to_integers
    if arguments.work == F64:
        instance = roll_doubles
    elif arguments.work == I32:
        instance = roll_planes if arguments.channels == 1 else roll_pixels
    instance(arguments)
