# What a running step prefetches of the arrays, and when it streams its stores. There is no module.

from fastresize._engine.choices cimport FREE
from fastresize._engine.memory cimport LINE_BYTES
from fastresize._engine.step cimport Schedule, Step, Tile, View
from fastresize._kernels.rows cimport Rows

cdef enum:
    LEAD_BYTES = 4096
    MAPPED_BYTES = 32 << 20  # from which glibc never reuses memory


cdef inline Py_ssize_t rows_ahead(Py_ssize_t run_bytes, double least) noexcept nogil:
    """How many rows on to prefetch, so that memory has time to answer."""
    return <Py_ssize_t>max(least, LEAD_BYTES // run_bytes + 1.0)


cdef inline bint prefetches_source(const Schedule* schedule) noexcept nogil:
    """It costs a few percent if the source is in some cache after all, and gains up to 70% if not."""
    if schedule.choices.prefetch != FREE:
        return schedule.choices.prefetch & 1
    return schedule.problem.source_high - schedule.problem.source_low > schedule.machine.cached_bytes


cdef inline bint prefetches_target(const Schedule* schedule) noexcept nogil:
    if schedule.choices.prefetch != FREE:
        return schedule.choices.prefetch & 2
    return schedule.problem.target_bytes > schedule.machine.cached_bytes


cdef inline bint streams_target(const Schedule* schedule) noexcept nogil:
    """A store past the caches need not read its line first. It gains up to half on a target too large to stay in
    them, but loses on one so large that the system maps it afresh, and has just zeroed each page into them."""
    if schedule.choices.streams != FREE:
        return schedule.choices.streams
    return schedule.machine.streamed_bytes <= schedule.problem.target_bytes < MAPPED_BYTES


cdef inline bint streams_rows(const Tile* tile, const Step* step, const Rows* rows, size_t sizes) noexcept nogil:
    """Only whole cache lines gain. `sizes` is the bitwise or of a run's bytes and of any strides within a row."""
    return (
        step.index == tile.schedule.count - 1 and streams_target(tile.schedule)
        and (<size_t>rows.target | rows.target_stride | sizes) % LINE_BYTES == 0
    )


cdef inline Py_ssize_t to_upcoming(const Tile* tile, const Step* step) noexcept nogil:
    """Bytes from the step's buffer to tile.upcoming, or 0. Memory is idle while a step works on a buffer, so the
    step fetches as much of the source as it reads there."""
    if step.index != 1 or tile.upcoming == NULL:
        return 0
    return <Py_ssize_t>(<size_t>tile.upcoming - <size_t>tile.frames[1].buffer)


cdef inline const char* after_rows(const Tile* tile, const Step* step, const View* source) noexcept nogil:
    """The source row that follows the box, if its rows fill a stretch of memory about as long as their buffer."""
    cdef int row = tile.schedule.problem.row
    if row == 0 or tile.segments[row - 1].samples != NULL or not prefetches_source(tile.schedule):
        return NULL
    cdef Py_ssize_t stride = source.strides[row - 1], size = tile.extents[row] * step.writes.strides.pixel
    return source.data + tile.extents[row - 1] * stride if size <= stride <= 3 * size // 2 else NULL


cdef inline Py_ssize_t to_next_box(const Tile* tile) noexcept nogil:
    """Bytes from the box that the first step is asked for to the tile's next one, or 0 if that is not known.
    The earliest step with samples left to pull moves on, and those before it start again."""
    cdef Py_ssize_t back = 0
    cdef int i, d
    for i in range(1, tile.schedule.count):
        d = tile.schedule.steps[i].dim
        if d < 0:
            continue
        if tile.segments[d].samples != NULL:
            return 0
        if tile.starts[d] + tile.extents[d] < tile.segments[d].held:
            return tile.extents[d] * tile.source.strides[d] - back
        back += tile.starts[d] * tile.source.strides[d]
    return 0
