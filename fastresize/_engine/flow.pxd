# What every running step does: pull its input from the step before, and walk the rows of its box.

from fastresize._engine.step cimport Step, Tile, View, Walk
from fastresize._kernels.rows cimport Rows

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


cdef inline const Py_ssize_t* samples_of(const Tile* tile, const Step* step, int d) noexcept nogil:
    """The source samples that the step takes along a dim, or NULL for consecutive ones."""
    if step.index or tile.segments[d].samples == NULL:
        return NULL
    return tile.segments[d].samples + tile.starts[d]
