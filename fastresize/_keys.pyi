from collections.abc import Hashable
from typing import Any

from numpy.typing import NDArray

def options_key(values: tuple[object, ...]) -> bytes | None: ...
def layout_key(x: NDArray[Any], out: NDArray[Any] | None) -> Hashable: ...
