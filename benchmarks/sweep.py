"""Times random jobs and lists the worst, by time per byte and against the fastest peer."""

import argparse
import math
import statistics
from collections.abc import Callable
from functools import partial

import numpy as np
from contestants import PEERS, enter, ours
from timing import race, seconds
from workloads import CUBIC, LINEAR, NEAREST, SMOOTH_CUBIC, SMOOTH_LINEAR, Workload

MODES = {"nearest": NEAREST, "linear": LINEAR, "cubic": CUBIC, "linear-aa": SMOOTH_LINEAR, "cubic-aa": SMOOTH_CUBIC}
DTYPES = ["uint8"] * 4 + ["float32"] * 4 + ["uint16", "int16", "int32", "float16", "float64"]
LAYOUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "fortran": np.asfortranarray,
    "mirrored": lambda x: x[..., ::-1],
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "strided": lambda x: x.repeat(2, -1)[..., ::2],
}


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--worst", type=int, default=12)
    arguments = parser.parse_args()
    rng, quick = np.random.default_rng(arguments.seed), partial(race, rounds=2, budget=0.005)
    per_byte, speedups, layouts = [], [], []
    for _ in range(arguments.cases):
        job, layout = random_workload(rng), str(rng.choice(list(LAYOUTS)))
        x = job.input()
        run = ours(job, x, 1)[0]
        plain, relaid = quick(run, ours(job, LAYOUTS[layout](x), 1)[0])
        per_byte.append((plain * 1e9 / (x.nbytes + run().nbytes), job.name))
        layouts.append((relaid / plain, f"{job.name}, {layout}"))
        if peers := {peer.__name__: call for peer in PEERS if (call := enter(peer, job, x, 1))}:
            fastest = min(peers, key=lambda name: seconds(peers[name], 0.002))
            our_time, their_time = quick(run, peers[fastest])
            speedups.append((their_time / our_time, f"{job.name}, {our_time * 1e6:.0f} us, {fastest}"))
    for title, rows in [
        ("ns per byte of input and output", sorted(per_byte, reverse=True)),
        ("time in another layout over time when contiguous", sorted(layouts, reverse=True)),
        ("speed-up over the fastest peer", sorted(speedups)),
    ]:
        print(f"\n{title}: geometric mean {statistics.geometric_mean(value for value, _ in rows):.2f}")
        print("\n".join(f"{value:7.2f}  {name}" for value, name in rows[: arguments.worst]))
    twice, slower = sum(value >= 2 for value, _ in speedups), sum(value < 1 for value, _ in speedups)
    print(f"\n{twice} of {len(speedups)} at 2x or more; {slower} slower")


if __name__ == "__main__":
    main()
