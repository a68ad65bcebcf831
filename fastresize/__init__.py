"""The ONNX Resize operator for NumPy arrays."""

from ._api import output_shape, resize
from ._config import __version__, show_config
from ._plan import Plan

__all__ = ["Plan", "__version__", "output_shape", "resize", "show_config"]
