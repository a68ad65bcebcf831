from fastresize._kernels.blend cimport Output
from fastresize._kernels.kinds cimport F32, I32, U8, WORD
from fastresize._kernels.lanes cimport lanes_of
from fastresize._kernels.lines cimport Cursor, Instance, blend_alike, blend_rows, mix_of
from fastresize._kernels.sums cimport Mix
from fastresize._kernels.weights cimport COARSE_BYTES, FINE_BYTES, PRODUCTS, SPLIT_WORDS, WORDS, Form

cdef extern from *:
    "#define IN_INTEGERS 1"


cdef inline Py_ssize_t from_words(Mix mix, const Cursor* cursor) noexcept nogil:
    if cursor.blend.target == U8:
        return blend_alike(mix, WORD, I32, U8, cursor)
    return blend_alike(mix, WORD, I32, WORD, cursor)


cdef inline Py_ssize_t with_kinds(Mix mix, const Cursor* cursor) noexcept nogil:
    if cursor.blend.source == WORD:
        return from_words(mix, cursor)
    if cursor.blend.target == F32:
        return blend_alike(mix, U8, I32, F32, cursor)
    if cursor.blend.target == U8:
        return blend_alike(mix, U8, I32, U8, cursor)
    return blend_alike(mix, U8, I32, WORD, cursor)


cdef inline Py_ssize_t with_bytes(Form form, bint is_short, const Cursor* cursor) noexcept nogil:
    if cursor.blend.outputs[cursor.output].held == 0:
        return blend_alike(mix_of(form, 0, 1, True, is_short), U8, I32, WORD, cursor)
    if cursor.blend.outputs[cursor.output].count <= 2:
        return blend_alike(mix_of(form, 2, 1, True, is_short), U8, I32, WORD, cursor)
    return blend_alike(mix_of(form, 4, 1, True, is_short), U8, I32, WORD, cursor)


cdef Py_ssize_t byte_pairs(const Cursor* cursor) noexcept nogil:
    if cursor.blend.outputs[cursor.output].form == COARSE_BYTES:
        return with_bytes(COARSE_BYTES, False, cursor)
    return with_bytes(FINE_BYTES, False, cursor)


cdef Py_ssize_t many_byte_pairs(const Cursor* cursor) noexcept nogil:
    if cursor.blend.outputs[cursor.output].form == COARSE_BYTES:
        return blend_alike(mix_of(COARSE_BYTES, 0, 1, False, False), U8, I32, WORD, cursor)
    return blend_alike(mix_of(FINE_BYTES, 0, 1, False, False), U8, I32, WORD, cursor)


cdef Py_ssize_t products(const Cursor* cursor) noexcept nogil:
    cdef int taps = cursor.blend.outputs[cursor.output].held
    if taps == 2:
        return from_words(mix_of(PRODUCTS, 2, 1, True, False), cursor)
    if taps == 3:
        return from_words(mix_of(PRODUCTS, 3, 1, True, False), cursor)
    if taps == 4:
        return from_words(mix_of(PRODUCTS, 4, 1, True, False), cursor)
    return from_words(mix_of(PRODUCTS, 0, 1, True, False), cursor)


cdef Py_ssize_t word_pairs(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(WORDS, 0, 1, False, False), cursor)


cdef Py_ssize_t word_pairs_in_ring(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(WORDS, 0, 1, True, False), cursor)


cdef Py_ssize_t word_pairs_twice(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(WORDS, 0, 2, False, False), cursor)


cdef Py_ssize_t split_pairs(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(SPLIT_WORDS, 0, 1, True, False), cursor)


cdef Py_ssize_t short_run(const Cursor* cursor) noexcept nogil:
    cdef int form = cursor.blend.outputs[cursor.output].form
    if form == COARSE_BYTES or form == FINE_BYTES:
        return with_bytes(COARSE_BYTES, True, cursor) if form == COARSE_BYTES else with_bytes(FINE_BYTES, True, cursor)
    if form == PRODUCTS:
        return from_words(mix_of(PRODUCTS, 0, 1, True, True), cursor)
    if form == WORDS:
        return with_kinds(mix_of(WORDS, 0, 1, True, True), cursor)
    return with_kinds(mix_of(SPLIT_WORDS, 0, 1, True, True), cursor)


cdef Instance choose(const Blend* blend, Output output, Py_ssize_t left) noexcept nogil:
    if blend.run < lanes_of(blend.source):
        return short_run
    if output.form == WORDS and blend.ring:
        return word_pairs_in_ring
    if output.form == WORDS:
        return word_pairs_twice if output.siblings > 1 and left > 1 else word_pairs
    if output.form == SPLIT_WORDS or output.form == PRODUCTS:
        return split_pairs if output.form == SPLIT_WORDS else products
    return byte_pairs if output.held or blend.ring else many_byte_pairs


cdef void blend_integers(const Blend* blend) noexcept nogil:
    blend_rows(blend, 0, choose)
