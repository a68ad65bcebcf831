# How long work learns that it should end. There is no module: whoever runs the work fills the struct in.

cdef struct Watch:
    # Usually a few nanoseconds. Long work calls it every 0.01 to 1 ms or so, and gives up if it is true.
    bint (*should_stop)(Watch* watch) noexcept nogil
