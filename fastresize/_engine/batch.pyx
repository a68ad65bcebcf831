cimport cython
from libc.string cimport memcpy, memset

from fastresize._engine.choices cimport Choices
from fastresize._engine.execute cimport close_workspace, open_workspace, run_tile, workspace_bytes
from fastresize._engine.job cimport Settings, check, current_settings
from fastresize._engine.machine cimport Machine
from fastresize._engine.memory cimport LINE_BYTES, NO_MEMORY, STOPPED, align, release, take
from fastresize._engine.program cimport Program, plan
from fastresize._engine.sampling cimport KEEP, Sampling
from fastresize._engine.team cimport choose_workers, run_items
from fastresize._engine.watch cimport Watch

cnp.import_array()

cdef enum:
    PLANNING_CYCLES = 10_000  # of a small item
    LEAST_SHARE_CYCLES = 100_000  # repays planning the item again
    SHARES_PER_WORKER = 16  # so that they all end at about the same time
    LEAST_SCRATCH_BYTES = 64 << 10
    USUAL_SCRATCH_BYTES = 256 << 10
    MOST_ITEM_BYTES = 4 << 20
    MOST_TEAM_BYTES = 32 << 20

cdef struct Desk:  # what one worker holds
    Program program
    const Operands* planned  # or NULL
    Arena scratch_owner
    char* scratch
    Py_ssize_t scratch_bytes
    char padding[LINE_BYTES]

cdef struct Run:
    const Member* members
    Py_ssize_t count
    const Machine* machine
    const Choices* choices
    int workers
    Desk* desks


cdef double guess_cycles(const Operands* operands) noexcept:
    cdef double read = operands.parts, written = operands.parts
    cdef const Sampling* s
    cdef int axis
    for axis in range(operands.rank):
        s = &operands.axes[axis]
        read *= s.outputs if s.action == KEEP else min(<double>s.outputs * s.widest, s.input_stop - s.input_start)
        written *= s.outputs
    return PLANNING_CYCLES + (read + written) / 2


cdef double guess_bytes(const Operands* operands) noexcept:
    cdef double taps = 0
    cdef int axis
    for axis in range(operands.rank):
        if operands.axes[axis].action != KEEP:
            taps += <double>operands.axes[axis].outputs * operands.axes[axis].max_taps
    return USUAL_SCRATCH_BYTES + taps * sizeof(double)


cdef Operands* copy_of(const Operands* operands, Arena* arena) except NULL:
    """With its own shape and strides, since another thread may replace an array's."""
    cdef Py_ssize_t size = operands.rank * sizeof(Py_ssize_t)
    cdef Operands* copy = <Operands*>take(arena, sizeof(Operands) + 3 * size)
    if copy == NULL:
        raise MemoryError
    cdef char* lists = <char*>(copy + 1)
    copy[0] = operands[0]
    copy.source_shape = <Py_ssize_t*>memcpy(lists, operands.source_shape, size)
    copy.source_strides = <Py_ssize_t*>memcpy(lists + size, operands.source_strides, size)
    copy.target_strides = <Py_ssize_t*>memcpy(lists + 2 * size, operands.target_strides, size)
    return copy


cdef Py_ssize_t cut_shares(Batch batch, int workers) noexcept:
    cdef double grain = max(batch.cycles / (workers * SHARES_PER_WORKER), <double>LEAST_SHARE_CYCLES)
    cdef Py_ssize_t at, shares = 0
    for at in range(batch.count):
        batch.members[at].first_share = shares
        batch.members[at].shares = max(<Py_ssize_t>(batch.members[at].cycles / grain), 1) if workers > 1 else 1
        shares += batch.members[at].shares
    return shares


cdef const Member* member_with(const Run* run, Py_ssize_t share) noexcept nogil:
    cdef Py_ssize_t middle, low = 0, high = min(share, run.count - 1)
    while run.members[high].first_share > share:
        middle = (low + high) // 2
        if run.members[middle + 1].first_share > share:
            high = middle
        else:
            low = middle + 1
    return &run.members[high]


cdef int prepare(Desk* desk, const Run* run, const Member* member) noexcept nogil:
    cdef int status
    if desk.planned == member.operands:
        return 0
    desk.planned = NULL
    release(&desk.program.arena)
    memset(&desk.program, 0, sizeof(Program))
    status = plan(&desk.program, member.operands, run.machine, run.choices, run.workers if member.shares > 1 else 1)
    if status:
        return status
    if workspace_bytes(&desk.program) > desk.scratch_bytes:
        release(&desk.scratch_owner)
        desk.scratch_bytes = max(workspace_bytes(&desk.program), <Py_ssize_t>LEAST_SCRATCH_BYTES)
        desk.scratch = <char*>take(&desk.scratch_owner, desk.scratch_bytes + LINE_BYTES)
        if desk.scratch == NULL:
            return NO_MEMORY
        desk.scratch = align(desk.scratch)
    desk.planned = member.operands
    return 0


cdef int work(void* context, Py_ssize_t share, int worker, Watch* watch) noexcept nogil:
    cdef const Run* run = <Run*>context
    cdef const Member* member = member_with(run, share)
    cdef Desk* desk = &run.desks[worker]
    cdef int status = prepare(desk, run, member)
    if status:
        return status
    cdef Py_ssize_t tiles = desk.program.tables.tiles, number = share - member.first_share
    cdef Py_ssize_t tile = tiles * number // member.shares, stop = tiles * (number + 1) // member.shares
    status = open_workspace(desk.scratch, &desk.program, member.x, member.out, False)
    while tile < stop and not status:
        status = run_tile(desk.scratch, tile, watch)
        tile += 1
        if tile < stop and watch.should_stop(watch):
            status = status or STOPPED
    close_workspace(desk.scratch)
    return status


@cython.final
cdef class Batch:
    def __cinit__(self, Py_ssize_t capacity):
        self.members, self.capacity = <Member*>take(&self.arena, capacity * sizeof(Member)), capacity
        if self.members == NULL:
            raise MemoryError

    def __dealloc__(self):
        release(&self.arena)

    cdef bint add(self, const Operands* operands, cnp.ndarray x, cnp.ndarray out) except -1:
        assert self.count < self.capacity and (operands != NULL or self.count)
        cdef Member* member = &self.members[self.count]
        if operands == NULL:
            member[0] = self.members[self.count - 1]
        elif guess_bytes(operands) > MOST_ITEM_BYTES:
            return False
        else:
            self.most_bytes = max(self.most_bytes, guess_bytes(operands))
            member.operands, member.cycles = copy_of(operands, &self.arena), guess_cycles(operands)
        member.x, member.out = x.data, out.data
        self.count += 1
        self.cycles += member.cycles
        return True

    cdef int run(self, int threads) except -1:
        cdef Settings settings = current_settings()
        cdef int worker, workers = choose_workers(threads, self.cycles)
        workers = min(workers, <int>(MOST_TEAM_BYTES / max(self.most_bytes, <double>USUAL_SCRATCH_BYTES)))
        cdef Desk* desks = <Desk*>take(&self.arena, workers * sizeof(Desk))
        cdef Run run = Run(self.members, self.count, &settings.machine, &settings.choices, workers, desks)
        if desks == NULL:
            raise MemoryError
        memset(desks, 0, workers * sizeof(Desk))
        try:
            return check(run_items(work, &run, cut_shares(self, workers), self.cycles, workers))
        finally:
            for worker in range(workers):
                release(&desks[worker].program.arena)
                release(&desks[worker].scratch_owner)
