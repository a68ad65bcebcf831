# What every running step does: pull its input from the step before, and walk the rows of its box.

from fastresize._engine.choices cimport FREE
from fastresize._engine.memory cimport LINE_BYTES
from fastresize._engine.step cimport Schedule, Step, Tile, View, Walk
from fastresize._kernels.rows cimport Rows

cdef enum:
    LEAD_BYTES = 4096
    MAPPED_BYTES = 32 << 20  # from which glibc never reuses memory

# Where the step's input will be, with `samples` of its own dim: in the source array for the first step, and
# otherwise in its buffer, which is checked to hold them. Along its own dim the view starts at sample 0.
cdef int open_input(Tile* tile, const Step* step, Py_ssize_t samples, View* source) noexcept nogil

# Have the step before write `count` samples of this step's dim, from `start` on, to `slot` of the opened buffer.
cdef int pull_samples(
    Tile* tile, const Step* step, const View* source, Py_ssize_t slot, Py_ssize_t start, Py_ssize_t count
) noexcept nogil

# Both, for a step that takes its whole input at once.
cdef int pull(Tile* tile, const Step* step, View* source) noexcept nogil

# Take the dims after `after` that are contiguous on both sides into one run of elements. Returns the first of them.
cdef int merge_run(
    const Tile* tile, const Step* step, const View* source, const View* target, int after, Py_ssize_t* run
) noexcept nogil

# Start tile.walk over the dims before `stop`, but for the step's own. In a dry run it is empty.
cdef void start_walk(Tile* tile, const Step* step, const View* source, const View* target, int stop) noexcept nogil

# The next pass of the walk's innermost loop, or False at its end.
cdef bint next_rows(Walk* walk, Rows* rows) noexcept nogil

# List the next `wanted` rows of the walk, repeating the last if they run out, and return how many there were.
# `rest` carries on from call to call, and starts with a count of 0.
cdef int next_group(Walk* walk, Rows* rest, int wanted, char** sources, char** targets) noexcept nogil

# The address of the source row that lies highest in memory, before the walk moves.
cdef const char* highest_row(const Walk* walk) noexcept nogil

# Bytes from the box that the first step is asked for to the tile's next one, or 0 if that is not known.
cdef Py_ssize_t to_next_box(const Tile* tile) noexcept nogil


cdef inline const Py_ssize_t* samples_of(const Tile* tile, const Step* step, int d) noexcept nogil:
    """The source samples that the step takes along a dim, or NULL for consecutive ones."""
    if step.index or tile.segments[d].samples == NULL:
        return NULL
    return tile.segments[d].samples + tile.starts[d]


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
