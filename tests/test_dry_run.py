"""Plans jobs for every instruction set, and checks that they fit their scratch, without touching data.

FASTRESIZE_DRY_SHAPES sets how many shapes each machine gets.
"""

import math
import os
from types import SimpleNamespace

import cases
import numpy as np
import pytest
from cases import log_uniform, pick

from fastresize import resize
from fastresize._engine.machines import MACHINES
from fastresize._hook import forced

SHAPES = int(os.environ.get("FASTRESIZE_DRY_SHAPES", 5000))
FAMILY = 25  # shapes that share their options, which take longer to draw and parse than a plan does
MOST_BYTES = 64 << 20
ADDRESS = 1 << 62  # never mapped, so a dry run that read its input would crash


def phantom(shape, dtype, order, gap=1):
    """An array with no memory behind it, whose axes lie in this order. Reading or printing it would crash."""
    strides, stride = [0] * len(shape), dtype.itemsize * gap
    for axis in reversed(order):
        strides[axis], stride = stride, stride * shape[axis]
    interface = {"shape": shape, "typestr": dtype.str, "strides": tuple(strides), "version": 3}
    return np.asarray(SimpleNamespace(__array_interface__=interface | {"data": (ADDRESS, True)}))


def random_family(rng):
    """Shapes within a few samples of each other, and the options for them all."""
    shape, axes = cases.real_shape(rng, log_uniform(rng, 1e3, 3e7), cases.real_layout(rng))
    mode = pick(rng, cases.MODES)
    options = cases.random_options(rng, shape, axes, mode)
    if "roi" in options:
        options["roi"] = options["roi"].clip(0, 1)  # extrapolating would write to the result
    if "sizes" in options:
        options["keep_aspect_ratio_policy"] = "stretch"
        if rng.random() < 0.15:
            options["sizes"] = [pick(rng, [1, 2, 7, size]) for size in options["sizes"]]
        if rng.random() < 0.15:
            options = {"sizes": options["sizes"], "axes": axes, "mode": mode}
            options["like"] = pick(rng, ["pillow", "torch", "opencv"])
    growth = np.stack([rng.permutation(FAMILY) for _ in shape], axis=1) * np.isin(range(len(shape)), axes)
    return [tuple(each) for each in (shape + growth).tolist()], options


def check_family(rng, machine, forces):
    shapes, options = random_family(rng)
    dtype, rank = np.dtype(pick(rng, [name for name in cases.NUMERIC if name != "bfloat16"])), len(shapes[0])
    if dtype.kind != "c" and "like" not in options and rng.random() < 0.2:
        options |= cases.random_conversion(rng, np.broadcast_to(dtype.type(0), shapes[0]), options["axes"])
    dtype = dtype.newbyteorder() if rng.random() < 0.1 else dtype
    order, gap = pick(rng, [range(rank)] * 3 + [range(rank)[::-1], rng.permutation(rank)]), pick(rng, [1, 1, 1, -1, 3])
    choices = cases.random_choices(rng) | {"inner_place": int(rng.integers(-1, 3))} if forces else {}
    threads = pick(rng, [1, 1, 2, 8, 64])
    with forced(machine=MACHINES[machine], dry=True, **choices) as jobs:
        for shape in shapes:
            try:
                resize(phantom(shape, dtype, order, gap), threads=threads, **options)
            except Exception as error:  # without the frames, whose arguments pytest would print
                pytest.fail(f"{error!r}: {dtype} {shape} {order} {gap} {threads} {options} {choices}", pytrace=False)
    for job in jobs:
        assert job.nbytes + job.most_threads * job.scratch_bytes <= MOST_BYTES, (job, shapes[0], options, choices)
        assert 0 < job.cycles < math.inf
    return len(jobs)


@pytest.mark.parametrize("forces", [False, True], ids=["free", "forced"])
@pytest.mark.parametrize("machine", ["sse2", "neon", "avx2", "avx512"])
def test_every_step_fits_its_scratch_within_the_memory_bound(machine, forces):
    rng = np.random.default_rng([9, list(MACHINES).index(machine), forces])
    planned = sum(check_family(rng, machine, forces) for _ in range(SHAPES // 2 // FAMILY))
    assert planned > 0.95 * SHAPES / 2


@pytest.mark.parametrize("threads", [64, 1024])
@pytest.mark.parametrize(("shape", "sizes"), [((300, 400, 1300), (1, 7)), ((300, 3000, 500), (7, 2))])
def test_a_large_team_keeps_the_memory_bound(shape, sizes, threads):
    with forced(dry=True) as jobs:
        resize(
            phantom(shape, np.dtype("f2"), range(3)), sizes, axes=(1, 2), mode="linear", antialias=1, threads=threads
        )
    assert 8 <= jobs[0].most_threads <= (MOST_BYTES - jobs[0].nbytes) // jobs[0].scratch_bytes
