"""resize_many against a loop over cv2.resize with dst=, and on two threads. Every item is planned anew."""

import itertools
from functools import partial

import cv2
import numpy as np
import pytest

from fastresize import resize_many

MEAN, STD = np.float32([123.7, 116.3, 103.5]), np.float32([58.4, 57.1, 57.4])
LINEAR = {"axes": (0, 1), "mode": "linear"}


@pytest.fixture(autouse=True)
def _one_thread_for_opencv():
    cv2.setNumThreads(1)


def noise(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


def different_shapes(count, heights, widths):
    return np.random.default_rng(0).permutation(list(itertools.product(heights, widths)))[:count]


def crops(count, heights, widths, sizes, normalizes=False):
    """Both sides start from the frame and the boxes, and end in one batch."""
    frame, shapes = noise(1080, 1920, 3), different_shapes(count, heights, widths)
    starts = np.random.default_rng(1).integers(frame.shape[:2] - shapes)
    boxes, batch = np.hstack([starts, starts + shapes]), np.zeros((count, *sizes, 3), np.uint8)
    planes = np.zeros((count, 3, *sizes), np.float32)

    def theirs():
        for (top, left, bottom, right), out in zip(boxes.tolist(), batch, strict=True):
            cv2.resize(frame[top:bottom, left:right], sizes[::-1], dst=out)
        if normalizes:
            np.subtract(batch.transpose(0, 3, 1, 2), MEAN[:, None, None], out=planes)
            np.multiply(planes, 1 / STD[:, None, None], out=planes)

    options = {"out": planes.transpose(0, 2, 3, 1), "mean": MEAN, "std": STD} if normalizes else {"out": batch}
    return partial(resize_many, [frame], sizes, boxes=boxes, **LINEAR, **options), theirs


def masks():
    small, sizes = list(noise(100, 28, 28) / np.float32(255)), different_shapes(100, range(20, 301), range(20, 301))
    outs = [np.zeros(size, np.float32) for size in sizes]

    def theirs():
        for mask, out in zip(small, outs, strict=True):
            cv2.resize(mask, out.shape[::-1], dst=out)

    return partial(resize_many, small, sizes, out=outs, **LINEAR), theirs


def photos():
    images = [noise(*shape, 3) for shape in different_shapes(64, range(300, 1001, 7), range(300, 1001, 7))]
    out = np.zeros((len(images), 224, 224, 3), np.uint8)
    return partial(resize_many, images, (224, 224), out=out, antialias=True, **LINEAR), None


SMALL = range(16, 121)
BATCHES = {
    "small-crops": partial(crops, 1000, SMALL, SMALL, (32, 32)),
    "small-crops-normalised": partial(crops, 1000, SMALL, SMALL, (32, 32), normalizes=True),
    "person-crops": partial(crops, 200, range(80, 501), range(40, 251), (256, 128)),
    "masks": masks,
    "photos": photos,
}
TARGETS = {"small-crops": 1.25, "small-crops-normalised": 2, "person-crops": 2, "masks": 1.5}


@pytest.mark.parametrize("name", TARGETS)
def test_against_opencv(speedup, name):
    ours, theirs = BATCHES[name]()
    speedup(partial(ours, threads=1), theirs, TARGETS[name])


@pytest.mark.parametrize("name", BATCHES)
def test_two_threads(speedup, name):
    ours, _ = BATCHES[name]()
    speedup(partial(ours, threads=2), partial(ours, threads=1), 1.7)
