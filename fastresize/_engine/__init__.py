"""The compiled engine: it turns per-axis sampling into tiles of passes, and runs them on the kernels.

    filters    the weight of a sample at a distance
    positions  where each output lies
    sampling   which samples it reads, and with what weights
    libraries  where `like=` departs from ONNX
    request    the options that decide a geometry
    geometry   the output's shape, and the sampling of every axis
    recipe     the arithmetic: working type, pass order and fixed point
    schedule   the steps that carry a tile from the input to the output
    tiling     how big a tile is
    segments   one tile's tables, in the layouts that the kernels read
    steps      one step of one tile, as calls of a kernel
    tiles      one thread's run over a range of tiles
    job        the Python face, with OpenMP and signals

The recipe depends on the whole geometry, the dtypes and the input's axis order, and on nothing else.
Every kernel that a schedule may choose for a pass gives the same bits. So a result does not depend on
the window, the tiles, the threads or the output's layout.
"""

from .core import Job, allocate
from .filters import Filter
from .geometry import Geometry, check_fits
from .request import Request

__all__ = ["Filter", "Geometry", "Job", "Request", "allocate", "check_fits"]
