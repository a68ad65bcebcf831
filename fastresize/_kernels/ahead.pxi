# Fetches what the tile will write and the next one will read, a little at a time, so that memory works
# while the kernels compute.

cdef inline void fetch_ahead(Ahead* ahead) noexcept nogil:
    """Call after every FETCH_VECTORS vectors written."""
    cdef int _line
    for _line in range(ahead.pace):
        v_prefetch(ahead.run.start)
        ahead.run.start += CACHE_LINE
        if ahead.run.start >= ahead.run.end:
            ahead.run = ahead.later[0]
            ahead.later += 1
            if ahead.run.start == NULL:
                ahead.pace = 0
                return
