# (value - mean) * scale, in the working type.

cdef inline void normalize_row(
    Kind work, const char* source, char* target, Py_ssize_t size, const char* mean, const char* scale, Py_ssize_t period
) noexcept nogil:
    cdef Py_ssize_t part, at = 0, phase = 0, advance = VECTOR_BYTES % period
    cdef vec centred
    while at < size:
        part = min(size - at, <Py_ssize_t>VECTOR_BYTES)
        centred = subtract(work, read(source + at, part), v_load(mean + phase))
        write(target + at, multiply(work, centred, v_load(scale + phase)), part)
        at += VECTOR_BYTES
        phase += advance
        phase -= period if phase >= period else 0


cdef void normalize(
    Kind work, const char* source, char* target, Py_ssize_t count,
    const char* mean, const char* scale, Py_ssize_t period,
) noexcept nogil:
    if work == F32:
        normalize_row(F32, source, target, 4 * count, mean, scale, 4 * period)
    else:
        normalize_row(F64, source, target, 8 * count, mean, scale, 8 * period)
