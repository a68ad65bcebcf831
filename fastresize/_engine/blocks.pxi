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
    int target_size
    Py_ssize_t vectors  # for each block


cdef inline int width_of(Lane lane) noexcept nogil:
    return 1 if lane == BYTE else 8 if lane == WORD_64 else 4


cdef void* own(Segment* segment, Py_ssize_t size) except NULL nogil:
    segment.owned[segment.owned_count] = reserve(size)
    segment.owned_count += 1
    segment.owned_bytes += size
    return segment.owned[segment.owned_count - 1]


cdef Py_ssize_t find_blocks(Block* found, const Py_ssize_t* sources, Py_ssize_t n, Py_ssize_t lanes, Py_ssize_t room) noexcept nogil:
    """Greedily take elements while their sources are within `room` bytes. Targets count elements here."""
    cdef Py_ssize_t low, high, end, at = 0, count = 0
    while at < n:
        found[count].target, end = at, min(at + lanes, n)
        low = high = sources[at]
        at += 1
        while at < end and max(high, sources[at]) - min(low, sources[at]) <= room:
            low, high = min(low, sources[at]), max(high, sources[at])
            at += 1
        found[count].source = low
        count += 1
    found[count].target = n
    return count


cdef inline void write_index(char* vector, const Py_ssize_t* sources, Py_ssize_t n, Py_ssize_t base, Cut cut) noexcept nogil:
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


cdef int cut_blocks(Segment* owner, Blocks* blocks, const Py_ssize_t* sources, Py_ssize_t n, Block* found, Cut cut) except -1 nogil:
    """Fill in `blocks` but for its weights, from each element's byte offset. `found` is room for n + 1 blocks."""
    cdef bint bytewise = cut.lane == BYTE or cut.lane == BYTE_PAIR
    cdef Py_ssize_t b, window = (kernels.byte_window if bytewise else kernels.lane_window) << cut.wide
    cdef Py_ssize_t room = window - (1 + cut.pair_step if bytewise else width_of(cut.lane))
    cdef Py_ssize_t count = find_blocks(found, sources, n, kernels.vector_bytes // width_of(cut.lane), room)
    cdef Py_ssize_t pitch = cut.vectors * kernels.vector_bytes, lowest = found[0].source
    blocks.vectors = align(own(owner, count * (pitch + sizeof(Block)) + MAX_VECTOR_BYTES))
    blocks.offsets = <Block*>(blocks.vectors + count * pitch)
    blocks.count, blocks.wide, blocks.bytewise, blocks.reach = count, cut.wide, bytewise, 0
    memset(blocks.vectors, 0, count * pitch)
    for b in range(count):
        lowest = min(lowest, found[b].source)
    blocks.origin = Block(lowest, 0)
    for b in range(count):
        blocks.offsets[b] = Block(found[b].source - lowest, found[b].target * cut.target_size)
        blocks.reach = max(blocks.reach, found[b].source - lowest + window)
        write_index(blocks.vectors + b * pitch, sources + found[b].target, found[b + 1].target - found[b].target, found[b].source, cut)
    return 0


cdef inline void spread_weights(
    const Blocks* blocks, const Block* found, const Taps* taps, Py_ssize_t channels, Py_ssize_t vectors, int width
) noexcept nogil:
    """Copy each output's row of weights, which is padded to `vectors`, down the lanes of its channels."""
    cdef Py_ssize_t b, _lane, k, channel = 0, vector_bytes = kernels.vector_bytes
    cdef const char* weights = taps.weights
    cdef char* column
    for b in range(blocks.count):
        column = blocks.vectors + (b * (vectors + 1) + 1) * vector_bytes
        for _lane in range(found[b + 1].target - found[b].target):
            for k in range(vectors):
                memcpy(column + k * vector_bytes, weights + k * width, width)
            column += width
            channel += 1
            if channel == channels:
                channel = 0
                weights += taps.pitch


cdef int build_picks(Segment* segment, const Step* step, Py_ssize_t channels) except -1 nogil:
    cdef const Taps* taps = &segment.taps
    cdef Blocks* blocks = &segment.picks
    cdef Py_ssize_t i, channel, n = taps.outputs * channels, size = size_of(step.source)
    blocks.taps, blocks.split = 1, taps.split
    for i in range(taps.outputs):
        blocks.taps = max(blocks.taps, taps.count[i])
    cdef Cut cut = Cut(WORD_32 if size == 4 else WORD_64, step.wide, 0, size_of(step.target), 1 + blocks.taps)
    if step.shift:
        cut.lane, cut.pair_step, cut.vectors = BYTE_PAIR, channels, 1 + (blocks.taps + 1) // 2 * (1 + taps.split)
    cdef Py_ssize_t* sources = <Py_ssize_t*>reserve((n + 1) * (sizeof(Py_ssize_t) + sizeof(Block)))
    try:
        for i in range(taps.outputs):
            for channel in range(channels):
                sources[i * channels + channel] = (taps.first[i] * channels + channel) * size
        cut_blocks(segment, blocks, sources, n, <Block*>(sources + n), cut)
        blocks.reach += (blocks.taps - 1) * channels * size
        if size == 8:
            spread_weights(blocks, <Block*>(sources + n), taps, channels, cut.vectors - 1, 8)
        else:
            spread_weights(blocks, <Block*>(sources + n), taps, channels, cut.vectors - 1, 4)
    finally:
        free(sources)
    return 0


cdef int build_gather(Segment* segment, Blocks* blocks, const Move* move, Py_ssize_t pixels, Py_ssize_t channels) except -1 nogil:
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
    cdef Py_ssize_t* sources = <Py_ssize_t*>reserve((n + 1) * (sizeof(Py_ssize_t) + sizeof(Block)))
    try:
        for i in range(pixels):
            pixel = i if move.target.pixel > 0 else pixels - 1 - i
            base = (segment.samples[pixel] if move.samples else pixel) * move.source.pixel
            for part in range(lanes):
                sources[i * lanes + part] = base + pattern[part]
        cut_blocks(segment, blocks, sources, n, <Block*>(sources + n), Cut(BYTE if move.bytewise else WORD_32, move.wide, 0, width, 1))
    finally:
        free(sources)
    blocks.origin.target = min(0, (pixels - 1) * move.target.pixel) + min(0, (channels - 1) * move.target.channel)
    return 0
