# Every loop here is free of branches and calls, so that the compiler vectorises it.

from libc.math cimport M_PI, copysign, fabs, fma

cdef enum:
    SINE_TERMS = 11  # of Taylor's series: the next is under 2e-18 on a quarter turn

cdef double[SINE_TERMS] sine_series


cdef void weigh_linear(Profile p, double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        values[k] = max(p.width - fabs(values[k]), 0.0)


cdef void weigh_cubic(Profile p, double* values, Py_ssize_t count) noexcept nogil:
    """In factors, which makes the zeros exact, and times the cube of the width, which saves a division."""
    cdef Py_ssize_t k
    cdef double gap, inner, outer, a = p.cubic_a, width = p.width
    for k in range(count):
        gap = min(fabs(values[k]), 2 * width)
        inner = ((a + 2) * gap - width) * gap - width * width
        outer = a * (gap - 2 * width) * (gap - 2 * width)
        values[k] = (gap - width) * (inner if gap < width else outer)


cdef void weigh_torch_cubic(Profile p, double* values, Py_ssize_t count) noexcept nogil:
    """By Horner's rule with fused products. Those are calls, so it is kept for weights that can be ties."""
    cdef Py_ssize_t k
    cdef double d, a = p.cubic_a
    for k in range(count):
        d = min(fabs(values[k]) / p.width, 2.0)
        if d < 1:
            values[k] = fma(fma(a + 2, d, -(a + 3)) * d, d, 1)
        else:
            values[k] = fma(fma(fma(a, d, -5 * a), d, 8 * a), d, -4 * a)


cdef inline double sine_of_half_turns(double x) noexcept nogil:
    """sin(pi * x) for x from 0 to 4, and exactly 0 at whole numbers."""
    cdef double centred = x - (2.0 if x > 1 else 0.0) - (2.0 if x > 3 else 0.0)
    cdef double folded = min(fabs(centred), 1 - fabs(centred)), square = folded * folded, total = 0
    cdef int term
    for term in range(SINE_TERMS - 1, -1, -1):
        total = total * square + sine_series[term]
    return copysign(total * folded, centred)


cdef inline void weigh_lanczos(Profile p, double* values, Py_ssize_t count, double lobes) noexcept nogil:
    cdef Py_ssize_t k
    cdef double d, gap, weight, per_lobe = 1 / lobes
    for k in range(count):
        gap = fabs(values[k])
        d = max(gap / p.width, 1e-100)  # the weight is flat there, and 0 / 0 is avoided
        weight = sine_of_half_turns(d) * sine_of_half_turns(d * per_lobe) / (d * d)
        values[k] = weight if gap < lobes * p.width else 0.0


cdef void weigh_lanczos3(Profile p, double* values, Py_ssize_t count) noexcept nogil:
    weigh_lanczos(p, values, count, 3)


cdef void weigh_lanczos4(Profile p, double* values, Py_ssize_t count) noexcept nogil:
    weigh_lanczos(p, values, count, 4)


cdef void weigh_area(Profile p, double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t k
    cdef double reach = (p.width + p.unit) / 2, most = min(p.width, p.unit)
    for k in range(count):
        values[k] = max(min(reach - fabs(values[k]), most), 0.0)


cdef void weigh_pool(Profile p, double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        values[k] = 1.0 if fabs(values[k]) < (p.width + p.unit) / 2 else 0.0


cdef void weigh_box(Profile p, double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t k
    cdef double d, inverse = 1 / p.width  # Pillow multiplies, and a division would break ties differently
    for k in range(count):
        d = values[k] * inverse
        values[k] = 1.0 if (d > -0.5) & (d <= 0.5) else 0.0


cdef FilterRow[16] rows
# weigh, support, margin, gain, gain_per_a, dip, rounds_ends, sums_to_one
rows[<int>LINEAR] = FilterRow(weigh_linear, 1, 0, 1, 0, 0.17, False, False)
rows[<int>CUBIC] = FilterRow(weigh_cubic, 2, 0, 1, 0.5, 0.17, False, False)
rows[<int>TORCH_CUBIC] = FilterRow(weigh_torch_cubic, 2, 0, 1, 0.5, 0.17, False, True)
rows[<int>LANCZOS3] = FilterRow(weigh_lanczos3, 3, 0, 1.6, 0, 0.1, False, False)
rows[<int>LANCZOS4] = FilterRow(weigh_lanczos4, 4, 0, 1.8, 0, 0.1, False, False)
rows[<int>AREA] = FilterRow(weigh_area, 0.5, 0.5, 1, 0, 0, False, False)
rows[<int>POOL] = FilterRow(weigh_pool, 0.5, 0.5, 1, 0, 0, False, False)
rows[<int>BOX] = FilterRow(weigh_box, 0.5, 0, 1, 0, 1, True, False)


cdef const FilterRow* filter_row(Filter name) noexcept nogil:
    return &rows[<int>name]


cdef void fill_sine_series() noexcept:
    cdef int term
    sine_series[0] = M_PI
    for term in range(1, SINE_TERMS):
        sine_series[term] = -sine_series[term - 1] * M_PI * M_PI / (2 * term * (2 * term + 1))


fill_sine_series()
