"""What a page says, read without a browser."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

import matplotlib
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rulesure as rs
from rulesure._text import at_least, at_most, magnitude, percent, points, printable
from rulesure.report import Run, notebook_view, write_report
from rulesure.report.markup import templates

EMPTY = {"meta", "link"}
HTML = "html|head|title|style|body|main|header|section|div|p|h1|h2|b|i|bdi|small|span|code|pre|[uod]l|li|dt|dd"
ELEMENTS = f"{HTML}|meta|link|table|thead|tbody|tr|th|td|figure|figcaption|svg|g|defs|path|use|rect|text|clippath"


class Page(HTMLParser):
    """Parses strictly: every element is a known one, and is closed in order."""

    def __init__(self, html):
        super().__init__()
        self.text, self.attributes, self._open, self._closed = "", [], [], []
        self.feed(html.read_text(encoding="utf-8") if isinstance(html, Path) else str(html))
        assert not self._open

    def handle_starttag(self, tag, attributes):
        assert re.fullmatch(ELEMENTS, tag)
        self.attributes += attributes
        if tag not in EMPTY:
            self._open.append((tag, dict(attributes).get("class", "").split(), len(self.text)))

    def handle_endtag(self, tag):
        opened, classes, start = self._open.pop()
        assert opened == tag
        self._closed.append(({tag, *classes}, self.text[start:]))
        self.text += " " * (tag in ("td", "th", "dt", "dd"))

    def handle_data(self, data):
        if not self._open or self._open[-1][0] != "style":
            self.text += data

    def all(self, name):
        """The text of each element with this tag or class."""
        return [text for names, text in self._closed if name in names]


def test_a_page_is_sound_and_stands_alone(kind, report):
    page = Page(report(kind))
    assert len(page.all("h1")) == 1
    assert page.all("h2")[-1] == "To reproduce"
    assert f"rulesure {rs.__version__}" in page.text
    assert all(value.startswith(("#", "data:")) for name, value in page.attributes if name.endswith(("href", "src")))
    assert not re.search(r"\b(nan|inf)\b|None%|[\x00-\x09\x0b-\x1f\u202e]", page.text)
    assert not re.search(r"https?:|@import|url\((?!#)", report(kind).read_text(encoding="utf-8"))
    assert report(kind).stat().st_size < (400_000 if kind == "huge" else 120_000)


@pytest.mark.parametrize("which", ["vote", "list", "tree", "groups", "awkward", "set", "description", "huge", "long"])
def test_every_rule_is_whole_and_beside_its_figures(which, made, report):
    result, page = made(which)[0], Page(report(which))
    model = getattr(result, "model_", result)
    assert page.all("rs-rule")[len(page.all("rs-branch")) :] == [printable(rule) for rule in model.rules] != []
    assert page.all("rs-strong")[: len(model.rules)] == [at_least(f.precision_low) for f in model.certificate.rules]
    for line, figures in zip(page.all("tr")[1:], model.certificate.rules, strict=False):
        assert f"{percent(figures.precision)}{figures.correct:,}/{figures.covered:,}" in line


@pytest.mark.parametrize(
    ("which", "sentence"),
    [
        (
            "vote",
            r"With 95% confidence, this weighted vote of 2 rules for diagnosis is wrong on at most .* of new rows\.",
        ),
        ("list", r"With 95% confidence, this decision list of .*"),
        ("groups", r"With 95% confidence, .* of new rows \(one per patient\)\."),
        ("back-test", r"In a back-test, .* of the latest rows\."),
        ("no rules", r"No rules for </title><i>y: the answer is always \$\\frac\$\\x00\."),
        ("uncertified", r"This decision list of \d+ rules has not been measured on new rows\."),
        (
            "set",
            r"With 95% confidence, at least .* that these 5 rules flag are “\$\\frac\$\\x00”, against a base rate.*",
        ),
        ("empty set", r"No reliable rules for .*"),
        ("holds", r"No decay: .*"),
        ("decayed", r"Decayed: .*"),
        ("pairs", r"This model is no better than a constant answer.*"),
        ("selection", r"The best of 5 models shows an error of .*"),
        ("audit", r"The table holds rules.*"),
    ],
)
def test_it_opens_with_the_verdict(which, sentence, report):
    assert re.fullmatch(sentence, Page(report(which)).all("h1")[0])


def test_the_verdict_rounds_towards_safety(made, report):
    assert f"at most {at_most(made('vote')[0].certificate_.error_high)}" in Page(report("vote")).all("h1")[0]
    assert (
        f"at least {at_least(made('set')[0].certificate_.any_rule.precision_low)}" in Page(report("set")).all("h1")[0]
    )


@pytest.mark.parametrize("which", ["back-test", "set back-test", "uncertified", "selection", "cv", "neighbors"])
def test_only_a_guarantee_is_called_one(which, report):
    assert not re.search("guarantee|at least|at most", Page(report(which)).text, re.IGNORECASE)


def test_description_length_has_no_held_out_figure(report):
    page = Page(report("description"))
    assert "held out (" not in page.text
    assert page.all("rs-estimate") == ["estimate"]  # in the glossary


def test_a_refusal_says_why(made, report):
    findings = made("empty set")[0].certificate_.findings
    assert Page(report("empty set")).all("p")[1:] == [printable(finding) for finding in findings] != []


def test_notices_come_before_the_rules(made):
    text = Page(notebook_view(made("vote")[0].model_.replace(notices=("a column gives the target away",)))).text
    assert text.index("a column gives the target away") < text.index("The rules and their precision")


def test_a_tree_is_drawn_with_every_leaf(made, report):
    lines, rules = Page(report("tree")).all("rs-branch"), made("tree")[0].model_.rules
    leaves = [line.split("→ ")[1] for line in lines if "→" in line]
    assert leaves == [f"{rule.label} · rule\xa0{number}" for number, rule in enumerate(rules, 1)] != []


def test_bounds_from_sampled_models_say_that_they_undercount(report):
    assert "layered bound (undercount)" in Page(report("cv")).text
    assert "undercount" not in Page(report("selection")).text


def test_a_list_shows_its_default(made, report):
    assert Page(report("list")).all("rs-strong")[-1] == at_least(made("list")[0].certificate_.otherwise.precision_low)


@pytest.mark.parametrize("which", ["holds", "decayed"])
def test_a_check_marks_what_decayed(which, made, report):
    options, lines = made(which)[1], Page(report(which)).all("tr")[1:]
    decay, stored = options["decay"], options["stored"]
    pairs = [*zip(stored.rules, decay.rules, strict=True)]
    pairs += [(stored.otherwise, decay.otherwise)] if which == "decayed" else [(stored.any_rule, decay.any_rule)]
    assert "were set on 600 held-out rows, at 95% confidence" in Page(report(which)).text
    for line, (figures, decayed) in zip(lines, pairs, strict=False):
        assert (line.split()[-1], "decayed" in line) == (at_least(figures.precision_low), decayed)


def test_overlap_is_a_share_of_the_rule_on_that_line(made, report):
    counts, cells = made("full grid")[0].certificate.overlap, Page(report("full grid")).all("rs-cell")
    grid = np.reshape(cells[30:], (30, 30))  # rule j fires on a part of the rows of each rule before it
    assert (grid[20, 3], grid[3, 20]) == ("100", f"{100 * counts[20][20] / counts[3][3]:.0f}")
    assert "Rules 2 and 1" in Page(report("pairs")).text
    assert "overlap" not in Page(report("tree")).text


def test_a_sets_base_rate_is_that_of_the_rows_it_was_measured_on():
    X, flags = {"x": np.arange(1000) % 2, "day": np.arange(1000)}, np.arange(1000) % 2 == 1
    flags[:700] &= np.arange(700) % 4 == 1  # a quarter of the rows at first, and half of the latest 300
    miner = rs.RuleMiner(target_class=True).fit(pl.DataFrame(X), flags, time="day")
    page = Page(notebook_view(miner))
    assert page.all("rs-sentence")[0].endswith("against a base rate of 50.0%.")
    assert "base rate (estimate)" in page.text


def test_a_model_that_loses_to_the_commonest_class_of_new_rows_is_not_called_good():
    X = pl.DataFrame({"x": np.arange(1000) % 4})
    model = rs.RuleListClassifier().fit(X, np.where(X["x"] < 3, "a", "b")).model_
    shifted = pl.DataFrame({"x": [0] * 100 + [3] * 900})
    labels = ["a"] * 100 + ["b"] * 880 + ["a"] * 20
    for y, tone, constant in [
        (labels, "good", "always a: 88.0%"),
        (["b"] * 990 + ["a"] * 10, "plain", "b is wrong on 1.0%"),
    ]:
        view = notebook_view(model.replace(certificate=rs.certify(model, shifted, y)))
        assert f"rs-verdict rs-{tone}" in view
        assert constant in view


def test_next_rows(made):
    miner = made("set")[0]
    least = miner.certificate_.rules[0].correct_among_next(50)
    assert f"right on {least} or more of its next 50" in Page(notebook_view(miner, next_rows=50)).text


def test_a_selection_takes_the_options_of_its_command(made):
    selection = made("selection")[0]
    text = Page(notebook_view(selection, eps=0.03, top=2)).text
    assert "above 3 points" in text
    assert "3 more" in text
    assert magnitude(selection.layered_bound(0.03)) in text


def test_an_audit_shows_its_estimates_and_names(made, report, names):
    audit, page = made("audit")[0], Page(report("audit"))
    assert len(page.all("svg")) == 5
    for bound in audit.bounds:
        assert f"{bound.name.capitalize()} {magnitude(bound.growth)} {points(bound.gap_95)}" in page.text
    assert {*map(printable, names)} <= {*page.all("bdi")}


@pytest.mark.parametrize(
    ("n_rows", "rivals", "opening", "tone"),
    [(300, 0, "The table holds", "good"), (300, 1, "Weak", "plain"), (300, 9, "No", "bad"), (8, 9, "Too few", "plain")],
)
def test_only_an_audit_without_evidence_is_shown_as_bad(monkeypatch, n_rows, rivals, opening, tone):
    monkeypatch.setattr("rulesure.trust.audit.auditor.p_value", lambda _, shuffles: (1 + rivals) / (1 + len(shuffles)))
    X = np.random.default_rng(0).random((n_rows, 2))
    audit = rs.audit(X, np.arange(n_rows) % 2, n_splits=1, n_shuffles=39)
    assert audit.verdict.startswith(opening)
    assert f"rs-verdict rs-{tone}" in notebook_view(audit)


def test_it_ends_with_the_run(made, tmp_path):
    options = {
        "exclude": {"b", "a"},
        "output": Path("m.json"),
        "holdout": np.float64(0.3),
        "rng": np.random.default_rng(),
    }
    run = Run(command="rulesure fit '<t>.csv'", table="<t>\udcff.csv", shape=(3163, 26), options=options, seed=7)
    write_report(made("set")[0], tmp_path / "r.html", run=run)
    end = " ".join(Page(tmp_path / "r.html").all("section")[-1].split())
    assert end.startswith("To reproduce rulesure fit '<t>.csv' Table <t>\\udcff.csv Shape 3,163 rows, 26 columns")
    assert end.endswith(
        f"Seed 7 Version rulesure {rs.__version__} exclude ['a', 'b'] output m.json holdout 0.3 rng ..."
    )


def test_the_call_that_an_estimator_shows_makes_it_again(made, report):
    table, page = rs.read_table(Path(__file__).parents[2] / "examples" / "thyroid.csv"), Page(report("tree"))
    again = eval(page.all("pre")[0], {"rs": rs}).fit(table.drop("diagnosis"), table["diagnosis"])
    assert again.model_ == made("tree")[0].model_
    assert "3,163 rows" in page.text
    assert Run.of(made("groups")[0]).options["groups"] == "patient"


def test_the_same_bytes_in_any_thread_and_under_any_settings(made, report, tmp_path):
    expected, paths = report("vote").read_bytes(), [tmp_path / f"{n}.html" for n in range(3)]
    with matplotlib.rc_context({"lines.linewidth": 9, "font.size": 30, "text.usetex": True}):
        before = dict(dict.items(matplotlib.rcParams))
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(write_report, [made("vote")[0]] * 3, paths))
        assert dict(dict.items(matplotlib.rcParams)) == before
    assert {path.read_bytes() for path in paths} == {expected}


def test_a_models_page_is_light_and_the_same_in_another_process(made, report, tmp_path):
    made("pairs")[0].save(tmp_path / "m.json")
    script = "import sys, rulesure as rs; rs.report.write_report(rs.load('m.json'), 'r.html'); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split())
    assert not modules & {"numba", "sklearn", "scipy", "matplotlib"}
    assert (tmp_path / "r.html").read_bytes() == report("pairs").read_bytes()


def test_the_terminal_needs_no_templates_or_plots():
    script = "import sys, rulesure.report.models, rulesure.report.selection; print(*sys.modules)"
    assert not {"jinja2", "matplotlib"} & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )


@pytest.mark.parametrize("which", ["pairs", "cv", "neighbors", "bare audit"])
def test_results_draw_themselves_in_a_notebook(which, made, report):
    view = Page(made(which)[0]._repr_html_())
    assert view.all("rs-sentence") == Page(report(which)).all("h1")
    assert not view.all("h1") + view.all("h2")


def test_bad_input_is_refused_and_leaves_the_old_file(made, tmp_path):
    (path := tmp_path / "r.html").write_text("old")
    for result, options, message in [
        (rs.RuleMiner(), {}, "RuleMiner is not fitted"),
        ("model.json", {}, "not str"),
        (made("holds")[0], {"decay": made("holds")[1]["decay"]}, "stored="),
        (made("holds")[0], made("decayed")[1], "stored="),
        (made("selection")[0], {"top": -1}, "top"),
        (made("vote")[0], {"eps": 0.1}, "takes no eps"),
    ]:
        with pytest.raises(rs.RulesureError, match=message):
            write_report(result, path, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


PIECES = st.lists(st.sampled_from([*"<>&'\"\\\n\u202e א", " AND ", "{}", "</code>", "&lt;"]), max_size=6).map("".join)


@given(PIECES, PIECES)
def test_a_rule_keeps_every_character(name, value):
    rule = rs.Rule((rs.Condition(name, "in", (value, "x")), rs.Condition(name, "is not null")), "a")
    page = Page(templates().filters["rule"](str(rule)))
    assert (page.text, len(page.all("rs-test"))) == (printable(rule), 2)
