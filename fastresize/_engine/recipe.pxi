# The arithmetic of a job. It looks at whole axes only, so that a window has the bits of the whole result.

cdef enum:
    FLOAT32_TAPS = 400  # more taps than this, over all passes, round too often for the float32 bound


cdef bint needs_float64(const Dim* dims, int rank, Kind source, Kind target) noexcept nogil:
    cdef double roundings = 0
    cdef int d, passes = 0
    cdef const Sampling* s
    for d in range(rank):
        s = dims[d].sampling
        if is_filtered(&dims[d]):
            passes += 1
            # Equal weights round the same way each time, so their errors add up instead of cancelling.
            roundings += s.widest * (6 if s.filter.support < 1 else 1)
            if s.gain > 2:
                return True
    cdef Kind widest = max(source, target)
    return widest > F32 or passes > 4 or roundings > FLOAT32_TAPS * (16 if widest <= I8 else 1)


cdef int fixed_point_shift(const Sampling* s, int passes, Kind target) noexcept nogil:
    """The fraction bits at which weights fill an int16, or 0 if their rounding could cost 1/8 of a level."""
    cdef int shift = max(14, min(PILLOW_SHIFT, 15 + <int>floor(log2(0.8 * s.profile.width / s.profile.unit))))
    cdef double later_gain = (1.0 if s.gain == 1 else 1.7) ** (passes - 1)
    if target > I8:  # a fraction is kept, so the weights need the precision of float32
        return PILLOW_SHIFT if passes <= 3 and s.widest <= 12 else 0
    return shift if passes <= 3 and ceil(s.widest) * 127.5 * later_gain <= 0.12 * (1 << shift) else 0


cdef double order_cost(
    const Dim* dims, int rank, const int* order, int innermost, Recipe* recipe, Kind source, Kind target
) noexcept nogil:
    cdef double extents[MAX_RANK]
    cdef double cost, total = 0
    cdef const Sampling* s
    cdef int d, i
    cdef Extent e, across
    cdef Step step, pick
    for d in range(rank):
        extents[d] = dims[d].whole_size
        if is_filtered(&dims[d]):
            extents[d] = inputs_for(dims[d].sampling, extents[d], d != innermost and skips_samples(dims[d].sampling))
    for i in range(recipe.passes):
        e = extent_of(extents, rank, order[i], dims[order[i]].whole_size)
        step.source = source if i == 0 else recipe.work
        step.shift = recipe.shift if i == 0 else 0
        step.target = target if i == recipe.passes - 1 and not step.shift else recipe.work
        cost = choose_kernel(&step, dims[order[i]].sampling, e, recipe, order[i] == innermost and e.run <= MAX_CHANNELS)
        if i < recipe.passes - 1 or step.target != target:
            cost += cache_trip(e, recipe.work)
        for d in range(i + 1, recipe.passes):  # tiles overlap along the outer axes that are still to come
            s = dims[order[d]].sampling
            if order[d] != innermost and dims[order[d]].whole_size > 64:
                cost *= 1 + max(s.widest - s.step, 0.0) / (24 * max(s.step, 1.0))
        total += cost
        if i == 0:
            pick, across = step, e
        elif i == 1 and (pick.shift or source == recipe.work) and can_fuse(
            &pick, dims[order[0]].sampling, dims[order[1]].sampling
        ):
            across.rows *= e.outputs / e.inputs
            cost = plane_cost(&pick, dims[order[0]].sampling, dims[order[1]].sampling, across, recipe.work)
            total = min(total, cost + cache_trip(e, recipe.work) * (recipe.passes > 2))
        extents[order[i]] = e.outputs
    return total


cdef inline Extent extent_of(const double* extents, int rank, int dim, double outputs) noexcept nogil:
    cdef Extent e = Extent(1, extents[dim], outputs, 1)
    cdef int d
    for d in range(dim):
        e.rows *= extents[d]
    for d in range(dim + 1, rank):
        e.run *= extents[d]
    return e


cdef void choose_order(Recipe* recipe, const Dim* dims, int rank, Kind source, Kind target) noexcept nogil:
    """Outer axes go from the most shrunk to the most grown, and the innermost wherever it costs least."""
    cdef int order[MAX_RANK]
    cdef int d, i, place, fixed, innermost = -1, best_shift = 0
    cdef double cost, best = -1
    for d in range(rank - 1, -1, -1):
        if not is_filtered(&dims[d]):
            continue
        i = recipe.passes
        while i > 1 and dims[order[i - 1]].sampling.step < dims[d].sampling.step:
            order[i] = order[i - 1]
            i -= 1
        order[i] = d
        recipe.passes += 1
        innermost = order[0]
    for place in range(recipe.passes):
        if place:
            order[place - 1], order[place] = order[place], order[place - 1]
        for fixed in range(2 if source <= I8 and recipe.work == F32 else 1):
            recipe.shift = fixed_point_shift(dims[order[0]].sampling, recipe.passes, target) if fixed else 0
            cost = order_cost(dims, rank, order, innermost, recipe, source, target)
            if best < 0 or cost < best:
                best, best_shift = cost, recipe.shift
                for i in range(recipe.passes):
                    recipe.axes[i] = dims[order[i]].axis
    recipe.shift = best_shift


cdef int choose_recipe(Schedule* job, const Dim* dims, int rank, bint rounds_between) except -1:
    cdef Recipe* recipe = &job.recipe
    cdef int d
    if rounds_between and job.source.kind == U8:
        recipe.work, recipe.like_pillow, recipe.shift = F32, True, PILLOW_SHIFT
        for d in range(rank):
            if is_filtered(&dims[d]):
                recipe.axes[dims[d].sampling.turn] = dims[d].axis
                recipe.passes += 1
        return 0
    recipe.work = F64 if needs_float64(dims, rank, job.source.kind, job.target.kind) else F32
    recipe.anchored = job.source.kind == U64 or job.source.kind == I64
    # Normalising may magnify the error of fixed-point weights.
    choose_order(recipe, dims, rank, job.source.kind, job.target.kind if job.means == NULL else recipe.work)
    return 0
