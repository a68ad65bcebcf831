"""Views other libraries' arrays as NumPy arrays, without importing those libraries."""

import sys
from typing import Any

import numpy as np

from ._dtypes import BFLOAT16_BITS, name_of
from ._types import Array


def _is_a(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _tensor_as_array(name: str, tensor: Any) -> Array:
    if not tensor.is_cpu:
        raise ValueError(f"{name} is a tensor on {tensor.device}, and fastresize runs on the CPU; pass {name}.cpu()")
    if tensor.requires_grad:
        raise ValueError(f"{name} requires grad, and fastresize is not differentiable; pass {name}.detach()")
    torch = sys.modules["torch"]
    if name == "x":
        tensor = tensor.resolve_conj().resolve_neg()
    array: Array = (
        tensor.view(torch.int16).numpy().view(BFLOAT16_BITS) if tensor.dtype == torch.bfloat16 else tensor.numpy()
    )
    return array


def as_array(name: str, value: Any) -> Array:
    """View the argument `name`, which is x or out, without a copy where it has memory to share."""
    if _is_a(value, "numpy.ma", "MaskedArray"):
        raise TypeError(f"{name} is a masked array, whose mask would be lost; resize its data and its mask separately")
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    if _is_a(value, "torch", "Tensor"):
        return _tensor_as_array(name, value)
    if hasattr(value, "__dlpack__"):
        if value.__dlpack_device__()[0] not in (1, 3, 11, 13):  # the CPU, and memory that a GPU shares with it
            raise ValueError(f"{name} is on another device, and fastresize runs on the CPU; copy it there first")
        return np.from_dlpack(value)
    if name == "x":
        return np.asarray(memoryview(value) if isinstance(value, bytes) else value)
    try:
        return np.asarray(memoryview(value))
    except TypeError as error:
        raise TypeError(f"out must be a writable array or tensor, not {type(value).__name__}") from error


def returned_like(x: Any, result: Array) -> Any:
    """A tensor for a tensor, and an array for anything else."""
    if not _is_a(x, "torch", "Tensor"):
        return result.view("bfloat16") if result.dtype == BFLOAT16_BITS else result
    torch = sys.modules["torch"]
    if name_of(result.dtype) == "bfloat16":
        return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(result)
