from fastresize._engine.layout cimport Regions
from fastresize._engine.memory cimport CHECKED, LINE_BYTES, NO_MEMORY, Arena, release, round_up, take
from fastresize._engine.problem cimport MAX_DIMS, Dim, Problem
from fastresize._engine.segments cimport Shelf, Spare, fill_spare
from fastresize._engine.step cimport Frame, Segment, Step, Tile, View
from fastresize._engine.traffic cimport streams_target
from fastresize._kernels.copy cimport end_streams

# Followed by a spare for each dim, a frame and its strides for each step, and then the steps' regions.
cdef struct Workspace:
    const Program* program
    char* source
    char* target
    Spare* spares
    Arena regions  # in the checked build
    Segment channels
    Py_ssize_t source_strides[MAX_DIMS]
    Py_ssize_t target_strides[MAX_DIMS]
    Tile tile


cdef inline Py_ssize_t header_bytes(const Program* program) noexcept nogil:
    cdef Py_ssize_t rank = program.problem.rank, step = sizeof(Frame) + rank * sizeof(Py_ssize_t)
    return round_up(sizeof(Workspace) + rank * sizeof(Spare) + program.schedule.count * step, LINE_BYTES)


cdef Py_ssize_t workspace_bytes(const Program* program) noexcept nogil:
    return header_bytes(program) + (0 if CHECKED else program.outlook.scratch_bytes)


cdef inline char* place_region(Workspace* workspace, char** free, Py_ssize_t size) noexcept nogil:
    if CHECKED:
        return <char*>take(&workspace.regions, size)
    free[0] += round_up(size, LINE_BYTES)
    return free[0] - round_up(size, LINE_BYTES)


cdef int open_frames(Workspace* workspace) noexcept nogil:
    cdef const Program* program = workspace.program
    cdef Frame* frames = <Frame*>(workspace.spares + program.problem.rank)
    cdef Py_ssize_t* strides = <Py_ssize_t*>(frames + program.schedule.count)
    cdef char* free = <char*>workspace + header_bytes(program)
    cdef Regions regions
    cdef int i
    workspace.tile.frames = frames
    for i in range(program.schedule.count):
        regions = program.outlook.regions[i]
        frames[i].buffer = place_region(workspace, &free, regions.buffer + regions.slack)
        frames[i].temp = place_region(workspace, &free, regions.temp)
        frames[i].buffer_bytes, frames[i].slack, frames[i].temp_bytes = regions.buffer, regions.slack, regions.temp
        frames[i].strides = strides + i * program.problem.rank
        if frames[i].buffer == NULL or frames[i].temp == NULL:
            return NO_MEMORY
    return 0


cdef int open_workspace(char* memory, const Program* program, char* x, char* out, bint dry) noexcept nogil:
    cdef Workspace* workspace = <Workspace*>memory
    cdef const Problem* problem = &program.problem
    cdef Tile* tile = &workspace.tile
    cdef int d
    workspace.program, workspace.spares = program, <Spare*>(workspace + 1)
    workspace.source, workspace.target = x + problem.source_offset, out + problem.target_offset
    workspace.regions, workspace.channels.samples = Arena(NULL, NULL, NULL, 0), NULL
    for d in range(problem.rank):
        workspace.source_strides[d] = problem.dims[d].source_stride
        workspace.target_strides[d] = problem.dims[d].target_stride
        workspace.spares[d].segment.outputs, workspace.spares[d].segment.index = 0, 0
        workspace.spares[d].arena = workspace.regions
    tile.schedule, tile.tiling, tile.dry = &program.schedule, &program.tiling, dry
    tile.source = View(NULL, &workspace.source_strides[0], workspace.source + problem.source_high, 0)
    tile.upcoming = NULL
    tile.source_low = workspace.source + problem.source_low
    d = problem.row + 1
    tile.segments[d], tile.starts[d], tile.extents[d] = &workspace.channels, 0, problem.channels
    return open_frames(workspace)


cdef void close_workspace(char* memory) noexcept nogil:
    cdef Workspace* workspace = <Workspace*>memory
    cdef int d
    for d in range(workspace.program.problem.rank):
        if workspace.spares[d].arena.size:
            release(&workspace.spares[d].arena)
    if CHECKED:
        release(&workspace.regions)


cdef int enter_dim(Workspace* workspace, int d, Py_ssize_t index, View* target) noexcept nogil:
    cdef const Program* program = workspace.program
    cdef const Dim* dim = &program.problem.dims[d]
    cdef const Shelf* shelf = &program.tables.shelves[d]
    cdef Tile* tile = &workspace.tile
    cdef Py_ssize_t first_output = index * program.tiling.outputs[d]
    cdef int status = 0
    if index < shelf.kept:
        tile.segments[d] = &shelf.segments[index]
    else:
        tile.segments[d] = &workspace.spares[d].segment
        status = fill_spare(&workspace.spares[d], &program.schedule, &program.tiling, d, index)
    tile.starts[d], tile.extents[d] = 0, tile.segments[d].outputs
    tile.source.data += tile.segments[d].start * dim.source_stride
    tile.mean_offset += first_output * dim.mean_stride
    target.data += first_output * dim.target_stride
    return status


cdef int enter_tile(Workspace* workspace, Py_ssize_t number, View* target) noexcept nogil:
    cdef const Program* program = workspace.program
    cdef Py_ssize_t index, tiles
    cdef int d, status = 0
    workspace.tile.source.data, workspace.tile.mean_offset = workspace.source, 0
    target[0] = View(workspace.target, &workspace.target_strides[0], NULL, 0)
    for d in range(program.problem.row, -1, -1):
        if d != program.tables.slowest:
            index, tiles = 0, program.tables.shelves[d].tiles
            if tiles > 1:
                index, number = number % tiles, number // tiles
            status = status or enter_dim(workspace, d, index, target)
    return status or enter_dim(workspace, program.tables.slowest, number, target)


cdef int run_tile(char* memory, Py_ssize_t number, Watch* watch) noexcept nogil:
    cdef Tile* tile = &(<Workspace*>memory).tile
    cdef const Step* last = &tile.schedule.steps[tile.schedule.count - 1]
    cdef View target
    cdef int d = tile.tiling.band_dim, status = enter_tile(<Workspace*>memory, number, &target)
    tile.watch = watch
    if d < 0:
        status = status or last.owner.run(tile, last, &target)
    while d >= 0 and not status and tile.starts[d] < tile.segments[d].outputs:
        tile.extents[d] = min(tile.tiling.band, tile.segments[d].outputs - tile.starts[d])
        status = last.owner.run(tile, last, &target)
        tile.starts[d] += tile.extents[d]
        target.data += tile.extents[d] * target.strides[d]
    if streams_target(tile.schedule):
        end_streams()
    return status
