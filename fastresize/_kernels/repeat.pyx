from libc.stdint cimport int32_t

from fastresize._kernels.lanes cimport copy_run
from fastresize._kernels.pick cimport RAW_LANES, readable
from fastresize._kernels.vector cimport (
    GROUPS, PICKS_LANES, VECTOR_BYTES, span, v_load, v_pick_bytes, v_pick_lanes, v_shared_span, v_span, v_store,
    v_store_groups, v_stream, vec,
)

cdef enum:
    REPICKED_BLOCKS = 6  # a shorter row is picked again, since a copy would wait for the stores that it reads

cdef struct Repeater:  # the compile-time part
    bint in_lanes
    bint wide
    bint shared
    bint full  # blocks fill their vectors
    bint streams


cdef inline void store_block(Repeater repeater, char* target, vec v, Py_ssize_t advance) noexcept nogil:
    if repeater.streams:
        v_stream(target, v)
    elif repeater.full:
        v_store(target, v)
    else:
        v_store_groups(target, advance, v, VECTOR_BYTES // GROUPS)


cdef inline void pick_row(
    Repeater repeater, const Pick* job, const char* source, char* target, int copies
) noexcept nogil:
    cdef const int32_t* offsets = job.blocks.offsets
    cdef const char* vectors = job.blocks.vectors
    cdef const char* end = vectors + job.blocks.count * VECTOR_BYTES
    cdef span spans
    cdef vec v
    cdef int row
    while vectors != end:
        spans = v_shared_span(source + offsets[0]) if repeater.shared else v_span(source, offsets, repeater.wide)
        v = v_load(vectors)
        v = v_pick_lanes(spans, v, repeater.wide) if repeater.in_lanes else v_pick_bytes(spans, v, repeater.wide)
        for row in range(copies):
            store_block(repeater, target + row * job.rows.target_stride, v, job.blocks.advance)
        offsets, vectors = offsets + GROUPS, vectors + VECTOR_BYTES
        target += VECTOR_BYTES if repeater.full else GROUPS * job.blocks.advance


cdef inline void pick_rows(Repeater repeater, Pick job, Py_ssize_t rows, bint overruns) noexcept nogil:
    cdef const Py_ssize_t* sample = job.rows.samples
    cdef const Py_ssize_t* end = sample + rows
    cdef Py_ssize_t stride = job.rows.target_stride
    cdef const char* source
    cdef char* target = job.rows.target
    cdef bint copies = job.blocks.count > REPICKED_BLOCKS and not repeater.streams
    while sample < end:
        source = readable(&job, job.rows.source + sample[0] * job.rows.source_stride)
        if not overruns and sample + 1 < end and sample[1] == sample[0]:
            pick_row(repeater, &job, source, target, 2)
            sample, target = sample + 1, target + stride
        else:
            pick_row(repeater, &job, source, target, 1)
        sample, target = sample + 1, target + stride
        while copies and sample < end and sample[0] == (sample - 1)[0]:
            copy_run(target, target - stride, job.writable)
            sample, target = sample + 1, target + stride


cdef inline void choose_span(const Pick* job, Py_ssize_t rows, bint overruns, bint in_lanes) noexcept nogil:
    cdef bint full = job.blocks.advance * GROUPS == VECTOR_BYTES
    if job.blocks.wide:
        pick_rows(Repeater(in_lanes, True, False, False, False), job[0], rows, overruns)
    elif full and job.streams:
        pick_rows(Repeater(in_lanes, False, False, True, True), job[0], rows, overruns)
    elif GROUPS > 1 and job.blocks.shared:
        pick_rows(Repeater(in_lanes, False, True, True, False), job[0], rows, overruns)
    elif full:
        pick_rows(Repeater(in_lanes, False, False, True, False), job[0], rows, overruns)
    else:
        pick_rows(Repeater(in_lanes, False, False, False, False), job[0], rows, overruns)


cdef Py_ssize_t pick_repeating(const Pick* job) noexcept nogil:
    cdef bint overruns = (job.blocks.count * GROUPS - 1) * job.blocks.advance + VECTOR_BYTES // GROUPS > job.writable
    cdef Py_ssize_t rows = job.rows.count - overruns
    if overruns and not job.rows.target_stride == job.writable >= VECTOR_BYTES:
        return 0
    if PICKS_LANES and job.blocks.lane == RAW_LANES:
        choose_span(job, rows, overruns, True)
    else:
        choose_span(job, rows, overruns, False)
    return rows
