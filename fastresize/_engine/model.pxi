# The description of a job, which the other files fill in or follow.
#
# Dims run from the outermost in the input's memory to the innermost. The last two make a row: its pixels,
# and the few channels of each pixel (often just one).

cdef enum:
    MAX_RANK = 67  # NumPy's 64 axes, the parts of an item, and a row's two
    MAX_CHANNELS = 31  # more channels than this are a row of their own


cdef enum Operation:
    BLEND
    PICK
    PLANE  # a PICK and the BLEND after it
    TRANSPOSE
    CONVERT
    NORMALIZE
    MOVE


cdef struct Step:
    Operation operation
    int dim  # the one that it resizes, or -1
    int down  # the other one, of a PLANE
    Kind source
    Kind target
    int shift  # fraction bits, in a fixed-point pass
    bint wide
    bint near
    double cycles  # in each tile, if it is a pass


cdef enum Method:
    COPY_RUNS
    GATHER_BLOCKS
    COPY_ITEMS


cdef struct Strides:
    Py_ssize_t pixel
    Py_ssize_t channel


cdef struct Move:  # how a MOVE step copies a row
    Method method
    Strides source
    Strides target
    int size
    bint swaps
    bint samples  # takes the pixels that nearest chose
    bint by_channel  # each channel is a row of its own
    bint bytewise
    bint wide


cdef struct Segment:  # one tile's share of a dim
    Py_ssize_t index
    Py_ssize_t outputs
    Py_ssize_t start  # its first input sample
    Py_ssize_t span  # from there to its last
    Py_ssize_t held  # how many of those are kept until the dim is resized
    Py_ssize_t* samples  # which, from `start`; NULL for all
    Taps taps
    Blocks picks
    Blocks moves[2]
    void* owned[5]
    int owned_count
    Py_ssize_t owned_bytes


cdef struct Dim:
    const Sampling* sampling  # NULL when untouched
    int axis
    Py_ssize_t size  # outputs to compute
    Py_ssize_t whole_size  # outputs that there would be with no window
    Py_ssize_t input_start
    Py_ssize_t source_stride
    Py_ssize_t target_stride
    Py_ssize_t mean_stride
    int step  # that resizes it, or -1
    bint sparse  # only the samples that have a tap are kept
    Py_ssize_t tile
    Py_ssize_t tiles
    Segment* segments  # the first `built` tiles' tables; threads build the others as they go
    Py_ssize_t built


cdef struct Format:
    Kind kind
    int size
    bint swapped


cdef struct Recipe:
    Kind work
    bint anchored
    bint like_pillow
    int shift  # of the first pass, or 0 for floating point
    int passes
    int axes[MAX_RANK]


cdef struct Schedule:
    Format source
    Format target
    Recipe recipe
    int rank
    Dim* dims
    int step_count
    Step* steps
    Move moves[2]  # for the first step and for a later one
    const double* means
    const double* scales
    Py_ssize_t source_offset  # to the first sample that is read
    Py_ssize_t target_offset
    Py_ssize_t source_low  # the bytes that may be read, from there
    Py_ssize_t source_high
    int first_pass  # the step
    int slab_dim
    Py_ssize_t slab  # samples of it that the steps up to the first pass take at once, or 0 for a whole tile
    Py_ssize_t buffer_bytes
    Py_ssize_t temp_bytes
    Py_ssize_t tail_bytes
    Py_ssize_t tiles
    int slowest  # the dim whose tile changes least often
    double cycles
    double pass_cycles  # of one tile
    bint fetches_input
    Py_ssize_t first_strip  # bytes of each input row to fetch, if the first step fetches the rest; or 0
    bint fetches_output


cdef void* reserve(Py_ssize_t size) except NULL nogil:
    cdef void* memory = malloc(max(size, 1))
    if memory == NULL:
        with gil:
            raise MemoryError(f"cannot allocate {size} bytes of resize tables; shrink in two steps")
    return memory


cdef inline Py_ssize_t round_up(Py_ssize_t n, Py_ssize_t multiple) noexcept nogil:
    return (n + multiple - 1) // multiple * multiple


cdef inline char* align(void* p) noexcept nogil:
    return <char*>p + (-<uintptr_t>p & (MAX_VECTOR_BYTES - 1))


cdef inline bint is_filtered(const Dim* dim) noexcept nogil:
    return dim.sampling != NULL and dim.sampling.action == FILTER


cdef inline bint is_sampled(const Dim* dim) noexcept nogil:
    return dim.sampling != NULL and dim.sampling.action == SAMPLE


cdef inline double input_bytes(const Schedule* job) noexcept nogil:
    return job.source_high - job.source_low


cdef inline double output_bytes(const Schedule* job) noexcept nogil:
    cdef double size = job.target.size
    cdef int d
    for d in range(job.rank):
        size *= job.dims[d].size
    return size


cdef inline int size_after(const Schedule* job, int step) noexcept nogil:
    """Bytes in an element that the step writes."""
    return job.target.size if step == job.step_count - 1 else size_of(job.steps[step].target)


cdef inline Py_ssize_t buffer_pitch(const Schedule* job, Py_ssize_t row_bytes) noexcept nogil:
    """Rows that a pass resizes are aligned, and kept off the same cache sets. Others stay dense, to merge."""
    if not is_filtered(&job.dims[job.rank - 2]) or row_bytes <= 16:
        return row_bytes
    row_bytes = (row_bytes + kernels.vector_bytes - 1) & -kernels.vector_bytes
    return row_bytes + (MAX_VECTOR_BYTES if row_bytes % 1024 == 0 else 0)


cdef inline Py_ssize_t widest_pitch(const Schedule* job, Py_ssize_t row_bytes) noexcept nogil:
    """The largest pitch of any row up to this long: a shorter row may be padded to more than a longer one."""
    cdef Py_ssize_t pitch = buffer_pitch(job, row_bytes)
    return max(pitch, buffer_pitch(job, row_bytes & -1024))
