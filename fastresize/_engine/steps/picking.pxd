# The row's pass at short reach, by picks. As the first step it reads most layouts and kinds as they lie.

from fastresize._engine.step cimport Owner

cdef const Owner* pick_owner() noexcept nogil
