"""Plans pickled by release 0.1.0. The file is never regenerated: it stands for those that users have kept."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy.testing import assert_array_equal

from fastresize import resize

IMAGE = np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8)
HW = {"sizes": (8, 9), "axes": (0, 1)}
CROP = {"coordinate_transformation_mode": "tf_crop_and_resize", "roi": [0.25, 0, 1.5, 1], "extrapolation_value": 7}
# The input's dtype, and the call that each plan is equal to.
MEANINGS = {
    "plain": (np.uint8, HW | {"mode": "cubic", "antialias": True}),
    "dtype as the input's": (np.float32, HW),
    "float32 scales": (np.uint8, {"scales": np.float32([0.7, 0.7, 1])}),
    "crop": (np.float64, HW | CROP | {"mode": "linear"}),
    "ignored roi": (np.uint8, HW | {"mode": "linear"}),
    "pillow without mode": (np.uint8, HW | {"like": "pillow", "mode": "nearest"}),
    "opencv without mode": (np.uint8, HW | {"like": "opencv", "mode": "nearest"}),
    "mean without dtype": (np.uint8, HW | {"mean": [1, 2, 3], "std": 255, "dtype": np.float32}),
    "window": (np.uint8, HW | {"mode": "lanczos", "window": np.s_[2:5, ..., 1:]}),
    "bfloat16": (bfloat16, HW | {"mode": "linear"}),
    "torch.bfloat16 result": (np.uint8, HW | {"mode": "linear", "dtype": bfloat16}),
}


@pytest.mark.parametrize("name", MEANINGS)
def test_a_stored_plan_loads_and_runs(name):
    plan = pickle.loads((Path(__file__).parent / "data" / "plans-0.1.0.pickle").read_bytes())[name]
    dtype, options = MEANINGS[name]
    x = IMAGE.astype(dtype)
    expected = resize(x, **options)
    assert plan.output_shape == expected.shape
    for each in (plan, pickle.loads(pickle.dumps(plan))):
        assert_array_equal(each(x), expected, strict=True)
