import copy
import json
import random
from contextlib import suppress
from pathlib import Path

import msgspec
import polars as pl
import pytest
import twins

import rulesure as rs

X, Y = twins.loans()


@pytest.fixture(scope="module")
def model():
    with pytest.warns(rs.Notice, match="tests the date"):
        return rs.CertifiedClassifier(rs.RuleVotingClassifier(max_conditions=8), choose_size=False).fit(X, Y).model_


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_a_saved_model_is_the_same_model(model, path):
    assert rs.load(path) == model
    assert rs.load(path).certificate is not None
    assert json.loads(path.read_text("utf-8"))["version"] == 1


def test_a_model_saved_by_the_first_version_still_opens():
    model = rs.load(Path(__file__).with_name("vote_version_1.json"))
    rows = pl.DataFrame({"TSH": [40, 1, None], "FTI": [20, 110, None]})
    assert model.predict(rows).tolist() == ["hypothyroid", "negative", "negative"]
    assert model.predict_proba(rows) == pytest.approx(twins.vote_probabilities(model, twins.cover(model.rules, rows)))
    assert 0 < model.certificate.error_high < 0.03
    assert "the error is at most" in str(model)


@pytest.mark.parametrize(("kind", "heading"), [("list", "ELSE IF"), ("tree", "|   ")])
def test_a_list_or_tree_saved_by_the_first_version_still_opens(kind, heading):
    model = rs.load(Path(__file__).with_name(f"{kind}_version_1.json"))
    rows = pl.DataFrame({"TSH": [40, 1, None], "FTI": [20, 110, None]})
    assert (model.kind, model.predict(rows).tolist()) == (kind, ["hypothyroid", "negative", "negative"])
    expected = twins.first_match_probabilities(model, twins.cover(model.rules, rows))
    assert model.predict_proba(rows) == pytest.approx(expected)
    assert 0 < model.certificate.error_high < 0.03
    assert heading in str(model)
    assert "the error is at most" in str(model)
    assert model.with_rules(model.to_text()) == model


def test_an_edit_drops_the_certificate(model):
    first, *others = model.rules
    assert model.replace(notices=("a note",)).certificate == model.with_rules(model.to_text()).certificate is not None
    assert model.replace(rules=tuple(others)).certificate is None
    assert model.replace(rules=(msgspec.structs.replace(first, weight=9.0), *others)).certificate is None
    assert model.replace(bias=(0.0, 50.0)).certificate is None
    assert model.with_rules(model.to_text().replace("<=", "<")).certificate is None


def test_an_edit_to_the_file_drops_the_certificate_and_says_so(path):
    path.write_text(path.read_text("utf-8").replace('"<="', '"<"'), "utf-8")
    with pytest.warns(rs.Notice, match="certificate is dropped"):
        assert rs.load(path).certificate is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a rulesure model"),
        (b"[]", "not a rulesure model"),
        (b"\x80\x04\x95", "not a rulesure model"),
        (b'{"format": "rulesure", "version": 2, "model": {"new": 1}}', "version 2; upgrade"),
        pytest.param(b'{"format": "rulesure", "version": 1, "model": ' + b"[" * 10**5, "damaged", id="deep"),
    ],
)
def test_another_kind_of_file_is_refused(path, content, message):
    path.write_bytes(content)
    with pytest.raises(rs.RulesureError, match=message):
        rs.load(path)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


JUNK = [
    None,
    True,
    0,
    -1,
    0.5,
    1e308,
    -1e308,
    10**400,
    "",
    "x",
    "age",
    "set",
    "in",
    "date",
    [],
    [0, 0],
    [[]],
    ["x"],
    {},
]


def use(path):
    """Whatever loads must work."""
    try:
        model = rs.load(path)
    except rs.RulesureError as error:
        assert "\n" not in str(error)  # noqa: PT017
        return False
    assert str(model)
    assert model.to_frame().height == len(model.rules)
    with suppress(rs.RulesureError):  # its columns may no longer be the table's
        assert model.predict_proba(X[:9]).sum() == pytest.approx(9)
    return True


@pytest.mark.filterwarnings("ignore::rulesure.Notice")
@pytest.mark.parametrize("kind", ["vote", "set"])
def test_a_file_with_any_field_damaged_is_refused_or_works(model, path, kind):
    if kind == "set":
        rules = rs.parse_rules("age IN (30, 40) AND city = 'Oslo' -> bad\nopened > '2023-02-01' -> bad", X, Y)
        rules.replace(certificate=rs.certify(rules, X, Y), otherwise_counts=(3, 4)).save(path)
    else:
        model.replace(rules=model.rules[:2], source=None, certificate=None).save(path)
        short = rs.load(path)
        short.replace(certificate=rs.certify(short, X, Y), source=model.source).save(path)
    document, opened = json.loads(path.read_bytes()), 0
    for parent, key in list(places(document)):
        original = parent[key]
        for junk in JUNK:
            parent[key] = copy.copy(junk)
            path.write_text(json.dumps(document))
            try:
                opened += use(path)
            except Exception as error:
                raise AssertionError(f"{key} = {str(junk)[:20]}") from error
        parent[key] = original
    assert opened > 50


@pytest.mark.filterwarnings("ignore::rulesure.Notice")
def test_a_file_with_damaged_bytes_is_refused_or_works(path):
    content, draw = path.read_bytes(), random.Random(0)
    for _ in range(300):
        at = draw.randrange(len(content) - 2)
        path.write_bytes(content[:at] + draw.randbytes(1) + content[at + 1 :])
        use(path)
        path.write_bytes(content[:at])
        assert not use(path)


def test_a_set_saved_by_the_first_version_still_opens():
    model = rs.load(Path(__file__).with_name("set_version_1.json"))
    rows = pl.DataFrame({"TSH": [40, 1], "FTI": [20, 110], "TT4": [10, 100]})
    assert model.predict(rows).tolist() == ["hypothyroid", "negative"]
    assert model.certificate.any_rule.precision_low > 0.9
    table = rs.read_table(Path(__file__).parents[2] / "examples" / "thyroid.csv")
    with pytest.raises(rs.RulesureError, match="rows that the model was made from"):
        rs.certify(model, table.drop("diagnosis"), table["diagnosis"])
