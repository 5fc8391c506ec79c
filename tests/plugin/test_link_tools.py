import csv

import numpy as np
import pytest
from qgis.core import QgsProcessingException, QgsVectorLayer

from archipelago.benchmarks.tables import f1_score, measured_twice, people
from archipelago.plugin.resources import RESOURCES
from archipelago.scripts.session import run_and_load
from archipelago.tests.plugin.helpers import (
    Log,
    column,
    drawn_colours,
    floats,
    make_layer,
    reprojected,
    run,
    saved,
)

FIRST, SECOND, TRUTH = people(200, slips=0.4)
EXTRAS = dict.fromkeys(["NON_MATCHING", "NON_MATCHING_2", "REVIEW", "LINES"], "memory:")


def table(columns, **more):
    rows = len(next(iter(columns.values())))
    return make_layer([None] * rows, "", "None", row=list(range(rows)), **columns, **more)


def partners(results):
    return np.nan_to_num(floats(results["OUTPUT"], "row_2"), nan=-1)


def test_the_sample_airports_link_in_any_crs(tmp_path):
    old, new = (
        QgsVectorLayer(str(RESOURCES / f"airports_{age}.csv"), "<i>") for age in ("old", "new")
    )
    report = tmp_path / "report.html"
    results = run(
        "link",
        old,
        log := Log(),
        INPUT_2=reprojected(new, "EPSG:3310"),
        PREFIX="new_",
        REPORT=str(report),
        **EXTRAS,
    )
    output, count = results["OUTPUT"], results["NUM_LINKS"]
    assert count > 0.93 * old.featureCount() == 0.93 * output.featureCount()
    assert np.nanmax(np.abs(floats(output, "latitude") - floats(output, "new_lat"))) < 0.1
    counts = [results[name].featureCount() for name in ("NON_MATCHING", "NON_MATCHING_2", "LINES")]
    assert counts == [old.featureCount() - count, new.featureCount() - count, count]
    assert results["NON_MATCHING"].fields().names() == old.fields().names()
    assert "name with name (text); city with city (text)" in log.text
    page = report.read_text("utf-8")
    assert all(
        text in page for text in ("&lt;i&gt;", "<td>location</td>", "<svg", "Expected false")
    )


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "gpkg"])
def test_saved_tables_give_the_same_links(tmp_path, suffix):
    clean = partners(run("link", table(FIRST), INPUT_2=table(SECOND)))
    assert f1_score(clean, TRUTH) > 0.97
    one, other = (
        saved(table(t), tmp_path / f"{n}.{suffix}") for n, t in enumerate((FIRST, SECOND))
    )
    results = run("link", one, INPUT_2=other, OUTPUT=str(tmp_path / "out.gpkg"))
    np.testing.assert_array_equal(partners({"OUTPUT": QgsVectorLayer(results["OUTPUT"])}), clean)


def test_decisions_come_back_through_a_csv(tmp_path):
    first, path = table(FIRST), tmp_path / "review.csv"
    settings = {"INPUT_2": table(SECOND), "FIELDS": ["given"], "FIELDS_2": ["GIVEN"]}
    run("link", first, REVIEW=str(path), **settings)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert list(rows[0])[:6] == ["FID_1", "FID_2", "LINK_PROB", "DECISION", "A_given", "B_given"]
    rows.sort(key=lambda row: float(row["LINK_PROB"]))

    def decide(unlikely, likely):
        lines = [
            f"{row['FID_1']},{row['FID_2']},{d}"
            for row, d in ((rows[0], unlikely), (rows[-1], likely))
        ]
        (file := tmp_path / f"{unlikely.strip()}.csv").write_text(
            "\n".join(["FID_1,FID_2,DECISION", *lines])
        )
        return partners(run("link", first, DECISIONS=str(file), **settings))

    found = decide(" 1", "0")
    assert found[int(rows[0]["A_row"])] == int(rows[0]["B_row"])
    assert found[int(rows[-1]["A_row"])] != int(rows[-1]["B_row"])
    with pytest.raises(QgsProcessingException, match="is 'maybe'"):
        decide("maybe", "")


def test_cardinality_loses_no_row_in_a_geopackage(tmp_path):
    doubled = table({name: values * 2 for name, values in FIRST.items()})
    second = saved(table(SECOND), tmp_path / "second.gpkg")
    results = run("link", doubled, INPUT_2=second, CARDINALITY=1, OUTPUT=str(tmp_path / "out.gpkg"))
    assert (
        f1_score(partners({"OUTPUT": QgsVectorLayer(results["OUTPUT"])}), np.tile(TRUTH, 2)) > 0.97
    )


@pytest.mark.parametrize("tool", ["link", "linklatent"])
def test_measures_with_known_pairs_named_by_text(tool):
    one, other, pairs = measured_twice(0)
    columns = [
        {f"{side}{at}": values.tolist() for at, values in enumerate(t.T)}
        for side, t in zip("ab", (one, other))
    ]
    known = dict(pairs[:20].tolist())
    first = table(columns[0], partner=[str(known.get(row, "")) for row in range(60)])
    named = {"MEASURES": list(columns[0]), "MEASURES_2": list(columns[1])} if tool == "link" else {}
    results = run(
        tool, first, INPUT_2=table(columns[1]), KNOWN="partner", KEY_2="row", THRESHOLD=0, **named
    )
    is_right = partners(results)[pairs[:, 0]] == pairs[:, 1]
    assert results["NUM_LINKS"] == 60
    assert is_right[:20].all()
    assert is_right[20:].mean() > 0.65


@pytest.mark.parametrize(
    ("tool", "why"), [("link", "No field of one table"), ("linklatent", "measures that vary")]
)
def test_no_evidence_gives_no_links_and_says_why(tmp_path, tool, why):
    second = table({"colour": ["red", "blue"] * 100})
    results = run(
        tool, table(FIRST), log := Log(), INPUT_2=second, REPORT=str(tmp_path / "r.html"), **EXTRAS
    )
    assert column(results["OUTPUT"], "LINK_PROB") == [None] * 200
    assert why in log.text


@pytest.mark.parametrize("tool", ["link", "linklatent"])
def test_an_empty_table_gives_empty_outputs(tool):
    results = run(tool, make_layer([], given=["a"]), INPUT_2=table(SECOND), **EXTRAS)
    assert (results["OUTPUT"].featureCount(), results["NON_MATCHING_2"].featureCount()) == (0, 200)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"FIELDS": ["given"]}, "equally many"),
        ({"KNOWN": "row"}, "needs KEY_2"),
        ({"KNOWN": "town", "KEY_2": "town"}, "more than once"),
        ({"MEASURES": ["town"], "MEASURES_2": ["row"]}, "does not hold numbers"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("link", table(FIRST), INPUT_2=table(SECOND), **settings)


def test_the_result_loads_styled_by_how_sure_each_link_is():
    old, new = (str(RESOURCES / f"airports_{age}.csv") for age in ("old", "new"))
    inputs = {"INPUT": new, "INPUT_2": old}
    output = run_and_load("archipelago:link", inputs, {"OUTPUT": "memory:"}, Log())["OUTPUT"]
    kinds = [None if own is None else own >= 0.95 for own in column(output, "LINK_PROB")]
    pairs = set(zip(drawn_colours(output), kinds))
    assert len(pairs) == len(dict(pairs)) == len(set(kinds)) >= 2
