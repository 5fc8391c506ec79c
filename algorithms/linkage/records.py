"""Linking the rows of two tables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix

from ..arrays import Floats, Integers
from ..errors import InputError, check_number, check_whole_number
from ..progress import SILENT, Progress
from ..space.ground import Globe, Ground, choose_ground
from ..space.sites import as_points, has_location
from .candidates import near_pairs, record_grams, similar_pairs
from .comparisons import MOST_HALVINGS, Comparison, NearComparison, compare_field
from .fields import FieldPair, pair_fields
from .grams import cosines
from .latent import NoEvidence, match_by_measures, read_measures
from .learning import learn
from .links import Cutoff, Links, make_links
from .matcher import Rules, make_rules
from .values import Field

Table = Mapping[str, Sequence[Any]]
# Links at least this likely teach how the measures line up.
TEACHING = 0.9


def link_records(
    first: Table,
    second: Table,
    *,
    fields: Sequence[tuple[str, str]] | None = None,
    locations: tuple[ArrayLike, ArrayLike] | None = None,
    geographic: bool | Globe = False,
    max_distance: float | None = None,
    measures: tuple[ArrayLike, ArrayLike] | None = None,
    one_to_one: bool = True,
    known: ArrayLike = (),
    forbidden: ArrayLike = (),
    threshold: float = 0.5,
    max_false: float | None = None,
    progress: Progress = SILENT,
) -> Links:
    """Link two tables, each a mapping from field names to values. None and NaN are missing.

    fields: pairs of names to compare. By default they are paired by name and content.
    locations, measures: an array for each table, of coordinates or of numbers with no counterpart.
    one_to_one: False lets several rows of the first table share a partner.
    known, forbidden: pairs of row numbers that are links, and that are not.
    threshold: the least probability of a link; 0 gives the best full assignment.
    max_false: instead, link as many as keep the expected share of false links under this.
    """
    cutoff, ground = Cutoff(threshold, max_false), choose_ground(geographic)
    check_number("The greatest distance", max_distance, 0)
    if max_distance is not None and locations is None:
        raise InputError("A greatest distance needs a location in both tables.")
    tables = [
        {name: Field(str(name), values) for name, values in t.items()} for t in (first, second)
    ]
    places, numbers = ([as_points(side) for side in both or ()] for both in (locations, measures))
    sizes = [
        _row_count(table, *places[at : at + 1], *numbers[at : at + 1])
        for at, table in enumerate(tables)
    ]
    paired = _paired(tables, fields, progress.part(0, 0.1))
    if not (paired or places) and numbers:
        return _link_by_measures(numbers, None, one_to_one, known, forbidden, cutoff, progress)

    positions = np.vstack([_positions(ground, side) for side in places]) if places else None
    keys = [pair.spelling[1] for pair in paired] + ([] if positions is None else list(positions.T))
    orders = _own_orders(
        [
            [*(key[rows] for key in keys), *(numbers[at].T if numbers else ())]
            for at, rows in enumerate((slice(sizes[0]), slice(sizes[0], None)))
        ],
        sizes,
    )
    rules, order = (
        make_rules(orders, one_to_one, known, forbidden),
        np.append(orders[0], sizes[0] + orders[1]),
    )
    named = [(pair.one.name, pair.other.name, pair.kind) for pair in paired]
    if not (keys and min(sizes)):
        why = "No field of one table is like any of the other. Choose the fields to compare."
        return _only_known(rules, orders, cutoff, why if min(sizes) else "A table has no rows.")

    comparisons = [own for pair in paired for own in compare_field(pair, order, rules.rows)]
    if positions is not None:
        comparisons.append(NearComparison("location", positions[order], MOST_HALVINGS))
    records = record_grams(
        [(pair.spelling[0], pair.spelling[1][order]) for pair in paired], len(order)
    )
    pairs = rules.candidates(_found(records, comparisons, rules.rows, progress.part(0.2, 0.55)))
    # An empty row is no record.
    is_filled = np.diff(records.indptr) > 0
    if positions is not None:
        positions = positions[order]
        is_filled |= has_location(positions)
        if max_distance is not None:
            pairs = pairs.only(
                ~(
                    ground.lengths(positions[pairs.row], positions[rules.rows + pairs.column])
                    > max_distance
                )
            )
    pairs = pairs.only(is_filled[pairs.row] & is_filled[rules.rows + pairs.column])
    if not len(pairs):
        return replace(
            _only_known(rules, orders, cutoff, "No two rows have anything in common."), fields=named
        )

    likeness = (
        cosines(records, pairs.row, rules.rows + pairs.column, progress.part(0.55, 0.6))
        if paired
        else None
    )
    probability, log_ratio, parts = learn(pairs, comparisons, likeness, progress.part(0.6, 0.95))
    evidence, notes = [(own.name, part) for own, part in zip(comparisons, parts)], []
    if numbers:
        both = read_measures(numbers[0][orders[0]], numbers[1][orders[1]], None)
        sure = np.array([pairs.row, pairs.column])[:, probability >= TEACHING]
        try:
            more = both.log_ratio(both.scores(sure, progress.part(0.95, 1)), pairs)
            probability = pairs.settle(log_ratio + more, probability.sum())
            evidence.append(("measures", more))
        except (NoEvidence, InputError) as reason:
            notes.append(f"The measures were not used. {reason}")
    links = make_links(pairs, probability, orders, cutoff, evidence)
    if (links.partner < 0).all():
        notes.append("No pair of rows agrees more than unrelated rows do by chance.")
    return replace(links, fields=named, notes=notes)


def link_measures(
    first: ArrayLike,
    second: ArrayLike,
    *,
    components: int | None = None,
    known: ArrayLike = (),
    forbidden: ArrayLike = (),
    threshold: float = 0.5,
    max_false: float | None = None,
    progress: Progress = SILENT,
) -> Links:
    """Link the rows of two arrays of numbers that share no column; see `link_records`.

    components: how many to line up. By default it is chosen.
    """
    check_whole_number("The number of components", components)
    numbers, cutoff = [as_points(first), as_points(second)], Cutoff(threshold, max_false)
    return _link_by_measures(numbers, components, True, known, forbidden, cutoff, progress)


def _link_by_measures(
    numbers: list[Floats],
    components: int | None,
    one_to_one: bool,
    known: ArrayLike,
    forbidden: ArrayLike,
    cutoff: Cutoff,
    progress: Progress,
) -> Links:
    orders = _own_orders([list(side.T[:5]) for side in numbers], [len(side) for side in numbers])
    rules = make_rules(orders, one_to_one, known, forbidden)
    measures = read_measures(numbers[0][orders[0]], numbers[1][orders[1]], components)
    try:
        pairs, probability, log_ratio, used = match_by_measures(measures, rules, progress)
    except NoEvidence as reason:
        return _only_known(rules, orders, cutoff, str(reason))
    links = make_links(pairs, probability, orders, cutoff, [("measures", log_ratio)])
    return replace(links, notes=[f"Components lined up: {used}."])


def _only_known(rules: Rules, orders: tuple[Integers, Integers], cutoff: Cutoff, why: str) -> Links:
    pairs = rules.candidates([], few=-1)
    return replace(make_links(pairs, np.ones(len(pairs)), orders, cutoff, []), notes=[why])


def _row_count(table: dict[str, Field], *arrays: Floats) -> int:
    counts = {len(field.code) for field in table.values()} | set(map(len, arrays))
    if len(counts) > 1:
        raise InputError(f"A table's columns must be equally long, not {sorted(counts)}.")
    return counts.pop() if counts else 0


def _paired(
    tables: list[dict[str, Field]], names: Sequence[tuple[str, str]] | None, progress: Progress
) -> list[FieldPair]:
    if names is None:
        return pair_fields(list(tables[0].values()), list(tables[1].values()), progress)
    try:
        return [FieldPair(tables[0][one], tables[1][other]) for one, other in names]
    except KeyError as error:
        raise InputError(f"There is no field {error}.") from error


def _positions(ground: Ground, places: Floats) -> Floats:
    located = has_location(places)
    known = ground.positions(ground.tidy(places[located]))
    positions = np.full((len(places), known.shape[1]), np.nan)
    positions[located] = known
    return positions


def _own_orders(keys: list[list[Any]], sizes: list[int]) -> tuple[Integers, Integers]:
    """Rows in the order of their values, so that the caller's order has no say."""
    first, second = (np.lexsort([np.zeros(size), *own[::-1]]) for own, size in zip(keys, sizes))
    return first, second


def _found(
    records: csr_matrix, comparisons: list[Comparison], split: int, progress: Progress
) -> Iterator[Integers]:
    """Pairs with like texts, pairs that are near on the ground, and pairs with near numbers."""
    yield similar_pairs(records[:split], records[split:], progress.part(0, 0.4))
    yield similar_pairs(records[split:], records[:split], progress.part(0.4, 0.8))[::-1]
    near = [own.places for own in comparisons if isinstance(own, NearComparison)]
    spaces = [places for places in near if places.shape[1] > 1]
    if (
        ranks := [places for places in near if places.shape[1] == 1]
        if 2 * len(near) >= len(comparisons)
        else []
    ):
        spaces.append(np.nan_to_num(np.hstack(ranks), nan=len(ranks[0]) / 2))
    for places in spaces:
        yield near_pairs(places[:split], places[split:], progress.part(0.8, 0.8))
        yield near_pairs(places[split:], places[:split], progress.part(0.8, 0.8))[::-1]
