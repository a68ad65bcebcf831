"""Forces each kernel, variant and pass order. Only the order may change a bit, and no cost or cache may."""

import itertools
import re

import numpy as np
import pytest
from cases import awkward, guarded, log_uniform, noise, pick, random_choices, relaid
from checks import assert_matches_matrices, assert_same_bits
from differential import real_job

from fastresize import resize
from fastresize._engine.machine import describe
from fastresize._engine.machines import MACHINES
from fastresize._hook import (
    BILINEAR,
    CONVERT_AND_PICK,
    ELEMENTS,
    FUSED,
    MOVES,
    PICK,
    PLUCKS,
    ROW_STEPS,
    SLIDES,
    SPANS,
    TRANSPOSE,
    forced,
)

HW = {"axes": (0, 1)}
PICKS = [dict(zip(("wide", "near", "byte_weights"), each, strict=True)) for each in np.ndindex(2, 3, 2)]
PICKS = [*(spans | {"loads": SPANS} for spans in PICKS), {"loads": PLUCKS}, {"loads": SLIDES}]
EVERY_CHOICE = [
    *({"row_step": step} | spans for step in (PICK, CONVERT_AND_PICK, FUSED) for spans in PICKS),
    *({"row_step": step, "byte_weights": each} for step in ROW_STEPS for each in (0, 1)),
    *({"move": move, "wide": wide} for move in MOVES for wide in (0, 1)),
    *({"row_halvings": n, "outer_halvings": n, "kept_bytes": kept} for n in (0, 2) for kept in (0, 1 << 20)),
    *({"outer_halvings": 0, "pull_bytes": 1, "prefetch": prefetch} for prefetch in (0, 1)),
]


def run_every_way(x, options):
    """The steps that ran, in all orders and under all choices."""
    steps = set()
    for place in range(len(options["axes"])):
        with forced(inner_place=place):
            expected = resize(x, **options)
        assert_matches_matrices(expected, x, options)
        for choices in EVERY_CHOICE:
            with forced(inner_place=place, **choices) as jobs:
                actual = resize(x, threads=1, **options)
            assert (actual.view("u1") == expected.view("u1")).all(), (place, choices, jobs)
            steps.update(jobs[0].steps)
    return steps


def assert_ran(steps, *patterns):
    assert [each for each in patterns if not any(re.match(each, step) for step in steps)] == [], sorted(steps)


def picks(details):
    """Each variant that this machine has."""
    wides = ["", "-wide"] if describe()["wide_sums"] else [""]
    return [f"pick{wide}{near}{details}" for wide in wides for near in ("", "-near")]


@pytest.mark.parametrize("dtype", ["u2", "f4", "f8"])
@pytest.mark.parametrize("sizes", [(67, 1511), (31, 701)])
def test_long_filters_that_share_their_loads(dtype, sizes):
    """On rows long enough to be streamed and aligned, from an address that is not."""
    x = noise(np.random.default_rng(0), (47, 2112), dtype)[:, 3:1100]
    steps = run_every_way(x, {"sizes": sizes, "mode": "spline", **HW})
    assert_ran(steps, "blend.*ring", "roll", "turn")


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", ["uint8", "int8"])
def test_integer_kernels(dtype, channels):
    x, steps = noise(np.random.default_rng(channels), (67, 131, channels), dtype), set()
    for sizes, mode in [((150, 200), "linear"), ((134, 262), "linear"), ((90, 190), "cubic"), ((20, 41), "lanczos")]:
        steps |= run_every_way(x, {"sizes": sizes, "mode": mode, "antialias": 1, **HW})
    assert_ran(steps, *picks(r"-bytes\(.*u8 to word"), *picks(r"\(.*u8 to word"), "pick.*word to u8")
    assert_ran(steps, r"turn.*u8 to word", r"turn.*word to", r"blend.*u8 to word", r"blend.*word to u8, exact")
    assert_ran(steps, r"roll.*word to u8", r"blend.*products", r"blend.*ring", *["offset"] * (dtype == "int8"))
    if channels == 1:
        assert_ran(steps, *picks(r"\(.*word to u8"))


@pytest.mark.parametrize("width", [9, 2000])
@pytest.mark.parametrize("dtype", ["uint8", "int8"])
@pytest.mark.parametrize(("mode", "size"), [("linear", 131), ("linear", 197), ("cubic", 353)])
def test_byte_weights_of_up_to_eight_taps_never_overflow(mode, size, dtype, width):
    """Among so many columns of black and white, some line up with the signs of an output's remainders."""
    limits = np.iinfo(dtype)
    x = np.random.default_rng(0).choice(np.array([limits.min, limits.max], dtype), (509, width))
    options = {"sizes": (size, width // 2), "mode": mode, "antialias": 1, **HW}
    with forced(inner_place=1) as jobs:
        actual = resize(x, **options)
    with forced(inner_place=1, byte_weights=0):
        assert_same_bits(actual, resize(x, **options))
    assert_ran(jobs[0].steps, r"blend\(0.*exact 13")
    assert_matches_matrices(actual, x, options)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("dtype", "work"),
    [*((name, "float 32") for name in ("u2", "i2", "f2", "f4", ">f4")), *((name, "float 64") for name in ("i4", "f8"))],
)
def test_float_kernels(dtype, work, channels):
    x, steps = noise(np.random.default_rng(channels), (37, 131, channels), dtype[-2:]).astype(dtype), set()
    if x.dtype.kind == "f":
        x[[3, 20, 36], [0, 64, 130]] = [[np.nan], [np.inf], [np.nan]]
    for sizes, mode in [((50, 393), "linear"), ((61, 190), "cubic"), ((11, 41), "area")]:
        steps |= run_every_way(x, {"sizes": sizes, "mode": mode, **HW})
    assert_ran(steps, *(rf"{name}\(.*{work}" for name in ("blend", "turn", "roll", "pick", "slide")))
    if channels == 1:
        assert_ran(steps, *picks(rf"\(.*{work}"), "pluck")


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
def test_fused_linear_passes(dtype, channels):
    x, steps = noise(np.random.default_rng(channels), (2, 45, 135, channels), dtype), set()
    if x.dtype.kind == "f":
        x[1, [3, 20, 44], [0, 64, 134]] = [[np.nan], [np.inf], [np.nan]]
    for sizes in [(31, 101), (15, 27), (9, 200)]:
        options = {"sizes": sizes, "axes": (1, 2), "mode": "linear"}
        steps |= run_every_way(x, options)
        steps |= run_every_way(x, options | {"coordinate_transformation_mode": "align_corners"})
    assert_ran(steps, "fused")


@pytest.mark.parametrize(("dtype", "channels"), [("f8", 3), ("f8", 9), ("f4", 5), ("f4", 8), ("f4", 13), ("f4", 70)])
def test_both_linear_passes_on_wide_pixels(dtype, channels):
    """Thirds put outputs on samples, whose one tap must not spread a NaN."""
    x, steps = noise(np.random.default_rng(channels), (2, 21, 27, channels), dtype), set()
    x[1, [3, 11, 20], [0, 14, 26]] = [[np.nan], [np.inf], [np.nan]]
    for view, sizes in itertools.product([x, x[:, ::-1]], [(63, 81), (17, 20), (5, 40)]):
        options = {"sizes": sizes, "axes": (1, 2), "mode": "linear"}
        steps |= run_every_way(view, options)
        with forced(row_step=BILINEAR, prefetch=1):
            actual = resize(view, **options)
        assert_same_bits(actual, resize(view, **options))
    assert_ran(steps, r"bilinear\(1", r"bilinear\(2")


@pytest.mark.parametrize("halvings", [4, 5, 7])
def test_a_tile_may_cut_wide_pixels_to_a_few_bytes(halvings):
    x, options = noise(np.random.default_rng(0), (21, 27, 70), "f8"), {"mode": "linear", "dtype": "f4", **HW}
    with forced(row_step=BILINEAR, row_halvings=halvings) as jobs:
        actual = resize(x, (30, 19), **options)
    assert_ran(jobs[0].steps, "bilinear")
    assert_same_bits(actual, resize(x, (30, 19), **options))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("at_end", [False, True])
@pytest.mark.parametrize("shape", [(1, 3, 1), (5, 2, 3), (9, 300, 1), (9, 100, 3)])
def test_slides_read_nothing_outside_the_array(shape, at_end, dtype):
    x = guarded(shape, dtype, at_end)
    x[...] = noise(np.random.default_rng(0), shape, dtype)
    for view, mode in itertools.product([x, x[::-1]], ["linear", "cubic"]):
        options = {"sizes": (7, 3 * shape[1] + 1), "mode": mode, **HW}
        with forced(inner_place=0, row_step=PICK, loads=SLIDES) as jobs:
            assert_matches_matrices(resize(view, **options), view, options)
        assert_ran(jobs[0].steps, "slide")


@pytest.mark.parametrize(
    ("dtype", "channels"),
    [*itertools.product(["u1", "u2", "i2", "f4"], [1, 2, 3, 4]), ("u1", 8), ("f8", 1), ("f8", 2)],
)
def test_halving(dtype, channels):
    rng = np.random.default_rng(channels)
    for shape, sizes in [((2, 10, 270), (5, 135)), ((3, 6, 6), (3, 3)), ((4, 8, 140), (7, 4, 70))]:
        x = noise(rng, (*shape, channels), dtype)
        if x.dtype.kind == "f":
            x[1, [0, 3], [5, 2]] = [[np.nan], [np.inf]]
        steps = run_every_way(x, {"sizes": sizes, "axes": tuple(range(3 - len(sizes), 3)), "mode": "linear"})
        if len(sizes) == 2 or dtype == "f4" or (dtype != "u1" and channels != 3):  # a third pass needs a wider kind
            assert_ran(steps, "halve")


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
def test_moves(dtype):
    x, steps = noise(np.random.default_rng(0), (20, 300, 3), dtype), set()
    for view, sizes in itertools.product([x, x[..., 0].copy(), x[:, ::-1]], [(31, 431), (9, 140), (31, 300)]):
        steps |= run_every_way(view, {"sizes": sizes, "mode": "nearest", **HW})
    assert_ran(steps, r"runs\(", "gather-near", r"elements\(", *["gather-wide"] * describe()["wide_copies"])


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
def test_moves_of_many_channels(dtype):
    x = noise(np.random.default_rng(0), (6, 20, 2 * 19), dtype)
    dense, swapped = x[..., :19], x.astype(x.dtype.newbyteorder())[..., :19]
    for view in (dense[..., ::-1], swapped, swapped[..., ::-1], x[..., ::2], swapped[..., ::2]):
        with forced(move=ELEMENTS):
            actual = resize(view, (9, 31), mode="nearest", **HW)
        assert_same_bits(actual, resize(np.array(view, dtype, order="C"), (9, 31), mode="nearest", **HW))


@pytest.mark.parametrize(
    ("shape", "dtype", "options", "patterns"),
    [
        ((30, 70, 3), "u1", {"sizes": (41, 50), "mean": 120.0, "std": 57.0}, ["normalize", r"pick.*u8 to f32"]),
        ((30, 70, 3), "i8", {"sizes": (41, 50)}, [r"blend.*anchored", "convert"]),
        ((600, 900), "u1", {"sizes": (2, 3), "antialias": 1}, [r"blend.*u8 to f32, exact"]),
        ((9000, 40), "f4", {"sizes": (2, 50), "antialias": 1}, ["piecewise"]),
        ((20, 21, 70), "u1", {"sizes": (30, 13, 90), "axes": (0, 1, 2), "mode": "linear"}, [r"blend.*word to word"]),
        ((9, 10, 11, 40), "f4", {"sizes": (5, 13, 7, 50), "axes": (0, 1, 2, 3)}, [rf"blend\({d}" for d in range(4)]),
    ],
)
def test_other_steps(shape, dtype, options, patterns):
    x = noise(np.random.default_rng(0), shape, dtype)
    assert_ran(run_every_way(x, {"mode": "cubic", **HW} | options), *patterns)


@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
@pytest.mark.parametrize("channels", [1, 3, 32])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4", "f8"])
def test_streamed_stores(dtype, channels, mode):
    """They need whole cache lines, which a guarded array has at all but the last width."""
    x = noise(np.random.default_rng(0), (2, 23, 96, channels), dtype)
    for sizes, threads in itertools.product([(46, 192), (101, 320), (18, 64), (50, 131)], [1, 2]):
        options = {"sizes": sizes, "axes": (1, 2), "mode": mode, "threads": threads}
        expected = resize(x, **options)
        with forced(streams=1):
            assert_same_bits(resize(x, out=guarded(expected.shape, dtype), **options), expected)


@pytest.mark.parametrize("like", ["pillow", "torch"])
def test_a_librarys_arithmetic_under_every_choice(like):
    x, steps = noise(np.random.default_rng(0), (67, 131, 3), "u1"), set()
    for sizes, choices in itertools.product([(90, 190), (20, 41)], EVERY_CHOICE):
        options = {"sizes": sizes, "mode": "cubic", "like": like, **HW}
        with forced(**choices) as jobs:
            actual = resize(x, **options)
        assert_same_bits(actual, resize(x, **options))
        steps.update(jobs[0].steps)
    assert_ran(steps, *(f"{name}.*library" for name in ("blend", "pick", "turn")))


@pytest.mark.parametrize("rank", [2, 3, 4])
def test_each_place_of_the_innermost_pass_is_another_order(rank):
    for place in range(rank):
        with forced(inner_place=place) as jobs:
            resize(np.zeros((9,) * rank, "f4"), (13,) * rank, mode="linear")
        dims = [int(found[1]) for step in jobs[0].steps if (found := re.search(r"\((\d+),", step))]
        assert sorted(dims) == list(range(rank))
        assert dims[place] == rank - 1


def scaled_machine(rng):
    machine = describe()
    sizes = {
        name: int(machine[name] * log_uniform(rng, 0.05, 20)) for name in ("first_cache", "second_cache", "pull_bytes")
    }
    return sizes | {"costs": {name: cost * log_uniform(rng, 0.1, 10) for name, cost in machine["costs"].items()}}


@pytest.mark.parametrize("seed", range(6))
def test_no_cost_cache_or_choice_changes_a_bit(seed):
    rng, replanned = np.random.default_rng([10, seed]), 0
    for _ in range(25):
        x, options = real_job(rng)
        x = relaid(rng, x)
        with forced() as usual:
            expected = resize(x, threads=1, **options)
        for choices in ({}, {}, random_choices(rng), random_choices(rng)):
            out, _ = awkward(rng, expected.shape, expected.dtype) if choices else (None, None)
            with forced(machine=scaled_machine(rng), **choices) as jobs:
                assert_same_bits(resize(x, out=out, threads=pick(rng, [1, 1, 2]), **options), expected)
            replanned += not choices and [job.steps for job in jobs] != [job.steps for job in usual]
    assert replanned


def planned(machine, shape, dtype, sizes, **options):
    with forced(machine=MACHINES[machine], dry=True) as jobs:
        resize(np.empty(shape, dtype), sizes, threads=1, **HW, **options)
    return jobs[0].steps


PHOTOS = [((720, 1280), (1080, 1920)), ((375, 500), (256, 341)), ((1080, 1920), (540, 960)), ((32, 32), (224, 224))]


@pytest.mark.parametrize("machine", ["avx2", "avx512", "neon"])
@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_photos_get_the_fast_kernels(machine, mode):
    for (shape, sizes), antialias in itertools.product(PHOTOS, (0, 1)):
        for channels in (1, 3, 4):
            steps = planned(machine, (*shape, channels), "u1", sizes, mode=mode, antialias=antialias)
            assert_ran(steps, ".*word to u8|halve")
        for dtype in ("u1", "f4"):  # a blend along the row would fill one lane of each vector
            steps = planned(machine, shape, dtype, sizes, mode=mode, antialias=antialias)
            assert_ran(steps, "pick|pluck|slide|roll|turn|pair")


@pytest.mark.parametrize("machine", ["avx2", "avx512"])
def test_short_filters_on_bytes_get_byte_weights(machine):
    steps = [planned(machine, (*shape, 3), "u1", sizes, mode="linear") for shape, sizes in PHOTOS]
    assert_ran([step for each in steps for step in each], "pick.*-bytes")


@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize("order", [(2, 1, 0), (0, 2, 1), (1, 2, 0)])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
def test_a_transposed_out_is_written_in_squares(dtype, order, mode):
    x = noise(np.random.default_rng(0), (37, 50, 71), dtype)
    expected = resize(x, (67, 35, 99), mode=mode)
    out = guarded([expected.shape[axis] for axis in order], dtype).transpose(np.argsort(order))
    with forced(move=TRANSPOSE) as jobs:
        assert_same_bits(resize(x, expected.shape, mode=mode, out=out), expected)
    assert mode == "nearest" or jobs[0].steps[-1].startswith("transpose")


@pytest.mark.parametrize("machine", ["avx2", "avx512"])
@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32"])
def test_squares_are_chosen_unforced(machine, dtype):
    with forced(MACHINES[machine], dry=True) as jobs:
        resize(np.zeros((37, 50, 71), dtype), (67, 35, 99), mode="linear", out=np.zeros((67, 35, 99), dtype, "F"))
        resize(np.zeros((40, 50, 21), np.float32), (90, 110), axes=(0, 1), mode="linear", argmax_axis=2)
    assert [step.split("(")[0] for step in (jobs[0].steps[-1], jobs[1].steps[0])] == ["transpose"] * 2
