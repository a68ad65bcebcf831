# Cuts a row into blocks: runs of outputs whose sources fit one window of a permute.

cdef enum Lane:
    BYTE
    WORD_32
    WORD_64  # as two 32-bit lanes
    BYTE_PAIR  # a sample and the same channel of the next pixel


cdef struct Cut:
    Lane lane
    bint wide
    Py_ssize_t pair_step
    Py_ssize_t later_taps  # bytes that the window must hold after an element's own
    int target_size
    Py_ssize_t vectors  # for each block


cdef inline int width_of(Lane lane) noexcept nogil:
    return 1 if lane == BYTE else 8 if lane == WORD_64 else 4


cdef void* own(Segment* segment, Py_ssize_t size) except NULL nogil:
    segment.owned[segment.owned_count] = reserve(size)
    segment.owned_count += 1
    segment.owned_bytes += size
    return segment.owned[segment.owned_count - 1]


cdef Py_ssize_t find_fill(const Py_ssize_t* sources, Py_ssize_t n, Py_ssize_t fill, Py_ssize_t room) noexcept nogil:
    """The most elements, up to `fill`, that every block can take with their sources within `room` bytes."""
    cdef Py_ssize_t low, high, taken, at = 0
    while at < n:
        low = high = sources[at]
        for taken in range(1, min(fill, n - at)):
            low, high = min(low, sources[at + taken]), max(high, sources[at + taken])
            if high - low > room:
                fill, at = fill - 1, -1  # not straight to `taken`: a fill between may end on a pixel's boundary
                break
        at = at + fill if at >= 0 else 0
    return fill


cdef inline void write_index(
    char* vector, const Py_ssize_t* sources, Py_ssize_t n, Py_ssize_t base, Cut cut
) noexcept nogil:
    cdef Py_ssize_t i, offset
    for i in range(n):
        offset = sources[i] - base
        if cut.lane == BYTE:
            vector[i] = <char>offset
        elif cut.lane == WORD_32:
            (<int*>vector)[i] = <int>(offset >> 2)
        elif cut.lane == WORD_64:
            (<int64_t*>vector)[i] = (offset >> 2) | ((offset >> 2) + 1) << 32
        else:
            (<int*>vector)[i] = <int>(offset | (offset + cut.pair_step) << 16)


cdef Py_ssize_t cut_blocks(
    Segment* owner, Blocks* blocks, const Py_ssize_t* sources, Py_ssize_t n, Cut cut
) except -1 nogil:
    """Fill in `blocks` but for its weights, from each element's byte offset. Returns the elements in a block."""
    cdef bint bytewise = cut.lane == BYTE or cut.lane == BYTE_PAIR
    cdef Py_ssize_t b, i, low, window = (kernels.byte_window if bytewise else kernels.lane_window) << cut.wide
    cdef Py_ssize_t room = window - (1 + cut.pair_step if bytewise else width_of(cut.lane)) - cut.later_taps
    cdef Py_ssize_t fill = find_fill(sources, n, kernels.vector_bytes // width_of(cut.lane), room)
    cdef Py_ssize_t count = (n + fill - 1) // fill, pitch = cut.vectors * kernels.vector_bytes
    blocks.vectors = align(own(owner, count * (pitch + sizeof(Py_ssize_t)) + MAX_VECTOR_BYTES))
    blocks.windows = <Py_ssize_t*>(blocks.vectors + count * pitch)
    blocks.count, blocks.advance, blocks.wide, blocks.bytewise = count, fill * cut.target_size, cut.wide, bytewise
    blocks.source_origin, blocks.reach = sources[0], 0
    memset(blocks.vectors, 0, count * pitch)
    for b in range(count):
        low = sources[b * fill]
        for i in range(b * fill, min(b * fill + fill, n)):
            low = min(low, sources[i])
        write_index(blocks.vectors + b * pitch, sources + b * fill, min(fill, n - b * fill), low, cut)
        blocks.windows[b], blocks.source_origin = low, min(blocks.source_origin, low)
    for b in range(count):
        blocks.windows[b] -= blocks.source_origin
        blocks.reach = max(blocks.reach, blocks.windows[b] + window)
    return fill


cdef inline void spread_weights(
    char* block, Py_ssize_t fill, const Taps* taps, Py_ssize_t channels, Py_ssize_t vectors, int width
) noexcept nogil:
    """Copy each output's weights down the lanes of its channels. Each block has `vectors` after its index."""
    cdef Py_ssize_t i, _channel, k, lane = 0, vector_bytes = kernels.vector_bytes, pitch = taps.pitch
    cdef const char* weights = taps.weights
    for i in range(taps.outputs):
        for _channel in range(channels):
            for k in range(vectors):
                memcpy(block + (k + 1) * vector_bytes + lane * width, weights + i * pitch + k * width, width)
            lane += 1
            if lane == fill:
                lane, block = 0, block + (vectors + 1) * vector_bytes


cdef int build_picks(Segment* segment, const Step* step, Py_ssize_t channels) except -1 nogil:
    cdef const Taps* taps = &segment.taps
    cdef Blocks* blocks = &segment.picks
    cdef Py_ssize_t i, channel, fill, n = taps.outputs * channels, size = size_of(step.source)
    blocks.taps, blocks.split, blocks.near = taps.most, taps.split, step.near
    cdef Cut cut = Cut(WORD_32 if size == 4 else WORD_64, step.wide, 0, 0, size_of(step.target), 1 + blocks.taps)
    if step.shift:
        cut.lane, cut.pair_step, cut.vectors = BYTE_PAIR, channels, 1 + (blocks.taps + 1) // 2 * (1 + taps.split)
    if step.near:
        cut.later_taps = ((blocks.taps - 1) & ~1 if step.shift else blocks.taps - 1) * channels * size
    cdef Py_ssize_t* sources = <Py_ssize_t*>reserve(n * sizeof(Py_ssize_t))
    try:
        for i in range(taps.outputs):
            for channel in range(channels):
                sources[i * channels + channel] = (taps.first[i] * channels + channel) * size
        fill = cut_blocks(segment, blocks, sources, n, cut)
        blocks.reach += (blocks.taps - 1) * channels * size
        if size == 8:
            spread_weights(blocks.vectors, fill, taps, channels, cut.vectors - 1, 8)
        elif channels == 1 and cut.vectors == 3:
            spread_weights(blocks.vectors, fill, taps, 1, 2, 4)
        else:
            spread_weights(blocks.vectors, fill, taps, channels, cut.vectors - 1, 4)
    finally:
        free(sources)
    return 0


cdef int build_gather(
    Segment* segment, Blocks* blocks, const Move* move, Py_ssize_t pixels, Py_ssize_t channels
) except -1 nogil:
    """List the source of each lane, in the order of the target's memory."""
    cdef int width = 1 if move.bytewise else 4
    cdef Py_ssize_t pattern[8 * MAX_CHANNELS]
    cdef Py_ssize_t i, part, pixel, channel, base, lanes = 0
    channels = 1 if move.by_channel else channels
    for i in range(channels):
        channel = i if move.target.channel > 0 else channels - 1 - i
        for part in range(move.size // width):
            pattern[lanes] = channel * move.source.channel + (move.size - 1 - part if move.swaps else part * width)
            lanes += 1
    cdef Py_ssize_t n = pixels * lanes
    cdef Py_ssize_t* sources = <Py_ssize_t*>reserve(n * sizeof(Py_ssize_t))
    try:
        for i in range(pixels):
            pixel = i if move.target.pixel > 0 else pixels - 1 - i
            base = (segment.samples[pixel] if move.samples else pixel) * move.source.pixel
            for part in range(lanes):
                sources[i * lanes + part] = base + pattern[part]
        cut_blocks(segment, blocks, sources, n, Cut(BYTE if move.bytewise else WORD_32, move.wide, 0, 0, width, 1))
    finally:
        free(sources)
    blocks.target_origin = min(0, (pixels - 1) * move.target.pixel) + min(0, (channels - 1) * move.target.channel)
    return 0
