from libc.math cimport ceil
from libc.string cimport memset

from fastresize._engine.buffers cimport dense_side
from fastresize._engine.choices cimport allows
from fastresize._engine.flow cimport merge_run, next_rows, open_input, pull_samples, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.memory cimport DOES_NOT_FIT, LINE_BYTES, NO_MEMORY, take
from fastresize._engine.recipe cimport EXACT_SUM, FLOATING, LIBRARY_FLOATS, ROUNDED_PRODUCTS
from fastresize._engine.sampling cimport Sampling, inner_peak
from fastresize._engine.step cimport Frame, Needs, Portion
from fastresize._engine.taps cimport find_forms, write_terms
from fastresize._engine.traffic cimport LEAD_BYTES, prefetches_source, prefetches_target, rows_ahead, streams_rows
from fastresize._kernels.blend cimport MOST_SIBLINGS, STACKED_ROWS, STACKED_VECTORS
from fastresize._kernels.blend_floats cimport blend_floats, blends_floats, stacks
from fastresize._kernels.blend_integers cimport blend_integers
from fastresize._kernels.kinds cimport F16, I32, U8, WORD, WORD_BITS, Kind, is_float, size_of
from fastresize._kernels.rows cimport source_row
from fastresize._kernels.weights cimport BYTE_TAPS, BYTE_WEIGHT_BITS


cdef bint has_byte_weights(const Schedule* schedule, const Step* step) noexcept nogil:
    cdef const Pass* each = step.arithmetic
    return (
        each.arithmetic == EXACT_SUM and each.bits == BYTE_WEIGHT_BITS and allows(schedule.choices.byte_weights, True)
    )


cdef int shift_of(const Step* step) noexcept nogil:
    return step.arithmetic.bits - (WORD_BITS if step.arithmetic.source == U8 and step.arithmetic.target == WORD else 0)


cdef inline bint is_stacked(const Schedule* schedule, const Step* step) noexcept nogil:
    return (
        step.dim == schedule.problem.row and stacks(step.reads.kind, step.arithmetic.work, step.writes.kind)
        and step.reads.strides.pixel <= STACKED_VECTORS * schedule.machine.vector_bytes
    )


cdef bint fit_blend(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    """Fold the conversions on either side into the blend, where a kernel can."""
    cdef const Pass* each = step.arithmetic
    cdef Kind source = each.source, target = each.target, given = schedule.problem.source.kind
    cdef bint is_tame = not is_float(given) or step.writes.kind in (F16, given)
    if each.arithmetic in (FLOATING, LIBRARY_FLOATS) and blends_floats(step.reads.kind, each.work, target):
        source = step.reads.kind
    if each.work == I32:
        target = U8 if source == WORD and step.writes.kind == U8 else target
    elif blends_floats(source, each.work, step.writes.kind) and is_tame:
        target = step.writes.kind
    step.reads, step.writes = dense_side(schedule.problem, source), dense_side(schedule.problem, target)
    step.row_group = most_siblings(each) if step.dim < schedule.problem.row else 1
    if is_stacked(schedule, step):
        step.row_group = STACKED_ROWS
    return True


cdef double vector_cycles(const Schedule* schedule, const Step* step) noexcept nogil:
    cdef const Costs* costs = &schedule.machine.costs
    cdef const Pass* each = step.arithmetic
    cdef double taps = each.sampling.widest, pairs = (each.sampling.widest + 1) // 2
    if each.work != I32:
        return taps * (costs.float_tap + costs.widened_tap * (step.reads.kind != each.work)) + (
            costs.float_store if step.writes.kind == each.work else costs.narrow_store
        )
    if each.arithmetic == ROUNDED_PRODUCTS:
        return taps * costs.product_tap + costs.integer_store
    if has_byte_weights(schedule, step):
        return 4 * pairs * costs.byte_pair + costs.integer_store
    pairs *= 1.6 if inner_peak(each.sampling) * (1 << each.bits) > 32767 else 1
    return (2 * pairs * costs.word_pair + costs.integer_store) * (2 if each.source == U8 else 1)


cdef inline int most_siblings(const Pass* each) noexcept nogil:
    """Of a long filter in floats; otherwise 1."""
    cdef const Sampling* s = each.sampling
    if each.work == I32 or s.widest <= HELD_TAPS:
        return 1
    return MOST_SIBLINGS if s.widest > 3 * s.step + 1 and suits_four(s.widest) else 2 if s.widest > s.step + 1 else 1


cdef inline double outputs_per_load(const Pass* each) noexcept nogil:
    cdef int siblings = most_siblings(each)
    return siblings * each.sampling.widest / (each.sampling.widest + (siblings - 1) * each.sampling.step)


cdef Cost cost_of_blend(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef const Costs* costs = &schedule.machine.costs
    cdef const Pass* each = step.arithmetic
    cdef double lanes = schedule.machine.vector_bytes // size_of(each.source), taps = each.sampling.widest
    cdef double vectors = ceil(box.run / lanes), rows = box.rows * box.inner / box.run
    cdef double line = vectors * vector_cycles(schedule, step) + costs.output + costs.part * (box.run < lanes)
    cdef double sharing = outputs_per_load(each) if box.run >= lanes else 1
    if is_stacked(schedule, step) and box.rows >= STACKED_ROWS * box.calls:
        line = vectors * vector_cycles(schedule, step)
        line += (vectors * taps * costs.looped_tap + costs.output) / STACKED_ROWS
    elif taps > 4 or box.run < lanes:
        line += ceil(vectors / 4) * taps * costs.looped_tap / sharing
        if each.work != I32 and taps > 16:  # each sum waits for its last tap, and outputs no longer overlap
            line = max(line, taps * 6 * costs.float_tap * min(vectors, 2.0) / sharing)
    cdef double table_bytes = box.outputs * (sizeof(Output) + taps * size_of(each.work))
    return Cost(rows * (box.outputs * line + costs.row), table_bytes if step.dim == schedule.problem.row else 0)


cdef Needs needs(const Schedule* schedule, const Step* step, const Py_ssize_t* extents) noexcept nogil:
    return Needs(2 * LINE_BYTES, 0)  # lets a short run be loaded whole


cdef int tabulate_blend(
    const Schedule* schedule, const Step* step, Segment* segment, const Taps* taps, Arena* kept, Arena* temporary
) noexcept nogil:
    cdef const Pass* each = step.arithmetic
    cdef bint byte_weights = has_byte_weights(schedule, step)
    # Byte forms may be read as four taps, and a pair of words may take two terms.
    cdef Py_ssize_t i, start = 0, pitch = size_of(each.work) * max((taps.most + 1) & -2, BYTE_TAPS * byte_weights)
    cdef unsigned char* forms = <unsigned char*>take(temporary, taps.outputs)
    cdef const Output* following
    cdef Output* outputs = <Output*>take(kept, taps.outputs * sizeof(Output))
    cdef char* weights = <char*>take(kept, taps.outputs * pitch)
    if outputs == NULL or weights == NULL or forms == NULL:
        return NO_MEMORY
    find_forms(each, taps, byte_weights, forms)
    for i in range(taps.outputs - 1, -1, -1):
        following = outputs + i + 1 if i + 1 < taps.outputs else NULL
        outputs[i] = describe_output(each, taps.first[i], taps.count[i], <Form>forms[i], following)
    if each.work == I32:
        memset(weights, 0, taps.outputs * pitch)
    for i in range(1, taps.outputs + 1):
        if i == taps.outputs or outputs[i].form != outputs[start].form:
            write_terms(taps, start, i, <Form>outputs[start].form, each.work, 1, 0, weights, pitch)
            start = i
    segment.taps, segment.weights, segment.weight_pitch = outputs, weights, pitch
    return 0


cdef Blend describe_blend(const Step* step, const Segment* segment, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    cdef Blend blend
    blend.outputs, blend.count = segment.taps + first, count
    blend.weights, blend.weight_pitch = segment.weights + first * segment.weight_pitch, segment.weight_pitch
    blend.origin = blend.ring = blend.source_ahead = blend.target_ahead = 0
    blend.swept, blend.streams = 0, False
    blend.source, blend.work, blend.target = step.reads.kind, step.arithmetic.work, step.writes.kind
    blend.shift = shift_of(step)
    return blend


cdef void call_blend(const Blend* blend) noexcept nogil:
    if blend.work == I32:
        blend_integers(blend)
    else:
        blend_floats(blend)


cdef inline bint is_one_stream(const Sampling* s, const Blend* blend) noexcept nogil:
    """Whether the blend reads nearly every byte of a stretch of memory."""
    return s.step <= s.widest and 0 < 2 * blend.source_step <= 3 * blend.run * size_of(blend.source)


cdef void choose_prefetch(const Schedule* schedule, const Step* step, Blend* blend) noexcept nogil:
    cdef const Sampling* s = step.arithmetic.sampling
    cdef Py_ssize_t size = blend.run * size_of(blend.source)
    cdef double advance = max(most_siblings(step.arithmetic), 2) * s.step
    cdef bint is_long = s.widest > HELD_TAPS or blend.outputs[0].held == 0
    if step.index == 0 and prefetches_source(schedule):
        if not is_long or size <= LEAD_BYTES // 2:
            blend.source_ahead = rows_ahead(size, advance + 1) * blend.source_step
        elif is_one_stream(s, blend) and (s.widest + advance) * size < 1.25 * schedule.machine.second_cache:
            blend.swept = s.step * blend.source_step / blend.run
    if s.widest > HELD_TAPS and not blend.source_ahead:
        # The hardware cannot follow so many rows, and this makes a strong shrink up to twice as fast.
        blend.source_ahead = 128 if blend.work == I32 else 256
    if step.index == schedule.count - 1 and prefetches_target(schedule):
        blend.target_ahead = rows_ahead(blend.run * size_of(blend.target), 2) * blend.target_step


cdef void blend_box(Tile* tile, const Step* step, Blend* blend, const View* source, const View* target) noexcept nogil:
    blend.source_step, blend.target_step = source.strides[step.dim], target.strides[step.dim]
    blend.source_end = source.end
    start_walk(tile, step, source, target, merge_run(tile, step, source, target, step.dim, &blend.run))
    if step.dim < tile.schedule.problem.row:
        choose_prefetch(tile.schedule, step, blend)
    while next_rows(&tile.walk, &blend.rows):
        blend.streams = streams_rows(tile, step, &blend.rows, blend.run * size_of(blend.target) | blend.target_step)
        call_blend(blend)


cdef inline Py_ssize_t end_of(const Output* output) noexcept nogil:
    return output.first + output.count


cdef int run_on_source(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef Blend blend = describe_blend(step, tile.segments[step.dim], tile.starts[step.dim], tile.extents[step.dim])
    cdef View source
    open_input(tile, step, 0, &source)
    blend_box(tile, step, &blend, &source, target)
    if is_one_stream(step.arithmetic.sampling, &blend) and prefetches_source(tile.schedule) and not tile.dry:
        tile.upcoming = source_row(&blend.rows, blend.rows.count - 1)
        tile.upcoming += end_of(blend.outputs + blend.count - 1) * blend.source_step
    return 0


cdef int run_in_ring(Tile* tile, const Step* step, const View* target, Writer write) noexcept nogil:
    cdef const Segment* segment = tile.segments[step.dim]
    cdef Frame* frame = &tile.frames[step.index]
    cdef Portion portion = tile.tiling.portions[step.index]
    cdef Py_ssize_t ready, count, done = tile.starts[step.dim], stop = done + tile.extents[step.dim]
    cdef Py_ssize_t ring = min(portion.ring, segment.held)
    cdef View source, written = target[0]
    cdef Blend blend
    cdef int status = open_input(tile, step, ring, &source)
    if done == 0:  # otherwise this is the tile's next band, and the ring carries on
        frame.pulled = frame.lap = 0
    while done < stop and not status:
        if frame.pulled < end_of(&segment.taps[done]):
            frame.lap += ring if frame.pulled - frame.lap == ring else 0
            count = min(portion.samples, segment.held - frame.pulled)
            if frame.pulled - frame.lap + count > ring:
                return DOES_NOT_FIT
            status = pull_samples(tile, step, &source, frame.pulled - frame.lap, frame.pulled, count)
            frame.pulled += count
            continue
        ready = done
        while ready < stop and end_of(&segment.taps[ready]) <= frame.pulled:
            if segment.taps[ready].first < frame.pulled - ring:  # overwritten
                return DOES_NOT_FIT
            ready += 1
        blend = describe_blend(step, segment, done, ready - done)
        if ring < segment.held:
            blend.ring, blend.origin = ring, frame.lap - ring
        write(tile, step, &blend, &source, &written)
        written.data += (ready - done) * target.strides[step.dim]
        done = ready
    return status


cdef int run(Tile* tile, const Step* step, const View* target) noexcept nogil:
    return run_in_ring(tile, step, target, blend_box) if step.index else run_on_source(tile, step, target)


cdef Owner owner = Owner(b"blend", False, fit_blend, cost_of_blend, needs, tabulate_blend, run)


cdef const Owner* blend_owner() noexcept nogil:
    return &owner
