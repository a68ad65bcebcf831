"""fastresize and its peers behind one interface, each with its sessions, plans and images made beforehand.

An entry takes (workload, x, threads) and returns the call to time and a function that makes its result an array.
"""

import math
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import c_libraries
import numpy as np
from workloads import Workload

import fastresize

# Without these, both report usage to their makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None

Call = Callable[[], Any]
Entry = tuple[Call, Callable[[Any], np.ndarray]]
Contestant = Callable[[Workload, np.ndarray, int], Entry]


def batched(job: Workload, x: np.ndarray) -> np.ndarray:
    """x as (batch, *resized axes, channels)."""
    return x.reshape(math.prod(job.shape[: job.first_axis]), *(job.shape[axis] for axis in job.axes), -1)


def one_image(job: Workload, x: np.ndarray) -> np.ndarray:
    (image,) = batched(job, x)
    height, width, channels = image.shape
    return image.reshape(height, width) if channels == 1 else image


def ours(job: Workload, x: np.ndarray, threads: int) -> Entry:
    return partial(fastresize.resize, x, job.sizes, axes=job.axes, threads=threads, **job.attributes), np.asarray


def onnxruntime(job: Workload, x: np.ndarray, threads: int) -> Entry:
    import onnxruntime
    from onnx import helper, numpy_helper

    x = batched(job, x)
    sizes = [len(x), *job.sizes, x.shape[-1]]
    if x.shape[-1] == 1:
        x, sizes = x[None, ..., 0], [1, *sizes[:-1]]
    element = helper.np_dtype_to_tensor_dtype(x.dtype)
    ends = [[helper.make_tensor_value_info(name, element, shape)] for name, shape in (("x", x.shape), ("y", sizes))]
    node = helper.make_node("Resize", ["x", "", "", "sizes"], ["y"], **job.attributes)
    graph = helper.make_graph([node], "resize", *ends, [numpy_helper.from_array(np.array(sizes), "sizes")])
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)])
    settings = onnxruntime.SessionOptions()
    settings.log_severity_level, settings.intra_op_num_threads = 4, threads
    return partial(onnxruntime.InferenceSession(model.SerializeToString(), settings).run, None, {"x": x}), np.asarray


def openvino(job: Workload, x: np.ndarray, threads: int) -> Entry:
    import openvino
    from openvino import opset11

    x, attributes = batched(job, x), dict(job.attributes)
    mode, rank = attributes.pop("mode"), x.ndim
    attributes["cube_coeff"] = attributes.pop("cubic_coeff_a", -0.75)
    attributes.pop("exclude_outside", None)
    mode = f"bi{mode}_pillow" if attributes.pop("antialias", 0) else mode.replace("linear", "linear_onnx")
    interleaved = x.shape[-1] > 1
    x = x if interleaved else x[None, ..., 0]
    node = source = opset11.parameter(x.shape, x.dtype)
    if interleaved:  # the CPU plug-in folds these transposes into a channels-last kernel
        node = opset11.transpose(node, np.array([0, rank - 1, *range(1, rank - 1)]))
    node = opset11.interpolate(node, np.array(job.sizes), mode, "sizes", axes=np.arange(2, rank), **attributes)
    if interleaved:
        node = opset11.transpose(node, np.array([0, *range(2, rank), 1]))
    settings = {"INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False, "INFERENCE_NUM_THREADS": threads}
    request = openvino.compile_model(openvino.Model([node], [source]), "CPU", settings).create_infer_request()
    return partial(request.infer, x, share_inputs=True, share_outputs=True), lambda outputs: outputs[0]


def torch(job: Workload, x: np.ndarray, threads: int) -> Entry:
    import torch

    torch.set_num_threads(threads)
    x, mode = batched(job, x), job.attributes["mode"]
    tensor = torch.from_numpy(x.astype(np.float32)).bfloat16() if x.dtype.name == "bfloat16" else torch.from_numpy(x)
    planar = x.shape[-1] == 1
    tensor = tensor[None, ..., 0] if planar else tensor.movedim(-1, 1)
    interpolate = partial(torch.nn.functional.interpolate, size=job.sizes)
    if mode != "nearest":
        corners = job.attributes.get("coordinate_transformation_mode") == "align_corners"
        name = {1: "", 2: "bi", 3: "tri"}[len(job.sizes)] + mode
        interpolate = partial(interpolate, mode=name, align_corners=corners, antialias="antialias" in job.attributes)
    run = partial(interpolate, tensor)
    try:
        run()
    except NotImplementedError:  # no kernel for this dtype, so its users go through float
        run = lambda: interpolate(tensor.float()).round_().to(tensor.dtype)  # noqa: E731
    return run, lambda y: (y if planar else y.movedim(1, -1)).double().numpy()


def opencv(job: Workload, x: np.ndarray, threads: int) -> Entry:
    import cv2

    cv2.setNumThreads(threads)
    height, width = job.sizes
    flag = getattr(cv2, f"INTER_{job.attributes['mode'].upper()}")
    images = batched(job, x)
    if len(images) == 1:
        return partial(cv2.resize, images[0], (width, height), interpolation=flag), np.asarray

    def each_image() -> np.ndarray:
        results = np.empty((len(images), height, width, images.shape[-1]), x.dtype)
        for image, result in zip(images, results, strict=True):
            cv2.resize(image, (width, height), result, interpolation=flag)
        return results

    return each_image, np.asarray


def pillow(job: Workload, x: np.ndarray, threads: int) -> Entry:
    from PIL import Image

    pixels = one_image(job, x)
    plain_four = pixels.shape[2:] == (4,) and x.dtype == np.uint8  # RGBA would be weighted by alpha
    image = Image.frombuffer("CMYK", pixels.shape[1::-1], pixels.tobytes()) if plain_four else Image.fromarray(pixels)
    name = {"nearest": "NEAREST", "linear": "BILINEAR", "cubic": "BICUBIC"}[job.attributes["mode"]]
    return partial(image.resize, job.sizes[::-1], Image.Resampling[name]), np.asarray


def pic_scale(job: Workload, x: np.ndarray, threads: int) -> Entry:
    import pic_scale
    from PIL import Image

    image = Image.fromarray(one_image(job, x))
    name = {"nearest": "NEAREST", "linear": "BILINEAR", "cubic": "CATMULL_ROM"}[job.attributes["mode"]]
    kernel = getattr(pic_scale.Resampling, name)
    plan = pic_scale.Plan(image.size, job.sizes[::-1], kernel, image.mode, workers=threads, premultiply_alpha=False)
    return partial(plan.resize, image), np.asarray


def fast_image_resize(job: Workload, x: np.ndarray, threads: int) -> Entry:
    import cykooz_resizer as library

    pixels, mode = one_image(job, x), job.attributes["mode"]
    kind = library.PixelType[f"{x.dtype.kind.upper()}{8 * x.itemsize}" + "".join(f"x{n}" for n in pixels.shape[2:])]
    source, result = (
        library.ImageData(*pixels.shape[1::-1], kind, x.tobytes()),
        library.ImageData(*job.sizes[::-1], kind),
    )
    algorithm = library.ResizeAlg.nearest()
    if mode != "nearest":
        name = {"linear": "bilinear", "cubic": "catmull_rom", "lanczos": "lanczos3"}[mode]
        algorithm = library.ResizeAlg.convolution(library.FilterType[name])
        if "antialias" not in job.attributes:
            algorithm._algorithm = library.Algorithm.interpolation
    settings = library.ResizeOptions(algorithm, thread_pool=library.ResizerThreadPool(threads), use_alpha=False)
    return partial(library.Resizer().resize, source, result, settings), lambda _: np.frombuffer(
        result.get_buffer(), x.dtype
    )


def kornia_rs(job: Workload, x: np.ndarray, threads: int) -> Entry:
    os.environ.setdefault("RAYON_NUM_THREADS", str(threads))
    import kornia_rs

    (image,), mode = batched(job, x), job.attributes["mode"]
    name = mode if mode == "nearest" else f"bi{mode}"
    return partial(
        kornia_rs.imgproc.resize, image, job.sizes, name, antialias="antialias" in job.attributes
    ), np.asarray


def from_c(prepare: Callable[..., c_libraries.Prepared], job: Workload, x: np.ndarray) -> Entry:
    if job.family == "small":
        raise NotImplementedError("a prepared C call skips the checks and the allocation that small jobs measure")
    if len(job.sizes) != 2:
        raise NotImplementedError("images only")
    run, result = prepare(batched(job, x), job.sizes, job.attributes)
    return run, lambda _: result


def zimg(job: Workload, x: np.ndarray, threads: int) -> Entry:
    return from_c(c_libraries.zimg, job, x)


def libyuv(job: Workload, x: np.ndarray, threads: int) -> Entry:
    return from_c(c_libraries.libyuv, job, x)


_MODULES = {opencv: "cv2", pillow: "PIL", fast_image_resize: "cykooz_resizer"}
PEERS = [
    peer
    for peer in (onnxruntime, openvino, torch, opencv, pillow, pic_scale, fast_image_resize, kornia_rs)
    if find_spec(_MODULES.get(peer, peer.__name__))
]
PEERS += [peer for peer in (zimg, libyuv) if peer.__name__ in c_libraries.LIBRARIES]


def enter(peer: Contestant, job: Workload, x: np.ndarray, threads: int) -> Call | None:
    """The peer's call, if it takes the job and does the same work, whatever its borders and coefficients."""
    try:
        run, to_array = peer(job, x, threads)
        theirs = to_array(run()).reshape(job.output_shape)
    except Exception:  # each library refuses in its own way
        return None
    distances = np.abs(theirs.ravel()[::11].astype(np.float32) - ours(job, x, 1)[0]().ravel()[::11].astype(np.float32))
    return run if job.attributes["mode"] == "nearest" or np.quantile(distances, 0.8) <= 4.25 else None
