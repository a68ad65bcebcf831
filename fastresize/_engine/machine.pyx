from fastresize._engine.machines import MACHINES
from fastresize._kernels.copy import PRIMITIVES

cdef extern from *:
    """
    #ifdef __GLIBC__
    #include <unistd.h>
    #define cache_bytes(level) sysconf(level == 1 ? _SC_LEVEL1_DCACHE_SIZE : _SC_LEVEL2_CACHE_SIZE)
    #else
    #define cache_bytes(level) 0
    #endif
    """
    long cache_bytes(int level)  # as the processor reports it, or not positive

cdef Machine machine = MACHINES[PRIMITIVES]
machine.first_cache = max(cache_bytes(1), 0) or machine.first_cache
machine.second_cache = max(cache_bytes(2), 0) or machine.second_cache


cdef const Machine* this_machine() noexcept nogil:
    return &machine


def describe():
    return machine
