import itertools

import numpy as np
import polars as pl
import pytest
import twins

from rulesure._threads import Threads
from rulesure.search import beam
from rulesure.search.beam import BeamSearch, Shape
from rulesure.search.criteria import BOOSTING, ENTROPY, PRECISION, SQRT, WRACC, Goal
from rulesure.search.histogram import fill, find_exceptions
from rulesure.search.sampling import Rows, thin
from rulesure.search.terms import ALL_ROWS, LISTED, cover, gather

CRITERIA = [BOOSTING, WRACC, SQRT, ENTROPY]


def problem(seed, criterion, *, least_mass=0.0, two_sided=False):
    random = np.random.default_rng(seed)
    X = twins.loans(150, seed)[0].drop("seen")
    mass = random.uniform(0.5, 2, 150)
    sums = np.column_stack([mass * (random.random(150) < 0.4), mass])
    goal = Goal(criterion, *sums.sum(axis=0).tolist(), least_mass, 2.0, two_sided)
    return twins.binned(X, n_bins=5).bins, goal, sums


def best_gain(goal, sums, masks):
    totals = np.array(masks) @ sums
    return max(twins.gain(goal, s, m) for s, m in totals.tolist() if max(goal.least_mass, 1e-9) <= m < goal.mass - 1e-9)


def search(bins, *, length=2, values=1, width=2, n_jobs=1, **options):
    return BeamSearch(bins, Shape(length, values, width, **options), Threads(n_jobs))


@pytest.mark.parametrize(
    ("counts", "criterion", "expected"),
    [
        ((5, 5, 4, 1), ENTROPY, 0.278072),
        ((5, 5, 4, 1), SQRT, 1),
        ((5, 5, 4, 1), WRACC, 0.15),
        ((6, 4, 3, 0), ENTROPY, 0.281291),
        ((6, 4, 3, 0), SQRT, 1.732051),
        ((6, 4, 3, 0), WRACC, 0.12),
    ],
)
def test_worked_values_of_the_criteria(counts, criterion, expected):
    positives, negatives, p, n = counts
    x, y = np.repeat([0.0, 1, 0, 1], [p, positives - p, n, negatives - n]), np.repeat([1.0, 0], [positives, negatives])
    bins = twins.binned(x[:, None]).bins
    found = search(bins).run(bins, Goal(criterion, float(positives), 10.0, 0.0), np.column_stack([y, np.ones(10)]))
    assert (found.signal, found.mass) == (p, p + n)
    assert found.score == pytest.approx(expected, abs=1e-6)


def test_the_precision_criterion_is_wilsons_lower_limit():
    x, y = np.repeat([0.0, 1], 50), np.repeat([1.0, 0, 1, 0], [40, 10, 5, 45])
    bins, goal = twins.binned(x[:, None]).bins, Goal(PRECISION, 45.0, 100.0, 0.0, nats=1.959964**2 / 2)
    assert search(bins).run(bins, goal, np.column_stack([y, np.ones(100)])).score == pytest.approx(0.669629, abs=1e-6)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(("least_mass", "two_sided"), [(0.0, False), (40.0, False), (0.0, True)])
def test_a_scan_finds_the_best_term(criterion, least_mass, two_sided):
    for seed in range(6):
        bins, goal, sums = problem(seed, criterion, least_mass=least_mass, two_sided=two_sided)
        best = best_gain(goal, sums, [twins.term_cover(bins.codes, [term]) for term in twins.all_terms(bins, 1)])
        found = search(bins).run(bins, goal, sums, max_terms=1)
        assert (found.score if found else 0) == pytest.approx(max(best, 0))


@pytest.mark.parametrize("max_values", [2, 3, 4])
def test_a_list_grows_to_the_best_subset_where_the_criterion_is_a_sum(max_values):
    for seed in range(5):
        random = np.random.default_rng(seed)
        bins = twins.binned(pl.DataFrame({"c": random.choice([*"abcdefghij", None], 300).tolist()})).bins
        sums = np.column_stack([random.random(300) < 0.5, np.ones(300)])
        goal = Goal(WRACC, *sums.sum(axis=0).tolist(), 0.0)
        best = best_gain(goal, sums, [twins.term_cover(bins.codes, [t]) for t in twins.all_terms(bins, max_values)])
        found = search(bins, values=max_values).run(bins, goal, sums)
        assert found.score == pytest.approx(best)
        assert twins.term_cover(bins.codes, found.terms) @ sums == pytest.approx([found.signal, found.mass])


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_wide_beam_finds_the_best_pair_that_extends_an_offered_term(criterion):
    for seed in range(4):
        bins, goal, sums = problem(seed, criterion)
        engine = search(bins, width=100)
        found = engine.run(bins, goal, sums, max_terms=2)
        firsts = [f.terms[0] for f in engine.finalists() if len(f.terms) == 1]
        masks = [
            twins.term_cover(bins.codes, [first, term])
            for first, term in itertools.product(firsts, twins.all_terms(bins, 1))
            if term[0] != first[0] or (term[1] and first[1] and term[2] != first[2]) or term == first.tolist()
        ]
        assert len(firsts) == 2 * len(bins.nominal)
        assert (found.score if found else 0) == pytest.approx(max(0, best_gain(goal, sums, masks)))


@pytest.mark.parametrize("criterion", [BOOSTING, ENTROPY])
@pytest.mark.parametrize("masked", [False, True])
def test_sums_found_by_subtraction_are_those_of_the_covered_rows(criterion, masked):
    for seed in range(4):
        bins, goal, sums = problem(seed, criterion, two_sided=True)
        within = np.arange(150) % 3 > (0 if masked else -1)
        goal = goal._replace(signal=float(sums[within, 0].sum()), mass=float(sums[within, 1].sum()))
        engine = search(bins, length=3, values=2, width=12, keep=20)
        engine.run(bins, goal, sums, within=within.view(np.uint8) if masked else ALL_ROWS)
        finalists = engine.finalists()
        assert max(len(found.terms) for found in finalists) >= 3
        assert len({frozenset(map(tuple, found.terms.tolist())) for found in finalists}) == len(finalists)
        for found in finalists:
            signal, mass = (twins.term_cover(bins.codes, found.terms) & within) @ sums
            assert (found.signal, found.mass) == pytest.approx((signal, mass), abs=1e-9)
            assert found.score == pytest.approx(twins.gain(goal, signal, mass))
            assert len(set(found.terms[:, 0])) <= 3


def test_histograms_of_any_number_of_columns_in_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(beam, "_THREADED_CELLS", 0)
    for n_columns, n_jobs in itertools.product([3, 4, 5, 11], [1, 3]):
        X, y = twins.numbers(200, n_columns=n_columns)
        bins, sums = twins.binned(X).bins, np.column_stack([y, np.ones(200)])
        engine = search(bins, n_jobs=n_jobs)
        engine.run(bins, Goal(WRACC, float(y.sum()), 200.0, 0.0), sums, max_terms=1)
        slots = (bins.codes + bins.starts[:-1, None]).ravel()
        expected = [np.bincount(slots, np.tile(part, n_columns), bins.starts[-1]) for part in sums.T]
        assert (expected == engine._beam.histograms[0, 0].T).all()


def test_candidates_are_counted():
    bins = twins.binned(np.array([[1.0, 1], [2, 1], [3, 2], [4, 2]])).bins
    engine = search(bins)
    engine.run(bins, Goal(WRACC, 2.0, 4.0, 0.0), np.array([[1.0, 1], [1, 1], [0, 1], [0, 1]]), max_terms=1)
    assert engine.n_scored == 2 * (3 + 1)


def test_retuning_never_lowers_the_gain_and_sometimes_raises_it():
    changes = []
    for seed in range(20):
        bins, goal, sums = problem(seed, ENTROPY)
        engine = search(bins, length=3)
        found = engine.run(bins, goal, sums)
        engine.retune(bins, goal, sums, found.terms, len(found.terms) - 1)
        changes.append(twins.gain(goal, *twins.term_cover(bins.codes, found.terms) @ sums) - found.score)
    assert min(changes) > -1e-9
    assert max(changes) > 1e-4


@pytest.mark.parametrize("max_values", [1, 2, 3, 4, 6])
def test_the_cover_kernel(max_values):
    random = np.random.default_rng(0)
    codes, mask = random.integers(0, 9, (3, 200), np.uint8), np.empty(200, np.uint8)
    for _ in range(50):
        rule = np.zeros((2, LISTED + max_values), np.int32)
        rule[:, :LISTED] = random.integers(0, [3, 8, 2, 2], (2, 4))
        length = random.integers(max_values + 1)
        rule[1, 1], rule[1, LISTED : LISTED + length] = 0, np.sort(random.choice(range(2, 9), length, replace=False))
        for skip, kept in (-1, rule), (0, rule[1:]):
            cover(codes, rule, skip, ALL_ROWS, mask)
            assert (mask == twins.term_cover(codes, kept)).all()


def test_gather():
    codes, rows = np.arange(60, dtype=np.uint8).reshape(3, 20), np.array([19, 0, 0, 7], np.uint32)
    assert (gather(codes, rows) == codes[:, rows]).all()


def test_thinning_keeps_heavy_rows():
    weights = np.where(np.arange(50_000) % 1000, 1.0, 500.0)
    rows = Rows((weights > 1)[None].view(np.uint8), np.zeros(50_000, np.int16), weights)
    kept = thin(rows, 4000, np.random.default_rng(0))
    assert kept.weights[kept.codes[0] == 1].tolist() == [500] * 50
    assert kept.weights.sum() == pytest.approx(weights.sum(), rel=0.05)


def test_thinning_keeps_rare_classes_whole_and_the_weight_of_the_others():
    labels = np.repeat(np.arange(3, dtype=np.int16), [40_000, 10_000, 12])
    rows = Rows(labels[None].astype(np.uint8), labels, np.full(len(labels), 2.0))
    kept = thin(rows, 4000, np.random.default_rng(0))
    assert len(kept.labels) == pytest.approx(4000, rel=0.05)
    assert (kept.codes[0] == kept.labels).all()
    assert np.bincount(kept.labels)[2] == 12
    assert np.bincount(kept.labels, kept.weights) == pytest.approx([80_000, 20_000, 24], rel=0.07)


@pytest.mark.parametrize("seed", range(4))
def test_skipping_a_columns_usual_bin_changes_no_histogram(seed):
    random = np.random.default_rng(seed)
    X = np.where(random.random((1500, 9)) < np.linspace(0.02, 1, 9), random.normal(size=(1500, 9)), [0, np.nan, 5] * 3)
    bins, sums = twins.binned(X).bins, random.normal(size=(1500, 2))
    exceptions = find_exceptions(bins.codes)
    assert 0 < np.count_nonzero(exceptions.usual >= 0) < 9
    for share in 1, 0.5, 0.01:
        mask, histogram = random.random(1500) < share, np.empty((bins.starts[-1], 2))
        fill(bins, exceptions, 0, 9, mask.view(np.uint8), sums, histogram)
        expected = np.zeros_like(histogram)
        for codes, start in zip(bins.codes, bins.starts, strict=False):
            np.add.at(expected, codes[mask] + start, sums[mask])
        assert histogram == pytest.approx(expected, abs=1e-9)


def test_rounding_gives_no_lead_by_square_roots():
    """On each side, the class has exactly half of the mass."""
    bins = twins.binned(np.repeat([0.0, 1], 3)[:, None]).bins
    for mass in itertools.product([[0.1, 0.2, 0.3], [0.7, 0.1, 0.8], [0.6, 0.7, 1.3]], repeat=2):
        sums = np.column_stack([np.multiply(mass, [1, 1, 0]).ravel(), np.ravel(mass)])
        assert search(bins).run(bins, Goal(SQRT, *sums.sum(axis=0).tolist(), 0.0), sums) is None
