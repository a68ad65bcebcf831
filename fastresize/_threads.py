"""How many threads a job gets, and which thread leads them.

OpenMP keeps a team for every thread that ever starts a parallel region, and a forked child hangs waiting for
its parent's team. So only the main thread and one leader of ours start regions, one at a time, and a forked
child starts none.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue

from ._engine import openmp_threads

_FORKED_NOT_EXECUTED = 0x40  # PF_FORKNOEXEC, in the flags of /proc/self/stat
_CYCLES_WORTH_A_HANDOVER = 1e6
_PROCESSORS = os.cpu_count() or 1

Run = Callable[[int], None]

_team_lock = threading.Lock()
_forked = False


def _mark_forked() -> None:
    global _forked
    _forked = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_mark_forked)


def cgroup_quota(membership: str, root: Path) -> int:
    """The CPUs that the tightest cgroup in `membership`, the text of /proc/self/cgroup, allows."""
    quota = sys.maxsize
    for line in membership.splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents):
            with suppress(OSError, ValueError):  # no such group in this container, or no limit
                time, period = map(int, " ".join((root / controllers / level / n).read_text() for n in names).split())
                quota = min(quota, max(1, time // period)) if time > 0 else quota
    return quota


@cache
def _process_limit() -> int:
    with suppress(OSError):  # only Linux has these files
        # No fork hook has run if we were first imported in the child.
        if int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]) & _FORKED_NOT_EXECUTED:
            _mark_forked()
        return cgroup_quota(Path("/proc/self/cgroup").read_text(), Path("/sys/fs/cgroup"))
    return sys.maxsize


def most(threads: int | None) -> int:
    """The largest team that a job should be cut up for."""
    return min(threads or _PROCESSORS, 1024)


def team_size(threads: int | None) -> int:
    quota = _process_limit()
    if _forked:
        return 1
    default, processors = openmp_threads()
    return max(1, min(threads or min(default, quota), processors))


@cache
def _leader() -> "SimpleQueue[tuple[Run, int, SimpleQueue[BaseException | None]]]":
    requests: SimpleQueue[tuple[Run, int, SimpleQueue[BaseException | None]]] = SimpleQueue()

    def serve(run: Run, team: int, reply: "SimpleQueue[BaseException | None]") -> None:
        try:
            run(team)
        except BaseException as error:
            reply.put(error)
        else:
            reply.put(None)

    def lead() -> None:
        while True:
            serve(*requests.get())

    threading.Thread(target=lead, name="fastresize", daemon=True).start()
    return requests


def share(run: Run, threads: int | None, cycles: float) -> None:
    """Call `run` with a team if one is free, and otherwise with this thread alone."""
    team = team_size(threads)
    on_main = threading.current_thread() is threading.main_thread()
    if team == 1 or not (on_main or cycles > _CYCLES_WORTH_A_HANDOVER) or _team_lock.locked():
        run(1)
        return
    with _team_lock:
        if on_main:
            run(team)
            return
        reply: SimpleQueue[BaseException | None] = SimpleQueue()
        _leader().put((run, team, reply))
        if error := reply.get():
            raise error
