# The loops of a blend: over rows, outputs and chunks. Both blend kernels are made of these.

from fastresize._kernels.blend cimport STACKED_ROWS, Blend, Output
from fastresize._kernels.kinds cimport F32, I32, WORD, Kind, size_of
from fastresize._kernels.lanes cimport splat_term
from fastresize._kernels.rows cimport source_row, target_row
from fastresize._kernels.sums cimport (
    Chunk, Line, Mix, fetch, lanes_in, next_tap, sum_floats, sum_pairs, sum_products, sums_in_vector,
)
from fastresize._kernels.vector cimport VECTOR_BYTES, v_prefetch
from fastresize._kernels.weights cimport (
    ANCHORED, FLOATS, FLOATS_WITH_ZEROS, PRODUCTS, Form, count_terms, takes_pairs, terms_in_pair,
)

cdef extern from *:
    # Each kernel defines this, so the other's arithmetic is dropped before inlining, which halves the build's time.
    const bint IN_INTEGERS

cdef enum:
    ALIGNED_RUN_BYTES = 4096  # a shorter run loses more at its two ends than it gains

cdef struct Cursor:
    const Blend* blend
    const char* source  # of the row
    char* target
    Py_ssize_t output

# One sort of output, in a function of its own: in one function they would share registers, and spill them.
ctypedef Py_ssize_t (*Instance)(const Cursor* cursor) noexcept nogil
ctypedef Instance (*Choose)(const Blend* blend, Output output, Py_ssize_t left) noexcept nogil


cdef inline int most_vectors(Mix mix) noexcept nogil:
    """As many as keep the sums in registers. A long float sum needs eight to hide its latency."""
    if takes_pairs(mix.form):
        return (4 if mix.held or terms_in_pair(mix.form) == 2 else 8) // sums_in_vector(mix) // mix.outputs
    if mix.form == ANCHORED or mix.held * mix.outputs > 4 and VECTOR_BYTES < 64:
        return 2
    if mix.outputs == 4:
        return 4 if VECTOR_BYTES == 64 else 3 if mix.source == mix.target else 2
    return 8 if mix.form == FLOATS and not mix.held and mix.outputs == 1 else 4


cdef inline void sum_chunk(Mix mix, const Line* line, Chunk chunk) noexcept nogil:
    if not IN_INTEGERS:
        sum_floats(mix, line, chunk)
    elif mix.form == PRODUCTS:
        sum_products(mix, line, chunk)
    else:
        sum_pairs(mix, line, chunk)


cdef inline Py_ssize_t sum_vectors(Mix mix, const Line* line, Py_ssize_t at, int vectors, bint fetches) noexcept nogil:
    sum_chunk(mix, line, Chunk(at, vectors, lanes_in(mix), vectors * lanes_in(mix), fetches, False))
    return at + vectors * lanes_in(mix)


cdef inline Py_ssize_t align_loads(Mix mix, const Line* line, Py_ssize_t run) noexcept nogil:
    """Sum the start of a long run, up to where its loads split no cache lines, if its rows all agree on that."""
    cdef Py_ssize_t size = size_of(mix.source), astray = -<size_t>line.tap[0] % VECTOR_BYTES
    if not astray or run * size < ALIGNED_RUN_BYTES or line.step % VECTOR_BYTES or astray % size:
        return 0
    return min(sum_vectors(mix, line, 0, 1, False), astray // size)


cdef inline void fetch_held(Mix mix, const Line* line, Py_ssize_t at, Py_ssize_t ahead) noexcept nogil:
    cdef int k
    for k in range(mix.held):
        fetch(mix, mix.source, line.tap[k] + ahead, Chunk(at, most_vectors(mix), lanes_in(mix), 0, True, False))


cdef inline Py_ssize_t stream_chunks(Mix mix, const Line* line, Py_ssize_t run, Py_ssize_t ahead) noexcept nogil:
    """Returns the elements that are done."""
    cdef Py_ssize_t at = 0, elements = most_vectors(mix) * lanes_in(mix)
    while at + elements <= run:
        if ahead:
            fetch_held(mix, line, at, ahead)
        sum_chunk(mix, line, Chunk(at, most_vectors(mix), lanes_in(mix), elements, False, True))
        at += elements
    return at


cdef inline void sum_line(Mix mix, const Line* line, Py_ssize_t run, const Blend* blend) noexcept nogil:
    """A run of at least one vector. Turned rows are a few vectors of one kind, and worth their own chunks."""
    cdef Py_ssize_t at = 0, lanes = lanes_in(mix)
    cdef int k, most = most_vectors(mix)
    cdef bint may_be_turned = not mix.held and mix.form != FLOATS_WITH_ZEROS and mix.source == mix.target
    cdef Py_ssize_t source_ahead = blend.source_ahead, target_ahead = blend.target_ahead
    cdef const char* upcoming = line.tap[0] + line.stops[mix.outputs - 1] * line.step
    cdef const char* fetched = upcoming
    cdef Py_ssize_t swept = 0 if mix.held else <Py_ssize_t>(blend.swept * (mix.outputs * most * lanes))
    if not mix.held:
        at = align_loads(mix, line, run)
    elif mix.target != WORD and blend.streams:
        at = stream_chunks(mix, line, run, source_ahead)
    while may_be_turned and not source_ahead and at + most * lanes <= run:
        at = sum_vectors(mix, line, at, most, False)
    while at + most * lanes <= run:
        if mix.held and source_ahead:
            fetch_held(mix, line, at, source_ahead)
        upcoming += swept
        while fetched < upcoming:
            v_prefetch(fetched)
            fetched += 64
        if target_ahead:
            for k in range(mix.outputs):
                fetch(mix, mix.target, line.target[k] + target_ahead, Chunk(at, most, lanes, 0, True, False))
        at = sum_vectors(mix, line, at, most, not mix.held)
    if may_be_turned and most > 4 and at + 4 * lanes <= run:
        at = sum_vectors(mix, line, at, 4, False)
    if may_be_turned and most > 3 and at + 3 * lanes <= run:
        at = sum_vectors(mix, line, at, 3, False)
    elif may_be_turned and most > 2 and at + 2 * lanes <= run:
        at = sum_vectors(mix, line, at, 2, False)
    while at < run:
        at = sum_vectors(mix, line, min(at, run - lanes), 1, False)  # the last overlaps the one before


cdef inline void start_line(Mix mix, const Blend* blend, Line* line, char* target, Py_ssize_t i) noexcept nogil:
    cdef const Output* output = blend.outputs + i
    cdef Py_ssize_t slot = output.first - blend.origin
    cdef int k, each
    line.tap[0] = line.ring_start + (slot - blend.ring if mix.wraps and slot >= blend.ring else slot) * line.step
    for k in range(1, mix.held):  # a pair's padding reads the tap before it
        line.tap[k] = (
            next_tap(mix, line, line.tap[k - 1]) if not takes_pairs(mix.form) or k < output.count else line.tap[k - 1]
        )
    for each in range(mix.outputs):
        line.starts[each] = 0 if mix.held or each == 0 else output[each].first - output.first
        line.stops[each] = line.starts[each] + output[each].count
        line.target[each] = target + (i + each) * blend.target_step
        line.weights[each] = blend.weights + (i + each) * blend.weight_pitch
        line.weights[each] -= line.starts[each] * (2 if mix.work == I32 else size_of(mix.work))
        for k in range(count_terms(mix.form, mix.held)):
            line.term[each][k] = splat_term(mix.work, line.weights[each], k)


cdef inline Chunk short_chunk(Mix mix, const Blend* blend, const Line* line, Py_ssize_t i) noexcept nogil:
    """Whole vectors are several times quicker than parts, so load and store beyond the run wherever that is safe."""
    cdef Py_ssize_t lanes = lanes_in(mix), run = blend.run
    cdef const char* highest = line.ring_end if blend.ring else line.tap[0] + max(0, (line.stops[0] - 1) * line.step)
    cdef bint overwritten = blend.target_step == run * size_of(mix.target) and (blend.count - i) * run >= lanes
    cdef bint readable = blend.source_end - highest >= VECTOR_BYTES
    return Chunk(0, 1, lanes if readable else run, lanes if overwritten else run, False, False)


cdef inline bint is_alike(Mix mix, Output a, Output b) noexcept nogil:
    """Short runs have no siblings, which alternate too often to stop for."""
    return a.form == b.form and (not mix.held or a.held == b.held) if mix.is_short else a.sort == b.sort


cdef inline Py_ssize_t blend_alike(Mix mix, Kind source, Kind work, Kind target, const Cursor* cursor) noexcept nogil:
    """Blend the outputs from the cursor on for as long as they are of one sort, and return the next."""
    cdef const Blend* blend = cursor.blend
    cdef Py_ssize_t i = cursor.output, run = blend.run, last = blend.count - mix.outputs
    cdef Output first = blend.outputs[i]
    cdef Line line
    mix.source, mix.work, mix.target = source, work, target
    line.step, line.shift, line.ring_start = blend.source_step, blend.shift, cursor.source
    line.ahead = blend.source_ahead
    line.ring_end = line.ring_start + blend.ring * line.step if blend.ring else NULL
    while True:
        start_line(mix, blend, &line, cursor.target, i)
        if mix.is_short:
            sum_chunk(mix, &line, short_chunk(mix, blend, &line, i))
        else:
            sum_line(mix, &line, run, blend)
        i += mix.outputs
        if i > last or not is_alike(mix, blend.outputs[i], first):
            return i


cdef inline void sum_stack(Mix mix, const Blend* blend, Line* line, char* target, Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t at = 0, lanes = lanes_in(mix), run = blend.run
    start_line(mix, blend, line, target, i)
    if run < lanes and (blend.count - i) * run < lanes:  # no later output overwrites the excess
        sum_chunk(mix, line, Chunk(0, STACKED_ROWS, lanes, run, False, False))
        return
    while at < run:
        sum_chunk(mix, line, Chunk(max(min(at, run - lanes), 0), STACKED_ROWS, lanes, lanes, False, False))
        at += lanes


cdef inline void blend_stack(const Cursor* cursor, Kind source, Kind work) noexcept nogil:
    """Every output of STACKED_ROWS rows, which share the work of setting it up. It loads whole vectors."""
    cdef Blend blend = cursor.blend[0]  # a copy that no store can alias
    cdef Line line
    cdef Py_ssize_t i
    line.step, line.ring_start, line.ring_end = blend.source_step, cursor.source, NULL
    line.source_stride, line.target_stride = blend.rows.source_stride, blend.rows.target_stride
    for i in range(blend.count):
        if blend.outputs[i].held == 2:
            sum_stack(Mix(source, work, work, FLOATS, 2, 1, False, False, True), &blend, &line, cursor.target, i)
        else:
            sum_stack(
                Mix(source, work, work, FLOATS_WITH_ZEROS, 0, 1, False, False, True), &blend, &line, cursor.target, i
            )


cdef inline Mix mix_of(Form form, int held, int outputs, bint wraps, bint is_short) noexcept nogil:
    return Mix(F32, F32, F32, form, held, outputs, wraps, is_short, False)  # blend_alike sets the kinds


cdef inline void blend_rows(const Blend* blend, Py_ssize_t first_row, Choose choose) noexcept nogil:
    cdef Cursor cursor
    cdef Py_ssize_t row
    cursor.blend = blend
    for row in range(first_row, blend.rows.count):
        cursor.source, cursor.target, cursor.output = source_row(&blend.rows, row), target_row(&blend.rows, row), 0
        while cursor.output < blend.count:
            cursor.output = choose(blend, blend.outputs[cursor.output], blend.count - cursor.output)(&cursor)
