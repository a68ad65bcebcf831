# Choices that tests and benchmarks may force on a plan, through _hook.py. There is no module.
# A choice that a job cannot follow is ignored. Only `inner_place` changes bits.

cdef enum:
    FREE = -1

cdef enum:  # as Choices.loads
    SPANS
    PLUCKS
    SLIDES

cdef struct Choices:  # each is FREE or forced
    int inner_place  # how many passes come before that of the innermost filtered dim
    int row_step  # of that pass, if it filters the row; _hook.py names the values
    int move  # 0 runs, 1 gather, 2 elements, 3 transpose
    int loads  # of a pick
    int wide  # these two are 0 or 1
    int byte_weights
    int near  # 0 or 1, or 2 for paired
    int prefetch  # 1 for the source, 2 for the target, or their sum
    int streams  # 0 or 1
    int row_halvings  # of the tile along the row
    int outer_halvings  # and along every other resized dim
    int batch_halvings  # and along the kept ones
    int pull_bytes
    int kept_bytes  # of tables


cdef inline Choices free_choices() noexcept nogil:
    return Choices(FREE, FREE, FREE, FREE, FREE, FREE, FREE, FREE, FREE, FREE, FREE, FREE, FREE, FREE)


cdef inline bint allows(int choice, int value) noexcept nogil:
    return choice == FREE or choice == value
