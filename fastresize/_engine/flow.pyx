from fastresize._engine.buffers cimport lay_out
from fastresize._engine.memory cimport DOES_NOT_FIT, STOPPED
from fastresize._engine.step cimport Frame, Loop
from fastresize._engine.traffic cimport after_rows
from fastresize._kernels.rows cimport skip_rows, source_row


cdef int open_input(Tile* tile, const Step* step, Py_ssize_t samples, View* source) noexcept nogil:
    cdef Frame* frame = &tile.frames[step.index]
    cdef int d, row = tile.schedule.problem.row, own = row if step.dim < 0 else step.dim
    cdef Py_ssize_t size, outputs = tile.extents[own]
    if step.index == 0:
        source[0] = tile.source
        for d in range(row + 1):
            if d != step.dim and tile.segments[d].samples == NULL:
                source.data += tile.starts[d] * source.strides[d]
        return 0
    tile.extents[own] = samples
    size = lay_out(tile.schedule, step, tile.extents, frame.strides)
    tile.extents[own] = outputs
    source.data, source.strides = frame.buffer, frame.strides
    source.end = frame.buffer + frame.buffer_bytes + frame.slack
    source.row_room = frame.strides[row - 1] if row else size
    return DOES_NOT_FIT if size > frame.buffer_bytes else 0


cdef int pull_samples(
    Tile* tile, const Step* step, const View* source, Py_ssize_t slot, Py_ssize_t start, Py_ssize_t count
) noexcept nogil:
    cdef int status, d = step.dim
    cdef Py_ssize_t own_start = tile.starts[d], own_extent = tile.extents[d]
    cdef View target = source[0]
    if tile.watch.should_stop(tile.watch):
        return STOPPED
    target.data += slot * source.strides[d]
    if d == tile.schedule.problem.row and tile.schedule.row_in_portions:
        target.row_room = 0
    tile.starts[d], tile.extents[d] = start, count
    status = (step - 1).owner.run(tile, step - 1, &target)
    tile.starts[d], tile.extents[d] = own_start, own_extent
    return status


cdef int pull(Tile* tile, const Step* step, View* source) noexcept nogil:
    cdef Py_ssize_t samples = tile.extents[tile.schedule.problem.row] if step.dim < 0 else tile.segments[step.dim].held
    cdef int status = open_input(tile, step, samples, source)
    if step.index == 0 and step.dim < 0:
        tile.upcoming = after_rows(tile, step, source)
    if status or step.index == 0:
        return status
    if step.dim < 0:
        return (step - 1).owner.run(tile, step - 1, source)
    return pull_samples(tile, step, source, 0, 0, samples)


cdef int merge_run(
    const Tile* tile, const Step* step, const View* source, const View* target, int after, Py_ssize_t* run
) noexcept nogil:
    cdef int d = tile.schedule.problem.row + 1
    cdef Py_ssize_t elements = tile.extents[d], source_size = source.strides[d], target_size = target.strides[d]
    while d - 1 > after and samples_of(tile, step, d - 1) == NULL and (
        tile.extents[d - 1] == 1
        or source.strides[d - 1] == elements * source_size and target.strides[d - 1] == elements * target_size
    ):
        d -= 1
        elements *= tile.extents[d]
    run[0] = elements
    return d


cdef inline void add_loop(Walk* walk, Loop loop) noexcept nogil:
    cdef Loop* outer = &walk.loops[max(walk.depth - 1, 0)]
    if loop.extent == 1:
        walk.source += loop.samples[0] * loop.source_stride if loop.samples != NULL else 0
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


cdef void start_walk(Tile* tile, const Step* step, const View* source, const View* target, int stop) noexcept nogil:
    cdef Walk* walk = &tile.walk
    cdef int d
    walk.source, walk.target, walk.depth = source.data, target.data, 0
    for d in range(stop):
        if d != step.dim:
            add_loop(walk, Loop(tile.extents[d], source.strides[d], target.strides[d], samples_of(tile, step, d), 0))
    if walk.depth == 0:
        walk.loops[0], walk.depth = Loop(1, 0, 0, NULL, 0), 1
    walk.over = tile.dry


cdef inline Py_ssize_t source_offset(const Loop* loop, Py_ssize_t at) noexcept nogil:
    return (loop.samples[at] if loop.samples != NULL else at) * loop.source_stride


cdef bint next_rows(Walk* walk, Rows* rows) noexcept nogil:
    cdef Loop* loop = &walk.loops[walk.depth - 1]
    cdef int level
    if walk.over:
        return False
    rows[0] = Rows(walk.source, walk.target, loop.extent, loop.source_stride, loop.target_stride, loop.samples)
    walk.over = True  # until a loop is found that goes on
    for level in range(walk.depth - 2, -1, -1):
        loop = &walk.loops[level]
        rows.source += source_offset(loop, loop.at)
        rows.target += loop.at * loop.target_stride
        if walk.over:
            loop.at = loop.at + 1 if loop.at + 1 < loop.extent else 0
            walk.over = loop.at == 0
    return True


cdef int next_group(Walk* walk, Rows* rest, int wanted, char** sources, char** targets) noexcept nogil:
    cdef int i, listed = 0
    while listed < wanted and (rest.count or next_rows(walk, rest)):
        sources[listed], targets[listed] = <char*>source_row(rest, 0), rest.target
        skip_rows(rest, 1)
        listed += 1
    for i in range(listed, wanted if listed else 0):
        sources[i], targets[i] = sources[listed - 1], targets[listed - 1]
    return listed


cdef const char* highest_row(const Walk* walk) noexcept nogil:
    cdef const char* row = walk.source
    cdef const Loop* loop
    cdef int level
    for level in range(walk.depth):
        loop = &walk.loops[level]
        row += max(source_offset(loop, 0), source_offset(loop, loop.extent - 1))
    return row
