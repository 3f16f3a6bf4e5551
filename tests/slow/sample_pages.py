"""Bundles for the page's browser tests, and what those tests ask of any page."""

import shutil

import sample_bundle
from graphs import concept

PHONE = 360
HOLD_SENTENCE = "The `audit` of 2026 covers these files."
_FILLER = "Some words that fill a line.\n\n" * 40
_GUIDE = f"""\
# Guide

Skip to [the second usage](#usage-1), [[#Über café]] or the [last](#the_end-v20).

See the [notes](/notes/index.md), [also](../notes/), [deeper](../notes/deep), [[notes/index]] \
and [all](../index.md).

Neither [gone](gone.md) nor [[decisions/missing]] exists, and [code](../../src/a.py) is not here.

- [x] Written
- [ ] Checked

## Usage

{_FILLER}
## Usage

{_FILLER}
Read [note 3](../notes/note-03.md) next.

## Über café

```
{"a_very_long_line " * 30}
```

| One | Two |
|---|---|
| {"wide" * 40} | cell |

{_FILLER}
## The `end` (v2.0)

{_FILLER}"""


def shop(project):
    """Each kind of rule and flag, a long page, and a long list."""
    sample_bundle.fill(project)
    project.write("src/audit/limits.py", "MAX_ROWS = 100\n")
    project.write("src/quiet.py", "def greet():\n    return 'hello'\n")
    gone = [f"src/old/{name}.py" for name in "abcde"]
    for path in gone:
        project.write(path, f"print({path!r})\n")
    hold = ["--governance", "hold", "--desc", HOLD_SENTENCE, "--code-ref", "src/audit/"]
    project.okf("create", "audit", "--title", "The `audit` freeze", *hold)
    project.okf("update", "audit", "--stale-after", "2020-02-03", "--body", "[gone](gone.md)")
    project.okf("create", "five", *(f"--code-ref={path}" for path in gone))
    project.okf("create", "greeting", "--desc", "We greet with hello.", "--code-ref=src/quiet.py")
    concept(project, "guides/long", _GUIDE, title="Guide", description="How `okf` is used.")
    concept(project, "notes/deep/one", title="Deep one")
    concept(project, "thawed", governance="hold", status="deprecated", code_refs=["src/quiet.py"])
    for number in range(30):
        concept(project, f"notes/note-{number:02}", "[[guides/long]]", title=f"Note {number}")
    project.commit("Record more")
    project.write("src/quiet.py", project.read("src/quiet.py") + "\n\nOTHER = 1\n")
    project.git("rm", "-rq", "src/old")
    project.commit("Drop the old code")


def rim(project):
    """A public bundle of 1,838 concepts, one of which has 841 backlinks."""
    shutil.rmtree(project / "knowledge")
    project.copy_bundle("rim-ja")


def title_of(page):
    return page.locator("article > h1")


def settle(page):
    page.wait_for_selector("canvas[data-settled=true]", timeout=120_000)


def scroll_of(page, selector):
    return page.locator(selector).evaluate("box => box.scrollTop")


def section(page, title):
    return page.locator("#reader section", has=page.get_by_role("heading", name=title))
