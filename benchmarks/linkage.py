"""Record linkage through the toolbox at its defaults, beside Splink; and with no shared fields."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from splink import DuckDBAPI, Linker, SettingsCreator, block_on
from splink.comparison_library import JaroWinklerAtThresholds

from ..algorithms import link_measures
from .measuring import print_table
from .tables import f1_score, measured_twice, people

Case = tuple[str, pd.DataFrame, pd.DataFrame, np.ndarray]
DRAWS = 50


def cases(folder: Path | None) -> Iterator[Case]:
    """Each table has an `id` that is its row number. The truth is each first row's partner."""
    for path in sorted(folder.glob("*/truth.csv")) if folder else ():
        left, right = (
            pd.read_csv(path.with_name(f"{side}.csv"), dtype=str) for side in ("left", "right")
        )
        truth, pairs = np.full(len(left), -1), pd.read_csv(path).to_numpy(int)
        truth[pairs[:, 0]] = pairs[:, 1]
        yield path.parent.name, left, right, truth
    first, second, truth = people(100_000)
    left, right = (
        pd.DataFrame(table).replace("", None).rename_axis("id").reset_index()
        for table in (first, second)
    )
    yield "100,000 generated people", left, right, truth


def through_toolbox(files: list[Path], rows: int) -> tuple[np.ndarray, np.ndarray]:
    import processing

    inputs = {"INPUT": str(files[0]), "INPUT_2": str(files[1]), "PREFIX": "b_"}
    output = processing.run("archipelago:link", {**inputs, "OUTPUT": "memory:"})["OUTPUT"]
    partner, probability = np.full(rows, -1), np.zeros(rows)
    for feature in output.getFeatures("LINK_PROB IS NOT NULL"):
        row = int(feature["id"])
        partner[row], probability[row] = int(feature["b_id"]), feature["LINK_PROB"]
    return partner, probability


def through_splink(files: list[Path], rows: int) -> np.ndarray:
    """Ordinary settings: Jaro-Winkler on each field, and blocking on each field or pair of them."""
    tables = [pd.read_csv(file, dtype=str) for file in files]
    fields = [name for name in tables[0] if name != "id"]
    if rows > 20_000:
        rules = [block_on(a, b) for at, a in enumerate(fields) for b in fields[:at]]
    else:
        rules = [block_on(f"substr({name}, 1, 5)") for name in fields[:3]]
    settings = SettingsCreator(
        link_type="link_only",
        unique_id_column_name="id",
        comparisons=[
            JaroWinklerAtThresholds(name).configure(term_frequency_adjustments=True)
            for name in fields
        ],
        blocking_rules_to_generate_predictions=rules,
        probability_two_random_records_match=0.5 / rows,
    )
    database = DuckDBAPI()
    linker = Linker(
        [database.register(table, dataset_display_name=name) for table, name in zip(tables, "ab")],
        settings,
        log_level=logging.ERROR,
    )
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    for rule in (rules[0], rules[-1]):
        # Splink can underflow in training, and then keeps the estimates that it had.
        with suppress(ValueError):
            linker.training.estimate_parameters_using_expectation_maximisation(rule)
    found = linker.inference.predict(threshold_match_probability=0.5).as_pandas_dataframe()
    found = (
        found.sort_values("match_weight", ascending=False)
        .drop_duplicates("id_l")
        .drop_duplicates("id_r")
    )
    partner = np.full(rows, -1)
    partner[found["id_l"].astype(int)] = found["id_r"].astype(int)
    return partner


def shared_fields(folder: Path | None, scratch: Path) -> None:
    rows, given, is_right = [], [], []
    for number, (name, left, right, truth) in enumerate(cases(folder)):
        files = [scratch / f"{side}{number}.csv" for side in "ab"]
        for table, file in zip((left, right), files):
            table.to_csv(file, index=False)
        start = perf_counter()
        ours, probability = through_toolbox(files, len(truth))
        middle = perf_counter()
        peer = through_splink(files, len(truth))
        scores = [
            f1_score(p, truth) if (truth >= 0).any() else f"{(p >= 0).sum()} links"
            for p in (ours, peer)
        ]
        rows.append([name, scores[0], middle - start, scores[1], perf_counter() - middle])
        given.append(probability)
        is_right.append(ours == truth)
    print_table(
        "Linkage with shared fields", ["Tables", "F1", "Seconds", "Splink's F1", "Seconds"], rows
    )
    calibration = []
    for title, part in (("Given tables", slice(-1)), ("Generated people", slice(-1, None)))[
        not folder :
    ]:
        probability, is_true = np.concatenate(given[part]), np.concatenate(is_right[part])
        for low, high in ((0.6, 0.8), (0.9, 0.99)):
            near = (low < probability) & (probability < high)
            calibration.append([title, near.sum(), probability[near].mean(), is_true[near].mean()])
    print_table("Calibration", ["Tables", "Links", "Mean LINK_PROB", "Share right"], calibration)


def share_found(one: np.ndarray, other: np.ndarray, pairs: np.ndarray, known: int) -> list[float]:
    """Of the pairs that were not given: at a threshold of 0.5, and of 0."""
    links, (row, column) = (
        link_measures(one, other, known=pairs[:known], threshold=0),
        pairs[known:].T,
    )
    is_found = links.partner[row] == column
    return [float((is_found & (links.probability[row] >= 0.5)).mean()), float(is_found.mean())]


def no_shared_fields() -> Iterator[list[object]]:
    for known in (20, 5, 0):
        shares = [share_found(*measured_twice(seed), known) for seed in range(1000, 1000 + DRAWS)]
        yield [f"Generated, {known} known", *np.mean(shares, axis=0)]
    table = load_breast_cancer().data
    orders = (np.random.default_rng(seed).permutation(len(table)) for seed in range(10))
    shares = [
        share_found(table[:, :10], table[:, 20:], np.column_stack([rows, rows]), 85)
        for rows in orders
    ]
    yield ["Breast cancer, 15% known", *np.mean(shares, axis=0)]
    unrelated = (measured_twice(seed, correlation=0)[:2] for seed in range(100))
    yield [
        "Unrelated tables of 100 with no link",
        sum((link_measures(*t).partner < 0).all() for t in unrelated),
        "",
    ]


def main(folder: Path | None) -> None:
    print_table("No shared fields", ["Tables", "Share found", "At threshold 0"], no_shared_fields())
    with TemporaryDirectory() as scratch:
        shared_fields(folder, Path(scratch))
