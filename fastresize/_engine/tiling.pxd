# The size of a tile: large enough to waste little on its borders, and small enough to stay in cache, to share
# among threads, and to keep scratch within its bound.

from fastresize._engine.layout cimport Regions
from fastresize._engine.memory cimport Arena
from fastresize._engine.step cimport Schedule, Tiling

cdef struct Outlook:  # of a tiling
    Regions* regions  # for each step
    Py_ssize_t scratch_bytes  # of those
    double tile_cycles
    double cycles  # of the whole job

# The job will run on at most `workers` threads.
cdef int choose_tiling(
    Tiling* tiling, Outlook* outlook, const Schedule* schedule, int workers, Arena* arena
) noexcept nogil
