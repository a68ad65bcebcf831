kernels: object
primitives: str
