"""Linking the rows of two tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Integers
from ..errors import InputError, check_number, check_whole_number
from ..progress import SILENT, Progress
from ..space.ground import Globe, Ground, choose_ground
from ..space.sites import as_points, has_location
from .fields import FieldPair, pair_fields
from .latent import NoEvidence, match_by_measures, read_measures
from .links import Cutoff, Links, make_links
from .matcher import Rules, Verdict, make_rules
from .shared import SURE, Shared
from .values import Field

Table = Mapping[str, Sequence[Any]]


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
        {name: Field(str(name), table[name]) for name in progress.part(0, 0).each(list(table))}
        for table in (first, second)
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
    keys = [pair.spelling[1] for pair in progress.part(0.1, 0.15).each(paired)]
    keys += [] if positions is None else list(positions.T)
    orders = _own_orders(sizes, keys, numbers)
    rules = make_rules(orders, one_to_one, known, forbidden)
    if not (keys and all(sizes)):
        why = "No field of one table is like any of the other. Choose the fields to compare."
        return _only_known(rules, orders, cutoff, why if all(sizes) else "A table has no rows.")

    order = np.append(orders[0], sizes[0] + orders[1])
    positions = None if positions is None else positions[order]
    shared = Shared(
        rules, order, paired, positions, ground, max_distance, progress.part(0.15, 0.27)
    )
    verdict, notes = shared.match(progress.part(0.27, 0.95)), []
    if numbers:
        both = read_measures(numbers[0][orders[0]], numbers[1][orders[1]], None)
        try:
            scores = both.scores(verdict.likely(SURE), progress.part(0.95, 1))
            verdict = verdict.with_evidence("measures", both.log_ratio(scores, verdict.pairs))
        except (NoEvidence, InputError) as reason:
            notes.append(f"The measures were not used. {reason}")
    links = make_links(verdict, orders, cutoff)
    if (links.partner < 0).all():
        notes.append("No pair of rows agrees enough more than unrelated rows do by chance.")
    named = [(pair.one.name, pair.other.name, pair.kind) for pair in paired]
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
    orders = _own_orders([len(side) for side in numbers], [], numbers)
    rules = make_rules(orders, one_to_one, known, forbidden)
    measures = read_measures(numbers[0][orders[0]], numbers[1][orders[1]], components)
    try:
        verdict, used = match_by_measures(measures, rules, progress)
    except NoEvidence as reason:
        return _only_known(rules, orders, cutoff, str(reason))
    links = make_links(verdict, orders, cutoff)
    return replace(links, notes=[f"Components lined up: {used}."])


def _only_known(rules: Rules, orders: tuple[Integers, Integers], cutoff: Cutoff, why: str) -> Links:
    pairs = rules.candidates([], few=-1)
    verdict = Verdict(pairs, np.ones(len(pairs)), np.zeros(len(pairs)), [])
    return replace(make_links(verdict, orders, cutoff), notes=[why])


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


def _own_orders(
    sizes: list[int], shared: list[Any], numbers: list[Floats]
) -> tuple[Integers, Integers]:
    """Each table's rows in the order of their values, so that the caller's order has no say."""
    orders = []
    for at, size in enumerate(sizes):
        keys = [np.split(key, sizes[:1])[at] for key in shared]
        keys += list(numbers[at].T) if numbers else []
        orders.append(np.lexsort([np.zeros(size), *keys[::-1]]))
    return orders[0], orders[1]
