from cpython.pyport cimport PY_SSIZE_T_MAX

from fastresize._kernels.alpha_lanes cimport Masks, load_products, masks_for
from fastresize._kernels.blend cimport Blend, Output
from fastresize._kernels.kinds cimport F32, F64, I16, U8, U16, Kind, is_float, size_of
from fastresize._kernels.lanes cimport is_valid, lanes_of, load, multiply_add, neutral, read, splat, splat_term, write
from fastresize._kernels.rows cimport source_row, target_row
from fastresize._kernels.vector cimport VECTOR_BYTES, v_and, v_prefetch, vec
from fastresize._kernels.weights cimport FLOATS_WITH_ZEROS

cdef enum:
    MOST_OUTPUTS = 4  # that are summed at once
    MOST_SUMS = 16

cdef struct Form:  # the compile-time part
    Kind source
    Kind work
    int planes  # 1 for alpha, 2 for holes
    int outputs

cdef struct Context:
    Weigh job
    Masks masks

cdef struct Stretch:  # consecutive samples, and some outputs that have them all as taps
    const char* source
    Py_ssize_t samples
    int outputs
    char* targets[MOST_OUTPUTS]
    const char* weights[MOST_OUTPUTS]
    bint is_new[MOST_OUTPUTS]  # otherwise the target holds the sum of its earlier taps

ctypedef void (*Instance)(const Stretch* stretch, const Context* context) noexcept nogil


cdef inline void load_planes(
    Form form, const Context* context, const char* p, vec* x, int vectors, Py_ssize_t count
) noexcept nogil:
    cdef vec valid
    cdef int v
    if form.planes == 1:
        load_products(context.masks, p, x, vectors, count)
        return
    for v in range(vectors):
        x[v] = load(form.work, form.source, p + v * lanes_of(form.work) * size_of(form.source), count)
        valid = is_valid(form.work, form.source, x[v], context.job.nodata)
        x[v], x[vectors + v] = v_and(x[v], valid), v_and(splat(form.work, 1), valid)


cdef inline void add_chunk(
    Form form, const Stretch* stretch, const Context* context, int vectors, Py_ssize_t at, Py_ssize_t count
) noexcept nogil:
    """`count` elements in each vector, from `at` on."""
    cdef vec sums[MOST_SUMS]
    cdef vec x[4]
    cdef vec weight
    cdef const char* source = stretch.source + at * size_of(form.source)
    cdef Py_ssize_t sample, size = count * size_of(form.work)
    cdef Py_ssize_t[4] places
    cdef int k, v, loaded = vectors * form.planes
    for v in range(loaded):
        places[v] = at * size_of(form.work) + v % vectors * VECTOR_BYTES + v // vectors * context.job.plane_stride
    for k in range(form.outputs):
        for v in range(loaded):
            sums[k * loaded + v] = neutral(form.work) if stretch.is_new[k] else read(
                stretch.targets[k] + places[v], size, VECTOR_BYTES
            )
    for sample in range(stretch.samples):
        for v in range((vectors * lanes_of(form.work) * size_of(form.source) + 63) // 64):
            v_prefetch(source + context.job.blend.source_ahead + 64 * v)
        load_planes(form, context, source, x, vectors, count)
        for k in range(form.outputs):
            weight = splat_term(form.work, stretch.weights[k], sample)
            for v in range(loaded):
                sums[k * loaded + v] = multiply_add(form.work, sums[k * loaded + v], x[v], weight)
        source += context.job.blend.source_step
    for k in range(form.outputs):
        for v in range(loaded):
            write(stretch.targets[k] + places[v], &sums[k * loaded + v], 1, size, VECTOR_BYTES)


cdef inline void add_run(Form form, Stretch stretch, Context context, int outputs) noexcept nogil:
    cdef int lanes = lanes_of(form.work), vectors = (4 if outputs <= 2 or VECTOR_BYTES == 64 else 2) // form.planes
    cdef Py_ssize_t at = 0, run = context.job.blend.run
    form.outputs = outputs
    while at + vectors * lanes <= run:
        add_chunk(form, &stretch, &context, vectors, at, lanes)
        at += vectors * lanes
    while at < run:
        add_chunk(form, &stretch, &context, 1, at, min(run - at, <Py_ssize_t>lanes))
        at += lanes


cdef inline void add_stretch(Form form, const Stretch* stretch, const Context* context) noexcept nogil:
    if stretch.outputs == 1:
        add_run(form, stretch[0], context[0], 1)
    elif stretch.outputs == 2:
        add_run(form, stretch[0], context[0], 2)
    elif stretch.outputs == 3:
        add_run(form, stretch[0], context[0], 3)
    elif stretch.outputs == 4:
        add_run(form, stretch[0], context[0], 4)


cdef void with_alpha(const Stretch* stretch, const Context* context) noexcept nogil:
    add_stretch(Form(U8, F32, 1, 0), stretch, context)


cdef void integers_with_holes(const Stretch* stretch, const Context* context) noexcept nogil:
    if context.job.blend.source == U8:
        add_stretch(Form(U8, F32, 2, 0), stretch, context)
    elif context.job.blend.source == U16:
        add_stretch(Form(U16, F32, 2, 0), stretch, context)
    else:
        add_stretch(Form(I16, F32, 2, 0), stretch, context)


cdef void floats_with_holes(const Stretch* stretch, const Context* context) noexcept nogil:
    if context.job.blend.source == F32:
        add_stretch(Form(F32, F32, 2, 0), stretch, context)
    else:
        add_stretch(Form(F64, F64, 2, 0), stretch, context)


cdef inline Py_ssize_t end_of(const Output* output) noexcept nogil:
    return output.first + output.count


cdef Py_ssize_t next_change(const Blend* blend, Py_ssize_t i, Py_ssize_t sample, Py_ssize_t span) noexcept nogil:
    """The first sample after this one at which the taps of an output, from number `i` on, start or end."""
    cdef Py_ssize_t change = PY_SSIZE_T_MAX
    cdef bint skips
    while i < blend.count and blend.outputs[i].first - span < change:
        if blend.outputs[i].first > sample:
            change = min(change, blend.outputs[i].first)
        elif end_of(&blend.outputs[i]) > sample:
            skips = blend.outputs[i].form == FLOATS_WITH_ZEROS and is_float(blend.source)  # 0 * NaN is NaN
            change = min(change, sample + 1 if skips else end_of(&blend.outputs[i]))
        i += 1
    return change


cdef inline bint is_skipped(const Blend* blend, const char* weight) noexcept nogil:
    return (<const float*>weight)[0] == 0 if blend.source == F32 else blend.source == F64 and (<double*>weight)[0] == 0


cdef void weigh_row(Instance add, const Context* context, Py_ssize_t row) noexcept nogil:
    cdef const Blend* blend = &context.job.blend
    cdef Py_ssize_t i, stop, done = 0, span = context.job.span, sample = next_change(blend, 0, -1, span)
    cdef const Output* output
    cdef const char* weight
    cdef Stretch stretch
    while done < blend.count:
        stop, i = next_change(blend, done, sample, span), done
        stretch.source = source_row(&blend.rows, row) + sample * blend.source_step
        stretch.samples, stretch.outputs = stop - sample, 0
        while i < blend.count and blend.outputs[i].first - span < sample:
            output = &blend.outputs[i]
            weight = blend.weights + i * blend.weight_pitch + (sample - output.first) * size_of(blend.work)
            if output.first <= sample < end_of(output) and not is_skipped(blend, weight):
                stretch.targets[stretch.outputs] = target_row(&blend.rows, row) + i * blend.target_step
                stretch.weights[stretch.outputs], stretch.is_new[stretch.outputs] = weight, output.first == sample
                stretch.outputs += 1
            if stretch.outputs == MOST_OUTPUTS:
                add(&stretch, context)
                stretch.outputs = 0
            i += 1
        add(&stretch, context)
        sample = stop
        while done < blend.count and end_of(&blend.outputs[done]) <= sample:
            done += 1


cdef void weigh(const Weigh* arguments) noexcept nogil:
    cdef Context context = Context(arguments[0], masks_for(arguments.channels or 4, 1))
    cdef Instance add = floats_with_holes if is_float(arguments.blend.source) else integers_with_holes
    cdef Py_ssize_t row
    for row in range(arguments.blend.rows.count):
        weigh_row(with_alpha if arguments.channels else add, &context, row)
