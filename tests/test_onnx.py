import importlib
import re

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import TensorProto, helper, numpy_helper
from onnx.backend.test.case import node as node_cases
from onnx.reference import ReferenceEvaluator
from packaging.version import Version

from fastresize.onnx import Resize, Upsample, evaluator, run_node

for operator in ("resize", "upsample"):
    importlib.import_module(f"onnx.backend.test.case.node.{operator}")
CONFORMANCE = [case for case in node_cases._NodeTestCases if case.name.startswith(("test_resize", "test_upsample"))]

X = np.array([[1, 2], [3, 4]], np.float32)
TWICE = np.array([2, 2], np.float32)
ASYMMETRIC = [[1, 1.5, 2, 2], [2, 2.5, 3, 3], [3, 3.5, 4, 4], [3, 3.5, 4, 4]]
EMPTY = np.zeros(0, np.float32)


def tensor(name):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, None)


def reference_to(name, kind):
    return onnx.AttributeProto(name=name, ref_attr_name=name, type=kind)


def model_of(nodes, inputs, opsets, initializers=(), **fields):
    graph = helper.make_graph(nodes, "graph", [tensor(name) for name in inputs], [tensor("y")], initializers)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid(*each) for each in opsets], **fields)


def test_onnx_generated_its_cases():
    assert len(CONFORMANCE) >= 40


@pytest.mark.parametrize("case", CONFORMANCE, ids=lambda case: case.name)
def test_conformance(case):
    if Version(onnx.__version__) < Version("1.24") and re.search("downsample_scales_.*_align_corners", case.name):
        pytest.skip("onnx corrected this case's expected values in 1.24")
    ((inputs, (expected,)),) = case.data_sets
    (result,) = evaluator(case.model).run(
        None, dict(zip((i.name for i in case.model.graph.input), inputs, strict=True))
    )
    assert result.dtype == expected.dtype
    assert_allclose(result, expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize(
    ("names", "inputs"),
    [
        (["x", "", "", "sizes"], [X, None, None, [4, 4]]),
        (["x", "", "", "sizes"], [X, np.array([4, 4])]),
        (["x", "", "", "sizes"], {"x": X, "sizes": [4, 4]}),
        (["x", "roi", "scales", "sizes"], [X, EMPTY, EMPTY, [4, 4]]),
        (["x", "roi", "scales", "sizes"], [X, EMPTY, TWICE]),
        (["x", "", "scales"], [X, None, TWICE]),
    ],
)
@pytest.mark.parametrize("opset", [None, 11, 13, 18, 19])
def test_optional_inputs(names, inputs, opset):
    assert_array_equal(run_node(helper.make_node("Resize", names, ["y"]), inputs, opset), X.repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize(
    ("node", "inputs", "opset"),
    [
        (helper.make_node("Upsample", ["x"], ["y"], mode="linear", scales=[2.0, 2.0]), [X], 7),
        (helper.make_node("Upsample", ["x", "scales"], ["y"], mode="linear"), [X, TWICE], 9),
        (helper.make_node("Resize", ["x", "scales"], ["y"], mode="linear"), [X, TWICE], 10),
    ],
)
def test_old_versions_are_asymmetric(node, inputs, opset):
    assert_array_equal(run_node(node, inputs, opset), ASYMMETRIC)
    assert_array_equal(run_node(node, inputs), ASYMMETRIC)
    stock = ReferenceEvaluator(model_of([node], node.input, [("", opset)]), new_ops=[Resize, Upsample])
    assert_array_equal(stock.run(None, dict(zip(node.input, inputs, strict=True)))[0], ASYMMETRIC)


def test_resize_10_takes_ceil_where_it_shrinks_and_floor_where_it_grows():
    x = np.arange(10).reshape(5, 2)
    result = run_node(helper.make_node("Resize", ["x", "scales"], ["y"]), [x, [0.6, 1.5]], 10)
    assert_array_equal(result, x[np.ix_([0, 2, 4], [0, 0, 1])])


@pytest.mark.parametrize("opsets", [[("", 7), ("", 10)], [("", 10), ("", 7)], [("ai.onnx", 10)]])
def test_old_file(opsets, tmp_path):
    node = helper.make_node("Resize", ["x", "scales"], ["y"], mode="linear")
    path = str(tmp_path / "old.onnx")
    onnx.save(model_of([node], ["x", "scales"], opsets, [numpy_helper.from_array(TWICE, "scales")], ir_version=3), path)
    assert_array_equal(evaluator(path).run(None, {"x": X})[0], ASYMMETRIC)


def test_the_ops_reach_branches_and_functions():
    node = helper.make_node("Resize", ["x", "scales"], ["z"])
    node.attribute.append(reference_to("mode", onnx.AttributeProto.STRING))
    function = helper.make_function(
        "local", "Grow", ["x", "scales"], ["z"], [node], [helper.make_opsetid("", 10)], ["mode"]
    )
    call = helper.make_node("Grow", ["x", "scales"], ["z"], domain="local", mode="linear")
    direct = helper.make_node("Resize", ["x", "scales"], ["z"], mode="linear")
    then, otherwise = (helper.make_graph([each], "branch", [], [tensor("z")]) for each in (call, direct))
    choice = helper.make_node("If", ["flag"], ["y"], then_branch=then, else_branch=otherwise)
    model = model_of([choice], ["x", "scales", "flag"], [("", 10), ("local", 1)], functions=[function])
    for flag in (True, False):
        assert_array_equal(evaluator(model).run(None, {"x": X, "scales": TWICE, "flag": np.array(flag)})[0], ASYMMETRIC)


@pytest.mark.parametrize(
    ("operator", "names", "attributes", "opset", "words"),
    [
        ("Resize", ["x", "", "s"], {"mode": "lanczos"}, 19, "mode 'lanczos'"),
        ("Resize", ["x", "", "s"], {"mode": "area"}, 19, "mode 'area'"),
        ("Resize", ["x", "", "s"], {"like": "pillow"}, 19, "no attribute like"),
        ("Resize", ["x", "", "s"], {"antialias": 1}, 13, "no attribute antialias"),
        ("Resize", ["x", "", "s"], {"coordinate_transformation_mode": "half_pixel_symmetric"}, 18, "opset 19"),
        ("Resize", ["x", "", "s"], {"axes": [0]}, 18, "scales has 2 values"),
        ("Resize", ["x", "", "s"], {}, 10, "3 inputs"),
        ("Resize", ["x", "s"], {"mode": "cubic"}, 10, "mode 'cubic'"),
        ("Resize", ["x", "s"], {}, 9, "too old"),
        ("Resize", ["x"], {}, 13, "sizes and scales"),
        ("Upsample", ["x", "s"], {}, 9, "at least 1"),
        ("Add", ["x", "s"], {}, 13, "not ONNX's Resize"),
    ],
)
def test_an_invalid_node_is_named(operator, names, attributes, opset, words):
    with pytest.raises(ValueError, match=f"'neck/up'.*{words}"):
        run_node(helper.make_node(operator, names, ["y"], "neck/up", **attributes), {"x": X, "s": TWICE / 4}, opset)


@pytest.mark.parametrize(
    ("mode", "roi", "junk"),
    [
        ("linear", [np.nan] * 4, {}),
        ("linear", [0, 0, 0.5, 0.5], {}),
        ("nearest", [[7]], {}),
        ("linear", [], {"nearest_mode": ""}),
        ("cubic", [], {"nearest_mode": b"\xff"}),
        ("linear", [], {"cubic_coeff_a": np.nan, "keep_aspect_ratio_policy": ""}),
        ("nearest", [], {"extrapolation_value": np.nan, "exclude_outside": 2}),
    ],
)
def test_junk_that_the_node_does_not_use_is_ignored(mode, roi, junk):
    x, names = X.astype(np.uint8) * 50, ["x", "roi", "scales"]
    expected = run_node(helper.make_node("Resize", names, ["y"], mode=mode), [x, None, TWICE])
    node = helper.make_node("Resize", names, ["y"], mode=mode, **junk)
    assert_array_equal(run_node(node, [x, np.float32(roi), TWICE]), expected)


def test_a_crop_uses_its_extrapolation_value_only_outside():
    crop = {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": np.nan}
    node, x = helper.make_node("Resize", ["x", "roi", "", "sizes"], ["y"], **crop), np.uint8([1, 2, 3])
    assert_array_equal(run_node(node, [x, [0.5, 1], [2]]), [2, 3])
    with pytest.raises(ValueError, match="extrapolation_value is NaN"):
        run_node(node, [x, [0.5, 2], [2]])


def function_of(name, node, default):
    """A function that hands its attribute `mode` on to its one node."""
    node.attribute.append(reference_to("mode", onnx.AttributeProto.STRING))
    opsets = [helper.make_opsetid("", 10), helper.make_opsetid("local", 1)]
    declared = {"attribute_protos": [helper.make_attribute("mode", default)]} if default else {"attributes": ["mode"]}
    return helper.make_function("local", name, node.input, node.output, [node], opsets, **declared)


@pytest.mark.parametrize(
    ("given", "outer_default", "inner_default", "linear"),
    [
        (None, None, None, False),
        (None, None, "linear", True),
        (None, "linear", "nearest", True),
        ("nearest", "linear", "linear", False),
        ("linear", None, None, True),
    ],
)
def test_a_function_attribute_may_be_left_to_its_default(given, outer_default, inner_default, linear):
    names = ["x", "scales"], ["y"]
    inner = function_of("Inner", helper.make_node("Resize", *names), inner_default)
    outer = function_of("Outer", helper.make_node("Inner", *names, domain="local"), outer_default)
    call = helper.make_node("Outer", *names, domain="local", mode=given)
    model = model_of([call], names[0], [("", 10), ("local", 1)], functions=[inner, outer])
    (result,) = evaluator(model).run(None, {"x": X, "scales": TWICE})
    assert_array_equal(result, ASYMMETRIC if linear else X.repeat(2, 0).repeat(2, 1))


def test_function_defaults_reach_other_operators():
    constant = helper.make_node("Constant", [], ["scales"])
    grow = helper.make_node("Resize", ["x", "", "scales"], ["y"])
    constant.attribute.append(reference_to("value", onnx.AttributeProto.TENSOR))
    default = helper.make_attribute("value", numpy_helper.from_array(TWICE))
    opsets = [helper.make_opsetid("", 19)]
    function = helper.make_function("local", "Grow", ["x"], ["y"], [constant, grow], opsets, attribute_protos=[default])
    call = helper.make_node("Grow", ["x"], ["y"], domain="local")
    model = model_of([call], ["x"], [("", 19), ("local", 1)], functions=[function])
    assert_array_equal(evaluator(model).run(None, {"x": X})[0], X.repeat(2, 0).repeat(2, 1))


def test_a_bfloat16_initializer():
    x = helper.make_tensor("x", TensorProto.BFLOAT16, X.shape, X.ravel().tolist())
    node = helper.make_node(
        "Resize", ["x", "", "scales"], ["z"], mode="linear", coordinate_transformation_mode="asymmetric"
    )
    cast = helper.make_node("Cast", ["z"], ["y"], to=TensorProto.FLOAT)
    model = model_of([node, cast], ["scales"], [("", 19)], [x])
    assert_array_equal(evaluator(model).run(None, {"scales": TWICE})[0], ASYMMETRIC)
