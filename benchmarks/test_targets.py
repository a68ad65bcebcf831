"""Speed targets beyond the workload table, each a ratio measured side by side."""

import itertools
from functools import partial

import contestants
import cv2
import numpy as np
import pytest
import torch
from onnx import TensorProto, helper
from onnx.reference import ReferenceEvaluator
from PIL import Image
from timing import race
from workloads import ANTIALIAS, CUBIC, LARGE, LINEAR, NEAREST, SMALL, SMOOTH_CUBIC, SMOOTH_LINEAR, Workload

import fastresize
from fastresize import _cache
from fastresize.onnx import evaluator, run_node

resize = partial(fastresize.resize, threads=1)
interpolate = torch.nn.functional.interpolate
HW = (0, 1)


@pytest.fixture(autouse=True)
def _one_thread_for_peers():
    cv2.setNumThreads(1)
    torch.set_num_threads(1)


def frame(height=1080, width=1920, dtype=np.uint8):
    return np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8).astype(dtype)


@pytest.mark.parametrize("antialias", [False, True])
def test_crops_that_never_repeat(speedup, antialias):
    photo = frame(900, 900)
    shapes = np.random.default_rng(0).integers(200, 901, (400, 2)).tolist()
    crops = [np.ascontiguousarray(photo[:height, :width]) for height, width in shapes]
    tensors = [torch.from_numpy(crop).permute(2, 0, 1)[None] for crop in crops]
    options = SMOOTH_LINEAR if antialias else LINEAR

    def ours():
        _cache.clear()
        for crop in crops:
            resize(crop, (224, 224), axes=HW, **options)

    def theirs():
        for crop, tensor in zip(crops, tensors, strict=True):
            if antialias:
                interpolate(tensor, (224, 224), mode="bilinear", antialias=True)
            else:
                cv2.resize(crop, (224, 224))

    speedup(ours, theirs, 1.5)


@pytest.mark.parametrize("normalizes", [False, True], ids=["plain", "normalised"])
def test_small_crops_that_never_repeat(speedup, normalizes):
    photo, rng = frame(), np.random.default_rng(0)
    shapes = rng.permutation(list(itertools.product(range(16, 121), repeat=2)))[:1000].tolist()
    corners = rng.integers(900, size=(len(shapes), 2)).tolist()
    crops = [photo[y : y + height, x : x + width] for (y, x), (height, width) in zip(corners, shapes, strict=True)]
    mean, std = ((123.7, 116.3, 103.5), (58.4, 57.1, 57.4)) if normalizes else (None, None)

    def ours():
        _cache.clear()
        for crop in crops:
            fastresize.resize(crop, (32, 32), axes=HW, mode="linear", mean=mean, std=std, threads=1)

    def theirs():  # which does not normalise
        for crop in crops:
            cv2.resize(crop, (32, 32))

    speedup(ours, theirs, 1 / 1.5)


LAYOUTS = {
    "cropped": (lambda x: np.pad(x, ((3, 4), (5, 6), (0, 0)))[3:-4, 5:-6], 1.3),
    "upside-down": (lambda x: x[::-1], 1.3),
    "bgr": (lambda x: x[..., ::-1], 2),
    "planar": (lambda x: np.ascontiguousarray(x.transpose(2, 0, 1)).transpose(1, 2, 0), 2),
    "fortran": (np.asfortranarray, 2),
    "big-endian": (lambda x: x.astype(x.dtype.newbyteorder(">")), 2),
}
JOBS = {
    "down": ((300, 533), LINEAR),
    "up": ((1080, 1920), CUBIC),
    "antialias": ((224, 398), SMOOTH_CUBIC),
    "nearest": ((500, 900), NEAREST),
}


@pytest.mark.parametrize(
    ("layout", "job", "dtype"), list(itertools.product(LAYOUTS, JOBS, ["uint8", "uint16", "float32"]))
)
def test_layouts(speedup, layout, job, dtype):
    x, (view, at_most), (sizes, options) = frame(720, 1280, dtype), LAYOUTS[layout], JOBS[job]
    speedup(*(partial(resize, each, sizes, axes=HW, **options) for each in (view(x), x)), 1 / at_most)


@pytest.mark.parametrize("shape", [(1, 700, 900), (1, 1, 700, 900), (700, 900, 1, 1)])
def test_axes_of_length_one_are_free(speedup, shape):
    x, axes = np.ones((700, 900), np.float32), (shape.index(700), shape.index(900))
    speedup(
        partial(resize, x.reshape(shape), (500, 999), axes=axes, **CUBIC), partial(resize, x, (500, 999), **CUBIC), 0.9
    )


LONG_JOBS = [
    *(job for job in LARGE if job.name in ("thumbnail-12mp", "rgba-4k-to-1080p", "ct-trilinear", "ct-int16")),
    Workload("single-image", np.uint8, (1200, 1600, 3), 0, (2100, 2900), CUBIC),
    Workload("long-axis", np.float32, (5_000_000,), 0, (7_654_321,), LINEAR),
]


@pytest.mark.parametrize("job", LONG_JOBS + SMALL, ids=lambda job: job.name)
def test_two_threads(speedup, job):
    x = job.input()
    speedup(contestants.ours(job, x, 2)[0], contestants.ours(job, x, 1)[0], 0.9 if job in SMALL else 1.7)


@pytest.mark.parametrize("side", [30, 100, 300, 1000])
@pytest.mark.parametrize("options", [CUBIC, SMOOTH_LINEAR], ids=["up", "down"])
def test_ten_times_the_elements(timed, figure, side, options):
    runs = []
    for length in (side, round(side * 10**0.5)):
        x, size = frame(length, length), int(length * (1.37 if options is CUBIC else 0.37))
        out = np.zeros((size, size, 3), np.uint8)
        runs += [partial(resize, x, (size, size), axes=HW, **options), lambda x=x, out=out: (x.max(), out.fill(1))]
    small, small_floor, large, large_floor = race(*runs, rounds=5 if timed else 1, budget=0.03 * timed)
    figure(f"{large / small:.1f}x the time; the memory floor takes {large_floor / small_floor:.1f}x")
    assert not timed or large / small <= max(10, large_floor / small_floor)


@pytest.mark.parametrize("shape", [(375, 500), (1080, 1920)])
@pytest.mark.parametrize("peer", ["pillow", "torch"])
def test_clip_preprocessing(speedup, shape, peer):
    x, batch = frame(*shape), np.zeros((1, 3, 224, 224), np.float32)
    mean, std = np.float32([122.77, 116.75, 104.09]), np.float32([68.5, 66.63, 70.32])
    image, tensor = Image.fromarray(x), torch.from_numpy(x).permute(2, 0, 1)[None]
    tensor_mean, tensor_std = (torch.from_numpy(each).view(3, 1, 1) for each in (mean, std))

    def ours():
        options = {"mode": "cubic", "like": "pillow", "window": np.s_[:, 56:280], "mean": mean, "std": std}
        resize(x, (224, 336), axes=HW, out=batch[0].transpose(1, 2, 0), **options)

    def pillow():
        pixels = np.asarray(image.resize((336, 224), Image.Resampling.BICUBIC))[:, 56:280]
        batch[0] = ((pixels - mean) / std).transpose(2, 0, 1)

    def with_torch():
        pixels = interpolate(tensor, (224, 336), mode="bicubic", antialias=True)[..., 56:280]
        torch.from_numpy(batch).copy_(pixels).sub_(tensor_mean).div_(tensor_std)

    speedup(ours, *((pillow, 8) if peer == "pillow" else (with_torch, 1.5)))


@pytest.mark.parametrize("side", [640, 608])
def test_letterbox(speedup, side):
    bgr, height = frame(), side * 9 // 16
    band = np.full((3, side, side), 114 / 255, np.float32)[:, (side - height) // 2 :][:, :height].transpose(1, 2, 0)
    speedup(
        partial(resize, bgr[..., ::-1], (height, side), axes=HW, mode="linear", like="opencv", std=255, out=band),
        lambda: cv2.dnn.blobFromImage(cv2.resize(bgr, (side, height)), 1 / 255, swapRB=True),
        2,
    )


@pytest.mark.parametrize("sizes", [(224, 398), (720, 1280), (1440, 2560)])
def test_lanczos(speedup, sizes):
    job, x = Workload("lanczos", np.uint8, (1080, 1920, 3), 0, sizes, {"mode": "lanczos"} | ANTIALIAS), frame()
    speedup(contestants.ours(job, x, 1)[0], contestants.fast_image_resize(job, x, 1)[0], 1.5)


@pytest.mark.parametrize("job", JOBS)
def test_a_window_of_one_percent(speedup, job):
    whole = partial(resize, frame(2160, 3840), (1000, 2000), axes=HW, **JOBS[job][1])
    speedup(partial(whole, window=np.s_[400:500, 700:900]), whole, 20)


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_an_onnx_node(speedup, timed, figure, mode):
    x, scales = np.ones((1, 384, 20, 20), np.float32), np.float32([1, 1, 2, 2])
    node = helper.make_node("Resize", ["x", "", "scales"], ["y"], mode=mode)
    values = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("x", "scales", "y")]
    model = helper.make_model(helper.make_graph([node], "graph", values[:2], values[2:]))
    feeds = {"x": x, "scales": scales}
    speedup(*(partial(make(model).run, None, feeds) for make in (evaluator, ReferenceEvaluator)), 50)
    if timed:
        direct = partial(fastresize.resize, x, scales=scales, mode=mode)
        through_node, alone = race(partial(run_node, node, [x, None, scales]), direct)
        figure(f"run_node adds {(through_node - alone) * 1e6:.1f} us")
        assert through_node - alone <= 30e-6
