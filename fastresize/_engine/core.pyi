from typing import Any

import numpy as np
from numpy.typing import NDArray

from .filters import Filter

class Axis:
    size: int
    start: int
    stop: int
    resized: bool
    input_slice: slice
    def __init__(
        self,
        length: int,
        size: int,
        start: int,
        stop: int,
        kind: Filter | None = ...,
        line: tuple[int, int, int] = ...,
        stretch: tuple[int, int] = ...,
        cubic_a: float = ...,
        exclude_outside: bool = ...,
    ) -> None: ...
    def taps(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]: ...

class Job:
    nbytes: int
    scratch_bytes: int
    def __init__(
        self,
        axes: tuple[Axis, ...],
        x: NDArray[Any],
        out: NDArray[Any],
        source: tuple[int, int, bool],
        target: tuple[int, int, bool],
        affine: NDArray[np.float64] | None,
        pillow_order: tuple[int, ...] | None,
        threads: int | None,
        most_threads: int,
        share: None,
    ) -> None: ...
    def __call__(self, x: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]: ...

def allocate(
    shape: tuple[int, ...], dtype: np.dtype[Any], x: NDArray[Any], input_shape: tuple[int, ...]
) -> NDArray[Any]: ...
