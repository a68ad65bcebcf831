# Runs a program's tiles, in any order and on any threads. It makes no choices, and knows nothing of OpenMP.

from fastresize._engine.program cimport Program
from fastresize._engine.watch cimport Watch

# One thread's scratch, which must start on a cache line. It is a whole number of them.
cdef Py_ssize_t workspace_bytes(const Program* program) noexcept nogil

# `x` and `out` are the data of arrays with the strides that it was planned for. A dry run checks that every step
# fits its layout and touches neither. Close the workspace whatever the status.
cdef int open_workspace(char* memory, const Program* program, char* x, char* out, bint dry) noexcept nogil
cdef int run_tile(char* memory, Py_ssize_t number, Watch* watch) noexcept nogil
cdef void close_workspace(char* memory) noexcept nogil
