"""Agreement with Pillow, OpenCV and PyTorch, to the tolerances in docs/migrating.md."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage
from skimage import transform

from fastresize import resize

PILLOW = {
    "nearest": Image.Resampling.NEAREST,
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
    "area": Image.Resampling.BOX,
}
OPENCV = {"linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC, "lanczos": cv2.INTER_LANCZOS4, "area": cv2.INTER_AREA}
SIZES = [(224, 336), (37, 591), (400, 123), (701, 923), (1, 1), (133, 200)]


def pillow_resize(x, sizes, mode):
    """Channels are resized as plain planes: no alpha weighting."""
    planes = [Image.fromarray(x[..., channel]).resize(sizes[::-1], PILLOW[mode]) for channel in range(x.shape[2])]
    return np.stack(planes, axis=-1)


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_onnx_attributes_match_pillows_float_resize(photo, sizes, mode):
    x = photo.astype(np.float32)
    ours = resize(x, sizes, axes=(0, 1), mode=mode, antialias=1, exclude_outside=1, cubic_coeff_a=-0.5)
    assert_allclose(ours, pillow_resize(x, sizes, mode), rtol=0, atol=2e-3)


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("mode", ["linear", "cubic", "lanczos"])
def test_like_pillow_on_a_photo(photo, sizes, mode):
    options = {"axes": (0, 1), "mode": mode, "like": "pillow"}
    assert_array_equal(resize(photo, sizes, **options), Image.fromarray(photo).resize(sizes[::-1], PILLOW[mode]))
    x = photo.astype(np.float32)
    assert_allclose(resize(x, sizes, **options), pillow_resize(x, sizes, mode), rtol=0, atol=2e-3)


@pytest.mark.parametrize("seed", range(150))
def test_like_pillow_is_bit_exact_on_noise(seed):
    rng = np.random.default_rng(seed)
    height, width, *sizes = (int(side) for side in np.exp(rng.uniform(0, 6.3, 4)))
    x = rng.integers(256, size=(height, width, seed % 4 + 1), dtype=np.uint8)
    mode = ["linear", "cubic", "lanczos"][seed % 3]
    assert_array_equal(resize(x, sizes, axes=(0, 1), mode=mode, like="pillow"), pillow_resize(x, sizes, mode))
    planar = np.ascontiguousarray(x.transpose(2, 0, 1))
    across_first = pillow_resize(pillow_resize(x, (height, sizes[1]), mode), sizes, mode)
    assert_array_equal(resize(planar, sizes, axes=(1, 2), mode=mode, like="pillow12").transpose(1, 2, 0), across_first)


@pytest.mark.parametrize("sizes", [(200, 300), (176, 216), (800, 1200)])
@pytest.mark.parametrize("mode", ["nearest", "area"])
def test_like_pillow_where_no_position_is_a_tie_in_rounded_arithmetic(photo, sizes, mode):
    assert_array_equal(resize(photo, sizes, axes=(0, 1), mode=mode, like="pillow"), pillow_resize(photo, sizes, mode))


@pytest.mark.parametrize("like", ["pillow", "opencv", "torch"])
def test_nearest_differs_only_on_exact_boundaries(like):
    rng = np.random.default_rng(0)
    for length, size in rng.integers(1, 700, (200, 2)).tolist():
        x = np.arange(length, dtype=np.float32)[None, :, None]
        if like == "torch":
            torch = pytest.importorskip("torch")
            theirs = torch.nn.functional.interpolate(torch.from_numpy(x).mT, size).numpy()
        elif like == "opencv":
            theirs = cv2.resize(x, (size, 1), interpolation=cv2.INTER_NEAREST)
        else:
            theirs = pillow_resize(x, (1, size), "nearest")
        difference = np.abs(resize(x, size, axes=1, like=like).ravel() - theirs.ravel())
        on_boundary = (2 * np.arange(size) + (like == "pillow")) * length % (2 * size) == 0
        assert (difference <= on_boundary).all()


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("mode", list(OPENCV))
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.uint8, 1), (np.float32, 0.02)])
def test_like_opencv(photo, sizes, mode, dtype, tolerance):
    x = photo.astype(dtype)
    theirs = cv2.resize(x, sizes[::-1], interpolation=OPENCV[mode]).astype(np.float64)
    assert_allclose(resize(x, sizes, axes=(0, 1), mode=mode, like="opencv"), theirs, rtol=0, atol=tolerance)


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize(
    ("mode", "name", "antialias"),
    [
        *[(mode, f"bi{mode}", antialias) for mode in ("linear", "cubic") for antialias in (False, True)],
        *[("lanczos", "lanczos", True), ("area", "area", False)],
    ],
)
def test_like_torch(photo, sizes, mode, name, antialias):
    torch = pytest.importorskip("torch")
    x = torch.from_numpy(photo).permute(2, 0, 1)[None]
    options = {"axes": (2, 3), "mode": mode, "antialias": antialias, "like": "torch"}
    theirs = torch.nn.functional.interpolate(x.double(), sizes, mode=name, antialias=antialias)
    assert_allclose(resize(x.double(), sizes, **options), theirs, rtol=0, atol=1e-9)
    assert_allclose(resize(x, sizes, **options), theirs.clamp(0, 255), rtol=0, atol=0.625)
    theirs = torch.nn.functional.interpolate(x.float(), sizes, mode=name, antialias=antialias)
    assert_allclose(resize(x.float(), sizes, **options), theirs, rtol=0, atol=0.02)


def test_the_equivalents_given_for_scipy_and_scikit_image(photo):
    x, sizes = photo[..., 0].astype(np.float64), (280, 780)
    corners = resize(x, sizes, mode="linear", coordinate_transformation_mode="align_corners")
    assert_allclose(corners, ndimage.zoom(x, (0.7, 1.3), order=1, mode="nearest"), atol=1e-9)
    plain = resize(photo[..., 0], sizes, mode="linear", dtype=float)
    assert_allclose(plain, ndimage.zoom(x, (0.7, 1.3), order=1, grid_mode=True, mode="nearest"), atol=1e-9)
    assert_allclose(plain, transform.resize(x, sizes, mode="edge", anti_aliasing=False, preserve_range=True), atol=1e-9)


def test_clip_preprocessing_equals_pillow_plus_numpy(photo):
    mean, std = np.array([122.77, 116.75, 104.09]), np.array([68.5, 66.63, 70.32])
    batch = np.zeros((2, 3, 224, 224), np.float32)
    options = {"axes": (0, 1), "mode": "cubic", "like": "pillow", "window": np.s_[:, 56:280]}
    resize(photo, (224, 336), mean=mean, std=std, out=batch[1].transpose(1, 2, 0), **options)
    expected = (pillow_resize(photo, (224, 336), "cubic")[:, 56:280] - mean) / std
    assert_allclose(batch[1], expected.transpose(2, 0, 1), rtol=0, atol=1e-5)
    assert not batch[0].any()
