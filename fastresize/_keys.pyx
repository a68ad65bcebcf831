"""Cache keys. They are built on every call, and unlike tuples they tell 1 from 1.0 and float32 from float64."""

cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.string cimport memcpy

from fastresize._defaults import Default as _Default

cnp.import_array()

cdef type Default = _Default

cdef enum:
    CAPACITY = 4096
    MAX_DEPTH = 4

cdef struct Key:
    Py_ssize_t size
    char data[CAPACITY]


cdef inline bint append(Key* key, char tag, const void* data, Py_ssize_t size) noexcept:
    if key.size + size >= CAPACITY:
        return False
    key.data[key.size] = tag
    if size:  # an array of rank 0 has no shape to point to
        memcpy(key.data + key.size + 1, data, size)
    key.size += size + 1
    return True


cdef inline bint is_builtin_number(cnp.dtype dtype) except -1:
    return cnp.PyTypeNum_ISNUMBER(dtype.type_num) and dtype is cnp.PyArray_DescrFromType(dtype.type_num)


cpdef bint is_plain(cnp.dtype dtype) except -1:
    """Whether a cache may keep the dtype: equal ones act alike, nobody can change it, and it owns no data."""
    if is_builtin_number(dtype):
        return True
    # Equality ignores metadata, fields can be renamed, and a StringDType holds its array's strings.
    described = <object>dtype
    return described.metadata is None and described.names in (None, ("bfloat16",)) and described.kind != "T"


cdef bint append_value(Key* key, value, int depth) except -1:
    cdef long long integer
    cdef double real
    cdef int overflow
    cdef Py_ssize_t size
    cdef const char* text
    if value is None or value is Ellipsis:
        return append(key, c"n" if value is None else c".", key, 0)
    if type(value) is str:
        text = PyUnicode_AsUTF8AndSize(value, &size)
        return append(key, c"#", &size, 2) and append(key, c"s", text, size)
    if type(value) is int or type(value) is bool:
        integer = PyLong_AsLongLongAndOverflow(value, &overflow)
        return not overflow and append(key, c"i" if type(value) is int else c"b", &integer, sizeof(integer))
    if type(value) is float:
        real = value
        return append(key, c"f", &real, sizeof(real))
    if isinstance(value, Default):
        return append(key, c"d", key, 0)
    if depth == MAX_DEPTH:
        return False
    if isinstance(value, (tuple, list)):
        size = len(value)
        if not append(key, c"t" if isinstance(value, tuple) else c"l", &size, 2):
            return False
        for item in value:
            if not append_value(key, item, depth + 1):
                return False
        return True
    if isinstance(value, slice):
        return append(key, c":", key, 0) and append_value(key, (value.start, value.stop, value.step), depth + 1)
    if isinstance(value, cnp.dtype):
        integer = (<cnp.dtype>value).type_num
        if cnp.PyTypeNum_ISFLEXIBLE(integer) or value.kind not in "biufcV" or not is_plain(value):
            return False  # the number does not say it all
        return append(key, c"D", &integer, sizeof(integer))
    if type(value) is cnp.ndarray or isinstance(value, cnp.generic):
        return append_array(key, cnp.PyArray_FROM_OF(value, cnp.NPY_ARRAY_C_CONTIGUOUS))
    return False


cdef bint append_array(Key* key, cnp.ndarray array) noexcept:
    cdef int[3] header = [cnp.PyArray_TYPE(array), cnp.PyArray_ISBYTESWAPPED(array), array.ndim]
    return (
        cnp.PyArray_ISNUMBER(array)
        and append(key, c"a", header, sizeof(header))
        and append(key, c"x", array.shape, array.ndim * sizeof(cnp.npy_intp))
        and append(key, c"=", cnp.PyArray_DATA(array), cnp.PyArray_NBYTES(array))
    )


def options_key(tuple values):
    """Bytes that are equal only for the same values, or None if they are too big or of an unusual type."""
    cdef Key key
    key.size = 0
    for value in values:
        if not append_value(&key, value, 0):
            return None
    return PyBytes_FromStringAndSize(key.data, key.size)


def layout_key(cnp.ndarray x, cnp.ndarray out):
    """Equal only for arrays that one task serves, or None if their dtypes may not be cached."""
    cdef Key key
    cdef cnp.ndarray array
    cdef int type_number
    cdef bint numbers_suffice = True
    key.size = 0
    for array in (x, out):
        if array is not None:
            if not is_builtin_number(array.descr):
                if not is_plain(array.descr):
                    return None
                numbers_suffice = False
            type_number = cnp.PyArray_TYPE(array)  # long equals long long, but a result keeps its own
            append(&key, c"D", &type_number, sizeof(type_number))
            append(&key, array.ndim, array.shape, array.ndim * sizeof(cnp.npy_intp))
            append(&key, c"/", array.strides, array.ndim * sizeof(cnp.npy_intp))
    layout = PyBytes_FromStringAndSize(key.data, key.size)
    return layout if numbers_suffice else (layout, x.descr, None if out is None else out.descr)
