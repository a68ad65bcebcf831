"""A Zarr volume larger than the workers' memory, resized to Zarr by two processes on loopback."""

import dask.array as da
import numpy as np
import zarr
from distributed import Client, LocalCluster

import fastresize
import fastresize.dask

WORKER_BYTES = 500 * 10**6


def test_a_volume_larger_than_memory(tmp_path, figure):
    shape, sizes, options = (1100, 640, 640), (803, 700, 467), {"mode": "cubic", "antialias": True}
    source, target = str(tmp_path / "source.zarr"), str(tmp_path / "target.zarr")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=WORKER_BYTES, **settings) as cluster,
        Client(cluster),
    ):
        da.random.default_rng(0).integers(4, size=shape, chunks=128, dtype=np.uint8).astype(np.float32).to_zarr(source)
        fastresize.dask.resize(da.from_zarr(source), sizes, **options).to_zarr(target)
    x, result = zarr.open_array(source), zarr.open_array(target)
    assert x.nbytes > 2 * WORKER_BYTES
    corners = [
        (0, 0, 0),
        np.subtract(sizes, 60),
        *np.random.default_rng(0).integers(np.subtract(sizes, 60), size=(6, 3)),
    ]
    for corner in corners:
        window = tuple(slice(int(start), int(start) + 60) for start in corner)
        plan = fastresize.Plan(shape, x.dtype, sizes, window=window, **options)
        np.testing.assert_array_equal(result[window], plan(x[plan.input_window]))
    figure(f"{x.nbytes / 1e9:.1f} GB through two workers of {WORKER_BYTES / 1e9:.1f} GB")
