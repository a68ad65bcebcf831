"""The default thread count beside other users of the cores, against threads=1 in the same company. Linux only."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import neighbours
import numpy as np
import pytest
from timing import race, seconds

CORES = len(os.sched_getaffinity(0))


@contextmanager
def process(*arguments):
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            child.kill()


def numbers(child):
    printed = child.communicate(timeout=120)[0]
    assert child.returncode == 0
    return np.array(printed.split(), float)


def run(*arguments):
    with process(neighbours.__file__, *arguments) as child:
        return numbers(child)


@pytest.fixture
def throughput(timed, figure):
    """Checks that the default makes at least 70% of the calls that threads=1 does."""

    def check(job, processes=1, callers=1, busy=0):
        with ExitStack() as stack:
            arguments = neighbours.__file__, "loop", 3 if timed else 0.03, job, callers
            loops = [stack.enter_context(process(*arguments)) for _ in range(processes)]
            for loop in loops:
                loop.stdout.readline()
            for _ in range(busy):
                stack.enter_context(process("-c", "print(flush=True)\nwhile True: pass")).stdout.readline()
            start = time.time()
            for loop in loops:
                print(start, file=loop.stdin, flush=True)
            default, alone = sum(numbers(loop) for loop in loops)
        figure(f"{default / alone:.2f}x the calls of threads=1")
        assert not timed or default / alone >= 0.7

    return check


@pytest.mark.parametrize("job", neighbours.JOBS)
@pytest.mark.parametrize("per_core", [1, 2])
def test_a_process_pool(throughput, job, per_core):
    throughput(job, processes=per_core * CORES)


@pytest.mark.parametrize("job", neighbours.JOBS)
@pytest.mark.parametrize("busy", [CORES - 1, CORES, 2 * CORES], ids=["one-core-free", "none-free", "overloaded"])
def test_beside_busy_processes(throughput, job, busy):
    throughput(job, busy=busy)


@pytest.mark.parametrize("job", neighbours.JOBS)
@pytest.mark.parametrize("per_core", [1, 4])
def test_a_threaded_server(throughput, job, per_core):
    throughput(job, callers=per_core * CORES)


@pytest.mark.parametrize("library", ["torch", "onnxruntime"])
@pytest.mark.parametrize("ours_first", [True, False], ids=["imported-first", "imported-second"])
def test_alternating_with_a_model(timed, figure, library, ours_first):
    ratios = run("alternate", 1.2 if timed else 0, library, "fastresize" if ours_first else library)
    figure(", ".join(f"{ratio:.2f}x" for ratio in ratios) + " the time of threads=1")
    assert not timed or ratios.max() <= 1.25


@pytest.mark.parametrize(("frames", "threads"), [(1, 0), (1, 1), (30, 0), (30, 1)])
def test_beside_a_busy_python_thread(timed, figure, frames, threads):
    quiet, busy = run("beside_python", 1 if timed else 0, frames if timed else 1, threads)
    figure(f"{busy * 1e3:.1f} ms, against {quiet * 1e3:.1f} on one quiet thread")
    assert not timed or busy <= 1.5 * quiet + 0.015


@pytest.mark.parametrize(("job", "at_least"), [("small", 1.2), ("large", 1.7)])
def test_two_threads_soon_after_the_cores_were_busy(timed, figure, job, at_least):
    resize = neighbours.resizer(job)
    speedups = []
    for _ in range(5 if timed else 1):
        alone = race(lambda: resize(1), rounds=2, budget=0.03 * timed)[0]
        with ExitStack() as stack:
            for _ in range(CORES):
                stack.enter_context(process("-c", "while True: pass"))
            seconds(lambda: resize(2), 0.2 * timed)
        time.sleep(0.03)
        speedups.append(alone / seconds(lambda: resize(2), 0.04 * timed))
    figure(f"{np.median(speedups):.2f}x, and at worst {min(speedups):.2f}x")
    assert not timed or np.median(speedups) >= at_least
