"""Text, themes, printing and accessibility, and a smoke test in Firefox."""

import re

import pytest
from playwright.sync_api import expect

import sample_pages
from browsers import firefox
from graphs import concept
from programs import from_npm
from sample_pages import PHONE, section

LIGHT, DARK = "rgb(255, 255, 255)", "rgb(21, 24, 30)"
_NO_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw Error() } })"
_SERIOUS_FAULTS = """async () => {
  const { violations } = await axe.run({ preload: false, resultTypes: ["violations"] });
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`));
}"""


def test_backticks_are_shown_as_code(shop):
    page = shop("#/audit")
    expect(page.locator("h1 code, .lead code")).to_have_text(["audit", "audit"])
    assert page.title() == "The audit freeze · memory"
    for concept_id in ("", "audit", "decisions/idempotency-keys", "guides/index"):
        page.evaluate("id => openConcept(id)", concept_id)
        assert "`" not in page.locator("body").inner_text()
    page.get_by_role("button", name="Needs review").click()
    assert "`" not in page.locator("#list").inner_text()


def table(project):
    row = "| `ShellCompDirectiveFilterFileExt` | 8 | Use the completions as filters of extensions |"
    concept(project, "table", f"| Directive | Value | Meaning |\n|---|---|---|\n{row}")


def test_a_table_on_a_phone_keeps_its_sentences_in_view_and_readable(visit):
    page = visit(table, "#/table", width=PHONE)
    sentence = page.locator("td").last
    expect(sentence).to_be_in_viewport(ratio=0.99)
    assert sentence.bounding_box()["width"] >= 130


def test_an_old_browser_is_told_what_the_page_needs(browser, page_file):
    with browser.new_page() as page:
        page.add_init_script("delete Map.groupBy")
        page.goto(page_file(sample_pages.shop).as_uri())
        expect(page.locator("#reader")).to_contain_text("use a newer browser")


def test_task_lists_have_boxes(shop):
    page = shop("#/guides/long")
    expect(page.locator(".task")).to_have_text(["Written", "Checked"])
    assert [box.is_checked() for box in page.get_by_role("checkbox").all()] == [True, False]


@pytest.mark.parametrize("script", ["", _NO_STORAGE], ids=["storage", "no storage"])
def test_the_theme_follows_the_system_until_one_is_chosen_and_is_then_kept(shop, script):
    page = shop(color_scheme="light", script=script)
    body = page.locator("body")
    expect(body).to_have_css("background-color", LIGHT)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", DARK)
    page.click("#theme")
    page.reload()
    expect(body).to_have_css("background-color", LIGHT)


def test_printing_gives_all_of_the_concept_and_nothing_else(shop):
    page = shop("#/guides/long", width=PHONE, color_scheme="dark")
    page.get_by_role("button", name="List").click()
    assert len(re.findall(rb"/Type /Page\b", page.pdf())) >= 5
    page.emulate_media(media="print")
    expect(section(page, "Linked from").locator("a.row")).to_have_count(30)
    expect(page.locator("body")).to_have_css("background-color", LIGHT)
    expect(page.locator("#browse")).to_be_hidden()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [1400, PHONE])
def test_axe_finds_nothing_serious(shop, width, scheme):
    page = shop(width=width, color_scheme=scheme)
    page.evaluate((from_npm("axe-core", "4.14.1") / "axe-core/axe.min.js").read_text("utf-8"))
    faults = page.evaluate(_SERIOUS_FAULTS)
    page.fill("#search", "src/payments/charge.py")
    faults += page.evaluate(_SERIOUS_FAULTS)
    for concept_id in ("decisions/idempotency-keys", "guides/long"):
        page.evaluate("id => openConcept(id)", concept_id)
        faults += page.evaluate(_SERIOUS_FAULTS)
    assert faults == []


def test_in_firefox(page_file, tmp_path):
    with firefox(home=tmp_path) as browser:
        browser.send("/window/rect", width=1400, height=900)
        browser.send("/url", url=page_file(sample_pages.shop).as_uri())
        assert browser.text(".rule.hold .ref") == "src/audit/"
        browser.find("canvas[data-settled=true]")

        browser.type("#search", "idempotent charging")
        assert browser.text("#found").endswith(" found")
        browser.click("#list a[href$=idempotency-keys]")
        assert browser.text("article > h1") == "Idempotent charges"
        assert "order.attempt" in browser.text(".diff")
        browser.send("/back")
        assert browser.text(".counts a") == "2 holds"

        browser.send("/url", url=page_file(sample_pages.shop).as_uri() + "#/guides/long#usage-1")
        browser.find("[data-slug=usage-1]:focus")
        browser.click("#theme")
        browser.send("/refresh")
        assert browser.evaluate("getComputedStyle(document.body).backgroundColor") == DARK
        assert browser.evaluate("document.querySelector('#reader').scrollTop") > 1000
