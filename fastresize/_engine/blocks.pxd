# Everything about the pick kernel that filtering and moving share: cutting a row into blocks, and running them.

from libc.stdint cimport int32_t, uint64_t

from fastresize._engine.machine cimport Machine
from fastresize._engine.memory cimport Arena
from fastresize._engine.step cimport Box, Cost, Needs, Schedule, Step, Tile, View
from fastresize._kernels.pick cimport Blocks, Pick

cdef enum:
    ROW_GROUP = 4  # as in the kernel
    FARTHEST_TAP = 1 << 16  # bytes within one output, which keeps offsets within int32 and the padded copy small

cdef struct Lanes:  # how one element is picked
    int width  # bytes of a lane
    int reach  # source bytes from the element's first that its group's span must hold
    uint64_t spread  # the lane's index is offset * spread + pattern
    uint64_t pattern

cdef struct Terms:  # the weights that follow each index vector
    const char* values  # for each output; a lane takes the first `width` bytes of a term
    int count
    int channels  # consecutive elements that share them

# Lanes that take a `size`-byte element, and with a `partner` the element so many bytes on, to byte `place` of each
# half. Every other byte is zero.
cdef Lanes make_lanes(int width, int size, bint swapped, int place, Py_ssize_t partner) noexcept nogil

# About how many elements a group can take, when pixels of so many channels are `step` pixels apart.
cdef int estimate_fill(
    const Machine* machine, const Step* step, Lanes lanes, int channels, double pixel_step
) noexcept nogil

# With lanes of `width` bytes, and so many span loads, shuffles and terms for each part of a block.
cdef Cost cost_of_picks(
    const Machine* machine, const Step* step, Box box, int width, int parts, double loads, double rounds, double terms
) noexcept nogil

# For a row that spans at most so many pixels of step.reads, padding taps included.
cdef Needs needs_of_picks(const Schedule* schedule, const Step* step, Py_ssize_t pixels) noexcept nogil

# Fill in the rest of `blocks`, which has its lane, form, rounds, tap_bytes, wide and near. `sources` has each
# element's offset in the source row, in the order of the target's memory.
cdef int cut_blocks(
    Blocks* blocks, const Machine* machine, const int32_t* sources, Py_ssize_t elements, Lanes lanes, Terms terms,
    int target_size, Arena* arena,
) noexcept nogil

# Run the kernel on every row of the box. `pick` has its blocks, writable bytes and arithmetic.
# The kernel reads rows up to `beyond` bytes after those of the walk.
cdef int run_picks(Tile* tile, const Step* step, Pick* pick, View source, View target, Py_ssize_t beyond) noexcept nogil
