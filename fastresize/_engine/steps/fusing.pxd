# A linear pass on an outer dim, run inside the pick before it. A shrink shares few rows between outputs, so storing
# them costs more than picking some twice: this halves the time of halving an image.

from fastresize._engine.recipe cimport Recipe
from fastresize._engine.step cimport Owner

cdef const Owner* fused_owner() noexcept nogil

# Whether the first two passes are linear.
cdef bint starts_linear(const Recipe* recipe) noexcept nogil
