"""Times every workload beside the installed peers, and writes docs/results.md and docs/speed.svg."""

import multiprocessing
import os
import platform
import statistics
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from unittest.mock import patch

import c_libraries
import cpuinfo
import numpy as np
from contest import Result, contest, extra_bytes
from contestants import PEERS
from matplotlib.figure import Figure
from workloads import FAMILIES, LARGE, WORKLOADS, Workload

from fastresize._kernels import AVAILABLE, SELECTED

DOCS = Path(__file__).parent.parent / "docs"
PACKAGES = [
    *("fastresize", "numpy", "onnxruntime", "openvino", "torch", "opencv-python-headless"),
    *("pillow", "pic-scale", "cykooz-resizer", "kornia-rs"),
]
SET_NAMES = {"avx512": "AVX-512", "avx2": "AVX2"}
ONE_THREAD, TWO_THREADS, FORCED = "Speed-up", "2 threads", "AVX2 forced"

Run = dict[str, Result]  # by workload


def time_workloads(threads: int, earlier: Run) -> Run:
    """After an `earlier` run, only its contenders are timed."""
    results = {}
    for job in WORKLOADS:
        peers = [peer for peer in PEERS if not earlier or peer.__name__ in earlier[job.name].contenders]
        result = contest(job, job.input(), peers, threads, rounds=5, budget=0.03)
        if result is None:
            raise SystemExit(f"no installed peer takes {job.name}: install the bench extra")
        print(f"{job.name:20}{result.speedup:7.2f}x {result.peer}, threads={threads}, {SELECTED}", flush=True)
        results[job.name] = result
    return results


def measure(threads: int, earlier: Run, isa: str = SELECTED) -> Run:
    """In a new process, since our instruction set and some peers' thread pools are fixed once loaded."""
    context = multiprocessing.get_context("spawn")
    with patch.dict(os.environ, FASTRESIZE_ISA=isa), ProcessPoolExecutor(1, context) as process:
        return process.submit(time_workloads, threads, earlier).result()


def mean_speedup(run: Run, jobs: list[Workload] = LARGE) -> float:
    return statistics.geometric_mean(run[job.name].speedup for job in jobs)


def processor() -> str:
    """With its family and model, since a virtual machine may give only a brand."""
    cpu = cpuinfo.get_cpu_info()
    numbers = ", ".join(f"{key} {cpu[key]}" for key in ("family", "model") if key in cpu)
    name = cpu.get("brand_raw", platform.machine()) + f" ({numbers})" * bool(numbers)
    used, widest = (SET_NAMES.get(isa, f"the {isa} kernels") for isa in (SELECTED, AVAILABLE[0]))
    return f"{name} with {used}" + f" forced in place of {widest}" * (used != widest)


def versions() -> str:
    installed = []
    for name in PACKAGES:
        with suppress(PackageNotFoundError):
            installed.append(f"{name} {version(name)}")
    return ", ".join(installed + c_libraries.versions())


def headline(runs: dict[str, Run]) -> str:
    def by_family(column: str, mark: str = "") -> str:
        return ", ".join(
            f"{mark}{mean_speedup(runs[column], jobs):.1f}x{mark} on {family}"
            for family, jobs in FAMILIES.items()
            if family != "small"
        )

    return (
        f"On {processor()}, against the fastest of {len(PEERS)} libraries on each workload, the geometric mean on "
        f"one thread is {by_family(ONE_THREAD, '**')}; over all {len(LARGE)} it is "
        f"{mean_speedup(runs[ONE_THREAD]):.1f}x, and {mean_speedup(runs[TWO_THREADS]):.1f}x on two threads."
        + (f" With AVX2 forced on that processor it is {by_family(FORCED)}." if FORCED in runs else "")
    )


def table_row(job: Workload, runs: dict[str, Run]) -> str:
    row = runs[ONE_THREAD][job.name]
    mode = job.attributes["mode"] + ", antialias" * ("antialias" in job.attributes)
    shapes = " to ".join("x".join(map(str, each)) for each in (job.shape, job.sizes))
    costs = f"{row.theirs * 1e6:.1f} | {row.ours * 1e6:.1f} | {extra_bytes(job, job.input(), 1) / 1024:.0f}"
    speedups = " | ".join(f"{run[job.name].speedup:.2f}" for run in runs.values())
    return f"| {job.name} | {np.dtype(job.dtype)} {shapes}, {mode} | {row.peer} | {costs} | {speedups} |"


def write_tables(runs: dict[str, Run]) -> None:
    columns, rules = " | ".join(runs), "--:|" * len(runs)
    lines = [
        "# Results",
        "",
        "Written by `python benchmarks/report.py`. [Performance](performance.md) has the method.",
        "",
        f"{processor()}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}.",
        f"{versions()}.",
        "",
        "Times are for one thread. Extra memory is the peak beyond input and output: tables and scratch.",
        "Each speed-up is against the fastest peer in that run. Peers always keep their best vectors.",
        *("", "## Geometric means", "", f"| Family | Workloads | {columns} |", f"|---|--:|{rules}"),
    ]
    for family, jobs in (FAMILIES | {"all but small": LARGE}).items():
        means = " | ".join(f"**{mean_speedup(run, jobs):.2f}**" for run in runs.values())
        lines.append(f"| {family.capitalize()} | {len(jobs)} | {means} |")
    for family, jobs in FAMILIES.items():
        lines += ["", f"## {family.capitalize()}", ""]
        lines.append(f"| Workload | Job | Fastest peer | Its µs | Our µs | Extra KiB | {columns} |")
        lines += [f"|---|---|---|--:|--:|--:|{rules}", *(table_row(job, runs) for job in jobs)]
    (DOCS / "results.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


def draw_chart(rows: Run) -> None:
    names = sorted((job.name for job in LARGE), key=lambda name: rows[name].speedup)
    figure = Figure(figsize=(8, 8), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, [rows[name].speedup for name in names], color="#2b6cb0", log=True)
    axes.bar_label(bars, [f" {rows[name].speedup:.1f}x {rows[name].peer}" for name in names], fontsize=8)
    axes.axvline(1, color="black", linewidth=1)
    ticks = [1, 2, 4, 8, 16, 32, 64]
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.set(
        xlim=(min(0.7, 0.8 * rows[names[0]].speedup), 160),
        title=f"Speed-up over the fastest peer, one thread (mean {mean_speedup(rows):.1f}x)",
    )
    axes.minorticks_off()
    axes.margins(y=0.01)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None})


def main() -> None:
    first = measure(1, {})
    runs = {ONE_THREAD: first, TWO_THREADS: measure(2, first)}
    if SELECTED == "avx512":
        runs[FORCED] = measure(1, first, "avx2")
    write_tables(runs)
    draw_chart(first)
    print(f"\n{headline(runs)}")


if __name__ == "__main__":
    main()
