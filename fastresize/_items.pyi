from collections.abc import Sequence
from typing import Any

def resize_items(
    count: int, images: Sequence[Any], sizes: Sequence[Any], boxes: Sequence[Any], out: Any, options: dict[str, Any]
) -> list[Any] | None: ...
