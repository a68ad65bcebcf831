from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport llabs
from libc.string cimport memset

from fastresize._kernels.kinds cimport Bits
from fastresize._kernels.lanes cimport read, write
from fastresize._kernels.vector cimport (
    VECTOR_BYTES, v_add_f64, v_and, v_equal_f64, v_load, v_max_f64, v_min_f64, v_mul_f64, v_or, v_splat_f64,
    v_splat_i32, v_store, v_unless, v_xor, vec,
)

cdef enum:
    # In Vote.rough:
    MIXED_COLUMN = 1  # the rows disagree
    NEW_LABEL = 2  # the first row differs from the sample before
    # A label's key is the bits of a float64 from 1 to 2, in the labels' order, since vectors compare those everywhere.
    KEY_BITS = 52
    BLOCK = 4

cdef struct Shape:  # constants, where they can be, so that the loops over them unroll
    Py_ssize_t rows
    Py_ssize_t taps
    int block  # taps whose totals are found together, to cover the latency of a sum in a loop


cdef inline int lanes() noexcept nogil:
    return VECTOR_BYTES // 8


cdef inline vec splat_bits(uint64_t bits) noexcept nogil:
    cdef double value
    memcpy(&value, &bits, 8)
    return v_splat_f64(value)


cdef inline vec choose(vec mask, vec a, vec b) noexcept nogil:
    return v_or(v_and(mask, a), v_unless(mask, b))


cdef inline void mark_differences(const char* a, const char* b, char* marks, Py_ssize_t size) noexcept nogil:
    cdef vec v = v_xor(read(a, size, VECTOR_BYTES), read(b, size, VECTOR_BYTES))
    v = v_or(v, read(marks, size, VECTOR_BYTES))
    write(marks, &v, 1, size, VECTOR_BYTES)


cdef const char* compare_rows(Vote vote) noexcept nogil:
    """Set the bits in which any row differs from the first. Returns where those of sample 0 are."""
    cdef Py_ssize_t row, at, low = min((vote.span - 1) * vote.track.stride, 0)
    cdef Py_ssize_t size = (vote.span - 1) * llabs(vote.track.stride) + size_of(vote.kind)
    cdef const char* first = vote.rows[0] + low
    cdef const char* other
    memset(vote.differences, 0, size)
    for row in range(1, vote.row_count):
        other, at = vote.rows[row] + low, 0
        while at + VECTOR_BYTES < size:
            mark_differences(first + at, other + at, vote.differences + at, VECTOR_BYTES)
            at += VECTOR_BYTES
        at = max(size - VECTOR_BYTES, 0)  # the last vector overlaps the one before
        mark_differences(first + at, other + at, vote.differences + at, size - at)
    return vote.differences - low


cdef inline void find_rough(Vote vote, const char* differences, Py_ssize_t stride, Bits zero) noexcept nogil:
    cdef const char* row = vote.rows[0]
    cdef Bits difference, label, before
    cdef Py_ssize_t at
    vote.rough[0] = label_at(differences, sizeof(Bits)) != 0
    for at in range(1, vote.span):
        memcpy(&difference, differences + at * stride, sizeof(Bits))
        memcpy(&label, row + at * stride, sizeof(Bits))
        memcpy(&before, row + (at - 1) * stride, sizeof(Bits))
        vote.rough[at] = MIXED_COLUMN * (difference != zero) + NEW_LABEL * (label != before)


cdef inline bint is_rough(const unsigned char* rough, Py_ssize_t count) noexcept nogil:
    cdef uint64_t found = 0, eight = label_at(<const char*>rough, 8) & ~<uint64_t>NEW_LABEL
    while count > 8:
        found, rough, count = found | eight, rough + 8, count - 8
        eight = label_at(<const char*>rough, 8)
    return (found | eight << 64 - 8 * count) != 0


cdef inline uint64_t key_bias(Kind kind) noexcept nogil:
    """Puts the negative int64 labels near zero in the keys' range."""
    return 1ULL << KEY_BITS - 1 if kind == I64 else 0


cdef inline vec gather(
    const Vote* vote, const char* row, const Py_ssize_t* offsets, uint64_t* beyond, int size
) noexcept nogil:
    """The keys of a group's labels. `beyond` collects bits that show whether any has none."""
    cdef uint64_t labels[MOST_LANES]
    cdef int lane
    for lane in range(lanes()):
        labels[lane] = label_at(row + offsets[lane], size)
        if size == 8:
            labels[lane] += key_bias(vote.kind)
            beyond[0] |= labels[lane]
    return v_xor(v_load(<char*>labels), key_flips(vote.kind, size))


cdef inline vec key_flips(Kind kind, int size) noexcept nogil:
    return v_or(v_splat_f64(1), splat_bits(sign_bit(kind) if size < 8 else 0))


cdef inline vec add_up(vec* keys, vec* weights, Py_ssize_t count, int block, vec nodata) noexcept nogil:
    """Add to each weight the later ones of its label, so that a label's first tap has its total. Returns the best."""
    cdef vec totals[BLOCK]
    cdef vec best = v_splat_i32(0)
    cdef Py_ssize_t later, tap = 0
    cdef int i
    for i in range(block - 1):
        keys[count + i] = v_splat_i32(0)
    while tap < count:
        for i in range(block):
            totals[i] = v_and(v_equal_f64(keys[tap + i], keys[tap]), weights[tap]) if i else weights[tap]
        for later in range(tap + 1, count):
            for i in range(block):
                totals[i] = v_add_f64(totals[i], v_and(v_equal_f64(keys[tap + i], keys[later]), weights[later]))
        for i in range(block):
            weights[tap + i] = v_unless(v_equal_f64(keys[tap + i], nodata), totals[i])
            best = v_max_f64(best, weights[tap + i])
        tap += block
    return best


cdef inline vec elect(vec* keys, vec* weights, Shape shape, vec nearest, vec nodata) noexcept nogil:
    """The lowest of the tied keys, with the nearest as zero and the beaten raised above all."""
    cdef vec zero = v_splat_i32(0), beaten = v_splat_f64(2), winner = beaten, is_tied, key
    cdef Py_ssize_t count = shape.taps * shape.rows
    cdef vec best = add_up(keys, weights, count, shape.block, nodata)
    cdef vec enough = v_mul_f64(best, v_splat_f64(1 - 0.5 ** <int>TIE_BITS))
    cdef Py_ssize_t tap
    for tap in range(count):
        is_tied = v_equal_f64(v_max_f64(weights[tap], enough), weights[tap])
        key = v_unless(v_equal_f64(keys[tap], nearest), keys[tap])
        winner = v_min_f64(winner, v_add_f64(key, v_unless(is_tied, beaten)))
    return choose(v_equal_f64(best, zero), nodata, choose(v_equal_f64(winner, zero), nearest, winner))


cdef inline bint compare_pairs(
    const Vote* vote, Shape shape, const Group* group, vec nodata, uint64_t* winners, int size
) noexcept nogil:
    """False if a label has no key."""
    cdef vec keys[FEW_TAPS + BLOCK]
    cdef vec weights[FEW_TAPS + BLOCK]
    cdef uint64_t beyond = 0
    cdef Py_ssize_t tap, row
    cdef int lane
    cdef vec nearest = gather(vote, vote.nearest_row, group.offsets + shape.taps * lanes(), &beyond, size)
    for tap in range(shape.taps):
        for row in range(shape.rows):
            keys[tap * shape.rows + row] = gather(vote, vote.rows[row], group.offsets + tap * lanes(), &beyond, size)
            weights[tap * shape.rows + row] = v_mul_f64(
                v_load(<const char*>(group.weights + tap * lanes())), v_splat_f64(vote.row_weights[row])
            )
    nearest = elect(keys, weights, shape, nearest, nodata)
    v_store(<char*>winners, v_xor(nearest, key_flips(vote.kind, size)))
    for lane in range(lanes() if size == 8 else 0):
        winners[lane] -= key_bias(vote.kind)
    return beyond >> KEY_BITS == 0


cdef inline vec nodata_key(const Vote* vote, int size) noexcept nogil:
    """Or zero, which is no label's."""
    cdef Py_ssize_t offsets[MOST_LANES]
    cdef uint64_t beyond = 0, nodata = vote.nodata
    memset(offsets, 0, sizeof(offsets))
    cdef vec key = gather(vote, <const char*>&nodata, offsets, &beyond, size)
    return key if vote.has_nodata and beyond >> KEY_BITS == 0 else v_splat_i32(0)


cdef inline Py_ssize_t decide_groups(Vote vote, Shape shape, int size) noexcept nogil:
    """With no taps in `shape`, each group is one output, and none is put to a vote."""
    cdef uint64_t winners[MOST_LANES]
    cdef Py_ssize_t lane, start = 0, count = 0, width = lanes() if shape.taps else 1
    cdef const Group* group = vote.groups
    cdef vec nodata = nodata_key(&vote, size)
    cdef bint is_decided
    while start < vote.outputs:
        is_decided = vote.differences != NULL and not is_rough(vote.rough + group.first, group.span)
        if is_decided:
            for lane in range(width):
                winners[lane] = label_at(vote.rows[0] + group.first * vote.track.stride, size)
        elif shape.taps:
            is_decided = compare_pairs(&vote, shape, group, nodata, winners, size)
        if is_decided and start + width <= vote.outputs:
            for lane in range(width):
                memcpy(vote.target + (start + lane) * vote.target_stride, winners + lane, size)
        else:
            for lane in range(min(width, vote.outputs - start)):
                memcpy(vote.target + (start + lane) * vote.target_stride, winners + lane, size)
                vote.contested[count] = <int32_t>(start + lane)
                count += not is_decided
        start, group = start + width, group + 1
    return count


cdef inline Py_ssize_t decide_sized(const Vote* vote, Bits zero) noexcept nogil:
    if vote.differences != NULL and vote.track.stride == sizeof(Bits):  # a constant, so that it runs in vectors
        find_rough(vote[0], compare_rows(vote[0]), sizeof(Bits), zero)
    elif vote.differences != NULL:
        find_rough(vote[0], compare_rows(vote[0]), vote.track.stride, zero)
    if vote.lanes == 1:
        return decide_groups(vote[0], Shape(0, 0, 1), sizeof(Bits))
    if vote.widest == 2 and vote.row_count == 4:
        return decide_groups(vote[0], Shape(4, 2, 1), sizeof(Bits))
    if vote.widest == 2 and vote.row_count == 2:
        return decide_groups(vote[0], Shape(2, 2, 1), sizeof(Bits))
    return decide_groups(vote[0], Shape(vote.row_count, vote.widest, BLOCK), sizeof(Bits))


cdef Py_ssize_t decide_row(const Vote* vote) noexcept nogil:
    cdef int size = size_of(vote.kind)
    if size <= 2:
        return decide_sized(vote, <uint8_t>0) if size == 1 else decide_sized(vote, <uint16_t>0)
    return decide_sized(vote, <uint32_t>0) if size == 4 else decide_sized(vote, <uint64_t>0)
