"""One job on fastresize and its peers, turn by turn, with little time spent on peers that cannot win."""

import time
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from contestants import Call, Contestant, enter, ours
from timing import race, seconds
from workloads import Workload

from fastresize._hook import forced

LONG_CALL = 0.02  # seconds: one such call shows well enough whether a peer is within reach
FINAL_REACH = 2.5  # times the fastest peer's first time
CONTENDER_REACH = 4  # wider, since a second thread may halve a time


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


def contest(
    job: Workload, x: np.ndarray, peers: Iterable[Contestant], threads: int, rounds: int, budget: float
) -> Result | None:
    """None if no peer takes the job."""
    pause = 0.05 * (threads > 1)  # for the last contestant's threads to stop spinning
    calls, first = {}, {}
    for peer in peers:
        if call := enter(peer, job, x, threads):
            time.sleep(pause)
            calls[peer.__name__], first[peer.__name__] = call, first_time(call, budget)
    if not calls:
        return None
    finalists, contenders = (
        [name for name in calls if first[name] <= reach * min(first.values())]
        for reach in (FINAL_REACH, CONTENDER_REACH)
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
