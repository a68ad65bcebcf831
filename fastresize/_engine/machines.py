"""The values of `Machine` in machine.pxd, for each header of primitives. `benchmarks/refit.py` fits the costs."""

from typing import Any

# AVX2's are between the fits of a Zen 3 and a Zen 4, and AVX-512's from that Zen 4. `run` is not fitted: the fit
# times arrays that are in the caches, where starting a run costs next to nothing.
_AVX2_COSTS = {
    "tile": 180,
    "call": 76,
    "row": 2.5,
    "output": 9.1,
    "looped_tap": 0.61,
    "float_tap": 0.61,
    "widened_tap": 0.34,
    "float_store": 0.81,
    "narrow_store": 0.35,
    "product_tap": 0.35,
    "byte_pair": 0.81,
    "word_pair": 0.91,
    "integer_store": 2.5,
    "part": 0.43,
    "span": 0.99,
    "shuffle": 0.17,
    "term": 0.2,
    "join": 2,
    "block": 1.2,
    "split_block": 0.23,
    "plucked_pixel": 0.64,
    "slid_round": 0.6,
    "fused_floats": -1.1,
    "fused_words": 2.1,
    "table_vector": 0.17,
    "turned_vector": 2.2,
    "zip": 0.23,
    "rolled_vector": 1.5,
    "rolled_tap": 0.77,
    "rolled_store": 3.1,
    "halved_vector": 1.3,
    "bilinear_row": 0.55,
    "bilinear_pixel": 1.7,
    "converted_vector": 1.5,
    "copied_vector": 1.1,
    "copied_element": 0.64,
    "table_byte": 1.3,
    "far_table_byte": 0.08,
    "run": 22,
    "array_byte": 0.014,
    "second_level_byte": 0.0013,
    "third_level_byte": 0.006,
}
_AVX512_COSTS = {
    "tile": 110,
    "call": 84,
    "row": 0.17,
    "output": 5.3,
    "looped_tap": 1.2,
    "float_tap": 0.57,
    "widened_tap": 0.37,
    "float_store": 2.9,
    "narrow_store": 0.62,
    "product_tap": 0.38,
    "byte_pair": 1.1,
    "word_pair": 0.85,
    "integer_store": 4.5,
    "part": 0,
    "span": 0.83,
    "shuffle": 0.25,
    "term": 0.59,
    "join": 1.9,
    "block": 1.9,
    "split_block": 0,
    "plucked_pixel": 0.42,
    "slid_round": 1.1,
    "fused_floats": -1.7,
    "fused_words": 3.3,
    "table_vector": 0.55,
    "turned_vector": 3.9,
    "zip": 1.1,
    "rolled_vector": 3.5,
    "rolled_tap": 1.1,
    "rolled_store": 5.5,
    "halved_vector": 1.3,
    "bilinear_row": 0.5,
    "bilinear_pixel": 2,
    "converted_vector": 2.5,
    "copied_vector": 2,
    "copied_element": 0.47,
    "table_byte": 1.3,
    "far_table_byte": 0.08,
    "run": 22,
    "array_byte": 0.016,
    "second_level_byte": 0.0034,
    "third_level_byte": 0.004,
}
# The other tables are not fitted: they are AVX2's, adjusted by counting instructions.
_ONE_GROUP_COSTS = _AVX2_COSTS | {"split_block": 0}
_LANEWISE_COSTS = _ONE_GROUP_COSTS | {"span": 0, "shuffle": 10, "join": 18, "byte_pair": 2, "product_tap": 1.8}
_NEON_COSTS = _ONE_GROUP_COSTS | {"span": 0.4, "byte_pair": 1.3, "word_pair": 1.2}
_NO_STREAMS = {"streamed_bytes": 1 << 62}  # where v_stream is a plain store


def _machine(vector_bytes: int, groups: int, span_bytes: int, wide: str, costs: dict[str, float]) -> dict[str, Any]:
    return {
        "vector_bytes": vector_bytes,
        "groups": groups,
        "span_bytes": span_bytes,
        "wide_copies": wide != "never",
        "wide_sums": wide == "always",
        "first_cache": 32 << 10,  # where the processor does not say
        "second_cache": 512 << 10,
        "cached_bytes": 256 << 10,
        "streamed_bytes": 13 << 20,
        "pull_bytes": 48 << 10,
        "costs": costs,
    }


MACHINES = {
    "avx512": _machine(64, 1, 64, "always", _AVX512_COSTS),
    "avx2": _machine(32, 2, 16, "for copies", _AVX2_COSTS),
    "neon": _machine(16, 1, 16, "always", _NEON_COSTS) | _NO_STREAMS,
    "sse2": _machine(16, 1, 128, "never", _LANEWISE_COSTS),
    "portable": _machine(16, 1, 128, "never", _LANEWISE_COSTS) | _NO_STREAMS,
}
