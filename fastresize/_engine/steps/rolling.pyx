from libc.math cimport ceil
from libc.stdint cimport INT16_MAX, UINT8_MAX, int16_t, int32_t
from libc.string cimport memcpy

from fastresize._engine.buffers cimport dense_side
from fastresize._engine.flow cimport next_group, pull, start_walk
from fastresize._engine.machine cimport Costs
from fastresize._engine.memory cimport DOES_NOT_FIT, LINE_BYTES, NO_MEMORY, Arena, round_up, take
from fastresize._engine.recipe cimport ANCHORING, Pass
from fastresize._engine.sampling cimport Sampling, most_samples
from fastresize._engine.step cimport Box, Cost, Needs, Schedule, Segment, Step, Tile, View
from fastresize._engine.steps.blending cimport shift_of
from fastresize._engine.taps cimport Taps, write_float
from fastresize._engine.traffic cimport prefetches_source, to_upcoming
from fastresize._kernels.kinds cimport F32, F64, I16, I32, U8, U16, WORD, Kind, is_float, size_of
from fastresize._kernels.roll cimport COLUMN_VECTORS, QUAD, TURNED_COLUMNS, Quad, Roll, quads_in_store, roll
from fastresize._kernels.rows cimport Rows

cdef enum:
    MOST_ROWS = 32
    MOST_TAPS = 256
    MOST_RING_BYTES = 128 << 10
    PAIRED_CHANNELS = 4  # two pixels of words must fit a unit
    SHARED_TAPS = 8  # for each sample of a step, from which it pays to share columns
    FETCHED_ROWS = 2  # of the source for each that is rolled, after a step that has mostly shrunk them
    HELPED_TAPS = 12
    LEAD = 4  # columns are turned so far ahead of their use, which lets the sums overlap the turning

cdef struct Term:  # of one output
    Py_ssize_t column  # for its first channel, before the ring wraps
    char weight[8]

cdef struct Columns:  # how the samples of a row become columns
    int samples  # that are turned together: two words, or one float
    int count  # of columns that those become; three channels of words leave a fourth idle
    int source_bytes  # of those samples
    Py_ssize_t ring  # columns
    Py_ssize_t column_bytes


cdef Columns columns_of(const Schedule* schedule, const Step* step) noexcept nogil:
    cdef Columns columns
    cdef int channels = <int>schedule.problem.channels
    columns.samples = 2 if step.reads.kind == WORD else 1
    columns.count = channels + (columns.samples == 2 and channels == 3)
    columns.source_bytes = columns.samples * <int>step.reads.strides.pixel
    columns.ring = (most_samples(step.arithmetic.sampling, QUAD) // columns.samples + 2) * columns.count
    columns.ring = round_up(columns.ring, TURNED_COLUMNS) + 2 * TURNED_COLUMNS
    columns.column_bytes = COLUMN_VECTORS * schedule.machine.vector_bytes
    return columns


cdef inline Py_ssize_t ring_bytes(Columns columns) noexcept nogil:
    return (columns.ring + 1) * columns.column_bytes


cdef bint stores(const Schedule* schedule, const Pass* each, Kind kind) noexcept nogil:
    if each.work == F32:
        return kind in (U8, U16, I16) and not is_float(schedule.problem.source.kind)
    return each.work == I32 and kind == U8


cdef bint fit(const Schedule* schedule, Step* step, Box box) noexcept nogil:
    cdef const Pass* each = step.arithmetic
    if each.arithmetic == ANCHORING or each.sampling.max_taps > MOST_TAPS:
        return False
    if each.work == I32 and (each.source != WORD or schedule.problem.channels > PAIRED_CHANNELS):
        return False
    step.reads = dense_side(schedule.problem, each.source)
    if not stores(schedule, each, step.writes.kind):
        step.writes = dense_side(schedule.problem, each.target)
    step.row_group = COLUMN_VECTORS * schedule.machine.vector_bytes // size_of(each.work)
    return ring_bytes(columns_of(schedule, step)) <= MOST_RING_BYTES


cdef inline bint shares_columns(const Schedule* schedule, const Step* step) noexcept nogil:
    """An output that lands on a sample has one tap, and a short period could put one in every quad."""
    cdef const Sampling* s = step.arithmetic.sampling
    return (
        step.arithmetic.work != I32 and schedule.problem.channels == 1
        and s.widest >= SHARED_TAPS * max(s.step, 1.0) and not 0 < s.period <= 2 * QUAD
    )


cdef Cost cost(const Schedule* schedule, const Step* step, Box box) noexcept nogil:
    cdef const Costs* costs = &schedule.machine.costs
    cdef Columns columns = columns_of(schedule, step)
    cdef double groups = box.calls * ceil(box.rows / box.calls / step.row_group)
    cdef double taps = step.arithmetic.sampling.widest, rounds = taps if columns.samples == 1 else taps / 2 + 0.75
    if shares_columns(schedule, step):
        rounds = 0.75 * (rounds + 3)  # fewer loads, but for the rounds at either end
    cdef double turning = costs.rolled_vector + (columns.samples == 2 and columns.count > 1) * costs.shuffle
    cdef double elements = round_up(<Py_ssize_t>(box.outputs * box.inner), QUAD * quads_in_store(step.writes.kind))
    cdef double storing = costs.rolled_store * (4 + min(size_of(step.writes.kind), 4)) / 8
    cdef double vectors = (box.inputs / columns.samples * columns.count + TURNED_COLUMNS) * turning
    vectors += elements * (rounds * costs.rolled_tap + storing)
    return Cost(
        groups * (COLUMN_VECTORS * vectors + costs.call + 2 * step.row_group * costs.row),
        elements * rounds * (4 + size_of(step.arithmetic.work)),
    )


cdef Needs needs(const Schedule* schedule, const Step* step, const Py_ssize_t* extents) noexcept nogil:
    return Needs(LINE_BYTES, ring_bytes(columns_of(schedule, step)))


cdef inline int list_floats(Term* terms, const Taps* taps, Py_ssize_t i, Columns columns, Kind work) noexcept nogil:
    cdef const double* weights = taps.weights + i * taps.columns
    cdef int k, count = 0
    for k in range(taps.count[i]):
        terms[count].column = (taps.first[i] + k) * columns.count
        write_float(terms[count].weight, weights[k], work)
        count += weights[k] != 0
    return count


cdef inline int list_words(Term* terms, const Taps* taps, Py_ssize_t i, Columns columns) noexcept nogil:
    """A weight beyond int16 is spread over several terms."""
    cdef const double* weights = taps.weights + i * taps.columns
    cdef Py_ssize_t pair, k, first = taps.first[i]
    cdef int[2] left
    cdef int side, part, count = 0
    for pair in range(first >> 1, (first + taps.count[i] + 1) >> 1):
        for side in range(2):
            k = 2 * pair + side - first
            left[side] = <int>weights[k] if 0 <= k < taps.count[i] else 0
        while left[0] or left[1]:
            terms[count].column = pair * columns.count
            for side in range(2):
                part = min(max(left[side], -INT16_MAX), INT16_MAX)
                (<int16_t*>terms[count].weight)[side] = <int16_t>part
                left[side] -= part
            count += 1
    return count


cdef struct Listing:  # every output's terms
    Term* terms
    Py_ssize_t* starts  # of each output's among those, and then their end
    Py_ssize_t elements
    int channels
    bint shares


cdef int list_terms(Listing* listing, const Step* step, const Taps* taps, Columns columns, Arena* arena) noexcept nogil:
    cdef const Pass* each = step.arithmetic
    cdef Py_ssize_t i, most = taps.most
    cdef Term* terms
    if each.work == I32:
        most = most // 2 + 2 + <Py_ssize_t>(each.sampling.gain * (1 << each.bits) / INT16_MAX)
    listing.terms = <Term*>take(arena, taps.outputs * most * sizeof(Term))
    listing.starts = <Py_ssize_t*>take(arena, (taps.outputs + 1) * sizeof(Py_ssize_t))
    if listing.terms == NULL or listing.starts == NULL:
        return NO_MEMORY
    listing.starts[0] = 0
    for i in range(taps.outputs):
        terms = listing.terms + listing.starts[i]
        listing.starts[i + 1] = listing.starts[i] + (
            list_words(terms, taps, i, columns) if each.work == I32 else list_floats(terms, taps, i, columns, each.work)
        )
    return 0


cdef inline int delay_of(const Listing* listing, Py_ssize_t i) noexcept nogil:
    """The rounds that an odd output idles, to fall in step with the columns of the one before."""
    if not (listing.shares and i & 1):
        return 0
    return <int>max(listing.terms[listing.starts[i]].column - listing.terms[listing.starts[i - 1]].column, 0)


cdef inline int rounds_of(const Listing* listing, Py_ssize_t quad) noexcept nogil:
    cdef Py_ssize_t i, most = 0, last = min(QUAD * (quad + 1), listing.elements) - 1
    for i in range(<int>(QUAD * quad) // listing.channels, <int>last // listing.channels + 1):
        most = max(most, delay_of(listing, i) + listing.starts[i + 1] - listing.starts[i])
    return <int>most


cdef Py_ssize_t write_quad(
    char* table, const Listing* listing, Py_ssize_t quad, Columns columns, Kind work
) noexcept nogil:
    """Its rounds. Returns the end of the columns that they read."""
    cdef int i, k, count, element, delay, size = size_of(work), rounds = (<Quad*>table).rounds
    cdef Py_ssize_t slot, end = 0
    cdef const Term* terms
    cdef Term idle
    cdef char* place
    write_float(idle.weight, 0.0 if work == I32 else -0.0, F64 if work == F64 else F32)
    for i in range(QUAD):
        element, count, place = <int>(QUAD * quad + i), 0, table + sizeof(Quad)
        if element < listing.elements:
            terms = listing.terms + listing.starts[element // listing.channels]
            count = <int>(listing.terms + listing.starts[element // listing.channels + 1] - terms)
        delay = delay_of(listing, element) if count else 0
        if count:
            slot = <int>(terms[0].column + element % listing.channels) % <int>columns.ring - terms[0].column
            end = max(end, terms[count - 1].column + columns.count)
        for k in range(-delay, rounds - delay):
            (<int32_t*>place)[i] = offset_in_ring(slot + terms[k].column, columns) if 0 <= k < count else 0
            memcpy(place + 4 * QUAD + i * size, (terms + k if 0 <= k < count else &idle).weight, 8 if size == 8 else 4)
            place += QUAD * (4 + size)
    return end


cdef inline int32_t offset_in_ring(Py_ssize_t column, Columns columns) noexcept nogil:
    return <int32_t>((1 + (column - columns.ring if column >= columns.ring else column)) * columns.column_bytes)


cdef void find_shared_rounds(Quad* quad, Py_ssize_t pitch) noexcept nogil:
    """The first stretch of them."""
    cdef const int32_t* offsets
    cdef int k
    for k in range(min(<int>quad.rounds, UINT8_MAX)):
        offsets = <const int32_t*>(<char*>(quad + 1) + k * pitch)
        if offsets[0] == offsets[1] and offsets[2] == offsets[3]:
            quad.shared_start, quad.shared_stop = quad.shared_start if quad.shared_stop else k, k + 1
        elif quad.shared_stop:
            return


cdef int tabulate(
    const Schedule* schedule, const Step* step, Segment* segment, const Taps* taps, Arena* kept, Arena* temporary
) noexcept nogil:
    cdef Columns columns = columns_of(schedule, step)
    cdef int channels = <int>schedule.problem.channels
    cdef Listing listing = Listing(NULL, NULL, taps.outputs * channels, channels, shares_columns(schedule, step))
    cdef Py_ssize_t quads = round_up((listing.elements + QUAD - 1) // QUAD, quads_in_store(step.writes.kind))
    cdef Py_ssize_t quad, end = 0, size = 0, pitch = QUAD * (4 + size_of(step.arithmetic.work))
    if list_terms(&listing, step, taps, columns, temporary):
        return NO_MEMORY
    for quad in range(quads):
        size += sizeof(Quad) + rounds_of(&listing, quad) * pitch
    cdef char* table = <char*>take(kept, size)
    if table == NULL:
        return NO_MEMORY
    segment.weights = table
    for quad in range(quads):
        (<Quad*>table)[0] = Quad(0, rounds_of(&listing, quad), 0, 0)
        end = max(end, write_quad(table, &listing, quad, columns, step.arithmetic.work))
        if listing.shares:
            find_shared_rounds(<Quad*>table, pitch)
        (<Quad*>table).turned = <int32_t>min(
            <int>(end + LEAD) // columns.count * columns.source_bytes, segment.held * step.reads.strides.pixel
        )
        table += sizeof(Quad) + (<Quad*>table).rounds * pitch
    return 0


cdef Roll describe_roll(const Tile* tile, const Step* step) noexcept nogil:
    cdef const Segment* segment = tile.segments[step.dim]
    cdef Roll job
    job.written, job.table = segment.outputs * step.writes.strides.pixel, segment.weights
    job.channels = <int>tile.schedule.problem.channels
    job.ring, job.ring_bytes = tile.frames[step.index].temp, ring_bytes(columns_of(tile.schedule, step))
    job.work, job.target, job.shift = step.arithmetic.work, step.writes.kind, shift_of(step)
    return job


cdef inline bint helps_first_step(const Tile* tile, const Step* step) noexcept nogil:
    """By prefetching for it. A longer filter has time enough to do that by itself."""
    cdef const Pass* first = tile.schedule.steps[0].arithmetic
    return to_upcoming(tile, step) != 0 and (first == NULL or first.sampling.widest <= HELPED_TAPS)


cdef int run(Tile* tile, const Step* step, const View* target) noexcept nogil:
    cdef char* sources[MOST_ROWS]
    cdef char* targets[MOST_ROWS]
    cdef View source
    cdef Rows rest
    cdef int row, status = pull(tile, step, &source)
    cdef Roll job = describe_roll(tile, step)
    if status or job.ring_bytes > tile.frames[step.index].temp_bytes:
        return status or DOES_NOT_FIT
    start_walk(tile, step, &source, target, step.dim)
    job.sources, job.targets, rest.count = sources, targets, 0
    cdef Py_ssize_t stride, row_bytes = tile.segments[step.dim].held * step.reads.strides.pixel
    job.upcoming, job.fetched = tile.upcoming, FETCHED_ROWS * step.row_group * helps_first_step(tile, step)
    while next_group(&tile.walk, &rest, step.row_group, sources, targets):
        job.readable = source.end - sources[0]
        for row in range(step.row_group):
            job.readable = min(job.readable, source.end - sources[row])
        if step.index == 0 and prefetches_source(tile.schedule):  # the next group, if the rows follow one another
            stride = sources[1] - sources[0]
            job.upcoming = sources[step.row_group - 1] + stride
            job.fetched = step.row_group if 0 < 2 * stride <= 3 * row_bytes else 0
        roll(&job)
        job.upcoming += job.fetched * row_bytes
    return 0


cdef Owner owner = Owner(b"roll", False, fit, cost, needs, tabulate, run)


cdef const Owner* roll_owner() noexcept nogil:
    return &owner
