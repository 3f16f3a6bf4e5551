"""What users wrote stays text, and the page works with no rights but to run its script."""

import pytest
from playwright.sync_api import expect

import sample_pages
from graphs import concept
from sample_pages import scroll_of, settle, title_of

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


def markup(project):
    text = f"{MARKUP} `{MARKUP}`"
    fields = dict.fromkeys(("description", "status", "resource", "tags", "stale_after"), text)
    fields["x-okf-checks"] = [{"forbid": MARKUP, "example": MARKUP}]
    project.write("src/a.html", "old\n")
    body = f"# {MARKUP}\n\n{MARKUP}\n{LINKS}"
    refs = ["src/a.html", MARKUP]
    concept(project, "__proto__", body, "<b>", title=MARKUP, code_refs=refs, **fields)
    concept(project, "<img src=x>/other", "[[__proto__]]")
    project.commit(MARKUP)
    project.write("src/a.html", MARKUP)
    project.commit(MARKUP)


def assert_inert(page):
    assert page.locator("body :is(img, iframe, link, meta, style), #reader svg").count() == 0
    assert page.locator("a[href]:not([href^='#']), [onclick], [onmouseover]").count() == 0
    assert page.evaluate("window.ran") is None


# Twice, so that the escaping is shown to hold without the policy behind it.
@pytest.mark.parametrize("bypass_csp", [False, True])
def test_a_concept_full_of_markup_stays_inert(visit, bypass_csp):
    page = visit(markup, "#/__proto__", bypass_csp=bypass_csp)
    expect(title_of(page)).to_have_text(MARKUP)
    for part in (".body", ".rule", ".diff"):
        expect(page.locator(part)).to_contain_text("<img src=x onerror=")
    for link in page.locator(".body a").all():
        link.click()
    assert_inert(page)
    for address in ("", "<img src=x>/index", MARKUP):
        page.evaluate("id => openConcept(id)", address)
        page.fill("#search", address + "/<img src=x>.py")
        settle(page)
        assert_inert(page)


def test_in_a_sandboxed_frame_it_has_a_back_button_of_its_own(browser, page_file):
    with browser.new_page(offline=True) as host:
        errors = []
        host.on("pageerror", lambda error: errors.append(error))
        host.set_content("<iframe sandbox='allow-scripts' width=1200 height=600></iframe>")
        html = page_file(sample_pages.shop).read_text("utf-8")
        host.locator("iframe").evaluate("(frame, html) => { frame.srcdoc = html }", html)
        page = host.frame_locator("iframe")
        expect(title_of(page)).to_contain_text("What agents know")
        expect(page.locator("#back")).to_be_hidden()
        entries = host.evaluate("history.length")

        page.locator("body").evaluate("() => openConcept('guides/long')")
        link = page.get_by_role("link", name="note 3", exact=True)
        link.scroll_into_view_if_needed()
        place = scroll_of(page, "#reader")
        link.click()
        expect(title_of(page)).to_have_text("Note 3")
        page.locator("#back").click()
        expect(title_of(page)).to_have_text("Guide")
        assert scroll_of(page, "#reader") == place > 0

        page.locator("#theme").click()
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        assert (host.evaluate("history.length"), errors) == (entries, [])


def test_it_goes_back_where_the_history_refuses_entries(shop):
    page = shop(script="history.pushState = history.replaceState = () => { throw Error() }")
    page.locator("#list a", has_text="Event outbox").click()
    expect(title_of(page)).to_have_text("Event outbox")
    page.click("#back")
    expect(title_of(page)).to_contain_text("What agents know")
