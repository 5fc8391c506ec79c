"""The method's steps: patches, rough lines and sheets, and then the best account of them."""

from __future__ import annotations

import numpy as np

from ..arrays import Mask
from ..progress import Progress
from .chains import follow_lines
from .claims import Line, Sheet, Structure, settle_claims, total_density
from .cloud import Cloud
from .courses import Course
from .crossings import straightened
from .fringes import with_fringe
from .lines import fit_lines, measure_line
from .patches import find_patches
from .rivals import standing_claims, without_repeats
from .sheets import fit_sheets, is_strip_of_sheet
from .splicing import splice

# Each round takes up what the last one left unclaimed, and joins what it left in pieces.
ROUNDS = 3
# A structure that is the densest at fewer of its members only shadows others.
LEAST_WON = 0.5


def search_cloud(cloud: Cloud, progress: Progress) -> list[Structure]:
    patches = find_patches(cloud, progress.part(0, 0.55))
    if patches is None:
        return []
    sheets = list(fit_sheets(cloud, patches[patches.dimension == 2], progress.part(0.55, 0.6)))
    on_sheets, candidates = total_density(sheets, len(cloud)), list[Structure](sheets)
    patches = patches[patches.dimension == 1]
    patches = patches[~is_strip_of_sheet(cloud, patches, sheets)]
    for course in follow_lines(patches, progress.part(0.6, 0.75)):
        progress.check()
        candidates += fit_lines(cloud, course, on_sheets)

    found: list[Structure] = []
    for step in progress.part(0.75, 0.95).shares([1] * ROUNDS):
        fresh = standing_claims(candidates, found, len(cloud))
        sheets = [claim for claim in found + fresh if isinstance(claim, Sheet)]
        pieces = [claim.course for claim in found + fresh if isinstance(claim, Line)]
        courses = straightened(splice(pieces))
        if not fresh and set(courses) == set(pieces):
            break
        found = [*sheets, *_fitted_together(cloud, courses, sheets, step)]
    winner = settle_claims(found, len(cloud))
    found = [
        claim
        for number, claim in enumerate(found)
        if _holds(claim, winner[claim.members] == number)
    ]
    total = total_density(found, len(cloud))
    return [
        with_fringe(cloud, claim, total) if isinstance(claim, Line) and not cloud.width else claim
        for claim in progress.part(0.95, 1).each(found)
    ]


def _holds(claim: Structure, is_won: Mask) -> bool:
    """`is_won` tells at which of its members the claim is the densest."""
    is_solid = isinstance(claim, Sheet) or claim.is_more_than_clumps
    return is_solid and bool(is_won.mean() > LEAST_WON)


def _fitted_together(
    cloud: Cloud, courses: list[Course], sheets: list[Sheet], progress: Progress
) -> list[Structure]:
    """Each line fitted to what the other structures leave of the sites."""
    others = total_density(sheets, len(cloud))
    rough = [measure_line(cloud, course, others) for course in progress.part(0, 0.2).each(courses)]
    others += total_density(rough, len(cloud))
    lines = []
    for line in progress.part(0.2, 1).each(rough):
        others[line.sites] = np.maximum(others[line.sites] - line.density, 0)
        for refitted in fit_lines(cloud, line.course, others):
            others[refitted.sites] += refitted.density
            lines.append(refitted)
    return without_repeats(lines, len(cloud))
