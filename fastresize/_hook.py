"""Forces the engine's choices, for tests and benchmarks. It acts on the whole process, so use it from one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import _cache
from ._engine.job import Job, Settings, use_settings

ROW_STEPS = BLEND, PICK, CONVERT_AND_PICK, TURN, FUSED, ROLL, HALVE, BILINEAR = range(8)
LOADS = SPANS, PLUCKS, SLIDES = range(3)
MOVES = RUNS, GATHER, ELEMENTS, TRANSPOSE = range(4)


@contextmanager
def forced(machine: dict[str, Any] | None = None, dry: bool = False, **choices: int) -> Iterator[list[Job]]:
    """Plan every resize in the block under `choices`, as _engine/choices.pxd names them, and list its job.

    `machine` replaces entries of _engine/machines.py. Other vectors than this processor's need `dry`, under which a
    resize checks that its steps fit their scratch, and touches no data.
    """
    jobs: list[Job] = []
    settings = Settings(machine, choices, dry, jobs)
    use_settings(settings)
    _cache.clear()
    try:
        yield jobs
    finally:
        settings.jobs = None  # each job holds the settings, and the cycle would keep its tables
        use_settings(Settings())
        _cache.clear()
