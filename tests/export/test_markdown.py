"""The Markdown, rendered, says what the model's text says, and nothing in it is markup of the user's."""

from html.parser import HTMLParser

import pytest
import twins
from export import cases
from export.cases import model_of
from markdown_it import MarkdownIt

import rulesure as rs
from rulesure._text import at_least, at_most, printable
from rulesure.rules import Condition, Rule
from rulesure.rules.evaluation import ColumnType
from rulesure.rules.text import outline

MARKUP = [
    *("<script>alert(1)</script>", "[a](http://x.example)", "![a](b)", "**a**", "_a_", "~~a~~", "a|b", "a\\|b", "a\\"),
    *("`", "``a```", "&amp;", "# a", "- a.", "1. a.", "===.", "---", "a\n\n# b", "```", "a  b.", "    a.", "$x$", "@a"),
]


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.rows, self.text, self._in_cell = set(), [], "", False
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data

    def column(self, title):
        return [row[self.rows[0].index(title)] for row in self.rows[1:]]


@pytest.mark.parametrize("kind", cases.KINDS)
@pytest.mark.parametrize("text", MARKUP)
def test_text_stays_text(kind, text):
    rule = Rule((Condition(text, "in", (text,)),), text, counts=(3, 1))
    columns = (ColumnType(text, "category"),)
    page = Page(
        model_of([rule], kind=kind, classes=(text, "z"), columns=columns, target=text, notices=(text,)).to_markdown()
    )
    assert page.tags <= {"h2", "p", "table", "thead", "tbody", "tr", "th", "td", "code", "pre"}
    assert page.column("Rule")[0] == printable(rule)
    assert page.column("Class")[0] == printable(text).strip()
    assert printable(text).strip() in page.text.strip().splitlines()[-1]


def test_a_certified_vote():
    model = rs.CertifiedClassifier(rs.RuleVotingClassifier(max_conditions=8)).fit(*twins.numbers()).model_
    page, certificate = Page(model.to_markdown()), model.certificate
    assert page.column("Rule") == list(map(str, model.rules))
    assert list(map(float, page.column("Weight"))) == [rule.weight for rule in model.rules]
    assert page.column("At least (guarantee)") == [at_least(rule.precision_low) for rule in certificate.rules]
    assert f"the error is at most {at_most(certificate.error_high)}" in page.text
    assert page.text.count(str(model.rules[0])) == 1


def test_a_list_shows_its_default():
    model = rs.CertifiedClassifier(rs.RuleListClassifier(max_conditions=8)).fit(*twins.numbers()).model_
    page = Page(model.to_markdown())
    assert page.column("Rule") == [*map(str, model.rules), "Otherwise"]
    assert page.column("Class")[-1] == str(model.default)
    assert page.column("At least (guarantee)")[-1] == at_least(model.certificate.otherwise.precision_low)


def test_a_tree_is_drawn_above_its_leaves():
    model = rs.RuleTreeClassifier(max_conditions=8).fit(*twins.numbers()).model_
    page = Page(model.to_markdown())
    assert "\n".join(line for _, line in outline(model)) in page.text
    assert page.column("Rule") == list(map(str, model.rules))


def test_a_back_test_promises_nothing():
    frame, labels = twins.numbers(2000)
    model = rs.RuleMiner(target_class=1).fit(frame, labels, time=range(2000)).model_
    page = Page(model.to_markdown())
    assert page.column("Low end (estimate)")[-1] == at_least(model.certificate.any_rule.precision_low)
    assert page.column("Rule") == [*map(str, model.rules), "Any rule"]
    assert "guarantee" not in page.text.lower()


def test_no_rules():
    assert model_of([], target="y").to_markdown() == "## No rules for y: the answer is always bad\n"
