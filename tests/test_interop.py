import array
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from fastresize import Plan, resize

OPTIONS = {"sizes": (13, 29), "axes": (2, 3), "mode": "cubic"}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_a_pil_image_comes_in_as_an_array(photo):
    assert_array_equal(resize(Image.fromarray(photo), (9, 9, 3)), resize(photo, (9, 9, 3)))


@pytest.mark.parametrize("x", [b"\1\2", bytearray([1, 2]), array.array("h", [1, 2]), memoryview(b"\1\2"), [1, 2]])
def test_buffers_and_lists(x):
    assert_array_equal(resize(x, 4), [1, 1, 2, 2])


class Exporter:
    def __init__(self, values, device):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, lambda: (device, 0)


def test_dlpack():
    assert_array_equal(resize(Exporter(np.array([1, 2]), device=1), 4), [1, 1, 2, 2])
    with pytest.raises(ValueError, match="another device"):
        resize(Exporter(np.array([1, 2]), device=2), 4)


@pytest.mark.parametrize("name", ["uint8", "float16", "bfloat16", "float32"])
@pytest.mark.parametrize("layout", ["contiguous_format", "channels_last"])
def test_a_tensor_gives_a_tensor(torch, name, layout):
    layout = getattr(torch, layout)
    x = torch.arange(2 * 5 * 7 * 9).remainder(200).reshape(2, 5, 7, 9).to(getattr(torch, name), memory_format=layout)
    expected = resize(x.float().numpy().astype(name), **OPTIONS).astype(np.float32)
    for result in (resize(x, **OPTIONS), Plan(x.shape, x.dtype, **OPTIONS)(x)):
        assert result.dtype == x.dtype
        assert result.is_contiguous(memory_format=layout)
        assert_array_equal(result.float(), expected)


def test_tensors_as_out_and_dtype(torch):
    x = np.random.default_rng(0).random((1, 2, 7, 9), np.float32)
    expected = resize(x, dtype=ml_dtypes.bfloat16, **OPTIONS).astype(np.float32)
    out = torch.empty(expected.shape, dtype=torch.bfloat16)
    assert resize(x, out=out, **OPTIONS) is out
    assert_array_equal(out.float(), expected)
    assert torch.equal(resize(torch.from_numpy(x), dtype=torch.bfloat16, **OPTIONS), out)


def test_a_bfloat16_tensor_extrapolates(torch):
    crop = {"roi": [0, 2], "coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 0.1}
    assert torch.equal(resize(torch.ones(3).bfloat16(), 2, **crop), torch.tensor([1, 0.1]).bfloat16())


def test_a_tensor_is_not_copied(torch):
    x = torch.zeros(1, 8, 512, 512, dtype=torch.bfloat16)
    tracemalloc.start()
    resize(x, threads=1, **OPTIONS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes // 4


def test_tensors_that_cannot_be_used(torch):
    with pytest.raises(ValueError, match=r"x\.detach\(\)"):
        resize(torch.ones(3, requires_grad=True), 4)
    with pytest.raises(ValueError, match=r"x\.cpu\(\)"):
        resize(torch.ones(3, device="meta"), 4)
