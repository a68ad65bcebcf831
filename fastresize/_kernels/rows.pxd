# The innermost loop over rows, which every kernel runs by itself.

cdef enum:
    AHEAD_BYTES = 2048  # by which a kernel that goes element by element prefetches

cdef struct Rows:
    const char* source
    char* target
    Py_ssize_t count
    Py_ssize_t source_stride
    Py_ssize_t target_stride
    const Py_ssize_t* samples  # which source row each target row takes; NULL for all, in order


cdef inline const char* source_row(const Rows* rows, Py_ssize_t row) noexcept nogil:
    return rows.source + (rows.samples[row] if rows.samples != NULL else row) * rows.source_stride


cdef inline char* target_row(const Rows* rows, Py_ssize_t row) noexcept nogil:
    return rows.target + row * rows.target_stride


cdef inline void skip_rows(Rows* rows, Py_ssize_t count) noexcept nogil:
    if rows.samples != NULL:
        rows.samples += count
    else:
        rows.source += count * rows.source_stride
    rows.target += count * rows.target_stride
    rows.count -= count
