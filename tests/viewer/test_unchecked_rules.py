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


def test_a_shared_bundle_is_named_whether_its_author_can_read_it_or_not(project):
    project.write("../org/knowledge/index.md", INDEX)
    project.okf("scopes", "add", "org", "../org/knowledge")
    project.okf("scopes", "allow", "org")
    assert unchecked(project) == ["@org"]
    (project / "../org").rename(project / "../gone")
    assert unchecked(project) == ["@org"]


def test_a_package_beside_this_one_is_named_if_it_has_rules(project):
    for name in ("api", "web", "docs"):
        project.write(f"packages/{name}/knowledge/index.md", INDEX)
    project.write("packages/api/knowledge/go.md", RULE)
    project.commit()
    assert unchecked(project) == []
    assert unchecked(project, folder="packages/web") == ["packages/api/knowledge"]


def test_a_page_of_one_named_bundle_names_the_others(project):
    project.write("packages/api/knowledge/go.md", RULE)
    assert unchecked(project, "knowledge") == ["packages/api/knowledge"]


def test_a_bundle_that_only_a_package_shares_is_named(project):
    project.write("org/rules/go.md", RULE)
    settings = {"format": 1, "shared": {"org": {"path": "org/rules"}}}
    project.write("packages/api/knowledge/.okf-memory/settings.json", json.dumps(settings))
    assert unchecked(project, "--scope", "all") == ["@org"]


def test_faulty_settings_are_named_as_they_may_list_a_shared_bundle(project):
    project.write("knowledge/.okf-memory/settings.json", '{"shared": {},}')
    assert unchecked(project) == ["knowledge/.okf-memory/settings.json"]


def test_an_unreadable_file_is_named(project):
    (project / "knowledge/b.md").write_bytes(b"\0\xff\0\0\xfe\x81")
    assert unchecked(project) == ["b"]


def test_the_page_is_the_same_whatever_personal_rules_its_author_has(project):
    def page():
        project.okf("view")
        return re.sub(r'"made":"[^"]*"', "", project.read("okf-view.html"))

    concept(project, "a")
    without = page()
    for address in ("user:mine", "local:mine"):
        project.okf("create", address, "--governance", "constraint", "--code-ref", "src")
    assert page() == without
