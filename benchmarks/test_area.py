"""Speed targets for area averaging, each a ratio to OpenCV's INTER_AREA measured side by side."""

from functools import lru_cache, partial

import cv2
import numpy as np
import pytest

import fastresize

WHOLE_RATIOS = [(side, side) for side in (1500, 1000, 750, 300, 50, 3, 1)]
OTHER_RATIOS = [(2700, 2700), (1777, 1777), (1080, 1920), (701, 701), (224, 224), (37, 53), (7, 7)]


@lru_cache(maxsize=1)
def noise(shape: tuple[int, ...], dtype: str) -> np.ndarray:
    return np.random.default_rng(0).integers(256 if dtype == "uint8" else 65536, size=shape).astype(dtype)


def ours_and_opencv(x: np.ndarray, sizes: tuple[int, ...]) -> tuple[partial, partial]:
    cv2.setNumThreads(1)
    return (
        partial(fastresize.resize, x, sizes, axes=(0, 1), mode="area", threads=1),
        partial(cv2.resize, x, sizes[::-1], interpolation=cv2.INTER_AREA),
    )


@pytest.mark.parametrize("sizes", WHOLE_RATIOS + OTHER_RATIOS, ids="{0[0]}x{0[1]}".format)
@pytest.mark.parametrize("channels", [(), (3,)], ids=["grey", "rgb"])
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_every_shrink(speedup, timed, dtype, channels, sizes):
    height, width, *sizes = (length if timed else max(length // 10, 1) for length in (3000, 3000, *sizes))
    speedup(*ours_and_opencv(noise((height, width, *channels), dtype), tuple(sizes)), 1.5)


@pytest.mark.parametrize("sizes", [(224, 398), (360, 640), (540, 960), (700, 1244)])
def test_a_video_frame(speedup, sizes):
    speedup(*ours_and_opencv(noise((1080, 1920, 3), "uint8"), sizes), 2)
