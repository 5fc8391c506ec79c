"""Generated lines and sheets in even noise, in a box of 1,000 metres."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SIDE = 1000.0
STEPS = np.linspace(0, 1, 4000)


@dataclass(frozen=True)
class Line:
    vertices: np.ndarray
    count: int
    width: float = 3.0
    dimension = 1

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        steps = np.linalg.norm(np.diff(self.vertices, axis=0), axis=1)
        leg = rng.choice(len(steps), count, p=steps / steps.sum())
        start, end = self.vertices[leg], self.vertices[leg + 1]
        return start + rng.random((count, 1)) * (end - start)


@dataclass(frozen=True)
class Sheet:
    """A parallelogram, given by a corner and the two corners next to it."""

    corners: Sequence[Sequence[float]]
    count: int
    width: float = 3.0
    dimension = 2

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        corner, *others = np.array(self.corners, float)
        return corner + rng.random((count, 2)) @ (others - corner)


def straight(*corners: Sequence[float], count: int = 500, width: float = 3.0) -> Line:
    return Line(np.array(corners, float), count, width)


def wave(
    start: float, end: float, height: float, turns: float, count: int = 500, width: float = 3.0
) -> Line:
    """From the left of the box to the right."""
    y = start + (end - start) * STEPS + height * np.sin(2 * np.pi * turns * STEPS)
    return Line(np.column_stack([50 + 900 * STEPS, y]), count, width)


def ring(radius: float, count: int) -> Line:
    turn = np.exp(2j * np.pi * STEPS)
    return Line(SIDE / 2 + radius * np.column_stack([turn.real, turn.imag]), count)


def crossing(degrees: float) -> list[Line]:
    arms = [450 * np.array([np.cos(turn), np.sin(turn)]) for turn in (0, np.radians(degrees))]
    return [Line(SIDE / 2 + np.array([-arm, arm]), 500) for arm in arms]


WAVES = [wave(170, 170, 70, 1.5), wave(500, 500, 90, 1), wave(830, 830, 50, 2)]
# Each scene's share of noise, and its structures.
SCENES: dict[str, tuple[float, Sequence[Line | Sheet]]] = {
    "Crossing at 90°": (0.5, crossing(90)),
    "Crossing at 30°": (0.5, crossing(30)),
    "Ring and line": (0.5, [ring(280, 900), straight((50, 300), (950, 600))]),
    "Waves, 50% noise": (0.5, WAVES),
    "Waves, 75% noise": (0.75, WAVES),
    "Waves, 90% noise": (0.9, WAVES),
    "Two sheets and a line": (
        0.4,
        [
            Sheet([(100, 100, 400), (900, 100, 400), (100, 900, 500)], 2000),
            Sheet([(250, 100, 100), (700, 100, 900), (250, 900, 100)], 2000),
            straight((850, 200, 50), (750, 800, 950), count=400),
        ],
    ),
    "Roof and wire": (
        0.2,
        [
            Sheet([(500, 100, 530), (100, 100, 300), (500, 900, 530)], 1500),
            Sheet([(500, 100, 530), (900, 100, 300), (500, 900, 530)], 1500),
            straight((50, 100, 800), (950, 900, 750), count=300),
        ],
    ),
    "Widths of 2, 4 and 10": (
        0.4,
        [
            wave(170, 170, 70, 1.5, width=2),
            wave(830, 830, 50, 2, width=4),
            wave(500, 500, 90, 1, 1000, 10),
        ],
    ),
    "Right-angled bends": (
        0.5,
        [straight((100, 100), (100, 600), (600, 600), (600, 900), count=800)],
    ),
    "Crossing at 15°": (0.5, crossing(15)),
    "Side by side, 10 widths apart": (0.5, [straight((50, y), (950, y)) for y in (485, 515)]),
    "Street grid": (
        0.3,
        [straight((50, at), (950, at)) for at in range(150, 900, 175)]
        + [straight((at, 50), (at, 950)) for at in range(150, 900, 175)],
    ),
}


def make_scene(name: str, seed: int, times: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """The points, and each one's structure; -1 is noise."""
    rng, (noise, parts) = np.random.default_rng(seed), SCENES[name]
    drawn = [part.draw(rng, round(times * part.count)) for part in parts]
    drawn = [rng.normal(places, part.width) for places, part in zip(drawn, parts)]
    strays = round(sum(map(len, drawn)) * noise / (1 - noise))
    drawn.insert(0, SIDE * rng.random((strays, drawn[0].shape[1])))
    label = np.repeat(np.arange(-1, len(parts)), [len(places) for places in drawn])
    return np.vstack(drawn), label
