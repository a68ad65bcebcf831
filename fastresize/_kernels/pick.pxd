# Picks: the innermost axis at short reach, nearest, and rows in odd layouts.
#
# A row is cut into *blocks*. In a block, each group of a vector loads its own span of the source row and shuffles
# that into place, once for each tap or pair of taps. The shuffle also widens, swaps and skips bytes, so a pick
# reads strided, reversed-channel and byte-swapped pixels as they lie.
#
# Where outputs lie too far apart to share a span, two taps are *plucked*: each pixel loads its own, and zips
# sort them. Such a block has an offset for each pixel, and in place of an index a mask of the second taps.
#
# Where outputs lie about as far apart as samples, floats *slide*: whole vectors are loaded a pixel apart, and each lane
# meets its taps in turn, with weight zero before and after. Such a block has one offset and no index.

from libc.stdint cimport int32_t

from fastresize._kernels.blend cimport Output
from fastresize._kernels.kinds cimport Kind
from fastresize._kernels.rows cimport Rows
from fastresize._kernels.weights cimport SPLIT_WORDS, WORDS, Form

cdef enum Lane:  # what a shuffle yields
    RAW_BYTES  # to be stored as they are, like RAW_LANES
    RAW_LANES
    SINGLES  # aligned float32
    LOOSE_SINGLES  # the bits of float32 from any bytes: bfloat16, or swapped or unaligned float32
    INTEGERS  # int32, to be converted to float32
    DOUBLES  # aligned float64
    PAIRS  # a sample and the next, as bytes or words, for an integer form of weights

cdef struct Blocks:
    Py_ssize_t count
    const int32_t* offsets  # of each group's span from `origin`: for each block, part and group
    const char* vectors  # for each block and part: the index, and then a vector for each term of weights
    const char* order  # with two parts: the shuffle that puts their packed lanes in order
    Py_ssize_t origin  # bytes from a row's first element to its lowest span
    Py_ssize_t reach  # bytes from there to the end of the last span
    int advance  # target bytes from each group. A whole group is stored, and the next overwrites the excess.
    int rounds  # taps, or pairs of them
    int tap_bytes  # from one round's samples to the next's
    Lane lane
    Form form
    bint wide  # spans are twice as long
    bint shared  # the groups of each block have the same offset
    bint near  # one span holds every tap, so the index moves and not the span
    bint paired  # or else one holds two of four
    int plucked  # the bytes of a pixel, 2, 4 or 8, if it is; otherwise 0
    bint slides  # which may start up to a vector before the row

cdef struct Pick:
    Rows rows  # the source points at `origin`
    Blocks blocks
    Py_ssize_t writable  # bytes of a target row that may be written
    size_t last_safe  # a source row that starts after this address would be read past the array's end,
    size_t to_copy  # so it is read this much further on, from a padded copy
    const char* low  # a row that slides from before this address is read from a copy of the `head_bytes` there,
    char* head  # which is made here when it is needed
    Py_ssize_t head_bytes
    bint streams  # rows that repeat, in which case they are whole cache lines
    Py_ssize_t ahead  # the row, or the output, that is prefetched is so many on; 0 for none
    Py_ssize_t elsewhere  # or else, the bytes from each span to what is prefetched, or 0
    const Output* outputs  # NULL, or each row is a plane whose picked rows are blended at once, two at most
    Py_ssize_t count  # these are as in a blend
    const char* weights
    Py_ssize_t weight_pitch
    Py_ssize_t source_step
    Py_ssize_t target_step
    Kind target  # of PAIRS: WORD or U8
    int shift  # as in a blend
    bint from_words


cdef inline int parts_in_block(Lane lane, Form form) noexcept nogil:
    """Sums of words are 32 bits wide, so two vectors of them are packed into one."""
    return 2 if lane == PAIRS and (form == WORDS or form == SPLIT_WORDS) else 1


cdef inline const char* readable(const Pick* job, const char* row) noexcept nogil:
    return <const char*>(<size_t>row + job.to_copy) if <size_t>row > job.last_safe else row


cdef void pick(const Pick* arguments) noexcept nogil
