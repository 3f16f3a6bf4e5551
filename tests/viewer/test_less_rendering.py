"""The short cuts of rendering give the same HTML as the long way."""

import json
import re
from unittest import mock

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import rules_inline

from graphs import concept
from okf_memory.viewer import body_html
from okf_memory.viewer.body_html import BodyRenderer

QUICK = BodyRenderer()
with mock.patch.object(body_html, "parse_plain_text", rules_inline.text):
    STOCK = BodyRenderer()
PIECES = [*"[]()!^_*~`<>&\\-:#| \naé1", "[[", "]]", "](a)", "[a]", "__", "&amp;", "\n\n[a]: a\n\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@example("_a_b_ a__b__c ![a] [a [b] c](a) [b][a](a) ![x [y]](a) [[a]] [x][[a]] ^[a-b] a  \nb")
def test_plain_text_is_read_as_markdown_it_reads_it(body):
    quick, stock = (each.render(body, "here", lambda link: "there") for each in (QUICK, STOCK))
    assert quick == stock


def html_of_a(project):
    project.okf("view")
    data = re.search(r'type="application/json">([^<]*)<', project.read("okf-view.html"))[1]
    return json.loads(data)["concepts"][0]["html"]


def test_a_body_is_rendered_again_only_when_it_would_differ(project):
    concept(project, "a", "One [[b]]")
    assert 'class="dead"' in html_of_a(project)
    concept(project, "x/b")
    assert 'href="#/x/b"' in html_of_a(project)
    concept(project, "b")
    assert 'href="#/b"' in html_of_a(project)
    concept(project, "a", "Two [[b]]")
    assert "Two" in html_of_a(project)
    with mock.patch.object(BodyRenderer, "render", side_effect=AssertionError):
        assert "Two" in html_of_a(project)
