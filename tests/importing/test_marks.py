"""Users store the marks of imported concepts, so the digests in them must never change."""

from importing import concept, home

__all__ = ["home"]


def test_a_decisions_mark_has_the_digests_of_the_first_release(project):
    links = "See   [[2-b]] and [the web](https://example.com).  \n"
    project.write("adr/1-a.md", f"# A\n\nStatus: superseded by [B](2-b.md)\n\n{links}")
    project.write("adr/2-b.md", "# B\n\nStatus: accepted\n")
    project.okf("import", "adr")
    assert concept(project, "decisions/1-a").fields["x-okf-import"] == {
        "format": 1,
        "source": "adr/1-a.md",
        "text": "377bf2f296",
        "title": "559aead082",
        "description": "435a9d5c10",
        "status": "f5e6582514",
        "superseded_by": "1def76ba52",
        "body": "080b8eee78",
    }


def test_a_rules_mark_has_the_digests_of_the_first_release(project):
    project.write(".cursor/rules/r.mdc", "---\nglobs: *.py,src/**\ntags: [x, y]\n---\nBe brief.\n")
    project.okf("import", ".cursor")
    assert concept(project, "rules/r").fields["x-okf-import"] == {
        "format": 1,
        "source": ".cursor/rules/r.mdc",
        "text": "f2bed2c59a",
        "title": "454349e422",
        "description": "213c22ed72",
        "tags": "d09c0982c7",
        "status": "f379ccb92b",
        "governance": "bd00a99638",
        "code_refs": "d9230a0961",
        "body": "f2bed2c59a",
    }
