"""The recipes and the migration table against libraries too large for the test extra. `ci/originals.sh` runs these."""

import re
from pathlib import Path

import numpy as np
import pytest
from cases import log_uniform
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import fastresize
from fastresize import resize

RECIPES = Path(__file__).parents[1] / "docs" / "recipes.md"
SMOOTH = {"antialias": True, "exclude_outside": True}
BICUBIC = {"mode": "cubic", "cubic_coeff_a": -0.5, "exclude_outside": True}


def recipe(title, photo):
    """The names that its example defines."""
    example = re.search(rf"## {title}\n.*?```python\n(.*?)```", RECIPES.read_text(encoding="utf-8"), re.DOTALL)[1]
    names = {"np": np, "fastresize": fastresize, "photo": photo, "rng": np.random.default_rng(0)}
    exec(example, names)
    return names


@pytest.mark.parametrize(
    ("model", "config"), [("google/vit-base-patch16-224", "vit"), ("facebook/dinov2-small", "dinov2")]
)
def test_the_image_processor_equals_transformers(model, config, photo):
    transformers = pytest.importorskip("transformers")
    processor = transformers.AutoImageProcessor.from_pretrained(model, backend="pil")
    names, rng = recipe("A Hugging Face image processor", photo), np.random.default_rng(0)
    shapes = [(2, 2), (224, 224), (3000, 4000), *([int(log_uniform(rng, 20, 1500)) for _ in "hw"] for _ in range(30))]
    for shape in shapes:
        image = Image.fromarray(rng.integers(256, size=(*shape, 3), dtype=np.uint8))
        assert_allclose(names["pixel_values"](image, names[config]), processor(image).pixel_values[0], 0, 1e-6)


@pytest.mark.parametrize("spacing", [(1, 1, 1), (5, 0.8, 0.8), (0.7, 0.7, 4), (0.2, 1.2, 1.2)])
@pytest.mark.parametrize("seed", range(4))
def test_the_three_steps_equal_nnunet(seed, spacing, photo):
    theirs = pytest.importorskip("nnunetv2.preprocessing.resampling.default_resampling")
    names, rng = recipe("nnU-Net's resampling", photo), np.random.default_rng(seed)
    data, new_spacing = rng.random((3, *rng.integers(12, 40, 3)), np.float32), spacing * rng.uniform(0.6, 1.6, 3)
    shape = theirs.compute_new_shape(data.shape[1:], spacing, new_spacing).tolist()
    labels, z = np.digitize(data[:1], [0.2, 0.5, 0.7]).astype(np.int8), names["separate_axis"](spacing, new_spacing)

    def resampled(x, **options):
        return theirs.resample_data_or_seg_to_shape(x, shape, spacing, new_spacing, force_separate_z=None, **options)

    assert_allclose(names["resample_data"](data, shape, z), resampled(data), 0, 1e-6)
    assert_array_equal(names["resample"](data, shape, z, "linear", argmax_axis=0), resampled(data, order=1).argmax(0))
    differ = names["resample"](labels, shape, z, "linear", vote=True) != resampled(labels, is_seg=True, order=1)
    shares = np.sort(resampled(np.float64(labels == np.arange(4).reshape(4, 1, 1, 1)), order=1), axis=0)
    assert_allclose(shares[-1][differ[0]], shares[-2][differ[0]], 0, 1e-12)  # only at ties


@pytest.fixture(params=[(23, 31), (61, 90), (20, 101)], ids=str)
def job(request):
    """TensorFlow, a batch, and sizes at which no position lies on a boundary."""
    return (
        pytest.importorskip("tensorflow"),
        np.random.default_rng(0).integers(256, size=(2, 41, 53, 3), dtype="u1"),
        request.param,
    )


@pytest.mark.parametrize(
    ("theirs", "ours", "tolerance"),
    [
        ({}, {"mode": "linear"}, 2e-3),
        ({"antialias": True}, {"mode": "linear", **SMOOTH}, 2e-3),
        ({"method": "bicubic"}, BICUBIC, 0.25),
        ({"method": "bicubic", "antialias": True}, BICUBIC | SMOOTH, 2e-3),
        ({"method": "area"}, {"mode": "area"}, 2e-3),
        ({"method": "nearest"}, {"mode": "nearest", "nearest_mode": "round_prefer_ceil"}, 0),
    ],
)
def test_tensorflows_resize(job, theirs, ours, tolerance):
    tf, x, sizes = job
    assert_allclose(
        resize(x, sizes, axes=(1, 2), dtype="f4", **ours), tf.image.resize(x, sizes, **theirs), 0, tolerance
    )


def test_tensorflows_first_resize_and_its_crop(job):
    tf, x, sizes = job
    options, box = {"axes": (1, 2), "mode": "linear", "dtype": "f4"}, (0.13, -0.21, 0.87, 0.77)
    actual = resize(x, sizes, coordinate_transformation_mode="asymmetric", **options)
    assert_allclose(actual, tf.compat.v1.image.resize(x, sizes), 0, 2e-3)
    actual = resize(x[:1], sizes, roi=box, coordinate_transformation_mode="tf_crop_and_resize", **options)
    assert_allclose(actual, tf.image.crop_and_resize(x, [box], [0], sizes), 0, 2e-3)
