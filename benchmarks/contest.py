"""One job on fastresize and its peers, turn by turn, with little time spent on peers that cannot win."""

import math
import time
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from contestants import Call, Contestant, enter, openvino, ours
from timing import race, seconds
from workloads import Workload

from fastresize._hook import forced

LONG_CALL = 0.02  # seconds: one such call shows well enough whether a peer is within reach
FINAL_REACH = 2.5  # times the fastest peer's first time
CONTENDER_REACH = 4  # wider, since a second thread may halve a time
MINIATURE = 50_000  # elements


class Result(NamedTuple):
    ours: float
    peer: str
    theirs: float
    contenders: list[str]  # peers that could be the fastest in another run

    @property
    def speedup(self) -> float:
        return self.theirs / self.ours


def first_time(run: Call, budget: float) -> float:
    start = time.perf_counter()
    run()
    once = time.perf_counter() - start
    return once if once > LONG_CALL else seconds(run, budget)


def projected_time(peer: Contestant, job: Workload, threads: int, budget: float) -> float:
    """The peer's time on a miniature of the job, scaled up; zero if it refuses the miniature."""
    factor = (MINIATURE / math.prod(job.shape)) ** (1 / len(job.sizes))
    shape = tuple(math.ceil(length * factor) if axis in job.axes else length for axis, length in enumerate(job.shape))
    miniature = job._replace(shape=shape, sizes=tuple(math.ceil(size * factor) for size in job.sizes))
    call = enter(peer, miniature, miniature.input(), threads)
    return seconds(call, budget) * math.prod(job.shape) / math.prod(shape) if call else 0


def contest(
    job: Workload, x: np.ndarray, peers: Iterable[Contestant], threads: int, rounds: int, budget: float
) -> Result | None:
    """None if no peer takes the job."""
    pause = 0.05 * (threads > 1)  # for the last contestant's threads to stop spinning
    calls, first = {}, {}
    # OpenVINO takes about a hundred calls' time to compile an antialiased job, up to a minute. So it comes last, and
    # must first be within reach on a miniature.
    slow_to_prepare = openvino if "antialias" in job.attributes and x.size > 4 * MINIATURE else None
    for peer in sorted(peers, key=lambda peer: peer is slow_to_prepare):
        reach = CONTENDER_REACH * min(first.values(), default=math.inf)
        if peer is slow_to_prepare and projected_time(peer, job, threads, budget) > reach:
            continue
        if call := enter(peer, job, x, threads):
            time.sleep(pause)
            calls[peer.__name__], first[peer.__name__] = call, first_time(call, budget)
    if not calls:
        return None
    finalists, contenders = (
        [name for name in calls if first[name] <= factor * min(first.values())]
        for factor in (FINAL_REACH, CONTENDER_REACH)
    )
    runs = ours(job, x, threads)[0], *(calls[name] for name in finalists)
    our_time, *their_times = race(*runs, rounds=rounds, budget=budget, pause=pause)
    their_time, fastest = min(zip(their_times, finalists, strict=True))
    return Result(our_time, fastest, their_time, contenders)


def extra_bytes(job: Workload, x: np.ndarray, threads: int) -> int:
    """Our tables and scratch. Scratch is kept between calls, so a tracer would miss it."""
    with forced() as planned:
        ours(job, x, threads)[0]()
    return planned[0].nbytes + threads * planned[0].scratch_bytes
