# Moving bytes unchanged: nearest, and rows whose layout the other kernels cannot read or write.

cdef inline vec gather_block(Blocks blocks, Py_ssize_t b, const char* source, bint bytewise, bint wide) noexcept nogil:
    cdef vec index = v_load(blocks.vectors + b * VECTOR_BYTES)
    source += blocks.windows[b]
    return v_pick_bytes(source, index, wide) if bytewise else v_pick_lanes(source, index, wide)


cdef inline void gather_row(
    Blocks blocks, Py_ssize_t whole, const Pass* job,
    const char* source, char* target, int copies, bint bytewise, bint wide,
) noexcept nogil:
    """Write `copies` consecutive rows. The first `whole` blocks have room for a full vector."""
    cdef Py_ssize_t b, at = 0
    cdef int row
    cdef vec v
    for b in range(whole):
        v = gather_block(blocks, b, source, bytewise, wide)
        for row in range(copies):
            v_store(target + row * job.target_step + at, v)
        at += blocks.advance
    for b in range(whole, blocks.count):
        v = gather_block(blocks, b, source, bytewise, wide)
        for row in range(copies):
            v_store_part(target + row * job.target_step + at, v, job.writable - at)
        at += blocks.advance


cdef inline void copy_row(const char* source, char* target, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t at = 0
    if size < VECTOR_BYTES:
        v_store_part(target, v_load_part(source, size), size)
        return
    while at < size - VECTOR_BYTES:
        v_store(target + at, v_load(source + at))
        at += VECTOR_BYTES
    v_store(target + size - VECTOR_BYTES, v_load(source + size - VECTOR_BYTES))


cdef inline void move_rows(
    const Pass* job, char** sources, char** targets, int planes, bint gathers, bint bytewise, bint wide
) noexcept nogil:
    """Each plane has `taps.outputs` rows, taken from `taps.first`, or in order if that is NULL."""
    cdef Pass own = job[0]  # a copy that no store can alias
    cdef Blocks blocks
    cdef const Py_ssize_t* samples = job.taps.first
    cdef Py_ssize_t i, whole = 0, rows = job.taps.outputs
    cdef const char* source
    cdef char* target
    cdef int plane
    if gathers:
        blocks = job.blocks[0]
        whole = blocks.count
        while whole and (whole - 1) * blocks.advance + VECTOR_BYTES > own.writable:
            whole -= 1
    for plane in range(planes):
        i, target = 0, targets[plane]
        while i < rows:
            source = sources[plane] + (samples[i] if samples != NULL else i) * own.source_step
            if not gathers:
                copy_row(source, target, own.writable)
            elif samples != NULL and i + 1 < rows and samples[i + 1] == samples[i]:
                gather_row(blocks, whole, &own, readable(&own, source), target, 2, bytewise, wide)
                i, target = i + 1, target + own.target_step
            else:
                gather_row(blocks, whole, &own, readable(&own, source), target, 1, bytewise, wide)
            i, target = i + 1, target + own.target_step


cdef void gather(const Pass* job, char** sources, char** targets, int planes) noexcept nogil:
    if job.blocks.bytewise and job.blocks.wide:
        move_rows(job, sources, targets, planes, True, True, True)
    elif job.blocks.bytewise:
        move_rows(job, sources, targets, planes, True, True, False)
    elif job.blocks.wide:
        move_rows(job, sources, targets, planes, True, False, True)
    else:
        move_rows(job, sources, targets, planes, True, False, False)


cdef void copy(const Pass* job, char** sources, char** targets, int planes) noexcept nogil:
    move_rows(job, sources, targets, planes, False, False, False)
