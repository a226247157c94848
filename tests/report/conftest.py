"""One result of each kind, made once."""

import warnings
from functools import cache

import numpy as np
import polars as pl
import pytest
import twins
from sklearn.tree import DecisionTreeClassifier

import rulesure as rs

NAMES = ["<b>bold</b>", "</script><img src=x>", "$x^$ {{7*7}}", "_年齢 возраст 😀", "גיל\u202e\x1b[31m"]
LABELS = ["</style>&amp;", "$\\frac$\x00"]


def thyroid():
    table = rs.read_table(twins.THYROID)
    return table.drop("diagnosis"), table["diagnosis"]


def awkward(n_rows=1500):
    """Every column matters, and its name, the target's and the labels would all do harm if they were read as markup."""
    values = np.random.default_rng(0).integers(0, 10, (n_rows, len(NAMES)))
    labels = np.array(LABELS, object)[(values > 7).any(axis=1).astype(int)]
    return pl.DataFrame(values, NAMES), pl.Series("</title><i>y", labels.tolist())


def certified(estimator=None, **data):
    X, y = thyroid()
    X = X.with_columns(patient=pl.int_range(len(X)) // 2, day=pl.int_range(len(X)) % 90) if data else X
    return rs.CertifiedClassifier(estimator, exclude=sorted({"patient", "day"} - {*data.values()}) * bool(data)).fit(
        X, y, **data
    )


def checked(estimator, *, spoil):
    X, y = awkward(3000)
    model, fresh = estimator.fit(X[:2000], y[:2000]).model_, y[2000:]
    certificate = rs.certify(model, X[2000:], fresh.shuffle(seed=0) if spoil else fresh)
    return model.replace(certificate=certificate), {
        "stored": model.certificate,
        "decay": rs.find_decay(model, certificate),
    }


def written(n_rules, n_classes=2, length=1):
    """Rules by hand, certified, so that there can be any number of rules and classes."""
    random = np.random.default_rng(0)
    X, y = pl.DataFrame({"x": random.random(900), "town": ["a"] * 900}), np.arange(900) % n_classes
    towns = ", ".join(f"'{'town-' * 30}{i}'" for i in range(length))
    tail = f" AND town NOT IN ({towns})" * (length > 1)
    lines = (f"x > {i / n_rules:.4f}{tail} -> {i % n_classes} +0.5" for i in range(n_rules))
    model = rs.parse_rules("\n".join(lines), X, y)
    return model.replace(certificate=rs.certify(model, X, y))


def errors(n_rows=200):
    return pl.DataFrame((np.random.default_rng(0).random((n_rows, len(NAMES))) < 0.2).astype(int), NAMES)


def noise():
    X, y = awkward(300)
    return X, y.shuffle(seed=1)


MAKERS = {
    "vote": certified,
    "list": lambda: certified(rs.RuleListClassifier()),
    "tree": lambda: certified(rs.RuleTreeClassifier()),
    "groups": lambda: certified(groups="patient"),
    "back-test": lambda: certified(time="day"),
    "awkward": lambda: rs.CertifiedClassifier().fit(*awkward()),
    "no rules": lambda: rs.CertifiedClassifier().fit(*noise()),
    "uncertified": lambda: rs.RuleListClassifier().fit(*awkward()),
    "set": lambda: rs.RuleMiner(target_class=LABELS[1], max_rule_length=1).fit(*awkward()),
    "set back-test": lambda: rs.RuleMiner(target_class=LABELS[1]).fit(*awkward(), time=np.arange(1500)),
    "description": lambda: rs.RuleMiner(holdout=0).fit(*thyroid()),
    "empty set": lambda: rs.RuleMiner().fit(*noise()),
    "holds": lambda: checked(rs.RuleMiner(target_class=LABELS[1]), spoil=False),
    "decayed": lambda: checked(rs.CertifiedClassifier(rs.RuleListClassifier()), spoil=True),
    "full grid": lambda: written(30),
    "pairs": lambda: written(40),
    "huge": lambda: written(300, 300),
    "long": lambda: written(2, length=40),
    "selection": lambda: rs.validation.selection_cv(errors(), n_splits=500),
    "exact selection": lambda: rs.validation.selection_cv(np.zeros((4, 1), int)),
    "grouped selection": lambda: rs.validation.selection_cv(errors(), n_splits=200, groups=np.arange(200) // 3),
    "cv": lambda: rs.validation.complete_cv(DecisionTreeClassifier(), *twins.numbers(61), n_splits=20),
    "neighbors": lambda: rs.validation.neighbors_cv(*twins.numbers(60), n_neighbors=[5, 1, 3]),
    "audit": lambda: rs.audit(*awkward(300), n_splits=40, n_shuffles=19, splits_per_shuffle=2),
    "bare audit": lambda: rs.audit(*noise(), n_splits=1, n_shuffles=0),
    "empty audit": lambda: rs.audit(*noise(), n_splits=3, n_shuffles=19, min_coverage=0.999),
}


def pytest_generate_tests(metafunc):
    if "kind" in metafunc.fixturenames:
        metafunc.parametrize("kind", MAKERS)


@pytest.fixture(scope="session")
def names():
    return NAMES


@pytest.fixture(scope="session")
def made():
    """A result by its kind, and the keywords of its report."""

    @cache
    def make(kind):
        with warnings.catch_warnings(action="ignore", category=rs.Notice):
            result = MAKERS[kind]()
        return result if isinstance(result, tuple) else (result, {})

    return make


@pytest.fixture(scope="session")
def report(made, tmp_path_factory):
    """The file of a kind's report."""

    @cache
    def write(kind):
        result, options = made(kind)
        rs.report.write_report(result, path := tmp_path_factory.mktemp("report") / "report.html", **options)
        return path

    return write
