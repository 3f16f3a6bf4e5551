"""What is frozen, which rules apply, and why a concept needs review."""

import pytest
from playwright.sync_api import expect

from sample_pages import PHONE, section, title_of


@pytest.mark.parametrize("width", [1400, PHONE])
def test_the_overview_starts_with_what_is_frozen(shop, width):
    page = shop(width=width)
    frozen = section(page, "Frozen")
    expect(frozen).to_contain_text("whoever changes them needs a person's approval")
    expect(frozen.locator(".ref")).to_have_text(["src/audit/", "src/ledger/"])
    expect(frozen.locator(".sentence").first).to_have_text("The audit of 2026 covers these files.")
    expect(frozen.locator(".sentence").last).to_be_in_viewport()

    page.get_by_role("link", name="4 constraints").click()
    rules = section(page, "Constraints")
    expect(rules).to_contain_text("A constraint is a rule for anyone who changes its paths")
    logging = rules.locator(".rule", has_text="No card data in logs")
    expect(logging).to_be_in_viewport()
    expect(logging.locator(".place")).to_have_text(["src/", "except src/dev/"])
    expect(logging.locator(".sentence")).to_have_text("Log the last four digits at most.")
    expect(logging.locator(".checks code")).to_have_text([r"log.*card\.number", "log(card.number)"])


def test_a_flagged_hold_keeps_its_badge_in_every_list(shop):
    page = shop()
    badges = ["hold", "expired", "dead link", "still in force"]
    for name in ("All", "Rules", "Needs review"):
        page.locator("#filters button", has_text=name).click()
        expect(page.locator("#list a[href='#/audit'] .badge")).to_have_text(badges)
    expect(section(page, "Frozen").locator("a[href='#/audit'] .badge")).to_have_text(badges)


def test_a_path_is_answered_in_words_whatever_the_filter(shop):
    page = shop()
    page.get_by_role("button", name="Needs review").click()
    page.fill("#search", "src/ledger/entries.py")
    expect(page.locator("#found")).to_have_text(
        "1 hold and 2 constraints govern src/ledger/entries.py"
    )
    expect(page.locator("#list a").first).to_contain_text("Append-only ledger")
    page.fill("#search", "tools/x.py")
    expect(page.locator("#found")).to_have_text("Cannot tell what governs tools/x.py")


def test_the_review_filter_hides_no_match_of_a_search(shop):
    page = shop()
    page.get_by_role("button", name="Needs review").click()
    page.fill("#search", "yen")
    expect(page.locator("#found")).to_have_text("1 found, 0 in this filter")
    expect(page.locator("#list .title")).to_have_text(["Yen has no cents"])
    page.fill("#search", "retry backoff")
    expect(page.locator("#list .title").first).to_have_text("Idempotent charges")
    expect(page.locator("#list section .title").first).to_have_text("Retry with backoff")


def test_suspect_concepts_come_first_and_changed_ones_are_quiet(shop):
    page = shop("#/greeting")
    expect(page.locator(".notice")).to_have_count(0)
    expect(page.locator(".drift .reason")).to_be_hidden()
    page.click(".drift summary")
    expect(page.locator(".drift .reason")).to_have_text("src/quiet.py changed")

    page.get_by_role("button", name="Needs review 5").click()
    flagged = ["Server sessions", "five", "Idempotent charges", "The audit freeze", "Guide"]
    expect(page.locator("#list .title")).to_have_text([*flagged, "greeting"], ignore_case=True)
    quiet = page.locator("#list section", has_text="Changed, but probably still true")
    expect(quiet.locator("a")).to_have_count(1)
    expect(quiet.locator(".badge")).to_have_count(0)
    # The list has a line for each concern.
    lines = page.locator("#list a[href='#/audit'] .detail")
    expect(lines).to_contain_text(["2020-02-03", "gone.md"])


def test_a_suspect_concept_shows_its_evidence_and_the_command(shop):
    page = shop("#/decisions/idempotency-keys", permissions=["clipboard-read", "clipboard-write"])
    standing = ["constraint", "unverified", "changed", "suspect"]
    expect(page.locator(".standing .badge")).to_have_text(standing)
    expect(page.locator(".checks")).to_contain_text(r"Forbids text matching uuid4\(")
    notice = page.locator(".notice")
    reason = "src/payments/charge.py lost id, which this concept mentions"
    expect(notice.locator(".reason")).to_have_text(reason)
    expect(notice.locator(".step ~ .diff")).to_be_visible()
    expect(notice.locator(".commit")).to_contain_text("Rework charges")
    expect(notice.locator(".removed")).to_contain_text("order.id")
    expect(notice.locator(".added")).to_contain_text("order.attempt")
    notice.get_by_role("button", name="Copy").first.click()
    expect(notice.get_by_role("button").first).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "okf confirm decisions/idempotency-keys"


def test_a_flagged_concept_gives_every_reason(shop):
    page = shop("#/five")
    expect(page.locator(".reason")).to_have_text([f"src/old/{name}.py is gone" for name in "abcde"])
    page.evaluate("openConcept('audit')")
    reasons = ["it was due for review on 2020-02-03", "gone.md leads to no concept"]
    expect(page.locator(".reason")).to_have_text(reasons)
    expect(page.locator(".command code").first).to_have_text("okf update audit --stale-after 6mo")


def test_dead_links_are_flagged_and_marked_where_they_stand(shop):
    page = shop("#/guides/long")
    expect(page.locator(".reason code")).to_have_text(["gone.md", "decisions/missing"])
    expect(page.locator(".body .dead")).to_have_text(["gone", "decisions/missing"])
    expect(page.locator(".body .elsewhere")).to_have_text(["code"])


def branch(project):
    """A branch that renames a function, breaks a rule and edits a held file."""
    code = "def check_args(args):\n    return [each for each in args if each]\n"
    project.write("a.py", code)
    project.write("LICENSE", "Mine\n")
    project.okf("create", "args", "--desc", "`check_args` tidies.", "--code-ref=a.py#check_args")
    project.okf("create", "held", "--governance", "hold", "--code-ref", "LICENSE")
    project.okf("create", "quiet", "--code-ref", "*.py", "--forbid", "print", "--example", "print")
    project.commit()
    project.git("checkout", "-qb", "work")
    project.write("a.py", code.replace("check_args", "tidy_args") + "\n\nprint(1)\n")
    project.write("LICENSE", "Mine\n\n# 2\n")
    project.commit()


def test_a_rule_that_the_code_breaks_does_not_look_fine(visit):
    page = visit(branch)
    expect(page.locator(".revision code")).to_contain_text(["work", "okf review"])
    expect(section(page, "Constraints").locator(".offences")).to_contain_text("1 offence: a.py:5")
    page.get_by_role("button", name="Needs review").click()
    headings = ["Rules that the code breaks", "Rules whose files have changed"]
    expect(page.locator("#list h2")).to_have_text(headings)
    page.click("#list a[href='#/quiet']")
    expect(page.locator(".standing")).to_contain_text("1 offence")
    page.keyboard.press("Escape")
    expect(page.locator("#list a[href='#/quiet']")).to_be_focused()
    page.click("#list a[href='#/held']")
    expect(page.locator(".rule")).to_contain_text("--approve held")
    expect(page.locator(".notice .command code")).to_have_text(["okf review"])


def test_a_rename_is_shown_as_one(visit):
    page = visit(branch, "#/args")
    expect(page.locator(".removed")).to_have_text(["-def check_args(args):"])
    expect(page.locator(".added")).to_have_text(["+def tidy_args(args):"])
    command = page.locator(".command code").first
    expect(command).to_have_text("okf update args --code-ref 'a.py#tidy_args'")


def nothing(project):
    """Leaves the bundle empty."""


def test_an_empty_bundle_says_so(visit):
    page = visit(nothing)
    expect(page.locator("#reader")).to_contain_text("The bundle is empty")
    expect(section(page, "Frozen")).to_contain_text("Nothing is frozen.")
    page.evaluate("location.hash = '#/no/such%ZZ'")
    expect(title_of(page)).to_have_text("No such concept")
