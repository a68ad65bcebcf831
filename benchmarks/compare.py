"""Times the workloads on two versions turn by turn, and fails if the second is slower in the mean or on any one.

Each version is a commit, which is built here, or a directory that holds a built fastresize package.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from workloads import WORKLOADS

HERE = Path(__file__).parent
TIMER = """
import os, sys, contestants, fastresize, timing, workloads
assert os.path.samefile(fastresize.__path__[0], "fastresize"), "an installed copy hides the one to time"
for line in sys.stdin:
    job = workloads.WORKLOADS[int(line)]
    print(timing.seconds(contestants.ours(job, job.input(), int(sys.argv[1]))[0], 0.03), flush=True)
"""


def built(version: str, folder: Path) -> Path:
    """The directory that holds the built package: `version` itself, or else `folder`."""
    if Path(version, "fastresize").is_dir():
        return Path(version)
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", version], cwd=HERE.parent)
    subprocess.run(["tar", "-xf", "-"], input=archive, cwd=folder, check=True)
    subprocess.run([sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"], cwd=folder, check=True)
    return folder


def start_timer(folder: Path, threads: int) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-c", TIMER, str(threads)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(HERE.resolve())},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def best_times(timers: list[subprocess.Popen[str]], workload: int, rounds: int) -> list[float]:
    best = [float("inf")] * len(timers)
    for _ in range(rounds):
        for at, timer in enumerate(timers):
            print(workload, file=timer.stdin, flush=True)
            best[at] = min(best[at], float(timer.stdout.readline() or sys.exit("a timer stopped: see its error above")))
    return best


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before")
    parser.add_argument("after", nargs="?", default="HEAD")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--tolerance", type=float, default=1.1, help="the largest ratio of times for one workload")
    arguments = parser.parse_args()
    ratios = []
    with (
        tempfile.TemporaryDirectory() as folder,
        start_timer(built(arguments.before, Path(folder, "before")), arguments.threads) as old,
        start_timer(built(arguments.after, Path(folder, "after")), arguments.threads) as new,
    ):
        for index, job in enumerate(WORKLOADS):
            before, after = best_times([old, new], index, arguments.rounds)
            if after > before * arguments.tolerance:  # rule out a noisy moment
                before, after = best_times([old, new], index, 3 * arguments.rounds)
            slower = after > before * arguments.tolerance
            ratios.append(after / before)
            print(f"{job.name:20}{before * 1e6:10.1f}{after * 1e6:10.1f} us{after / before:7.2f}{' slower' * slower}")
    mean = statistics.geometric_mean(ratios)
    print(f"{'geometric mean':43}{mean:7.3f}{' slower' * (mean > 1)}")
    return int(mean > 1 or max(ratios) > arguments.tolerance)


if __name__ == "__main__":
    sys.exit(main())
