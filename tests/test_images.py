"""PIL images: every mode, every way that Pillow holds their memory, and the strips of large ones."""

import gc
import io
import tracemalloc

import numpy as np
import pytest
from cases import awkward, noise, pick, random_window
from libraries import HW, MODES, PILLOW
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from test_box import RESAMPLING, random_box

from fastresize import Plan, _pillow, resize, resize_many
from fastresize._interop import as_array

IMAGE_MODES = [mode for mode in Image.MODES if not mode.startswith("BGR")]
REFUSED = ("PA", "LAB", "I;16B", "I;16N")


def random_image(rng, mode, width=53, height=41):
    if mode in ("F", "I"):
        return Image.fromarray(rng.uniform(-1e6, 1e6, (height, width)).astype({"F": "f4", "I": "i4"}[mode]))
    return Image.frombytes(mode, (width, height), rng.bytes(4 * width * height))


@pytest.fixture
def small_blocks(monkeypatch):
    """Images of over 64 KiB are scattered, as those over 16 MiB usually are."""
    size = Image.core.get_block_size()
    Image.core.set_block_size(64 << 10)
    monkeypatch.setattr(_pillow, "_STRIPS_IN_IMAGE", 40)
    monkeypatch.setattr(_pillow, "_MOST_STRIP_BYTES", 48 << 10)
    monkeypatch.setattr(_pillow, "_THIN_STRIP_BYTES", 42 << 10)
    yield
    Image.core.set_block_size(size)


@pytest.mark.parametrize("image_mode", IMAGE_MODES)
@pytest.mark.parametrize("size", [(53, 41), (400, 300), (0, 3)])
def test_every_mode_is_seen_as_numpy_sees_it(image_mode, size, small_blocks):
    image = random_image(np.random.default_rng(0), image_mode, *size) if size[0] else Image.new(image_mode, size)
    assert_array_equal(as_array("x", image), np.asarray(image), strict=True)


@pytest.mark.parametrize("image_mode", IMAGE_MODES)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("sizes", [(17, 30), (82, 106)])
def test_every_mode_gives_pillows_pixels_or_an_error(image_mode, mode, sizes):
    image = random_image(np.random.default_rng(0), image_mode)
    if image_mode in REFUSED and mode != "nearest":
        with pytest.raises(ValueError, match=rf"mode '{image_mode}'.*convert"):
            resize(image, sizes, mode=mode, like=PILLOW, **HW)
        return
    ours = resize(image, sizes, mode=mode, like=PILLOW, **HW)
    theirs = np.asarray(image.resize(sizes[::-1], Image.Resampling[RESAMPLING[mode]]))
    if mode == "nearest" or theirs.itemsize == 1:
        assert_array_equal(ours, theirs)
    else:
        assert_allclose(ours, theirs.astype(float), rtol=0, atol=4e-6 * 1e6 if image_mode == "F" else 1)


@pytest.mark.parametrize("image_mode", ["L", "RGB", "RGBA", "LA", "F", "I;16"])
def test_the_view_shares_the_images_memory_and_keeps_it(image_mode):
    image = random_image(np.random.default_rng(0), image_mode)
    view, expected = as_array("x", image), np.asarray(image)
    assert np.shares_memory(view, as_array("x", image))
    assert not view.flags.writeable
    image.close()
    del image
    gc.collect()
    others = [Image.new(image_mode, (53, 41)) for _ in range(9)]
    assert_array_equal(view, expected)
    assert not any(np.shares_memory(view, as_array("x", other)) for other in others)


@pytest.mark.parametrize(("stride", "direction"), [(0, 1), (0, -1), (60, 1)])
def test_an_image_that_maps_a_buffer(stride, direction):
    image = Image.frombuffer("L", (53, 41), np.random.default_rng(0).bytes(60 * 41), "raw", "L", stride, direction)
    assert_array_equal(resize(image, (41, 106)), np.asarray(image).repeat(2, 1))


def test_an_image_with_padded_rows():
    Image.core.set_alignment(64)
    try:
        image = random_image(np.random.default_rng(0), "RGB")
        assert_array_equal(as_array("x", image), np.asarray(image))
    finally:
        Image.core.set_alignment(1)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "BMP", "TIFF"])
def test_a_file_that_is_not_yet_loaded(kind, photo, tmp_path):
    Image.fromarray(photo[..., 0]).save(tmp_path / "photo", kind)
    for source in (tmp_path / "photo", io.BytesIO((tmp_path / "photo").read_bytes())):
        with Image.open(source) as image:
            assert_array_equal(resize(image, (30, 40), mode="cubic", like=PILLOW), image.resize((40, 30)))


@pytest.mark.parametrize("seed", range(120))
def test_strips_give_the_bits_of_the_array(seed, small_blocks):
    rng = np.random.default_rng(seed)
    image = random_image(rng, pick(rng, ["L", "RGB", "RGB", "RGBA", "LA", "CMYK", "F", "I;16"]), 290, 310)
    assert _pillow.is_scattered(image)
    x, sizes = np.asarray(image), tuple(int(rng.integers(1, pick(rng, [9, 99, 500]))) for _ in range(2))
    options = HW | {"mode": MODES[seed % 5], "like": pick(rng, [None, None, "pillow", "torch", "opencv"])}
    if options["like"] in (None, "pillow") and rng.random() < 0.5:
        options["box"] = random_box(rng, [310, 290], 0.4)
    if options["like"] is None and options["mode"] != "nearest":
        options["antialias"] = seed % 2
    if rng.random() < 0.3:
        options["mean"] = rng.random(x.shape[2:])
    options["window"] = random_window(rng, sizes + x.shape[2:])
    alpha = {"alpha_axis": -1} if image.mode in ("RGBA", "LA") else {}
    expected = resize(x, sizes, **options, **alpha)
    assert_array_equal(resize(image, sizes, **options), expected, strict=True)
    out, _ = awkward(rng, expected.shape, expected.dtype)
    assert Plan(x.shape, x.dtype, sizes, **options)(image, out) is out
    assert_array_equal(out, expected)
    assert_array_equal(resize_many([image], sizes, **options)[0], expected)


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "CMYK", "I;16"])
@pytest.mark.parametrize("seed", range(6))
def test_thin_strips_give_the_bits_of_the_array(seed, mode, small_blocks, monkeypatch):
    rng, heights, crop = np.random.default_rng(seed), [], Image.Image.crop
    image, sizes = random_image(rng, mode, 290, 310), (int(rng.integers(9, 400)), int(rng.integers(9, 30)))
    x, options = np.asarray(image), HW | {"mode": "cubic", "like": "pillow"}
    if seed % 2:
        options |= {"box": (3.5, 7, 300, 280.25), "mean": rng.random(x.shape[2:]), "clip": (9, 200)}
    if seed % 3 == 0:
        options["window"] = np.s_[2:, 1:-2, 1:2][: x.ndim]
    monkeypatch.setattr(Image.Image, "crop", lambda *given: heights.append((part := crop(*given)).height) or part)
    alpha = {"alpha_axis": -1} if mode in ("RGBA", "LA") else {}
    assert_array_equal(resize(image, sizes, **options), resize(x, sizes, **options, **alpha), strict=True)
    assert len(heights) > 1
    assert set(heights) <= {32, 64, 128}


def test_a_plan_takes_a_large_image_of_only_its_input_window(small_blocks):
    x = noise(np.random.default_rng(0), (400, 400, 3), np.uint8)
    plan = Plan(x.shape, x.dtype, (200, 200), mode="cubic", window=np.s_[30:, 40:190], **HW)
    assert_array_equal(plan(Image.fromarray(x[plan.input_window])), plan(x))


@pytest.mark.parametrize("count", [3, 50])
def test_boxes_of_a_large_image_among_arrays(small_blocks, count):
    rng = np.random.default_rng(0)
    image, boxes = random_image(rng, "RGB", 290, 310), rng.integers(-9, 300, (count, 4))
    expected = [resize(np.asarray(image), 20, box=box, mode="cubic", **HW) for box in boxes]
    for images in ([image], [image, np.asarray(image), np.asarray(image)] * (count // 3) + [image] * (count % 3)):
        assert_array_equal(resize_many(images, 20, boxes=boxes, mode="cubic", **HW), expected)


@pytest.mark.parametrize("function", [resize, lambda x, *sizes, **options: resize_many([x, x], *sizes, **options)[1]])
def test_a_large_image_is_never_copied_whole(monkeypatch, function):
    image, heights, crop = Image.new("RGB", (4000, 3000), (1, 2, 3)), [], Image.Image.crop
    monkeypatch.setattr(Image.Image, "crop", lambda *given: heights.append((part := crop(*given)).height) or part)
    tracemalloc.start()
    try:
        result = function(image, (224, 224), mode="cubic", like=PILLOW, threads=1, **HW)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (result == (1, 2, 3)).all()
    assert peak < 4 << 20
    assert 0 < max(heights) <= 3000 / 4
