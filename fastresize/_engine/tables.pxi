# Where each output samples its axis, and with what weights. Positions are exact fractions.

cpdef enum Filter:
    UNTOUCHED
    NEAREST
    LINEAR
    CUBIC
    LANCZOS3
    LANCZOS4
    AREA  # by the share of each sample that the output covers
    POOL  # equally, every sample that it covers at all
    BOX  # equally, every sample whose centre it covers


cdef struct Position:  # whole + rest / denominator
    int64_t whole
    int64_t rest


cdef struct Sampling:
    Filter filter
    Py_ssize_t length
    Position origin
    Position advance
    int64_t denominator
    PyObject* big_line  # (slope, offset, denominator), when those overflow the fields above
    Py_ssize_t period  # outputs after which the weights repeat, or 0
    Py_ssize_t period_samples
    double unit  # one sample, in the units of a position's rest
    double width  # the filter's stretch in those units: whole numbers keep its zeros exact
    double cubic_a
    bint exclude_outside
    Py_ssize_t radius
    Py_ssize_t max_taps
    double taps  # on average
    double step  # samples from one output to the next


cdef inline double support_of(Filter kind, double stretch) noexcept nogil:
    if kind == AREA or kind == POOL:
        return (stretch + 1) / 2
    return stretch * (
        1 if kind == LINEAR else 2 if kind == CUBIC else 3 if kind == LANCZOS3 else 4 if kind == LANCZOS4 else 0.5
    )


cdef inline double cubic(double d, double a) noexcept nogil:
    if d < 1:
        return (d - 1) * (((a + 2) * d - 1) * d - 1)
    return a * (d - 1) * (d - 2) * (d - 2) if d < 2 else 0


cdef inline double lanczos(double d, double lobes) noexcept nogil:
    if d >= lobes or d == floor(d):
        return d == 0
    return lobes * sin(M_PI * d) * sin(M_PI * d / lobes) / (M_PI * M_PI * d * d)


cdef inline double weigh(const Sampling* s, Filter kind, double distance) noexcept nogil:
    """The weight, before normalisation, of a sample `distance` units after the position."""
    cdef double covered, gap = fabs(distance)
    if kind == LINEAR:
        return max(s.width - gap, 0.0)
    if kind == CUBIC:
        return cubic(gap / s.width, s.cubic_a)
    if kind == BOX:
        return -s.width < 2 * distance <= s.width
    if kind == AREA or kind == POOL:
        covered = max(min((s.width + s.unit) / 2 - gap, s.width, s.unit), 0.0)
        return covered if kind == AREA else <double>(covered > 0)
    return lanczos(gap / s.width, 3 if kind == LANCZOS3 else 4)


cdef inline Position position_of(const Sampling* s, Py_ssize_t output) noexcept nogil:
    # output * rest may overflow, but what is left after an estimate of the quotient does not.
    cdef int64_t carried = <int64_t>(<double>output * s.advance.rest / s.denominator) - 1
    cdef int64_t rest = <int64_t>(<uint64_t>output * s.advance.rest - <uint64_t>carried * s.denominator) + s.origin.rest
    return Position(s.origin.whole + output * s.advance.whole + carried + rest // s.denominator, rest % s.denominator)


@cython.cdivision(False)
cdef int locate_big(
    const Sampling* s, Py_ssize_t start, Py_ssize_t count, Py_ssize_t* wholes, double* rests
) except -1 with gil:
    cdef Py_ssize_t i
    slope, offset, denominator = <tuple>s.big_line
    for i in range(count):
        wholes[i], rest = divmod(slope * (start + i) + offset, denominator)
        rests[i * s.max_taps] = rest / denominator
    return 0


cdef int locate(
    const Sampling* s, Py_ssize_t start, Py_ssize_t count, Py_ssize_t* wholes, double* rests
) except -1 nogil:
    if s.big_line != NULL:
        return locate_big(s, start, count, wholes, rests)
    cdef Position at = position_of(s, start), advance = s.advance
    cdef Py_ssize_t i, pitch = s.max_taps
    cdef int64_t carry, denominator = s.denominator
    for i in range(count):
        wholes[i] = at.whole
        rests[i * pitch] = at.rest
        at.rest += advance.rest
        carry = at.rest >= denominator
        at.rest -= denominator & -carry
        at.whole += advance.whole + carry
    return 0


cdef inline Py_ssize_t clamp(Py_ssize_t index, Py_ssize_t length) noexcept nogil:
    return max(0, min(index, length - 1))


cdef inline void fill_output(
    const Sampling* s, Filter kind, Py_ssize_t radius, Py_ssize_t* first, Py_ssize_t* count, double* weights
) noexcept nogil:
    """Turn a position, in first[0] and weights[0], into taps: folded at the edges, trimmed and normalised."""
    cdef Py_ssize_t k, whole = first[0], low = whole + 1 - radius, taps = 2 * radius, skipped = 0
    cdef double weight, total = 0, rest = weights[0]
    if low >= 0 and low + taps <= s.length:
        for k in range(taps):
            weight = weigh(s, kind, (k + 1 - radius) * s.unit - rest)
            weights[k] = weight
            total += weight
        if weights[0] != 0 and weights[taps - 1] != 0 and total != 0:  # the usual case, with a constant count
            first[0], count[0], total = low, taps, 1 / total
            for k in range(taps):
                weights[k] *= total
            return
    else:
        low = clamp(low, s.length)
        taps = clamp(whole + radius, s.length) + 1 - low
        memset(weights, 0, taps * sizeof(double))
        for k in range(1 - radius, radius + 1):
            if not s.exclude_outside or 0 <= whole + k < s.length:
                weight = weigh(s, kind, k * s.unit - rest)
                weights[clamp(whole + k, s.length) - low] += weight
                total += weight
    if total == 0:  # nothing of the filter is inside
        first[0], count[0], weights[0] = clamp(whole, s.length), 1, 1
        return
    while weights[taps - 1] == 0:
        taps -= 1
    while weights[skipped] == 0:
        skipped += 1
    first[0], count[0] = low + skipped, taps - skipped
    total = 1 / total
    for k in range(taps - skipped):
        weights[k] = weights[k + skipped] * total
    if taps - skipped == 1:
        weights[0] = 1


cdef int fill_taps(
    const Sampling* s, Py_ssize_t start, Py_ssize_t outputs, Py_ssize_t* first, Py_ssize_t* count, double* weights
) except -1 nogil:
    """Fill the tables for a range of outputs. `weights` has max_taps columns."""
    cdef Py_ssize_t i
    cdef Sampling own = s[0]  # a copy that no store can alias
    locate(s, start, outputs, first, weights)
    for i in range(outputs):
        if own.filter <= NEAREST:
            first[i], count[i], weights[i] = clamp(first[i], own.length), 1, 1
        elif own.filter == LINEAR and own.radius == 1:
            fill_output(&own, LINEAR, 1, first + i, count + i, weights + i * own.max_taps)
        elif own.filter == CUBIC and own.radius == 2:
            fill_output(&own, CUBIC, 2, first + i, count + i, weights + i * own.max_taps)
        else:
            fill_output(&own, own.filter, own.radius, first + i, count + i, weights + i * own.max_taps)
    return 0


cdef class Axis:
    """Outputs start to stop of an axis, where output i lies at (slope * i + offset) / denominator.

    NEAREST takes the floor of that. `stretch` is the filter's width in samples, as a fraction.
    """

    cdef Sampling sampling
    cdef tuple big_line
    cdef readonly Py_ssize_t size, start, stop
    cdef Py_ssize_t input_start, input_stop
    cdef bint reverses

    @cython.cdivision(False)
    def __init__(
        self, Py_ssize_t length, Py_ssize_t size, Py_ssize_t start, Py_ssize_t stop, Filter kind=UNTOUCHED,
        tuple line=(1, 0, 1), tuple stretch=(1, 1), double cubic_a=0, bint exclude_outside=False,
    ):
        cdef Sampling* s = &self.sampling
        cdef double support
        self.size, self.start, self.stop, self.input_stop = size, start, stop, -1
        s.filter, s.length, s.cubic_a, s.exclude_outside = kind, length, cubic_a, exclude_outside
        s.advance.whole = s.denominator = s.period = s.period_samples = s.max_taps = 1
        s.origin.whole, s.unit, s.step, s.taps = start, 1, 1, 1
        if kind == UNTOUCHED or start == stop:
            return
        slope, offset, denominator = line
        # Tables always ascend: a descending axis is written from its far end.
        self.reverses = slope < 0
        offset += slope * (stop - 1 if self.reverses else start)
        slope = min(abs(slope), 2 * denominator * <object>length)
        s.step = slope / denominator
        if denominator < 2**60:
            s.origin.whole, s.origin.rest = divmod(offset, denominator)
            s.advance.whole, s.advance.rest = divmod(slope, denominator)
            s.denominator = denominator
            s.unit = s.denominator
            common = gcd(slope, denominator)
            s.period, s.period_samples = (denominator // common, slope // common) if slope < 2**60 else (0, 0)
        else:
            self.big_line = (slope, offset, denominator)
            s.big_line, s.period, denominator = <PyObject*>self.big_line, 0, 1
        if kind != NEAREST:
            s.width = stretch[0] * denominator / stretch[1]
            support = support_of(kind, s.width / s.unit)
            s.radius = <Py_ssize_t>ceil(support)
            s.max_taps = min(2 * s.radius, length)
            s.taps = min(2 * support, <double>length)
            if kind == AREA and s.period == 1 and (2 * s.origin.rest + s.unit - s.width) % (2 * s.unit) == 0:
                s.taps = ceil(s.width / s.unit)  # outputs cover whole samples

    cdef int find_input(self) except -1:
        cdef Py_ssize_t output, first, count, last = self.stop - self.start - 1
        cdef double* weights
        if self.input_stop >= 0:
            return 0
        if self.sampling.filter == UNTOUCHED or last < 0:
            self.input_start, self.input_stop = self.start * (last >= 0), self.stop * (last >= 0)
            return 0
        weights = <double*>reserve(self.sampling.max_taps * sizeof(double))
        cdef Py_ssize_t low = self.sampling.length, high = 0
        try:
            # An output that lands on a sample has one tap, so its neighbour may reach further.
            for output in (0, min(1, last), max(last - 1, 0), last):
                fill_taps(&self.sampling, output, 1, &first, &count, weights)
                low, high = min(low, first), max(high, first + count)
        finally:
            free(weights)
        self.input_start, self.input_stop = low, high
        return 0

    @property
    def resized(self):
        return self.sampling.filter != UNTOUCHED

    @property
    def input_slice(self):
        """The samples that the outputs read."""
        self.find_input()
        return slice(self.input_start, self.input_stop)

    def taps(self):
        """Indices and weights, a row for each output. Short rows repeat their last index with weight zero."""
        cdef Py_ssize_t outputs = self.stop - self.start
        cdef Py_ssize_t[::1] first = np.empty(outputs, np.intp), count = np.empty(outputs, np.intp)
        cdef double[:, ::1] weights = np.zeros((outputs, self.sampling.max_taps))
        if outputs:
            fill_taps(&self.sampling, 0, outputs, &first[0], &count[0], &weights[0, 0])
        counts = np.asarray(count)[:, None]
        tap = np.arange(counts.max(initial=1))
        rows = slice(None, None, -1 if self.reverses else 1)
        indices = np.asarray(first)[:, None] + np.minimum(tap, counts - 1)
        return indices[rows], np.where(tap < counts, np.asarray(weights)[:, :len(tap)], 0)[rows]
