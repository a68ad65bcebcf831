"""run_items itself, called through ctypes with work written in Python, and with more workers than there are cores."""

import ctypes
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import CFUNCTYPE, POINTER, PYFUNCTYPE, c_char_p, c_double, c_int, c_ssize_t, c_void_p, py_object

import pytest

from fastresize._engine import team

ShouldStop = CFUNCTYPE(c_int, c_void_p)
Work = CFUNCTYPE(c_int, c_void_p, c_ssize_t, c_int, POINTER(ShouldStop))

capsule = team.__pyx_capi__["run_items"]
name = PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
address = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)
run_items = PYFUNCTYPE(c_int, Work, c_void_p, c_ssize_t, c_double, c_int)(address)

helpers = pytest.mark.skipif(not team.OPENMP, reason="needs OpenMP")
signals = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and fork")


def run(work, items, workers):
    """`work(item, worker, should_stop)` returns a status or None."""
    callback = Work(lambda _, item, worker, watch: work(item, worker, lambda: watch[0](watch)) or 0)
    return run_items(callback, None, items, 1e9, workers)


def check_each_item_runs_once(items, workers):
    done = []
    assert run(lambda item, worker, _: done.append((item, worker)) or time.sleep(0), items, workers) == 0
    assert sorted(item for item, _ in done) == list(range(items))
    assert all(0 <= worker < workers for _, worker in done)


@pytest.mark.parametrize("workers", [1, 2, 3, 8])
def test_each_item_runs_once(workers):
    for items in [*range(20), 257]:
        check_each_item_runs_once(items, workers)


def test_callers_may_overlap():
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(check_each_item_runs_once, range(60), [2, 3, 5] * 20))


@helpers
@pytest.mark.parametrize("items", [400, 2**40])
def test_each_worker_starts_on_its_own_part(items):
    everyone, first = threading.Barrier(4, timeout=30), {}

    def work(item, worker, _):
        first[worker] = item
        everyone.wait()
        return -3

    assert run(work, items, 4) == -3
    assert first == {worker: worker * items // 4 for worker in range(4)}


@helpers
@pytest.mark.parametrize("slow", [0, 1])
def test_a_slow_workers_items_are_taken_and_it_is_awaited(slow):
    both, rest_done, done = threading.Barrier(2, timeout=30), threading.Event(), []

    def work(item, worker, _):
        if item in (0, 50):
            both.wait()
        if worker == slow:
            rest_done.wait(30)
            time.sleep(0.03)
        done.append(worker)
        if len(done) == 99:
            rest_done.set()

    assert run(work, 100, 2) == 0
    assert done == [1 - slow] * 99 + [slow]


@helpers
def test_the_first_failure_stops_the_others_and_is_returned():
    everyone, stopped = threading.Barrier(3, timeout=30), []

    def work(item, worker, should_stop):
        everyone.wait()
        if worker == 1:
            return -7
        while not should_stop():
            time.sleep(0.001)
        stopped.append(worker)
        return -8

    assert run(work, 300, 3) == -7
    assert sorted(stopped) == [0, 2]


def with_a_helper_held(handler):
    """Runs `handler` for a signal that comes while the caller waits for a helper, which works until then."""
    both, handled = threading.Barrier(2, timeout=30), threading.Event()

    def handle(*_):
        try:
            handler()
        finally:
            handled.set()

    def work(item, worker, _):
        both.wait()
        if worker:
            time.sleep(0.2)
            os.kill(os.getpid(), signal.SIGUSR1)
            return 0 if handled.wait(30) else -1

    previous = signal.signal(signal.SIGUSR1, handle)
    try:
        return run(work, 2, 2)
    finally:
        signal.signal(signal.SIGUSR1, previous)


@helpers
@signals
def test_a_signal_handler_may_raise():
    with pytest.raises(ZeroDivisionError):
        with_a_helper_held(lambda: 1 / 0)
    check_each_item_runs_once(50, 2)


@helpers
@signals
def test_a_signal_handler_may_start_another_run():
    assert with_a_helper_held(lambda: check_each_item_runs_once(50, 2)) == 0


@helpers
@signals
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_by_a_signal_handler_gets_an_error():
    children, refused = [], False
    try:
        assert with_a_helper_held(lambda: children.append(os.fork())) == 0
    except RuntimeError:
        refused = True
    finally:
        if children == [0]:
            os._exit(0 if refused else 1)
    assert not refused
    assert os.waitpid(children[0], 0)[1] == 0
