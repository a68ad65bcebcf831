# The processor that a job is planned for. It shapes the speed of a job, and never its bits.
# The values are in machines.py, one table for each instruction set.

cdef struct Costs:  # in cycles
    double tile
    double call  # of a step
    double row  # that a kernel starts

    double output  # that a blend starts
    double looped_tap  # in each chunk of a blend, when its taps are not unrolled
    double float_tap  # these are for each vector
    double widened_tap
    double float_store
    double narrow_store
    double product_tap
    double byte_pair
    double word_pair
    double integer_store
    double part  # a load or store of less than a vector

    double span  # these are for each vector that a pick makes
    double shuffle
    double term
    double join
    double block
    double split_block  # more, when the groups are stored apart
    double plucked_pixel  # for each load
    double slid_round  # for each vector that slides
    double fused_floats  # for each block that a fused blend stores
    double fused_words
    double table_vector  # shared by a group of rows

    double turned_vector
    double zip  # for each vector and halving of the element count
    double rolled_vector  # that a roll turns
    double rolled_tap
    double rolled_store
    double halved_vector  # of a source row
    double bilinear_row  # for each vector of output, and each source or target row of its strip
    double bilinear_pixel
    double converted_vector
    double copied_vector
    double copied_element

    double table_byte  # to build one that the job cannot keep
    double far_table_byte  # to read one that the second-level cache cannot hold
    double run  # to restart the hardware's prefetch in each separate run of an array
    double array_byte
    double second_level_byte  # for a buffer that the first-level cache cannot hold
    double third_level_byte

cdef struct Machine:
    int vector_bytes
    int groups  # these four repeat what the header in _kernels/vector does
    int span_bytes
    bint wide_copies
    bint wide_sums
    Py_ssize_t first_cache  # bytes for each core
    Py_ssize_t second_cache
    Py_ssize_t cached_bytes  # an array up to this size tends to be in some cache, where prefetching only costs time
    Py_ssize_t streamed_bytes  # a target of this size would not stay in cache, so its stores go past them
    Py_ssize_t pull_bytes  # that a step hands on at once: enough to hide the call, and little enough to stay in cache
    Costs costs

cdef const Machine* this_machine() noexcept nogil
