"""The engine's one error for bad input, and the checks that many calls share."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, isfinite
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Integers


class InputError(ValueError):
    """The input can't be used. The message says why, in words for a GIS user."""


def check_whole_number(name: str, value: int | None, least: int = 1) -> None:
    """Refuse an optional setting that is not a whole number of at least `least`."""
    if value is not None and not (isinstance(value, Integral) and value >= least):
        raise InputError(f"{name} must be a whole number of at least {least}, not {value}.")


def check_number(name: str, value: float | None, least: float, most: float = inf) -> None:
    """Refuse an optional setting that is not a finite number from `least` to `most`."""
    if value is not None and not (
        isinstance(value, Real) and isfinite(value) and least <= value <= most
    ):
        span = f"of at least {least:g}" if most == inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be a finite number {span}, not {value}.")


def check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def as_pairs(name: str, pairs: ArrayLike, first_rows: int, second_rows: int) -> Integers:
    """The caller's pairs of rows of two arrays, as an (n, 2) array."""
    rows = np.asarray(pairs) if np.size(pairs) else np.empty((0, 2), int)
    is_table = rows.ndim == 2 and rows.shape[1] == 2 and rows.dtype.kind in "iu"
    if not (is_table and ((rows >= 0) & (rows < [first_rows, second_rows])).all()):
        raise InputError(f"{name} must be pairs of row numbers, one from each side.")
    return rows.astype(int)
