# Moving bytes unchanged: nearest, and rows whose layout the other kernels cannot read or write.

cdef inline vec gather_block(Blocks blocks, Py_ssize_t b, const char* source, bint bytewise, bint wide) noexcept nogil:
    cdef vec index = v_load(blocks.vectors + b * VECTOR_BYTES)
    source += blocks.windows[b]
    return v_pick_bytes(source, index, wide) if bytewise else v_pick_lanes(source, index, wide)


cdef inline void gather_row(
    Blocks blocks, Py_ssize_t whole, Py_ssize_t writable,
    const char* source, char* target, char* twin, bint bytewise, bint wide,
) noexcept nogil:
    """The first `whole` blocks have room for a full vector. `twin` is a second target, or NULL."""
    cdef Py_ssize_t b, at = 0
    cdef vec v
    for b in range(whole):
        v = gather_block(blocks, b, source, bytewise, wide)
        v_store(target + at, v)
        if twin != NULL:
            v_store(twin + at, v)
        at += blocks.advance
    for b in range(whole, blocks.count):
        v = gather_block(blocks, b, source, bytewise, wide)
        v_store_part(target + at, v, writable - at)
        if twin != NULL:
            v_store_part(twin + at, v, writable - at)
        at += blocks.advance


cdef inline void gather_rows(
    const Pass* job, char** sources, char** targets, int rows, bint bytewise, bint wide
) noexcept nogil:
    cdef Blocks blocks = job.blocks[0]
    cdef Pass own = job[0]  # a copy that no store can alias
    cdef Py_ssize_t whole = blocks.count, writable = job.writable
    cdef int row = 0
    while whole and (whole - 1) * blocks.advance + VECTOR_BYTES > writable:
        whole -= 1
    while row < rows:
        # No target is NULL, but saying so takes the test for a twin out of the loop.
        if row + 1 < rows and sources[row + 1] == sources[row] and targets[row + 1] != NULL:
            gather_row(
                blocks, whole, writable, readable(&own, sources[row]), targets[row], targets[row + 1], bytewise, wide
            )
            row += 2
        else:
            gather_row(blocks, whole, writable, readable(&own, sources[row]), targets[row], NULL, bytewise, wide)
            row += 1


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
        while at < size - VECTOR_BYTES:
            v_store(target + at, v_load(source + at))
            at += VECTOR_BYTES
        v_store(target + size - VECTOR_BYTES, v_load(source + size - VECTOR_BYTES))
