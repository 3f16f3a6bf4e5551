import json
import os
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphs import concept
from okf_memory.viewer.body_html import BodyRenderer

RENDERER = BodyRenderer()
TAGS = [
    "a",
    "blockquote",
    "br",
    "code",
    "em",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "li",
    "ol",
    "p",
    "pre",
    "s",
    "strong",
    "sup",
    "ul",
]
TAGS += ["input", "table", "tbody", "td", "th", "thead", "tr"]


def data_of(project):
    page = project.read("okf-view.html")
    return json.loads(re.search(r'type="application/json">([^<]*)</script>', page)[1])


def entries(project, *words):
    project.okf("view", *words)
    return {entry["id"]: entry for entry in data_of(project)["concepts"]}


def render(body):
    return RENDERER.render(body, "here", lambda link: "a b" if link.href.startswith("a") else None)


def test_each_concept_carries_its_standing_links_and_history(project):
    project.write("src/a.py", "one\n")
    project.okf("create", "old name", "--code-ref", "src/a.py", "--governance", "constraint")
    project.commit("Record it")
    project.okf("move", "old name", "é/a")
    concept(project, "b", "[[depends_on:é/a]] [gone](gone.md)")
    concept(project, "t", type="Task", tags=["status-done"])
    project.write("knowledge/bad.md", "---\ntype: Fact\ntitle: a: b\n---\n")
    project.write("src/a.py", "two\n")
    project.commit("Move it")
    found = entries(project)
    moved = found["é/a"]
    assert (moved["governance"], moved["trust"]) == ("constraint", "unverified")
    assert (moved["freshness"], moved["refs"]) == ("changed", ["src/a.py"])
    happened = " ".join(text for *_, text in moved["history"])
    assert all(words in happened for words in ("Documented", "Record it", "Moved", "Move it"))
    assert found["b"]["links"] == [["depends_on", "é/a"]]
    concerns = {name: [each["word"] for each in entry["review"]] for name, entry in found.items()}
    assert concerns == {
        "é/a": ["suspect"],
        "b": ["dead link"],
        "t": ["unproven"],
        "bad": ["malformed"],
    }


def test_only_the_project_scope_unless_asked(project):
    project.okf("create", "shared")
    project.okf("create", "user:mine", "--desc", "Private words.")
    assert list(entries(project)) == ["shared"]
    page = project.read("okf-view.html")
    assert "Private words" not in page
    assert str(project.root.parent) not in page
    assert list(entries(project, "--scope", "all")) == ["shared", "user:mine"]
    assert os.name == "nt" or (project / "okf-view.html").stat().st_mode & 0o077 == 0


def test_it_replaces_its_own_page_and_nothing_else(project):
    project.okf("view")
    project.okf("view")
    project.write("mine.html", "<!doctype html><p>okf-memory view</p>")
    project.write("empty.html", "")
    before = project.files()
    for out in ("mine.html", "empty.html", "knowledge", "knowledge/index.md", "no/where.html"):
        project.okf("view", "--out", out, status=1)
    assert project.files() == before


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_it_does_not_write_through_a_link(project, tmp_path):
    (project / "okf-view.html").symlink_to(tmp_path / "elsewhere")
    assert "left alone" in project.okf("view", status=1).err
    assert not (tmp_path / "elsewhere").exists()


def test_text_cannot_leave_the_data(project):
    title = "</script><!-- {{script}} \\1 \u2028"
    concept(project, "a", title=title)
    assert entries(project)["a"]["title"] == title


@pytest.mark.parametrize(
    ("body", "html"),
    [
        ("[x](a.md#top)", '<a href="#/a%20b#top">x</a>'),
        ("[x](#top)", '<a href="#/here#top">x</a>'),
        ("[[needs:a|x]]", '<code>needs</code> <a href="#/a%20b">x</a>'),
        ("[[a#Two words|x]]", '<a href="#/a%20b#Two%20words">x</a>'),
        ("[[#top]]", '<a href="#/here#top">#top</a>'),
        ("- [ ] a", '<li class="task"><input type="checkbox" disabled aria-label="Done">a</li>'),
        ("1. [X] a\n\n2. b", 'disabled checked aria-label="Done"><p>a</p>'),
        ("- [x](a.md)", '<li><a href="#/a%20b">x</a></li>'),
        ("- `[ ]` a\n-\n\n[ ] b", "<li><code>[ ]</code> a</li>\n<li></li>\n</ul>\n<p>[ ] b</p>"),
        ("`[[a]]`", "<code>[[a]]</code>"),
        ("[x](../src/x.py)", '<a class="elsewhere" title="Not in this page: ../src/x.py">x</a>'),
        ("[![x](https://a.example/i.png)](a.md)", '<a href="#/a%20b">[image: x]</a>'),
        ("So[^1].\n\n[^1]: Source", "<li><sup>[1]</sup> Source</li>"),
        ("<!-- hidden -->", "&lt;!-- hidden --&gt;"),
    ],
)
def test_rendering(body, html):
    assert html in render(body)


PIECES = [
    "[",
    "]",
    "(",
    ")",
    "[[",
    "]]",
    "![",
    "[^",
    "<",
    ">",
    "`",
    "```",
    '"',
    "'",
    "|",
    "#",
    ":",
    "a",
    "//",
    "&#x6a;",
    "javascript:",
    "data:",
    "https://x",
]
PIECES += ["<img src=x onerror=y>", "\n", " ", "](", "\n|:-|\n", "\n[a]: ", "\n- [x] "]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_body_yields_active_markup(body):
    class Inspector(HTMLParser):
        def handle_starttag(self, tag, attrs):
            assert tag in TAGS
            allowed = {"href", "class", "title", "target", "rel", "start"}
            if tag == "input":
                allowed = {"type", "disabled", "checked", "aria-label"}
            assert set(dict(attrs)) <= allowed
            assert re.match("#/|https?://|mailto:", dict(attrs).get("href", "#/"))

    Inspector().feed(render(body))
