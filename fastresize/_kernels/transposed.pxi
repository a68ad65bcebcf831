# The innermost axis at long reach: turn a vector's worth of rows into columns, blend those, and turn them back.

cdef inline void transpose(Kind work, vec* square) noexcept nogil:
    if work == F32:
        v_transpose_32(square)
    else:
        v_transpose_64(square)


cdef inline void turn_square(
    Kind work, char** rows, Py_ssize_t at, Py_ssize_t size, char* columns, bint to_columns
) noexcept nogil:
    cdef vec square[16]
    cdef int i
    for i in range(lanes_of(work)):
        square[i] = read(rows[i] + at, size) if to_columns else v_load(
            columns + (at * lanes_of(work) + i * VECTOR_BYTES)
        )
    transpose(work, square)
    for i in range(lanes_of(work)):
        if to_columns:
            v_store(columns + (at * lanes_of(work) + i * VECTOR_BYTES), square[i])
        else:
            write(rows[i] + at, square[i], size)


cdef inline void turn_rows(Kind work, char** rows, Py_ssize_t size, char* columns, bint to_columns) noexcept nogil:
    cdef Py_ssize_t at = 0
    if size < VECTOR_BYTES:
        turn_square(work, rows, 0, size, columns, to_columns)
        return
    while at < size:
        at = min(at, size - VECTOR_BYTES)
        turn_square(work, rows, at, VECTOR_BYTES, columns, to_columns)
        at += VECTOR_BYTES


cdef inline void transposed_rows(const Pass* job, char** sources, char** targets, int rows, Kind work) noexcept nogil:
    cdef char* source[16]
    cdef char* target[16]
    cdef int i, row = 0, lanes = lanes_of(work)
    cdef Py_ssize_t source_elements = job.source_samples * job.run
    cdef char* columns = job.temp
    cdef char* blended = columns + (source_elements + lanes) * VECTOR_BYTES
    cdef Pass across = job[0]
    across.run = job.run * lanes
    across.source_step = across.target_step = job.run * VECTOR_BYTES
    while row < rows:
        for i in range(lanes):  # a short group repeats its last row
            source[i], target[i] = sources[min(row + i, rows - 1)], targets[min(row + i, rows - 1)]
        turn_rows(work, source, source_elements * size_of(work), columns, True)
        blend(&across, &columns, &blended, 1)
        turn_rows(work, target, job.taps.outputs * job.run * size_of(work), blended, False)
        row += lanes


cdef void transposed(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    if job.work == F32:
        transposed_rows(job, sources, targets, rows, F32)
    else:
        transposed_rows(job, sources, targets, rows, F64)
