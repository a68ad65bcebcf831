"""Times random jobs and lists the worst, by time per byte and against the fastest peer."""

import argparse
import math
import statistics
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from contest import Result, contest
from contestants import PEERS, ours
from timing import race
from workloads import CUBIC, LINEAR, NEAREST, SMOOTH_CUBIC, SMOOTH_LINEAR, Workload

MODES = {"nearest": NEAREST, "linear": LINEAR, "cubic": CUBIC, "linear-aa": SMOOTH_LINEAR, "cubic-aa": SMOOTH_CUBIC}
DTYPES = ["uint8"] * 4 + ["float32"] * 4 + ["uint16", "int16", "int32", "float16", "float64"]
LAYOUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "fortran": np.asfortranarray,
    "mirrored": lambda x: x[..., ::-1],
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "strided": lambda x: x.repeat(2, -1)[..., ::2],
}
QUICK, CAREFUL = {"rounds": 2, "budget": 0.004}, {"rounds": 4, "budget": 0.015}
SHORT_CALL = 10e-6  # seconds: below this, the call costs more than the work
LAYOUT_LIMIT = 3

Rows = list[tuple[float, str]]


class LayoutTimes(NamedTuple):
    plain: float
    relaid: float
    reading: float = math.inf  # timed only where the layout is over its limit

    @property
    def cost(self) -> float:
        return self.relaid / self.plain


def random_workload(rng: np.random.Generator) -> Workload:
    def between(low: float, high: float) -> float:
        return math.exp(rng.uniform(math.log(low), math.log(high)))

    spatial, channels = int(rng.choice([1, 2, 2, 2, 2, 2, 3])), int(rng.choice([1, 1, 1, 2, 3, 3, 3, 4, 13, 24, 64]))
    batch = int(between(1, 600)) if rng.random() < (0.5 if channels == 1 else 0.15) else 1
    longer = max(between(1e5, 8e6) / batch / channels, 6**spatial) ** (1 / spatial)
    ratio = between(1 / 50, 16) if rng.random() < 0.5 else between(1 / 4, 4)
    sides = [longer * between(0.7, 1.4) for _ in range(spatial)]
    lengths = [max(2, round(side / max(ratio, 1))) for side in sides]
    sizes = tuple(max(1, round(side * min(ratio, 1) * between(0.9, 1.1))) for side in sides)
    mode, dtype = str(rng.choice(list(MODES)[: 5 if ratio < 1 else 3])), str(rng.choice(DTYPES))
    shape = (batch, *lengths, channels)
    return Workload(f"{dtype} {shape} to {sizes} {mode}", dtype, shape, 1, sizes, MODES[mode])


def time_layout(job: Workload, x: np.ndarray, layout: str) -> LayoutTimes:
    relaid = LAYOUTS[layout](x)
    runs = [ours(job, each, 1)[0] for each in (x, relaid)]
    times = LayoutTimes(*race(*runs, **QUICK))
    if times.cost <= LAYOUT_LIMIT:
        return times
    # copy() is ascontiguousarray, except that it also reads an array that is only byte-swapped.
    plain, slow, *readings = race(*runs, relaid.copy, relaid.max, **CAREFUL)
    return LayoutTimes(plain, slow, min(readings))


def time_peers(job: Workload, x: np.ndarray) -> Result | None:
    result = contest(job, x, PEERS, 1, **QUICK)
    if result and result.speedup < 1.1:  # rule out a noisy moment, either way
        return contest(job, x, [peer for peer in PEERS if peer.__name__ in result.contenders], 1, **CAREFUL)
    return result


def show(title: str, rows: Rows) -> None:
    print(f"\n{title}", *(f"{value:7.2f}  {name}" for value, name in rows), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--worst", type=int, default=12)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    per_byte, speedups, layouts, losses, costly = [], [], [], [], []
    for _ in range(arguments.cases):
        job, layout = random_workload(rng), str(rng.choice(list(LAYOUTS)))
        x = job.input()
        times = time_layout(job, x, layout)
        per_byte.append((times.plain * 1e9 / (x.nbytes + math.prod(job.output_shape) * x.itemsize), job.name))
        layouts.append((times.cost, f"{job.name}, {layout}"))
        if times.cost > LAYOUT_LIMIT and times.relaid > times.reading:
            costly.append((times.cost, f"{job.name}, {layout}, {times.relaid / times.reading:.2f}x the reading"))
        if result := time_peers(job, x):
            speedups.append((result.speedup, f"{job.name}, {result.ours * 1e6:.0f} us, {result.peer}"))
            if result.speedup < 1 and result.ours > SHORT_CALL:
                losses.append(speedups[-1])
    for title, rows in [
        ("ns per byte of input and output", sorted(per_byte, reverse=True)),
        ("time in another layout over time when contiguous", sorted(layouts, reverse=True)),
        ("speed-up over the fastest peer", sorted(speedups)),
    ]:
        if rows:
            mean = statistics.geometric_mean(value for value, _ in rows)
            show(f"{title}: geometric mean {mean:.2f}", rows[: arguments.worst])
    twice, slower = sum(value >= 2 for value, _ in speedups), sum(value < 1 for value, _ in speedups)
    print(f"\n{twice} of {len(speedups)} at 2x or more; {slower} slower")
    show(f"{len(losses)} jobs above {SHORT_CALL * 1e6:.0f} us are slower than their fastest peer", sorted(losses))
    show(f"{len(costly)} layouts cost over {LAYOUT_LIMIT}x and more than reading them", sorted(costly, reverse=True))


if __name__ == "__main__":
    main()
