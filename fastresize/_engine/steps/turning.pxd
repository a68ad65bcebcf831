# The row's pass at long reach: a group of rows is turned into columns, blended, and turned back. It needs no
# table beyond the blend's. A stretch of the row is taken at a time, so that the columns stay in the first cache.

from fastresize._engine.step cimport Owner

cdef const Owner* turn_owner() noexcept nogil
