cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.ref cimport PyObject, Py_INCREF
from libc.math cimport ceil, fabs, floor, log2
from libc.stdint cimport INT16_MAX, int64_t, uintptr_t
from libc.stdlib cimport free, llabs, malloc
from libc.string cimport memcpy, memset

from fastresize._engine.geometry cimport Geometry
from fastresize._engine.sampling cimport *
from fastresize._engine.team cimport choose_workers, most_workers, run_items, worth_a_team
from fastresize._engine.watch cimport Watch
from fastresize._kernels.interface cimport *

import numpy as np

from fastresize import _kernels

cnp.import_array()

cdef Kernels kernels = (<Kernels*>PyCapsule_GetPointer(_kernels.kernels, "fastresize.kernels"))[0]

include "model.pxi"
include "costs.pxi"
include "recipe.pxi"
include "dims.pxi"
include "schedule.pxi"
include "tiling.pxi"
include "blocks.pxi"
include "segments.pxi"
include "rows.pxi"
include "prefetch.pxi"
include "steps.pxi"
include "normalizing.pxi"
include "tiles.pxi"
include "job.pxi"
