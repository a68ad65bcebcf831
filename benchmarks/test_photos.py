"""From a PIL image to 224x224, against `Image.resize` on the same image. One thread, since Pillow has no more."""

from functools import cache, partial

import numpy as np
import pytest
from PIL import Image

from fastresize import resize

SHAPES = {"0.3mp": (480, 640), "2mp": (1200, 1600), "12mp": (3000, 4000)}
RESAMPLING = {"linear": Image.Resampling.BILINEAR, "cubic": Image.Resampling.BICUBIC}
OPTIONS = {"pillow": {"like": "pillow"}, "exact": {"antialias": True}}

pytestmark = [
    pytest.mark.parametrize("options", OPTIONS),
    pytest.mark.parametrize("mode", RESAMPLING),
    pytest.mark.parametrize("shape", SHAPES),
]


@cache
def photo(shape, image_mode):
    """In memory of its own, like a decoded file."""
    pixels = np.random.default_rng(0).integers(256, size=(*SHAPES[shape], 4), dtype=np.uint8)
    return Image.fromarray(pixels).convert(image_mode)


def ours(image, mode, options):
    return partial(resize, image, (224, 224), axes=(0, 1), mode=mode, threads=1, **OPTIONS[options])


@pytest.mark.parametrize(("image_mode", "at_least"), [("RGB", 3), ("RGBA", 4)])
def test_against_pillow(speedup, shape, mode, options, image_mode, at_least):
    image = photo(shape, image_mode)
    speedup(ours(image, mode, options), partial(image.resize, (224, 224), RESAMPLING[mode]), at_least)


def test_alpha_adds_at_most_half(speedup, shape, mode, options):
    """CMYK is the same four bytes a pixel, with no alpha."""
    speedup(ours(photo(shape, "RGBA"), mode, options), ours(photo(shape, "CMYK"), mode, options), 1 / 1.5)
