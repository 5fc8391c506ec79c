"""Point sets and slow, plain answers that many tests share."""

import numpy as np
from hypothesis import strategies as st

from archipelago.algorithms import Cost


def blobs(centres, sizes, spread=1.0, seed=0):
    """Gaussian blobs, and each point's blob."""
    rng = np.random.default_rng(seed)
    label = np.repeat(np.arange(len(centres)), sizes)
    centres = np.asarray(centres, float)[label]
    return centres + spread * rng.normal(size=centres.shape), label


def towns(seed=0):
    """Three blobs of longitudes and latitudes near Denver, a few kilometres wide."""
    return blobs([(-105, 39.6), (-104.7, 39.7), (-105, 39.9)], [300, 200, 100], 0.015, seed)


@st.composite
def awkward_points(draw, most=120, dimensions=(1, 2, 3, 5)):
    """Clumps, grids, lines and stacks, at any scale and maybe far from the origin."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count, dimension = draw(st.integers(1, most)), draw(st.sampled_from(dimensions))
    kind = draw(st.sampled_from(["clumps", "grid", "line", "stacks", "even"]))
    points = rng.random((count, dimension))
    if kind == "clumps":
        clump = rng.integers(4, size=count)
        points = 20 * rng.random((4, dimension))[clump] + points * 10.0 ** -clump[:, None]
    elif kind == "grid":
        points = np.floor(points * 8)
    elif kind == "line":
        points = np.outer(points[:, 0], np.arange(dimension) + 1)
    elif kind == "stacks":
        points = points[rng.integers(max(1, count // 4), size=count)]
    return points * draw(st.sampled_from([1, 1000])) + draw(st.sampled_from([0, 4.5e6]))


def over_all_paths(cost, combine, stones=None):
    """Floyd and Warshall's least cost between all pairs, with legs combined by `combine`."""
    best = cost.copy()
    for via in range(len(best))[:stones]:
        best = np.minimum(best, combine(best[:, via, None], best[via]))
    return best


def costs():
    scaled = ["exponential", "quadratic", "cosh", "excess", "saturating", "entropy"]
    return st.one_of(
        st.just(Cost("longest")),
        st.builds(Cost, st.just("power"), st.sampled_from([1, 1.05, 1.5, 2, 3, 8, 200])),
        st.builds(Cost, st.just("power"), st.floats(1, 200)),
        st.builds(Cost, st.sampled_from(scaled), scale=st.sampled_from([1e-3, 0.3, 50])),
        st.just(Cost(lambda t: t + t**3)),
    )


def brute_distances(lengths, stones, cost):
    """g-distances on the complete graph, where only the first `stones` places are stepped on."""
    combine = np.maximum if cost.is_longest else np.logaddexp
    return cost.length(over_all_paths(cost.log_cost(lengths), combine, stones))
