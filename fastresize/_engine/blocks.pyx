from libc.math cimport ceil
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport llabs
from libc.string cimport memcpy, memset

from fastresize._engine.flow cimport highest_row, next_rows, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.memory cimport DOES_NOT_FIT, NO_MEMORY, take, times
from fastresize._engine.step cimport Frame
from fastresize._engine.traffic cimport prefetches_source, rows_ahead, streams_rows, to_next_box, to_upcoming
from fastresize._kernels.kinds cimport size_of
from fastresize._kernels.pick cimport PAIRS, RAW_BYTES, RAW_LANES, parts_in_block, pick as pick_kernel
from fastresize._kernels.repeat cimport pick_repeating

cdef enum:
    ZERO = 0x80  # the index byte that picks nothing

cdef struct Bounds:
    int32_t low
    int32_t high


cdef Lanes make_lanes(int width, int size, bint swapped, int place, Py_ssize_t partner) noexcept nogil:
    cdef Lanes lanes = Lanes(width, size + <int>partner, 0, 0)
    cdef int byte, part, half = width // 2 if partner else width
    cdef uint64_t index
    for byte in range(width):
        part, index = (byte & (half - 1)) - place, ZERO
        if 0 <= part < size:
            index = (size - 1 - part if swapped else part) + (partner if byte >= half else 0)
            lanes.spread |= <uint64_t>1 << 8 * byte
        lanes.pattern |= index << 8 * byte
    return lanes


cdef inline int room_in_span(const Machine* machine, bint wide, Lanes lanes) noexcept nogil:
    """How far apart the elements of one group may lie."""
    return (machine.span_bytes << wide) - lanes.reach


cdef int estimate_fill(
    const Machine* machine, const Step* step, Lanes lanes, int channels, double pixel_step
) noexcept nogil:
    cdef int fill, borders, room = room_in_span(machine, step.spans.wide, lanes)
    cdef double pixel = llabs(step.reads.strides.pixel), channel = llabs(step.reads.strides.channel), spread
    if room < 0:
        return 0
    for fill in range(machine.vector_bytes // machine.groups // lanes.width, 1, -1):
        if fill % channels == 0 or channels % fill == 0:  # no group straddles two pixels
            borders = (fill - 1) // channels
            spread = ceil(borders * pixel_step) * pixel + (min(fill, channels) - 1) * channel
        else:
            borders = (fill + channels - 2) // channels
            spread = ceil(borders * pixel_step) * pixel + (fill - 1 - borders * channels) * step.reads.strides.channel
            spread = max(spread, ceil((borders - 1) * pixel_step) * pixel + (channels - 1) * channel)
        if spread <= room:
            return fill
    return 1


cdef Cost cost_of_picks(
    const Machine* machine, const Step* step, Box box, int width, int parts, double loads, double rounds, double terms
) noexcept nogil:
    cdef const Costs* costs = &machine.costs
    cdef double blocks = ceil(box.outputs * box.inner / (step.spans.fill * machine.groups * parts))
    cdef double rows = max(box.rows / box.calls, 1.0), grouped = <Py_ssize_t>(rows / ROW_GROUP)
    cdef double table_reads = box.calls * (rows - grouped * (ROW_GROUP - 1)), vectors = blocks * parts * (1 + terms)
    cdef double picks = (loads * costs.span + rounds * costs.shuffle) * (1 + step.spans.wide) + terms * costs.term
    cdef double each = parts * picks + costs.block + (parts - 1) * costs.join
    if step.spans.fill * machine.groups * width < machine.vector_bytes or size_of(step.writes.kind) < parts:
        each += costs.split_block
    cdef double cycles = box.rows * (blocks * each + costs.row) + table_reads * vectors * costs.table_vector
    return Cost(cycles, vectors * machine.vector_bytes)


cdef Needs needs_of_picks(const Schedule* schedule, const Step* step, Py_ssize_t pixels) noexcept nogil:
    cdef Py_ssize_t beyond = 2 * schedule.machine.span_bytes, pixel = llabs(step.reads.strides.pixel)
    if step.index:
        return Needs(beyond + (step.arithmetic.sampling.max_taps + 1) * pixel if step.dim >= 0 else beyond, 0)
    # The end of the array, and as much again for the spans to run over.
    return Needs(0, 2 * (times(pixels, pixel) + schedule.problem.channels * llabs(step.reads.strides.channel) + beyond))


cdef inline Bounds bounds_of(const int32_t* sources, Py_ssize_t count) noexcept nogil:
    cdef Bounds bounds = Bounds(sources[0], sources[0])
    cdef Py_ssize_t i
    for i in range(1, count):
        bounds = Bounds(min(bounds.low, sources[i]), max(bounds.high, sources[i]))
    return bounds


cdef inline Bounds group_bounds(const int32_t* sources, Py_ssize_t count) noexcept nogil:
    """Constants unroll the usual counts, which a vector loop takes several times as long for."""
    if count == 4:
        return bounds_of(sources, 4)
    return bounds_of(sources, 3) if count == 3 else bounds_of(sources, count)


cdef bint fits(const int32_t* sources, Py_ssize_t elements, int fill, int room, int32_t* origin) noexcept nogil:
    """Whether the sources of every so many elements lie within `room` bytes. If so, it finds the lowest of all."""
    cdef Py_ssize_t at = 0
    cdef int32_t lowest = sources[0]
    cdef Bounds bounds
    while at < elements:
        bounds = group_bounds(sources + at, min(elements - at, <Py_ssize_t>fill))
        if bounds.high - bounds.low > room and fill > 1:
            return False
        lowest, at = min(lowest, bounds.low), at + fill
    origin[0] = lowest
    return True


cdef inline void write_lane(char* lane, uint64_t value, int width) noexcept nogil:
    if width == 1:
        (<uint8_t*>lane)[0] = <uint8_t>value
    elif width == 2:
        (<uint16_t*>lane)[0] = <uint16_t>value
    elif width == 4:
        (<uint32_t*>lane)[0] = <uint32_t>value
    else:
        (<uint64_t*>lane)[0] = value


cdef inline void write_group(
    char* lane, Py_ssize_t vector_bytes, const int32_t* sources, int32_t low, int count, Lanes lanes, Terms* terms,
    int* channel,
) noexcept nogil:
    cdef int i, k, term_bytes = max(lanes.width, 4)
    for i in range(count):
        write_lane(lane + i * lanes.width, <uint64_t>(sources[i] - low) * lanes.spread + lanes.pattern, lanes.width)
        for k in range(terms.count):
            memcpy(lane + i * lanes.width + (k + 1) * vector_bytes, terms.values + k * term_bytes, lanes.width)
        channel[0] += 1
        if channel[0] == terms.channels:
            terms.values, channel[0] = terms.values + terms.count * term_bytes, 0


cdef inline void write_groups(
    Blocks* blocks, const Machine* machine, const int32_t* sources, Py_ssize_t elements, int fill, Lanes lanes,
    Terms terms, int width, int term_count,
) noexcept nogil:
    """A block's elements go group by group, and within a group part by part, as the parts are packed."""
    cdef Py_ssize_t vector, at = 0, vector_bytes = machine.vector_bytes, first_vector = 0
    cdef int group = 0, part = 0, channel = 0, parts = parts_in_block(blocks.lane, blocks.form), groups = machine.groups
    cdef int count, shared = blocks.shared and term_count == 0
    cdef int32_t low = 0, origin = <int32_t>blocks.origin, highest = 0
    cdef int32_t* offsets = <int32_t*>blocks.offsets
    cdef char* vectors = <char*>blocks.vectors
    cdef char* lane
    lanes.width, terms.count = width, term_count
    while at < elements:
        count, vector = <int>min(elements - at, <Py_ssize_t>fill), first_vector + part
        if not shared or group == 0:
            low = group_bounds(sources + at, min(elements - at, <Py_ssize_t>(groups * fill)) if shared else count).low
        offsets[vector * groups + group], highest = low - origin, max(highest, low - origin)
        lane = vectors + vector * (1 + term_count) * vector_bytes + group * (vector_bytes >> (groups - 1))
        if count == 4:
            write_group(lane, vector_bytes, sources + at, low, 4, lanes, &terms, &channel)
        else:
            write_group(lane, vector_bytes, sources + at, low, count, lanes, &terms, &channel)
        at, part = at + count, part + 1
        if part == parts:
            part, group = 0, group + 1
        if group == groups:
            group, first_vector = 0, first_vector + parts
    blocks.reach = highest + (machine.span_bytes << blocks.wide) + (blocks.rounds - 1) * blocks.tap_bytes


cdef void write_order(char* order, const Machine* machine, int fill, int parts, int size) noexcept nogil:
    """Packing leaves eight lanes in each 16-byte unit: four of each part, if there are two."""
    cdef int _group, i, byte, lane
    for _group in range(machine.groups):
        for i in range(parts * fill):
            lane = i if i < fill else i - fill
            for byte in range(size):
                order[i * size + byte] = (
                    (lane >> 4 - parts) * 16 + (4 * (i >= fill) + lane % (8 >> parts - 1)) * size + byte
                )
        order += machine.vector_bytes // machine.groups


cdef int cut_blocks(
    Blocks* blocks, const Machine* machine, const int32_t* sources, Py_ssize_t elements, Lanes lanes, Terms terms,
    int target_size, Arena* arena,
) noexcept nogil:
    cdef int parts = parts_in_block(blocks.lane, blocks.form), room = room_in_span(machine, blocks.wide, lanes)
    cdef int fill = machine.vector_bytes // machine.groups // lanes.width
    cdef int32_t origin
    while not fits(sources, elements, fill, room, &origin):
        fill -= 1
    cdef Py_ssize_t count = (elements - 1) // (fill * machine.groups * parts) + 1
    cdef Py_ssize_t vector_bytes = (count * parts * (1 + terms.count) + 1) * machine.vector_bytes
    cdef Py_ssize_t offset_bytes = count * parts * machine.groups * sizeof(int32_t)
    blocks.vectors, blocks.offsets = <char*>take(arena, vector_bytes), <int32_t*>take(arena, offset_bytes)
    if blocks.vectors == NULL or blocks.offsets == NULL:
        return NO_MEMORY
    memset(<char*>blocks.vectors, 0, vector_bytes)
    memset(<char*>blocks.offsets, 0, offset_bytes)
    blocks.shared = terms.count == 0 and fill * machine.groups * lanes.width == machine.vector_bytes and (
        machine.groups > 1 and fits(sources, elements, fill * machine.groups, room, &origin)
    )
    blocks.plucked, blocks.slides = 0, False
    blocks.count, blocks.origin, blocks.advance = count, origin, parts * fill * target_size
    blocks.order = blocks.vectors + vector_bytes - machine.vector_bytes
    if blocks.lane == PAIRS:
        write_order(<char*>blocks.order, machine, fill, parts, target_size)
    if lanes.width == 4 and terms.count == 2:  # linear, unrolled: a third off its tables
        write_groups(blocks, machine, sources, elements, fill, lanes, terms, 4, 2)
    elif lanes.width == 4:
        write_groups(blocks, machine, sources, elements, fill, lanes, terms, 4, terms.count)
    elif lanes.width == 2 and terms.count == 2:
        write_groups(blocks, machine, sources, elements, fill, lanes, terms, 2, 2)
    elif lanes.width == 2:
        write_groups(blocks, machine, sources, elements, fill, lanes, terms, 2, terms.count)
    elif lanes.width == 1:
        write_groups(blocks, machine, sources, elements, fill, lanes, terms, 1, 0)
    else:
        write_groups(blocks, machine, sources, elements, fill, lanes, terms, 8, terms.count)
    return DOES_NOT_FIT if room < 0 else 0


cdef int guard_end(const Tile* tile, const Step* step, Pick* pick, const char* end, Py_ssize_t beyond) noexcept nogil:
    """Spans run past the end of a row, so rows near the end of the source array are read from a padded copy."""
    cdef const Frame* frame = &tile.frames[step.index]
    cdef Py_ssize_t reach = pick.blocks.reach, size = min(reach, end - tile.source_low)
    pick.last_safe, pick.to_copy = <size_t>-1, 0
    if end - highest_row(&tile.walk) >= reach + beyond:
        return 0
    if step.index or 2 * reach > frame.temp_bytes:
        return DOES_NOT_FIT
    if not tile.dry:
        memcpy(frame.temp, end - size, size)
    pick.last_safe, pick.to_copy = <size_t>end - reach, <size_t>frame.temp - <size_t>(end - size)
    return 0


cdef int guard_start(const Tile* tile, const Step* step, Pick* pick, const char* end) noexcept nogil:
    """The copy lies after that of the end."""
    cdef const Frame* frame = &tile.frames[step.index]
    cdef Py_ssize_t at = (0 if step.index else 2 * pick.blocks.reach) - pick.blocks.origin
    pick.low, pick.head = frame.buffer if step.index else tile.source_low, frame.temp + at
    pick.head_bytes = min(pick.blocks.reach, end - pick.low)
    return DOES_NOT_FIT if at + pick.blocks.reach > frame.temp_bytes else 0


cdef Py_ssize_t choose_ahead(const Pick* pick) noexcept nogil:
    cdef Py_ssize_t reach = pick.blocks.reach
    if pick.outputs != NULL:
        return rows_ahead(reach, ROW_GROUP) // 2
    if pick.rows.samples == NULL and 0 < pick.rows.source_stride <= min(reach, 128):
        return 0  # the hardware sees one run of memory
    return rows_ahead(reach, ROW_GROUP)


cdef void pick_rows(Pick* pick) noexcept nogil:
    cdef const Py_ssize_t* samples = pick.rows.samples
    cdef Py_ssize_t done, last = pick.rows.count - 1
    if pick.blocks.lane in (RAW_BYTES, RAW_LANES) and samples != NULL and samples[last] - samples[0] < last:
        done = pick_repeating(pick)
        pick.rows.samples += done
        pick.rows.target += done * pick.rows.target_stride
        pick.rows.count -= done
    if pick.rows.count:
        pick_kernel(pick)


cdef int run_picks(
    Tile* tile, const Step* step, Pick* pick, View source, View target, Py_ssize_t beyond
) noexcept nogil:
    cdef bint prefetches = step.index == 0 and prefetches_source(tile.schedule)
    cdef Py_ssize_t next_box = to_next_box(tile) if prefetches and pick.outputs == NULL else 0
    pick.elsewhere = to_upcoming(tile, step)
    source.data += pick.blocks.origin
    start_walk(tile, step, &source, &target, tile.schedule.problem.row)
    cdef int status = guard_end(tile, step, pick, source.end, beyond)
    if pick.blocks.slides:
        status = status or guard_start(tile, step, pick, source.end)
    while not status and next_rows(&tile.walk, &pick.rows):
        pick.ahead = choose_ahead(pick) if prefetches else 0
        if 0 < llabs(next_box) < llabs(pick.rows.source_stride):  # which goes on where these rows end
            pick.ahead, pick.elsewhere = 0, next_box
        pick.streams = streams_rows(tile, step, &pick.rows, pick.writable)
        pick_rows(pick)
    return status
