# From an array's axes to a job's dims: sorted by stride, untouched neighbours merged, and ending in a row.

cdef void memory_order(cnp.ndarray x, const cnp.npy_intp* lengths, int* order) noexcept:
    """The axes from outermost to innermost. Those whose stride means nothing keep their place."""
    cdef int slots[MAX_RANK]
    cdef int axis, i, count = 0, rank = x.ndim
    cdef bint ascending = True
    for axis in range(rank):
        order[axis] = axis
        ascending &= x.strides[axis] != 0 and (axis == 0 or llabs(x.strides[axis - 1]) <= llabs(x.strides[axis]))
        if lengths[axis] > 1 and x.strides[axis] != 0:
            slots[count], i = axis, count
            while i > 0 and llabs(x.strides[order[slots[i - 1]]]) < llabs(x.strides[axis]):
                order[slots[i]] = order[slots[i - 1]]
                i -= 1
            order[slots[i]] = axis
            count += 1
    if ascending and count > 1 and order[slots[0]] != slots[0]:
        for axis in range(rank):
            order[axis] = rank - 1 - axis


cdef inline Dim untouched_dim(Py_ssize_t size, Py_ssize_t source_stride, Py_ssize_t target_stride) noexcept nogil:
    cdef Dim dim
    memset(&dim, 0, sizeof(Dim))
    dim.axis = dim.step = -1
    dim.size = dim.whole_size = size
    dim.source_stride, dim.target_stride = source_stride, target_stride
    return dim


cdef int read_axes(
    Schedule* job, Dim* dims, const Sampling* axes, cnp.ndarray x, cnp.ndarray out, cnp.ndarray means
) except -1:
    """Fill one dim for each axis. `x` is the whole input, or just the samples that the axes read."""
    cdef cnp.npy_intp lengths[MAX_RANK]
    cdef int order[MAX_RANK]
    cdef int d, a
    cdef const Sampling* axis
    cdef Py_ssize_t reach
    for a in range(x.ndim):
        lengths[a] = axes[a].length
    memory_order(x, lengths, order)
    job.source_high = cnp.PyArray_ITEMSIZE(x)
    for d in range(x.ndim):
        a = order[d]
        axis = &axes[a]
        dims[d] = untouched_dim(axis.outputs, x.strides[a], out.strides[a])
        dims[d].axis, dims[d].whole_size = a, axis.size
        if axis.action != KEEP:
            dims[d].sampling, dims[d].input_start = axis, axis.input_start
        if means is not None and means.shape[a] > 1:
            dims[d].mean_stride = means.strides[a] // <Py_ssize_t>sizeof(double)
        if x.shape[a] == lengths[a]:
            job.source_offset += axis.input_start * x.strides[a]
        reach = (axis.input_stop - axis.input_start - 1) * x.strides[a]
        job.source_low += min(reach, 0)
        job.source_high += max(reach, 0)
        if axis.reverses:
            reverse_target(job, &dims[d])
    return 0


cdef inline void reverse_target(Schedule* job, Dim* dim) noexcept nogil:
    job.target_offset += (dim.size - 1) * dim.target_stride
    dim.target_stride = -dim.target_stride


cdef void reverse_untouched(Schedule* job, Dim* dim) noexcept nogil:
    cdef Py_ssize_t moved = (dim.size - 1) * dim.source_stride
    reverse_target(job, dim)
    job.source_offset += moved
    job.source_low -= moved
    job.source_high -= moved
    dim.source_stride = -dim.source_stride
    if dim.mean_stride:
        job.means += (dim.size - 1) * dim.mean_stride
        job.scales += (dim.size - 1) * dim.mean_stride
        dim.mean_stride = -dim.mean_stride


cdef inline bint can_merge(const Dim* outer, const Dim* inner) noexcept nogil:
    return (
        outer.sampling == NULL and inner.sampling == NULL
        and outer.source_stride == inner.size * inner.source_stride
        and outer.target_stride == inner.size * inner.target_stride
        and outer.mean_stride == inner.size * inner.mean_stride
    )


cdef int simplify_dims(Schedule* job, Dim* dims, int rank) noexcept nogil:
    cdef int d, kept = 0
    cdef double shrink = <double>job.source.size / job.target.size
    cdef Py_ssize_t size
    for d in range(rank):
        if is_filtered(&dims[d]):
            shrink *= min(dims[d].sampling.step, <double>dims[d].sampling.widest)
    for d in range(rank):
        if dims[d].sampling == NULL and dims[d].size == 1:
            continue
        # Reversed channels are put in order on whichever side is smaller, or has to be rearranged anyway.
        if dims[d].sampling == NULL and dims[d].source_stride < 0 and job.recipe.passes:
            if shrink > 1 or dims[d].target_stride != job.target.size:
                reverse_untouched(job, &dims[d])
        if kept and can_merge(&dims[kept - 1], &dims[d]):
            size = dims[kept - 1].size * dims[d].size
            dims[kept - 1] = dims[d]
            dims[kept - 1].size = size
        else:
            dims[kept] = dims[d]
            kept += 1
    if kept == 0:
        dims[0], kept = untouched_dim(1, job.source.size, job.target.size), 1
    if kept == 1 or dims[kept - 1].sampling != NULL or dims[kept - 1].size > MAX_CHANNELS:
        dims[kept] = untouched_dim(1, job.source.size, job.target.size)
        kept += 1
    return kept
