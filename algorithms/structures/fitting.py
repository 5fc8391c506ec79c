"""One curved line or sheet in an even background, fitted to each of many neighbourhoods.

A neighbourhood is a (count, dimension) array about its seed, in units of its radius.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from ..arrays import Floats, Integers, Mask, norms, unit_vectors
from .cloud import BALL, axes_from

# Directions tried, the half-widths of the strips that try them, and the evidence that earns a fit.
GUESSES = 20
GUESSED_HALF_WIDTHS = (0.05, 0.16)
PROMISING = 4.0
ROUNDS = 6
# Widths in radii. A narrower fit would follow rounding, and a wider one has no flanks in view.
NARROWEST, WIDEST = 0.004, 0.15
# Weight that holds a fit straight, per squared width. More cuts bends; less turns at crossings.
STIFFNESS = 30.0
# A sheet that rises this many radii at its rim is two sheets that meet in a crease.
SHARPEST_FOLD = 0.2
# The log likelihood ratio of a patch. Noise passes it now and then, but not patch after patch.
LEAST_EVIDENCE = 10.0
# The core is at least this many times as full as the fullest flank, and by so many standard errors.
CONTRAST, SURENESS = 1.7, 2.5
# A stretch of a line or sector of a sheet is filled if it has this share of an even part.
FILLED = 0.15
SECTORS, LEAST_SECTORS = 8, 6


@dataclass(frozen=True)
class Fits:
    """The fits that show a structure."""

    seed: Integers
    foot: Floats  # the place on the structure beside the seed
    axis: Floats  # a line's tangent or a sheet's normal
    width: Floats  # the standard deviation about it, on each axis across it
    share: Floats  # of the neighbourhood that is on it
    evidence: Floats


def fit_neighbourhoods(near: Floats, dimension: int, widths: Floats | None) -> Fits:
    """Structures of a dimension through the seeds, with the given widths or else their own."""
    axis, half_width, promise = _guess(near, dimension)
    seed = np.flatnonzero(promise > PROMISING)
    axes = axes_from(axis[seed])
    axes = axes if dimension == 1 else axes[:, ::-1]
    turned = near[seed] @ axes.transpose(0, 2, 1)
    along, across = turned[..., :dimension], turned[..., dimension:]
    count, sides = near.shape[1], across.shape[2]
    terms = _terms(along)
    stiff = np.diag((np.arange(terms.shape[2]) > dimension) * STIFFNESS)

    weight: Floats = (norms(across) < half_width[seed, None]).astype(np.float32)
    width: Floats = half_width[seed] / 2
    for _ in range(ROUNDS):
        weighted = (terms * weight[..., None]).transpose(0, 2, 1)
        normal = weighted @ terms + stiff * width[:, None, None] ** 2 + 1e-6 * np.eye(len(stiff))
        shape = np.linalg.solve(normal, weighted @ across).astype(np.float32)
        residual = across - terms @ shape
        square, members = np.einsum("mkc,mkc->mk", residual, residual), weight.sum(axis=1)
        freedom = sides * np.maximum(members - len(stiff), 1)
        scatter = np.sqrt(np.einsum("mk,mk->m", weight, square) / freedom)
        width = np.maximum(scatter, NARROWEST) if widths is None else widths[seed]
        share = np.clip(members / count, 0.5 / count, 1 - 0.5 / count)
        peak = share * BALL[near.shape[2]] / BALL[dimension] / (2 * np.pi * width**2) ** (sides / 2)
        on = peak[:, None] * np.exp(-np.minimum(square / (2 * width[:, None] ** 2), 50))
        either = on + (1 - share[:, None])
        weight = on / either

    evidence = np.log(either).sum(axis=1)
    kept = (evidence > LEAST_EVIDENCE) & (width < WIDEST) & (norms(shape[:, 0]) < 2.5 * width)
    kept &= scatter < 1.5 * width
    if dimension == 2:
        kept &= norms(shape[:, 3:, 0]) < SHARPEST_FOLD
    kept[kept] = _stands_out(residual[kept], width[kept], near.shape[2])
    kept[kept] = _is_filled(along[kept], weight[kept])
    axes, shape = axes[kept], shape[kept]
    offset = shape @ axes[:, dimension:]
    tangents = axes[:, :dimension] + offset[:, 1 : 1 + dimension]
    axis = tangents[:, 0] if dimension == 1 else np.cross(tangents[:, 0], tangents[:, 1])
    return Fits(
        seed[kept], offset[:, 0], unit_vectors(axis), width[kept], share[kept], evidence[kept]
    )


def _guess(near: Floats, dimension: int) -> tuple[Floats, Floats, Floats]:
    """Of some flat strips through each seed and its far neighbours, the most overfull."""
    count, room = near.shape[1:]
    far = near[:, count // 4 :]
    picks = np.linspace(0, far.shape[1] - 1, GUESSES).astype(int)
    axis = far[:, picks]
    if dimension == 2:
        axis = np.cross(axis, far[:, np.roll(picks, GUESSES // 3)])
    axis = unit_vectors(axis)
    square = (axis @ far.transpose(0, 2, 1)) ** 2
    if dimension == 1:
        square = np.einsum("mkd,mkd->mk", far, far)[:, None] - square

    halves, rows = np.array(GUESSED_HALF_WIDTHS, np.float32), np.arange(len(near))
    inside = np.stack([(square < half**2).sum(axis=2, dtype=np.int16) for half in halves], axis=1)
    inside *= (norms(axis) > 0.5)[:, None]
    held, sides = inside.max(axis=2), room - dimension
    usual = far.shape[1] * BALL[dimension] * BALL[sides] * halves**sides / BALL[room]
    rest = far.shape[1] - held
    promise = xlogy(held, held / usual) + xlogy(rest, rest / (far.shape[1] - usual))
    best = np.where(held > usual, promise, 0).argmax(axis=1)
    promise = np.where(held > usual, promise, 0)[rows, best]
    return axis[rows, inside[rows, best].argmax(axis=1)], halves[best], promise


def _terms(along: Floats) -> Floats:
    """1, then the coordinates, then their products."""
    first, second = np.triu_indices(along.shape[2])
    ones = np.ones_like(along[..., :1])
    return np.concatenate([ones, along, along[..., first] * along[..., second]], axis=2)


def _stands_out(residual: Floats, width: Floats, room: int) -> Mask:
    """Whether the core is fuller than any flank as large, as no edge or row of a grid is."""
    count, sides = residual.shape[1:]
    spacing = (BALL[room] / count) ** (1 / room)
    offset = residual / np.maximum(2 * width, 0.55 * spacing)[:, None, None]
    is_level = True
    if sides == 2:
        # A strip of a sheet has its flanks in the sheet, so look the way that they lie.
        around = offset[..., 0] + 1j * offset[..., 1]
        way = np.angle((around**2 * (np.abs(around) < 3)).sum(axis=1, keepdims=True)) / 2
        around *= np.exp(-1j * way)
        offset, is_level = around.real[..., None], np.abs(around.imag) < 1
    left, core, right = (
        (is_level & (np.abs(offset[..., 0] - middle) < 1)).sum(axis=1) for middle in (-2, 0, 2)
    )
    flank = np.maximum(left, right)
    return (core >= CONTRAST * flank) & (core - flank >= SURENESS * np.sqrt(core + flank))


def _is_filled(along: Floats, weight: Floats) -> Mask:
    """Whether the members run right through, and are not a few clumps or, for a sheet, lines."""
    if along.shape[2] == 1:
        part, parts, needed = np.clip(2 * along[..., 0] + 2, 0, 3.5).astype(int), 4, 4
    else:
        turn = np.arctan2(along[..., 1], along[..., 0]) / (2 * np.pi)
        part, parts = np.round(turn * SECTORS).astype(int) % SECTORS, SECTORS
        weight, needed = weight * (norms(along) > 0.4), LEAST_SECTORS
    held = np.stack([(weight * (part == n)).sum(axis=1) for n in range(parts)], axis=1)
    return (held > np.maximum(0.8, FILLED * held.mean(axis=1, keepdims=True))).sum(axis=1) >= needed
