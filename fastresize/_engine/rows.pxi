# Walks the rows of a tile and hands them to a kernel in batches.

cdef enum:
    BATCH = 64


cdef struct View:
    char* data
    Py_ssize_t strides[MAX_RANK]


cdef struct Loop:
    Py_ssize_t extent
    Py_ssize_t source_stride
    Py_ssize_t target_stride
    const Py_ssize_t* samples


cdef struct Walk:
    Kernel kernel
    const Pass* job
    int depth
    Loop loops[MAX_RANK]
    int rows
    char* sources[BATCH]
    char* targets[BATCH]


cdef inline void add_loop(Walk* walk, Loop loop) noexcept nogil:
    cdef Loop* outer = &walk.loops[max(walk.depth - 1, 0)]
    if loop.extent == 1:
        return
    if (
        walk.depth and outer.samples == NULL and loop.samples == NULL
        and outer.source_stride == loop.extent * loop.source_stride
        and outer.target_stride == loop.extent * loop.target_stride
    ):
        loop.extent *= outer.extent
        walk.depth -= 1
    walk.loops[walk.depth] = loop
    walk.depth += 1


cdef inline void flush(Walk* walk) noexcept nogil:
    walk.kernel(walk.job, walk.sources, walk.targets, walk.rows)
    walk.rows = 0


cdef void visit(Walk* walk, int level, char* source, char* target) noexcept nogil:
    cdef Loop loop = walk.loops[level]
    cdef Py_ssize_t i, sample, done = 0
    cdef int row, rows, start
    if level < walk.depth - 1:
        for i in range(loop.extent):
            sample = loop.samples[i] if loop.samples != NULL else i
            visit(walk, level + 1, source + sample * loop.source_stride, target + i * loop.target_stride)
        return
    while done < loop.extent:
        start = walk.rows
        rows = <int>min(loop.extent - done, BATCH - start)
        for row in range(start, start + rows):
            walk.sources[row] = source + (loop.samples[done] if loop.samples != NULL else done) * loop.source_stride
            walk.targets[row] = target
            target += loop.target_stride
            done += 1
        walk.rows += rows
        if walk.rows == BATCH:
            flush(walk)


cdef inline void walk_rows(Walk* walk, char* source, char* target) noexcept nogil:
    if walk.depth == 0:
        walk.loops[0], walk.depth = Loop(1, 0, 0, NULL), 1
    visit(walk, 0, source, target)
    if walk.rows:
        flush(walk)


cdef struct ItemCopy:
    Pass task  # first, so that copy_items can be a Kernel
    const Move* move
    const Py_ssize_t* samples
    Py_ssize_t pixels
    Py_ssize_t channels


cdef inline void copy_row(ItemCopy row, Move move, const char* source, char* target, int size) noexcept nogil:
    cdef Py_ssize_t pixel, channel
    cdef const char* item
    cdef int i
    for channel in range(row.channels):
        for pixel in range(row.pixels):
            item = source + (row.samples[pixel] if move.samples else pixel) * move.source.pixel
            if move.swaps:
                for i in range(size):
                    target[pixel * move.target.pixel + i] = item[size - 1 - i]
            else:
                memcpy(target + pixel * move.target.pixel, item, size)
        source += move.source.channel
        target += move.target.channel


cdef void copy_items(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    """One item at a time, for rows too scattered for a window."""
    cdef const ItemCopy* copy = <const ItemCopy*>job
    cdef int row, size = copy.move.size
    for row in range(rows):
        if size == 1:
            copy_row(copy[0], copy.move[0], sources[row], targets[row], 1)
        elif size == 2:
            copy_row(copy[0], copy.move[0], sources[row], targets[row], 2)
        elif size == 4:
            copy_row(copy[0], copy.move[0], sources[row], targets[row], 4)
        else:
            copy_row(copy[0], copy.move[0], sources[row], targets[row], 8)
