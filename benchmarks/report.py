"""Times every workload beside the installed peers, and writes docs/results.md and docs/speed.svg."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from workloads import LARGE, WORKLOADS

HERE = Path(__file__).parent
DOCS = HERE.parent / "docs"
PACKAGES = [
    *("fastresize", "numpy", "onnxruntime", "openvino", "torch", "opencv-python-headless"),
    *("pillow", "pic-scale", "cykooz-resizer", "kornia-rs"),
]


class Row(NamedTuple):
    ours: float
    peer: str
    theirs: float
    peak_bytes: int
    contenders: list[str]  # peers within reach of the fastest

    @property
    def speedup(self) -> float:
        return self.theirs / self.ours


def measure(threads: int, earlier: dict[str, Row], **environment: str) -> tuple[dict[str, Row], dict[str, Any]]:
    """After an `earlier` run, only its contenders are timed."""
    module = str(HERE / "test_workloads.py")
    tests = [
        f"{module}::test_workload[{name}-{who}]" for name in earlier for who in ("ours", *earlier[name].contenders)
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "times.json")
        options = [f"--threads={threads}", f"--benchmark-json={path}", "--benchmark-max-time=0.08", "--benchmark-quiet"]
        options += ["--benchmark-min-rounds=3", "--benchmark-warmup=off"]
        command = [sys.executable, "-m", "pytest", "-q", *(tests or [module]), *options]
        subprocess.run(command, check=True, env=os.environ | environment, stdout=subprocess.DEVNULL)
        report = json.loads(path.read_text())
    times: dict[str, dict[str, float]] = defaultdict(dict)
    peaks = {}
    for entry in report["benchmarks"]:
        times[entry["group"]][entry["extra_info"]["contestant"]] = entry["stats"]["median"]
        peaks.setdefault(entry["group"], entry["extra_info"].get("peak_bytes"))
    rows = {}
    for name, peers in times.items():
        ours = peers.pop("ours")
        fastest = min(peers, key=peers.__getitem__)
        contenders = [peer for peer, seconds in peers.items() if seconds < 4 * peers[fastest]]
        rows[name] = Row(ours, fastest, peers[fastest], peaks[name], contenders)
    return rows, report["machine_info"]


def mean_speedup(rows: dict[str, Row]) -> float:
    return statistics.geometric_mean(rows[job.name].speedup for job in LARGE)


def write_table(runs: list[dict[str, Row]], machine: dict[str, Any]) -> None:
    lines = [
        "# Results",
        "",
        "Written by `python benchmarks/report.py`. [Performance](performance.md) has the method.",
        "",
        f"{machine['cpu']['brand_raw']} (family {machine['cpu'].get('family')}), {machine['cpu']['count']} cores, "
        f"{machine['system']}, Python {machine['python_version']}. "
        + ", ".join(f"{name} {version(name)}" for name in PACKAGES)
        + ".",
        "",
        "Times are for one thread. Extra memory is the peak beyond input and output: tables and scratch.",
        "Each speed-up is against the fastest peer in that run. In the AVX2 run, peers keep their best vectors.",
        "",
        "| Workload | Job | Fastest peer | Its µs | Our µs | Extra KiB | Speed-up | 2 threads | AVX2 |",
        "|---|---|---|--:|--:|--:|--:|--:|--:|",
    ]
    for job in WORKLOADS:
        row, dtype = runs[0][job.name], np.dtype(job.dtype)
        mode = job.attributes["mode"] + ", antialias" * ("antialias" in job.attributes)
        shapes = " to ".join("x".join(map(str, each)) for each in (job.shape, job.sizes))
        extra = row.peak_bytes / 1024
        times = f"{row.theirs * 1e6:.1f} | {row.ours * 1e6:.1f} | {extra:.0f}"
        speedups = " | ".join(f"{run[job.name].speedup:.2f}" for run in runs)
        lines.append(f"| {job.name} | {dtype} {shapes}, {mode} | {row.peer} | {times} | {speedups} |")
    means = " | ".join(f"**{mean_speedup(run):.2f}**" for run in runs)
    lines.append(f"| **Geometric mean** | of the first {len(LARGE)} | | | | | {means} |")
    (DOCS / "results.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


def draw_chart(rows: dict[str, Row]) -> None:
    names = sorted((job.name for job in LARGE), key=lambda name: rows[name].speedup)
    figure = Figure(figsize=(8, 7), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, [rows[name].speedup for name in names], color="#2b6cb0", log=True)
    axes.bar_label(bars, [f" {rows[name].speedup:.1f}x {rows[name].peer}" for name in names], fontsize=8)
    axes.axvline(1, color="black", linewidth=1)
    ticks = [1, 2, 4, 8, 16, 32, 64]
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.set(xlim=(0.7, 160), title=f"Speed-up over the fastest peer, one thread (mean {mean_speedup(rows):.1f}x)")
    axes.minorticks_off()
    axes.margins(y=0.01)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    one_thread, machine_info = measure(1, {})
    write_table([one_thread, measure(2, one_thread)[0], measure(1, one_thread, FASTRESIZE_ISA="avx2")[0]], machine_info)
    draw_chart(one_thread)
