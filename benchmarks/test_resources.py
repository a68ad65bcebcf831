"""Memory, import time and the wait for Ctrl-C, each in a fresh process. Linux only."""

import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import numpy as np, fastresize, time

def mebibytes(field):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith(field)) / 1024

def extra_memory(call):
    open("/proc/self/clear_refs", "w").write("5")
    before = mebibytes("VmRSS")
    call()
    print(mebibytes("VmHWM") - before)
"""


def measure(code, prelude=PRELUDE):
    return float(subprocess.check_output([sys.executable, "-c", prelude + textwrap.dedent(code)], text=True))


@pytest.mark.parametrize(
    ("x", "sizes", "options"),
    [
        ("np.ones((14, 200, 300, 300), 'f2')", (14, 300, 400, 400), "mode='linear'"),
        ("np.ones((512, 512, 600), '>i2', 'F')", (400, 400, 700), "mode='cubic', antialias=1"),
        ("np.ones((512, 512, 600), '>i2', 'F')", (2, 2, 2), "mode='cubic', antialias=1"),
        ("np.ones(60_000_000, 'f4')", (55_125_000,), "mode='linear'"),
        ("np.ones(60_000_000, 'f4')", (65_432_101,), "mode='cubic'"),
        ("np.ones(60_000_000, 'f4')", (1000,), "mode='linear', antialias=1"),
    ],
)
def test_extra_memory(figure, x, sizes, options):
    extra = measure(f"""
        x = {x}
        out = np.ones({sizes}, x.dtype.name, "F" if np.isfortran(x) else "C")
        extra_memory(lambda: fastresize.resize(x, {sizes}, out=out, {options}))
    """)
    figure(f"{extra:.1f} MiB")
    assert extra < 64


def test_extra_memory_between_memory_maps(figure, tmp_path):
    extra = measure(f"""
        x = np.memmap({str(tmp_path / "x")!r}, "f4", "w+", shape=(300, 400, 400))
        out = np.memmap({str(tmp_path / "out")!r}, "f4", "w+", shape=(400, 450, 350))
        x[...] = out[...] = 1
        extra_memory(lambda: fastresize.resize(x, out.shape, out=out, mode="cubic"))
    """)
    figure(f"{extra:.1f} MiB")
    assert extra < 64


def test_memory_stays_flat_over_100000_shapes(figure):
    growth = measure("""
        x = np.ones((400, 250, 3), np.uint8)
        for count, (height, width) in enumerate(np.ndindex(400, 250)):
            fastresize.resize(x[: height + 1, : width + 1], (32, 32), axes=(0, 1), mode="linear")
            if count == 20_000:
                before = mebibytes("VmRSS")
        print(mebibytes("VmRSS") - before)
    """)
    figure(f"{growth:.1f} MiB more after 100,000 shapes than after 20,000")
    assert growth < 8


def test_import_time(figure, timed):
    code = "start = time.perf_counter(); import fastresize; print(time.perf_counter() - start)"
    seconds = min(measure(code, "import numpy, time\n") for _ in range(5))
    figure(f"{seconds * 1e3:.1f} ms")
    assert not timed or seconds < 0.02


@pytest.mark.parametrize(
    "call",
    [
        "np.ones((1, 900, 900), 'f4').repeat(4, 0), (2000, 1000, 1000), mode='cubic', dtype='u1'",
        "np.ones(2_000_003, 'f4'), 200_000_000, mode='lanczos', dtype='u1'",
        "np.ones((3000, 3000), 'u1'), (60_000, 60_000), threads=1",
        "np.ones((20_000, 20_000), 'u1'), (1, 1), mode='area'",
        "np.ones(10**7, 'f4'), 2, mode='lanczos', antialias=True",
    ],
    ids=["volume", "long-axis", "nearest", "one-pixel", "two-samples"],
)
def test_ctrl_c(figure, timed, call):
    wait = measure(f"""
        import functools, signal
        call = functools.partial(fastresize.resize, {call})
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        due = time.perf_counter() + 0.05
        try:
            call()
            time.sleep(1)
        except KeyboardInterrupt:
            print(time.perf_counter() - due)
    """)
    figure(f"{wait * 1e3:.0f} ms")
    assert not timed or wait < 0.2
