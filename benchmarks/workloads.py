"""The jobs that the benchmarks time."""

from typing import Any, NamedTuple

import ml_dtypes
import numpy as np


class Workload(NamedTuple):
    name: str
    dtype: Any
    shape: tuple[int, ...]
    first_axis: int  # the resized axes follow it
    sizes: tuple[int, ...]
    attributes: dict[str, Any]
    family: str = ""

    @property
    def axes(self) -> tuple[int, ...]:
        return tuple(range(self.first_axis, self.first_axis + len(self.sizes)))

    @property
    def output_shape(self) -> tuple[int, ...]:
        return (*self.shape[: self.first_axis], *self.sizes, *self.shape[self.axes[-1] + 1 :])

    def input(self) -> np.ndarray:
        """Noise that no filter pushes out of any dtype's range."""
        return np.random.default_rng(0).integers(30, 98, self.shape, np.uint8).astype(self.dtype)


NEAREST = {"mode": "nearest", "nearest_mode": "floor", "coordinate_transformation_mode": "asymmetric"}
LINEAR, CUBIC = {"mode": "linear"}, {"mode": "cubic"}
ANTIALIAS = {"antialias": 1, "exclude_outside": 1}
SMOOTH_LINEAR, SMOOTH_CUBIC = LINEAR | ANTIALIAS, CUBIC | ANTIALIAS | {"cubic_coeff_a": -0.5}
CORNERS = LINEAR | {"coordinate_transformation_mode": "align_corners"}

_ROWS = {
    "photos": [
        ("letterbox-1080p", np.uint8, (1080, 1920, 3), 0, (360, 640), LINEAR),
        ("clip-224-linear", np.uint8, (720, 1280, 3), 0, (224, 398), LINEAR),
        ("720p-to-1080p", np.uint8, (720, 1280, 3), 0, (1080, 1920), LINEAR),
        ("rgb-cubic-up", np.uint8, (540, 960, 3), 0, (1080, 1920), CUBIC),
        ("gray-linear-down", np.uint8, (2000, 3000), 0, (1111, 1666), LINEAR),
        ("rgb-nearest-up", np.uint8, (480, 640, 3), 0, (1080, 1440), NEAREST),
        ("f32-rgb-linear", np.float32, (1080, 1920, 3), 0, (608, 1080), LINEAR),
        ("u16-gray-cubic", np.uint16, (1024, 1024), 0, (1500, 1500), CUBIC),
        ("halve-1080p", np.uint8, (1080, 1920, 3), 0, (540, 960), LINEAR),
        ("rgba-cubic-mild", np.uint8, (768, 1366, 4), 0, (563, 1001), CUBIC),
        ("f64-dem-down", np.float64, (1201, 1801), 0, (500, 750), LINEAR),
        ("imagenet-256", np.uint8, (375, 500, 3), 0, (256, 341), SMOOTH_LINEAR),
        ("clip-224-cubic", np.uint8, (1080, 1920, 3), 0, (224, 398), SMOOTH_CUBIC),
        ("thumbnail-12mp", np.uint8, (3000, 4000, 3), 0, (384, 512), SMOOTH_CUBIC),
        ("rgba-4k-to-1080p", np.uint8, (2160, 3840, 4), 0, (1080, 1920), SMOOTH_LINEAR),
        ("gray-scan", np.uint8, (3508, 2480), 0, (1024, 724), SMOOTH_CUBIC),
        ("preview-96", np.uint8, (1944, 2592, 3), 0, (72, 96), SMOOTH_LINEAR),
        ("planar-video", np.uint8, (4, 3, 720, 1280), 2, (256, 455), SMOOTH_LINEAR),
        ("f32-batch-nchw", np.float32, (8, 3, 512, 512), 2, (224, 224), SMOOTH_LINEAR),
        ("f32-depth-map", np.float32, (1080, 1920), 0, (384, 683), SMOOTH_CUBIC),
    ],
    "feature maps": [
        ("yolo-neck-2x", np.float32, (1, 256, 40, 40), 2, (80, 80), NEAREST),
        ("unet-2x", np.float32, (1, 64, 128, 128), 2, (256, 256), LINEAR),
        ("deeplab-logits", np.float32, (1, 21, 65, 65), 2, (513, 513), CORNERS),
        ("fpn-down", np.float32, (2, 256, 100, 152), 2, (38, 57), LINEAR),
        ("vit-pos-embed", np.float32, (1, 768, 37, 37), 2, (16, 16), CUBIC),
        ("nhwc-linear-2x", np.float32, (1, 64, 64, 128), 1, (128, 128), LINEAR),
        ("nhwc-f16-cubic-up", np.float16, (1, 60, 80, 64), 1, (150, 200), CUBIC),
        ("nchw-bf16-linear", ml_dtypes.bfloat16, (1, 128, 64, 64), 2, (128, 128), LINEAR),
        ("nhwc-int8-linear", np.int8, (1, 80, 80, 96), 1, (160, 160), LINEAR),
    ],
    "volumes and signals": [
        ("ct-trilinear", np.float32, (1, 1, 96, 256, 256), 2, (160, 192, 192), LINEAR),
        ("ct-int16", np.int16, (1, 1, 120, 512, 512), 2, (200, 256, 256), LINEAR),
        ("labels-nearest", np.uint8, (1, 1, 128, 128, 128), 2, (155, 240, 240), NEAREST),
        ("unet3d-2x", np.float32, (1, 32, 24, 24, 24), 2, (48, 48, 48), LINEAR),
        ("audio-stretch", np.float32, (1, 2, 441000), 2, (480000,), LINEAR),
        ("f64-grid-cubic", np.float64, (721, 1440), 0, (1000, 2000), CUBIC),
    ],
    "small": [
        ("2x2-to-4x4", np.float32, (2, 2), 0, (4, 4), LINEAR),
        ("mask-28-to-box", np.float32, (28, 28), 0, (97, 61), LINEAR),
        ("cifar-32-to-224", np.uint8, (32, 32, 3), 0, (224, 224), LINEAR),
        ("atari-84", np.uint8, (210, 160), 0, (84, 84), LINEAR),
    ],
}
FAMILIES = {family: [Workload(*row, family) for row in rows] for family, rows in _ROWS.items()}
WORKLOADS = [job for jobs in FAMILIES.values() for job in jobs]
SMALL = FAMILIES["small"]
LARGE = [job for job in WORKLOADS if job not in SMALL]
