# Moving bytes unchanged: nearest, and rows whose layout the other kernels cannot read or write.

cdef inline void gather_rows(const Pass* job, char** sources, char** targets, int rows, bint bytewise, bint wide) noexcept nogil:
    cdef const Block* offsets = job.blocks.offsets
    cdef const char* vectors = job.blocks.vectors
    cdef const char* source
    cdef char* target
    cdef Py_ssize_t b, count = job.blocks.count, writable = job.writable
    cdef vec v
    cdef int row
    for row in range(rows):
        source, target = sources[row], targets[row]
        for b in range(count):
            v = v_load(vectors + b * VECTOR_BYTES)
            if bytewise:
                v = v_pick_bytes(source + offsets[b].source, v, wide)
            else:
                v = v_pick_lanes(source + offsets[b].source, v, wide)
            store_block(&target, &v, 1, offsets[b].target, VECTOR_BYTES, writable)


cdef void gather(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    if job.blocks.bytewise and job.blocks.wide:
        gather_rows(job, sources, targets, rows, True, True)
    elif job.blocks.bytewise:
        gather_rows(job, sources, targets, rows, True, False)
    elif job.blocks.wide:
        gather_rows(job, sources, targets, rows, False, True)
    else:
        gather_rows(job, sources, targets, rows, False, False)


cdef void copy(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    cdef Py_ssize_t at, size = job.writable
    cdef const char* source
    cdef char* target
    cdef int row
    for row in range(rows):
        source, target = sources[row], targets[row]
        if size < VECTOR_BYTES:
            v_store_part(target, v_load_part(source, size), size)
            continue
        at = 0
        while at < size:
            at = min(at, size - VECTOR_BYTES)
            v_store(target + at, v_load(source + at))
            at += VECTOR_BYTES
