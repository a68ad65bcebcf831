"""Which threads work on a call, under limits, signals and hostile settings. See also test_team.py."""

import importlib.util
import os
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from processes import python

from fastresize import Plan, _threads, resize
from fastresize._engine import team

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and signals")
teams = pytest.mark.skipif(team.default_threads() < 2, reason="needs OpenMP and two processors")

PRELUDE = """
import os, signal, threading, numpy as np
signal.alarm(60)
x = np.random.default_rng(0).random((900, 900))

def threads_started(**options):
    import fastresize
    expected = fastresize.resize(x, (1300, 1300), mode="cubic", threads=1)
    before = set(os.listdir("/proc/self/task"))
    assert np.array_equal(fastresize.resize(x, (1300, 1300), mode="cubic", **options), expected)
    return len(set(os.listdir("/proc/self/task")) - before)

def in_thread(call):
    thread = threading.Thread(target=call)
    thread.start()
    thread.join()
"""


def script(code, **environment):
    return python(PRELUDE + textwrap.dedent(code), **{"OMP_NUM_THREADS": "2"} | environment)


@teams
@pytest.mark.parametrize("call", ["report()", "in_thread(report)"], ids=["main", "worker"])
@pytest.mark.parametrize(
    ("setup", "environment", "started"),
    [
        ("", {}, 1),
        ("", {"OMP_NUM_THREADS": "1"}, 0),
        ("import fastresize, threadpoolctl; threadpoolctl.threadpool_limits(1)", {}, 0),
        ("import threadpoolctl, fastresize; threadpoolctl.threadpool_limits(1, 'openmp')", {}, 0),
        ("import fastresize, threadpoolctl; threadpoolctl.threadpool_limits(1, 'blas')", {}, 1),
        ("import fastresize, threadpoolctl; threadpoolctl.threadpool_limits(1).restore_original_limits()", {}, 1),
        ("import fastresize; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", {}, 0),
        ("import pathlib; pathlib.Path.read_text = lambda p, **_: '5 5' if p.name == 'cpu.max' else '0::/'", {}, 0),
    ],
    ids=["none", "variable", "threadpoolctl", "only-openmp", "only-blas", "restored", "affinity", "cgroup"],
)
def test_the_default_thread_count_respects_limits(setup, environment, started, call):
    assert script(f"{setup}\nreport = lambda: print(threads_started())\n{call}", **environment) == str(started)


@teams
def test_a_limit_set_in_a_worker_binds_that_worker_alone():
    code = """
        import fastresize, threadpoolctl
        in_thread(lambda: (threadpoolctl.threadpool_limits(1), print(threads_started())))
        in_thread(lambda: print(threads_started()))
    """
    assert script(code).split() == ["0", "1"]


@teams
def test_threads_overrides_the_limit():
    assert int(script("print(threads_started(threads=2))", OMP_NUM_THREADS="1")) == 1


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "350000 100000"}, 3),
        ("0::/hidden/by/the/container", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, sys.maxsize),
        (
            "3:memory:/\n2:cpu,cpuacct:/",
            {"cpu,cpuacct/cpu.cfs_quota_us": "400", "cpu,cpuacct/cpu.cfs_period_us": "100"},
            4,
        ),
        ("2:cpuacct,cpu:/a", {"cpu,cpuacct/a/cpu.cfs_quota_us": "200", "cpu,cpuacct/a/cpu.cfs_period_us": "100"}, 2),
        ("2:cpu,cpuacct:/a", {"cpuacct,cpu/cpu.cfs_quota_us": "300", "cpuacct,cpu/cpu.cfs_period_us": "100"}, 3),
        ("2:cpuacct,cpu:/", {"cpu/cpu.cfs_quota_us": "500", "cpu/cpu.cfs_period_us": "100"}, 5),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, sys.maxsize),
    ],
)
def test_cgroup_quota(membership, files, expected, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert _threads.cgroup_quota(membership, tmp_path) == expected


@teams
def test_a_workers_first_large_call_after_the_main_script_ends():
    """By then Python 3.12 refuses to start threads of its own."""
    code = """
        import fastresize
        threading.Thread(target=lambda: (threading.main_thread().join(), print(threads_started()))).start()
    """
    assert script(code) == "1"


@teams
@pytest.mark.skipif(importlib.util.find_spec("gevent") is None, reason="needs gevent")
def test_gevent():
    code = """
        from gevent import monkey; monkey.patch_all()
        import gevent
        print(gevent.spawn(threads_started).get())
        gevent.get_hub().threadpool.apply(threads_started)
        import fastresize
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            fastresize.resize(np.broadcast_to(x, (10**7, 900, 900)), (1, 1), axes=(1, 2), mode="area")
        except KeyboardInterrupt:
            print("stopped")
    """
    assert script(code).split() == ["1", "stopped"]


@teams
@pytest.mark.parametrize("bind", ["false", "true"])
def test_an_unused_team_retires_and_comes_back(bind):
    code = """
        import time, fastresize
        count = lambda: len(os.listdir("/proc/self/task"))
        before = count()
        print(threads_started() > 0)
        while count() > before:
            time.sleep(0.05)
        print(threads_started() > 0)
    """
    assert script(code, OMP_PROC_BIND=bind).split() == ["True", "True"]


@pytest.mark.parametrize("stacks", [0, 1, 2])
def test_no_room_for_a_new_thread(stacks):
    """The address space has room for so many stacks, and OMP_PROC_BIND makes OpenMP start a thread on any machine."""
    code = f"""
        import ctypes, resource, time, fastresize
        libc, attributes, stack = ctypes.CDLL(None), ctypes.create_string_buffer(256), 1 << 30
        libc.pthread_attr_init(attributes)
        libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(stack))
        assert libc.pthread_setattr_default_np(attributes) == 0
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + {stacks} * stack + stack // 2,) * 2)
        started = threads_started(threads=2)
        time.sleep(0.1)
        threads_started(threads=2)
        print(started <= {stacks})
    """
    assert script(code, OMP_PROC_BIND="true") == "True"


def test_sixteen_threads_get_right_results_from_at_most_one_more_team():
    x = np.random.default_rng(0).random((700, 700), np.float32)
    plan = Plan(x.shape, x.dtype, (1500, 1500), mode="cubic")
    expected = [resize(x, (1500, 1500 + extra), mode="cubic", threads=1) for extra in range(3)]

    def work(turn):
        assert_array_equal(plan(x), expected[0])
        assert_array_equal(resize(x, (1500, 1500 + turn % 3), mode="cubic"), expected[turn % 3])

    before = len(os.listdir("/proc/self/task"))
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(work, range(48)))
        assert len(os.listdir("/proc/self/task")) <= before + 16 + team.default_threads()


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_call_that_would_take_hours(threads):
    code = f"""
        import signal, numpy as np, fastresize
        x = np.broadcast_to(np.ones((500, 500), np.float32), (10**8, 500, 500))
        out = np.empty((10**8, 1, 1), np.uint8)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            fastresize.resize(x, (1, 1), axes=(1, 2), mode="linear", antialias=True, out=out, threads={threads})
        except KeyboardInterrupt:
            print(out[0, 0, 0], fastresize.resize(np.arange(2), 4))
    """
    assert python(code) == "1 [0 0 1 1]"
