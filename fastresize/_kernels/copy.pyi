PRIMITIVES: str  # the header in vector/ that the kernels were built on
