# From a call's arguments to its Resizer. Only the options that were passed are looked at, by name, so a new option
# needs nothing here, and costs nothing to those who leave it out.

from fastresize._measures cimport Measures
from fastresize._runner cimport Resizer

# `measures` were read from `sizes` and `box`. `others` has any other options of `resize`, and is the callee's to
# change. Gives None if one of its names is not in `defaults`.
cdef Resizer resizer_for(const Measures* measures, sizes, box, dict others, dict defaults)
