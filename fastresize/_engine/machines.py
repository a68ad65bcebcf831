"""The values of `Machine` in machine.pxd, for each header of primitives. `benchmarks/refit.py` fits the costs."""

from typing import Any

_AVX2_COSTS = {
    "tile": 150,
    "call": 80,
    "row": 6,
    "output": 8,
    "looped_tap": 0.8,
    "float_tap": 0.55,
    "widened_tap": 0.5,
    "float_store": 0.6,
    "narrow_store": 0.9,
    "product_tap": 0.55,
    "byte_pair": 0.6,
    "word_pair": 0.85,
    "integer_store": 1.4,
    "part": 5,
    "span": 0.6,
    "shuffle": 0.3,
    "term": 0.35,
    "join": 1.5,
    "block": 0.6,
    "split_block": 0.8,
    "fused_floats": -0.8,
    "fused_words": 1.0,
    "table_vector": 0.8,
    "turned_vector": 0.8,
    "zip": 0.45,
    "converted_vector": 1.0,
    "copied_vector": 1.1,
    "copied_element": 1.5,
    "run": 60,
    "array_byte": 0.03,
    "second_level_byte": 0.012,
    "third_level_byte": 0.03,
}
# The other tables are not fitted: they are AVX2's, adjusted by counting instructions.
_ONE_GROUP_COSTS = _AVX2_COSTS | {"split_block": 0}
_LANEWISE_COSTS = _ONE_GROUP_COSTS | {"span": 0, "shuffle": 10, "join": 18, "byte_pair": 2, "product_tap": 1.8}


def _machine(vector_bytes: int, groups: int, span_bytes: int, wide: str, costs: dict[str, float]) -> dict[str, Any]:
    return {
        "vector_bytes": vector_bytes,
        "groups": groups,
        "span_bytes": span_bytes,
        "wide_copies": wide != "never",
        "wide_sums": wide == "always",
        "first_cache": 32 << 10,  # where the processor does not say
        "second_cache": 512 << 10,
        "pull_bytes": 6 << 10,
        "costs": costs,
    }


MACHINES = {
    "avx512": _machine(64, 1, 64, "always", _ONE_GROUP_COSTS | {"span": 1.0, "shuffle": 0.6, "turned_vector": 2.2}),
    "avx2": _machine(32, 2, 16, "for copies", _AVX2_COSTS),
    "neon": _machine(16, 1, 16, "always", _ONE_GROUP_COSTS | {"span": 0.4, "byte_pair": 1.3, "word_pair": 1.2}),
    "sse2": _machine(16, 1, 128, "never", _LANEWISE_COSTS),
    "portable": _machine(16, 1, 128, "never", _LANEWISE_COSTS),
}
