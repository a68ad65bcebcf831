"""The limits that a process puts on its threads from outside: cgroups, forks and threadpoolctl."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_FORKED_NOT_EXECUTED = 0x40  # PF_FORKNOEXEC, in the flags of /proc/self/stat


def _group_quota(group: Path, names: tuple[str, ...]) -> int:
    with suppress(OSError, ValueError):  # no such group in this container, or no limit
        time, period = map(int, " ".join((group / name).read_text() for name in names).split())
        if time > 0:
            return max(1, time // period)
    return sys.maxsize


def cgroup_quota(membership: str, root: Path) -> int:
    """The CPUs that the tightest cgroup in `membership`, the text of /proc/self/cgroup, allows."""
    quotas = [sys.maxsize]
    for line in membership.splitlines():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        levels = (group, *group.parents)
        if not controllers:
            quotas += [_group_quota(root / level, ("cpu.max",)) for level in levels]
        elif "cpu" in controllers.split(","):
            # A version 1 mount is named after its controllers, but not always in the kernel's order.
            mounts = [mount for mount in root.iterdir() if "cpu" in mount.name.split(",")]
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us")
            quotas += [_group_quota(mount / level, names) for mount in mounts for level in levels]
    return min(quotas)


def cpu_quota() -> int:
    with suppress(OSError):  # only Linux has these files
        return cgroup_quota(Path("/proc/self/cgroup").read_text(errors="surrogateescape"), Path("/sys/fs/cgroup"))
    return sys.maxsize


def is_forked_child() -> bool:
    """For a first import in the child, where no fork hook of ours has run."""
    with suppress(OSError):
        return bool(int(Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]) & _FORKED_NOT_EXECUTED)
    return False


def follow_threadpoolctl(get_limit: Callable[[], int], note_limit: Callable[[int], None]) -> None:
    """Have threadpoolctl report each OpenMP limit that it sets: OpenMP lets no other thread read it."""
    try:
        from threadpoolctl import LibController, register  # type: ignore[import-untyped, unused-ignore]
    except ImportError:
        return

    class Controller(LibController):  # type: ignore[misc, unused-ignore]
        user_api, internal_api = "openmp", "fastresize"
        filename_prefixes, check_symbols = ("team.",), ("PyInit_team",)

        def get_num_threads(self) -> int:
            return get_limit()

        def set_num_threads(self, num_threads: int) -> None:
            note_limit(num_threads)

        def get_version(self) -> None:
            return None

    register(Controller)
