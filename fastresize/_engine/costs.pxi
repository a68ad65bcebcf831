# Estimates in processor cycles. They rank kernels, pass orders and tiles, and decide when threads pay.

cdef struct Extent:  # of a pass: `rows` times, `inputs` samples become `outputs`, each a run of elements
    double rows
    double inputs
    double outputs
    double run


cdef inline double inputs_for(const Sampling* s, double outputs, bint sparse) noexcept nogil:
    """An upper bound on the samples that so many consecutive outputs read."""
    return outputs * s.max_taps if sparse else min(ceil((outputs - 1) * s.step) + s.max_taps + 1, <double>s.length)


cdef inline bint skips_samples(const Sampling* s) noexcept nogil:
    return s.action == SAMPLE or s.step > s.max_taps


cdef inline double lanes_for(Kind work) noexcept nogil:
    return kernels.vector_bytes // size_of(work)


cdef inline double block_fill(double lanes, double window, double channels, double pixel_step) noexcept nogil:
    """The lanes that a window of so many elements fills, when pixels are `pixel_step` elements apart."""
    cdef int divisor = <int>max(min(lanes, window), 1.0)
    if window >= channels and (channels <= lanes or (ceil(pixel_step / channels) - 1) * channels + lanes <= window):
        return min(lanes, (floor((window - channels) / max(pixel_step, 0.01)) + 1) * channels)
    while <int>channels % divisor:  # no block can straddle two pixels
        divisor -= 1
    return divisor


cdef inline double convert_cost(double elements, Kind source, Kind target, Kind work) noexcept nogil:
    return 0 if source == target else elements / lanes_for(work) * (1.2 if work == F32 else 3)


cdef inline double pick_window(const Step* step, const Sampling* s, double channels, Kind work) noexcept nogil:
    """The elements of a window among which first taps may lie."""
    if step.shift:
        return (kernels.byte_window << step.wide) - channels * ((s.max_taps - 1) | 1 if step.near else 1)
    return (kernels.lane_window << step.wide) // size_of(work) - channels * (s.max_taps - 1) * step.near


cdef inline double block_count(const Step* step, const Sampling* s, Extent e, Kind work) noexcept nogil:
    return ceil(
        e.outputs * e.run / block_fill(lanes_for(work), pick_window(step, s, e.run, work), e.run, s.step * e.run)
    )


cdef inline double block_cost(const Step* step, const Sampling* s, Kind work) noexcept nogil:
    cdef double picks = ceil(s.widest / 2.0) if step.shift else ceil(s.widest)
    cdef double loads = (1 if step.near else picks) * (2 if step.wide else 1)
    cdef double each = picks * (1.3 if step.wide and kernels.vector_bytes < 64 else 0.65)
    each *= 1.7 if step.shift == PILLOW_SHIFT else 1
    each = max(each, 1.2 * loads) + 0.2 * (each + loads)
    return each * kernels.pick_cost * (2 if step.shift and kernels.pick_cost > 1 else 1)


cdef inline bint can_fuse(const Step* pick, const Sampling* across, const Sampling* down) noexcept nogil:
    return pick.operation == PICK and across.widest <= 4 and down.widest <= 4 and down.line.big == NULL


cdef double plane_cost(
    const Step* step, const Sampling* across, const Sampling* down, Extent e, Kind work
) noexcept nogil:
    """`e` is that of the pick, but with the rows that come out."""
    cdef double taps = 2 if down.widest <= 2 else 4
    return e.rows * (
        block_count(step, across, e, work) * (taps * (block_cost(step, across, work) + 0.6) + 1.2) + 4 * taps + 6
    )


cdef inline double cache_trip(Extent e, Kind work) noexcept nogil:
    """For storing a pass's result in the second-level cache and loading it again."""
    return 2 * e.rows * e.outputs * e.run / lanes_for(work)


cdef double pass_cost(const Step* step, const Sampling* s, Extent e, Kind work) noexcept nogil:
    cdef double lanes = lanes_for(work), pairs = ceil(s.widest / 2.0) * (1.7 if step.shift == PILLOW_SHIFT else 1)
    cdef double vectors, each
    if step.operation == BLEND and step.shift:
        vectors, each = ceil(e.run / kernels.vector_bytes), 2.8 * pairs + 7
    elif step.operation == BLEND:
        vectors, each = ceil(e.run / lanes), s.widest * (0.6 if step.source == work else 0.9) + 0.7
        each += s.widest * (1.5 if e.run < lanes else 0.4 if e.run < 4 * lanes else 0)
    elif step.operation == TRANSPOSE:
        vectors = ceil(e.inputs * e.run / lanes) + ceil(e.outputs * e.run / lanes)
        each = 3 * lanes * vectors + e.outputs * (e.run * (0.8 * s.widest + 0.7) + 4)
        return ceil(e.rows / lanes) * (each + 60)
    else:
        return e.rows * (
            block_count(step, s, e, work) * (block_cost(step, s, work) * (2 if e.rows < 4 else 1) + 1.2) + 3
        )
    return e.rows * (e.outputs * (vectors * each + 6) + 3)


cdef double choose_kernel(Step* step, const Sampling* s, Extent e, const Recipe* recipe, bint in_row) noexcept nogil:
    """Set the step's cheapest operation. The cost includes the conversions that only BLEND does by itself."""
    cdef Step trial = step[0]
    cdef Kind work = recipe.work
    cdef double cost, conversions = 0
    cdef int option
    step.operation, step.wide, step.near = BLEND, False, False
    cdef double best = pass_cost(step, s, e, work)
    if not in_row:
        return best
    if not step.shift:
        conversions = convert_cost(e.rows * e.inputs * e.run, step.source, work, work)
        conversions += convert_cost(e.rows * e.outputs * e.run, work, step.target, work)
    for option in range(5):
        trial.operation, trial.wide, trial.near = PICK if option < 4 else TRANSPOSE, option & 1, option // 2 == 1
        if trial.operation == TRANSPOSE and (step.shift or e.run * s.max_taps > 2**16):
            continue
        if trial.operation == PICK and (recipe.anchored or e.run * s.max_taps > 2**13):
            continue
        if trial.operation == PICK and pick_window(&trial, s, e.run, work) < 1:
            continue
        cost = pass_cost(&trial, s, e, work) + conversions
        if cost < best:
            step[0], best = trial, cost
    return best
