from datetime import date, timedelta
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.stats import multivariate_normal, norm

from archipelago.algorithms import InputError, link_measures, link_records
from archipelago.algorithms.linkage.alignment import Scores
from archipelago.algorithms.linkage.matcher import make_rules
from archipelago.algorithms.linkage.values import fold, read_number
from archipelago.algorithms.linkage.words import sharing_two_words
from archipelago.algorithms.progress import SILENT
from archipelago.benchmarks.tables import f1_score, measured_twice, people

FIRST, SECOND, TRUTH = people(400, slips=0.4)


def all_pairs(rows, columns):
    return make_rules((np.arange(rows), np.arange(columns)), True, (), ()).candidates([])


def test_the_matcher_is_near_the_sum_over_all_matchings():
    log_ratio = np.random.default_rng(0).normal(0, 2, (4, 5))
    odds, exact, total = np.exp(log_ratio) * 2 / (3 * 4), np.zeros((4, 5)), 0
    for partners in product(range(-1, 5), repeat=4):
        links = [(row, column) for row, column in enumerate(partners) if column >= 0]
        if len({column for _, column in links}) == len(links):
            total += (weight := np.prod([odds[link] for link in links]))
            for link in links:
                exact[link] += weight
    found = all_pairs(4, 5).probabilities(log_ratio.ravel(), links=2)
    np.testing.assert_allclose(found, exact.ravel() / total, atol=0.04)


def test_threshold_0_gives_the_best_full_assignment():
    probability = np.random.default_rng(0).uniform(0, 0.4, (6, 8))
    chosen = all_pairs(6, 8).choose(probability.ravel(), 0)
    best = np.ravel_multi_index(linear_sum_assignment(probability, maximize=True), (6, 8))
    assert sorted(chosen) == best.tolist()


def test_the_latent_ratio_is_that_of_a_bivariate_gaussian():
    scores = Scores(np.array([[0.3]]), np.array([[-1.2]]), np.array([0.8]))
    joint = multivariate_normal(cov=[[1, 0.8], [0.8, 1]]).logpdf([0.3, -1.2])
    rows = np.array([0])
    assert scores.log_ratio(rows, rows)[0] == pytest.approx(joint - norm.logpdf([0.3, -1.2]).sum())


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("  CAFÉ  Müller ", "cafe muller"),
        ("Łódź", "lodz"),
        ("ΑΘΉΝΑ", "αθηνα"),
        ("１２", "12"),
        (7.0, "7"),
        ("N/A", ""),
    ],
)
def test_folding(typed, clean):
    assert fold(typed) == clean


@pytest.mark.parametrize(
    ("typed", "number"),
    [("$1,234.50", 1234.5), ("1 200", 1200), ("−3e2", -300), ("12b", np.nan), ("1,2", np.nan)],
)
def test_numbers_as_text(typed, number):
    np.testing.assert_equal(read_number(typed), number)


@pytest.mark.parametrize("count", [4, 40, 2000])
def test_people_are_linked(count):
    first, second, truth = people(count)
    assert f1_score(link_records(first, second).partner, truth) > 0.98


def test_the_last_few_rows_of_small_tables_are_not_forced_together():
    cases = [people(40, shared=0.8, seed=seed) for seed in range(10)]
    links = [(link_records(first, second).partner, truth) for first, second, truth in cases]
    assert sum(((partner >= 0) & (partner != truth)).sum() for partner, truth in links) <= 2


def test_unrelated_tables_get_no_links_from_row_numbers():
    first, second, _ = people(1500, shared=0)
    numbers = {"id": range(1500), "ref": [f"R{row}" for row in range(1500)]}
    links = link_records(first | numbers, second | numbers)
    assert [name for name, *_ in links.fields] == list(first)
    assert (links.partner >= 0).sum() <= 2


def test_probabilities_mean_what_they_say():
    first, second, truth = people(5000, slips=0.8)
    links = link_records(
        *({name: table[name] for name in ("given", "town")} for table in (first, second))
    )
    is_right = truth[links.pairs[:, 0]] == links.pairs[:, 1]
    for low, high in ((0.6, 0.8), (0.9, 1)):
        near = (low < links.pair_probability) & (links.pair_probability <= high)
        assert near.sum() > 50
        assert is_right[near].mean() == pytest.approx(links.pair_probability[near].mean(), abs=0.1)


def test_row_order_field_names_and_spelling_change_nothing():
    order = np.random.default_rng(0).permutation(400)
    typed = {
        f"column {at}": [f" {values[row].upper().replace('E', 'É')}" for row in order]
        for at, values in enumerate(SECOND.values())
    }
    clean, messy = link_records(FIRST, SECOND), link_records(FIRST, typed)
    np.testing.assert_array_equal(
        np.where(messy.partner < 0, -1, order[messy.partner]), clean.partner
    )
    np.testing.assert_allclose(messy.probability, clean.probability)


@pytest.mark.parametrize(
    "layout", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%Y%m%d", "serial"]
)
def test_dates_and_numbers_typed_as_text_are_as_good(layout):
    def spell(day):
        return (day - date(1899, 12, 30)).days if layout == "serial" else day.strftime(layout)

    rng = np.random.default_rng(0)
    days = [date(1980, 1, 1) + timedelta(int(day)) for day in rng.integers(9000, size=150)]
    first = {"born": days, "pay": rng.uniform(500, 9000, 150).round(2).tolist()}
    pay = [f"{n:,.2f}".translate(str.maketrans(",.", ".,")) for n in first["pay"]]
    links = link_records(first, {"born": [spell(day) for day in days], "pay": pay})
    assert [kind for *_, kind in links.fields] == ["date", "number"]
    np.testing.assert_array_equal(links.probability, link_records(first, first).probability)
    assert links.partner.tolist() == list(range(150))


def test_location_links_and_the_greatest_distance_bars():
    rng = np.random.default_rng(0)
    places = rng.uniform(0, 1, (300, 2))
    moved = places + rng.normal(0, 1e-4, (300, 2))
    settings = {"locations": (places, moved), "geographic": True}
    assert f1_score(link_records({}, {}, **settings).partner, np.arange(300)) > 0.99
    is_linked = link_records({}, {}, max_distance=12, **settings).partner >= 0
    assert 50 < is_linked.sum() < 200
    assert (np.hypot(*(places - moved)[is_linked].T) * 110_500 < 12).all()


def test_several_rows_may_share_a_partner():
    doubled = {name: values * 2 for name, values in FIRST.items()}
    assert (
        f1_score(link_records(doubled, SECOND, one_to_one=False).partner, np.tile(TRUTH, 2)) > 0.97
    )


def test_known_pairs_are_kept_and_forbidden_ones_are_not():
    lone, linked = np.flatnonzero(TRUTH < 0)[0], np.flatnonzero(TRUTH >= 0)[:2]
    links = link_records(
        FIRST, SECOND, known=[(lone, TRUTH[linked[0]])], forbidden=[(linked[1], TRUTH[linked[1]])]
    )
    assert links.partner[[lone, *linked]].tolist() == [TRUTH[linked[0]], -1, -1]
    assert links.probability[lone] == 1


def test_max_false_bounds_the_expected_share():
    weak = [{"given": table["given"], "town": table["town"]} for table in (FIRST, SECOND)]
    strict, loose = (link_records(*weak, max_false=share) for share in (0.02, 0.2))
    assert (
        0
        < strict.expected_false
        <= 0.02 * (strict.partner >= 0).sum()
        < 0.02 * (loose.partner >= 0).sum()
    )


CELLS = st.sampled_from([None, "", "ann", "anne", "bo", 1, 2.5, np.nan, "1/2/2020", "東京"])
TABLES = st.integers(0, 6).flatmap(
    lambda rows: st.dictionaries(
        st.sampled_from("abc"), st.lists(CELLS, min_size=rows, max_size=rows), min_size=1
    )
)


@given(TABLES, TABLES, st.sampled_from([0, 0.5]), st.booleans())
def test_any_small_tables_give_a_matching(first, second, threshold, by_hand):
    fields = list(zip(first, second)) if by_hand else None
    links = link_records(first, second, threshold=threshold, fields=fields)
    linked = links.partner >= 0
    assert len(set(links.partner[linked])) == linked.sum()
    assert ((links.probability[linked] >= threshold) & (links.probability[linked] <= 1)).all()
    assert linked.any() or links.notes


@pytest.mark.parametrize(("known", "least"), [(20, 0.72), (4, 0.7), (0, 0.6)])
def test_measures_link_in_any_units_despite_gaps_constants_and_outliers(known, least):
    shares = []
    for seed in range(4):
        (one, other, pairs), rng = measured_twice(seed), np.random.default_rng(seed)
        one = np.vstack([one, rng.normal(0, 20, (3, 100))]) * 10 ** rng.uniform(-3, 3, 100) + 500
        other = np.c_[
            np.where(rng.random(other.shape) < 0.03, np.nan, other),
            np.ones(70),
            np.full(70, np.nan),
        ]
        links = link_measures(one, other, known=pairs[:known], threshold=0)
        shares.append((links.partner[pairs[known:, 0]] == pairs[known:, 1]).mean())
    assert np.mean(shares) > least


@pytest.mark.parametrize("known", [0, 20])
def test_unrelated_measures_are_refused(known):
    for seed in range(4):
        one, other, pairs = measured_twice(seed, correlation=0)
        links = link_measures(one, other, known=pairs[:known], threshold=0)
        assert (links.partner >= 0).sum() == known
        assert "no better than chance" in links.notes[0]


def test_measures_add_to_a_weak_field():
    one, other, pairs = measured_twice(0, (300, 300), 250)
    truth, names = np.full(300, -1), np.array(people(600, slips=0)[0]["given"])
    truth[pairs[:, 0]] = pairs[:, 1]
    names[300 + pairs[:, 1]] = names[pairs[:, 0]]
    tables = {"name": names[:300]}, {"name": names[300:]}
    alone, both = (
        f1_score(link_records(*tables, measures=m).partner, truth) for m in (None, (one, other))
    )
    assert both > alone + 0.05


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="second table two partners"):
        link_records(FIRST, SECOND, known=[(0, 1), (2, 1)])
    with pytest.raises(InputError, match="no field 'age'"):
        link_records(FIRST, SECOND, fields=[("age", "town")])
    with pytest.raises(InputError, match="needs a location"):
        link_records(FIRST, SECOND, max_distance=5)
    with pytest.raises(InputError, match="500 by 500"):
        link_measures(*measured_twice(0, (600, 600))[:2])


def test_rows_that_share_two_words_are_found():
    rng = np.random.default_rng(0)
    texts = ["", *(f"w{n} x{n % 7}" for n in range(60))]
    spellings = [(texts, rng.integers(61, size=80)), (["", *"abcdefgh"], rng.integers(9, size=80))]
    words = [{w for own, code in spellings for w in own[code[row]].split()} for row in range(80)]
    expected = {(a, b) for a in range(40) for b in range(40) if len(words[a] & words[40 + b]) > 1}
    assert set(zip(*np.hstack(list(sharing_two_words(spellings, 40, SILENT))))) == expected


@pytest.mark.parametrize("blank", [False, True])
def test_large_tables_link_as_well_as_small_ones(blank):
    first, second, truth = people(21_000)
    if blank:
        first, second = ({name: [None] * 21_000 for name in first} for _ in range(2))
    partner = link_records(first, second, fields=[(name, name) for name in first]).partner
    assert (partner < 0).all() if blank else f1_score(partner, truth) > 0.99
