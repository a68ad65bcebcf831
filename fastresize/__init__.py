"""The ONNX Resize operator for NumPy arrays."""

from ._api import output_shape, resize
from ._config import __version__, show_config
from ._many import resize_many
from ._plan import Plan

__all__ = ["Plan", "__version__", "output_shape", "resize", "resize_many", "show_config"]
