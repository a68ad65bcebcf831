# The one estimator of time. It ranks schedules and tilings, and decides when threads pay. It sizes no buffer.

from fastresize._engine.layout cimport Regions
from fastresize._engine.problem cimport Problem
from fastresize._engine.step cimport Box, Cost, Schedule, Tiling

# What a step that filters `dim`, or none, makes of a box with these extents after it.
cdef Box box_of(const Problem* problem, int dim, const double* extents, double calls) noexcept nogil

# A step's cycles for the whole job, when its table may be too large for the caches, or to keep.
cdef double step_cycles(const Schedule* schedule, Cost cost) noexcept nogil

# The cycles of one tile: each step's own cost, its calls, and the traffic in the caches and the arrays.
cdef double tile_cycles(const Schedule* schedule, const Tiling* tiling, const Regions* regions) noexcept nogil
