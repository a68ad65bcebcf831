cimport cython
cimport numpy as cnp
from libc.string cimport memcpy

from fastresize._engine.execute cimport close_workspace, open_workspace, run_tile, workspace_bytes
from fastresize._engine.job cimport Formats, Job, new_job
from fastresize._engine.memory cimport LINE_BYTES, NO_MEMORY, align
from fastresize._engine.problem cimport Format
from fastresize._engine.system cimport load, replace
from fastresize._engine.team cimport repaid_workers
from fastresize._engine.watch cimport Watch
from fastresize._kernels.holes cimport Nodata
from fastresize.onnxruntime._c_api cimport ORT_FAIL, OrtValue

import os

cnp.import_array()

cdef enum:
    FILLED_BYTES = 4096  # a margin is copied from its own start, so much at a time

cdef int cores = os.cpu_count() or 1  # onnxruntime does not say how many threads its pool has

cdef struct Run:
    Watch watch  # first, so that a Watch* is a Run*
    const Host* host
    const Stage* stage
    char* x
    char* out
    int64_t next_tile  # atomic
    int64_t status  # atomic: the first failure


cdef char* borrow(const Host* host, Py_ssize_t size) noexcept nogil:
    """From the session's arena, or NULL."""
    cdef void* memory = NULL
    host.api.ReleaseStatus(host.api.AllocatorAlloc(host.allocator, size, &memory))
    return <char*>memory


cdef void give_back(const Host* host, char* memory) noexcept nogil:
    host.api.ReleaseStatus(host.api.AllocatorFree(host.allocator, memory))


cdef OrtStatus* failure(const Host* host, int status) noexcept nogil:
    if status == NO_MEMORY:
        return host.api.CreateStatus(ORT_FAIL, "fastresize ran out of memory")
    return host.api.CreateStatus(ORT_FAIL, "fastresize could not run its own plan; please report this node")


cdef bint has_failed(Watch* watch) noexcept nogil:
    return load(&(<Run*>watch).status) != 0


cdef int run_tiles(Run* run, char* workspace) noexcept nogil:
    """Takes ever shorter ranges of tiles, so that neighbours stay on one thread and all threads end together."""
    cdef int64_t start, stop, tile, tiles = run.stage.program.tables.tiles
    cdef int status
    while True:
        start = load(&run.next_tile)
        if start == tiles or has_failed(&run.watch):
            return 0
        stop = start + max((tiles - start) // (2 * run.stage.workers), 1)
        if replace(&run.next_tile, start, stop):
            for tile in range(start, stop):
                status = run_tile(workspace, tile, &run.watch)
                if status:
                    return status


cdef void work(void* context, size_t worker) noexcept nogil:
    """A pool with fewer threads than workers runs them in turn, and the later ones find nothing left."""
    cdef Run* run = <Run*>context
    cdef const Program* program = run.stage.program
    if load(&run.next_tile) == program.tables.tiles:
        return
    cdef char* memory = borrow(run.host, workspace_bytes(program) + LINE_BYTES)
    cdef int status = NO_MEMORY
    if memory != NULL:
        status = open_workspace(align(memory), program, run.x, run.out, False) or run_tiles(run, align(memory))
        close_workspace(align(memory))
        give_back(run.host, memory)
    if status:
        replace(&run.status, 0, status)


cdef void fill(const Stage* stage, char* out, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t part, done = min(stage.itemsize, size)
    memcpy(out, stage.item, done)
    while done < size:
        part = min(done, size - done, <Py_ssize_t>FILLED_BYTES)
        memcpy(out + done, out, part)
        done += part


cdef void fill_margins(const Stage* stage, int axis, char* out, Py_ssize_t size) noexcept nogil:
    """Of the `size` bytes that hold this axis and the later ones."""
    cdef Py_ssize_t at, stride = size // stage.shape[axis]
    cdef int later
    fill(stage, out, stage.starts[axis] * stride)
    fill(stage, out + stage.stops[axis] * stride, size - stage.stops[axis] * stride)
    for later in range(axis + 1, stage.rank):
        if stage.stops[later] - stage.starts[later] < stage.shape[later]:
            for at in range(stage.starts[axis], stage.stops[axis]):
                fill_margins(stage, axis + 1, out + at * stride, stride)
            return


cdef OrtStatus* run_stage(const Host* host, const Stage* stage, char* x, char* out) noexcept nogil:
    cdef Run run = Run(Watch(has_failed), host, stage, x, out + stage.offset, 0, 0)
    cdef OrtStatus* error = NULL
    if stage.item != NULL:
        fill_margins(stage, 0, out, stage.nbytes)
    if stage.workers > 1:
        error = host.api.KernelContext_ParallelFor(host.context, work, stage.workers, 0, &run)
    elif stage.program != NULL:
        work(&run, 0)
    return failure(host, run.status) if run.status and error == NULL else error


cdef OrtStatus* run_two_stages(const Host* host, const Stage* stages, char* x, char* out) noexcept nogil:
    cdef char* between = borrow(host, stages[0].nbytes)
    if between == NULL:
        return failure(host, NO_MEMORY)
    cdef OrtStatus* error = run_stage(host, &stages[0], x, between)
    if error == NULL:
        error = run_stage(host, &stages[1], between, out)
    give_back(host, between)
    return error


@cython.final
@cython.no_gc
cdef class Stages:
    def __cinit__(self, list resizes not None):
        """`resizes` are those of _planning.py."""
        if not 0 < len(resizes) <= MOST_STAGES:
            raise ValueError(f"a node is 1 to {MOST_STAGES} resizes, not {len(resizes)}")
        self.owned, self.nbytes = [], sizeof(self.stages)
        for resize in resizes:
            self.add(&self.stages[self.count], resize)
            self.count += 1

    cdef int add(self, Stage* stage, resize) except -1:
        cdef cnp.ndarray out = resize.out, inside = out[resize.geometry.inside]
        cdef bytes item = resize.item
        cdef Job job
        cdef int axis
        stage.rank, stage.nbytes, stage.itemsize = out.ndim, out.nbytes, out.itemsize
        for axis, part in enumerate(resize.geometry.inside):
            stage.shape[axis], stage.starts[axis], stage.stops[axis] = out.shape[axis], part.start, part.stop
        if inside.size < out.size:
            stage.item = item
            self.owned.append(item)
        if inside.size:
            source, target = Format(resize.formats[0], False, False), Format(resize.formats[2], False, False)
            formats = Formats(source, target, False, Nodata(False, 0, 0, 0))
            job = new_job(resize.geometry, resize.x, inside, formats, None, cores)
            stage.program, stage.offset = &job.program, inside.data - out.data
            stage.workers = repaid_workers(job.cycles, min(job.most_threads, job.program.tables.tiles))
            self.owned.append(job)
            self.nbytes += job.nbytes
        return 0

    cdef OrtStatus* run(self, const Host* host, char* x) noexcept nogil:
        cdef const Stage* last = &self.stages[self.count - 1]
        cdef OrtValue* output = NULL
        cdef void* out = NULL
        cdef OrtStatus* error = host.api.KernelContext_GetOutput(host.context, 0, last.shape, last.rank, &output)
        if error == NULL and last.nbytes:
            error = host.api.GetTensorMutableData(output, &out)
        if out == NULL:
            return error
        if self.count == 1:
            return run_stage(host, last, x, <char*>out)
        return run_two_stages(host, self.stages, x, <char*>out)
