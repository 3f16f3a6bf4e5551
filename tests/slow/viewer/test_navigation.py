"""Links to headings and folders, going back, and the keyboard."""

import pytest
from playwright.sync_api import expect

from sample_pages import PHONE, scroll_of, section, title_of


def wait_for_scroll(page):
    page.wait_for_function("() => document.querySelector('#reader').scrollTop > 300")


def test_each_heading_has_a_link_of_its_own(shop):
    page = shop("#/guides/long")
    first, second = page.locator(".body h2", has_text="Usage").all()
    second.hover()
    second.get_by_role("link").click()
    assert page.url.endswith("#/guides/long#usage-1")
    page.reload()
    expect(second).to_be_in_viewport()
    expect(first).not_to_be_in_viewport()


def test_a_link_within_the_page_works_every_time(shop):
    page = shop("#/guides/long")
    for text, position in (("the second usage", 1), ("#Über café", 2), ("last", 3)):
        for _ in range(2):
            page.get_by_role("link", name=text, exact=True).click()
            expect(page.locator(".body h2").nth(position)).to_be_in_viewport()


def test_links_to_a_folder_open_its_list(shop):
    page = shop("#/guides/long")
    links = {"notes": "notes", "also": "notes", "notes/index": "notes", "deeper": "notes/deep"}
    for text, title in {**links, "all": "(top level)"}.items():
        page.locator(".body").get_by_role("link", name=text, exact=True).click()
        expect(title_of(page)).to_have_text(title)
        page.go_back()
    page.evaluate("location.hash = '#/notes/index.md'")
    expect(section(page, "Concepts").locator("a.row")).to_have_count(30)
    section(page, "Folders").locator("a.row").click()
    section(page, "Concepts").locator("a.row").click()
    expect(title_of(page)).to_have_text("Deep one")


def test_back_and_forward_return_to_the_same_place(shop):
    page = shop("#/guides/long")
    section(page, "Linked from").get_by_role("button", name="Show 18 more").click()
    link = page.locator("#reader a", has_text="Note 29")
    link.scroll_into_view_if_needed()
    place = scroll_of(page, "#reader")
    link.click()
    expect(title_of(page)).to_have_text("Note 29")
    page.go_back()
    expect(link).to_be_focused()
    assert scroll_of(page, "#reader") == place > 0
    page.go_forward()
    expect(title_of(page)).to_have_text("Note 29")


@pytest.mark.parametrize("query", ["", "note"])
def test_on_a_phone_back_returns_to_the_same_list(shop, query):
    page = shop(width=PHONE)
    page.get_by_role("button", name="List").click()
    page.fill("#search", query)
    link = page.locator("#list a", has_text="Note 25")
    link.scroll_into_view_if_needed()
    place = scroll_of(page, "#list")
    # The second time, the concept that is chosen was the last one open.
    for _ in range(2):
        link.click()
        expect(title_of(page)).to_be_visible()
        page.fill("#search", "yen")
        page.go_back()
        expect(link).to_be_visible()
        expect(page.locator("#search")).to_have_value(query)
        assert scroll_of(page, "#list") == place > 0


@pytest.mark.parametrize("address", ["#/guides/long", "#/guides/long.md#usage"])
def test_a_deep_link_can_be_paged_at_once(shop, address):
    page = shop(address)
    place = scroll_of(page, "#reader")
    page.keyboard.press("PageDown")
    page.wait_for_function("top => document.querySelector('#reader').scrollTop > top", arg=place)


def test_paging_still_works_after_a_button_was_pressed(shop):
    page = shop("#/guides/long")
    page.click("#theme")
    page.keyboard.press("PageDown")
    wait_for_scroll(page)


def test_the_first_stop_skips_to_the_text(shop):
    page = shop("#/guides/long")
    page.focus("#home")
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("link", name="Skip to the text")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("#reader")).to_be_focused()
    expect(title_of(page)).to_have_text("Guide")


def test_search_then_follow_a_link_and_go_back_by_keyboard(shop):
    page = shop()
    page.keyboard.press("/")
    page.keyboard.type("YEN")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(title_of(page)).to_have_text("Yen has no cents")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(title_of(page)).to_have_text("traps")
    page.go_back()
    page.go_back()
    expect(page.locator("#list a")).to_be_focused()


@pytest.mark.parametrize("width", [PHONE, 900])
def test_narrow_screens_show_one_pane_at_a_time(shop, width):
    page = shop(width=width)
    page.get_by_role("button", name="Graph").click()
    expect(page.locator("#reader")).to_be_hidden()
    page.fill("#search", "guide")
    page.locator("#list a[href='#/guides/long']").click()
    expect(title_of(page)).to_be_visible()
    expect(page.locator("#map")).to_be_hidden()
    for selector in ("html", "#reader"):
        assert page.locator(selector).evaluate("box => box.scrollWidth <= box.clientWidth")
