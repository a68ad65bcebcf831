"""Timing for ratios: contestants take turns, so that a noisy moment hits them all."""

import statistics
import time
from collections.abc import Callable
from typing import Any


def seconds(run: Callable[[], Any], budget: float) -> float:
    run()
    samples, end = [], time.perf_counter() + budget
    while not samples or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def race(*runs: Callable[[], Any], rounds: int = 5, budget: float = 0.03, pause: float = 0) -> list[float]:
    """Each call's best median time. A `pause` before each turn lets the last one's threads stop spinning."""

    def turn(run: Callable[[], Any]) -> float:
        if pause:
            time.sleep(pause)
        return seconds(run, budget)

    return [min(times) for times in zip(*([turn(run) for run in runs] for _ in range(rounds)), strict=True)]
