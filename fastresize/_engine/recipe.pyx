from libc.string cimport memset

from fastresize._engine.choices cimport allows
from fastresize._engine.memory cimport NO_MEMORY, take
from fastresize._engine.problem cimport has_validity, is_filtered, suits_float32
from fastresize._engine.sampling cimport FILTER_TOO_LONG, PIECE_TAPS, inner_peak
from fastresize._kernels.kinds cimport (
    BF16, F32, F64, I8, I16, I32, I64, U8, U16, U64, WORD, WORD_BITS, Kind, is_float, size_of,
)
from fastresize._kernels.weights cimport BYTE_TAPS, BYTE_WEIGHT_BITS, MOST_BYTE_TAPS

cdef enum:
    # Roundings that float32 may make, over all passes. Near-constant data rounds the same way each time, so these
    # are worst cases: n roundings cost up to n / 2 * 2**-24 of the largest magnitude.
    FLOAT_ROUNDINGS = 120  # for 4e-6 of it
    SHORT_ROUNDINGS = 88  # for 1/8 of a 16-bit level
    BYTE_ROUNDINGS = 2400  # for 1/16 of an 8-bit level; the other 1/16 is for a first pass in integers

    PRODUCT_TAPS = 6
    PRODUCT_BITS = 14
    MOST_BYTE_BITS = 22  # keeps a sum of bytes within int32
    MOST_WORD_BITS = 16  # and a sum of words
    LONGEST_FILTER = 8192  # taps that are held at once
    LONGEST_LIBRARY_FILTER = 1 << 20

cdef enum Reading:  # what the first pass takes from the source
    BYTES  # to sum in integers
    NARROW  # elements of up to 16 bits, which a pick widens as it goes
    WHOLE  # floats in the working type
    CONVERTED  # what no pick can read

cdef double LEVEL_BUDGET = 0.125  # the documented 0.625, less the last rounding
cdef double HALF_RANGE = 127.5  # weights add up to one, so their errors act only on distances from mid-grey
cdef double WORD_ROUNDING = 0.5 / (1 << WORD_BITS)


cdef inline bint is_byte_job(const Problem* problem) noexcept nogil:
    """Normalising, dividing or comparing could magnify the error of integer arithmetic."""
    cdef bint magnifies = problem.means != NULL or problem.has_alpha or problem.planes >= 0
    return problem.source.kind in (U8, I8) and problem.target.kind == problem.source.kind and not magnifies


cdef Reading reading_of(const Problem* problem) noexcept nogil:
    cdef Kind kind = problem.source.kind
    if is_byte_job(problem):
        return BYTES
    if has_validity(problem):
        return CONVERTED
    if kind in (U8, I8, U16, I16, BF16) and not problem.has_alpha:
        return NARROW
    return WHOLE if kind in (F32, F64) else CONVERTED


cdef double work_of(const Sampling* s, bint innermost, bint is_first, Reading reading) noexcept nogil:
    """The effort of one output, by counting vector instructions. Changing a number here changes results."""
    cdef double pairs = (s.widest + 1) // 2, scatter = min(max(s.step, 1.0), 4.0)
    cdef bint in_bytes = reading == BYTES
    if reading == NARROW and innermost and is_first and s.widest <= BYTE_TAPS:
        return s.widest * min(max(s.step / 4, 1.0), 4.0) + 1
    if not in_bytes:
        return min(s.widest * scatter + 1, 1.5 * s.step + 0.7 * s.widest + 3) if innermost else 0.6 * s.widest + 1
    if not innermost:
        return (2 * pairs + 1.5 if s.widest <= BYTE_TAPS else 3.5 * pairs + 3) if is_first else 1.2 * s.widest + 2.5
    if is_first:
        return 3 * pairs * max(scatter / 1.4, 1.0) + 2 if s.widest <= BYTE_TAPS else 3 * s.step + 4.5 * pairs + 7
    return min(3.5 * pairs * scatter + 6, 4 * s.step + 3 * pairs + 8)


cdef inline bint is_linear_shrink(const Sampling* s) noexcept nogil:
    return s.widest == 2 and s.step >= 1.25


cdef double total_work(const Pass* passes, int count, int place, Reading reading) noexcept nogil:
    cdef double work = 0
    cdef bint may_fuse = place == 0 and reading != CONVERTED and is_linear_shrink(passes[0].sampling)
    cdef const Sampling* s
    cdef int i
    for i in range(count):
        s = passes[i].sampling
        # The passes so far ran on all of this dim's samples, or on an outer dim only those with a tap.
        work *= s.step if i == place else min(s.step, <double>s.widest)
        if i == 1 and may_fuse and is_linear_shrink(s):
            work *= 0.5  # the two run as one, without storing the rows in between
        else:
            work += work_of(s, i == place, i == 0, reading)
    return work + (reading == NARROW and place == count - 1)  # only a blend narrows what it stores for nothing


cdef inline bint goes_before(const Pass* outer, const Pass* inner, bint by_turn) noexcept nogil:
    if by_turn:
        return outer.sampling.turn < inner.sampling.turn
    return outer.sampling.step > inner.sampling.step or outer.sampling.step == inner.sampling.step > 1


cdef void list_passes(Recipe* recipe, const Problem* problem) noexcept nogil:
    """By a library's turns. Or else the innermost dim, and then the others from the most shrunk to the most grown."""
    cdef Pass each
    cdef int d, i, fixed = not problem.rounds_between
    memset(&each, 0, sizeof(Pass))  # its padding too, since shared tables are found by its bytes
    each.off_grid = has_validity(problem)
    for d in range(-1 if problem.votes else problem.row, -1, -1):
        if is_filtered(&problem.dims[d]):
            each.dim, each.sampling, each.bits, each.in_pieces = d, problem.dims[d].sampling, 0, False
            i = recipe.count
            while i > fixed and goes_before(&each, &recipe.passes[i - 1], problem.rounds_between):
                recipe.passes[i] = recipe.passes[i - 1]
                i -= 1
            recipe.passes[i] = each
            recipe.count += 1


cdef int place_innermost(Recipe* recipe, Reading reading, int forced) noexcept nogil:
    """Move the first pass to where the work is least, and return that place."""
    cdef Pass* passes = recipe.passes
    cdef int place, best = 0
    cdef double work, least = -1
    for place in range(recipe.count):
        if place:
            passes[place - 1], passes[place] = passes[place], passes[place - 1]
        work = total_work(passes, recipe.count, place, reading)
        if allows(min(forced, recipe.count - 1), place) and (least < 0 or work < least):
            best, least = place, work
    for place in range(recipe.count - 1, best, -1):
        passes[place - 1], passes[place] = passes[place], passes[place - 1]
    return best


cdef inline double weight_error(const Pass* each) noexcept nogil:
    """Bounds the sum of the errors of an output's integer weights, in levels for full-range samples."""
    cdef Py_ssize_t taps = each.sampling.widest
    return (taps / 2.0 if taps <= APPORTIONED_TAPS else taps - 1) * HALF_RANGE / (1 << each.bits)


cdef int fitting_bits(double peak, int most) noexcept nogil:
    """The most fraction bits at which such a weight fits int16, but at least 14."""
    cdef int bits = 14
    while bits < most and peak * (2 << bits) < 32767:
        bits += 1
    return bits


cdef double word_error(const Pass* passes, int count) noexcept nogil:
    """Bounds the distance of the last word from the exact result, in levels."""
    cdef double error = 0, gain = 1
    cdef int i
    for i in range(count):
        error = error * passes[i].sampling.gain + weight_error(&passes[i]) * gain
        error += WORD_ROUNDING * (passes[i].sampling.widest if passes[i].arithmetic == ROUNDED_PRODUCTS else 1)
        gain *= passes[i].sampling.gain
    return error if gain <= 3 else 1  # beyond that a word would overflow


cdef bint refine_words(Pass* passes, int count) noexcept nogil:
    """Make the pass with the coarsest weights more precise, if that splits no weights but at the edges."""
    cdef Pass* worst = NULL
    cdef int i, most
    for i in range(count):
        most = fitting_bits(inner_peak(passes[i].sampling), MOST_WORD_BITS if i else MOST_BYTE_BITS)
        if passes[i].bits < most or passes[i].arithmetic == ROUNDED_PRODUCTS:
            if worst == NULL or weight_error(&passes[i]) > weight_error(worst):
                worst = &passes[i]
    if worst != NULL and worst.arithmetic == ROUNDED_PRODUCTS:
        worst.arithmetic = EXACT_SUM
    elif worst != NULL:
        worst.bits += 1
    return worst != NULL


cdef bint use_words(Recipe* recipe, int inner_place) noexcept nogil:
    """Words have twice the lanes of float32. They also hold the six bits that halving or doubling may need."""
    cdef Pass* each
    cdef int i
    for i in range(recipe.count):
        each = &recipe.passes[i]
        if each.sampling.max_taps > LONGEST_FILTER or recipe.count > (3 if each.sampling.widest <= 2 else 2):
            return False
        each.arithmetic, each.work, each.source, each.target = EXACT_SUM, I32, WORD if i else U8, WORD
        each.bits = fitting_bits(each.sampling.peak, MOST_WORD_BITS if i else MOST_BYTE_BITS)
        if i == 0 and each.sampling.widest <= (MOST_BYTE_TAPS if inner_place else BYTE_TAPS):
            each.bits = BYTE_WEIGHT_BITS
        elif i and i != inner_place and each.sampling.widest <= PRODUCT_TAPS:
            each.arithmetic, each.bits = ROUNDED_PRODUCTS, PRODUCT_BITS
    while word_error(recipe.passes, recipe.count) > LEVEL_BUDGET:
        if not refine_words(recipe.passes, recipe.count):
            return False
    return True


cdef bint start_in_integers(Recipe* recipe) noexcept nogil:
    """A long first pass over bytes is twice as quick in integers, even when floats must follow."""
    cdef Pass* first = recipe.passes
    cdef double gain = 1
    cdef int i
    for i in range(1, recipe.count):
        gain *= recipe.passes[i].sampling.gain
    first.arithmetic, first.work, first.source, first.target = EXACT_SUM, I32, U8, F32
    first.bits = fitting_bits(first.sampling.peak, MOST_BYTE_BITS)
    while first.bits < MOST_BYTE_BITS and weight_error(first) * gain > LEVEL_BUDGET / 2:
        first.bits += 1
    cdef bint pays = first.sampling.widest > BYTE_TAPS and first.sampling.max_taps <= LONGEST_FILTER
    return pays and first.sampling.gain <= 2 and weight_error(first) * gain <= LEVEL_BUDGET / 2


cdef double float32_roundings(const Problem* problem) noexcept nogil:
    if not suits_float32(problem):
        return -1
    if is_float(problem.values):
        return FLOAT_ROUNDINGS
    return BYTE_ROUNDINGS if size_of(problem.source.kind) == 1 else SHORT_ROUNDINGS


cdef void use_floats(Recipe* recipe, const Problem* problem, int start) noexcept nogil:
    """Float32 for as many passes as its roundings allow, and float64 for the rest, which are usually the small ones."""
    cdef double gain = 1, roundings = float32_roundings(problem)
    cdef Py_ssize_t longest = PIECE_TAPS if size_of(problem.values) == 8 else LONGEST_FILTER
    cdef Pass* each
    cdef int i
    if problem.has_alpha or has_validity(problem):  # a quotient has the errors of two sums, one of them of products
        roundings = roundings / 2 - 1
    for i in range(start, recipe.count):
        each = &recipe.passes[i]
        gain *= each.sampling.gain
        roundings -= each.sampling.widest + 1
        if each.sampling.gain > 2 or gain > 8:  # large weights of both signs magnify every rounding
            roundings = -1
        each.in_pieces = each.sampling.max_taps > longest
        each.arithmetic = ANCHORING if problem.source.kind in (I64, U64) and not each.off_grid else FLOATING
        each.work = each.source = each.target = F64 if roundings < 0 or each.in_pieces else F32
    recipe.work = F64 if roundings < 0 else F32


cdef int follow_library(Recipe* recipe) noexcept nogil:
    cdef Pass* each
    cdef int i
    for i in range(recipe.count):
        each = &recipe.passes[i]
        if each.sampling.max_taps > LONGEST_LIBRARY_FILTER:
            return FILTER_TOO_LONG
        each.bits = each.sampling.weight_bits
        if each.bits:
            each.arithmetic, each.work, each.source, each.target = LIBRARY_SUM, I32, U8, U8
        else:
            each.arithmetic, each.work, each.source, each.target = LIBRARY_FLOATS, F64, F64, F64
    return 0


cdef int choose_recipe(Recipe* recipe, const Problem* problem, int inner_place, Arena* arena) noexcept nogil:
    cdef bint in_bytes = is_byte_job(problem)
    recipe.count, recipe.offset, recipe.work = 0, False, F64 if float32_roundings(problem) < 0 else F32
    recipe.passes = <Pass*>take(arena, (problem.row + 1) * sizeof(Pass))
    if recipe.passes == NULL:
        return NO_MEMORY
    list_passes(recipe, problem)
    if problem.planes >= 0:
        recipe.passes[recipe.count] = Pass(
            problem.planes, problem.dims[problem.planes].sampling, FLOATING, F64, F64, F64, 0, False, False
        )
    if recipe.count == 0:
        return 0
    if problem.rounds_between:
        return follow_library(recipe)
    inner_place = place_innermost(recipe, reading_of(problem), inner_place)
    if not (in_bytes and use_words(recipe, inner_place)):
        use_floats(recipe, problem, in_bytes and inner_place > 0 and start_in_integers(recipe))
    recipe.offset = problem.source.kind == I8 and recipe.passes[0].work == I32
    return 0
