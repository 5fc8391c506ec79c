"""Sheets: patches that lie flush with their neighbours, and the sites on them."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Integers, Mask, connected_pieces, label_count, members_of_each, norms
from ..progress import Progress
from ..space.neighbours import search_tree
from .claims import LEAST_EVIDENCE, Sheet
from .cloud import Cloud
from .patches import Patches

LINKS = 16
# Linked patches lie within so many reaches, radians, widths across, and this factor of width.
LONGEST_LINK, MOST_TURN, MOST_MISS, WIDTH_FACTOR = 1.5, 0.26, 1.5, 1.6
FEWEST_LINKS = 3
# Patches blended at each site.
BLENDED = 6
ROUNDS = 5
# The widths from the sheet between which the background is counted.
FLANK = (3.5, 6.0)
# The log likelihood that each member can gain by the sheet's bending to chance.
CHANCE_GAIN = 0.7
# A site is past the sheet's edge if this many others on it are spread this many times too thinly.
COMPANY, THINNEST = 6, 6.0


def fit_sheets(cloud: Cloud, patches: Patches, progress: Progress) -> Iterator[Sheet]:
    if len(patches) <= FEWEST_LINKS:
        return
    patches = patches[_is_sharp(patches)]
    start, end = _links(patches, progress)
    is_held = np.bincount(np.append(start, end), minlength=len(patches)) >= FEWEST_LINKS
    holds = is_held[start] & is_held[end]
    piece = connected_pieces(len(patches), start[holds], end[holds])
    for rows in members_of_each(piece, label_count(piece)):
        progress.check()
        if len(rows) > FEWEST_LINKS and (claim := _claim(cloud, patches[rows], progress)):
            yield claim


def is_strip_of_sheet(cloud: Cloud, patches: Patches, sheets: list[Sheet]) -> Mask:
    """Which patches of lines lie on a sheet and are far wider than it, as at a fold."""
    width = np.full(len(cloud), np.inf)
    for sheet in sheets:
        width[sheet.members] = np.minimum(width[sheet.members], sheet.width)
    near = cloud.tree(1).query(patches.foot, BLENDED)[1]
    return patches.width > WIDTH_FACTOR * width[near].min(axis=1)


def _is_sharp(patches: Patches) -> Mask:
    """A patch that straddles a fold is wider than those around it, and would join the two sides."""
    near = search_tree(patches.foot).query(patches.foot, min(LINKS, len(patches)), workers=-1)[1]
    return patches.width < WIDTH_FACTOR * np.median(patches.width[near], axis=1)


def _links(patches: Patches, progress: Progress) -> tuple[Integers, Integers]:
    """Each patch looks among those at least as large, so that large ones bridge gaps."""
    starts, ends = [], []
    for level in np.unique(patches.level):
        progress.check()
        own, large = np.flatnonzero(patches.level == level), np.flatnonzero(patches.level >= level)
        count = min(LINKS, len(large))
        near = search_tree(patches.foot[large]).query(patches.foot[own], count, workers=-1)[1]
        start, end = np.repeat(own, count), large[near.ravel()]
        step = patches.foot[end] - patches.foot[start]
        cosine = np.einsum("ij,ij->i", patches.axis[start], patches.axis[end])
        normal = (patches.axis[start] + np.sign(cosine)[:, None] * patches.axis[end]) / 2
        narrow, wide = np.sort([patches.width[start], patches.width[end]], axis=0)
        is_flush = (
            (start != end)
            & (norms(step) < LONGEST_LINK * patches.reach[start])
            & (np.abs(cosine) > np.cos(MOST_TURN))
            & (np.abs(np.einsum("ij,ij->i", normal, step)) < MOST_MISS * narrow)
            & (wide < WIDTH_FACTOR * narrow)
        )
        starts.append(start[is_flush])
        ends.append(end[is_flush])
    return np.concatenate(starts), np.concatenate(ends)


def _claim(cloud: Cloud, patches: Patches, progress: Progress) -> Sheet | None:
    tree = search_tree(patches.foot)
    # Patches overlap many times, so one in each cell of a grid is enough to gather the sites.
    cell = np.median(patches.reach)
    some = np.unique((patches.foot - patches.foot[0]) // cell, axis=0, return_index=True)[1]
    sites = cloud.near(patches.foot[some], 1.4 * patches.reach[some].clip(cell, 3 * cell))
    positions = cloud.positions[sites]
    distance, near = tree.query(positions, min(BLENDED, len(patches)), workers=-1)
    progress.check()
    weight = 1 / (distance**2 + patches.width[near] ** 2 + distance[:, :1] ** 2)
    weight /= weight.sum(axis=1, keepdims=True)

    def blend(values: Floats) -> Floats:
        return np.einsum("nk,nk->n", weight, values)

    normals = patches.axis[near]
    normals *= np.sign(np.einsum("nkx,nx->nk", normals, normals[:, 0]))[..., None]
    normal = np.einsum("nk,nkx->nx", weight, normals)
    # Halfway between the two normals, a chord of a curved sheet is level.
    height = blend(
        np.einsum(
            "nkx,nkx->nk", positions[:, None] - patches.foot[near], (normals + normal[:, None]) / 2
        )
    )
    width, intensity = blend(patches.width[near]), blend(patches.intensity[near])
    background = np.median(patches.background[near], axis=1)
    # Small patches are kept only if they look thin, so the whole sheet has the last word.
    for _ in range(ROUNDS):
        density = intensity * np.exp(-((height / width) ** 2) / 2) / (np.sqrt(2 * np.pi) * width)
        own, widths = density / (density + background), np.abs(height) / width
        flanks = (widths > FLANK[0]) & (widths < FLANK[1])
        usual = 2 * np.ptp(FLANK) * (own / intensity) @ (width * background)
        background = background * (flanks.sum() + 1) / (usual + 1)
        if cloud.width is None:
            width = width * np.sqrt((own @ widths**2 + 1) / (own.sum() + 1)).clip(0.9, 1.5)
    foot, is_member = positions - height[:, None] * normal, density > background
    evidence = (np.log1p(density / background) - own).sum()
    if is_member.sum() <= COMPANY or evidence < LEAST_EVIDENCE + CHANCE_GAIN * is_member.sum():
        return None
    gap = search_tree(foot[is_member]).query(foot, [COMPANY], workers=-1)[0][:, 0]
    density[np.pi * gap**2 * intensity > COMPANY * THINNEST] = 0
    spans = np.sqrt(12 * np.linalg.eigvalsh(np.cov(foot[is_member].T)).clip(0))
    typical = float(np.median(width[is_member]))
    return Sheet(sites, density, background, foot, typical, float(spans[1]))
