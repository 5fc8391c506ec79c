"""The cost of a leg, g. Costs are kept as logs, so no exponent or scale overflows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import InputError, check_choice, check_number
from .families import FAMILIES, Family, check_own, own_family

# The toolbox's choices, in its order.
COSTS = ("longest", "power", "exponential", "quadratic", "cosh")
# Past this the g-distance is the longest leg to within a hundred-thousandth.
GREATEST_EXPONENT = 1e6
# The default scale, in median legs of the spanning tree. Smaller is nearer to the longest leg.
SCALE_IN_LEGS = 3.0
# Lengths within this share of each other are equal but for rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Cost:
    """A family of g with its constants, or the caller's own g. With x = length ÷ scale:

    "longest": a path costs its longest leg    "excess": e^x − 1 − x
    "power": x^exponent                        "saturating": e^−x − 1 + x
    "exponential": e^x − 1                     "entropy": (1 + x) ln(1 + x) − x
    "quadratic": x + x²                        "double exponential": exp(exp(x^exponent)) − e
    "cosh": cosh x − 1

    A scale of None is taken from the data. An own g maps an array of lengths to their costs.
    """

    family: str | Callable[[Floats], Floats] = "longest"
    exponent: float = 2.0
    scale: float | None = None

    def __post_init__(self) -> None:
        if not callable(self.family):
            check_choice("The cost", self.family, list(FAMILIES))
        check_number("The exponent", self.exponent, 1, GREATEST_EXPONENT)
        check_number("The scale", self.scale, 0)
        if self.scale == 0:
            raise InputError("The scale must be more than 0. Leave it empty to have it chosen.")

    @property
    def is_longest(self) -> bool:
        return self.family == "longest"

    @property
    def is_straight(self) -> bool:
        """Whether no detour is ever cheaper than the direct leg."""
        return self.family == "power" and self.exponent == 1

    @property
    def is_convex(self) -> bool:
        """Whether g is known to be."""
        return not callable(self.family)

    @property
    def needs_scale(self) -> bool:
        return self.scale is None and self._family.has_scale

    def fitted(self, tree_lengths: Callable[[], Floats], longest: float) -> Cost:
        """This cost, made ready for points that have such a spanning tree and longest leg."""
        if callable(self.family):
            check_own(self.family, longest)
        if not self.needs_scale:
            return self
        lengths = tree_lengths()
        return replace(self, scale=SCALE_IN_LEGS * float(np.median(lengths)) if len(lengths) else 1)

    @property
    def gentler(self) -> Cost | None:
        """A cost whose detours are all detours for this one too, and that is concave in t²."""
        if self.family in ("longest", "cosh", "excess"):
            return Cost("power", 2)
        if self.family in ("power", "double exponential"):
            return Cost("power", min(2, self.exponent))
        if self.family == "exponential":
            return Cost("quadratic", scale=2 * self._unit)
        return self if self.is_convex else None

    def log_cost(self, length: Floats) -> Floats:
        """ln g(length). For the longest leg it is ln length, to be compared and never summed."""
        with np.errstate(divide="ignore", over="ignore"):
            return self._family.log_cost(length / self._unit, self.exponent)

    def length(self, log_cost: Floats) -> Floats:
        """The inverse of `log_cost`."""
        with np.errstate(divide="ignore", over="ignore"):
            return self._unit * self._family.inverse(log_cost, self.exponent)

    def is_detour(self, first: Floats, second: Floats, direct: Floats) -> np.ndarray:
        """Whether two legs, each shorter than a direct one, together cost no more than it."""
        is_shorter = np.maximum(first, second) < direct * (1 - ROUNDING)
        if self.is_longest:
            return is_shorter
        with np.errstate(over="ignore", invalid="ignore"):
            whole = self.log_cost(direct * (1 + ROUNDING))
            shares = np.exp(self.log_cost(first) - whole) + np.exp(self.log_cost(second) - whole)
        return is_shorter & (shares <= 1)

    def longest_second_leg(self, first: Floats, direct: Floats) -> Floats:
        """The longest leg that makes a detour with a first one, no longer than the direct one."""
        if self.is_longest:
            return np.where(first < direct, direct, 0)
        whole = self.log_cost(direct)
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.length(whole + np.log(-np.expm1(self.log_cost(first) - whole)))

    @property
    def _family(self) -> Family:
        return own_family(self.family) if callable(self.family) else FAMILIES[self.family]

    @property
    def _unit(self) -> float:
        if self.needs_scale:
            raise InputError(f"The {self.family} cost needs a scale.")
        return self.scale if self.scale and self._family.has_scale else 1.0


def check_cost(cost: object) -> None:
    if not isinstance(cost, Cost):
        raise InputError(f"The cost must be a Cost, such as Cost('power', 4), not {cost!r}.")


LONGEST_LEG = Cost()
SQUARE = Cost("power", 2)
