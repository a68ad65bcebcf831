# Where the outputs of an axis lie in its input. Sample j is at position j, and positions never descend.

from cpython.ref cimport PyObject
from libc.stdint cimport int64_t


# ONNX's positions are exact fractions. The other rules repeat a library's floating point, for `like=`.
cdef enum Rule:
    EXACT  # origin + i * advance
    EXACT_BIG  # the same in Python's integers, for a denominator that int64 cannot hold
    RUNNING_SUM  # shift + half * ratio, with ratio added i times: Pillow's nearest
    PRODUCT  # shift + (i + half) * ratio - back
    PRODUCT_FLOAT  # with no shift, and the product rounded to float32: torch's antialias
    FUSED  # (i + half) * ratio - back, rounded once, and split at the floor of its float32: torch
    FUSED_FLOAT  # the same, all in float32
    OVERHANG  # floor(i * ratio), plus the share of the output that lies past that sample: OpenCV's growing area


cdef struct Position:  # whole + rest / denominator
    int64_t whole
    int64_t rest


cdef struct Line:
    Rule rule
    double ratio  # samples from one output to the next
    int64_t denominator  # under 2**60, and 1 unless the rule is EXACT
    Position origin  # EXACT
    Position advance
    PyObject* big  # EXACT_BIG: (slope, offset, denominator), kept alive by whoever made the line
    Py_ssize_t start  # the other rules: the i of output 0
    double shift  # where Pillow's box starts; not negative for a RUNNING_SUM
    double half
    double back
    double inverse  # OVERHANG: outputs for each sample, as OpenCV holds it
    double slack  # bounds how far rounding can move two positions apart


# The line of a library's rule, over `size` outputs of which `start` is numbered 0. It is EXACT if nothing rounds.
cdef Line rounded_line(
    Rule rule, double ratio, double shift, double half, double back, Py_ssize_t size, Py_ssize_t start
) noexcept nogil

# Output start + i lies at wholes[i] + rests[i * pitch] / denominator, with a fraction from 0 to 1.
# `rests` may be NULL. Returns 0, or -1 if a big integer found no memory.
cdef int locate(
    const Line* line, Py_ssize_t start, Py_ssize_t outputs, Py_ssize_t* wholes, double* rests, Py_ssize_t pitch
) noexcept nogil

# A whole number of samples, at most `limit`, no less than the distance between any two outputs `apart` apart.
cdef Py_ssize_t most_distance(const Line* line, Py_ssize_t apart, Py_ssize_t limit) noexcept nogil


cdef inline int64_t common_divisor(int64_t a, int64_t b) noexcept nogil:
    """Of two numbers that are not negative."""
    while b:
        a, b = b, a % b
    return a
