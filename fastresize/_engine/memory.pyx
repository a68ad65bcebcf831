from libc.stdlib cimport free, malloc

cdef enum:
    CHUNK_BYTES = 8 << 10  # holds all of a small job


cdef void* take(Arena* arena, Py_ssize_t size) noexcept nogil:
    cdef char* start = align(arena.next)
    cdef char* chunk
    cdef Py_ssize_t chunk_size = sizeof(void*) + LINE_BYTES + (size if CHECKED else max(size, <Py_ssize_t>CHUNK_BYTES))
    if not CHECKED and arena.next != NULL and size <= arena.end - start:
        arena.next = start + size
        return start
    chunk = <char*>malloc(chunk_size)
    if chunk == NULL:
        return NULL
    (<void**>chunk)[0], arena.chunks = arena.chunks, chunk
    arena.size += chunk_size
    if CHECKED:  # flush against the end, at the cost of alignment
        return chunk + chunk_size - round_up(size, 8)
    start = align(chunk + sizeof(void*))
    if chunk + chunk_size - (start + size) > arena.end - arena.next:
        arena.next, arena.end = start + size, chunk + chunk_size
    return start


cdef void release(Arena* arena) noexcept nogil:
    cdef void* chunk
    while arena.chunks != NULL:
        chunk, arena.chunks = arena.chunks, (<void**>arena.chunks)[0]
        free(chunk)
    arena.next = arena.end = NULL
    arena.size = 0


cdef void recycle(Arena* arena) noexcept nogil:
    cdef Py_ssize_t size = arena.size
    if CHECKED or arena.chunks == NULL or (<void**>arena.chunks)[0] != NULL:
        release(arena)
        if CHECKED or size == 0 or take(arena, size) == NULL:
            return
    arena.next, arena.end = <char*>arena.chunks + sizeof(void*), <char*>arena.chunks + arena.size
