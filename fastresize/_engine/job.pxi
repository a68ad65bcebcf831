# The Python face of the engine: memory, threads and signals.

cdef extern from *:
    """
    #ifdef _OPENMP
    #include <omp.h>
    #else
    #define omp_get_max_threads() 0
    #define omp_get_num_procs() 0
    #endif
    """
    int omp_get_max_threads()
    int omp_get_num_procs()

cdef extern from "numpy/arrayobject.h":
    object PyArray_NewFromDescr(
        type subtype, cnp.dtype dtype, int rank, cnp.npy_intp* shape, cnp.npy_intp* strides,
        void* data, int flags, PyObject* base,
    )

cdef enum:
    FIRST_BATCH_CYCLES = 4 << 20  # short, since page faults may cost a hundred times the estimate
    CYCLES_WORTH_THE_GIL = 10000
    STACK_SCRATCH_BYTES = 16 << 10
    KEPT_SCRATCH_BYTES = 8 << 20

cdef double SECONDS_BETWEEN_SIGNALS = 0.005


def openmp_threads():
    """OpenMP's default team size and its count of usable processors; both 0 in a build without OpenMP."""
    return omp_get_max_threads(), omp_get_num_procs()


cdef cnp.ndarray new_array(cnp.dtype dtype, int rank, cnp.npy_intp* shape, cnp.npy_intp* strides):
    Py_INCREF(dtype)  # the call steals a reference
    return PyArray_NewFromDescr(cnp.ndarray, dtype, rank, shape, strides, NULL, 0, NULL)


def allocate(tuple shape, cnp.dtype dtype, cnp.ndarray x, tuple input_shape):
    """A new array with its axes in the order that they have in the memory of x."""
    cdef cnp.npy_intp sizes[MAX_RANK]
    cdef cnp.npy_intp strides[MAX_RANK]
    cdef int order[MAX_RANK]
    cdef int d
    cdef cnp.npy_intp stride = dtype.itemsize
    for d in range(x.ndim):
        sizes[d] = input_shape[d]
    memory_order(x, sizes, order)
    for d in range(x.ndim - 1, -1, -1):
        sizes[order[d]], strides[order[d]] = shape[order[d]], stride
        stride *= max(sizes[order[d]], 1)
    return new_array(dtype, x.ndim, sizes, strides)


cdef class Scratch:
    cdef unsigned char[::1] memory

    def __init__(self, Py_ssize_t size):
        self.memory = np.empty(size + MAX_VECTOR_BYTES, np.uint8)


cdef Scratch kept_scratch = None  # fresh pages would cost a small job more than its resize


cdef Scratch take_scratch(Py_ssize_t size):
    global kept_scratch
    cdef Scratch scratch = kept_scratch
    kept_scratch = None
    return scratch if scratch is not None and scratch.memory.shape[0] >= size + MAX_VECTOR_BYTES else Scratch(size)


cdef int run_batch(
    const Schedule* job, char* x, char* out, char* scratch, Py_ssize_t start, Py_ssize_t stop, int team
) except -1 nogil:
    cdef Py_ssize_t chunk, count = stop - start, chunks = min(count, team)
    if team == 1 or count == 1:
        return run_tiles(job, x, out, scratch, start, stop)
    for chunk in prange(chunks, num_threads=team, schedule="static"):
        run_tiles(
            job, x, out, scratch + threadid() * scratch_bytes(job),
            start + count * chunk // chunks, start + count * (chunk + 1) // chunks,
        )
    return 0


@cython.final
cdef class Job:
    """A resize bound to the dtypes, shapes and strides of x and out. It may run on any arrays that share those.

    A format is (kind, bytes in a part of an item, whether they are swapped). `affine` holds the means and
    then the scales. `pillow_order` lists the axes for Pillow's 8-bit passes. `share(run, threads, cycles)`
    calls `run(team)` on a thread that may lead a team.
    """

    cdef Schedule schedule
    cdef tuple axes
    cdef object affine, share, threads
    cdef cnp.dtype dtype
    cdef cnp.npy_intp* layout
    cdef bint threaded, builds_tables
    cdef readonly Py_ssize_t nbytes

    def __init__(
        self, tuple axes, cnp.ndarray x, cnp.ndarray out, tuple source, tuple target,
        affine, pillow_order, threads, int most_threads, share,
    ):
        cdef Schedule* job = &self.schedule
        cdef Dim dims[MAX_RANK]
        cdef int rank = x.ndim
        cdef cnp.ndarray means = None
        self.axes, self.affine, self.share, self.threads, self.dtype = axes, affine, share, threads, out.dtype
        job.source, job.target = Format(source[0], source[1], source[2]), Format(target[0], target[1], target[2])
        if affine is not None:
            means = affine[0]
            job.means, job.scales = <double*>cnp.PyArray_DATA(means), <double*>cnp.PyArray_DATA(affine[1])
        read_axes(job, dims, axes, x, out, means)
        dims[rank] = untouched_dim(cnp.PyArray_ITEMSIZE(x) // job.source.size, job.source.size, job.target.size)
        choose_recipe(job, dims, rank + 1, pillow_order)
        rank = simplify_dims(job, dims, rank + 1)

        self.nbytes = rank * sizeof(Dim) + (job.recipe.passes + 8) * sizeof(Step) + 2 * out.ndim * sizeof(cnp.npy_intp)
        job.dims = <Dim*>memcpy(reserve(self.nbytes), dims, rank * sizeof(Dim))
        job.rank = rank
        self.layout = <cnp.npy_intp*>(job.dims + rank)
        memcpy(self.layout, out.shape, out.ndim * sizeof(cnp.npy_intp))
        memcpy(self.layout + out.ndim, out.strides, out.ndim * sizeof(cnp.npy_intp))
        job.steps = <Step*>(self.layout + 2 * out.ndim)
        choose_steps(job)
        choose_tile(job, most_threads)
        choose_prefetch(job)
        self.threaded = job.tiles > 1 and worth_threads(job.cycles, most_threads)
        self.nbytes += keep_segments(job) + (0 if affine is None else affine.nbytes)
        for dim in job.dims[:rank]:
            self.builds_tables |= dim.sampling != NULL and dim.built < dim.tiles

    def __dealloc__(self):
        release_segments(&self.schedule)
        free(self.schedule.dims)

    def __call__(self, cnp.ndarray x, cnp.ndarray out):
        cdef char stack[STACK_SCRATCH_BYTES + MAX_VECTOR_BYTES]
        cdef const Schedule* job = &self.schedule
        if out is None:
            out = new_array(self.dtype, x.ndim, self.layout, self.layout + x.ndim)
        if self.threaded:
            self.share(partial(self.run, x, out), self.threads, job.cycles)
        elif job.cycles < CYCLES_WORTH_THE_GIL and scratch_bytes(job) <= STACK_SCRATCH_BYTES:
            run_tiles(job, cnp.PyArray_BYTES(x), cnp.PyArray_BYTES(out), align(stack), 0, job.tiles)
        else:
            self.run(x, out, 1)
        return out

    cpdef run(self, cnp.ndarray x, cnp.ndarray out, int team):
        global kept_scratch
        cdef const Schedule* job = &self.schedule
        cdef Scratch scratch = take_scratch(team * scratch_bytes(job))
        cdef char* source = cnp.PyArray_BYTES(x)
        cdef char* target = cnp.PyArray_BYTES(out)
        cdef Py_ssize_t start = 0, batch = team * <Py_ssize_t>ceil(
            job.tiles * min(FIRST_BATCH_CYCLES / job.cycles, 1.0)
        )
        cdef double began = 0
        if self.builds_tables:  # which the estimate leaves out
            batch = team
        while start < job.tiles:
            if start + batch < job.tiles:
                began = monotonic()
            with nogil:
                run_batch(job, source, target, align(&scratch.memory[0]), start, min(start + batch, job.tiles), team)
            start += batch
            if start < job.tiles:
                batch = round_up(
                    <Py_ssize_t>ceil(batch * SECONDS_BETWEEN_SIGNALS / max(monotonic() - began, 0.0025)), team
                )
                PyErr_CheckSignals()
        if scratch.memory.shape[0] <= KEPT_SCRATCH_BYTES + team * 2 * CACHE_BYTES:
            kept_scratch = scratch

    @property
    def scratch_bytes(self):
        """For each thread."""
        return scratch_bytes(&self.schedule)

    def __repr__(self):
        cdef const Schedule* job = &self.schedule
        names = ("blend", "pick", "plane", "transpose", "convert", "normalize", "move")
        steps = [
            names[step.operation] + "-wide" * step.wide + "-near" * step.near + "-fixed" * bool(step.shift)
            + f"({step.dim})" * (step.dim >= 0)
            for step in job.steps[:job.step_count]
        ]
        tile = [f"{dim.tile}/{dim.size}" for dim in job.dims[:job.rank]]
        return f"<Job {' > '.join(steps)}, tile {' x '.join(tile)}, {job.cycles:.0f} cycles>"
