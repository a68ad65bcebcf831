from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from fastresize._kernels.kinds cimport F32, F64, U64, Bits, size_of
from fastresize._kernels.lanes cimport divide, is_valid, read, splat, write
from fastresize._kernels.rows cimport AHEAD_BYTES, source_row, target_row
from fastresize._kernels.vector cimport VECTOR_BYTES, v_and, v_prefetch, vec


cdef inline void split_vector(Holes job, Kind work, const char* p, char* q, Py_ssize_t size) noexcept nogil:
    cdef vec v = read(p, size, VECTOR_BYTES), valid = is_valid(work, work, v, job.nodata.value)
    v, valid = v_and(v, valid), v_and(splat(work, 1), valid)
    write(q, &v, 1, size, VECTOR_BYTES)
    write(q + job.plane_stride, &valid, 1, size, VECTOR_BYTES)


cdef inline void divide_vector(Holes job, Kind work, const char* p, char* q, Py_ssize_t size) noexcept nogil:
    cdef vec v = divide(work, read(p, size, VECTOR_BYTES), read(p + job.plane_stride, size, VECTOR_BYTES))
    write(q, &v, 1, size, VECTOR_BYTES)


cdef inline void do_vector(Holes job, Kind work, bint splits, const char* p, char* q, Py_ssize_t size) noexcept nogil:
    if splits:
        split_vector(job, work, p, q, size)
    else:
        divide_vector(job, work, p, q, size)


cdef inline void do_rows(Holes job, Kind work, bint splits) noexcept nogil:
    cdef Py_ssize_t row, at, size = job.run * size_of(work)
    cdef const char* p
    cdef char* q
    for row in range(job.rows.count):
        p, q, at = source_row(&job.rows, row), target_row(&job.rows, row), 0
        while at < size - VECTOR_BYTES:
            v_prefetch(p + at + AHEAD_BYTES)
            do_vector(job, work, splits, p + at, q + at, VECTOR_BYTES)
            at += VECTOR_BYTES
        at = max(size - VECTOR_BYTES, 0)  # the last vector overlaps the one before
        do_vector(job, work, splits, p + at, q + at, size - at)


cdef void split_integers(Holes job) noexcept nogil:
    """Float64 cannot tell a large nodata from its neighbours."""
    cdef Py_ssize_t row, at
    cdef uint64_t bits
    cdef double valid, value
    for row in range(job.rows.count):
        for at in range(job.run):
            memcpy(&bits, source_row(&job.rows, row) + 8 * at, 8)
            valid = bits != job.nodata.source
            value = valid * (<double>bits if job.kind == U64 else <double><int64_t>bits)
            memcpy(target_row(&job.rows, row) + 8 * at, &value, 8)
            memcpy(target_row(&job.rows, row) + job.plane_stride + 8 * at, &valid, 8)


cdef void split_planes(const Holes* arguments) noexcept nogil:
    if arguments.kind == F32:
        do_rows(arguments[0], F32, True)
    elif arguments.kind == F64:
        do_rows(arguments[0], F64, True)
    else:
        split_integers(arguments[0])


cdef void divide_planes(const Holes* arguments) noexcept nogil:
    if arguments.work == F32:
        do_rows(arguments[0], F32, False)
    else:
        do_rows(arguments[0], F64, False)


cdef inline void mark_rows(Holes job, Kind work, Bits nodata) noexcept nogil:
    """With no branch, so that the compiler makes vectors of it."""
    cdef Py_ssize_t row, at
    cdef const char* p
    cdef char* q
    cdef Bits bits, missing
    for row in range(job.rows.count):
        p, q = source_row(&job.rows, row) + job.plane_stride, target_row(&job.rows, row)
        for at in range(job.run):
            missing = -<Bits>((<const float*>p)[at] == 0 if work == F32 else (<const double*>p)[at] == 0)
            memcpy(&bits, q + at * sizeof(Bits), sizeof(Bits))
            bits ^= (bits ^ nodata) & missing
            memcpy(q + at * sizeof(Bits), &bits, sizeof(Bits))


cdef inline void mark_any_size(const Holes* job, Kind work) noexcept nogil:
    if size_of(job.kind) == 1:
        mark_rows(job[0], work, <uint8_t>job.nodata.target)
    elif size_of(job.kind) == 2:
        mark_rows(job[0], work, <uint16_t>job.nodata.target)
    elif size_of(job.kind) == 4:
        mark_rows(job[0], work, <uint32_t>job.nodata.target)
    else:
        mark_rows(job[0], work, job.nodata.target)


cdef void mark_holes(const Holes* arguments) noexcept nogil:
    if arguments.work == F32:
        mark_any_size(arguments, F32)
    else:
        mark_any_size(arguments, F64)
