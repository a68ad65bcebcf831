# Turns a pick's run-time description into constants, one branch at a time.

cdef inline void run_picker(
    const Pass* job, char** sources, char** targets, int rows, Picker picker, bint planes, bint near, int taps
) noexcept nogil:
    picker.near = near
    if planes:
        pick_planes(job, sources, targets, rows, picker, taps)
    else:
        pick_groups(job, sources, targets, rows, picker, taps)


cdef inline void choose_taps(
    const Pass* job, char** sources, char** targets, int rows, Picker picker, bint planes
) noexcept nogil:
    cdef Py_ssize_t taps = taps_of(picker, job.blocks)
    cdef int linear = 1 if picker.pairs else 2
    cdef bint near = job.blocks.near and PICK_COST == 1, unroll = not picker.fixed.split
    if taps == linear and (near or picker.pairs):
        run_picker(job, sources, targets, rows, picker, planes, True, linear)
    elif unroll and taps == 2 * linear and near:
        run_picker(job, sources, targets, rows, picker, planes, True, 2 * linear)
    elif unroll and taps == 2 and VECTOR_BYTES < 64:  # narrow windows seldom hold every tap
        run_picker(job, sources, targets, rows, picker, planes, False, 2)
    elif near and not planes:
        run_picker(job, sources, targets, rows, picker, planes, True, 0)
    else:
        run_picker(job, sources, targets, rows, picker, planes, False, 0)


cdef inline void choose_window(
    const Pass* job, char** sources, char** targets, int rows, Kind work, bint pairs, Fixed fixed, bint planes
) noexcept nogil:
    if job.blocks.wide and PICK_COST == 1:
        choose_taps(job, sources, targets, rows, Picker(work, pairs, fixed, True, False, 0), planes)
    else:
        choose_taps(job, sources, targets, rows, Picker(work, pairs, fixed, False, False, 0), planes)


cdef inline void choose_type(
    const Pass* job, char** sources, char** targets, int rows, bint pairs, bint planes
) noexcept nogil:
    cdef Fixed plain = Fixed(False, False, False)
    if not pairs and job.work == F32:
        choose_window(job, sources, targets, rows, F32, False, plain, planes)
    elif not pairs:
        choose_window(job, sources, targets, rows, F64, False, plain, planes)
    elif job.target == U8 and not planes:
        choose_window(job, sources, targets, rows, F32, True, Fixed(False, True, True), planes)
    elif job.blocks.split:
        choose_window(job, sources, targets, rows, F32, True, Fixed(job.source == I8, True, False), planes)
    elif job.source == I8:
        choose_window(job, sources, targets, rows, F32, True, Fixed(True, False, False), planes)
    else:
        choose_window(job, sources, targets, rows, F32, True, plain, planes)


cdef void pick(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    choose_type(job, sources, targets, rows, False, False)


cdef void pick_bytes(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    choose_type(job, sources, targets, rows, True, False)


cdef void plane(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    choose_type(job, sources, targets, rows, False, True)


cdef void plane_bytes(const Pass* job, char** sources, char** targets, int rows) noexcept nogil:
    choose_type(job, sources, targets, rows, True, True)
