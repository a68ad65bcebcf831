"""The programs that test_sharing.py runs, each in a fresh process: `python neighbours.py NAME SECONDS ARGUMENT...`.

Libraries are imported late, since their order decides which OpenMP runtime fastresize binds to.
"""

import importlib
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

JOBS = {"small": ((375, 500), (224, 224)), "medium": ((1080, 1920), (720, 1280)), "large": ((1200, 1600), (2100, 2900))}
TURNS = 6

Resize = Callable[[int | None], object]


def resizer(job: str) -> Resize:
    import fastresize

    shape, sizes = JOBS[job]
    x = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    return lambda threads: fastresize.resize(x, sizes, axes=(0, 1), mode="linear", threads=threads)


def count_calls(step: Resize, start: float, seconds: float) -> np.ndarray:
    """Calls made by default and with threads=1, in turns that follow the wall clock so that neighbours agree.

    Counts show the stalls that a median would hide.
    """
    counts = np.zeros(2, int)
    for turn in range(TURNS):
        while True:
            step((None, 1)[turn % 2])
            counts[turn % 2] += 1
            if time.time() > start + seconds * (turn + 1) / TURNS:
                break
    return counts


def loop(seconds: float, job: str, callers: str) -> None:
    """Says when it is ready, and then reads the time of the start."""
    step = resizer(job)
    step(None)
    print(flush=True)
    start = float(input())
    with ThreadPoolExecutor(int(callers)) as pool:
        others = [pool.submit(count_calls, step, start, seconds) for _ in range(int(callers) - 1)]
        print(*count_calls(step, start, seconds) + sum(other.result() for other in others))


def torch_model(side: int) -> Callable[[], object]:
    import torch

    matrix = torch.rand(side, side)
    return lambda: matrix @ matrix


def onnxruntime_model(side: int) -> Callable[[], object]:
    import onnxruntime
    from onnx import parser

    model = parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 19]> square (float[{side}, {side}] x) => (float[{side}, {side}] y)'
        "{ y = MatMul(x, x) }"
    )
    session, feeds = onnxruntime.InferenceSession(model.SerializeToString()), {"x": np.ones((side, side), np.float32)}
    return lambda: session.run(None, feeds)


def alternate(seconds: float, library: str, first: str) -> None:
    """For each job and size of model, prints the loop's time by default over its time with threads=1."""
    importlib.import_module(first)
    make_model = {"torch": torch_model, "onnxruntime": onnxruntime_model}[library]
    for job, side in [("small", 128), ("small", 512), ("medium", 256), ("large", 512)]:
        model, resize = make_model(side), resizer(job)
        model(), resize(None)
        default, alone = count_calls(lambda threads, m=model, r=resize: (r(threads), m()), time.time(), seconds)
        print(alone / default)


def beside_python(seconds: float, frames: str, threads: str) -> None:
    """Prints the quiet time on one thread, and the median time while another Python thread spins."""
    from timing import seconds as median_seconds

    import fastresize

    frame = np.random.default_rng(0).integers(256, size=(2160, 3840, 3), dtype=np.uint8)
    x = np.broadcast_to(frame, (int(frames), *frame.shape))

    def resize(threads: int | None) -> None:
        fastresize.resize(x, (720, 1280), axes=(1, 2), mode="linear", like="pillow", threads=threads)

    def spin() -> None:
        while True:
            pass

    print(median_seconds(lambda: resize(1), seconds / 2))
    threading.Thread(target=spin, daemon=True).start()
    print(median_seconds(lambda: resize(int(threads) or None), seconds / 2))


if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    programs = {"loop": loop, "alternate": alternate, "beside_python": beside_python}
    programs[sys.argv[1]](float(sys.argv[2]), *sys.argv[3:])
