"""Rings round the labelled corners of a mesh, by marching triangles."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from shapely.geometry import Point, Polygon
from shapely.prepared import prep

from ..arrays import Floats, Integers
from ..space.shapes import signed_area
from .mesh import Mesh

# How far along an edge a coast may cross, from its dry end: towards other land, and water.
NEAREST, MIDWAY, FARTHEST = 0.3, 0.48, 0.8
SMOOTHING_ROUNDS = 6


def trace(mesh: Mesh, smooth: bool) -> dict[int, list[list[Floats]]]:
    """For each label its polygons, each a list of closed rings with the shell first.

    Without smoothing every coast crosses its edges at one share, so subsets give nested polygons.
    """
    places, label = mesh.places, mesh.label
    dry, wet, following = _crossings(label, mesh.triangles)
    start, step = places[dry], places[wet] - places[dry]
    square = np.einsum("ij,ij->i", step, step)
    room = np.minimum(1, mesh.reach[dry] / np.sqrt(square) / FARTHEST)
    share, nearest = MIDWAY * room, NEAREST * room
    farthest = np.where(label[wet] < 0, FARTHEST, MIDWAY) * room
    preceding = np.argsort(following)
    for _ in range(SMOOTHING_ROUNDS if smooth else 0):
        # Slide each crossing along its edge, towards the line between its two neighbours.
        crossing = start + share[:, None] * step
        target = (crossing[following] + crossing[preceding]) / 2 - start
        wanted = np.einsum("ij,ij->i", target, step) / square
        share = np.clip((share + wanted) / 2, nearest, farthest)
    crossing = start + share[:, None] * step

    rings = defaultdict(list)
    for cycle in _cycles(following):
        rings[int(label[dry[cycle[0]]])].append(crossing[cycle])
    return {own: _nest(found) for own, found in rings.items()}


def _crossings(label: Integers, triangles: Integers) -> tuple[Integers, Integers, Integers]:
    """Each crossed edge's dry end and other end, and the edge next with land on the left."""
    here, ahead, behind = (np.roll(triangles, -turn, axis=1).ravel() for turn in range(3))
    leaves = (label[here] >= 0) & (label[here] != label[ahead])
    dry, wet, third = (corner[leaves].astype(np.int64) for corner in (here, ahead, behind))
    third_is_land = label[third] == label[dry]
    key = dry * len(label) + wet
    next_key = np.where(third_is_land, third * len(label) + wet, dry * len(label) + third)
    order = np.argsort(key)
    return dry, wet, order[np.searchsorted(key[order], next_key)]


def _cycles(following: Integers) -> list[list[int]]:
    """The cycles of a permutation, each with its first item repeated at its end."""
    pending, cycles = following.tolist(), []
    for first, item in enumerate(pending):
        if item >= 0:
            cycle = [first, item]
            while item != first:
                pending[item], item = -1, pending[item]
                cycle.append(item)
            cycles.append(cycle)
    return cycles


def _nest(rings: list[Floats]) -> list[list[Floats]]:
    """Give each hole to the smallest shell round it."""
    area = np.array([signed_area(ring) for ring in rings])
    polygons = [[rings[i]] for i in np.argsort(area) if area[i] > 0]
    holes = [rings[i] for i in np.flatnonzero(area < 0)]
    for polygon in polygons[:-1]:
        low, high = polygon[0].min(axis=0), polygon[0].max(axis=0)
        firsts = np.array([hole[0] for hole in holes]).reshape(-1, 2)
        boxed = np.flatnonzero(((low < firsts) & (firsts < high)).all(axis=1))
        if len(boxed):
            shell = prep(Polygon(polygon[0]))
            polygon += [holes.pop(i) for i in boxed[::-1] if shell.contains(Point(firsts[i]))]
    return polygons[:-1] + [last + holes for last in polygons[-1:]]
