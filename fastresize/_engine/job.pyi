from typing import Any

import numpy as np
from numpy.typing import NDArray

from .geometry import Geometry

class Settings:
    jobs: list[Job] | None
    def __init__(
        self,
        machine: dict[str, Any] | None = ...,
        choices: dict[str, int] | None = ...,
        dry: bool = ...,
        jobs: list[Job] | None = ...,
    ) -> None: ...

class Job:
    nbytes: int
    scratch_bytes: int
    most_threads: int
    cycles: float
    steps: list[str]
    def __call__(self, x: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]: ...

def use_settings(settings: Settings) -> None: ...
def allocate(geometry: Geometry, dtype: np.dtype[Any], x: NDArray[Any]) -> NDArray[Any]: ...
