"""Runs the Resize and Upsample nodes of ONNX models. Needs the extra `fastresize[onnx]`."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

from . import resize

__all__ = ["Resize", "Upsample", "evaluator", "run_node"]

_DEFAULT_DOMAINS = ("", "ai.onnx")
_FIRST_OPSET = {"Resize": 10, "Upsample": 7}


def _in_use(arguments: dict[str, Any]) -> dict[str, Any]:
    """Without those that cannot affect the result, where exporters leave junk that runtimes never read."""
    crops = arguments.get("coordinate_transformation_mode") == "tf_crop_and_resize"
    used = {
        "roi": crops,
        "extrapolation_value": crops and not all(0 <= end <= 1 for end in np.ravel(arguments.get("roi", ()))),
        "nearest_mode": arguments["mode"] == "nearest",
        "exclude_outside": arguments["mode"] != "nearest",
        "cubic_coeff_a": arguments["mode"] == "cubic",
        "keep_aspect_ratio_policy": "scales" not in arguments or not arguments["scales"].size,
    }
    return {name: value for name, value in arguments.items() if used.get(name, True)}


class _Operator:
    """One version of Resize or Upsample, with a node's attributes."""

    def __init__(self, node: onnx.NodeProto, opset: int | None, attributes: dict[str, Any]) -> None:
        self._label = f"{node.op_type} node {node.name or ', '.join(node.output)!r}"
        if node.op_type not in _FIRST_OPSET or node.domain not in _DEFAULT_DOMAINS:
            raise ValueError(f"{self._label} is not ONNX's Resize or Upsample; run it with fastresize.onnx.evaluator")
        self._upsamples = node.op_type == "Upsample"
        if opset is None:
            old_form = "scales" in attributes if self._upsamples else len(node.input) == 2
            opset = _FIRST_OPSET[node.op_type] if old_form else onnx.defs.onnx_opset_version()
        self._label += f" at opset {opset}"
        if opset < _FIRST_OPSET[node.op_type]:
            raise ValueError(f"{self._label} is too old; pass an opset of {_FIRST_OPSET[node.op_type]} or later")
        schema = onnx.defs.get_schema(node.op_type, min(opset, 9) if self._upsamples else opset)
        self._slots = [each.name for each in schema.inputs]
        self._asymmetric = schema.since_version <= 10
        self._attributes: dict[str, Any] = {
            name: v.decode(errors="replace") if isinstance(v, bytes) else v for name, v in attributes.items()
        }
        self._inputs = list(node.input)
        if len(self._inputs) > len(self._slots):
            raise ValueError(f"{self._label} has {len(self._inputs)} inputs, but takes only {', '.join(self._slots)}")
        if unknown := attributes.keys() - schema.attributes.keys():
            raise ValueError(f"{self._label} has no attribute {min(unknown)}; it has {', '.join(schema.attributes)}")
        modes = ("nearest", "linear") if self._asymmetric else ("nearest", "linear", "cubic")
        if self._attributes.setdefault("mode", "nearest") not in modes:
            raise ValueError(f"{self._label} has mode {self._attributes['mode']!r}; use one of {', '.join(modes)}")
        if self._attributes.get("coordinate_transformation_mode") == "half_pixel_symmetric" and opset < 19:
            raise ValueError(f"{self._label} uses half_pixel_symmetric, which needs opset 19")

    def __call__(self, inputs: Sequence[Any] | Mapping[str, Any]) -> NDArray[Any]:
        try:
            arguments = self._attributes | self._by_slot(inputs)
            x = arguments.pop("X", None)
            if x is None:
                raise ValueError("its first input, X, is missing")
            if "scales" in arguments:
                arguments["scales"] = np.asarray(arguments["scales"], np.float32)
            result: NDArray[Any] = (
                self._before_opset_11(x, **arguments) if self._asymmetric else resize(x, **_in_use(arguments))
            )
        except (TypeError, ValueError) as error:
            raise (TypeError if isinstance(error, TypeError) else ValueError)(f"{self._label}: {error}") from error
        return result

    def _by_slot(self, inputs: Sequence[Any] | Mapping[str, Any]) -> dict[str, Any]:
        named = [(slot, name) for slot, name in zip(self._slots, self._inputs, strict=False) if name]
        if isinstance(inputs, Mapping):
            return {slot: inputs[name] for slot, name in named if inputs.get(name) is not None}
        if isinstance(inputs, np.ndarray) or len(inputs) > len(self._slots):
            raise TypeError(f"inputs must be a list with a value for each of {self._inputs}, or a dict by name")
        skips_unnamed = len(inputs) == len(named) and not any(value is None for value in inputs)
        slots = [slot for slot, _ in named] if skips_unnamed else self._slots
        return {slot: value for slot, value in zip(slots, inputs, strict=False) if value is not None}

    def _before_opset_11(self, x: Any, mode: str, scales: "NDArray[np.float32] | None" = None) -> Any:
        if scales is None:
            raise ValueError("scales is missing")
        shrinks = scales < 1
        if self._upsamples and shrinks.any():
            raise ValueError(f"scales must be at least 1, not {scales}; use Resize to shrink")
        options: dict[str, Any] = {"mode": mode, "coordinate_transformation_mode": "asymmetric"}
        if mode == "nearest" and shrinks.any():  # ceil on the axes that shrink, floor on those that grow
            x = resize(x, scales=np.minimum(scales, 1), nearest_mode="ceil", **options)
            scales = np.maximum(scales, 1)
            if (scales == 1).all():
                return x
        return resize(x, scales=scales, nearest_mode="floor", **options)


@lru_cache(maxsize=1024)
def _operator_for(serialized: bytes, opset: int | None) -> _Operator:
    node = onnx.NodeProto.FromString(serialized)
    return _Operator(node, opset, {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute})


def run_node(node: onnx.NodeProto, inputs: Sequence[Any] | Mapping[str, Any], opset: int | None = None) -> NDArray[Any]:
    """Run a Resize or Upsample node and return its one output.

    Args:
        node: Resize of opset 10 or later, or Upsample of opset 7 or later.
        inputs: A list in the order of `node.input`, or a dict by name. An optional input may be left out,
            None or empty.
        opset: The model's version of the default domain. By default the newest that the node's form allows.
    """
    if not isinstance(node, onnx.NodeProto):
        raise TypeError(f"node must be an onnx.NodeProto, such as model.graph.node[0], not {type(node).__name__}")
    return _operator_for(node.SerializeToString(), opset)(inputs)


class _Op(OpRun):
    op_domain = ""
    op_schema = None  # the evaluator would supply the newest opset's defaults, whatever the model's

    def _run(self, *inputs: Any, **attributes: Any) -> tuple[NDArray[Any]]:
        opset = self.run_params["opsets"][self.onnx_node.domain]
        if self.has_linked_attribute:  # a function's caller supplies the values
            return (_Operator(self.onnx_node, opset, {k: v for k, v in attributes.items() if v is not None})(inputs),)
        return (run_node(self.onnx_node, inputs, opset),)


class Resize(_Op):
    """Resize, for `ReferenceEvaluator(model, new_ops=[Resize, Upsample])`."""


class Upsample(_Op):
    """Upsample, for `ReferenceEvaluator(model, new_ops=[Resize, Upsample])`."""


def _evaluated(attribute: onnx.AttributeProto) -> Any:
    """An attribute's value, in the form that the evaluator's ops take."""

    def convert(value: Any) -> Any:
        if isinstance(value, onnx.TensorProto):
            return onnx.numpy_helper.to_array(value)
        if isinstance(value, bytes):
            return value.decode()
        return np.float32(value) if isinstance(value, float) else value

    value = onnx.helper.get_attribute_value(attribute)
    return list(map(convert, value)) if isinstance(value, list) else convert(value)


class _Evaluator(ReferenceEvaluator):
    """Subgraphs and functions get evaluators of their parent's class, so the ops reach all of them."""

    def __init__(self, proto: Any, *args: Any, new_ops: Any = None, **kwargs: Any) -> None:
        kwargs["new_ops"] = [*(new_ops or ()), Resize, Upsample]
        super().__init__(proto, *args, **kwargs)
        self._defaults: dict[str, Any] = {}
        if isinstance(proto, onnx.FunctionProto):
            self._defaults = dict.fromkeys(proto.attribute) | {a.name: _evaluated(a) for a in proto.attribute_proto}
            self.attributes_ = []  # those that every caller must give

    def run(self, output_names: Any, feed_inputs: Any, attributes: Any = None, *args: Any, **kwargs: Any) -> Any:
        """A function's attribute that its caller leaves out has the function's default, or else the operator's."""
        if self._defaults:
            attributes = self._defaults | {name: v for name, v in (attributes or {}).items() if v is not None}
        return super().run(output_names, feed_inputs, attributes, *args, **kwargs)

    @property
    def opsets(self) -> dict[str, int]:
        """A domain that is imported twice has the higher version."""
        imports = getattr(self.proto_, "opset_import", ())
        versions = [each.version for each in imports if each.domain in _DEFAULT_DOMAINS]
        return self.opsets_ | ({"": max(versions)} if versions else {})


def evaluator(model: Any, **options: Any) -> ReferenceEvaluator:
    """A ReferenceEvaluator that runs every Resize and Upsample here, in subgraphs and functions too.

    `model` and `options` are as for ReferenceEvaluator: a proto, a path or bytes.
    """
    return _Evaluator(model, **options)
