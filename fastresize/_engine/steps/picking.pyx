from libc.stdint cimport int32_t

from fastresize._engine.blocks cimport (
    FARTHEST_TAP, ROW_GROUP, Lanes, Terms, cost_of_picks, cut_blocks, estimate_fill, make_lanes, needs_of_picks,
    run_picks,
)
from fastresize._engine.buffers cimport dense_side
from fastresize._engine.choices cimport FREE, PLUCKS, SLIDES, SPANS, allows
from fastresize._engine.flow cimport pull
from fastresize._engine.memory cimport NO_MEMORY, Arena, take
from fastresize._engine.recipe cimport ANCHORING, Pass
from fastresize._engine.sampling cimport inner_peak, most_samples
from fastresize._engine.step cimport Box, Cost, Needs, Schedule, Segment, Side, Spans
from fastresize._engine.steps.blending cimport has_byte_weights, shift_of
from fastresize._engine.steps.plucking cimport cost_of_plucks, may_pluck, tabulate_plucks
from fastresize._engine.steps.sliding cimport cost_of_slides, may_slide, needs_of_slides, tabulate_slides
from fastresize._engine.taps cimport Taps, find_forms, write_terms
from fastresize._kernels.kinds cimport BF16, F32, I8, I16, I32, U8, U16, WORD, Kind, size_of
from fastresize._kernels.pick cimport DOUBLES, INTEGERS, LOOSE_SINGLES, PAIRS, SINGLES, Blocks, Lane
from fastresize._kernels.weights cimport BYTE_TAPS, FLOATS, Form, count_terms

cdef enum:
    MOST_TAPS = 256  # beyond this its table, with a weight for every lane, is far too large to pay


cdef inline bint is_aligned(Side side) noexcept nogil:
    return not side.swapped and (side.strides.pixel | side.strides.channel) & 3 == 0


cdef bint reads_as_it_lies(const Pass* each, Side side) noexcept nogil:
    if not 0 < side.strides.pixel <= FARTHEST_TAP // MOST_TAPS or not -64 <= side.strides.channel <= 64:
        return False
    if each.work == F32:
        return side.kind in (U8, I8, U16, I16, BF16, F32)
    return side.kind == each.source and (each.work == I32 or is_aligned(side))


cdef Lane lane_of(const Step* step) noexcept nogil:
    if step.arithmetic.work != F32:
        return PAIRS if step.arithmetic.work == I32 else DOUBLES
    if step.reads.kind == F32 or step.reads.kind == BF16:
        return SINGLES if step.reads.kind == F32 and is_aligned(step.reads) else LOOSE_SINGLES
    return INTEGERS


cdef inline int spare_bytes(Kind kind) noexcept nogil:
    """Below an element in its lane: bfloat16 is the top of a float32, and a signed integer needs its sign on top."""
    return 4 - size_of(kind) if kind in (I8, I16, BF16) else 0


cdef inline int rounds_for(const Step* step, Py_ssize_t taps) noexcept nogil:
    return <int>((taps + 1) >> 1 if step.arithmetic.work == I32 else taps)


cdef inline int tap_bytes(const Step* step) noexcept nogil:
    return <int>step.reads.strides.pixel * (2 if step.arithmetic.work == I32 else 1)


cdef Lanes lanes_for(const Step* step, Py_ssize_t taps) noexcept nogil:
    cdef Side side = step.reads
    cdef Lanes lanes
    if step.arithmetic.work == I32:
        lanes = make_lanes(2 if step.spans.byte_weights else 4, size_of(side.kind), False, 0, side.strides.pixel)
    else:
        lanes = make_lanes(size_of(step.arithmetic.work), size_of(side.kind), side.swapped, spare_bytes(side.kind), 0)
    lanes.reach += (rounds_for(step, taps) - 1 if step.spans.near else <int>step.spans.paired) * tap_bytes(step)
    return lanes


cdef Cost cost(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef const Pass* each = step.arithmetic
    cdef double rounds = rounds_for(step, each.sampling.widest), terms = rounds
    cdef int parts = 2 if each.work == I32 and not step.spans.byte_weights else 1
    cdef int width = 2 if step.spans.byte_weights else size_of(each.work)
    if step.spans.byte_weights or parts == 2 and inner_peak(each.sampling) * (1 << each.bits) > 32767:
        terms *= 2
    cdef double shuffles = rounds * (2 if lane_of(step) == INTEGERS else 1)
    cdef double loads = 1 if step.spans.near else rounds / (1 + step.spans.paired)
    return cost_of_picks(schedule.machine, step, box, width, parts, loads, shuffles, terms)


cdef inline bint picks_bytes(const Schedule* schedule, const Step* step) noexcept nogil:
    """One form must serve all of a pick's outputs."""
    return has_byte_weights(schedule, step) and step.arithmetic.sampling.widest <= BYTE_TAPS


cdef bint may_use(const Schedule* schedule, const Step* step, Spans spans) noexcept nogil:
    cdef int rounds = rounds_for(step, step.arithmetic.sampling.widest)
    cdef bint unrolled = rounds == 2 or rounds == 4 and step.arithmetic.work != I32
    return (
        (not spans.wide or schedule.machine.wide_sums) and allows(schedule.choices.wide, spans.wide)
        and (not spans.near or rounds > 1 and (unrolled or schedule.machine.wide_sums))
        and (not spans.paired or rounds == 4 and unrolled and not schedule.machine.wide_sums)
        and allows(schedule.choices.near, spans.near + 2 * spans.paired)
        and (not spans.byte_weights or picks_bytes(schedule, step))
        and (spans.byte_weights or schedule.choices.byte_weights != 1 or not picks_bytes(schedule, step))
    )


cdef inline int lanes_in_group(const Schedule* schedule, const Step* step) noexcept nogil:
    return schedule.machine.vector_bytes // schedule.machine.groups // size_of(step.arithmetic.work)


cdef inline bint is_unbeatable(const Schedule* schedule, const Step* step) noexcept nogil:
    """One narrow span fills the group for every tap, in the quickest form, and the machine has a true shuffle."""
    return (
        step.spans.near and not step.spans.wide and schedule.choices.loads <= SPANS
        and step.spans.fill == lanes_in_group(schedule, step) << step.spans.byte_weights
        and step.spans.byte_weights == picks_bytes(schedule, step) and schedule.machine.wide_copies
    )


cdef double try_loads(const Schedule* schedule, Step* step, Box box, const Owner* owner, double least) noexcept nogil:
    """Hand the step to another owner, unless it now takes `least` cycles and that is less. Returns its cycles."""
    cdef Step other = step[0]
    other.owner, other.spans = owner, Spans(False, False, False, False, lanes_in_group(schedule, step))
    cdef double cycles = owner.cost(schedule, &other, box).cycles
    if step.spans.fill and schedule.choices.loads == FREE and cycles >= least:
        return least
    step[0] = other
    return cycles


cdef bint fit(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    cdef const Pass* each = step.arithmetic
    cdef Spans best = Spans(False, False, False, False, 0)
    cdef double cycles, least = 0
    cdef int variant
    if each.arithmetic == ANCHORING or each.sampling.max_taps > MOST_TAPS:
        return False
    if not reads_as_it_lies(each, step.reads):
        step.reads = dense_side(schedule.problem, step.reads.kind)
    if not reads_as_it_lies(each, step.reads):
        step.reads = dense_side(schedule.problem, each.source)
    step.writes = dense_side(schedule.problem, U8 if each.source == WORD and step.writes.kind == U8 else each.target)
    step.row_group = ROW_GROUP
    for variant in range(12):
        step.spans = Spans(variant & 1, variant >> 2 == 0, variant >> 2 == 2, not variant >> 1 & 1, 0)
        if may_use(schedule, step, step.spans):
            step.spans.fill = estimate_fill(
                schedule.machine, step, lanes_for(step, each.sampling.widest), <int>schedule.problem.channels,
                each.sampling.step,
            )
        if is_unbeatable(schedule, step):
            return True
        if step.spans.fill:
            cycles = cost(schedule, step, box).cycles
            if not best.fill or cycles < least:
                best, least = step.spans, cycles
    step.spans = best
    if may_pluck(schedule, step) and allows(schedule.choices.loads, PLUCKS):
        least = try_loads(schedule, step, box, &plucking, least)
    if may_slide(schedule, step) and allows(schedule.choices.loads, SLIDES):
        try_loads(schedule, step, box, &sliding, least)
    return step.spans.fill > 0


cdef Needs needs(const Schedule* schedule, const Step* step, const Py_ssize_t* extents) noexcept nogil:
    cdef Py_ssize_t held = most_samples(step.arithmetic.sampling, extents[step.dim])
    return needs_of_picks(schedule, step, held + step.arithmetic.sampling.max_taps + 1)


cdef void widen_lone_taps(const Taps* taps) noexcept nogil:
    """An output that lands on a sample starts later than its neighbours, which would cost every group a lane."""
    cdef double* weights
    cdef Py_ssize_t i
    for i in range(taps.outputs):
        if taps.count[i] == 1 and taps.first[i] > 0:
            weights = taps.weights + i * taps.columns
            weights[0], weights[1] = 0, weights[0]
            taps.first[i], taps.count[i] = taps.first[i] - 1, 2


cdef int tabulate(
    const Schedule* schedule, const Step* step, Segment* segment, const Taps* taps, Arena* kept, Arena* temporary
) noexcept nogil:
    cdef Form form = FLOATS  # the kernel skips zeros by itself
    if step.arithmetic.work == I32:
        form = find_forms(step.arithmetic, taps, step.spans.byte_weights, NULL)
    # A fused blend counts on two taps, and paired spans on four.
    cdef Py_ssize_t most = max(taps.most, 4 if step.spans.paired else min(step.arithmetic.sampling.widest, 2))
    cdef int channel, channels = <int>schedule.problem.channels, count = <int>count_terms(form, most)
    cdef Py_ssize_t i, pitch = count * size_of(step.arithmetic.work)
    cdef Py_ssize_t pixel_stride = step.reads.strides.pixel, channel_stride = step.reads.strides.channel
    cdef Blocks* blocks = <Blocks*>take(kept, sizeof(Blocks))
    cdef int32_t* sources = <int32_t*>take(temporary, taps.outputs * channels * sizeof(int32_t))
    cdef char* terms = <char*>take(temporary, taps.outputs * pitch)
    cdef double scale = 1.0 / (1 << 8 * spare_bytes(step.reads.kind)) if lane_of(step) == INTEGERS else 1
    if blocks == NULL or sources == NULL or terms == NULL:
        return NO_MEMORY
    if step.spans.paired:  # the only kernel that masks its first tap
        widen_lone_taps(taps)
    write_terms(taps, 0, taps.outputs, form, step.arithmetic.work, scale, most, terms, pitch)
    for channel in range(channels):
        for i in range(taps.outputs):
            sources[i * channels + channel] = <int32_t>(taps.first[i] * pixel_stride + channel * channel_stride)
    blocks.lane, blocks.form, blocks.wide, blocks.near = lane_of(step), form, step.spans.wide, step.spans.near
    blocks.paired = step.spans.paired
    blocks.rounds, blocks.tap_bytes, segment.pass_blocks = rounds_for(step, most), tap_bytes(step), blocks
    return cut_blocks(
        blocks, schedule.machine, sources, taps.outputs * channels, lanes_for(step, most),
        Terms(terms, count, channels), size_of(step.writes.kind), kept,
    )


cdef Pick describe_pick(const Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef const Segment* segment = tile.segments[step.dim]
    cdef Pick pick
    pick.blocks, pick.outputs = segment.pass_blocks[0], NULL
    pick.writable = max(target.row_room, segment.outputs * step.writes.strides.pixel)
    pick.target, pick.shift, pick.from_words = step.writes.kind, shift_of(step), step.reads.kind == WORD
    return pick


cdef int run(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef Pick pick = describe_pick(tile, step, target)
    cdef View source
    return pull(tile, step, &source) or run_picks(tile, step, &pick, source, target[0], 0)


cdef Owner owner = Owner(b"pick", False, fit, cost, needs, tabulate, run)
cdef Owner plucking = Owner(b"pluck", False, NULL, cost_of_plucks, needs, tabulate_plucks, run)
cdef Owner sliding = Owner(b"slide", False, NULL, cost_of_slides, needs_of_slides, tabulate_slides, run)


cdef const Owner* pick_owner() noexcept nogil:
    return &owner


cdef bint is_pick(const Step* step) noexcept nogil:
    return step.owner.run == run
