from fastresize._engine.buffers cimport dense_side, is_dense
from fastresize._engine.choices cimport FREE, allows
from fastresize._engine.estimate cimport box_of, step_cycles
from fastresize._engine.memory cimport NO_MEMORY, take
from fastresize._engine.problem cimport (
    MAX_DIMS, Dim, Format, Problem, has_classes, has_validity, is_filtered, is_sampled,
)
from fastresize._engine.recipe cimport Pass
from fastresize._engine.step cimport Box, Owner, Side, Spans, Step
from fastresize._engine.steps.alpha cimport premultiply_owner, unpremultiply_owner
from fastresize._engine.steps.bilinear cimport bilinear_owner, has_wide_pixels, sides_owner
from fastresize._engine.steps.blending cimport blend_owner
from fastresize._engine.steps.choosing cimport argmax_owner, fuse_argmax
from fastresize._engine.steps.converting cimport convert_owner, normalize_owner, offset_owner
from fastresize._engine.steps.masking cimport divide_owner, mark_owner, mask_owner
from fastresize._engine.steps.moving cimport elements_owner, gather_owner, runs_owner, select_owner
from fastresize._engine.steps.fusing cimport fused_owner, is_worth_fusing
from fastresize._engine.steps.halving cimport halve_owner, pair_owner
from fastresize._engine.steps.picking cimport pick_owner
from fastresize._engine.steps.piecewise cimport piecewise_owner
from fastresize._engine.steps.rolling cimport roll_owner
from fastresize._engine.steps.splitting cimport normalizing_split_owner, split_owner
from fastresize._engine.steps.transposing cimport transpose_owner
from fastresize._engine.steps.turning cimport turn_owner
from fastresize._engine.steps.voting cimport vote_owner
from fastresize._engine.steps.weighing cimport may_weigh, weigh_owner
from fastresize._engine.steps.wrapping cimport wrap_owner
from fastresize._kernels.convert cimport converts
from fastresize._kernels.kinds cimport F32, I8, I64, U8, U64, Kind

cdef enum RowStep:  # as Choices.row_step
    BLEND
    PICK
    CONVERT_AND_PICK
    TURN
    FUSED  # a pick, with the next pass inside it
    ROLL
    HALVE  # also with the next pass
    BILINEAR  # the first two passes as one, and a pick if neither is the row's
    ROW_STEPS

cdef enum:
    # At most a move and an offset before the passes and two conversions for each, and after them a conversion,
    # a normalisation, two conversions, an offset and a move. Alpha adds a conversion and its own step to each side,
    # and nodata one step more.
    STEPS_AROUND_PASSES = 15
    STEPS_FOR_PASS = 3
    SEARCHED_CYCLES = 8000  # a shorter job would lose more to trying other chains than it could gain
    FAR_REACH = 1 << 18  # elements under one pixel of the output, from which a row is pulled in portions

cdef struct Chain:  # a schedule in the making
    Schedule* schedule
    const Recipe* recipe
    Side side  # after the steps so far
    bint weighs  # the first pass applies the alpha or the validity
    double cycles
    double extents[MAX_DIMS]  # of the whole job, after those steps


cdef inline Side array_side(Format format, Py_ssize_t pixel, Py_ssize_t channel) noexcept nogil:
    cdef Side side
    side.kind, side.swapped, side.strides.pixel, side.strides.channel = format.kind, format.swapped, pixel, channel
    return side


cdef inline bint is_same_side(Side a, Side b) noexcept nogil:
    return a.swapped == b.swapped and a.strides.pixel == b.strides.pixel and a.strides.channel == b.strides.channel


cdef inline Step new_step(const Chain* chain, const Owner* owner, Side writes) noexcept nogil:
    return Step(owner, chain.schedule.count, -1, NULL, chain.side, writes, 1, Spans(False, False, False, False, 0))


cdef void append(Chain* chain, Step step, Box box) noexcept nogil:
    cdef Schedule* schedule = chain.schedule
    step.index, chain.side = schedule.count, step.writes
    chain.cycles += step_cycles(schedule, step.owner.cost(schedule, &step, box))
    schedule.steps[schedule.count] = step
    schedule.count += 1


cdef void add_move(Chain* chain, Side writes) noexcept nogil:
    cdef const Owner* owners[4]
    cdef Box box = box_of(chain.schedule.problem, -1, chain.extents, 1)
    cdef Step step, best
    cdef double cycles, least = -1
    cdef int i
    owners[0], owners[1], owners[2], owners[3] = runs_owner(), gather_owner(), elements_owner(), transpose_owner()
    for i in range(4):
        step = new_step(chain, owners[i], writes)
        if step.owner.fit(chain.schedule, &step, box):
            cycles = 0 if chain.schedule.choices.move == i else step.owner.cost(chain.schedule, &step, box).cycles
            if least < 0 or cycles < least:
                best, least = step, cycles
    append(chain, best, box)


cdef bint add_split(Chain* chain, const Owner* owner, Side writes) noexcept nogil:
    """No other move is as quick, where this one fits."""
    cdef Step step = new_step(chain, owner, writes)
    cdef Box box = box_of(chain.schedule.problem, -1, chain.extents, 1)
    if chain.schedule.choices.move != FREE or not owner.fit(chain.schedule, &step, box):
        return False
    append(chain, step, box)
    return True


cdef inline bint must_sample(const Chain* chain) noexcept nogil:
    """Only a move can take the samples of a row."""
    return chain.schedule.count == 0 and is_sampled(&chain.schedule.problem.dims[chain.schedule.problem.row])


cdef void make_dense(Chain* chain) noexcept nogil:
    if must_sample(chain) or not is_dense(chain.schedule.problem, chain.side):
        add_move(chain, dense_side(chain.schedule.problem, chain.side.kind))


cdef void add_elementwise(Chain* chain, const Owner* owner, Kind kind) noexcept nogil:
    cdef const Problem* problem = chain.schedule.problem
    make_dense(chain)
    append(chain, new_step(chain, owner, dense_side(problem, kind)), box_of(problem, -1, chain.extents, 1))


cdef void convert_to(Chain* chain, Kind kind) noexcept nogil:
    if chain.side.kind != kind and not converts(chain.side.kind, kind):
        add_elementwise(chain, convert_owner(), chain.recipe.work)
    if chain.side.kind != kind:
        add_elementwise(chain, convert_owner(), kind)


cdef const Owner* owner_of(const Chain* chain, const Pass* each, RowStep how) noexcept nogil:
    if each.in_pieces:
        return piecewise_owner()
    if chain.weighs and each == chain.recipe.passes:
        return weigh_owner()
    if how == BILINEAR and each < chain.recipe.passes + 2:
        return sides_owner() if each == chain.recipe.passes else bilinear_owner()
    if each.dim == chain.schedule.problem.row and how != BLEND:
        if how == TURN or how == ROLL:
            return turn_owner() if how == TURN else roll_owner()
        return pair_owner() if how == HALVE else pick_owner()
    if each == chain.recipe.passes + 1 and (how == FUSED or how == HALVE):
        return fused_owner() if how == FUSED else halve_owner()
    return blend_owner()


cdef bint add_pass(Chain* chain, const Pass* each, RowStep how, Kind wanted) noexcept nogil:
    cdef const Problem* problem = chain.schedule.problem
    cdef Step step = new_step(chain, owner_of(chain, each, how), dense_side(problem, wanted))
    cdef double inputs = chain.extents[each.dim]
    if how == CONVERT_AND_PICK and each.dim == problem.row:
        if is_dense(problem, step.reads) and step.reads.kind == each.source:
            return False
        step.reads = dense_side(problem, each.source)
    step.dim, step.arithmetic, chain.extents[each.dim] = each.dim, each, problem.dims[each.dim].outputs
    cdef Box box = box_of(problem, each.dim, chain.extents, 1)
    if not step.owner.fit(chain.schedule, &step, box):
        return False
    if step.owner.fuses:  # the pick's table lays out what is stored
        chain.schedule.steps[0].writes = step.writes
    chain.extents[each.dim] = inputs
    convert_to(chain, step.reads.kind)
    if is_dense(problem, step.reads):
        make_dense(chain)
    chain.extents[each.dim] = box.outputs
    append(chain, step, box)
    return True


cdef Kind kind_after(const Chain* chain, int index) noexcept nogil:
    """What the result of a pass is to become."""
    cdef const Problem* problem = chain.schedule.problem
    if problem.rounds_between:
        return problem.source.kind
    if index < chain.recipe.count - 1:
        return chain.recipe.passes[index].target
    if problem.means != NULL or problem.has_alpha or problem.planes >= 0:
        return chain.recipe.work
    return U8 if chain.recipe.offset else problem.target.kind


cdef inline Kind first_kind(const Recipe* recipe) noexcept nogil:
    return recipe.passes[0].source if recipe.count else recipe.work


cdef void add_vote(Chain* chain) noexcept nogil:
    cdef const Problem* problem = chain.schedule.problem
    cdef const Dim* row = &problem.dims[problem.row]
    cdef Side writes = dense_side(problem, problem.source.kind)
    cdef int d
    if problem.source.kind == problem.target.kind and problem.source.swapped == problem.target.swapped:
        writes = array_side(problem.target, row.target_stride, row[1].target_stride)
    writes.swapped = problem.source.swapped
    for d in range(problem.rank):
        chain.extents[d] = problem.dims[d].outputs
    append(chain, new_step(chain, vote_owner(), writes), box_of(problem, -1, chain.extents, 1))


cdef void split_validity(Chain* chain) noexcept nogil:
    if chain.side.kind not in (I64, U64):
        convert_to(chain, first_kind(chain.recipe))
    add_elementwise(chain, mask_owner(), first_kind(chain.recipe))


cdef void reduce_planes(Chain* chain) noexcept nogil:
    cdef const Problem* problem = chain.schedule.problem
    cdef bint chooses = has_classes(problem)
    convert_to(chain, chain.recipe.work)
    make_dense(chain)
    cdef Side writes = dense_side(problem, problem.target.kind if chooses else chain.recipe.work)
    cdef Step step = new_step(chain, argmax_owner() if chooses else divide_owner(), writes)
    step.dim, step.arithmetic = problem.planes, &chain.recipe.passes[chain.recipe.count]
    chain.extents[step.dim] = 1
    if chooses:
        fuse_argmax(chain.schedule, &step)
    append(chain, step, box_of(problem, step.dim, chain.extents, 1))


cdef void premultiply(Chain* chain) noexcept nogil:
    cdef Kind kind = first_kind(chain.recipe)
    if chain.schedule.problem.rounds_between:
        kind = U8
    if not (chain.side.kind == U8 and kind == F32):
        convert_to(chain, kind)
    add_elementwise(chain, premultiply_owner(), kind)


cdef void unpremultiply(Chain* chain) noexcept nogil:
    cdef const Problem* problem = chain.schedule.problem
    cdef bint stores = problem.source.kind == problem.target.kind == U8 and problem.means == NULL
    add_elementwise(chain, unpremultiply_owner(), U8 if stores and chain.side.kind == F32 else chain.side.kind)


cdef void start_chain(Chain* chain) noexcept nogil:
    cdef const Problem* problem = chain.schedule.problem
    cdef const Dim* row = &problem.dims[problem.row]
    cdef int d
    chain.schedule.count, chain.cycles = 0, 0
    chain.side = array_side(problem.source, row.source_stride, row[1].source_stride)
    for d in range(problem.rank):
        chain.extents[d] = problem.dims[d].outputs
    for d in range(problem.rank):
        if is_filtered(&problem.dims[d]) or d == problem.planes:
            chain.extents[d] = box_of(problem, d, chain.extents, 1).inputs


cdef inline bint is_linear(const Pass* each) noexcept nogil:
    return each.sampling.widest == 2 and each.sampling.gain == 1


cdef bint may_join(const Chain* chain, RowStep how) noexcept nogil:
    """The first two passes, by what is quick to see: a small job is planned in less time than a failed chain takes."""
    cdef const Pass* first = chain.recipe.passes
    if chain.recipe.count < 2 or not is_linear(first) or not is_linear(first + 1):
        return False
    if how == BILINEAR:
        return has_wide_pixels(chain.schedule.problem, first)
    if how == HALVE:
        return first.dim == chain.schedule.problem.row and first.sampling.step == 2
    return first.dim == chain.schedule.problem.row and is_worth_fusing(chain.schedule, first + 1)


cdef bint build_chain(Chain* chain, RowStep how) noexcept nogil:
    """False if the row's pass cannot be run that way."""
    cdef const Problem* problem = chain.schedule.problem
    cdef const Dim* row = &problem.dims[problem.row]
    cdef const Pass* each
    cdef Side target = array_side(problem.target, row.target_stride, row[1].target_stride)
    cdef int i
    if how in (FUSED, HALVE, BILINEAR) and not may_join(chain, how):
        return False
    start_chain(chain)
    if how in (FUSED, HALVE):
        i = chain.recipe.passes[1].dim
        chain.extents[i] = 2 * problem.dims[i].outputs
    if problem.wraps and not problem.votes:  # in place of the first move
        append(
            chain, new_step(chain, wrap_owner(), dense_side(problem, chain.side.kind)),
            box_of(problem, -1, chain.extents, 1),
        )
    if chain.recipe.offset:
        add_elementwise(chain, offset_owner(), U8)
    chain.weighs = chain.schedule.count == 0 and may_weigh(problem, chain.recipe, chain.side)
    if problem.has_alpha and not (chain.weighs or problem.source.premultiplied):
        premultiply(chain)
    elif has_validity(problem) and not chain.weighs:
        split_validity(chain)
    elif problem.votes:
        add_vote(chain)
    for i in range(chain.recipe.count):
        each = &chain.recipe.passes[i]
        if not add_pass(chain, each, how, kind_after(chain, i)):
            return False
        convert_to(chain, kind_after(chain, i))
    if problem.has_alpha and not problem.target.premultiplied:
        unpremultiply(chain)
    elif problem.planes >= 0:
        reduce_planes(chain)
    if problem.means != NULL:
        if chain.recipe.work == F32 and add_split(chain, normalizing_split_owner(), target):
            return True
        convert_to(chain, chain.recipe.work)
        add_elementwise(chain, normalize_owner(), chain.recipe.work)
    if chain.recipe.offset:
        add_elementwise(chain, offset_owner(), I8)
    convert_to(chain, target.kind)
    if has_validity(problem):
        add_elementwise(chain, mark_owner(), target.kind)
    if problem.wanted_channels < problem.channels:
        append(chain, new_step(chain, select_owner(), target), box_of(problem, -1, chain.extents, 1))
    elif chain.schedule.count == 0 or not is_same_side(chain.side, target):
        if not add_split(chain, split_owner(), target):
            add_move(chain, target)
    return True


cdef bint reaches_far(const Problem* problem, const Recipe* recipe) noexcept nogil:
    """Whether the passes up to the row's would hold too much, were they asked for one pixel's samples at once."""
    cdef double reach = problem.channels
    cdef int i
    for i in range(recipe.count):
        reach *= recipe.passes[i].sampling.max_taps
        if recipe.passes[i].dim == problem.row:
            return recipe.passes[i].in_pieces or reach > FAR_REACH
    return False


cdef void choose_row_step(Chain* chain) noexcept nogil:
    """Build the cheapest chain. They are tried in the order in which they tend to win on small jobs."""
    cdef int how, best = BLEND, built = ROW_STEPS, forced = chain.schedule.choices.row_step
    cdef double least = -1
    cdef const Dim* row = &chain.schedule.problem.dims[chain.schedule.problem.row]
    cdef bint grows = is_filtered(row) and row.sampling.step < 1  # then picks win
    cdef int[8] order = [HALVE, BILINEAR, FUSED, PICK, ROLL, TURN, BLEND, CONVERT_AND_PICK]
    for how in order:
        if allows(forced, how) and (is_filtered(row) or how in (BILINEAR, BLEND)):
            built = how if build_chain(chain, <RowStep>how) else ROW_STEPS
            if built == how and (least < 0 or chain.cycles < least):
                best, least = how, chain.cycles
            if 0 <= least < SEARCHED_CYCLES * (4 if grows and best == PICK else 1):
                break
    if built != best:
        build_chain(chain, <RowStep>best)


cdef int choose_steps(Schedule* schedule, const Recipe* recipe, Arena* arena) noexcept nogil:
    cdef const Problem* problem = schedule.problem
    cdef Chain chain
    schedule.steps = <Step*>take(arena, (STEPS_AROUND_PASSES + STEPS_FOR_PASS * recipe.count) * sizeof(Step))
    if schedule.steps == NULL:
        return NO_MEMORY
    schedule.row_in_portions = reaches_far(problem, recipe)
    chain.schedule, chain.recipe = schedule, recipe
    if schedule.row_in_portions or problem.votes:
        build_chain(&chain, BLEND)
    else:
        choose_row_step(&chain)
    return 0
