# Cache keys. They are built on every call, and unlike tuples they tell 1 from 1.0 and float32 from float64.
#
# A function that returns false has met something too big or too unusual, and the key must not be used.

cimport numpy as cnp
from libc.stdint cimport uint64_t

cdef enum:
    KEY_WORDS = 512

cdef struct Key:
    Py_ssize_t size
    uint64_t words[KEY_WORDS]


cdef inline bint append_word(Key* key, uint64_t word) noexcept:
    if key.size == KEY_WORDS:
        return False
    key.words[key.size] = word
    key.size += 1
    return True


# Each appends words that are equal only for the same arguments, and that show where they end.
cdef bint append_bytes(Key* key, char tag, const void* data, Py_ssize_t size) noexcept
cdef bint append_option(Key* key, value) except -1
cdef bint append_named(Key* key, dict options) except -1  # which no other thread may have
cdef bint append_dtype(Key* key, cnp.dtype dtype) except -1
cdef bint append_layout(Key* key, cnp.ndarray array) noexcept  # its shape and strides

# Whether a cache may keep the dtype: its key says all about it, nobody can change it, and it owns no data.
cpdef bint is_plain(cnp.dtype dtype) except -1
