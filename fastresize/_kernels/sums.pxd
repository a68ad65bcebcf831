# The arithmetic of a blend: a few vectors of one output, in each form of weights.

from libc.stdint cimport INT32_MIN, INT64_MIN, int32_t, int64_t

from fastresize._kernels.blend cimport HELD_TAPS, MOST_SIBLINGS
from fastresize._kernels.kinds cimport F32, F64, I32, U8, WORD, Kind, size_of
from fastresize._kernels.lanes cimport (
    lanes_of, load, multiply, multiply_add, neutral, read, splat_term, store, store_or_stream, subtract, write,
    write_or_stream,
)
from fastresize._kernels.vector cimport (
    VECTOR_BYTES, v_add_i16, v_hold, v_i32_to_f32, v_madd_f64, v_mul_f32, v_mul_round_i16, v_order_packed, v_pack_u8,
    v_prefetch, v_splat_f64, v_splat_i32, v_sub_i16, v_zip_high, v_zip_low, v_zip_units, vec,
)
from fastresize._kernels.weights cimport (
    ANCHORED, COARSE_BYTES, FINE_BYTES, FLOATS_WITH_ZEROS, Form, terms_in_pair,
)
from fastresize._kernels.words cimport Sum, add_pair, finish_sum, round_words, shift_and_pack, start_sum

cdef struct Mix:  # the compile-time part of a blend
    Kind source
    Kind work
    Kind target
    Form form
    int held  # the tap count, when weights and pointers stay in registers; otherwise 0
    int outputs  # siblings, which overlap and share their loads and their widening
    bint wraps  # the taps may pass the end of a ring
    bint is_short  # the run is less than a vector
    bint stacked  # a chunk's vectors are the same part of consecutive rows

cdef struct Line:  # one output's run, or siblings'. Taps are counted from the first output's first.
    const char* tap[HELD_TAPS]  # only the first, unless they are held
    vec term[2][HELD_TAPS]
    const char* weights[MOST_SIBLINGS]  # of tap 0, which may be before an output's first
    Py_ssize_t starts[MOST_SIBLINGS]  # of each output's taps
    Py_ssize_t stops[MOST_SIBLINGS]
    int shift
    Py_ssize_t step
    Py_ssize_t ahead
    Py_ssize_t source_stride  # between stacked rows
    Py_ssize_t target_stride
    const char* ring_start
    const char* ring_end
    char* target[MOST_SIBLINGS]

cdef struct Chunk:  # the vectors of a line that are summed together
    Py_ssize_t at  # the first element
    int vectors
    Py_ssize_t loaded  # elements in each vector; fewer than fill it only in a chunk of one
    Py_ssize_t stored  # elements in all
    bint fetches  # prefetch ahead of each tap
    bint streams


cdef inline int lanes_in(Mix mix) noexcept nogil:
    return lanes_of(mix.source if mix.work == I32 else mix.work)


cdef inline void fetch(Mix mix, Kind kind, const char* run, Chunk chunk) noexcept nogil:
    cdef int part
    for part in range((chunk.vectors * lanes_in(mix) * size_of(kind) + 63) // 64 * chunk.fetches):
        v_prefetch(run + chunk.at * size_of(kind) + 64 * part)


cdef inline const char* next_tap(Mix mix, const Line* line, const char* tap) noexcept nogil:
    tap += line.step
    return line.ring_start if mix.wraps and tap == line.ring_end else tap


cdef inline vec term(Mix mix, const Line* line, int output, Py_ssize_t k) noexcept nogil:
    return line.term[output][k] if mix.held else splat_term(mix.work, line.weights[output], k)


cdef inline bint is_skipped(Mix mix, const Line* line, Py_ssize_t k) noexcept nogil:
    if mix.form != FLOATS_WITH_ZEROS and mix.form != ANCHORED:
        return False
    if mix.work == F64:
        return (<const int64_t*>line.weights[0])[k] == INT64_MIN
    return (<const int32_t*>line.weights[0])[k] == INT32_MIN


cdef inline vec load_tap(Mix mix, const Line* line, const char* tap, Chunk chunk, int v) noexcept nogil:
    tap += chunk.at * size_of(mix.source)
    tap += v * (line.source_stride if mix.stacked else lanes_of(mix.work) * size_of(mix.source))
    cdef vec x = load(mix.work, mix.source, tap, chunk.loaded)
    return v_hold(x) if mix.outputs > 1 else x


cdef inline void add_product(Mix mix, vec* total, vec x, vec w, Py_ssize_t k) noexcept nogil:
    total[0] = multiply(mix.work, x, w) if mix.held and k == 0 else multiply_add(mix.work, total[0], x, w)


cdef inline void add_tap(
    Mix mix, const Line* line, Chunk chunk, vec* total, const char* tap, Py_ssize_t k, int first_output, int last_output
) noexcept nogil:
    """Whichever are fewer, the samples or the weights, are loaded first and wait in registers."""
    cdef vec waiting[MOST_SIBLINGS]
    cdef vec x, w
    cdef int v, output
    if chunk.vectors <= last_output - first_output:
        for v in range(chunk.vectors):
            waiting[v] = load_tap(mix, line, tap, chunk, v)
        for output in range(first_output, last_output + 1):
            w = term(mix, line, output, k)
            for v in range(chunk.vectors):
                add_product(mix, total + output * chunk.vectors + v, waiting[v], w, k)
        return
    for output in range(first_output, last_output + 1):
        waiting[output] = term(mix, line, output, k)
    for v in range(chunk.vectors):
        x = load_tap(mix, line, tap, chunk, v)
        if mix.form == ANCHORED:
            x = subtract(mix.work, x, load_tap(mix, line, line.tap[0], chunk, v))
        for output in range(first_output, last_output + 1):
            add_product(mix, total + output * chunk.vectors + v, x, waiting[output], k)


cdef inline const char* add_taps(
    Mix mix, const Line* line, Chunk chunk, vec* total, const char* tap, Py_ssize_t start, Py_ssize_t stop,
    int first_output, int last_output,
) noexcept nogil:
    """Add a range of taps, the first of them at `tap`, to a range of outputs. Returns the next tap."""
    cdef Py_ssize_t k
    for k in range(start, stop):
        fetch(mix, mix.source, tap + line.ahead, chunk)
        if not is_skipped(mix, line, k):
            add_tap(mix, line, chunk, total, line.tap[k] if mix.held else tap, k, first_output, last_output)
        tap = next_tap(mix, line, tap)
    return tap


cdef inline void sum_floats(Mix mix, const Line* line, Chunk chunk) noexcept nogil:
    cdef vec total[16]
    cdef const char* tap = line.tap[0]
    cdef int v, output, last = mix.outputs - 1, staggered = 0 if mix.held else last
    for v in range(chunk.vectors * mix.outputs):
        total[v] = neutral(mix.work)
    if staggered:  # written out, since a compiler would not unroll loops of loops
        tap = add_taps(mix, line, chunk, total, tap, 0, line.starts[1], 0, 0)
    if staggered == 3:
        tap = add_taps(mix, line, chunk, total, tap, line.starts[1], line.starts[2], 0, 1)
        tap = add_taps(mix, line, chunk, total, tap, line.starts[2], line.starts[3], 0, 2)
    tap = add_taps(mix, line, chunk, total, tap, line.starts[staggered], mix.held or line.stops[0], 0, last)
    if staggered:
        tap = add_taps(mix, line, chunk, total, tap, line.stops[0], line.stops[1], 1, last)
    if staggered == 3:
        tap = add_taps(mix, line, chunk, total, tap, line.stops[1], line.stops[2], 2, last)
        add_taps(mix, line, chunk, total, tap, line.stops[2], line.stops[3], 3, last)
    for v in range(chunk.vectors * (mix.form == ANCHORED)):
        total[v] = v_madd_f64(total[v], load_tap(mix, line, line.tap[0], chunk, v), v_splat_f64(1))
    for v in range(chunk.vectors * mix.stacked):
        store(
            mix.work, mix.target, line.target[0] + chunk.at * size_of(mix.target) + v * line.target_stride, total + v,
            1, chunk.stored,
        )
    for output in range(mix.outputs * (not mix.stacked)):
        store_or_stream(
            chunk.streams, mix.work, mix.target, line.target[output] + chunk.at * size_of(mix.target),
            total + output * chunk.vectors, chunk.vectors, chunk.stored,
        )


cdef inline vec read_tap(Mix mix, const char* tap, Chunk chunk, int v) noexcept nogil:
    cdef int size = size_of(mix.source)
    return read(tap + chunk.at * size + v * VECTOR_BYTES, chunk.loaded * size, VECTOR_BYTES)


cdef inline void store_words(Mix mix, char* target, Chunk chunk, vec* words, bint negated) noexcept nogil:
    """Store the sums of a WORD source."""
    cdef int v, packed = min(chunk.vectors, 2)
    target += chunk.at * size_of(mix.target)
    if mix.target == WORD:
        for v in range(chunk.vectors * negated):
            words[v] = v_sub_i16(v_splat_i32(0), words[v])
        write(target, words, chunk.vectors, 2 * chunk.stored, VECTOR_BYTES)
        return
    for v in range(chunk.vectors // packed):
        words[v] = v_order_packed(
            v_pack_u8(round_words(words[packed * v], negated), round_words(words[packed * v + packed - 1], negated))
        )
    write_or_stream(chunk.streams, target, words, chunk.vectors // packed, chunk.stored, packed * VECTOR_BYTES // 2)


cdef inline void sum_products(Mix mix, const Line* line, Chunk chunk) noexcept nogil:
    cdef vec total[4]
    cdef vec w
    cdef const char* tap = line.tap[0]
    cdef Py_ssize_t k
    cdef int v
    for v in range(chunk.vectors):
        total[v] = v_splat_i32(0)
    for k in range(mix.held or line.stops[0]):
        w = term(mix, line, 0, k)
        for v in range(chunk.vectors):
            total[v] = v_add_i16(
                total[v], v_mul_round_i16(read_tap(mix, line.tap[k] if mix.held else tap, chunk, v), w)
            )
        tap = next_tap(mix, line, tap)
    store_words(mix, line.target[0], chunk, total, True)


cdef inline int sums_in_vector(Mix mix) noexcept nogil:
    """The vectors of sums that one vector of the source spreads over."""
    return 4 if mix.source == U8 and mix.form != COARSE_BYTES and mix.form != FINE_BYTES else 2


cdef inline void add_rows(
    Mix mix, const Line* line, Chunk chunk, Sum* total, const char* upper, const char* lower, Py_ssize_t pair,
    int first_output, int last_output,
) noexcept nogil:
    """Add one pair of taps to a range of outputs."""
    cdef vec a, b, pairs
    cdef vec main[2]
    cdef vec rest[2]
    cdef int v, part, output, at, spread = sums_in_vector(mix), terms = terms_in_pair(mix.form)
    cdef int size = size_of(mix.source)
    for output in range(first_output, last_output + 1):
        main[output] = term(mix, line, output, pair * terms)
        rest[output] = term(mix, line, output, pair * terms + terms - 1)
    for v in range(chunk.vectors):
        a, b = v_hold(read_tap(mix, upper, chunk, v)), v_hold(read_tap(mix, lower, chunk, v))
        for part in range(spread):
            pairs = v_zip_high(a, b, size) if 2 * part >= spread else v_zip_low(a, b, size)
            if spread == 4:
                pairs = v_zip_high(pairs, v_splat_i32(0), 1) if part & 1 else v_zip_low(pairs, v_splat_i32(0), 1)
            for output in range(first_output, last_output + 1):
                at = (output * chunk.vectors + v) * spread + part
                total[at] = add_pair(mix.form, total[at], pairs, main[output], rest[output])


cdef inline const char* add_pairs(
    Mix mix, const Line* line, Chunk chunk, Sum* total, const char* tap, Py_ssize_t start, Py_ssize_t stop,
    int first_output, int last_output,
) noexcept nogil:
    """As add_taps, for a range of pairs."""
    cdef const char* lower
    cdef Py_ssize_t pair
    for pair in range(start, stop):
        lower = line.tap[2 * pair + 1] if mix.held else next_tap(mix, line, tap)
        add_rows(
            mix, line, chunk, total, line.tap[2 * pair] if mix.held else tap, lower, pair, first_output, last_output
        )
        fetch(mix, mix.source, tap + line.ahead, chunk)
        fetch(mix, mix.source, lower + line.ahead, chunk)
        tap = next_tap(mix, line, lower)
    return tap


cdef inline void store_byte_sums(Mix mix, char* target, Chunk chunk, int v, vec* sums, int shift) noexcept nogil:
    """Store what became of one vector of a U8 source."""
    cdef int i, size = size_of(mix.target)
    if mix.target == F32:
        v_zip_units(&sums[0], &sums[2])
        v_zip_units(&sums[1], &sums[3])
        v_zip_units(&sums[0], &sums[1])
        v_zip_units(&sums[2], &sums[3])
        for i in range(4):
            sums[i] = v_mul_f32(v_i32_to_f32(sums[i]), v_splat_i32((127 - shift) << 23))
    elif sums_in_vector(mix) == 4:
        sums[0], sums[1] = shift_and_pack(sums[0], sums[1], shift), shift_and_pack(sums[2], sums[3], shift)
    if mix.target == U8:
        sums[0] = v_pack_u8(sums[0], sums[1])
    elif mix.target == WORD:
        v_zip_units(&sums[0], &sums[1])
    target += (chunk.at + v * VECTOR_BYTES) * size
    write(target, sums, size, (chunk.stored - v * VECTOR_BYTES) * size, VECTOR_BYTES)


cdef inline void store_sums(Mix mix, char* target, Chunk chunk, const Sum* total, int shift) noexcept nogil:
    cdef vec sums[8]
    cdef int v, spread = sums_in_vector(mix)
    for v in range(chunk.vectors * spread):
        sums[v] = finish_sum(mix.form, total[v])
    for v in range(chunk.vectors):
        if mix.source == U8:
            store_byte_sums(mix, target, chunk, v, sums + v * spread, shift)
        else:
            sums[v] = shift_and_pack(sums[2 * v], sums[2 * v + 1], shift)
    if mix.source == WORD:
        store_words(mix, target, chunk, sums, False)


cdef inline void sum_pairs(Mix mix, const Line* line, Chunk chunk) noexcept nogil:
    cdef Sum total[8]
    cdef const char* tap = line.tap[0]
    cdef Py_ssize_t reach = mix.held or line.stops[mix.outputs - 1], pairs = reach >> 1
    cdef Py_ssize_t shared = min((line.stops[0] + 1) >> 1, pairs)
    cdef int i, sums = chunk.vectors * sums_in_vector(mix)
    for i in range(sums * mix.outputs):
        total[i] = start_sum(mix.form, 0 if mix.target == F32 else line.shift)
    if mix.outputs == 1:
        tap = add_pairs(mix, line, chunk, total, tap, 0, pairs, 0, 0)
    else:
        tap = add_pairs(mix, line, chunk, total, tap, 0, line.starts[1] >> 1, 0, 0)
        tap = add_pairs(mix, line, chunk, total, tap, line.starts[1] >> 1, shared, 0, 1)
        tap = add_pairs(mix, line, chunk, total, tap, shared, pairs, 1, 1)
    if reach & 1:  # the last tap's partner has weight zero, and may not exist
        add_rows(mix, line, chunk, total, tap, tap, pairs, 0, mix.outputs - 1)
    for i in range(mix.outputs):
        store_sums(mix, line.target[i], chunk, total + i * sums, line.shift)
