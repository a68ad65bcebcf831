# Steps that change where elements lie and nothing else: nearest, and rows that are strided, reversed, transposed
# or byte-swapped. A move is the first step or the last.

from fastresize._engine.step cimport Owner

cdef const Owner* runs_owner() noexcept nogil  # whole rows or whole pixels that are contiguous on both sides
cdef const Owner* gather_owner() noexcept nogil  # picks, into rows or channels that are contiguous
cdef const Owner* elements_owner() noexcept nogil  # one at a time, which serves any layout
cdef const Owner* select_owner() noexcept nogil  # the same, for only the wanted channels
