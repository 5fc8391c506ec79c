"""A grid of densities on the ground.

A *spot* is a place on the grid, as (row, column), with whole numbers at the cells' centres.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import distance_transform_edt, map_coordinates

from ..arrays import Floats, Integers, Mask, norms
from ..errors import InputError
from ..space.ground import Globe, Ground, choose_ground

MOST_CELLS = 16_000_000
# The ground's scale is measured at up to this many rows and columns, and interpolated between.
SCALE_SAMPLES = 181
# Cells of padding: enough for a cubic spline, and for a knight's move.
PAD = 2


@dataclass(frozen=True, repr=False)
class Surface:
    """Densities in rows from north to south. NaN and values of 0 or less can't be crossed.

    geographic: x and y are longitude and latitude, or `unproject` turns them into those. It takes
        and returns an (n, 2) array, with NaN for what is off the globe.
    """

    density: Floats
    bounds: tuple[float, float, float, float]  # west, south, east, north
    geographic: bool | Globe = False
    unproject: Callable[[Floats], Floats] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "density", np.asarray(self.density, float))
        west, south, east, north = self.bounds
        if self.density.ndim != 2 or not self.density.size or not (west < east and south < north):
            raise InputError("A surface needs a 2-D grid, and bounds as west, south, east, north.")
        check_cell_count(self.density.size)
        if self.geographic and not self.unproject:
            self.ground.tidy(self.places(np.array([(0, 0), np.subtract(self.shape, 1)])) * [0.5, 1])

    @property
    def shape(self) -> tuple[int, int]:
        return self.density.shape[0], self.density.shape[1]

    @property
    def ground(self) -> Ground:
        return choose_ground(self.geographic)

    @cached_property
    def wraps(self) -> bool:
        """Whether its east edge meets its west edge."""
        if not self.geographic:
            return False
        middle, columns = (self.shape[0] - 1) / 2, self.shape[1]
        spots = np.column_stack([np.full(3, middle), [-0.499, 0, columns - 0.501]])
        west, inside, east = self._positions(spots)
        return bool(columns > 2 * PAD and norms(west - east) < norms(west - inside))

    def places(self, spots: Floats) -> Floats:
        """The x and y of spots."""
        return (spots[:, ::-1] + 0.5) * self._cell + self._corner

    def spots(self, places: Floats) -> Floats:
        """The spots at x and y; NaN off the grid."""
        offset = places - self._corner
        if self.geographic and not self.unproject:
            offset[:, 0] %= 360
        spots = (offset / self._cell)[:, ::-1]
        is_on = ((spots >= 0) & (spots <= self.shape)).all(axis=1, keepdims=True)
        return np.where(is_on, np.clip(spots, 1e-9, np.subtract(self.shape, 1e-9)) - 0.5, np.nan)

    def coordinates(self, spots: Floats) -> Floats:
        """The engine's coordinates of spots."""
        places = self.places(spots)
        return self.unproject(places) if self.unproject else places

    def cells(self, spots: Floats) -> tuple[Integers, Integers]:
        """The row and column of each spot's cell in a padded grid."""
        row, column = np.floor(self._padded_spots(spots) + 0.5).astype(int)
        return row.clip(0, self.shape[0] + PAD), column.clip(0, self.shape[1] + PAD)

    def padded(self, grid: np.ndarray, **how: object) -> np.ndarray:
        """A grid with more cells round it: as `np.pad` makes them, or wrapped if it wraps."""
        padded = np.pad(grid, PAD, **how)  # type: ignore[call-overload]
        if self.wraps:
            padded[:, :PAD], padded[:, -PAD:] = padded[:, -2 * PAD : -PAD], padded[:, PAD : 2 * PAD]
        return padded

    @cached_property
    def is_open(self) -> Mask:
        """Padded."""
        return self.padded((self.density > 0) & (self.density < np.inf))

    @cached_property
    def height(self) -> Floats:
        """Padded log densities. A barred cell takes the nearest open one's, so it never repels."""
        is_open, density = self.is_open[PAD:-PAD, PAD:-PAD], self.density
        if not is_open.all():
            nearest = distance_transform_edt(~is_open, return_distances=False, return_indices=True)
            density = np.where(is_open, density, 1)[tuple(nearest)]
        return self.padded(np.log(density), mode="edge")

    def height_at(self, spots: Floats, order: int) -> Floats:
        """Bilinear for order 1; for order 3 a smoothing spline, which never overshoots."""
        at = self._padded_spots(spots)
        return map_coordinates(self.height, at, order=order, prefilter=False, mode="nearest")

    def metric(self, spots: Floats) -> list[Floats]:
        """The dot products on the ground of a step down and a step across: dd, da and aa."""
        samples, spacing = self._metric_samples
        at = (spots / spacing).T
        if self.wraps:
            at[1] = ((spots[:, 1] + 0.5) % self.shape[1] - 0.5) / spacing[1]
        return [map_coordinates(sample, at, order=1, mode="nearest") for sample in samples]

    def step_lengths(self, spots: Floats, steps: Floats) -> Floats:
        """The lengths on the ground of short steps, each centred on a spot."""
        return step_length(self.metric(spots), *steps.T)

    @cached_property
    def _metric_samples(self) -> tuple[list[Floats], Floats]:
        counts = np.clip(self.shape, 2, SCALE_SAMPLES if self.geographic else 2)
        spacing = np.maximum(np.subtract(self.shape, 1), 1e-9) / (counts - 1)
        spots = np.indices(counts.tolist()).reshape(2, -1).T * spacing
        down, across = (
            (self._positions(spots + nudge) - self._positions(spots - nudge)) * 2
            for nudge in np.eye(2) / 4
        )
        products = [
            (a * b).sum(axis=1).reshape(counts)
            for a, b in ((down, down), (down, across), (across, across))
        ]
        # The corners of a world map may be off the globe.
        is_lost = np.isnan(products).any(axis=0)
        if is_lost.all():
            raise InputError("The raster is no place on the globe. The CRS is the likely cause.")
        nearest = tuple(
            distance_transform_edt(is_lost, return_distances=False, return_indices=True)
        )
        return [product[nearest] for product in products], spacing

    def _positions(self, spots: Floats) -> Floats:
        return self.ground.positions(self.coordinates(spots))

    def _padded_spots(self, spots: Floats) -> Floats:
        row, column = spots.T
        return np.array([row, (column + 0.5) % self.shape[1] - 0.5 if self.wraps else column]) + PAD

    @property
    def _corner(self) -> Floats:
        return np.array([self.bounds[0], self.bounds[3]], float)

    @property
    def _cell(self) -> Floats:
        west, south, east, north = self.bounds
        return np.array([(east - west) / self.shape[1], (south - north) / self.shape[0]])


def step_length(metric: list[Floats], down: Floats | int, across: Floats | int) -> Floats:
    square = metric[0] * down**2 + metric[1] * (2 * down * across) + metric[2] * across**2
    return np.sqrt(np.maximum(square, np.finfo(square.dtype).tiny))


def check_cell_count(cells: float) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"The surface would have {cells:,.0f} cells, and the limit is {MOST_CELLS:,}. Clip or "
            "resample the raster; or, for points, widen the bandwidth."
        )
