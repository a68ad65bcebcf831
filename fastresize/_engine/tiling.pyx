from libc.math cimport ceil, floor
from libc.stdlib cimport llabs
from libc.string cimport memcpy

from fastresize._engine.buffers cimport most_held
from fastresize._engine.choices cimport FREE
from fastresize._engine.estimate cimport tile_cycles
from fastresize._engine.layout cimport band_extents, lay_out_scratch
from fastresize._engine.memory cimport LINE_BYTES, NO_MEMORY, round_up, take, times
from fastresize._engine.problem cimport MAX_DIMS, Dim, Problem, has_classes, is_filtered
from fastresize._engine.sampling cimport PIECE_TAPS, Sampling
from fastresize._engine.step cimport Portion, Step
from fastresize._kernels.kinds cimport size_of

cdef enum:
    MOST_SCRATCH_BYTES = 4 << 20  # for one thread
    TEAM_SCRATCH_BYTES = 24 << 20  # for all of them, while that leaves each a second-level cache's worth
    MOST_TILE_CYCLES = 12 << 20  # keeps the wait for Ctrl-C short
    HUGE_PAGE_BYTES = 2 << 20
    MOST_TILE_PAGES = 32  # along one dim of the target, for the same reason: a new one can take 1 ms to fault in
    MOST_TILE_TAPS = 1 << 17  # in a segment, whose tables are built whole
    CACHED_TILE_TAPS = 1 << 13  # on a long axis, where building them may be most of the work
    SEARCHED_CYCLES = 30000  # a job shorter than this would lose more to the search than it could gain
    SHARED_CYCLES = 60000  # from which it is cut up for threads
    TILES_FOR_WORKER = 6
    ROW_PORTION = 1024

cdef double LATE_SHARE = 0.2  # of a tile, for which the others wait on the slowest worker

cdef struct Search:
    const Schedule* schedule
    Tiling* tiling
    Outlook* outlook
    Py_ssize_t row_portion  # samples, if the row is pulled in portions
    int workers
    double small_tile  # cycles, below which more tiles would not share the work any better
    double most_bytes


cdef inline bint filters_outer_dim(const Schedule* schedule, const Step* step) noexcept nogil:
    return 0 <= step.dim < schedule.problem.row and step.dim != schedule.problem.planes


cdef Py_ssize_t count_for(
    const Search* search, const Py_ssize_t* extents, int dim, int first, int stop, Py_ssize_t whole
) noexcept nogil:
    """How much of an outer dim to ask steps `first` to `stop` for at once: whole groups of rows, and enough bytes."""
    cdef const Schedule* schedule = search.schedule
    cdef const Py_ssize_t* tile = search.tiling.outputs
    cdef const Problem* problem = schedule.problem
    cdef Py_ssize_t rows = 1, group = 1, size = 1, enough = schedule.machine.pull_bytes
    cdef Py_ssize_t pixels = extents[problem.row]
    cdef int d
    for d in range(first, stop):
        group, size = max(group, schedule.steps[d].row_group), max(size, size_of(schedule.steps[d].writes.kind))
        if d > first and schedule.steps[d].dim == problem.row and not schedule.row_in_portions:
            pixels = max(pixels, most_held(problem, problem.row, pixels))
    for d in range(problem.row):
        if d < dim and tile[d] > 1 and extents[d] > 1 and schedule.choices.pull_bytes == FREE:
            return whole  # portions would skip about in memory
        if d != dim:
            rows = times(rows, problem.dims[d].sampling.length if d == problem.planes else extents[d])
    size = times(times(rows, pixels), size * problem.channels)
    if schedule.choices.pull_bytes != FREE:
        enough = schedule.choices.pull_bytes
    elif first == 0 and has_classes(problem) and dim != search.tiling.band_dim:
        enough = max(enough, times(size, 2))  # memory is slow to give one short row of each class of a volume
    group = (group + rows - 1) // rows
    return min(max(enough // size // group, 1) * group, whole)


cdef Portion portion_for(const Search* search, const Step* step, const Py_ssize_t* extents) noexcept nogil:
    cdef const Schedule* schedule = search.schedule
    cdef const Sampling* s = step.arithmetic.sampling
    cdef Py_ssize_t held = most_held(schedule.problem, step.dim, search.tiling.outputs[step.dim]), samples = held
    cdef int first = step.index - 1
    if step.arithmetic.in_pieces:
        held = PIECE_TAPS
    if step.owner.fuses:
        return Portion(held, 0)
    if filters_outer_dim(schedule, step):
        while first and not filters_outer_dim(schedule, &schedule.steps[first]):
            first -= 1
        samples = count_for(search, extents, step.dim, first, step.index, held)
        if step.row_group > 1 and schedule.choices.pull_bytes == FREE:  # siblings must be ready together
            samples = min(max(samples, <Py_ssize_t>ceil(step.row_group * s.step)), held)
    elif schedule.row_in_portions and step.dim == schedule.problem.row:
        samples = min(search.row_portion, held)
    # An output's taps lie within max_taps of the latest sample that any output so far has needed.
    return Portion(
        samples, held if step.arithmetic.in_pieces else min(round_up(s.max_taps - 1 + samples, samples), held)
    )


cdef inline Py_ssize_t outputs_in_line(const Problem* problem, int d) noexcept nogil:
    """A band should fill whole cache lines of a transposed target."""
    return LINE_BYTES // max(llabs(problem.dims[d].target_stride), 1) if problem.dims[d].outputs > 1 else 1


cdef void choose_portions(Search* search) noexcept nogil:
    """Bands are along the last outer dim to be filtered, so its ring lasts from one band to the next."""
    cdef const Schedule* schedule = search.schedule
    cdef Tiling* tiling = search.tiling
    cdef Py_ssize_t extents[MAX_DIMS]
    cdef const Step* step
    cdef int i = schedule.count - 1
    tiling.band_dim = -1
    while i and not filters_outer_dim(schedule, &schedule.steps[i]):
        i -= 1
    step = &schedule.steps[i]
    if i < schedule.count - 1 and filters_outer_dim(schedule, step) and not schedule.row_in_portions:
        tiling.band_dim = step.dim
        tiling.band = count_for(search, tiling.outputs, step.dim, i, schedule.count, tiling.outputs[step.dim])
        tiling.band = min(max(tiling.band, outputs_in_line(schedule.problem, step.dim)), tiling.outputs[step.dim])
    band_extents(schedule, tiling, extents)
    for i in range(schedule.count - 1, 0, -1):
        step = &schedule.steps[i]
        if step.dim >= 0:
            tiling.portions[i] = portion_for(search, step, extents)
            extents[step.dim] = tiling.portions[i].samples


cdef double assess(Search* search) noexcept nogil:
    """Complete the tiling and its outlook from the tile's outputs. Returns its cycles, raised for excess scratch."""
    cdef const Problem* problem = search.schedule.problem
    cdef Outlook* outlook = search.outlook
    cdef int d
    choose_portions(search)
    outlook.scratch_bytes = lay_out_scratch(search.schedule, search.tiling, outlook.regions)
    outlook.cycles = outlook.tile_cycles = tile_cycles(search.schedule, search.tiling, outlook.regions)
    for d in range(problem.row + 1):
        outlook.cycles *= <double>problem.dims[d].outputs / search.tiling.outputs[d]
    return outlook.cycles * max(outlook.scratch_bytes / search.most_bytes, 1.0)


cdef Py_ssize_t halve(const Problem* problem, int d, Py_ssize_t outputs) noexcept nogil:
    """About half: whole vectors or groups of rows, and whole periods so that tiles share tables."""
    cdef const Dim* dim = &problem.dims[d]
    cdef Py_ssize_t half = (outputs + 1) // 2, unit = 64 if d == problem.row else 32
    cdef Py_ssize_t period = dim.sampling.period if dim.sampling != NULL else 0
    if half >= 1024 and 0 < period <= half // 2 and dim.outputs >= 8 * half:
        return round_up(half, period * 16 if period * 32 <= half else period)
    while unit > 1 and half < (2 * unit if d == problem.row else unit):
        unit //= 2
    cdef Py_ssize_t tiles = (dim.outputs - 1) // round_up(half, unit) + 1
    return round_up((dim.outputs - 1) // tiles + 1, min(unit, 16))  # as many tiles, and more alike


cdef inline int forced_halvings(const Schedule* schedule, int d) noexcept nogil:
    if d == schedule.problem.row:
        return schedule.choices.row_halvings
    if schedule.problem.dims[d].sampling != NULL:
        return schedule.choices.outer_halvings
    return schedule.choices.batch_halvings


cdef bint has_large_items(const Schedule* schedule, int kept) noexcept nogil:
    """Whether each place along a kept dim is worth streaming through in portions, which a tile of several cannot."""
    cdef const Problem* problem = schedule.problem
    cdef double size = size_of(problem.source.kind)
    cdef bint streams = False
    cdef int d
    for d in range(kept + 1, problem.rank):
        size *= problem.dims[d].outputs
        if is_filtered(&problem.dims[d]):
            size, streams = size * max(problem.dims[d].sampling.step, 1.0), streams or d < problem.row
    return streams and size > 4 * schedule.machine.pull_bytes


cdef void start_tile(Search* search) noexcept nogil:
    """The largest tile whose tables can be built and whose pages are few, or the one that is forced."""
    cdef const Schedule* schedule = search.schedule
    cdef const Problem* problem = schedule.problem
    cdef Py_ssize_t* outputs = search.tiling.outputs
    cdef Py_ssize_t taps, most_taps, apart
    cdef int d, _turn
    for d in range(problem.rank):
        outputs[d] = problem.dims[d].outputs
    for d in range(schedule.count):
        if schedule.steps[d].dim >= 0 and schedule.steps[d].arithmetic.in_pieces:
            outputs[schedule.steps[d].dim] = 1
    for d in range(problem.row + 1):
        taps = problem.dims[d].sampling.max_taps if problem.dims[d].sampling != NULL else 0
        taps = max(taps, 1) * problem.channels if d == problem.row else taps
        most_taps = CACHED_TILE_TAPS if times(outputs[d], taps) > 8 * MOST_TILE_TAPS else MOST_TILE_TAPS
        apart = min(llabs(problem.dims[d].target_stride), <long long>HUGE_PAGE_BYTES)
        while outputs[d] > 1 and (
            times(outputs[d], taps) > most_taps or times(outputs[d], apart) > MOST_TILE_PAGES * HUGE_PAGE_BYTES
        ):
            outputs[d] = halve(problem, d, outputs[d])
        for _turn in range(forced_halvings(schedule, d)):
            outputs[d] = halve(problem, d, outputs[d])
        if problem.dims[d].sampling == NULL and forced_halvings(schedule, d) == FREE and has_large_items(schedule, d):
            outputs[d] = 1


cdef inline bint holds_up_rings(const Schedule* schedule, int d) noexcept nogil:
    """Whether cutting a dim to one output repeats no work, and lets the next dim be pulled in portions."""
    return schedule.steps[0].dim == d and d + 1 < schedule.problem.row and is_filtered(&schedule.problem.dims[d + 1])


cdef double halve_best(Search* search) noexcept nogil:
    """Halve whichever dim leaves the job cheapest, and assess that. Returns -1 if none can be halved."""
    cdef const Problem* problem = search.schedule.problem
    cdef Py_ssize_t* outputs = search.tiling.outputs
    cdef Py_ssize_t before, after = 0
    cdef double score, best = -1
    cdef int d, _cut, chosen = -1
    for d in range(problem.row + 1):
        before = outputs[d]
        for _cut in range(0 if before == 1 else 2 if before > 2 and holds_up_rings(search.schedule, d) else 1):
            outputs[d] = halve(problem, d, before) if outputs[d] == before else 1
            score = assess(search)
            if chosen < 0 or score < best * 0.995:  # outer dims win ties
                best, chosen, after = score, d, outputs[d]
        outputs[d] = before
    if chosen >= 0:
        outputs[chosen] = after
    elif (
        search.schedule.row_in_portions and search.row_portion > 1 and search.outlook.scratch_bytes > search.most_bytes
    ):
        search.row_portion //= 2
    else:
        return -1
    return assess(search)


cdef double delay_of(const Search* search) noexcept nogil:
    """How many times longer the job takes than if its tiles could be shared out evenly, and stopped at once."""
    cdef double tile = search.outlook.tile_cycles, tiles = search.outlook.cycles / tile, rounds
    cdef double delay = max(tile / MOST_TILE_CYCLES, 1.0)
    if search.workers == 1 or tile <= search.small_tile:
        return delay
    rounds = min(ceil(tiles / search.workers - 0.01), tiles - floor(tiles / search.workers) * (search.workers - 1))
    return delay * (rounds + LATE_SHARE * (1 - search.small_tile / tile)) * search.workers / tiles


cdef void search_tiles(Search* search, double score) noexcept nogil:
    """A ring pays only once it fits a cache, so go on halving for a while after the estimate stops falling."""
    cdef Py_ssize_t best[MAX_DIMS]
    cdef size_t size = search.schedule.problem.rank * sizeof(Py_ssize_t)
    cdef double least = -1
    cdef bint fits
    while score >= 0:
        fits = search.outlook.scratch_bytes <= search.most_bytes
        score *= delay_of(search)
        if fits and (least < 0 or score < least * 0.995):
            least = score
            memcpy(best, search.tiling.outputs, size)
        if fits and search.outlook.tile_cycles <= search.small_tile and (
            score > least * 1.15 or search.outlook.scratch_bytes < search.schedule.machine.first_cache // 2
            and search.outlook.tile_cycles < SEARCHED_CYCLES
        ):
            break
        score = halve_best(search)
    if least >= 0:
        memcpy(search.tiling.outputs, best, size)
    assess(search)


cdef int choose_tiling(
    Tiling* tiling, Outlook* outlook, const Schedule* schedule, int workers, Arena* arena
) noexcept nogil:
    cdef Search search = Search(schedule, tiling, outlook, ROW_PORTION, 1, MOST_TILE_CYCLES, MOST_SCRATCH_BYTES)
    tiling.outputs = <Py_ssize_t*>take(arena, schedule.problem.rank * sizeof(Py_ssize_t))
    tiling.portions = <Portion*>take(arena, schedule.count * sizeof(Portion))
    outlook.regions = <Regions*>take(arena, schedule.count * sizeof(Regions))
    if tiling.outputs == NULL or tiling.portions == NULL or outlook.regions == NULL:
        return NO_MEMORY
    search.most_bytes = min(search.most_bytes, <double>max(TEAM_SCRATCH_BYTES // workers, 256 << 10))
    start_tile(&search)
    cdef double score = assess(&search)
    cdef bint forced = schedule.choices.row_halvings != FREE or schedule.choices.outer_halvings != FREE
    if outlook.scratch_bytes <= search.most_bytes and (forced or outlook.cycles < SEARCHED_CYCLES):
        return 0
    if workers > 1 and outlook.cycles > SHARED_CYCLES:
        search.workers, search.small_tile = workers, min(
            search.small_tile, max(outlook.cycles / (TILES_FOR_WORKER * workers), SHARED_CYCLES / 3.0)
        )
    search_tiles(&search, score)
    return 0
