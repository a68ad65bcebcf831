# A pass whose filter is too long to hold, one output at a time. Each piece of the filter is blended alone and
# joins a running weighted mean, so memory stays small, constants stay exact, and the Watch is asked in between.

from fastresize._engine.step cimport Owner

cdef const Owner* piecewise_owner() noexcept nogil
