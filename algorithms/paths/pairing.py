"""Which starts go to which ends."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Integers
from ..errors import InputError, as_pairs, check_choice


def listed_pairs(
    pairs: str | ArrayLike, starts: int, ends: int, limit: int
) -> tuple[Integers, Integers] | None:
    """The rows of each pair's start and end; None if each start goes to its nearest end."""
    if isinstance(pairs, str):
        check_choice("pairs", pairs, ("all", "nearest"))
        check_pair_count(starts * ends if pairs == "all" else starts, limit)
        if pairs == "nearest":
            return None
        return np.repeat(np.arange(starts), ends), np.tile(np.arange(ends), starts)
    rows = as_pairs("pairs", pairs, starts, ends)
    check_pair_count(len(rows), limit)
    return rows[:, 0], rows[:, 1]


def check_pair_count(count: int, limit: int) -> None:
    if count > limit:
        raise InputError(
            f"There are {count:,} pairs of a start and an end, and the limit is {limit:,}. "
            "Choose fewer starts or ends, or another pairing."
        )
