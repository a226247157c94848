"""The pages in headless Chromium."""

import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from rulesure.report import notebook_view

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")

# What sticks out of the window, or out of its plot. On a screen, a wide table may scroll in its own box.
OUTSIDE = """scrolls => [...document.querySelectorAll('p, h1, td, th, li, dd, pre, svg, text')].filter(e => {
    const own = e.getBoundingClientRect(), box = (e.ownerSVGElement ?? document.body).getBoundingClientRect();
    return own.width && !(scrolls && e.closest('.rs-scroll')) && (own.right > box.right + 4 || own.left < box.left - 4);
}).map(e => e.textContent.slice(0, 60))"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        arguments = ["--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser):
    tab = browser.new_page(offline=True)
    tab.seen = []
    tab.on("request", lambda request: tab.seen.append(request.url))
    tab.on("console", lambda message: tab.seen.append(message.text))
    return tab


@pytest.fixture(autouse=True)
def _afresh(tab):
    tab.goto("about:blank")
    tab.emulate_media(media="screen")
    tab.set_viewport_size({"width": 1100, "height": 800})
    tab.seen.clear()


@pytest.mark.parametrize("which", ["tree", "decayed", "set", "full grid", "long", "selection", "audit"])
def test_a_page_asks_for_nothing_and_fits(which, tab, report):
    tab.goto(report(which).as_uri())
    for media, width in ("screen", 1100), ("screen", 780), ("screen", 360), ("print", 688):  # A4 within its margins
        tab.emulate_media(media=media)
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(OUTSIDE, width < 1000 and media == "screen") == [], (media, width)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.seen == [report(which).as_uri()]


def test_the_policy_would_stop_a_script(tab, report, tmp_path):
    html = report("set").read_text(encoding="utf-8").replace("</main>", "<script>window.ran = true</script></main>")
    (tmp_path / "edited.html").write_text(html, encoding="utf-8")
    tab.goto((tmp_path / "edited.html").as_uri())
    assert tab.evaluate("window.ran") is None
    assert "Content Security Policy" in tab.seen[-1]


def test_marks_stand_where_their_figures_say(tab, made, report):
    tab.goto(report("vote").as_uri())
    track, figures = tab.locator(".rs-track").first, made("vote")[0].certificate_.rules[0]
    whole, dot, bar = (
        part.bounding_box() for part in (track, track.locator(".rs-estimate"), track.locator(".rs-limit"))
    )
    end = float(tab.locator(".rs-axis span").last.inner_text().removesuffix("%")) / 100
    assert end * (dot["x"] + dot["width"] / 2 - whole["x"]) / whole["width"] == pytest.approx(
        figures.precision, abs=0.003
    )
    assert end * bar["width"] / whole["width"] == pytest.approx(figures.precision_low, abs=0.003)


def test_a_copied_rule_is_the_rule(tab, made, report):
    tab.goto(report("long").as_uri())
    tab.locator(".rs-rule").first.select_text()
    assert tab.evaluate("getSelection().toString()") == str(made("long")[0].rules[0])


def test_it_prints_on_a_few_sheets(tab, report):
    tab.goto(report("vote").as_uri())
    tab.emulate_media(media="print")
    assert len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) in (1, 2)


def test_a_notebook_view_styles_only_itself(tab, made):
    tab.set_content(notebook_view(made("audit")[0]))
    selectors = tab.evaluate("""() => {
        const of = rule => rule.media ? [...rule.cssRules].flatMap(of) : rule.selectorText.split(',');
        return [...document.styleSheets].flatMap(sheet => [...sheet.cssRules].flatMap(of));
    }""")
    assert len(selectors) > 50
    assert all(selector.strip().startswith(".rulesure") for selector in selectors)


@pytest.mark.parametrize(("ink", "paper"), [("#212121", "#fff"), ("#ddd", "#111")])
def test_a_notebook_view_is_legible_in_any_theme(ink, paper, tab, made):
    tab.set_content(f"<body style='color: {ink}; background: {paper}'>{notebook_view(made('vote')[0])}")
    for selector in ".rs-lead", ".rs-tag.rs-guarantee", ".rs-tag.rs-training", ".rs-strong", ".rs-faint", "svg text":
        with Image.open(io.BytesIO(tab.locator(selector).first.screenshot())) as image:
            light = ((np.asarray(image.convert("RGB")) / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]) + 0.05
        assert light.max() / light.min() > 4.5, selector
