from fastresize._kernels.kinds cimport F32, F64
from fastresize._kernels.lanes cimport multiply, multiply_add, read, splat_term, write_or_stream
from fastresize._kernels.rows cimport source_row, target_row
from fastresize._kernels.vector cimport VECTOR_BYTES, v_hold, v_prefetch, vec

cdef struct Shape:  # the compile-time part
    Kind kind
    bint across_first
    int width  # bytes that hold a pixel, or 0 if it takes several vectors
    int targets  # rows, one or two
    int sources  # the first target's taps are the first two of these rows, and the second's the last two

cdef struct Strip:  # the rows that are blended together
    const char* sources[4]
    char* targets[2]
    vec weights[4]
    Py_ssize_t ahead  # bytes from each source to what it prefetches
    bint streams

ctypedef void (*Instance)(const Bilinear* job, Py_ssize_t plane) noexcept nogil


cdef inline vec mix(Shape shape, vec first, vec second, const vec* weights, int taps) noexcept nogil:
    first = multiply(shape.kind, first, weights[0])
    return multiply_add(shape.kind, first, second, weights[1]) if taps > 1 else first


cdef inline void blend_vector(
    Shape shape, const Strip* strip, const vec* weights, int taps, Py_ssize_t left, Py_ssize_t right, Py_ssize_t at,
    Py_ssize_t size,
) noexcept nogil:
    """`size` bytes from the offsets `left` and `right` of each source, to `at` of each target."""
    cdef vec lefts[4]
    cdef vec rights[4]
    cdef vec made, other
    cdef int row, upper, lower, width = shape.width or VECTOR_BYTES
    for row in range(shape.sources):
        lefts[row] = read(strip.sources[row] + left, size, width)
        rights[row] = read(strip.sources[row] + right, size, width)
        if shape.across_first:
            lefts[row] = mix(shape, lefts[row], rights[row], weights, taps)
        elif shape.sources < 2 * shape.targets:
            lefts[row], rights[row] = v_hold(lefts[row]), v_hold(rights[row])
    for row in range(shape.targets):
        upper = row * (shape.sources - 2)
        lower = upper + (shape.sources > 1)
        made = mix(shape, lefts[upper], lefts[lower], &strip.weights[2 * row], shape.sources)
        if not shape.across_first:
            other = mix(shape, rights[upper], rights[lower], &strip.weights[2 * row], shape.sources)
            made = mix(shape, made, other, weights, taps)
        write_or_stream(strip.streams, strip.targets[row] + at, &made, 1, size, width)


cdef inline void blend_pixel(
    Shape shape, const Axis* across, const Strip* strip, Py_ssize_t i, int taps, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t at = 0, left = across.outputs[i].first * across.source_step, target = i * across.target_step
    cdef Py_ssize_t right = left + (taps - 1) * across.source_step
    cdef vec weights[2]
    cdef int k
    for k in range(2):
        weights[k] = splat_term(shape.kind, across.weights + i * across.weight_pitch, k * (taps - 1))
    if shape.width:
        blend_vector(shape, strip, weights, taps, left, right, target, size)
        return
    while at < size - VECTOR_BYTES:
        blend_vector(shape, strip, weights, taps, left + at, right + at, target + at, VECTOR_BYTES)
        at += VECTOR_BYTES
    at = size - VECTOR_BYTES  # the last vector overlaps the one before
    blend_vector(shape, strip, weights, taps, left + at, right + at, target + at, VECTOR_BYTES)


cdef inline void fetch_pixel(
    Shape shape, const Axis* across, const Strip* strip, Py_ssize_t i, Py_ssize_t size, Py_ssize_t* fetched
) noexcept nogil:
    """The lines that the same pixel of the next strip will read, in the rows that this strip does not have."""
    cdef Py_ssize_t left = across.outputs[i].first * across.source_step
    cdef int row
    fetched[0] = max(fetched[0], left)
    while fetched[0] < left + across.source_step + size:
        for row in range(shape.sources - (4 if shape.sources == 4 else min(shape.sources, 2)), shape.sources):
            v_prefetch(strip.sources[row] + strip.ahead + fetched[0])
        fetched[0] += 64


cdef inline Py_ssize_t whole_pixels(Shape shape, const Bilinear* job, const char* highest) noexcept nogil:
    """How many outputs may load and store `width` bytes, the excess being overwritten by later ones."""
    cdef const Axis* across = &job.across
    cdef Py_ssize_t count = max(across.count - (shape.width - 1) // job.pixel_bytes, 0)
    cdef Py_ssize_t room = job.source_end - highest - shape.width
    if shape.width == 0 or shape.width == job.pixel_bytes:
        return across.count
    if across.target_step != job.pixel_bytes or across.source_step < 0:
        return 0
    while count and (across.outputs[count - 1].first + 2) * across.source_step > room:
        count -= 1
    return count


cdef inline void blend_strip(
    Shape shape, const Bilinear* job, Py_ssize_t plane, Py_ssize_t first, int targets, int sources
) noexcept nogil:
    cdef const Axis* down = &job.down
    cdef const char* origin = source_row(&job.planes, plane)
    cdef Axis across = job.across  # a copy that no store can alias
    cdef Strip strip
    cdef Py_ssize_t i, output, size = job.pixel_bytes
    cdef int row, k
    shape.targets, shape.sources, strip.streams = targets, sources, shape.width == 0 and job.streams
    for row in range(targets):
        output, strip.targets[row] = first + row, target_row(&job.planes, plane) + (first + row) * down.target_step
        for k in range(min(sources, 2)):
            strip.sources[row * (sources - 2) + k] = origin + (down.outputs[output].first + k) * down.source_step
            strip.weights[2 * row + k] = splat_term(shape.kind, down.weights + output * down.weight_pitch, k)
    cdef Py_ssize_t whole = whole_pixels(shape, job, max(strip.sources[0], strip.sources[sources - 1]))
    cdef Py_ssize_t fetched = 0
    cdef bint prefetches = job.prefetches
    output = min(first + targets, down.count - 1)
    strip.ahead = max(down.outputs[output].first - down.outputs[first].first, 1) * down.source_step
    for i in range(whole):
        if prefetches:
            fetch_pixel(shape, &across, &strip, i, size, &fetched)
        if across.outputs[i].count == 2:
            blend_pixel(shape, &across, &strip, i, 2, shape.width or size)
        else:
            blend_pixel(shape, &across, &strip, i, 1, shape.width or size)
    for i in range(whole, across.count if shape.width else 0):
        blend_pixel(shape, &across, &strip, i, across.outputs[i].count, size)


cdef inline void blend_plane(Shape shape, const Bilinear* job, Py_ssize_t plane) noexcept nogil:
    cdef const Output* outputs = job.down.outputs
    cdef Py_ssize_t apart, i = 0
    while i < job.down.count:
        apart = -1
        if i + 1 < job.down.count and outputs[i].count == 2 == outputs[i + 1].count:
            apart = outputs[i + 1].first - outputs[i].first
        if apart > 1:
            blend_strip(shape, job, plane, i, 2, 4)
        elif apart == 1:
            blend_strip(shape, job, plane, i, 2, 3)
        elif apart == 0:
            blend_strip(shape, job, plane, i, 2, 2)
        elif outputs[i].count == 2:
            blend_strip(shape, job, plane, i, 1, 2)
        else:
            blend_strip(shape, job, plane, i, 1, 1)
        i += 1 + (apart >= 0)


cdef inline void choose_width(Kind kind, bint across_first, const Bilinear* job, Py_ssize_t plane) noexcept nogil:
    if job.pixel_bytes <= 32 < VECTOR_BYTES:
        blend_plane(Shape(kind, across_first, 32, 0, 0), job, plane)
    elif job.pixel_bytes <= VECTOR_BYTES:
        blend_plane(Shape(kind, across_first, VECTOR_BYTES, 0, 0), job, plane)
    else:
        blend_plane(Shape(kind, across_first, 0, 0, 0), job, plane)


cdef inline void choose_order(Kind kind, const Bilinear* job, Py_ssize_t plane) noexcept nogil:
    if job.across_first:
        choose_width(kind, True, job, plane)
    else:
        choose_width(kind, False, job, plane)


cdef void blend_singles(const Bilinear* job, Py_ssize_t plane) noexcept nogil:
    choose_order(F32, job, plane)


cdef void blend_doubles(const Bilinear* job, Py_ssize_t plane) noexcept nogil:
    choose_order(F64, job, plane)


cdef void blend_bilinear(const Bilinear* arguments) noexcept nogil:
    cdef Instance instance = blend_singles if arguments.kind == F32 else blend_doubles
    cdef Py_ssize_t plane
    for plane in range(arguments.planes.count):
        instance(arguments, plane)
