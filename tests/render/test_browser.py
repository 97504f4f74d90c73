"""The HTML reports in Chromium."""

import os
import shutil

import gallery
import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "Install Chromium, or give its path in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()


def show(page, name, lang="en"):
    page.set_content(gallery.result(name).render("html", lang))


FAULTS = """() => {
    const faults = [], width = document.documentElement.clientWidth, slack = 1;
    if (document.documentElement.scrollWidth > width) faults.push('the page scrolls sideways');
    const texts = document.createTreeWalker(document.querySelector('.tarazu'), NodeFilter.SHOW_TEXT);
    const range = new Range();
    while (texts.nextNode()) {
        const node = texts.currentNode;
        range.selectNodeContents(node);
        const box = range.getBoundingClientRect();
        if (!node.data.trim() || !box.width) continue;
        const holder = node.parentElement.closest('.grid > span:not(.axis), th, tbody td, .opening, body');
        const frame = holder.getBoundingClientRect();
        if (box.left < Math.max(0, frame.left) - slack || box.right > Math.min(width, frame.right) + slack)
            faults.push(`out of its ${holder.tagName}: ${node.data}`);
    }
    for (const label of document.querySelectorAll('.axis.left > span + span')) {
        const one = label.getBoundingClientRect(), other = label.previousSibling.getBoundingClientRect();
        if (Math.max(one.left, other.left) < Math.min(one.right, other.right) - slack)
            faults.push(`labels overlap: ${label.parentElement.textContent}`);
    }
    for (const track of document.querySelectorAll('svg.track, .plot > svg, .grid > svg'))
        if (track.getBoundingClientRect().width < 50) faults.push('a picture is squeezed');
    return [...new Set(faults)].slice(0, 5);
}"""
# A phone, the narrowest screen that has tables, and A4 within its margins.
SETTINGS = [("screen", "light", 360), ("screen", "dark", 360), ("screen", "dark", 880), ("print", "light", 680)]


@pytest.mark.parametrize("lang", ["en", "fa"])
@pytest.mark.parametrize("name", gallery.RECIPES)
def test_a_page_is_self_contained_and_nothing_is_clipped(page, name, lang, tmp_path):
    events = []
    for event in ("request", "dialog", "pageerror", "console"):
        page.on(event, lambda what: events.append(getattr(what, "url", what)))
    gallery.result(name).save(tmp_path / "report.html", lang=lang)
    page.goto((tmp_path / "report.html").as_uri())
    assert events == [page.url]
    assert page.locator("script, a, img").count() == 0
    assert page.locator("h1 + .opening").is_visible()
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for media, scheme, width in SETTINGS:
        page.emulate_media(media=media, color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(FAULTS) == [], (media, scheme, width)


def test_clipping_would_be_noticed(page):
    show(page, "slices")
    page.set_viewport_size({"width": 360, "height": 800})
    page.add_style_tag(content=".tarazu { overflow: hidden } .name { white-space: nowrap }")
    assert page.evaluate(FAULTS)


@pytest.mark.parametrize("lang", ["en", "fa"])
def test_a_picture_holds_all_its_text(page, lang):
    outside = """() => {
        const frame = document.querySelector('svg').getBoundingClientRect();
        return [...document.querySelectorAll('text')].filter(text => {
            const box = text.getBoundingClientRect();
            return box.left < frame.left || box.right > frame.right || box.bottom > frame.bottom;
        }).map(text => text.textContent);
    }"""
    for name in gallery.RECIPES:
        page.set_content(gallery.result(name).render("svg", lang))
        assert page.evaluate(outside) == [], name


def test_a_phone_still_says_what_each_table_is_of(page):
    show(page, "unlike_boards")
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.get_by_role("columnheader").all_inner_texts() == ["prose", "quiz"]


def test_names_stay_text(page):
    show(page, "hostile_groups")
    assert gallery.HOSTILE[0] in page.locator("th[scope=row]").all_inner_texts()


@pytest.mark.parametrize("lang", ["en", "fa"])
def test_the_picture_puts_the_interval_where_the_numbers_say(page, lang):
    show(page, "inconclusive", lang)
    track = page.locator("svg.track").first
    zero, start, end, dot = (
        track.locator(mark).evaluate("(mark, name) => mark[name].baseVal.value", name)
        for mark, name in ((".line", "x1"), (".interval", "x1"), (".interval", "x2"), ("circle", "cx"))
    )
    difference = gallery.result("inconclusive").difference
    want = [limit / difference.value for limit in (difference.low, difference.high)]
    assert [(start - zero) / (dot - zero), (end - zero) / (dot - zero)] == pytest.approx(want, abs=0.01)


def test_undefined_looks_different_from_zero(page):
    show(page, "undefined")
    rows = page.locator("tr", has=page.get_by_role("rowheader", name="C", exact=True))
    cells = rows.filter(has_text="%").first.locator("td")
    zero, undefined = cells.nth(0), cells.nth(1)
    assert (zero.inner_text()[:4], zero.locator("circle").count()) == ("0.0%", 1)
    assert (undefined.inner_text().strip(), undefined.locator("circle").count()) == ("undefined", 0)


def test_signs_and_intervals_keep_their_order_in_persian(page):
    show(page, "inconclusive", "fa")
    lefts = page.locator("td.drawn .aside").first.evaluate(
        """node => [...node.textContent].map((_, at) => {
            const range = new Range();
            range.setStart(node.firstChild, at);
            range.setEnd(node.firstChild, at + 1);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert len(lefts) > 10
    assert lefts == sorted(lefts)
    assert page.evaluate("getComputedStyle(document.querySelector('.headline')).direction") == "rtl"


@pytest.mark.parametrize(
    ("media", "scheme", "is_dark"), [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)]
)
def test_text_has_contrast_in_the_dark_and_in_print(page, media, scheme, is_dark):
    def luminance(selector, name):
        colour = page.locator(selector).first.evaluate("(node, name) => getComputedStyle(node)[name]", name)
        red, green, blue = ((int(part) / 255) ** 2.2 for part in colour[4:-1].split(","))
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    page.emulate_media(media=media, color_scheme=scheme)
    show(page, "calibration")
    paper = luminance(".tarazu", "backgroundColor")
    assert (paper < 0.5) == is_dark
    for ink in (
        luminance(selector, "color")
        for selector in (".headline", ".aside", "li", ".series-0", ".series-1", ".series-2")
    ):
        assert max(ink, paper) / min(ink, paper) > 4.5


def test_folded_parts_open_from_the_keyboard_and_in_print(page):
    show(page, "check")
    inner = page.locator("details .opening").first
    assert not inner.evaluate("node => node.checkVisibility()")
    page.emulate_media(media="print")
    assert inner.evaluate("node => node.checkVisibility()")
    page.emulate_media(media="screen")
    page.locator("summary").first.focus()
    page.keyboard.press("Enter")
    assert inner.is_visible()


def test_a_notebook_is_not_restyled(page):
    host = "<h1>Notes</h1><p>Text</p><table><tr><th>x</th><td class='number'>1</td></tr></table>"
    styles = """[...document.querySelectorAll('#host, #host *')].map(
        node => ['font', 'color', 'padding', 'border'].map(name => getComputedStyle(node)[name]))"""
    page.set_content(f"<div id=host>{host}</div>")
    before = page.evaluate(styles)
    page.set_content(f"<div id=host>{host}</div>{gallery.result('ranking')._repr_html_()}")
    assert page.locator(".tarazu .grid").is_visible()
    assert page.evaluate(styles) == before
