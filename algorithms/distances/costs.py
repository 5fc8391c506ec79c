"""The cost of a leg, g. Costs are kept as logs, so no exponent or scale overflows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import InputError, check_choice, check_number

COSTS = ("longest", "power", "exponential", "quadratic", "cosh")
# Past this the g-distance is the longest leg to within a hundred-thousandth.
GREATEST_EXPONENT = 1e6
# The default scale, in median legs of the spanning tree. Smaller is nearer to the longest leg.
SCALE_IN_LEGS = 3.0
# A leg of more scales than this costs as if it had this many, which is still a finite log.
MOST_SCALES = 1e300


@dataclass(frozen=True)
class Cost:
    """A family of g with its constants.

    "longest": a path costs its longest leg    "quadratic": t/s + (t/s)²
    "power": t^exponent                        "cosh": cosh(t/s) − 1
    "exponential": e^(t/s) − 1                 s is `scale`; None takes it from the data
    """

    family: str = "longest"
    exponent: float = 2.0
    scale: float | None = None

    def __post_init__(self) -> None:
        check_choice("The cost", self.family, COSTS)
        check_number("The exponent", self.exponent, 1, GREATEST_EXPONENT)
        check_number("The scale", self.scale, 0)
        if self.scale == 0:
            raise InputError("The scale must be more than 0. Leave it empty to have it chosen.")

    @property
    def is_longest(self) -> bool:
        return self.family == "longest"

    def fitted(self, tree_lengths: Floats) -> Cost:
        """This cost with a scale: its own, or one that suits the legs of a spanning tree."""
        return replace(self, scale=self.scale or SCALE_IN_LEGS * float(np.median(tree_lengths)))

    def log_cost(self, length: Floats) -> Floats:
        """ln g(length). For the longest leg it is ln length, to be compared and never summed."""
        with np.errstate(divide="ignore", over="ignore"):
            if self.family in ("longest", "power"):
                return np.log(length) * (1 if self.is_longest else self.exponent)
            ratio = np.minimum(length / self._scale, MOST_SCALES)
            if self.family == "quadratic":
                return np.log(ratio) + np.log1p(ratio)
            rise = np.log(-np.expm1(-ratio))
            return ratio + (rise if self.family == "exponential" else 2 * rise - np.log(2))

    def length(self, log_cost: Floats) -> Floats:
        """The inverse of `log_cost`."""
        if self.family in ("longest", "power"):
            return np.exp(log_cost / (1 if self.is_longest else self.exponent))
        if self.family == "exponential":
            return self._scale * np.logaddexp(0, log_cost)
        if self.family == "quadratic":
            log_root = np.logaddexp(0, log_cost + np.log(4)) / 2
            return self._scale * 2 * np.exp(log_cost - np.logaddexp(0, log_root))
        log_root = (log_cost + np.logaddexp(np.log(2), log_cost)) / 2
        return self._scale * np.logaddexp(0, np.logaddexp(log_cost, log_root))

    @property
    def _scale(self) -> float:
        if self.scale is None:
            raise InputError(f"The {self.family} cost needs a scale; see `fitted`.")
        return self.scale


LONGEST_LEG = Cost()
