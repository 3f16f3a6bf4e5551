"""The page names the rules that it cannot match to a path."""

import json
import re

from graphs import concept

RULE = "---\ntype: Rule\ngovernance: constraint\ncode_refs: ['**/*.go']\n---\n"
INDEX = '---\nokf_version: "0.2"\n---\n'


def unchecked(project, *flags, folder="."):
    project.okf("view", *flags, cwd=project / folder)
    page = project.read(f"{folder}/okf-view.html")
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', page)[1])["unchecked"]


def test_a_shared_bundle_is_named_until_it_is_shown(project):
    project.write("../org/knowledge/index.md", INDEX)
    project.write("../org/knowledge/go.md", RULE)
    project.okf("scopes", "add", "org", "../org/knowledge")
    project.okf("scopes", "allow", "org")
    assert unchecked(project) == ["@org"]
    assert unchecked(project, "--scope", "project,shared") == []
    (project / "../org").rename(project / "../gone")
    assert unchecked(project, "--scope", "all") == ["@org"]


def test_a_package_beside_this_one_is_named_if_it_has_rules(project):
    for name in ("api", "web", "docs"):
        project.write(f"packages/{name}/knowledge/index.md", INDEX)
    project.write("packages/api/knowledge/go.md", RULE)
    project.commit()
    assert unchecked(project) == []
    assert unchecked(project, folder="packages/web") == ["packages/api/knowledge"]


def test_personal_rules_and_unreadable_files_are_named(project):
    concept(project, "a")
    project.okf("create", "user:note")
    assert unchecked(project) == []
    project.okf("create", "local:mine", "--governance", "constraint", "--code-ref", "src")
    (project / "knowledge/b.md").write_bytes(b"\0\xff\0\0\xfe\x81")
    assert unchecked(project) == ["local", "b"]
