# The NORMALIZE step: lines the means and scales up with each row.

cdef void fill_pattern(const Tile* tile, const double* values, char* pattern, Py_ssize_t period) noexcept nogil:
    """Repeat a row's means or scales for one period and one vector more."""
    cdef const Dim* row = &tile.job.dims[tile.job.rank - 2]
    cdef Py_ssize_t i, pixel = 0, channel = 0, channels = row[1].size
    cdef double value
    for i in range(period + <Py_ssize_t>lanes_for(tile.job.recipe.work)):
        value = values[pixel * row.mean_stride + channel * row[1].mean_stride]
        if tile.job.recipe.work == F32:
            (<float*>pattern)[i] = <float>value
        else:
            (<double*>pattern)[i] = value
        channel += 1
        if channel == channels:
            pixel, channel = pixel + 1 if (pixel + 1) * channels < period else 0, 0


cdef void normalize_rows(
    Tile* tile, int d, const View* source, const View* target,
    char* source_row, char* target_row, Py_ssize_t mean, bint first,
) noexcept nogil:
    cdef const Schedule* job = tile.job
    cdef const Py_ssize_t* samples = tile.segments[d].samples if first else NULL
    cdef Py_ssize_t i
    if d < job.rank - 2:
        for i in range(tile.extents[d]):
            normalize_rows(
                tile, d + 1, source, target, source_row + (samples[i] if samples != NULL else i) * source.strides[d],
                target_row + i * target.strides[d], mean + i * job.dims[d].mean_stride, first,
            )
        return
    cdef Py_ssize_t count = tile.extents[d] * tile.extents[d + 1]
    cdef Py_ssize_t period = count if job.dims[d].mean_stride else tile.extents[d + 1]
    cdef char* scales = tile.temp + job.temp_bytes // 2
    if tile.pattern_of != job.means + mean:
        tile.pattern_of = job.means + mean
        fill_pattern(tile, job.means + mean, tile.temp, period)
        fill_pattern(tile, job.scales + mean, scales, period)
    kernels.normalize(job.recipe.work, source_row, target_row, count, tile.temp, scales, period)
