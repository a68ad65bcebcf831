from typing import Any

import numpy as np
from numpy.typing import NDArray

from .geometry import Geometry

class Job:
    nbytes: int
    scratch_bytes: int
    def __init__(
        self,
        geometry: Geometry,
        x: NDArray[Any],
        out: NDArray[Any],
        source: tuple[int, int, bool],
        target: tuple[int, int, bool],
        affine: NDArray[np.float64] | None,
        threads: int | None,
        most_threads: int,
        share: None,
    ) -> None: ...
    def __call__(self, x: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]: ...

def allocate(
    shape: tuple[int, ...], dtype: np.dtype[Any], x: NDArray[Any], input_shape: tuple[int, ...]
) -> NDArray[Any]: ...
