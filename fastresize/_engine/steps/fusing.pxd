# A linear pass on an outer dim, run inside the pick before it. A shrink shares few rows between outputs, so storing
# them costs more than picking some twice: this halves the time of halving an image.

from fastresize._engine.problem cimport Problem
from fastresize._engine.recipe cimport Recipe
from fastresize._engine.step cimport Owner

cdef const Owner* fused_owner() noexcept nogil

# Whether the recipe starts with the row's pass and another, both linear.
cdef bint may_fuse(const Problem* problem, const Recipe* recipe) noexcept nogil
