# The Python face of the engine: memory, threads and signals.

cdef extern from "numpy/arrayobject.h":
    object PyArray_NewFromDescr(
        type subtype, cnp.dtype dtype, int rank, cnp.npy_intp* shape, cnp.npy_intp* strides,
        void* data, int flags, PyObject* base,
    )

cdef enum:
    CYCLES_WORTH_THE_GIL = 10000
    STACK_SCRATCH_BYTES = 16 << 10
    KEPT_SCRATCH_BYTES = 8 << 20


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


cdef struct Call:
    const Schedule* job
    char* x
    char* out
    char* scratch

ctypedef int (*RunTiles)(const Schedule*, char*, char*, char*, Py_ssize_t, Py_ssize_t) noexcept nogil


cdef int run_tile(void* context, Py_ssize_t tile, int worker, Watch* watch) noexcept nogil:
    """The cast turns the MemoryError of run_tiles into its status, -1."""
    cdef const Call* call = <Call*>context
    cdef char* scratch = call.scratch + worker * scratch_bytes(call.job)
    return (<RunTiles>run_tiles)(call.job, call.x, call.out, scratch, tile, tile + 1)


@cython.final
cdef class Job:
    """A resize bound to the dtypes, shapes and strides of x and out. It may run on any arrays that share those.

    A format is (kind, bytes in a part of an item, whether they are swapped). `affine` holds the means and
    then the scales.
    """

    cdef Schedule schedule
    cdef Geometry geometry
    cdef object affine
    cdef cnp.dtype dtype
    cdef cnp.npy_intp* layout
    cdef int threads
    cdef readonly Py_ssize_t nbytes

    def __init__(
        self, Geometry geometry not None, cnp.ndarray x, cnp.ndarray out, tuple source, tuple target,
        affine, threads, int most_threads, share,
    ):
        cdef Schedule* job = &self.schedule
        cdef Dim dims[MAX_RANK]
        cdef int rank = x.ndim
        cdef cnp.ndarray means = None
        self.geometry, self.affine, self.threads, self.dtype = geometry, affine, most_threads, out.dtype
        job.source, job.target = Format(source[0], source[1], source[2]), Format(target[0], target[1], target[2])
        if affine is not None:
            means = affine[0]
            job.means, job.scales = <double*>cnp.PyArray_DATA(means), <double*>cnp.PyArray_DATA(affine[1])
        read_axes(job, dims, geometry.axes, x, out, means)
        dims[rank] = untouched_dim(cnp.PyArray_ITEMSIZE(x) // job.source.size, job.source.size, job.target.size)
        choose_recipe(job, dims, rank + 1, geometry.rounds_between)
        rank = simplify_dims(job, dims, rank + 1)

        self.nbytes = rank * sizeof(Dim) + (job.recipe.passes + 8) * sizeof(Step) + 2 * out.ndim * sizeof(cnp.npy_intp)
        job.dims = <Dim*>memcpy(reserve(self.nbytes), dims, rank * sizeof(Dim))
        job.rank = rank
        self.layout = <cnp.npy_intp*>(job.dims + rank)
        memcpy(self.layout, out.shape, out.ndim * sizeof(cnp.npy_intp))
        memcpy(self.layout + out.ndim, out.strides, out.ndim * sizeof(cnp.npy_intp))
        job.steps = <Step*>(self.layout + 2 * out.ndim)
        choose_steps(job)
        choose_tile(job, most_workers(self.threads))
        choose_prefetch(job)
        self.nbytes += keep_segments(job) + (0 if affine is None else affine.nbytes)

    def __dealloc__(self):
        release_segments(&self.schedule)
        free(self.schedule.dims)

    def __call__(self, cnp.ndarray x, cnp.ndarray out):
        cdef char stack[STACK_SCRATCH_BYTES + MAX_VECTOR_BYTES]
        cdef const Schedule* job = &self.schedule
        if out is None:
            out = new_array(self.dtype, x.ndim, self.layout, self.layout + x.ndim)
        if job.cycles < CYCLES_WORTH_THE_GIL and scratch_bytes(job) <= STACK_SCRATCH_BYTES:
            run_tiles(job, cnp.PyArray_BYTES(x), cnp.PyArray_BYTES(out), align(stack), 0, job.tiles)
        else:
            self.run(x, out, choose_workers(self.threads, job.cycles) if job.tiles > 1 else 1)
        return out

    cdef run(self, cnp.ndarray x, cnp.ndarray out, int team):
        global kept_scratch
        cdef const Schedule* job = &self.schedule
        cdef Scratch scratch = take_scratch(team * scratch_bytes(job))
        cdef Call call = Call(job, cnp.PyArray_BYTES(x), cnp.PyArray_BYTES(out), align(&scratch.memory[0]))
        if run_items(run_tile, &call, job.tiles, job.cycles, team) < 0:
            raise MemoryError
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
