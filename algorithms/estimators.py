"""The engine as a scikit-learn clusterer. No other module needs scikit-learn."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import validation

from .clusters.continents import find_continents
from .distances.costs import Cost


class Continents(ClusterMixin, BaseEstimator):
    """Continents as clusters. The parameters are those of `find_continents`, and of `Cost`.

    After `fit`, `labels_` holds each point's continent (-1 for sea), `island_` its island and
    `density_` its density. `result_` is the whole `Archipelago`.
    """

    def __init__(
        self,
        *,
        sea_level: float | None = None,
        land_share: float | None = None,
        count: int | None = None,
        min_size: int | None = None,
        assign_sea: bool = False,
        cost: str = "longest",
        exponent: float = 2.0,
        scale: float | None = None,
        laplacian: str = "symmetric",
        neighbours: int | None = None,
        stacks: str = "all",
        geographic: bool = False,
    ) -> None:
        self.sea_level = sea_level
        self.land_share = land_share
        self.count = count
        self.min_size = min_size
        self.assign_sea = assign_sea
        self.cost = cost
        self.exponent = exponent
        self.scale = scale
        self.laplacian = laplacian
        self.neighbours = neighbours
        self.stacks = stacks
        self.geographic = geographic

    def fit(
        self,
        X: ArrayLike,  # noqa: N803 (scikit-learn's name)
        y: object = None,
        sample_weight: ArrayLike | None = None,
    ) -> Continents:
        # scikit-learn 1.6 turned this method into a function.
        validate = getattr(validation, "validate_data", None) or BaseEstimator._validate_data
        points = validate(self, X, dtype=float)
        weights = validation._check_sample_weight(sample_weight, points)
        settings: dict[str, Any] = self.get_params()
        cost = Cost(*(settings.pop(name) for name in ("cost", "exponent", "scale")))
        self.result_ = find_continents(points, weights=weights, cost=cost, **settings)
        self.labels_ = self.result_.continent
        self.island_ = self.result_.island
        self.density_ = self.result_.density
        return self
