"""Pillow, OpenCV and PyTorch behind one signature: an HWC array, a mode, and sizes or scales."""

import cv2
import numpy as np
import PIL
import pytest
from PIL import Image

PILLOW = "pillow12" if PIL.__version__.startswith("12.") else "pillow"  # ci/pillow12.sh runs with the former
HW = {"axes": (0, 1)}
MODES = ["nearest", "linear", "cubic", "lanczos", "area"]
PHOTO_SIZES = [(224, 336), (37, 591), (400, 123), (701, 923), (1, 1), (133, 200)]

_PILLOW_MODES = dict(zip(MODES, ["NEAREST", "BILINEAR", "BICUBIC", "LANCZOS", "BOX"], strict=True))
_OPENCV_MODES = dict(zip(MODES, ["NEAREST", "LINEAR", "CUBIC", "LANCZOS4", "AREA"], strict=True))


def pillow_resize(x, mode, sizes):
    """Channels are resized as plain planes: no alpha weighting."""
    resample = Image.Resampling[_PILLOW_MODES[mode]]
    planes = [Image.fromarray(x[..., channel]).resize(sizes[::-1], resample) for channel in range(x.shape[2])]
    return np.stack(planes, axis=-1)


def opencv_resize(x, mode, sizes=None, scales=(0, 0)):
    interpolation = getattr(cv2, f"INTER_{_OPENCV_MODES[mode]}")
    return np.atleast_3d(cv2.resize(x, sizes and sizes[::-1], fx=scales[1], fy=scales[0], interpolation=interpolation))


def interpolate(x, mode, sizes=None, scales=None, **options):
    """Of an array with torch's axes: batch, channels, and one to three more."""
    torch = pytest.importorskip("torch")
    if mode in ("linear", "cubic"):
        mode = ["", "bi", "tri"][x.ndim - 3] + mode
    return torch.nn.functional.interpolate(torch.from_numpy(x), sizes, scales, mode, **options).numpy()


def torch_resize(x, mode, sizes=None, scales=None):
    return interpolate(x.transpose(2, 0, 1)[None], mode, sizes, scales, antialias=mode == "lanczos")[0].transpose(
        1, 2, 0
    )


RESIZERS = {PILLOW: pillow_resize, "opencv": opencv_resize, "torch": torch_resize}


def random_sides(rng, count, longest=550):
    """Often multiples of 16, where weights with few bits make rounding ties."""
    sides = np.exp(rng.uniform(0, np.log(longest), count)).astype(int)
    return tuple(np.where(rng.random(count) < 0.25, sides // 16 * 16 + 16, sides).tolist())


def random_scales(rng, lengths):
    """Some leave a length unchanged or double it without being 1 or 2, which the libraries treat specially."""
    scales = []
    for length in lengths:
        choices = [0.5, 1, 2, 1 + 0.4 / length, 2 + 0.4 / length, round(rng.uniform(0.1, 3), 2), rng.uniform(0.05, 3)]
        scales.append(max(float(rng.choice(choices)), 1.01 / length))
    return tuple(scales)
