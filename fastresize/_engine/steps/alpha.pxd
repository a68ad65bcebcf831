# The steps around the passes of a problem whose last channel is alpha. They read dense rows.
# _kernels/alpha.pxd has the kinds that they take.

from fastresize._engine.step cimport Owner

cdef const Owner* premultiply_owner() noexcept nogil
cdef const Owner* unpremultiply_owner() noexcept nogil
