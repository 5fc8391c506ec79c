"""Choosing among claims that show the same structure at different widths."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from .claims import Structure

# The log likelihood that a claim must gain on narrower ones, for each of its members, and the
# most that one site can count.
MARGIN, MOST_GAIN = 0.15, 3.0
# A narrow claim keeps the sites where it is this many times as dense as a wide one.
OUTSHINES = 10.0
# Reaches over which a line must fail to be cut: at first, and once it has been led over crossings.
SHORT_CUT, LONG_CUT = 1.5, 5.0


def standing_claims(
    claims: Sequence[Structure], settled: Sequence[Structure], sites: int
) -> list[Structure]:
    """The best account of the sites that the settled claims leave.

    A wide claim that only blurs narrow ones falls. One that does more swallows them.
    """
    taken = np.zeros(sites)
    for claim in settled:
        taken[claim.members] = np.inf
    free = [part for claim in claims for part in _untaken(claim, taken, SHORT_CUT)]
    return without_repeats(_without_blurs(free, sites), sites, SHORT_CUT)


def without_repeats(
    claims: Sequence[Structure], sites: int, cut: float = LONG_CUT
) -> list[Structure]:
    """What is left of each claim once wider ones have taken their members. Lines go first."""
    standing, taken = list[Structure](), np.zeros(sites)
    for claim in sorted(claims, key=lambda claim: (claim.dimension, -claim.width)):
        for part in _untaken(claim, taken, cut):
            standing.append(part)
            taken[part.members] += part.density[part.is_member]
    return standing


def _untaken(claim: Structure, taken: Floats, cut: float) -> Sequence[Structure]:
    """`taken` is the density of other claims at their members."""
    is_taken = taken[claim.sites] * OUTSHINES > claim.density
    return claim.parts(np.where(is_taken, -1.0, 1.0) * claim.is_member, cut)


def _without_blurs(claims: Sequence[Structure], sites: int) -> list[Structure]:
    sharp, narrower = list[Structure](), np.zeros(sites)
    for claim in sorted(claims, key=lambda claim: claim.width):
        own, rival = claim.density + claim.background, narrower[claim.sites] + claim.background
        gain = np.log(own / rival).clip(-MOST_GAIN, MOST_GAIN)
        for part in claim.parts(gain - MARGIN * claim.is_member, SHORT_CUT):
            sharp.append(part)
            narrower[part.sites] = np.maximum(narrower[part.sites], part.density)
    return sharp
