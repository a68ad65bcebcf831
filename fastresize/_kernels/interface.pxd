# What the engine hands to the kernels, whichever instruction set they were built for.

cdef enum Kind:  # in the order of fastresize._dtypes.KINDS
    U8
    I8
    U16
    I16
    F16
    BF16
    F32
    U32
    I32
    U64
    I64
    F64

cdef enum:
    PILLOW_SHIFT = 22  # fraction bits of Pillow's weights
    SPLIT_SHIFT = 12  # a fixed-point weight too big for int16 is stored as (high << SPLIT_SHIFT) + low
    MAX_VECTOR_BYTES = 64
    CACHE_LINE = 64
    FETCH_VECTORS = 4

cdef inline int size_of(Kind kind) noexcept nogil:
    return 1 if kind <= I8 else 2 if kind <= BF16 else 4 if kind <= I32 else 8

# Output i is the weighted sum of count[i] consecutive samples from first[i].
# Fixed-point weights are int16 pairs; when split, each high pair is followed by its low pair.
cdef struct Taps:
    Py_ssize_t outputs
    Py_ssize_t* first
    Py_ssize_t* count
    char* weights
    Py_ssize_t pitch  # bytes of weights per output
    Py_ssize_t most  # of the counts
    bint has_zeros
    bint split

# A row in blocks: each turns one window of the source into the next `advance` bytes of the target.
# It stores a whole vector, and the next block overwrites the excess. Were the advance looked up too, every
# load would wait for that store's address on processors with speculative store bypass turned off.
# A block owns an index vector and then, unless it only copies, its weight vectors.
cdef struct Blocks:
    Py_ssize_t count
    Py_ssize_t advance
    Py_ssize_t* windows  # in bytes from source_origin
    char* vectors
    Py_ssize_t taps
    Py_ssize_t source_origin  # in bytes from a row's first pixel
    Py_ssize_t target_origin
    Py_ssize_t reach  # from the origin to the end of the last window
    bint wide
    bint near  # one window holds every tap
    bint bytewise
    bint split

cdef struct Run:
    char* start
    char* end

# A cursor over runs of memory to prefetch.
cdef struct Ahead:
    Run run
    Run* later  # ends with a NULL start
    int pace  # cache lines for every FETCH_VECTORS vectors written

cdef struct Pass:
    const Taps* taps
    const Blocks* blocks
    Kind source
    Kind work
    Kind target
    Py_ssize_t source_step  # bytes from one sample to the next
    Py_ssize_t target_step
    Py_ssize_t run  # contiguous elements in a sample
    Py_ssize_t source_samples
    Py_ssize_t writable  # bytes of a target row that may be written
    int shift  # fraction bits of fixed-point weights
    bint anchored  # sum differences from the first tap, which keeps 64-bit constants exact
    Ahead* ahead
    char* temp
    Py_ssize_t next_row  # bytes between rows of the input, for a pick to fetch ahead or 0, and for a plane
    # Windows read past a row's end, so rows that start after `last_safe` are read from a padded copy.
    size_t last_safe
    size_t to_copy

cdef inline const char* readable(const Pass* job, const char* row) noexcept nogil:
    return <const char*>(<size_t>row + job.to_copy) if <size_t>row > job.last_safe else row

ctypedef void (*Kernel)(const Pass* job, char** sources, char** targets, int rows) noexcept nogil

# `mean` and `scale` repeat every `period` elements, and hold one vector more than that.
ctypedef void (*Normalizer)(
    Kind work, const char* source, char* target, Py_ssize_t count,
    const char* mean, const char* scale, Py_ssize_t period,
) noexcept nogil

cdef struct Kernels:
    int vector_bytes
    int lane_window
    int byte_window
    int pick_cost
    Kernel blend
    Kernel blend_bytes
    Kernel pick
    Kernel pick_bytes
    Kernel plane
    Kernel plane_bytes
    Kernel transposed
    Kernel gather
    Kernel copy
    Normalizer normalize
