from collections.abc import Sequence

from .._types import Array, DType
from .request import Request

def check_fits(shape: Sequence[int], itemsize: int) -> None: ...

class Geometry:
    rank: int
    input_shape: tuple[int, ...]
    shape: tuple[int, ...]
    extrapolates: bool
    rounds_between: bool
    sizes: tuple[int, ...]
    window: tuple[slice, ...]
    named: tuple[bool, ...]
    resized: tuple[bool, ...]
    inside: tuple[slice, ...]
    input_window: tuple[slice, ...]
    reach: tuple[slice, ...]
    argmax_axis: int | None
    result_axes: list[int]
    def __init__(
        self, input_shape: tuple[int, ...], request: Request, dtype: DType | None = ..., x: Array | None = ...
    ) -> None: ...
    def for_window(self, window: tuple[slice, ...], extremes: Array | None = ...) -> Geometry: ...
    def apart(self, rows: int) -> tuple[Geometry, Geometry] | None: ...
    def taps(self, axis: int) -> tuple[Array, Array]: ...
