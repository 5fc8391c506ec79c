"""Generated point sets whose right answer is known."""

from __future__ import annotations

import numpy as np


def blobs_in_noise(count: int, seed: int = 0) -> np.ndarray:
    """200 Gaussian blobs of mixed widths, and a tenth of the points spread evenly."""
    rng = np.random.default_rng(seed)
    centres, widths = rng.uniform(0, 1000, (200, 2)), rng.uniform(1, 8, (200, 1))
    blob = rng.integers(200, size=count - count // 10)
    clustered = centres[blob] + widths[blob] * rng.normal(size=(len(blob), 2))
    return rng.permutation(np.vstack([clustered, rng.uniform(0, 1000, (count // 10, 2))]))


def one_landmass(shape: str, count: int, seed: int, width: float = 0.0) -> np.ndarray:
    """A "square", a "blob", or a "road", "bend" or "ring" of about unit length and some width."""
    rng = np.random.default_rng(seed)
    along, scatter = rng.random(count), rng.normal(size=(count, 2))
    if shape == "square":
        return rng.random((count, 2))
    if shape == "blob":
        return scatter
    turn = {"road": 1e-6, "bend": np.pi, "ring": 2 * np.pi}[shape]
    line = np.column_stack([np.sin(turn * along), 1 - np.cos(turn * along)]) / turn
    return line + width * scatter


def mixed_clusters(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Two to twelve blobs, bars and arcs of mixed sizes that don't touch, and their labels."""
    rng = np.random.default_rng(seed)
    cells = rng.choice(16, rng.integers(2, 13), replace=False)
    parts = []
    for cell in cells:
        count, kind = rng.integers(80, 600), rng.integers(3)
        if kind == 0:
            part = rng.normal(size=(count, 2)) * rng.uniform(0.4, 1.3, 2)
        elif kind == 1:
            part = rng.uniform(-1, 1, (count, 2)) * [3, rng.uniform(0.3, 2)]
        else:
            angle = rng.uniform(0, rng.uniform(2, 6), count)
            part = 3 * np.column_stack([np.cos(angle), np.sin(angle)])
            part += rng.normal(0, 0.2, (count, 2))
        parts.append(part + 9 * np.array(divmod(cell, 4)) + rng.uniform(-0.5, 0.5, 2))
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
