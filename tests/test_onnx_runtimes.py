"""Random nodes against onnxruntime and onnx.reference. A difference passes only under a name in docs/semantics.md."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import oracle
import pytest
from cases import TRANSFORMATIONS, pick
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from packaging.version import Version

from fastresize.onnx import evaluator

ONNX = Version(onnx.__version__)
SEEDS = range(400)
DOCS = (Path(__file__).parents[1] / "docs" / "semantics.md").read_text(encoding="utf-8")


class Node:
    def __init__(self, seed):
        rng = np.random.default_rng([9, seed])
        self.x = rng.uniform(0, 100, (1, 2, *rng.integers(2, 10, 2))).astype(pick(rng, ["float32"] * 3 + ["uint8"]))
        # onnxruntime has no plain 8-bit cubic, and its antialiased one clips between passes.
        self.mode = pick(rng, ["nearest", "linear", "cubic"][: 2 if self.x.dtype == np.uint8 else 3])
        self.transformation = pick(rng, [name for name in TRANSFORMATIONS if name != "tf_half_pixel_for_nn"])
        self.attributes = {"mode": self.mode, "coordinate_transformation_mode": self.transformation, "axes": [2, 3]}
        if self.mode == "nearest":
            self.attributes["nearest_mode"] = pick(rng, list(oracle.ROUNDING))
        else:
            self.attributes["antialias"] = int(rng.random() < 0.3)
            self.attributes["exclude_outside"] = int(self.mode == "cubic" and rng.random() < 0.5)
        self.inputs = {"roi": None, "scales": None, "sizes": None}
        if rng.random() < 0.5:
            self.inputs["scales"] = (rng.integers(6, 25, 2) / 10).astype(np.float32)
        else:
            self.inputs["sizes"] = rng.integers(1, 14, 2)
        if self.transformation == "tf_crop_and_resize":
            self.inputs["roi"] = (np.concatenate([rng.integers(-1, 5, 2), rng.integers(6, 12, 2)]) / 10).astype(
                np.float32
            )
        element = helper.np_dtype_to_tensor_dtype(self.x.dtype)
        names = [name if value is not None else "" for name, value in self.inputs.items()]
        graph = helper.make_graph(
            [helper.make_node("Resize", ["x", *names], ["y"], **self.attributes)],
            "graph",
            [helper.make_tensor_value_info("x", element, self.x.shape)],
            [helper.make_tensor_value_info("y", element, None)],
            [numpy_helper.from_array(self.inputs[name], name) for name in names if name],
        )
        self.model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
        (self.ours,) = evaluator(self.model).run(None, {"x": self.x})
        self.sizes, self.scales = oracle.sizes_and_scales(
            self.x.shape[2:], self.inputs["sizes"], self.inputs["scales"], "stretch"
        )

    def on_a_tie(self):
        """Outputs whose position is exactly where the choice of sample, or of extrapolation, flips."""
        roi = [0, 0, 1, 1] if self.inputs["roi"] is None else self.inputs["roi"]
        ties = []
        for at, (n, m) in enumerate(zip(self.x.shape[2:], self.sizes, strict=True)):
            ends = oracle.meant(roi[at]), oracle.meant(roi[at + 2])
            positions = [oracle.position(self.transformation, i, n, m, self.scales[at], *ends) for i in range(m)]
            flip = Fraction(self.attributes.get("nearest_mode", "").startswith("round"), 2)
            edges = (0, n - 1) if self.inputs["roi"] is not None else ()
            ties.append(np.array([x in edges or (self.mode == "nearest" and x % 1 == flip) for x in positions]))
        return ties[0][:, None] | ties[1]

    def changes_an_axis_but_not_its_length(self):
        axes = zip(self.x.shape[2:], self.sizes, self.scales, strict=True)
        return any(n == m and (scale != 1 or self.inputs["roi"] is not None) for n, m, scale in axes)

    def differs_from(self, theirs):
        tolerance = 1 if self.x.dtype == np.uint8 and self.mode != "nearest" else 1e-3
        return (np.abs(self.ours.astype(np.float64) - theirs) > tolerance).any(axis=(0, 1))


def excuse(name):
    assert f"`{name}`" in DOCS


@pytest.mark.skipif(Version("1.22") > ONNX, reason="its shape inference gives other sizes for some scales")
@pytest.mark.parametrize("seed", SEEDS)
def test_the_shape_is_the_inferred_one(seed):
    node = Node(seed)
    inferred = onnx.shape_inference.infer_shapes(node.model, strict_mode=True).graph.output[0]
    assert node.ours.shape == tuple(dim.dim_value for dim in inferred.type.tensor_type.shape.dim)


@pytest.mark.skipif(Version("1.24") > ONNX, reason="its reference misplaces align_corners and crops under scales")
@pytest.mark.parametrize("seed", SEEDS)
def test_against_the_reference(seed):
    node = Node(seed)
    (theirs,) = ReferenceEvaluator(node.model).run(None, {"x": node.x})
    assert theirs.shape == node.ours.shape
    if (differences := node.differs_from(theirs)).any():
        assert not (differences & ~node.on_a_tie()).any()
        excuse("tie")


@pytest.mark.parametrize("seed", SEEDS)
def test_against_onnxruntime(seed):
    node = Node(seed)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(node.model.SerializeToString(), options)
    (theirs,) = session.run(None, {"x": node.x})
    if theirs.shape != node.ours.shape:
        assert theirs.shape[2:] == tuple(np.floor(np.float32(node.x.shape[2:]) * node.inputs["scales"]))
        excuse("float32 size")
    elif node.changes_an_axis_but_not_its_length():
        excuse("same length")
    elif (differences := node.differs_from(theirs)).any():
        assert not (differences & ~node.on_a_tie()).any()
        excuse("tie")
