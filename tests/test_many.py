"""resize_many: every item has the bits of resize, whatever is around it."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from processes import python

from fastresize import resize, resize_many
from fastresize._hook import forced

PHOTO = np.random.default_rng(0).integers(256, size=(300, 400, 3), dtype=np.uint8)
HW = {"axes": (0, 1)}
LINEAR = HW | {"mode": "linear"}
NORMALISED = {"mean": [120, 110, 100], "std": [60, 50, 40]}
OPTIONS = [
    HW,
    LINEAR,
    LINEAR | NORMALISED | {"extrapolation_value": 114},
    HW | {"mode": "cubic", "antialias": True, "exclude_outside": True, "dtype": np.float16},
    HW | {"mode": "area", "window": np.s_[1:, :5, 1:], "std": [1, 2, 3]},
    HW | {"mode": "lanczos", "like": "pillow"},
]
LAYOUTS = [
    lambda x: x,
    lambda x: x[::-1, :, ::-1],
    lambda x: np.asfortranarray(x, np.float32),
    lambda x: x.astype(">i2"),
    lambda x: np.broadcast_to(x[:1], x.shape),
]


def assert_same(results, expected):
    assert len(results) == len(expected)
    for result, each in zip(results, expected, strict=True):
        assert_array_equal(result, each, strict=True)


def crops(count, seed=0):
    return [PHOTO[:height, :width] for height, width in np.random.default_rng(seed).integers(1, 200, (count, 2))]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("options", OPTIONS)
def test_mixed_shapes_dtypes_layouts_and_sizes(options, threads):
    images = [LAYOUTS[at % len(LAYOUTS)](crop) for at, crop in enumerate(crops(40))]
    sizes = np.random.default_rng(1).integers(70, size=(len(images), 2))
    expected = [resize(image, size, **options) for image, size in zip(images, sizes, strict=True)]
    results = resize_many(images, sizes, threads=threads, **options)
    assert_same(results, expected)
    assert [each.strides for each in results] == [each.strides for each in expected]


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
@pytest.mark.parametrize("options", OPTIONS)
def test_boxes_inside_outside_and_flipped(options, dtype):
    boxes = np.random.default_rng(2).uniform(-150, 500, (60, 4)).round(1).astype(dtype)
    expected = [resize(PHOTO, (20, 24), box=box, **options) for box in boxes]
    assert_same(resize_many([PHOTO], (20, 24), boxes=boxes, **options), expected)
    out = np.zeros_like(np.stack(expected).transpose(0, 3, 1, 2), order="C").transpose(0, 2, 3, 1)
    assert resize_many([PHOTO], (20, 24), boxes=boxes, out=out, **options) is out
    assert_same(out, expected)


@pytest.mark.parametrize(
    "options",
    [
        {"scales": (0.6, 1.7), "like": "torch"},
        {"sizes": 31, "keep_aspect_ratio_policy": "not_smaller", "like": "opencv"},
        {"sizes": [9, 8], "roi": [-0.3, 0, 1, 1.2], "coordinate_transformation_mode": "tf_crop_and_resize"},
        {"sizes": np.array([9, 8]), "box": (0.5, -2, 7, 9)},
    ],
)
def test_options_for_all_the_items(options):
    images = crops(9)
    assert_same(resize_many(images, **LINEAR, **options), [resize(image, **LINEAR, **options) for image in images])


def test_rows_of_any_kind():
    sizes = [(4, 5), [6], np.array([7.0, 3.0]), (np.int8(2), 9), (4, 5)]
    boxes = [(0, 0, 9, 9), (Fraction(1, 3), 0, 7, 9), (np.float32(0.1), 0.1, 5, 6), np.float16([0.1, 0, 8, 8]), None]
    expected = [resize(PHOTO, size, box=box, **LINEAR) for size, box in zip(sizes, boxes, strict=True)]
    assert_same(resize_many([PHOTO], sizes, boxes=boxes, **LINEAR), expected)


@pytest.mark.parametrize("count", [1, 3])
def test_few_large_items_are_shared_out(count):
    images = [np.tile(PHOTO, (2 + at // 2, 3, 1)) for at in range(count)]
    options = HW | {"sizes": (777, 555), "mode": "cubic", "antialias": True}
    assert_same(resize_many(images, threads=2, **options), [resize(image, threads=1, **options) for image in images])


def test_items_with_large_tables_among_others():
    signal = np.random.default_rng(0).random(300_000, np.float32)
    images, sizes = [signal[:9], signal, signal, signal[:9]], [[20], [400_000], [400_000], [20]]
    expected = [resize(image, size, mode="cubic") for image, size in zip(images, sizes, strict=True)]
    assert_same(resize_many(images, sizes, mode="cubic"), expected)


def test_neighbours_of_one_layout_keep_their_own_data():
    images = PHOTO.reshape(30, 10, 400, 3)
    options = LINEAR | {"sizes": (7, 50), "box": (-1, 0, 10, 300), "extrapolation_value": 9}
    assert_same(resize_many(images, **options), [resize(image, **options) for image in images])


def test_items_that_numpy_copies():
    images = [np.array(["a", None, 3], object), np.array(["ab", "c"]), np.array([True, False]), np.zeros(2, "M8[s]")]
    assert_same(resize_many(images, 5, box=(-1, 3)), [resize(image, 5, box=(-1, 3)) for image in images])


def test_tensors():
    torch = pytest.importorskip("torch")
    images = [torch.from_numpy(PHOTO), PHOTO, torch.from_numpy(PHOTO).bfloat16()]
    boxes, out = torch.tensor([[0.1, 0, 50, 60.7]] * 3), torch.zeros(3, 8, 8, 3)
    results = resize_many(images, 8, boxes=boxes, **LINEAR)
    assert [result.dtype for result in results] == [torch.uint8, np.uint8, torch.bfloat16]
    assert torch.equal(results[2], resize(images[2], 8, box=boxes[2], **LINEAR))
    for given in (out, list(out)):
        version = out._version
        assert resize_many(images, 8, boxes=boxes, out=given, **LINEAR) is given
        assert out._version > version
        assert_array_equal(out[1], resize(PHOTO, 8, box=boxes[1], dtype="f4", **LINEAR))


def test_a_palette_image_among_others():
    pil = pytest.importorskip("PIL.Image")
    images = [pil.fromarray(PHOTO).convert(mode) for mode in "LPL"]
    options = {"sizes": [(30, 40), (50, 20), (7, 9)], "mode": "linear", "like": "pillow"}
    pairs = zip(images, options["sizes"], strict=True)
    assert_same(resize_many(images, **options), [resize(image, **options | {"sizes": size}) for image, size in pairs])


def test_alpha_is_implied_for_each_image_alone():
    pil = pytest.importorskip("PIL.Image")
    pixels = PHOTO.reshape(300, 300, 4)
    images = [pil.fromarray(pixels), pixels, pil.fromarray(PHOTO), pil.fromarray(pixels)]
    results = resize_many(images, 40, **LINEAR)
    assert_same(results, [resize(image, 40, **LINEAR) for image in images])
    assert_same(resize_many([pixels], 40, alpha_axis=2, **LINEAR), results[:1])
    assert not np.array_equal(results[0], results[1])


def test_no_items():
    assert resize_many([], 8, **HW) == resize_many([PHOTO], 8, boxes=np.zeros((0, 4)), **HW) == []
    with pytest.raises(ValueError, match="mode"):
        resize_many([], 8, mode="bilinear", **HW)


def test_outs_that_overlap_each_other_are_written_in_order():
    images, canvas, expected = crops(30), np.zeros((200, 200, 3), np.uint8), np.zeros((200, 200, 3), np.uint8)
    options = LINEAR | {"sizes": 100, "box": (-5, 0, 90, 90)}
    for at, image in enumerate(images):
        resize(image, out=expected[at : at + 100, at : at + 100], **options)
    resize_many(images, out=[canvas[at : at + 100, at : at + 100] for at in range(30)], **options)
    assert_array_equal(canvas, expected)


@pytest.mark.parametrize("container", [list, np.asarray])
def test_an_out_that_is_another_items_input(container):
    images = PHOTO.reshape(6, 50, 400, 3).copy()
    expected = [resize(image, (50, 400), box=(0, 0, 9, 9), **LINEAR) for image in images]
    resize_many(images, (50, 400), box=(0, 0, 9, 9), out=container(images[::-1]), **LINEAR)
    assert_same(images[::-1], expected)


@pytest.mark.parametrize("count", [3, 5000])
@pytest.mark.parametrize(
    ("name", "bad", "error", "message"),
    [
        ("images", PHOTO[..., 0], ValueError, "2 axes"),
        ("images", np.zeros((2, 2, 3), "U1"), TypeError, "interpolated"),
        ("sizes", (2, -1), ValueError, "negative"),
        ("sizes", (2, 2.5), TypeError, "sizes"),
        ("sizes", (2, 2, 2), ValueError, "sizes has 3"),
        ("boxes", (0, 0, np.nan, 1), ValueError, "finite"),
        ("boxes", (0, 1), ValueError, "box has 2"),
        ("out", np.zeros((2, 3, 3), np.uint8), ValueError, "out has shape"),
        ("out", np.broadcast_to(np.uint8(0), (2, 2, 3)), ValueError, "read-only"),
        ("out", None, TypeError, "out must be"),
    ],
)
def test_a_bad_item_raises_with_its_index_before_any_is_written(count, name, bad, error, message):
    out = np.zeros((count, 2, 2, 3), np.uint8)
    rows = {"images": [PHOTO] * count, "sizes": [(2, 2)] * count, "boxes": [(0, 0, 9, 9)] * count, "out": list(out)}
    rows[name][-1] = bad
    with pytest.raises(error, match=f"item {count - 1}: .*{message}"):
        resize_many(**rows, **LINEAR)
    assert not out.any()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"images": iter([PHOTO])}, TypeError, "images must be a sequence"),
        ({"images": PHOTO, "boxes": np.ones((2, 4))}, ValueError, r"images has 300 but boxes has 2.*\[image\]"),
        ({"sizes": [(2, 2)]}, ValueError, "sizes has 1"),
        ({"out": np.zeros((3, 2, 2, 3))}, ValueError, "out has 3 items"),
        ({"out": np.lib.stride_tricks.as_strided(np.zeros(12), (2, 2, 2, 3), (0, 48, 24, 8))}, ValueError, "share"),
        ({"boxes": np.ones((2, 4)), "box": (0, 0, 1, 1)}, ValueError, "box conflicts with boxes"),
        ({"interpolation": 1}, TypeError, "no option 'interpolation'"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        resize_many(**{"images": [PHOTO, PHOTO], "sizes": (2, 2)} | HW | arguments)


def test_memory_does_not_grow_with_the_items():
    peaks = []
    for count in (5000, 40_000):
        starts = np.random.default_rng(0).integers(250, size=(count, 2))
        boxes, out = np.hstack([starts, starts + 8]), np.zeros((count, 2, 2, 3), np.uint8)
        tracemalloc.start()
        resize_many([PHOTO], 2, boxes=boxes, out=out, **HW)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert_array_equal(out[:, 0, 0], PHOTO[tuple(starts.T + 1)])
    assert peaks[1] < 1.1 * peaks[0]


def test_results_of_later_rounds():
    results = resize_many([np.arange(9000)], 1, boxes=[(at, at + 1) for at in range(9000)])
    assert_array_equal(np.concatenate(results), np.arange(9000))


def test_the_hook_lists_a_job_for_each_item():
    with forced() as jobs:
        resize_many(crops(5), 8, **LINEAR)
    assert len(jobs) == 5


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c(threads):
    code = f"""
        import signal, numpy as np, fastresize
        x = np.broadcast_to(np.ones((500, 500), np.float32), (10**6, 500, 500))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            fastresize.resize_many([x] * 50, 1, axes=(1, 2), mode="linear", antialias=True, threads={threads})
        except KeyboardInterrupt:
            print(fastresize.resize_many([np.arange(2)], 4)[0])
    """
    assert python(code) == "[0 0 1 1]"
