"""Guarantees by simulation, and the shortcuts that would make them false.

Every population here has known true precisions. Most have no signal at all, which is where a search flatters itself
most. A count of false guarantees passes unless it is improbably high for a true rate of 5%.
"""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binom

import rulesure as rs
from rulesure.theory import binomial_low
from rulesure.trust.description import price_of

pytestmark = pytest.mark.filterwarnings("ignore::rulesure.errors.Notice")


def plausible(false, runs, rate=0.05):
    return binom.sf(false - 1, runs, rate) > 0.005


class Population:
    """A finite table with a chance of the class for each row; samples are drawn from it with replacement."""

    def __init__(self, signal=1.0, seed=0):
        random = np.random.default_rng(seed)
        columns = {f"x{j}": random.random(4000).round(2) for j in range(4)}
        self.X = pl.DataFrame(columns | {"kind": random.choice(list("abcdefgh"), 4000)})
        risky = (columns["x0"] > 0.6) & (columns["x1"] < 0.7) | (self.X["kind"].to_numpy() == "a")
        self.chance = 0.25 + signal * 0.5 * risky

    def sample(self, size, seed):
        random = np.random.default_rng(seed)
        rows = random.integers(len(self.X), size=size)
        return self.X[rows], random.random(size) < self.chance[rows]

    def is_false(self, model, certificate=None):
        certificate = certificate or model.certificate
        right = {True: self.chance, False: 1 - self.chance}
        cover = model.decides(self.X) if model.kind in ("list", "tree") else model.cover(self.X)
        false = [
            right[rule.label][rows].mean() < figures.precision_low
            for rule, rows, figures in zip(model.rules, cover.T, certificate.rules, strict=True)
        ]
        answered = np.where(model.predict(self.X), self.chance, 1 - self.chance)
        if certificate.any_rule is not None:
            false.append(answered[cover.any(axis=1)].mean() < certificate.any_rule.precision_low)
        if certificate.otherwise is not None:
            false.append(answered[~cover.any(axis=1)].mean() < certificate.otherwise.precision_low)
        if certificate.error_high is not None:
            false.append(1 - answered.mean() > certificate.error_high)
        return any(false)


@pytest.mark.parametrize(
    "options",
    [
        {"target_class": True},
        {"target_class": True, "min_precision": 0.6},
        {},
        {"target_class": True, "holdout": 0},
        {"holdout": 0, "min_precision": 0.5},
    ],
    ids=str,
)
def test_mined_guarantees_hold(options):
    population, runs = Population(), 100
    models = [rs.RuleMiner(**options).fit(*population.sample(800, seed)).model_ for seed in range(runs)]
    assert sum(bool(model.rules) for model in models) > runs / 2
    assert plausible(sum(map(population.is_false, models)), runs)


@pytest.mark.parametrize("learner", ["RuleVotingClassifier", "RuleListClassifier", "RuleTreeClassifier"])
def test_a_classifiers_guarantees_hold(learner):
    population, runs = Population(), 150
    sure = rs.CertifiedClassifier(getattr(rs, learner)(max_conditions=8), choose_size=False)
    assert plausible(sum(population.is_false(sure.fit(*population.sample(400, s)).model_) for s in range(runs)), runs)


@pytest.mark.parametrize(("holdout", "groups"), [(0.3, None), (0, None), (0.3, "customer")])
def test_guarantees_on_a_streamed_table_hold(tmp_path, holdout, groups):
    population, runs, path, models = Population(), 60, tmp_path / "long.parquet", []
    for seed in range(runs):
        X, y = population.sample(1500, seed)
        table = X.with_columns(y=y)
        if groups:  # a customer's rows are all alike, and those of the class come in greater numbers
            table = table.with_row_index(groups)[np.repeat(np.arange(1500), 1 + 4 * y)]
        table.write_parquet(path)
        miner = rs.RuleMiner(target_class=True, holdout=holdout, random_state=seed)
        models.append(miner.fit_file(path, "y", groups=groups, max_rows=600).model_)
    assert sum(bool(model.rules) for model in models) > runs / 2
    assert plausible(sum(map(population.is_false, models)), runs)


def test_guarantees_on_new_rows_hold_and_are_not_idle():
    population, runs = Population(), 400
    model = rs.RuleMiner(target_class=True).fit(*population.sample(3000, 0)).model_
    certificates = [rs.certify(model, *population.sample(500, seed), confidence=0.5) for seed in range(1, runs + 1)]
    false = sum(population.is_false(model, certificate) for certificate in certificates)
    assert 0.15 * runs < false < 0.5 * runs


@pytest.mark.parametrize("holdout", [0.3, 0])
def test_shuffled_labels_rarely_give_a_rule(holdout):
    population, runs = Population(signal=0), 200
    miner = rs.RuleMiner(holdout=holdout)
    assert plausible(sum(bool(miner.fit(*population.sample(500, seed)).model_.rules) for seed in range(runs)), runs)


def test_shuffled_labels_usually_give_a_vote_no_rules():
    population = Population(signal=0)
    models = [rs.CertifiedClassifier().fit(*population.sample(500, seed)).model_ for seed in range(20)]
    assert sum(not model.rules for model in models) >= 16
    assert not any(model.certificate.performance.beats_constant for model in models)
    assert all("no better than a constant answer" in str(model) for model in models)


def test_the_next_rows_bound_holds():
    population, runs, false = Population(), 300, 0
    model = rs.RuleMiner(target_class=True).fit(*population.sample(3000, 0)).model_
    for seed in range(1, runs + 1):
        certificate = rs.certify(model, *population.sample(300, seed))
        X, y = population.sample(600, runs + seed)
        promised = [figures.correct_among_next(20) for figures in certificate.rules]
        assert max(promised) > 0
        false += any(y[rows][:20].sum() < least for rows, least in zip(model.cover(X).T, promised, strict=True))
    assert plausible(false, runs)


def test_unchanged_rules_rarely_look_decayed():
    population, runs, alarms = Population(), 100, 0
    for seed in range(runs):
        model = rs.RuleMiner(target_class=True).fit(*population.sample(600, seed)).model_
        alarms += bool(rs.find_decay(model, rs.certify(model, *population.sample(3000, runs + seed))))
    assert plausible(alarms, runs, rate=0.1)


def test_the_survivors_of_a_test_pay_for_every_set_that_could_have_survived():
    """Ten disjoint rules of precision 0.5: those that look best flatter their union, unless it pays 2^10."""
    random, runs, rules, covered = np.random.default_rng(0), 2000, 10, 40
    hits = random.binomial(covered, 0.5, (runs, rules))
    survive = hits > covered / 2
    counts = {"successes": (hits * survive).sum(axis=1), "trials": covered * survive.sum(axis=1)}
    assert (binomial_low(**counts, delta=0.05 / (rules + 1)) > 0.5).mean() > 0.1
    assert (binomial_low(**counts, delta=0.05 / (rules + 1) / 2**rules) > 0.5).mean() < 0.05

    certificate = rs.RuleMiner(target_class=True).fit(*Population().sample(5000, 0)).certificate_
    tried = round(0.05 / certificate.rules[0].delta) - 1
    assert len(certificate.rules) > 1
    assert certificate.any_rule.delta == pytest.approx(certificate.rules[0].delta / 2**tried)


def test_every_listed_value_is_paid_for():
    """With many categories and no signal, the best few flatter a list that is priced as one term."""
    random, runs, cheap, paid = np.random.default_rng(0), 300, 0, 0
    for _ in range(runs):
        hits = np.sort(random.binomial(20, 0.3, 200))[-12:].sum()
        one, whole = (price_of([rs.Condition("c", "in", tuple(range(n)))], 1, 4000) for n in (1, 12))
        cheap += binomial_low(successes=hits - 1, trials=240 - 1, delta=0.05 * np.exp(-one.nats)) > 0.3
        paid += binomial_low(successes=hits - whole.spent, trials=240 - 12, delta=0.05 * np.exp(-whole.nats)) > 0.3
    assert cheap > 0.1 * runs
    assert paid == 0


def customers(seed):
    """Customers are wholly good or bad. A few have many rows, and among flagged customers those are the bad ones."""
    random = np.random.default_rng(seed)
    flagged, large = random.random(600) < 0.5, random.random(600) < 0.1
    bad = np.where(flagged, large | (random.random(600) < 0.5), random.random(600) < 0.1)
    rows = np.repeat(np.arange(600), np.where(large, 30, 1))
    X = pl.DataFrame(
        {"flag": np.where(flagged, "yes", "no")[rows], "noise": random.random(len(rows)), "customer": rows}
    )
    return X, bad[rows]


def test_with_groups_the_guarantee_is_per_group():
    per_customer, runs = 0.1 + 0.9 * 0.5, 60
    model = rs.parse_rules("flag = 'yes'", *customers(0), target_class=True)
    grouped = [rs.certify(model, *customers(seed), groups="customer") for seed in range(runs)]
    assert plausible(sum(c.rules[0].precision_low > per_customer for c in grouped), runs)
    assert np.mean([c.rules[0].precision_over_rows for c in grouped]) > 0.8
    assert all(rs.certify(model, *customers(seed)).rules[0].precision_low > per_customer for seed in range(5))


@pytest.mark.parametrize("holdout", [0.3, 0])
def test_a_groups_own_rows_cannot_vouch_for_it(holdout):
    def table(seed):
        random = np.random.default_rng(seed)
        rows = np.repeat(np.arange(60), random.integers(10, 30, 60))
        return pl.DataFrame({"a": random.random(60)[rows], "b": random.random(len(rows))}), rows % 2 == 0, rows

    miner, runs = rs.RuleMiner(target_class=True, holdout=holdout), 40
    assert sum(bool(miner.fit(*table(seed)[:2]).model_.rules) for seed in range(10)) >= 8
    found = sum(bool(miner.fit(*table(seed)[:2], groups=table(seed)[2]).model_.rules) for seed in range(runs))
    assert plausible(found, runs)


def test_equal_rows_are_kept():
    """Two values in ten are always the class and fill 90% of the rows. Dropping equal rows would hide that."""
    runs, false = 40, 0
    chances = np.r_[[0.45] * 2, [0.1 / 48] * 48]
    for seed in range(runs):
        x = np.random.default_rng(seed).choice(50, 2000, p=chances)
        X = pl.DataFrame({"x": x, "side": x % 2})
        certificate = rs.certify(rs.parse_rules("x <= 20", X, x > 1, target_class=True), X, x > 1)
        assert certificate.n_rows == 2000
        false += certificate.rules[0].precision_low > chances[2:21].sum() / chances[:21].sum()
    assert plausible(false, runs)


def test_a_tripled_export_of_noise_gives_no_rules():
    population, runs, found = Population(signal=0), 40, 0
    for seed in range(runs):
        X, y = population.sample(300, seed)
        found += bool(rs.RuleMiner().fit(pl.concat([X] * 3), np.tile(y, 3)).model_.rules)
    assert plausible(found, runs)
