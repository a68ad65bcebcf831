# New arrays. A large one starts on a cache line, so that no store straddles two: nearest gains up to 10%.
# It is an ordinary array that owns its data, through NumPy's own allocator.

cimport numpy as cnp

cdef cnp.ndarray new_array(cnp.dtype dtype, int rank, cnp.npy_intp* shape, cnp.npy_intp* strides)
