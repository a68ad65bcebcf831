# A pick that needs no shuffle, where outputs lie about as far apart as samples. `picking` chooses and runs it.

from fastresize._engine.memory cimport Arena
from fastresize._engine.step cimport Box, Cost, Needs, Schedule, Segment, Step
from fastresize._engine.taps cimport Taps

cdef bint may_slide(const Schedule* schedule, const Step* step) noexcept nogil
cdef Cost cost_of_slides(const Schedule* schedule, const Step* step, Box box) noexcept nogil
cdef Needs needs_of_slides(const Schedule* schedule, const Step* step, const Py_ssize_t* extents) noexcept nogil
cdef int tabulate_slides(
    const Schedule* schedule, const Step* step, Segment* segment, const Taps* taps, Arena* kept, Arena* temporary
) noexcept nogil
