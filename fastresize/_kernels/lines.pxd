# The loops of a blend: over rows, outputs and chunks. Both blend kernels are instances of `blend_rows`.

from fastresize._kernels.blend cimport Blend, Output
from fastresize._kernels.kinds cimport F32, F64, I32, U8, WORD, Kind, size_of
from fastresize._kernels.lanes cimport lanes_of
from fastresize._kernels.rows cimport source_row, target_row
from fastresize._kernels.sums cimport (
    Chunk, Line, Mix, load_term, next_tap, sum_floats, sum_pairs, sum_products, sums_in_vector,
)
from fastresize._kernels.vector cimport VECTOR_BYTES, v_prefetch
from fastresize._kernels.weights cimport (
    ANCHORED, COARSE_BYTES, FINE_BYTES, FLOATS, FLOATS_WITH_ZEROS, PRODUCTS, SPLIT_WORDS, WORDS, Form, count_terms,
    takes_pairs,
)

cdef struct Ahead:  # the samples that the next outputs add
    const char* first
    Py_ssize_t count


cdef inline int lanes_in(Mix mix) noexcept nogil:
    return lanes_of(mix.source if mix.work == I32 else mix.work)


cdef inline int most_vectors(Mix mix) noexcept nogil:
    """As many as keep the sums in registers. A long float sum needs eight to hide its latency."""
    if takes_pairs(mix.form):
        return (4 if mix.held or mix.form == SPLIT_WORDS else 8) // sums_in_vector(mix) // mix.outputs
    if mix.form == FLOATS_WITH_ZEROS or mix.form == ANCHORED or mix.held * mix.outputs > 4 and VECTOR_BYTES < 64:
        return 2
    return 8 if mix.form == FLOATS and not mix.held and mix.outputs == 1 else 4


cdef inline void sum_chunk(Mix mix, const Line* line, Chunk chunk) noexcept nogil:
    if takes_pairs(mix.form):
        sum_pairs(mix, line, chunk)
    elif mix.form == PRODUCTS:
        sum_products(mix, line, chunk)
    else:
        sum_floats(mix, line, chunk)


cdef inline Py_ssize_t sum_vectors(Mix mix, const Line* line, Py_ssize_t at, int vectors) noexcept nogil:
    sum_chunk(mix, line, Chunk(at, vectors, lanes_in(mix), vectors * lanes_in(mix)))
    return at + vectors * lanes_in(mix)


cdef inline void fetch(Mix mix, const Line* line, Ahead ahead, Py_ssize_t at) noexcept nogil:
    cdef Py_ssize_t k
    cdef int part, size = size_of(mix.source), chunk_bytes = most_vectors(mix) * lanes_in(mix) * size
    for k in range(ahead.count if chunk_bytes >= 64 or (at * size) & 63 == 0 else 0):
        for part in range((chunk_bytes + 63) // 64):
            v_prefetch(ahead.first + k * line.step + at * size + 64 * part)


cdef inline void sum_line(Mix mix, const Line* line, Py_ssize_t run, Ahead ahead) noexcept nogil:
    """A run of at least one vector."""
    cdef Py_ssize_t at = 0, lanes = lanes_in(mix)
    cdef int most = most_vectors(mix)
    cdef bint may_be_turned = not mix.held and not mix.wraps and mix.source == mix.target  # into a few vectors
    while at + most * lanes <= run:
        fetch(mix, line, ahead, at)
        at = sum_vectors(mix, line, at, most)
    if may_be_turned and most > 4 and at + 4 * lanes <= run:
        at = sum_vectors(mix, line, at, 4)
    if may_be_turned and most > 3 and at + 3 * lanes <= run:
        at = sum_vectors(mix, line, at, 3)
    elif may_be_turned and most > 2 and at + 2 * lanes <= run:
        at = sum_vectors(mix, line, at, 2)
    while at < run:
        at = sum_vectors(mix, line, min(at, run - lanes), 1)  # the last overlaps the one before


cdef inline void start_line(Mix mix, const Blend* blend, Line* line, char* target, Py_ssize_t i) noexcept nogil:
    cdef const Output* output = blend.outputs + i
    cdef Py_ssize_t slot = output.first - blend.origin
    cdef int k, twin
    line.tap[0] = line.ring_start + (slot - blend.ring if mix.wraps and slot >= blend.ring else slot) * line.step
    line.taps, line.lag = output.count, 0 if mix.held else output[mix.outputs - 1].first - output.first
    line.reach = line.lag + output[mix.outputs - 1].count
    for k in range(1, mix.held):  # a pair's padding reads the tap before it
        line.tap[k] = (
            next_tap(mix, line, line.tap[k - 1]) if not takes_pairs(mix.form) or k < line.taps else line.tap[k - 1]
        )
    for twin in range(mix.outputs):
        line.target[twin] = target + (i + twin) * blend.target_step
        line.weights[twin] = blend.weights + (i + twin) * blend.weight_pitch
        line.weights[twin] -= twin * line.lag * (2 if mix.work == I32 else size_of(mix.work))
        for k in range(count_terms(mix.form, mix.held)):
            line.term[twin][k] = load_term(mix, line, twin, k)


cdef inline Ahead find_ahead(Mix mix, const Blend* blend, const Line* line, Py_ssize_t i) noexcept nogil:
    cdef const Output* last = blend.outputs + i + mix.outputs - 1
    if i + 2 * mix.outputs > blend.fetched:
        return Ahead(NULL, 0)
    cdef Py_ssize_t first = max(last[1].first, last.first + last.count)
    return Ahead(line.ring_start + first * line.step, last[mix.outputs].first + last[mix.outputs].count - first)


cdef inline Chunk short_chunk(Mix mix, const Blend* blend, const Line* line, Py_ssize_t i) noexcept nogil:
    """Whole vectors are several times quicker than parts, so load and store beyond the run wherever that is safe."""
    cdef Py_ssize_t lanes = lanes_in(mix), run = blend.run
    cdef const char* highest = line.ring_end if blend.ring else line.tap[0] + max(0, (line.taps - 1) * line.step)
    cdef bint overwritten = blend.target_step == run * size_of(mix.target) and (blend.count - i) * run >= lanes
    return Chunk(0, 1, lanes if blend.source_end - highest >= VECTOR_BYTES else run, lanes if overwritten else run)


cdef inline Py_ssize_t blend_alike(
    Mix mix, Form form, int held, int outputs, const Blend* blend, Line* line, char* target, Py_ssize_t i
) noexcept nogil:
    """Blend the outputs from i on for as long as they are of one sort, and return the next."""
    cdef unsigned char sort = blend.outputs[i].sort
    mix.form, mix.held, mix.outputs, mix.wraps = form, held, outputs, mix.wraps or held
    while True:
        start_line(mix, blend, line, target, i)
        if mix.is_short:
            sum_chunk(mix, line, short_chunk(mix, blend, line, i))
        else:
            sum_line(mix, line, blend.run, find_ahead(mix, blend, line, i))
        i += outputs
        if i + outputs > blend.count or blend.outputs[i].sort != sort:
            return i


cdef inline Py_ssize_t blend_long(
    Mix mix, Form form, const Blend* blend, Line* line, char* target, Py_ssize_t i
) noexcept nogil:
    """With a loop over the taps."""
    cdef bint has_twins = form == FLOATS or form == WORDS
    if mix.is_short or blend.ring or not has_twins:
        mix.wraps = True
        return blend_alike(mix, form, 0, 1, blend, line, target, i)
    if has_twins and blend.outputs[i].overlaps and i + 1 < blend.count:
        return blend_alike(mix, form, 0, 2, blend, line, target, i)
    return blend_alike(mix, form, 0, 1, blend, line, target, i)


cdef inline Py_ssize_t blend_floats_from(
    Mix mix, const Blend* blend, Line* line, char* target, Py_ssize_t i
) noexcept nogil:
    cdef Output output = blend.outputs[i]
    cdef bint unrolls = not mix.is_short and (mix.work == F32 or mix.source == F64)
    cdef bint twins = output.repeats and i + 1 < blend.count
    if mix.source == F64 and output.form == ANCHORED:
        return blend_long(mix, ANCHORED, blend, line, target, i)
    if output.form != FLOATS:
        return blend_long(mix, FLOATS_WITH_ZEROS, blend, line, target, i)
    if unrolls and output.count == 2 and twins:
        return blend_alike(mix, FLOATS, 2, 2, blend, line, target, i)
    if unrolls and output.count == 2:
        return blend_alike(mix, FLOATS, 2, 1, blend, line, target, i)
    if unrolls and output.count == 4 and twins:
        return blend_alike(mix, FLOATS, 4, 2, blend, line, target, i)
    if unrolls and output.count == 4:
        return blend_alike(mix, FLOATS, 4, 1, blend, line, target, i)
    if unrolls and output.count == 3 and mix.source == mix.target:
        return blend_alike(mix, FLOATS, 3, 1, blend, line, target, i)
    return blend_long(mix, FLOATS, blend, line, target, i)


cdef inline Py_ssize_t blend_integers_from(
    Mix mix, const Blend* blend, Line* line, char* target, Py_ssize_t i
) noexcept nogil:
    cdef Output output = blend.outputs[i]
    cdef bint to_words = mix.source == U8 and mix.target == WORD
    if mix.source == WORD and output.form == PRODUCTS:
        if not mix.is_short and output.count == 2:
            return blend_alike(mix, PRODUCTS, 2, 1, blend, line, target, i)
        if not mix.is_short and output.count == 3:
            return blend_alike(mix, PRODUCTS, 3, 1, blend, line, target, i)
        if not mix.is_short and output.count == 4:
            return blend_alike(mix, PRODUCTS, 4, 1, blend, line, target, i)
        return blend_long(mix, PRODUCTS, blend, line, target, i)
    if to_words and output.form == COARSE_BYTES and output.count <= 2:
        return blend_alike(mix, COARSE_BYTES, 2, 1, blend, line, target, i)
    if to_words and output.form == COARSE_BYTES:
        return blend_alike(mix, COARSE_BYTES, 4, 1, blend, line, target, i)
    if to_words and output.form == FINE_BYTES and output.count <= 2:
        return blend_alike(mix, FINE_BYTES, 2, 1, blend, line, target, i)
    if to_words and output.form == FINE_BYTES:
        return blend_alike(mix, FINE_BYTES, 4, 1, blend, line, target, i)
    if output.form == WORDS:
        return blend_long(mix, WORDS, blend, line, target, i)
    return blend_long(mix, SPLIT_WORDS, blend, line, target, i)


cdef inline void blend_outputs(Mix mix, bint is_short, const Blend* blend, Line* line, char* target) noexcept nogil:
    """Each call below turns the sort of an output into constants."""
    cdef Py_ssize_t i = 0
    mix.is_short = is_short
    while i < blend.count:
        if mix.work == I32:
            i = blend_integers_from(mix, blend, line, target, i)
        else:
            i = blend_floats_from(mix, blend, line, target, i)


cdef inline void blend_rows(const Blend* given, Kind source, Kind work, Kind target) noexcept nogil:
    cdef Blend blend = given[0]  # a copy that no store can alias
    cdef Mix mix = Mix(source, work, target, FLOATS, 0, 1, False, False)
    cdef Line line
    cdef Py_ssize_t row
    line.step, line.shift = blend.source_step, blend.shift
    for row in range(blend.rows.count):
        line.ring_start = source_row(&blend.rows, row)
        line.ring_end = line.ring_start + blend.ring * line.step if blend.ring else NULL
        if blend.run < lanes_in(mix):
            blend_outputs(mix, True, &blend, &line, target_row(&blend.rows, row))
        else:
            blend_outputs(mix, False, &blend, &line, target_row(&blend.rows, row))
