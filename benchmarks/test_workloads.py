"""Each workload, on fastresize and on every installed peer that takes it."""

import time
from functools import lru_cache

import pytest
from contest import extra_bytes
from contestants import PEERS, enter, openvino, ours
from workloads import WORKLOADS

BY_NAME = {job.name: job for job in WORKLOADS}


@lru_cache(maxsize=1)
def input_of(name):
    return BY_NAME[name].input()


@pytest.mark.parametrize("contestant", [ours, *PEERS], ids=lambda contestant: contestant.__name__)
@pytest.mark.parametrize("name", BY_NAME)
def test_workload(benchmark, name, contestant, threads, timed):
    job, x = BY_NAME[name], input_of(name)
    if contestant is openvino and "antialias" in job.attributes and x.size > 10**6 and not timed:
        pytest.skip("it takes up to a minute to compile this job")
    if contestant is ours:
        run, _ = ours(job, x, threads)
        assert run().shape == job.output_shape
        benchmark.extra_info["peak_bytes"] = extra_bytes(job, x, threads)
    elif (run := enter(contestant, job, x, threads)) is None:
        pytest.skip("the peer does not do this job")
    time.sleep(0.05 * timed)  # for the last contestant's threads to stop spinning
    benchmark.group = name
    benchmark.extra_info["contestant"] = contestant.__name__
    start = time.perf_counter()
    if timed:
        run()
    if contestant is not ours and time.perf_counter() - start > 0.15:  # far from the fastest, so once is enough
        benchmark.pedantic(run)
    else:
        benchmark(run)
