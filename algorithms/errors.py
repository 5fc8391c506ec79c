"""The engine's one error for bad input, and the checks that many calls share."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, isfinite
from numbers import Integral, Real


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
