cimport cython
from libc.string cimport memcmp, memcpy, memset

from fastresize._engine.choices cimport Choices
from fastresize._engine.execute cimport close_workspace, open_workspace, run_tile, workspace_bytes
from fastresize._engine.job cimport Settings, check, current_settings
from fastresize._engine.machine cimport Machine
from fastresize._engine.memo cimport Memo, forget
from fastresize._engine.memory cimport LINE_BYTES, NO_MEMORY, STOPPED, align, recycle, release, take
from fastresize._engine.program cimport Program, plan_tiles
from fastresize._engine.sampling cimport KEEP
from fastresize._engine.segments cimport share_tables
from fastresize._engine.team cimport choose_workers, run_items
from fastresize._engine.traffic cimport LEAD_BYTES
from fastresize._engine.watch cimport Watch

cdef enum:
    PLANNING_CYCLES = 5000  # of a small item
    LEAST_SHARE_CYCLES = 100_000  # repays planning the item again
    SMALL_CYCLES = 60_000
    SHARES_PER_WORKER = 16  # so that they all end at about the same time
    USUAL_SCRATCH_BYTES = 256 << 10
    MOST_ITEM_BYTES = 4 << 20
    MOST_TEAM_BYTES = 32 << 20
    MOST_MEMO_BYTES = 4 << 20  # of a worker
    TEAM_MEMO_BYTES = 12 << 20

cdef struct Desk:  # what one worker holds
    Program program
    const Member* planned  # or NULL
    Memo* memo  # or NULL
    char* scratch  # in the arena of the program
    char padding[LINE_BYTES]

cdef struct Run:
    const Member* members
    Py_ssize_t count
    const Machine* machine
    const Choices* choices
    int workers
    Py_ssize_t memo_bytes  # for each
    Desk* desks


cdef double guess_cycles(const Operands* model, const Axis* axes) noexcept:
    cdef double read = model.parts, written = model.parts
    cdef const Sampling* s
    cdef int axis
    for axis in range(model.rank):
        s = axes[axis].sampling
        read *= s.outputs if s.action == KEEP else min(<double>s.outputs * s.widest, s.input_stop - s.input_start)
        written *= s.outputs
    return PLANNING_CYCLES + (read + written) / 2


cdef double guess_bytes(int rank, const Axis* axes) noexcept:
    cdef double taps = 0
    cdef int axis
    for axis in range(rank):
        if axes[axis].sampling.action != KEEP:
            taps += <double>axes[axis].sampling.outputs * axes[axis].sampling.max_taps
    return USUAL_SCRATCH_BYTES + taps * sizeof(double)


cdef void* take_or_raise(Arena* arena, Py_ssize_t size) except NULL:
    cdef void* memory = take(arena, size)
    if memory == NULL:
        raise MemoryError
    return memory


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


cdef int assemble(Operands* operands, const Member* member, Arena* arena) noexcept nogil:
    cdef int axis, rank = member.model.rank
    cdef Sampling* samplings = <Sampling*>take(arena, rank * (sizeof(Sampling) + 3 * sizeof(Py_ssize_t)))
    if samplings == NULL:
        return NO_MEMORY
    cdef Py_ssize_t* lists = <Py_ssize_t*>(samplings + rank)
    for axis in range(rank):
        samplings[axis], lists[axis] = member.axes[axis].sampling[0], member.axes[axis].source_length
        lists[rank + axis], lists[2 * rank + axis] = member.axes[axis].source_stride, member.axes[axis].target_stride
    operands.axes, operands.source_shape = samplings, lists
    operands.source_strides, operands.target_strides = lists + rank, lists + 2 * rank
    return 0


cdef int plan_member(Desk* desk, const Run* run, const Member* member) noexcept nogil:
    cdef Program* program = &desk.program
    cdef Operands operands = member.model[0]
    recycle(&program.arena)
    if desk.memo != NULL and desk.memo.arena.size > run.memo_bytes:
        forget(desk.memo)
    return (
        (0 if member.axes == NULL else assemble(&operands, member, &program.arena))
        or plan_tiles(program, &operands, run.machine, run.choices, run.workers if member.shares > 1 else 1)
        or share_tables(&program.tables, &program.schedule, &program.tiling, &program.arena, desk.memo)
    )


cdef int prepare(Desk* desk, const Run* run, const Member* member) noexcept nogil:
    if desk.planned != NULL and desk.planned.axes == member.axes:
        return 0
    desk.planned = NULL
    cdef int status = plan_member(desk, run, member)
    if status:
        return status
    desk.scratch = <char*>take(&desk.program.arena, workspace_bytes(&desk.program) + LINE_BYTES)
    if desk.scratch == NULL:
        return NO_MEMORY
    desk.scratch, desk.planned = align(desk.scratch), member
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


cdef bint is_small(const Operands* model, const Axis* axes) noexcept:
    return guess_cycles(model, axes) < SMALL_CYCLES and guess_bytes(model.rank, axes) < MOST_ITEM_BYTES


cdef int run_small(const Operands* model, const Axis* axes, char* x, char* out, Memos memos) except -1:
    cdef Settings settings = current_settings()
    cdef Member member = Member(model, NULL, x, out, guess_cycles(model, axes), 0, 1)
    cdef Desk desk
    cdef Run run = Run(&member, 1, &settings.machine, &settings.choices, 1, MOST_MEMO_BYTES, &desk)
    desk.program.arena, desk.planned, desk.memo = memos.arena, NULL, memos.for_worker(0)
    try:
        return check(run_items(work, &run, 1, member.cycles, 1))
    finally:
        memos.arena = desk.program.arena


@cython.final
cdef class Batch:
    def __cinit__(self, Py_ssize_t capacity):
        self.members, self.capacity = <Member*>take_or_raise(&self.arena, capacity * sizeof(Member)), capacity

    def __dealloc__(self):
        release(&self.arena)

    cdef int follow(self, Operands model) except -1:
        self.model = <Operands*>memcpy(take_or_raise(&self.arena, sizeof(Operands)), &model, sizeof(Operands))
        return 0

    cdef bint add(self, const Axis* axes, char* x, char* out) except -1:
        assert self.count < self.capacity and self.model != NULL
        cdef Member* member = &self.members[self.count]
        cdef Py_ssize_t size = self.model.rank * sizeof(Axis)
        cdef double nbytes = guess_bytes(self.model.rank, axes)
        if nbytes > MOST_ITEM_BYTES:
            return False
        if self.count and (member - 1).model == self.model and not memcmp((member - 1).axes, axes, size):
            member.axes = (member - 1).axes
        else:
            member.axes = <Axis*>memcpy(take_or_raise(&self.arena, size), axes, size)
        member.model, member.x, member.out, member.cycles = self.model, x, out, guess_cycles(self.model, axes)
        self.count += 1
        self.cycles += member.cycles
        self.most_bytes = max(self.most_bytes, nbytes)
        return True

    cdef int run(self, int threads, Memos memos) except -1:
        cdef Settings settings = current_settings()
        cdef int worker, workers = choose_workers(threads, self.cycles)
        workers = min(workers, <int>(MOST_TEAM_BYTES / max(self.most_bytes, <double>USUAL_SCRATCH_BYTES)))
        cdef Desk* desks = <Desk*>take_or_raise(&self.arena, workers * sizeof(Desk))
        cdef Py_ssize_t memo_bytes = min(<int>MOST_MEMO_BYTES, TEAM_MEMO_BYTES // workers)
        cdef Machine machine = settings.machine
        cdef Run run = Run(self.members, self.count, &machine, &settings.choices, workers, memo_bytes, desks)
        if self.cycles > machine.cached_bytes:  # about its bytes; many small items are no more cached than a large one
            machine.cached_bytes = LEAD_BYTES
        memset(desks, 0, workers * sizeof(Desk))
        for worker in range(workers):
            desks[worker].memo = memos.for_worker(worker)
        try:
            return check(run_items(work, &run, cut_shares(self, workers), self.cycles, workers))
        finally:
            for worker in range(workers):
                release(&desks[worker].program.arena)
