# A first pass that weights the samples as it loads them: by their alpha, or by their validity.

from fastresize._engine.problem cimport Problem
from fastresize._engine.recipe cimport Recipe
from fastresize._engine.step cimport Owner, Side

cdef bint may_weigh(const Problem* problem, const Recipe* recipe, Side source) noexcept nogil
cdef const Owner* weigh_owner() noexcept nogil
