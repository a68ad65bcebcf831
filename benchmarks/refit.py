"""Times random jobs under forced plans, says how good the chosen plans are, and fits the estimator's costs to them.

Paste the table that it prints into fastresize/_engine/machines.py, and run it again on another seed.
"""

import argparse
import statistics
from functools import partial
from typing import NamedTuple

import numpy as np
from contestants import Call, ours
from scipy.optimize import lsq_linear
from sweep import random_workload
from timing import race

from fastresize._engine.machine import describe
from fastresize._hook import LOADS, ROW_STEPS, forced

COSTS = describe()["costs"]
CYCLES_A_SECOND = 3.2e9  # only a unit: ranking plans needs no clock rate
SAVINGS = ("fused_floats", "fused_words")  # these may be negative


class Trial(NamedTuple):
    plan: str
    seconds: float
    amounts: np.ndarray  # of each cost, in the estimate


def random_choices(rng: np.random.Generator) -> dict[str, int]:
    choices = {"row_step": int(rng.choice(ROW_STEPS))}
    choices |= {name: int(rng.integers(2)) for name in ("wide", "byte_weights") if rng.random() < 0.2}
    if rng.random() < 0.4:
        choices["loads"] = int(rng.choice(LOADS))
    if rng.random() < 0.3:
        choices["near"] = int(rng.integers(3))
    if rng.random() < 0.2:
        choices["move"] = int(rng.integers(3))
    if rng.random() < 0.6:
        choices["row_halvings"] = int(rng.choice([0, 0, 0, 1, 1, 2, 3]))
        choices |= {"outer_halvings": int(rng.choice([0, 0, 1, 2, 4])), "batch_halvings": int(rng.choice([4, 6, 10]))}
    return choices


def estimate(run: Call, choices: dict[str, int], costs: dict[str, float]) -> float:
    with forced({"costs": costs}, dry=True, kept_bytes=0, **choices) as jobs:
        run()
    return jobs[0].cycles


def amounts_of(run: Call, choices: dict[str, int]) -> np.ndarray:
    """For one plan the estimate is linear in the costs, and so small a nudge leaves the plan alone."""
    base = estimate(run, choices, COSTS)
    return np.array([(estimate(run, choices, COSTS | {name: COSTS[name] + 1e-9}) - base) / 1e-9 for name in COSTS])


def try_plans(run: Call, x: np.ndarray, rng: np.random.Generator, count: int) -> list[Trial]:
    """The first is the chosen plan. Those estimated at over three times its cycles are left out."""
    plans = {}
    for choices in [{}] + [random_choices(rng) for _ in range(count)]:
        with forced(dry=True, **choices) as jobs:
            run()
        if repr(jobs[0]) not in plans and jobs[0].cycles < 3 * estimate(run, {}, COSTS):
            with forced(**choices) as jobs:
                run()
            plans[repr(jobs[0])] = partial(jobs[0], x, None), amounts_of(run, choices)
    times = race(*(call for call, _ in plans.values()), rounds=3, budget=0.0015)
    return [Trial(plan, seconds, amounts) for (plan, (_, amounts)), seconds in zip(plans.items(), times, strict=True)]


def fit(trials: list[list[Trial]]) -> dict[str, float]:
    """Least squares on relative errors. Those between plans of one job count most, since they decide the choice."""
    known = np.array(list(COSTS.values()))
    scales = np.maximum(np.abs(known), 0.01)
    rows, wanted = [np.diag(0.25 / scales)], [0.25 * known / scales]  # a cost that the jobs barely use stays put
    for each in trials:
        shares = np.array([trial.amounts / (trial.seconds * CYCLES_A_SECOND) for trial in each])
        weights = np.array([(min(other.seconds for other in each) / trial.seconds) ** 2 for trial in each])[:, None]
        rows += [0.4 * weights * shares, 2 * weights * (shares - np.average(shares, 0, weights[:, 0]))]
        wanted += [0.4 * weights[:, 0], np.zeros(len(each))]
    lowest = [-np.inf if name in SAVINGS else 0 for name in COSTS]
    fitted = lsq_linear(np.concatenate(rows), np.concatenate(wanted), (lowest, np.inf), method="bvls").x
    return {name: float(f"{value:.2g}") for name, value in zip(COSTS, fitted, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--plans", type=int, default=24, help="tried for each job")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, trials, losses = np.random.default_rng(arguments.seed), [], []
    for _ in range(arguments.jobs):
        job = random_workload(rng)
        if rng.random() < 0.15:  # the sweep has no long filter that enlarges, since its peers have none
            job = job._replace(attributes={"mode": str(rng.choice(["lanczos", "spline"]))})
        x = job.input()
        trials.append(try_plans(ours(job, x, 1)[0], x, rng, arguments.plans))
        chosen, best = trials[-1][0], min(trials[-1], key=lambda trial: trial.seconds)
        losses.append((chosen.seconds / best.seconds, f"{job.name}\n    chosen {chosen.plan}\n    best   {best.plan}"))
    print("\n".join(f"{loss:.2f} {text}" for loss, text in sorted(losses, reverse=True)[:8]))
    print(f"\nThe chosen plan takes {statistics.fmean(loss for loss, _ in losses):.3f}x the best, in the mean.")
    print(fit(trials))


if __name__ == "__main__":
    main()
