import datetime

import numpy as np
import polars as pl
import pytest

import rulesure as rs

LEARNERS = [rs.RuleVotingClassifier(), rs.CertifiedClassifier(), rs.RuleMiner(target_class="bad")]


@pytest.mark.parametrize("learner", LEARNERS, ids=lambda learner: type(learner).__name__)
def test_the_models_own_table_is_refused_in_any_guise(loans, learner, tmp_path):
    X, y = loans()
    learner.fit(X, y).model_.save(tmp_path / "model.json")
    model, order = rs.load(tmp_path / "model.json"), np.random.default_rng(0).permutation(len(y))
    guises = [
        (X[order], y[order]),
        (X.to_pandas(), y.to_list()),
        (X.to_numpy(), y),
        (X.select(reversed(X.columns)).with_columns(extra=1), y),
        (X.select(column.name for column in model.used_columns), y),
        (X.with_columns(pl.col("age").cast(pl.Float64), pl.col("debt").cast(pl.Float32)), y),
        (pl.concat([X, X]), pl.concat([y, y.str.to_uppercase()])),
    ]
    for table, labels in guises:
        with pytest.raises(rs.RulesureError, match="rows that the model was made from"):
            rs.certify(model, table, labels)
    assert "taken to be new" in rs.certify(model, *loans(seed=1)).findings[0]


def test_the_model_file_does_not_grow_with_the_table(loans):
    small, large = (rs.RuleMiner(target_class="bad").fit(*loans(n)).model_.source for n in (2000, 20_000))
    assert small.tables[0].by_column.keys() == large.tables[0].by_column.keys()
    assert {len(digest) for digest in large.tables[0].by_column.values()} == {16}


def test_only_the_broken_rule_has_decayed(loans):
    model = rs.RuleMiner(target_class="bad").fit(*loans()).model_
    decay = rs.find_decay(model, rs.certify(model, *loans(seed=1, broken=True)))
    assert decay.rules == tuple("home" in rule.columns for rule in model.rules)
    assert not rs.find_decay(model, rs.certify(model, *loans(seed=1)))


def test_few_rows_are_not_decay(loans):
    model = rs.RuleMiner(target_class="bad").fit(*loans()).model_
    fresh = rs.certify(model, *loans(12, seed=1))
    assert max(figures.precision_low for figures in fresh.rules) < min(f.precision_low for f in model.certificate.rules)
    assert not rs.find_decay(model, fresh)


def test_a_vote_whose_error_rose_has_decayed(loans):
    model = rs.CertifiedClassifier().fit(*loans()).model_
    assert rs.find_decay(model, rs.certify(model, *loans(seed=1, broken=True))).error


def test_new_rows_may_hold_one_class_but_no_unknown_one(loans):
    model = rs.RuleMiner(target_class="bad").fit(*loans()).model_
    X, y = loans(200, seed=1)
    assert rs.certify(model, X, ["good"] * 200).rules[0].precision_low == 0
    with pytest.raises(rs.RulesureError, match="no class 'ugly'"):
        rs.certify(model, X, y.replace("good", "ugly"))


def test_an_edit_drops_the_certificate_and_new_rows_restore_it(loans):
    model = rs.RuleMiner(target_class="bad").fit(*loans()).model_
    assert model.with_rules(model.to_text()).certificate == model.certificate
    edited = model.with_rules("debt > 0.75 AND age <= 40 -> bad")
    assert edited.certificate is None
    with pytest.raises(rs.RulesureError, match="rows that the model was made from"):
        rs.certify(edited, *loans())
    assert edited.replace(certificate=rs.certify(edited, *loans(seed=1))).certificate.rules[0].precision_low > 0.8


def dated(table, first_day):
    X, y = table
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(first_day + row // 30) for row in range(len(y))]
    return X.with_columns(opened=pl.Series(days)), y


def test_with_a_time_column_only_later_rows_count(loans):
    model = rs.RuleMiner(target_class="bad").fit(*dated(loans(), 0), time="opened").model_
    certificate = rs.certify(model, *dated(loans(seed=1), 60))
    assert (model.source.latest, certificate.n_rows, certificate.label_of_limits) == ("2024-04-09", 1800, "estimate")
    with pytest.raises(rs.RulesureError, match="no row is later"):
        rs.certify(model, *dated(loans(seed=1), -1))
    with pytest.raises(rs.RulesureError, match="time column 'opened'"):
        rs.certify(model, *loans(seed=1))


@pytest.mark.parametrize("kind", [pl.Datetime("ns"), pl.String])
def test_later_rows_may_spell_their_time_otherwise(loans, kind):
    model = rs.RuleMiner(target_class="bad").fit(*dated(loans(), 0), time="opened").model_
    X, y = dated(loans(seed=1), 60)
    assert rs.certify(model, X.with_columns(pl.col("opened").cast(kind)), y).n_rows == 1800


def test_the_own_table_is_known_with_weightless_rows_and_new_row_numbers(loans):
    X, y = loans()
    with pytest.warns(rs.Notice, match="identifier"):
        model = rs.RuleMiner(target_class="bad").fit(X.with_row_index(), y, np.arange(3000) > 0).model_
    for table, labels in (X, y), (X[1:], y[1:]), (X.reverse().with_row_index(), y.reverse()):
        with pytest.raises(rs.RulesureError, match="rows that the model was made from"):
            rs.certify(model, table, labels)


def test_another_time_column_is_refused(loans):
    X, y = dated(loans(), 0)
    X = X.with_columns(closed=pl.col("opened") + datetime.timedelta(50))
    model = rs.RuleMiner(target_class="bad", exclude="closed").fit(X, y, time="opened").model_
    for time in "closed", X["closed"]:
        with pytest.raises(rs.RulesureError, match=r"not 'closed'|rows that the model was made from"):
            rs.certify(model, X, y, time=time)


def test_a_default_that_came_from_the_same_rows_gets_no_error_bound():
    X = np.random.default_rng(0).random((300, 1))
    for n_classes, bounded in (2, True), (10, False):
        y = np.arange(300) % n_classes
        assert (rs.certify(rs.parse_rules("x0 > 0.9 -> 0", X, y), X, y).error_high is not None) == bounded


def test_a_limit_per_group_is_not_compared_with_one_per_row(loans):
    model = rs.RuleMiner(target_class="bad").fit(*loans()).model_
    with pytest.raises(rs.RulesureError, match="per group"):
        rs.find_decay(model, rs.certify(model, *loans(seed=1), groups=np.arange(3000) // 3))


def test_its_own_table_is_refused_when_another_reader_types_it_otherwise():
    random = np.random.default_rng(0)
    X = pl.DataFrame({"age": random.integers(18, 80, 500), "zip": [f"0{n}" for n in random.integers(10, 15, 500)]})
    y = (X["age"] > 50).to_numpy() ^ (random.random(500) < 0.1)
    with pytest.raises(rs.RulesureError, match="rows that the model was made from"):
        rs.certify(rs.RuleVotingClassifier().fit(X, y).model_, X.cast({"zip": pl.Int64}), y)


def test_its_own_table_is_refused_after_one_column_is_corrected():
    random = np.random.default_rng(0)
    X = pl.DataFrame({"debt": random.random(500), "city": random.choice(["Bern", "Oslo", "?"], 500)})
    y = random.random(500) < X["debt"].to_numpy()
    with pytest.raises(rs.RulesureError, match="rows that the model was made from"):
        rs.certify(rs.RuleVotingClassifier().fit(X, y).model_, X.with_columns(pl.col("city").replace("?", None)), y)


def test_months_with_zeros_in_front_serve_as_time(loans):
    X, y = loans()
    months = np.arange(len(y)) % 12 + 1
    as_text, as_numbers = (
        rs.CertifiedClassifier().fit(X, y, time=time).model_ for time in ([f"{month:02}" for month in months], months)
    )
    assert as_text == as_numbers
