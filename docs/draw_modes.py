"""Draws modes.png from photographs that ship with scikit-image."""

from pathlib import Path

from matplotlib.figure import Figure
from skimage import data

import fastresize

ENLARGED = [{"mode": mode} for mode in ("nearest", "linear", "cubic", "lanczos")]
SHRUNK = [{"mode": "nearest"}, {"mode": "linear"}, {"mode": "area"}, {"mode": "cubic", "antialias": True}]

figure = Figure(figsize=(8, 4.5), layout="constrained")
rows = [(data.chelsea()[95:135, 150:190], 200, ENLARGED), (data.brick(), 50, SHRUNK)]
for panels, (photo, side, choices) in zip(figure.subplots(2, 4), rows, strict=True):
    for panel, options in zip(panels, choices, strict=True):
        result = fastresize.resize(photo, (side, side), axes=(0, 1), **options)
        panel.imshow(result, cmap="gray", interpolation="nearest", vmin=60, vmax=200)
        name = options["mode"] + " antialias" * ("antialias" in options)
        panel.set_title(f"{len(photo)} to {side}: {name}", fontsize=9)
        panel.axis("off")
figure.savefig(Path(__file__).with_name("modes.png"), dpi=100)
