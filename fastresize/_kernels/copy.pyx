from libc.string cimport memcpy

from fastresize._kernels.lanes cimport copy_run
from fastresize._kernels.rows cimport source_row, target_row
from fastresize._kernels.vector cimport VECTOR_NAME

PRIMITIVES = VECTOR_NAME.decode()


cdef void copy_runs(const Rows* given, Py_ssize_t size) noexcept nogil:
    cdef Rows rows = given[0]  # a copy that no store can alias
    cdef Py_ssize_t row
    for row in range(rows.count):
        copy_run(target_row(&rows, row), source_row(&rows, row), size)


cdef inline void copy_channel(const Elements* job, const char* source, char* target, int size) noexcept nogil:
    cdef Py_ssize_t pixel
    cdef const char* element
    cdef int i
    for pixel in range(job.pixels):
        element = source + (job.samples[pixel] if job.samples != NULL else pixel) * job.source.pixel
        if job.swaps:
            for i in range(size):
                target[pixel * job.target.pixel + i] = element[size - 1 - i]
        else:
            memcpy(target + pixel * job.target.pixel, element, size)


cdef void copy_elements(const Elements* arguments) noexcept nogil:
    cdef Elements job = arguments[0]
    cdef Py_ssize_t row, channel
    cdef const char* source
    cdef char* target
    for row in range(job.rows.count):
        for channel in range(job.channels):
            source = source_row(&job.rows, row) + channel * job.source.channel
            target = target_row(&job.rows, row) + channel * job.target.channel
            if job.size == 1:
                copy_channel(&job, source, target, 1)
            elif job.size == 2:
                copy_channel(&job, source, target, 2)
            elif job.size == 4:
                copy_channel(&job, source, target, 4)
            else:
                copy_channel(&job, source, target, 8)
