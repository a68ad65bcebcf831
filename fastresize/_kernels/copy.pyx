from libc.string cimport memcpy

from fastresize._kernels.lanes cimport copy_run
from fastresize._kernels.rows cimport source_row, target_row
from fastresize._kernels.vector cimport (
    VECTOR_BYTES, VECTOR_NAME, v_end_streams, v_load, v_load_low, v_shuffle, v_store_low, v_stream, vec,
)

cdef enum:
    FEW_CHANNELS = 4  # up to so many are copied one channel after another

PRIMITIVES = VECTOR_NAME.decode()


cdef void copy_runs(const Rows* given, Py_ssize_t size) noexcept nogil:
    cdef Rows rows = given[0]  # a copy that no store can alias
    cdef Py_ssize_t row
    for row in range(rows.count):
        copy_run(target_row(&rows, row), source_row(&rows, row), size)


cdef void stream_runs(const Rows* given, Py_ssize_t size) noexcept nogil:
    cdef Rows rows = given[0]
    cdef Py_ssize_t row, at
    cdef const char* source
    for row in range(rows.count):
        source = source_row(&rows, row)
        for at in range(size // VECTOR_BYTES):
            v_stream(target_row(&rows, row) + at * VECTOR_BYTES, v_load(source + at * VECTOR_BYTES))


cdef void end_streams() noexcept nogil:
    v_end_streams()


cdef inline void copy_element(char* target, const char* source, int size, bint swaps) noexcept nogil:
    cdef char element[8]
    cdef int i
    if not swaps:
        memcpy(target, source, size)
        return
    for i in range(size):  # compilers know this for a byte swap
        element[i] = source[size - 1 - i]
    memcpy(target, element, size)


cdef inline const char* source_pixel(const Elements* job, const char* row, Py_ssize_t pixel) noexcept nogil:
    return row + (job.samples[pixel] if job.samples != NULL else pixel) * job.source.pixel


cdef inline void copy_row(const Elements* job, const char* source, char* target, int size, bint swaps) noexcept nogil:
    cdef Py_ssize_t pixel, channel, _channel
    cdef const char* element
    if job.channels > FEW_CHANNELS:
        for pixel in range(job.pixels):
            element = source_pixel(job, source, pixel)
            for channel in range(job.channels):
                copy_element(target + channel * job.target.channel, element + channel * job.source.channel, size, swaps)
            target += job.target.pixel
        return
    for _channel in range(job.channels):
        for pixel in range(job.pixels):
            copy_element(target + pixel * job.target.pixel, source_pixel(job, source, pixel), size, swaps)
        source, target = source + job.source.channel, target + job.target.channel


cdef inline void with_size(const Elements* job, const char* source, char* target, bint swaps) noexcept nogil:
    if job.size == 1:
        copy_row(job, source, target, 1, False)
    elif job.size == 2:
        copy_row(job, source, target, 2, swaps)
    elif job.size == 4:
        copy_row(job, source, target, 4, swaps)
    else:
        copy_row(job, source, target, 8, swaps)


cdef inline vec unit_order(const Elements* job) noexcept nogil:
    cdef char index[VECTOR_BYTES]
    cdef int byte, flips = (job.size - 1) * job.swaps | (16 - job.size) * (job.source.channel < 0)
    for byte in range(VECTOR_BYTES):
        index[byte] = byte & 15 ^ flips
    return v_load(index)


cdef inline void shuffle_row(const Elements* job, const char* source, char* target, vec order) noexcept nogil:
    """The last unit of a pixel overlaps the one before."""
    cdef Py_ssize_t pixel, at, last = job.channels * job.size - 16, sign = 1 if job.source.channel > 0 else -1
    cdef const char* first
    for pixel in range(job.pixels):
        first = source_pixel(job, source, pixel) + (job.size - 16 if sign < 0 else 0)
        for at in range(0, last, 16):
            v_store_low(target + at, v_shuffle(v_load_low(first + sign * at, 16), order), 16)
        v_store_low(target + last, v_shuffle(v_load_low(first + sign * last, 16), order), 16)
        target += job.target.pixel


cdef void copy_elements(const Elements* arguments) noexcept nogil:
    cdef Elements job = arguments[0]
    cdef bint in_units = copies_units(job.source, job.target, job.channels, job.size)
    cdef vec order = unit_order(&job)
    cdef Py_ssize_t row, pixel = job.channels * job.size
    cdef bint repeats = job.rows.samples != NULL and job.target.channel == job.size and job.target.pixel == pixel
    for row in range(job.rows.count):
        if repeats and row and job.rows.samples[row] == job.rows.samples[row - 1]:
            copy_run(target_row(&job.rows, row), target_row(&job.rows, row - 1), job.pixels * pixel)
        elif in_units:
            shuffle_row(&job, source_row(&job.rows, row), target_row(&job.rows, row), order)
        elif job.swaps:
            with_size(&job, source_row(&job.rows, row), target_row(&job.rows, row), True)
        else:
            with_size(&job, source_row(&job.rows, row), target_row(&job.rows, row), False)
