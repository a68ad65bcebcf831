# The arguments of a blend: weighted sums of contiguous runs. It serves every axis but the innermost, pixels of
# many channels, and turned rows. blend_floats and blend_integers are its two kernels.

from fastresize._kernels.kinds cimport Kind
from fastresize._kernels.rows cimport Rows

cdef enum:
    STACKED_ROWS = 4  # pixels of a few vectors at most are blended for so many rows at once
    STACKED_VECTORS = 3
    MOST_SIBLINGS = 4
    HELD_TAPS = 4  # the most that a kernel unrolls, with their weights in registers

cdef struct Output:  # the weighted sum of `count` consecutive samples
    Py_ssize_t first
    int count
    unsigned char form  # of its weights; see weights.pxd
    unsigned char held  # the count, if no output of the pass has over HELD_TAPS, and otherwise 0
    # So many outputs, from this one on, may share their loads. They have one form, and the same taps; or if those
    # are not held, each has taps that start among the first's, and start and end no sooner than the one before.
    unsigned char siblings
    unsigned char sort  # equal if those three are

cdef struct Blend:
    Rows rows  # each is blended alone
    const Output* outputs
    Py_ssize_t count  # of those
    const char* weights  # whatever an output's terms leave of its pitch is zero
    Py_ssize_t weight_pitch  # bytes for each output
    Py_ssize_t run  # contiguous elements in a sample
    Py_ssize_t source_step  # bytes from one sample to the next
    Py_ssize_t target_step
    Py_ssize_t origin  # the sample at a row's source pointer
    Py_ssize_t ring  # samples after which the source wraps to that pointer; 0 if it does not
    const char* source_end  # a run shorter than a vector is loaded whole, if that stays below this
    Py_ssize_t source_ahead  # bytes from each load to what it prefetches, or 0
    Py_ssize_t target_ahead  # the same for each store
    double swept  # for each element made, so many bytes after its last tap are prefetched, in memory's own order
    bint streams  # what it stores of held taps, in which case every run of the target is whole cache lines
    Kind source
    Kind work  # F32, F64, or I32 for integer sums
    Kind target
    int shift  # from an integer sum to the target's units
