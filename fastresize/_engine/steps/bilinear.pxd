# The first two passes, if they are linear and on floats with wide pixels, run as one by the bilinear kernel.

from fastresize._engine.problem cimport Problem
from fastresize._engine.recipe cimport Pass
from fastresize._engine.step cimport Owner

cdef bint has_wide_pixels(const Problem* problem, const Pass* first) noexcept nogil
cdef const Owner* sides_owner() noexcept nogil  # of the first pass, which only has tables
cdef const Owner* bilinear_owner() noexcept nogil  # of the second, which runs both
