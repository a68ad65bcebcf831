from fastresize._kernels.blend cimport Output
from fastresize._kernels.kinds cimport BF16, F16, F32, F64, I16, I32, U8, U16, Kind
from fastresize._kernels.lanes cimport lanes_of
from fastresize._kernels.lines cimport Cursor, Instance, blend_alike, blend_rows, mix_of
from fastresize._kernels.sums cimport Mix
from fastresize._kernels.weights cimport ANCHORED, FLOATS, FLOATS_WITH_ZEROS

cdef extern from *:
    "#define IN_INTEGERS 0"


cdef inline Py_ssize_t with_one_kind(Mix mix, const Cursor* cursor) noexcept nogil:
    if cursor.blend.work == F32:
        return blend_alike(mix, F32, F32, F32, cursor)
    return blend_alike(mix, F64, F64, F64, cursor)


cdef inline Py_ssize_t with_narrow_kind(Mix mix, Kind narrow, const Cursor* cursor) noexcept nogil:
    if cursor.blend.source == narrow:
        return blend_alike(mix, narrow, F32, F32, cursor)
    return blend_alike(mix, F32, F32, narrow, cursor)


cdef inline Py_ssize_t with_kinds(Mix mix, const Cursor* cursor) noexcept nogil:
    cdef Kind source = cursor.blend.source, narrow = cursor.blend.target if source == F32 else source
    if source == cursor.blend.target:
        return with_one_kind(mix, cursor)
    if not mix.held and cursor.blend.work == F64:
        if source == F32 or source == I32:
            return blend_alike(mix, F32, F64, F64, cursor) if source == F32 else blend_alike(mix, I32, F64, F64, cursor)
        return blend_alike(mix, U16, F64, F64, cursor) if source == U16 else blend_alike(mix, I16, F64, F64, cursor)
    if narrow == U8:
        return with_narrow_kind(mix, U8, cursor)
    if narrow == U16 or narrow == I16:
        return with_narrow_kind(mix, U16, cursor) if narrow == U16 else with_narrow_kind(mix, I16, cursor)
    return with_narrow_kind(mix, F16, cursor) if narrow == F16 else with_narrow_kind(mix, BF16, cursor)


cdef Py_ssize_t two_taps(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(FLOATS, 2, 1, True, False), cursor)


cdef Py_ssize_t two_taps_twice(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(FLOATS, 2, 2, True, False), cursor)


cdef Py_ssize_t three_taps(const Cursor* cursor) noexcept nogil:
    return with_one_kind(mix_of(FLOATS, 3, 1, True, False), cursor)


cdef Py_ssize_t four_taps(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(FLOATS, 4, 1, True, False), cursor)


cdef Py_ssize_t four_taps_twice(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(FLOATS, 4, 2, True, False), cursor)


cdef Py_ssize_t many_taps(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(FLOATS, 0, 1, True, False), cursor)


cdef Py_ssize_t many_taps_twice(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(FLOATS, 0, 2, False, False), cursor)


cdef Py_ssize_t with_zeros(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(FLOATS_WITH_ZEROS, 0, 1, True, False), cursor)


cdef Py_ssize_t short_run(const Cursor* cursor) noexcept nogil:
    return with_kinds(mix_of(FLOATS_WITH_ZEROS, 0, 1, True, True), cursor)


cdef Py_ssize_t anchored(const Cursor* cursor) noexcept nogil:
    if cursor.blend.run < lanes_of(F64):
        return blend_alike(mix_of(ANCHORED, 0, 1, True, True), F64, F64, F64, cursor)
    return blend_alike(mix_of(ANCHORED, 0, 1, True, False), F64, F64, F64, cursor)


cdef Instance choose(const Blend* blend, Output output, bint has_next) noexcept nogil:
    cdef bint unrolls = blend.work == F32 or blend.source == F64
    if output.form == ANCHORED:
        return anchored
    if blend.run < lanes_of(blend.work):
        return short_run
    if output.form == FLOATS_WITH_ZEROS:
        return with_zeros
    if unrolls and output.held == 2:
        return two_taps_twice if output.twin and has_next else two_taps
    if unrolls and output.held == 4:
        return four_taps_twice if output.twin and has_next else four_taps
    if output.held == 3 and blend.source == blend.target:
        return three_taps
    return many_taps_twice if output.twin and has_next and not blend.ring else many_taps


cdef void blend_floats(const Blend* blend) noexcept nogil:
    blend_rows(blend, choose)
