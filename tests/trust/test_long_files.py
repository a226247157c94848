"""Files too long to hold. A small `max_rows` and short batches stand in for the real sizes."""

import numpy as np
import polars as pl
import pytest
from msgspec import structs
from sklearn.metrics import roc_auc_score

import rulesure as rs
from rulesure.table.files import TableFile
from rulesure.trust import performance
from rulesure.trust.files import rest
from rulesure.trust.files.draw import Draw
from rulesure.trust.files.labelled import LabelledFile, Roles

pytestmark = pytest.mark.filterwarnings("ignore:the table has .* too many to hold")


@pytest.fixture
def saved(tmp_path):
    """Save a table as a folder of files, each of which is a batch."""

    def save(table, n_files=7, suffix="parquet", name="table"):
        folder = tmp_path / f"{name}-{n_files}-{suffix}"
        folder.mkdir()
        for number, part in enumerate(table.iter_slices(-(-table.height // n_files))):
            getattr(part, f"write_{suffix}")(folder / f"{number:02}.{suffix}")
        return folder

    return save


@pytest.fixture
def table(loans):
    return lambda *arguments, **options: pl.DataFrame.with_columns(*loans(*arguments, **options))


def keys_of(table, groups=None, seed=0):
    return Draw(seed, groups)(table)


def numbers(record):
    """A certificate's figures, flat."""
    if hasattr(record, "__struct_fields__"):
        record = structs.astuple(record)
    return [x for part in record for x in numbers(part)] if isinstance(record, tuple) else [record]


def twin(model, rows, **options):
    return rs.certify(model.replace(source=None), rows.drop("status"), rows["status"], **options)


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
@pytest.mark.parametrize("learner", ["RuleVotingClassifier", "RuleListClassifier", "RuleTreeClassifier"])
def test_the_sample_is_searched_and_all_other_rows_certify(table, saved, suffix, learner):
    whole, plain = table(9000), getattr(rs, learner)()
    with pytest.warns(rs.Notice, match="9,000 rows.*a random 1,500, and all the other rows"):
        sure = rs.CertifiedClassifier(plain, choose_size=False).fit_file(
            saved(whole, suffix=suffix), "status", max_rows=1500
        )
    sampled = pl.Series(keys_of(whole).row.argsort().argsort() < 1500)
    train = whole.filter(sampled)
    assert sure.model_.rules == plain.fit(train.drop("status"), train["status"]).model_.rules
    expected = structs.replace(twin(sure.model_, whole.filter(~sampled)), method="holdout", findings=())
    assert sure.certificate_.n_rows == 7500
    assert numbers(sure.certificate_) == pytest.approx(numbers(expected))


def test_the_batches_do_not_matter_and_a_short_file_is_fitted_as_a_frame_is(table, saved):
    whole = table(6000)
    one, many = (rs.RuleMiner().fit_file(saved(whole, n), "status", max_rows=1000).model_ for n in (1, 23))
    assert one == many
    assert one.rules
    in_memory = rs.RuleMiner().fit(whole.drop("status"), whole["status"]).model_
    assert rs.RuleMiner().fit_file(saved(whole), "status").model_ == in_memory


@pytest.mark.parametrize("max_rows", [1000, None])
def test_the_split_does_not_repeat_the_draws_that_made_the_table(saved, max_rows):
    uniform, order = np.random.default_rng(0).random(6000), np.random.default_rng(0).permutation(6000)
    for number, y in enumerate([uniform < 0.3, order < 1800]):
        path = saved(pl.DataFrame({"x": np.arange(6000) % 7, "y": y}), name=str(number))
        counts = rs.CertifiedClassifier().fit_file(path, "y", max_rows=max_rows).model_.counts
        assert counts[1] / sum(counts) == pytest.approx(0.3, abs=0.05)


def test_a_table_just_over_the_limit_still_keeps_its_holdout(table, saved):
    sure = rs.CertifiedClassifier().fit_file(saved(table(3000)), "status", max_rows=2990)
    assert sure.certificate_.n_rows == pytest.approx(900, abs=80)


def test_without_a_holdout_every_row_counts_and_pays_for_it(table, saved):
    miner = rs.RuleMiner(target_class="bad", holdout=0).fit_file(saved(table(9000)), "status", max_rows=2000)
    assert (miner.certificate_.method, miner.certificate_.n_rows) == ("description length", 9000)
    listed = [
        f.spent for rule, f in zip(miner.model_.rules, miner.certificate_.rules, strict=True) if "home" in str(rule)
    ]
    assert min(listed) >= 1


@pytest.mark.parametrize("n_groups", [12, 3000])
def test_no_group_is_on_both_sides_and_each_counts_once(table, saved, n_groups):
    whole = table(9000).with_columns(customer=pl.Series(np.random.default_rng(0).integers(0, n_groups, 9000)))
    sure = rs.CertifiedClassifier().fit_file(saved(whole), "status", groups="customer", max_rows=1000)
    keys = keys_of(whole, "customer")
    threshold = min(np.sort(keys.total)[1000], 0.7)
    searched, held = (set(whole["customer"].filter(side)) for side in (keys.total < threshold, keys.group >= threshold))
    assert searched.isdisjoint(held)
    assert sum(sure.model_.counts) == np.count_nonzero(keys.total < threshold)
    assert (sure.certificate_.n_rows, sure.certificate_.group) == (len(held), "customer")
    over_rows = twin(sure.model_, whole.filter(keys.group >= threshold)).rules
    assert [f.precision_over_rows for f in sure.certificate_.rules] == [f.precision for f in over_rows]


def test_a_group_s_row_is_drawn_evenly_and_the_groups_are_capped(saved, monkeypatch):
    # Each customer's last row of four, which lies in another batch, is the only bad one.
    whole = pl.DataFrame({"customer": np.tile(np.arange(2000), 4), "x": 1, "status": np.repeat([0, 0, 0, 1], 2000)})
    model = rs.parse_rules("x > 0 -> 1", whole.drop("status"), whole["status"])
    path = saved(whole)
    certificate = rs.certify_file(model, path, groups="customer", max_rows=500)
    assert (certificate.n_rows, certificate.rules[0].precision) == (2000, pytest.approx(0.25, abs=0.03))
    monkeypatch.setattr(rest, "MAX_GROUPS", 600)
    certificate = rs.certify_file(model, path, groups="customer", max_rows=500)
    assert (certificate.n_rows, certificate.rules[0].precision) == (600, pytest.approx(0.25, abs=0.06))


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_with_a_time_column_the_latest_rows_test_and_check_goes_on_from_there(table, saved, suffix):
    def dated(first):
        days = np.datetime64("2024-01-01") + (first + np.random.default_rng(first).integers(0, 100, 9000)).astype(
            "m8[D]"
        )
        return table(9000, first).with_columns(day=pl.Series(days))

    whole = dated(0)
    sure = rs.CertifiedClassifier().fit_file(saved(whole, suffix=suffix), "status", time="day", max_rows=1500)
    by_day = whole["day"].value_counts().sort("day", descending=True)["count"].cum_sum()
    assert sure.certificate_.n_rows in by_day[26:34]
    assert (sure.certificate_.label_of_limits, sure.model_.source.latest) == ("estimate", "2024-04-09")
    later = dated(50)
    streamed = rs.certify_file(sure.model_, saved(later, suffix=suffix, name="later"), max_rows=500)
    assert numbers(streamed) == pytest.approx(numbers(rs.certify(sure.model_, later.drop("status"), later["status"])))


def test_rows_with_no_label_or_no_weight_are_left_out_and_a_class_that_the_sample_missed_is_kept(table, saved):
    whole = table(9000).with_columns(w=pl.Series(np.arange(9000) % 3 * 1.5))
    labels = whole["status"].scatter(range(0, 9000, 10), None)
    rare = int(np.argmax(keys_of(whole).row * (whole["w"] > 0).to_numpy() * labels.is_not_null().to_numpy()))
    whole = whole.with_columns(labels.scatter(rare, "fraud"))
    with pytest.warns(rs.Notice, match="left out 900 rows with no status"):
        sure = rs.CertifiedClassifier().fit_file(saved(whole, suffix="csv"), "status", weight="w", max_rows=1500)
    held = whole.filter(keys_of(whole).row.argsort().argsort() >= 1500).drop_nulls().filter(pl.col("w") > 0)
    assert sure.model_.classes == ("bad", "fraud", "good")
    assert [c.n_rows for c in sure.certificate_.performance.classes] == [
        (held["status"] == c).sum() for c in sure.classes_
    ]


@pytest.mark.filterwarnings("ignore::rulesure.errors.Notice")
@pytest.mark.parametrize("max_rows", [1000, None])
def test_names_and_labels_in_another_case_and_a_forced_type(table, saved, max_rows):
    whole = table(4000).with_columns(rank=pl.col("debt").rank("ordinal")).drop("debt")
    sloppy = whole.with_columns(
        whole["status"].clone().scatter(range(0, 4000, 7), whole["status"][::7].str.to_uppercase())
    )
    clean, typed = (
        rs.RuleMiner().fit_file(saved(rows, suffix="csv", name=name), name, max_rows=max_rows, types={"Rank": "number"})
        for rows, name in ((whole, "status"), (sloppy, "Status "))
    )
    assert (clean.model_.rules, clean.certificate_) == (typed.model_.rules, typed.certificate_)
    assert "rank" in str(clean.model_.rules)


def test_a_short_batch_may_hold_nearly_as_many_classes_as_rows():
    X, y = np.arange(3000)[:, None] % 100 / 2, np.arange(3000) % 100
    model = rs.RuleVotingClassifier(max_conditions=5).fit(X, y).model_
    assert rs.certify(model, X[:60], y[:60]).n_rows == 60


def test_a_model_knows_its_long_table_in_any_order_or_format(table, saved):
    whole = table(6000)
    model = rs.CertifiedClassifier().fit_file(saved(whole), "status", max_rows=1000).model_
    for max_rows in 1000, None:
        with pytest.raises(rs.RulesureError, match="use new rows"):
            rs.certify_file(model, saved(whole.reverse(), 3, "csv", str(max_rows)), max_rows=max_rows)


def test_copies_in_a_long_table_are_refused_and_equal_rows_are_not(table, saved):
    whole, miner = table(3000), rs.RuleMiner()
    with pytest.raises(rs.RulesureError, match="holds its rows 2 times over"):
        miner.fit_file(saved(pl.concat([whole, whole]).with_row_index("id"), name="a"), "status", max_rows=1000)
    overlapping = saved(pl.concat([whole.with_row_index("id"), whole.with_row_index("id")[:750]]), name="b")
    with pytest.raises(rs.RulesureError, match=r"about 20.00% of the rows are copies.*'id'.*--group"):
        miner.fit_file(overlapping, "status", max_rows=1000)
    assert miner.fit_file(overlapping, "status", groups="id", max_rows=1000).model_.rules
    with pytest.warns(rs.Notice, match="750 rows repeat others"):
        miner.fit_file(saved(pl.concat([whole, whole[:750]]), name="c"), "status", max_rows=1000)
    coarse = saved(whole.select("home", "status", pl.col("age") // 10), name="d")
    assert miner.fit_file(coarse, "status", max_rows=1000).certificate_.n_rows == 2000


@pytest.mark.parametrize("rank", [0, -1])
def test_a_stray_cell_in_or_outside_the_sample_is_named_by_its_row(table, saved, rank):
    whole = table(6000)
    row = int(keys_of(whole).row.argsort()[rank])
    path = saved(whole.with_columns(whole["debt"].cast(pl.String).scatter(row, "oops")), 1, "csv")
    with pytest.raises(rs.RulesureError, match=f"'debt'.*row {row + 1:,} holds 'oops'"):
        rs.CertifiedClassifier().fit_file(path, "status", max_rows=1000)


def test_past_its_memory_the_auc_rests_on_a_quota_of_each_class(saved, monkeypatch):
    random = np.random.default_rng(0)
    y = random.choice(3, 40_000, p=[0.9, 0.09, 0.01])
    X = pl.DataFrame({"a": random.normal(y == 1), "b": random.normal(y == 2)})
    model = rs.RuleVotingClassifier().fit(X[:3000], y[:3000]).model_
    monkeypatch.setattr(performance, "_RANKED_CELLS", 9000)
    auc = rs.certify_file(model, saved(X.with_columns(y=y)), target="y", max_rows=1000).performance.auc
    assert auc.low < roc_auc_score(y, model.predict_proba(X), multi_class="ovr") < auc.high < auc.low + 0.04


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_folder_is_scored_as_a_frame_is_or_not_at_all(table, saved, tmp_path, name):
    whole, output = table(3000), tmp_path / name
    model = rs.RuleVotingClassifier().fit(whole.drop("status"), whole["status"]).model_
    folder = saved(whole, suffix="csv")
    assert rs.predict_file(model, folder, output) == 3000
    written = rs.read_table(output)
    assert written["prediction"].to_list() == model.predict(whole).tolist()
    assert np.allclose(written["probability_bad"], model.predict_proba(whole)[:, 0])

    with pytest.raises(rs.RulesureError, match="is an input"):
        rs.predict_file(model, folder, folder / "03.csv")
    whole[:5].with_columns(debt=pl.lit("oops")).write_csv(folder / "99.csv")
    before = output.read_bytes(), set(tmp_path.iterdir())
    with pytest.raises(rs.RulesureError, match="oops"):
        rs.predict_file(model, folder, output)
    assert (output.read_bytes(), set(tmp_path.iterdir())) == before


def test_the_commands_stream(table, saved, tmp_path, command):
    model, renewed, rules = tmp_path / "model.json", tmp_path / "renewed.json", tmp_path / "rules.txt"
    code, out, err = command("fit", saved(table(6000)), "-t", "status", "--max-rows", 1000, "-o", model)
    assert (code, "5,000 held-out rows" in out) == (0, True), err
    new = saved(table(6000, 1), name="new") / "*.parquet"
    assert len(TableFile(new).paths) == 7
    assert command("check", model, new, "--max-rows", 500, "-o", renewed)[:2] == command("check", model, new)[:2]
    assert command("check", renewed, new)[0] == 2
    assert command("check", model, saved(table(6000, 2, broken=True), name="bad"), "--max-rows", 500)[0] == 3
    rules.write_text("debt > 0.7 AND age <= 45 -> bad")
    streamed, whole = (command("check", rules, new, "-t", "status", *more)[1] for more in (["--max-rows", 500], []))
    assert streamed.splitlines()[2:] == whole.splitlines()[2:]  # the base rate above is that of a sample
    assert pl.read_json(command("predict", model, new, "--json")[1].encode()).height == 6000


def fitted(path, **options):
    return rs.RuleMiner(exclude=options.pop("exclude", ())).fit_file(path, "status", max_rows=300, **options)


def test_a_sample_does_not_keep_the_batches_that_it_came_from(table, saved):
    whole = table(3000).with_columns(pl.format("{}" + " words" * 50, pl.row_index()).alias("^note$"))
    sample = LabelledFile(TableFile(saved(whole, 1)), Roles("status"), max_rows=100, seed=0)
    notes = sample.cells.get_column("^note$").alias("")
    assert notes.to_list() == [f"{row}" + " words" * 50 for row in sample.rows]
    assert notes.to_arrow(compat_level=pl.CompatLevel.newest()).get_total_buffer_size() < 100_000


@pytest.mark.parametrize("role", [{"exclude": "ref"}, {"groups": "ref"}])
def test_a_late_stray_cell_that_no_rule_reads_is_no_error(table, saved, role):
    whole = table(3000).select(pl.Series("ref", [*map(str, range(2999)), "A-1"]), pl.all())
    path = saved(whole, 1, "csv")
    model = fitted(path, **role).model_
    assert model.columns[0].kind == "number"  # so the sample lacks that cell
    with pytest.raises(rs.RulesureError, match="the rows that the model was made from"):
        rs.certify_file(model, path, max_rows=300)


def test_a_group_is_one_however_its_number_is_written():
    keys = keys_of(pl.DataFrame({"g": ["7", "7.0", " 7", "7,00", "70", "7.5"]}), "g").group
    assert (keys == keys[0]).tolist() == [True] * 4 + [False] * 2


def test_empty_rows_are_no_copies(table, saved):
    whole = table(3000).with_row_index()
    with pytest.warns(rs.Notice) as notices:
        fitted(saved(pl.concat([whole[:9], whole.clear(2), whole[9:]]), 1, "csv"))
    assert "left out 2 rows with no status" in [str(notice.message) for notice in notices]


def test_an_excluded_column_may_hold_lists(table, saved):
    def with_lists(seed):
        return saved(table(1000, seed).select(pl.concat_list("debt").alias("tags"), pl.all()), 1, name=f"t{seed}")

    assert rs.certify_file(fitted(with_lists(0), exclude="tags").model_, with_lists(1)).n_rows == 1000
