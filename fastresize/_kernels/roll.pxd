# Rolls: the innermost axis of a few rows at once, in one sweep.
#
# The rows are turned, a little ahead of their use, into a small ring of *columns*: the same element of every row.
# Outputs are summed from the columns a *quad* at a time, and turned back in registers. A column of words holds a
# sample and the next, from even samples on.

from libc.stdint cimport int16_t, int32_t, uint8_t

from fastresize._kernels.kinds cimport Kind, size_of

cdef enum:
    COLUMN_VECTORS = 2
    QUAD = 4  # elements of the target's row
    TURNED_COLUMNS = 8  # at once, at most

# The table has one of these for each quad. Its rounds follow it: QUAD offsets of columns in the ring, as int32,
# and then QUAD terms to weight them by.
cdef struct Quad:
    int32_t turned  # bytes of each source row that are in the ring by now
    int16_t rounds
    uint8_t shared_start  # in these rounds each odd element reads the column of the one before, which saves loads
    uint8_t shared_stop

cdef struct Roll:
    char** sources  # as many as a column has elements
    char** targets
    Py_ssize_t readable  # bytes from each source
    Py_ssize_t written  # bytes of each target
    const char* table
    int channels  # words have four at most
    char* ring  # its first column is zeros, for rounds that have no tap
    Py_ssize_t ring_bytes  # that column, and a multiple of TURNED_COLUMNS
    Kind work  # F32, F64, or I32 for words
    Kind target  # `work`, WORD, U8, U16 or I16; stored unchecked, as by a blend
    int shift
    const char* upcoming  # is prefetched in memory's own order,
    int fetched  # so many bytes for each that is turned of a row


cdef inline int quads_in_store(Kind target) noexcept nogil:
    """At least a unit of each row is stored at once, and the table is padded to that."""
    return max(4 // size_of(target), 1)


cdef void roll(const Roll* arguments) noexcept nogil
