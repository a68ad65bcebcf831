# From an array's axes to the engine's dims.
#
# Dims run from the outermost in the source's memory to the innermost, and kept neighbours are merged, so NCHW,
# NHWC and Fortran order become one problem. The last two dims make a *row*: its pixels, and the few channels of
# each pixel, often just one. Channels are never resized. An axis that holds alpha is the channels, wherever it lies.
# One dim may be of *planes*, which a late step reduces to one: the classes of an argmax, or a value and its validity.
# It comes just before the row, wherever it lies, so that the step has all of them at hand in a band.

from fastresize._engine.memory cimport Arena
from fastresize._engine.sampling cimport FILTER, SAMPLE, Sampling
from fastresize._kernels.holes cimport Nodata
from fastresize._kernels.kinds cimport Kind, fits_f32, is_float

cdef enum:
    MAX_DIMS = 67  # NumPy's 64 axes, the parts of an item, and a row's two
    MAX_CHANNELS = 31  # more channels than this are a row of their own

cdef struct Format:  # of an element
    Kind kind
    bint swapped
    bint premultiplied  # if there is alpha: between two jobs that share out a library's passes

# A resize, by array axis. Strides are in bytes. `axes`, `means` and `scales` must outlive the plan.
cdef struct Operands:
    int rank
    const Sampling* axes
    const Py_ssize_t* source_shape  # each axis whole, or only its samples from input_start to input_stop
    const Py_ssize_t* source_strides
    const Py_ssize_t* target_strides  # of the outputs wanted, of which there is at least one
    Format source
    Format target
    Py_ssize_t parts  # elements in an item: two in a complex number, many in a string
    # NULL, or to store (clipped value - mean) * scale. The scales follow the means, and the lows and then the highs
    # follow those, all as many. One NaN in place of the lows means no clipping, and scales of 0 mean only clipping.
    const double* means
    const double* scales
    const Py_ssize_t* mean_strides  # of all four, in values
    bint rounds_between  # a library's arithmetic: passes go by their turn, and each stores the source's kind
    bint votes
    Nodata nodata

cdef struct Dim:
    const Sampling* sampling  # NULL when it is kept
    Py_ssize_t outputs
    Py_ssize_t source_stride
    Py_ssize_t target_stride
    Py_ssize_t mean_stride
    bint wraps  # its taps run past an end of the source, and read the other

cdef struct Problem:
    int rank
    int row  # rank - 2
    Py_ssize_t channels
    bint has_alpha  # in the last channel
    Py_ssize_t first_channel  # the target and the means have only these, which are all of them without alpha
    Py_ssize_t wanted_channels
    const Dim* dims
    Format source
    Format target
    Kind values  # what the interpolated ones become: the target's kind, unless they are only compared
    const double* means  # the scales, lows and highs lie at steps of `table_pitch` from each
    Py_ssize_t table_pitch
    bint clips
    bint rescales
    bint wraps  # some dim does
    bint rounds_between
    bint votes  # and some dim is filtered
    Nodata nodata
    int planes  # that dim, or -1
    Py_ssize_t source_offset  # bytes from the array's data to each dim's first sample that is read
    Py_ssize_t target_offset
    Py_ssize_t source_low  # the bytes that may be read, from there
    Py_ssize_t source_high
    double target_bytes

# The axes from outermost to innermost. Those whose stride means nothing keep their place.
cdef void memory_order(int rank, const Py_ssize_t* lengths, const Py_ssize_t* strides, int* order) noexcept nogil

cdef int pose_problem(Problem* problem, const Operands* operands, Arena* arena) noexcept nogil


cdef inline bint suits_float32(const Problem* problem) noexcept nogil:
    """Whether float32 can keep the bound of the result's kind."""
    cdef Kind target = problem.values
    return fits_f32(problem.source.kind) and fits_f32(target) and (is_float(target) or not problem.rescales)


cdef inline bint is_filtered(const Dim* dim) noexcept nogil:
    return dim.sampling != NULL and dim.sampling.action == FILTER


cdef inline bint has_classes(const Problem* problem) noexcept nogil:
    return problem.planes >= 0 and not problem.nodata.given


cdef inline bint has_validity(const Problem* problem) noexcept nogil:
    return problem.planes >= 0 and problem.nodata.given


cdef inline bint is_sampled(const Dim* dim) noexcept nogil:
    return dim.sampling != NULL and dim.sampling.action == SAMPLE
