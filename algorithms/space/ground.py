"""The ground that points stand on: a plane of any dimension, or a globe.

*Coordinates* are what the caller gave. *Positions* are Cartesian, so that one KD-tree serves
both grounds: on the globe they are metres from its centre, and a leg is a chord. A ball of
chord c covers exactly πc² of a sphere, so densities need no correction.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Union

import numpy as np
from pyproj import Geod

from ..arrays import Floats, norms
from ..errors import InputError

# A tenth of a millimetre. Reprojection leaves far less noise, so places that tie in one CRS
# tie in every CRS.
DEGREE_DECIMALS = 9
# Squares of anything larger overflow.
LARGEST_COORDINATE = 1e150
# Under this share of the radius, a series gives an arc from its chord to one part in a million.
LONG_CHORD = 0.03


@dataclass(frozen=True)
class Plane:
    """Flat space, in the coordinates' own units."""

    density_unit: ClassVar[float] = 1.0

    def tidy(self, coordinates: Floats) -> Floats:
        """Checked coordinates, with one spelling for each place."""
        if np.abs(coordinates).max(initial=0) > LARGEST_COORDINATE:
            raise InputError(f"Coordinates must be smaller than {LARGEST_COORDINATE:g}.")
        return coordinates

    def positions(self, coordinates: Floats) -> Floats:
        return coordinates

    def coordinates(self, positions: Floats) -> Floats:
        """The x and y of positions."""
        return positions[:, :2]

    def lengths(self, start: Floats, end: Floats) -> Floats:
        """The distance between positions, row by row."""
        return norms(start - end)


@dataclass(frozen=True)
class Globe:
    """An ellipsoid, WGS 84 by default. Coordinates are longitude, latitude and maybe height."""

    semi_major: float = 6378137.0
    semi_minor: float = 6356752.314245179
    density_unit: ClassVar[float] = 1000.0

    @property
    def geod(self) -> Geod:
        return Geod(a=self.semi_major, b=self.semi_minor)

    def tidy(self, coordinates: Floats) -> Floats:
        """Checked coordinates, with one spelling for each place."""
        if coordinates.shape[1] not in (2, 3):
            raise InputError("Points on the globe need longitude, latitude and at most a height.")
        tidy = Plane().tidy(coordinates).copy()
        longitude, latitude = np.round(coordinates[:, :2], DEGREE_DECIMALS).T
        outside = np.flatnonzero((np.abs(longitude) > 360) | (np.abs(latitude) > 90))
        if len(outside):
            raise InputError(
                f"Longitude {longitude[outside[0]]:.10g}, latitude {latitude[outside[0]]:.10g} "
                "is not on the globe. The CRS is the likely cause: the coordinates may be metres "
                "labelled as degrees, or x and y may be swapped."
            )
        longitude = np.round((longitude + 180) % 360 - 180, DEGREE_DECIMALS)
        tidy[:, 0] = np.where(np.abs(latitude) == 90, 0, longitude)
        tidy[:, 1] = latitude
        return tidy

    def positions(self, coordinates: Floats) -> Floats:
        longitude, latitude = np.radians(coordinates[:, :2]).T
        height = coordinates[:, 2] if coordinates.shape[1] == 3 else 0.0
        squash = (self.semi_minor / self.semi_major) ** 2
        sine = np.sin(latitude)
        normal = self.semi_major / np.sqrt(1 - (1 - squash) * sine**2)
        from_axis = (normal + height) * np.cos(latitude)
        x, y = from_axis * np.cos(longitude), from_axis * np.sin(longitude)
        return np.column_stack([x, y, (normal * squash + height) * sine])

    def coordinates(self, positions: Floats) -> Floats:
        """Longitude and latitude where the rays from the centre through positions surface."""
        x, y, z = positions.T
        squash = (self.semi_minor / self.semi_major) ** 2
        return np.degrees(
            np.column_stack([np.arctan2(y, x), np.arctan2(z, squash * np.hypot(x, y))])
        )

    def coordinates_with_height(self, positions: Floats) -> Floats:
        """The inverse of `positions`. Each round takes off the height found so far."""
        surface = positions
        for _ in range(4):
            level = self.coordinates(surface)
            surface = self.positions(level)
            up = self.positions(np.column_stack([level, np.ones(len(level))])) - surface
            height = np.einsum("ij,ij->i", positions - surface, up)
            surface = positions - height[:, None] * up
        return np.column_stack([level, height])

    def equal_area(self, coordinates: Floats) -> Floats:
        """Metres on a cylindrical map that keeps areas."""
        longitude, latitude = np.radians(coordinates[:, :2]).T
        eccentricity = max(np.sqrt(1 - (self.semi_minor / self.semi_major) ** 2), 1e-9)
        sine = np.sin(latitude)
        band = (
            sine / (1 - (eccentricity * sine) ** 2) + np.arctanh(eccentricity * sine) / eccentricity
        )
        return self.semi_minor * np.column_stack([longitude, band / 2])

    def lengths(self, start: Floats, end: Floats) -> Floats:
        """Metres between positions, row by row: the chord, lengthened as the ground curves."""
        chord = norms(start - end)
        length = chord * (1 + (chord / self.semi_major) ** 2 / 24)
        long = np.flatnonzero(chord > LONG_CHORD * self.semi_major)
        if len(long):
            ends = self.coordinates(start[long]), self.coordinates(end[long])
            # Lists, because pyproj takes an array of one row for a number.
            arc = np.array(self.geod.inv(*ends[0].T.tolist(), *ends[1].T.tolist())[2])
            level = norms(self.positions(ends[0]) - self.positions(ends[1]))
            length[long] = chord[long] * np.maximum(1, arc / np.maximum(level, 1))
        return length


Ground = Union[Plane, Globe]


def choose_ground(geographic: bool | Globe) -> Ground:
    """The ground that a public call's `geographic` argument stands for."""
    if isinstance(geographic, Globe):
        return geographic
    return Globe() if geographic else Plane()


def leg_lengths(ground: Ground, line: Floats) -> Floats:
    """The lengths between one vertex's coordinates and the next."""
    positions = ground.positions(line)
    return ground.lengths(positions[:-1], positions[1:])
