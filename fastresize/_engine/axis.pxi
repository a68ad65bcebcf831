# The Python face of one axis's sampling.

cdef class Axis:
    """Outputs start to stop of an axis, where output i lies at (slope * i + offset) / denominator.

    NEAREST takes the floor of that. `stretch` is the filter's width in samples, as a fraction.
    """

    cdef Sampling sampling
    cdef tuple big_line
    cdef readonly Py_ssize_t size, start, stop

    @cython.cdivision(False)
    def __init__(
        self, Py_ssize_t length, Py_ssize_t size, Py_ssize_t start, Py_ssize_t stop, kind=None,
        tuple line=(1, 0, 1), tuple stretch=(1, 1), double cubic_a=0, bint exclude_outside=False,
    ):
        cdef Sampling* s = &self.sampling
        cdef int status
        self.size, self.start, self.stop = size, start, stop
        keep_axis(s, length, size, start, stop)
        if kind is None or start == stop:
            return
        slope, offset, denominator = line
        ends = offset, offset + slope * (size - 1)
        clearance = max(min(min(ends), (length - 1) * denominator - max(ends)), -denominator) / denominator + 0.5
        s.reverses = slope < 0
        offset += slope * (stop - 1 if s.reverses else start)
        slope = min(abs(slope), denominator * <object>length)
        s.line.ratio = slope / denominator
        if denominator < 2**60:
            s.line.origin.whole, s.line.origin.rest = divmod(offset, denominator)
            s.line.advance.whole, s.line.advance.rest = divmod(slope, denominator)
            s.line.denominator = denominator
        else:
            self.big_line = (slope, offset, denominator)
            s.line.rule, s.line.big, denominator = EXACT_BIG, <PyObject*>self.big_line, 1
        if kind == NEAREST:
            status = sample_axis(s)
        else:
            width = stretch[0] * denominator / stretch[1]
            status = filter_axis(s, kind, width, cubic_a, DROP_OUTSIDE if exclude_outside else REPEAT_EDGE, clearance)
        if status == FILTER_TOO_LONG:
            raise ValueError("sizes or scales ask for a filter over more than 2**40 samples; shrink in two steps")
        if status < 0:
            raise MemoryError

    @property
    def resized(self):
        return self.sampling.action != KEEP

    @property
    def input_slice(self):
        """The samples that the outputs read."""
        return slice(self.sampling.input_start, self.sampling.input_stop)

    def taps(self):
        """Indices and weights, a row for each output. Short rows repeat their last index with weight zero."""
        cdef Py_ssize_t outputs = self.stop - self.start
        cdef Py_ssize_t[::1] first = np.empty(outputs, np.intp), count = np.empty(outputs, np.intp)
        cdef double[:, ::1] weights = np.zeros((outputs, self.sampling.max_taps))
        if outputs and fill_taps(&self.sampling, 0, outputs, &first[0], &count[0], &weights[0, 0]) < 0:
            raise MemoryError
        counts = np.asarray(count)[:, None]
        tap = np.arange(counts.max(initial=1))
        rows = slice(None, None, -1 if self.sampling.reverses else 1)
        indices = np.asarray(first)[:, None] + np.minimum(tap, counts - 1)
        return indices[rows], np.where(tap < counts, np.asarray(weights)[:, :len(tap)], 0)[rows]
