"""The page that `okf view` writes, in headless Chromium with no network."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

import sample_bundle
from graphs import concept
from okf_memory.disk.lock import hold_lock
from programs import TOOLS

MARKUP = (
    "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    "<svg onload='window.ran = 1'><iframe src='frame.html'></iframe><link rel=stylesheet href=s>"
    "<style>body { display: none }</style><meta http-equiv=refresh content='0;url=away.html'>"
)
LINKS = """
[one](javascript:window.ran=1) [two](JaVaScRiPt&#58;window.ran=1) [three](data:text/html,x)
![four](picture.png) [five](x "a\\" onmouseover=\\"window.ran=1") [[x"onclick="window.ran=1]]
<javascript:window.ran=1>

```"><img src=x>
code
```
"""


@pytest.fixture(scope="session")
def browser():
    TOOLS.mkdir(exist_ok=True)
    with hold_lock(str(TOOLS / "chromium.lock"), seconds=900):
        if not shutil.which("chromium"):
            apt = ["sudo", "apt-get"] if os.geteuid() else ["apt-get"]
            subprocess.run([*apt, "update"], check=True)
            subprocess.run([*apt, "install", "-y", "chromium"], check=True)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), env={})


@pytest.fixture
def visit(browser, project):
    """Opens the project's page. At the end, it must have asked for nothing and raised nothing."""
    pages, requests, errors = [], [], []
    address = (project / "okf-view.html").as_uri()

    def opened(fragment="", width=1400, **options):
        if not pages:
            project.okf("view")
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        pages.append(page)
        page.on("request", lambda request: requests.append(request.url.partition("#")[0]))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(address + fragment)
        return page

    yield opened
    for page in pages:
        page.close()
    assert (set(requests), errors) == ({address}, [])


@pytest.fixture
def shop(project, visit):
    sample_bundle.fill(project)
    return visit


def heading(page):
    return page.locator("article > h1")


def settle(page):
    page.wait_for_selector("canvas[data-settled=true]", timeout=120_000)


def test_search_then_follow_a_link_and_go_back_by_keyboard(shop):
    page = shop()
    page.keyboard.press("/")
    page.keyboard.type("IDEMPOTENT timeout")
    expect(page.locator("#list a").first).to_contain_text("Idempotent charges")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Idempotent charges")
    page.locator(".body a[href]:not(.anchor)").first.focus()
    expect(page.locator(":focus")).to_have_text("retries")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Retry with backoff")
    page.go_back()
    expect(heading(page)).to_have_text("Idempotent charges")


def test_a_deep_link_shows_the_concepts_standing(shop):
    page = shop("#/decisions/idempotency-keys")
    expect(page.locator(".standing .badge")).to_have_text(["constraint", "unverified", "suspect"])
    expect(page.locator(".ref")).to_have_text("src/payments/charge.py")
    expect(page.locator(".history")).to_contain_text("Record what we know of payments")
    expect(heading(shop("#/no/such%ZZ"))).to_have_text("No such concept")


def test_the_review_list_puts_the_worst_first(shop):
    page = shop()
    page.get_by_role("button", name="Needs review").click()
    expect(page.locator("#list .badge")).to_have_text(["broken", "constraint", "suspect"])


def test_a_node_of_the_graph_opens_its_concept(project, visit):
    concept(project, "日本語/a b%", title="The only one")
    page = visit()
    settle(page)
    box, legend = page.locator("canvas").bounding_box(), page.locator("#legend").bounding_box()
    middle = {"x": box["width"] / 2, "y": (box["height"] + 20 - legend["height"]) / 2}
    page.locator("canvas").click(position=middle)
    expect(heading(page)).to_have_text("The only one")
    page.reload()
    expect(heading(page)).to_have_text("The only one")


def test_an_empty_bundle_says_so(visit):
    expect(visit().locator("#reader")).to_contain_text("The bundle is empty")


def test_light_and_dark(shop):
    light, dark = "rgb(255, 255, 255)", "rgb(21, 24, 30)"
    expect(shop(color_scheme="light").locator("body")).to_have_css("background-color", light)
    page = shop(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", light)


@pytest.mark.parametrize("width", [360, 900])
def test_narrow_screens_show_one_pane_at_a_time(shop, width):
    page = shop(width=width)
    page.get_by_role("button", name="Graph").click()
    settle(page)
    expect(page.locator("#reader")).to_be_hidden()
    page.fill("#search", "idempotent")
    page.locator("#list a").first.click()
    expect(heading(page)).to_be_visible()
    expect(page.locator("#map")).to_be_hidden()
    for selector in ("html", "#reader"):
        assert page.locator(selector).evaluate("box => box.scrollWidth <= box.clientWidth")


# Twice, so that the escaping is shown to hold without the policy behind it.
@pytest.mark.parametrize("bypass_csp", [False, True])
def test_a_concept_full_of_markup_stays_inert(project, visit, bypass_csp):
    keys = ("title", "description", "status", "resource", "tags")
    concept(project, "__proto__", f"{MARKUP}\n{LINKS}", "<b>", **dict.fromkeys(keys, MARKUP))
    concept(project, "other", "[[__proto__]]")
    project.commit(MARKUP)
    page = visit("#/__proto__", bypass_csp=bypass_csp)
    expect(heading(page)).to_have_text(MARKUP)
    expect(page.locator(".body")).to_contain_text(MARKUP)
    for link in page.locator(".body a").all():
        link.click()
    assert page.locator("body :is(img, iframe, link, meta, style), #reader svg").count() == 0
    assert page.locator("a[href]:not([href^='#']), [onclick], [onmouseover]").count() == 0
    page.click("#home")
    settle(page)
    assert page.evaluate("window.ran") is None


def test_a_large_bundle_is_searched_and_read_in_a_small_document(project, visit):
    project.copy_bundle("rim-ja", "knowledge/rim")
    page = visit()
    expect(page.locator("[data-filter=all]")).to_have_text("All 1,838")
    page.fill("#search", "設定本文と実装予約の分離")
    assert page.locator("#list a").count() <= 60
    page.keyboard.press("Enter")
    expect(heading(page)).to_contain_text("設定本文と実装予約の分離")
    assert page.locator("*").count() < 3_000
    page.click("#nearby")
    settle(page)
