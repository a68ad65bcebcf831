# A linear pass on an outer dim, run inside the pick before it. A shrink shares few rows between outputs, so storing
# them costs more than picking some twice: this halves the time of halving an image.

from fastresize._engine.recipe cimport Pass
from fastresize._engine.step cimport Owner, Schedule

cdef const Owner* fused_owner() noexcept nogil
cdef bint is_worth_fusing(const Schedule* schedule, const Pass* each) noexcept nogil
