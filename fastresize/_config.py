from . import _engine, _kernels, _threads

__version__ = "0.1.0"


def show_config() -> None:
    """Print the version, the instruction set in use, whether OpenMP is built in, and the default thread count."""
    print(f"fastresize {__version__}")
    print(f"instruction set: {_kernels.SELECTED} ({_kernels.PRIMITIVES} primitives)")
    print(f"available: {', '.join(_kernels.AVAILABLE)}")
    print(f"OpenMP: {'yes' if any(_engine.openmp_threads()) else 'no'}")
    print(f"threads: {_threads.team_size(None)}")
