"""Views the memory behind an export through Arrow's C data interface, without any Arrow library."""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int64_t

cnp.import_array()

cdef struct ArrowArray:  # its leading fields, which that interface fixes for good
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    char** buffers  # the validity bits, and then the values
    ArrowArray** children


def view_values(capsule, cnp.dtype dtype not None):
    """The values of an array of `dtype`, or of fixed-size lists of it: flat, read-only, and owning the capsule."""
    cdef const ArrowArray* array = <ArrowArray*>PyCapsule_GetPointer(capsule, "arrow_array")
    if array.n_children == 1 and array.offset == 0:
        array = array.children[0]
    if array.n_children or array.offset or array.null_count or array.n_buffers != 2 or array.buffers[1] == NULL:
        raise ValueError("the Arrow array is not one plain run of values")
    cdef cnp.npy_intp size = array.length * dtype.itemsize
    cdef cnp.ndarray values = cnp.PyArray_SimpleNewFromData(1, &size, cnp.NPY_UINT8, array.buffers[1])
    cnp.PyArray_CLEARFLAGS(values, cnp.NPY_ARRAY_WRITEABLE)
    cnp.set_array_base(values, capsule)
    return values.view(dtype)
