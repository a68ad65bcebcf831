from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from fastresize._kernels.alpha_lanes cimport Masks, load_products, masks_for, zip_alphas
from fastresize._kernels.kinds cimport F32, F64, U8, size_of
from fastresize._kernels.lanes cimport equal, lanes_of, load, multiply, read, store, write
from fastresize._kernels.rows cimport AHEAD_BYTES, source_row, target_row
from fastresize._kernels.vector cimport (
    VECTOR_BYTES, v_add_i16, v_and, v_div_f32, v_div_f64, v_equal_f32, v_f32_to_i32, v_i32_to_f32, v_load, v_madd_f32,
    v_min_f32, v_min_f64, v_mul_f32, v_mul_high_u16, v_mul_i16, v_or, v_prefetch, v_shift_left, v_shift_right,
    v_splat_f32, v_splat_i32, v_sub_f32, v_unless, vec,
)

cdef enum:
    BLOCK_PIXELS = 16  # whose alphas are spread at once, where no zip can do it; their elements fill whole vectors

cdef struct Form:  # constants, so that the branches on them fold away
    bint divides
    Kind source
    Kind work
    Kind target
    int zipped  # 2 or 4 channels of F32, which fill a unit with whole pixels; otherwise 0

cdef union Alphas:  # one for each element of a block
    float f32[BLOCK_PIXELS * MOST_CHANNELS]
    double f64[BLOCK_PIXELS * MOST_CHANNELS]


cdef inline bint in_bytes(Form form) noexcept nogil:
    return form.source == U8 and form.target == U8


cdef inline float opaque(Form form) noexcept nogil:
    """The alpha that changes nothing, which stands in for the alpha of the alpha channel."""
    return 255 if in_bytes(form) else 1


cdef inline vec apply(Form form, vec v, vec alpha) noexcept nogil:
    cdef vec zero = v_splat_i32(0), full = v_splat_f32(255), half = v_splat_f32(0.5)
    if in_bytes(form) and form.divides:  # the halves keep a whole quotient from rounding down, and the others from up
        alpha = v_or(alpha, v_and(v_equal_f32(alpha, zero), full))
        return v_sub_f32(v_div_f32(v_madd_f32(half, v, full), alpha), half)
    if in_bytes(form):  # no exact product is within 1 / 510 of a tie
        return v_mul_f32(v_mul_f32(v, alpha), v_splat_f32(1 / 255.0))
    if not form.divides:
        v = multiply(form.work, v, alpha)
        return v if form.source == U8 else v_unless(equal(form.work, alpha, zero), v)
    v = v_div_f32(v, alpha) if form.work == F32 else v_div_f64(v, alpha)
    cdef vec least = v_min_f32(alpha, zero) if form.work == F32 else v_min_f64(alpha, zero)
    v = v_unless(equal(form.work, least, alpha), v)
    return v_min_f32(v, full) if form.target == U8 else v  # a huge quotient would wrap before it saturates


cdef inline void spread_alphas(Form form, const char* p, int pixels, int channels, Alphas* alphas) noexcept nogil:
    cdef int pixel, c, size = size_of(form.source)
    cdef float narrow
    cdef double wide
    for pixel in range(pixels):
        p += channels * size
        if form.source == U8:
            narrow = (<const uint8_t*>p - 1)[0]
        else:
            memcpy(<void*>&narrow if form.work == F32 else <void*>&wide, p - size, size)
        for c in range(channels):
            if form.work == F32:
                alphas.f32[pixel * channels + c] = narrow if c < channels - 1 else opaque(form)
            else:
                alphas.f64[pixel * channels + c] = wide if c < channels - 1 else opaque(form)


cdef inline void do_chunk(
    Form form, Masks masks, const char* alphas, const char* p, char* q, Py_ssize_t at, int vectors, Py_ssize_t count
) noexcept nogil:
    """`count` elements from `at` on, which fill the vectors unless there is only one."""
    cdef vec v[4]
    cdef Py_ssize_t first
    cdef int i
    cdef bint in_words = form.zipped and form.source == U8 and form.target == F32 and vectors > 1
    if in_words:
        load_products(masks, p + at, v, vectors, lanes_of(F32))
    for i in range(0 if in_words else vectors):
        first = at + i * lanes_of(form.work)
        v[i] = load(form.work, form.source, p + first * size_of(form.source), count)
        v[i] = apply(
            form, v[i], zip_alphas(masks, v[i]) if form.zipped else v_load(alphas + first * size_of(form.work))
        )
    store(form.work, form.target, q + at * size_of(form.target), v, vectors, count)


cdef inline void do_run(
    Form form, Masks masks, const char* alphas, const char* p, char* q, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t line, at = 0, width = lanes_of(form.work)
    while at + 4 * width <= count:
        for line in range(0 if form.divides else (4 * width * size_of(form.source) + 63) // 64):
            v_prefetch(p + at * size_of(form.source) + AHEAD_BYTES + 64 * line)
        do_chunk(form, masks, alphas, p, q, at, 4, 4 * width)
        at += 4 * width
    while at < count:
        do_chunk(form, masks, alphas, p, q, at, 1, min(width, count - at))
        at += width


cdef inline void do_rows(Pixels job, Form form) noexcept nogil:
    cdef Masks masks = masks_for(form.zipped or 4, opaque(form))
    cdef Alphas alphas
    cdef Py_ssize_t row, done, pixels
    cdef const char* p
    cdef char* q
    for row in range(job.rows.count):
        p, q, done = source_row(&job.rows, row), target_row(&job.rows, row), 0
        while done < job.count:
            pixels = job.count if form.zipped else min(job.count - done, <Py_ssize_t>BLOCK_PIXELS)
            if not form.zipped:
                spread_alphas(form, p, <int>pixels, job.channels, &alphas)
            do_run(form, masks, <char*>&alphas, p, q, pixels * job.channels)
            p += pixels * job.channels * size_of(form.source)
            q += pixels * job.channels * size_of(form.target)
            done += pixels


cdef inline void do_in_float32(const Pixels* job, bint divides, Kind source, Kind target) noexcept nogil:
    if job.channels == 4:
        do_rows(job[0], Form(divides, source, F32, target, 4))
    elif job.channels == 2:
        do_rows(job[0], Form(divides, source, F32, target, 2))
    else:
        do_rows(job[0], Form(divides, source, F32, target, 0))


cdef inline vec scale_words(vec words, vec alphas) noexcept nogil:
    """word * alpha / 255, rounded. 257 / 2**16 is near enough to 1 / 255 for a product of two bytes."""
    return v_mul_high_u16(v_add_i16(v_mul_i16(words, alphas), v_splat_i32(0x00800080)), v_splat_i32(0x01010101))


cdef inline vec multiply_quads(vec v) noexcept nogil:
    """Pixels of four bytes, as two words of the even channels and two of the odd ones."""
    cdef vec odd = v_and(v_shift_right(v, 8), v_splat_i32(0x00FF00FF))
    cdef vec alphas = v_or(v_shift_right(odd, 16), v_and(odd, v_splat_i32(0x00FF0000)))
    cdef vec even = scale_words(v_and(v, v_splat_i32(0x00FF00FF)), alphas)
    return v_or(even, v_shift_left(scale_words(v_or(odd, v_splat_i32(0x00FF0000)), alphas), 8))


cdef inline vec divide_quads(vec v) noexcept nogil:
    """The same pixels, with a vector for each colour, so that one division serves all three. As in `apply`."""
    cdef vec byte = v_splat_i32(0xFF), full = v_splat_f32(255), colour
    cdef vec alpha = v_i32_to_f32(v_and(v_shift_right(v, 24), byte)), quads = v_and(v, v_splat_i32(-0x1000000))
    cdef vec scale = v_div_f32(full, v_or(alpha, v_and(v_equal_f32(alpha, v_splat_i32(0)), full)))
    cdef vec offset = v_madd_f32(v_splat_f32(-0.5), scale, v_splat_f32(0.5 / 255))
    cdef int channel
    for channel in range(3):
        colour = v_madd_f32(offset, v_i32_to_f32(v_and(v_shift_right(v, 8 * channel), byte)), scale)
        quads = v_or(quads, v_shift_left(v_f32_to_i32(v_min_f32(colour, full)), 8 * channel))
    return quads


cdef inline void do_quads(const char* p, char* q, Py_ssize_t size, bint divides) noexcept nogil:
    cdef vec v = read(p, size, VECTOR_BYTES)
    v = divide_quads(v) if divides else multiply_quads(v)
    write(q, &v, 1, size, VECTOR_BYTES)


cdef inline void do_rows_of_quads(Pixels job, bint divides) noexcept nogil:
    cdef Py_ssize_t row, at, size = 4 * job.count
    cdef const char* p
    cdef char* q
    for row in range(job.rows.count):
        p, q, at = source_row(&job.rows, row), target_row(&job.rows, row), 0
        while at + VECTOR_BYTES <= size:
            if not divides:
                v_prefetch(p + at + AHEAD_BYTES)
            do_quads(p + at, q + at, VECTOR_BYTES, divides)
            at += VECTOR_BYTES
        if at < size:
            do_quads(p + at, q + at, size - at, divides)


cdef void multiply_by_alpha(const Pixels* arguments) noexcept nogil:
    if arguments.target == U8 and arguments.channels == 4:
        do_rows_of_quads(arguments[0], False)
    elif arguments.target == U8:
        do_in_float32(arguments, False, U8, U8)
    elif arguments.source == U8:
        do_in_float32(arguments, False, U8, F32)
    elif arguments.source == F32:
        do_in_float32(arguments, False, F32, F32)
    else:
        do_rows(arguments[0], Form(False, F64, F64, F64, 0))


cdef void divide_by_alpha(const Pixels* arguments) noexcept nogil:
    if arguments.source == U8 and arguments.channels == 4:
        do_rows_of_quads(arguments[0], True)
    elif arguments.source == U8:
        do_in_float32(arguments, True, U8, U8)
    elif arguments.target == U8:
        do_in_float32(arguments, True, F32, U8)
    elif arguments.source == F32:
        do_in_float32(arguments, True, F32, F32)
    else:
        do_rows(arguments[0], Form(True, F64, F64, F64, 0))
