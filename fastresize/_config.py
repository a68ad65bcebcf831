from . import _kernels
from ._engine import team
from ._kernels.copy import PRIMITIVES

__version__ = "0.1.0"


def show_config() -> None:
    """Print the version, the instruction set in use, whether OpenMP is built in, and the default thread count."""
    print(f"fastresize {__version__}")
    print(f"instruction set: {_kernels.SELECTED} ({PRIMITIVES} primitives)")
    print(f"available: {', '.join(_kernels.AVAILABLE)}")
    print(f"OpenMP: {'yes' if team.OPENMP else 'no'}")
    print(f"threads: {team.default_threads()}")
