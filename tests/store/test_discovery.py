"""A bundle is found by what it holds, and a folder that only has its name is left alone."""

import os
import sys

import pytest

from hook_events import Session
from installing import install, run
from okf_memory.store.bundle_signs import declared_version
from okf_memory.store.discovery import find_bundle
from recording import create
from support import ROOT, public_data

HELP_CENTRE = {"knowledge/index.md": "# Help centre\n", "knowledge/refunds.md": "# Refunds\n"}
FOREIGN = {
    "help centre": HELP_CENTRE,
    "only an index": {"knowledge/index.md": "---\ntitle: Help\n---\n"},
    "wiki with a log": {**HELP_CENTRE, "knowledge/log.md": "# Log\n"},
    "type in the body": {"knowledge/a.md": "---\ntitle: A\n---\n```yaml\ntype: x\n```\n"},
    "static site": {**HELP_CENTRE, "knowledge/faq.md": "---\ntype: docs\n---\n"},
    "diary": {"knowledge/log.md": "# My log\n"},
    "package": {"knowledge/__init__.py": ""},
    "file": {"knowledge": "#!/bin/sh\n"},
    "other case": {"Knowledge/index.md": "# Help centre\n"},
}


def write_all(project, files):
    for path, text in files.items():
        project.write(path, text)


def outside_bundle(project):
    files = project.files()
    return {path: files[path].decode() for path in files if not path.startswith(".knowledge/")}


@pytest.mark.parametrize("files", FOREIGN.values(), ids=FOREIGN)
def test_init_goes_beside_what_is_not_a_bundle(repo, files):
    write_all(repo, files)
    repo.okf("create", "a", status=2)
    repo.okf("init", "knowledge", status=1)
    assert ".knowledge/ instead" in repo.okf("init").err
    assert repo.okf("init").err == ""
    create(repo, "notes/a")
    repo.okf("index")
    repo.okf("validate", "--drift")
    assert "notes/a.md" in repo.read(".knowledge/log.md")
    assert outside_bundle(repo) == files


@pytest.mark.parametrize("words", [["init"], ["create", "a"], ["index"]], ids=str)
def test_naming_the_folder_is_refused_until_it_is_adopted(repo, words):
    write_all(repo, HELP_CENTRE)
    assert "init knowledge --adopt" in repo.okf(*words, "knowledge", status=1).err
    assert sorted(os.listdir(repo / "knowledge")) == ["index.md", "refunds.md"]
    repo.okf("init", "--adopt", status=1)
    repo.okf("init", "knowledge", "--adopt")
    repo.okf(*words, "knowledge")
    assert find_bundle(str(repo.root)) == str(repo / "knowledge")


def test_an_empty_folder_is_used(repo):
    repo.write("knowledge/.gitkeep", "")
    assert repo.json("init")["bundle"] == "knowledge"


def test_a_link_that_discovery_would_not_follow_is_left_alone(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo / "knowledge").symlink_to(tmp_path / "outside")
    (repo / ".knowledge").symlink_to("nowhere")
    assert repo.json("init")["bundle"] == ".okf"


def test_with_every_name_taken_init_refuses(repo):
    write_all(repo, {f"{name}/a.txt": "" for name in ("knowledge", ".knowledge", ".okf")})
    assert "--adopt" in repo.okf("init", status=1).err


def test_the_installer_and_init_agree_on_the_place(repo):
    write_all(repo, HELP_CENTRE)
    assert "/okf-init" in install(repo).out
    assert ".knowledge/ instead" in repo.okf("bootstrap").out
    ignored = repo.read(".prettierignore").splitlines()
    assert [line for line in ignored if "knowledge" in line] == ["/.knowledge/"]
    assert sorted(os.listdir(repo / "knowledge")) == ["index.md", "refunds.md"]


def test_hooks_treat_a_help_centre_as_the_projects_own_files(repo):
    write_all(repo, HELP_CENTRE)
    repo.commit()
    session = Session(repo)
    assert "no okf memory" in session.send("SessionStart", source="startup")["additionalContext"]
    assert session.edit("knowledge/index.md", old="Help", new="Our help") == {}
    assert session.write("knowledge/new.md", "# New\n") == {}
    assert session.send("Stop") == {}
    assert not (repo / "knowledge/.okf-memory").exists()
    repo.okf("init")
    create(repo, "frozen", "--governance", "hold", "--code-ref", "knowledge/refunds.md")
    repo.commit()
    assert session.edit("knowledge/refunds.md")["permissionDecision"] == "ask"
    repo.write("knowledge/refunds.md", "None.\n")
    repo.git("add", "-A")
    assert "frozen" in repo.okf("guard", "--staged", status=1).out


def test_a_page_that_gains_a_type_does_not_displace_the_bundle(repo):
    write_all(repo, HELP_CENTRE)
    repo.okf("init")
    repo.write("knowledge/faq.md", "---\ntype: FAQ\n---\n")
    assert find_bundle(str(repo.root)) == str(repo / ".knowledge")


@pytest.mark.parametrize(
    "files",
    [
        {"index.md": "---\nokf_version: 0.1\n---\n"},
        {"index.md": "# Index\n", "log.md": "# Log\n"},
        {"log.md": "# Log\n", "a.md": "---\ntype: fact\n---\n"},
        {"index.md": "# Index\n", "a.md": "---\ngovernance: hold\ncode_refs: [a]\n---\n"},
        {".okf-memory/settings.json": "{}", "index.md": "# Adopted\n", "a.txt": ""},
        {"README.md": "# Read me\n", "a/b/c.md": '\ufeff---\r\n"type": Fact\r\n---\r\n'},
        {"index.md": "# Index\n", "damaged.md": "\n---\ntype: Rule\ngovernance: hold\n"},
        {**{f"a/{number}.md": "Raw.\n" for number in range(300)}, "b/c.md": "---\ntype: A\n---\n"},
    ],
)
def test_bundles_are_found(repo, files):
    write_all(repo, {f"knowledge/{path}": text for path, text in files.items()})
    assert find_bundle(str(repo.root)) == str(repo / "knowledge")


def test_every_public_bundle_is_found(repo):
    bundles = [path for path in public_data("bundles").iterdir() if path.is_dir()]
    assert bundles
    for bundle in bundles:
        copy = repo.copy_bundle(bundle.name, to=f"{bundle.name}/knowledge")
        assert find_bundle(str(copy.parent)) == str(copy)


@pytest.mark.parametrize(
    ("index", "version"),
    [
        ('---\nokf_version: "0.2"\n---\n', "0.2"),
        ('\ufeff--- \r\n"okf_version": "0.2"\r\n---\r\n', "0.2"),
        ("---\n'okf_version' : '0.1' # old\n---", "0.1"),
        ("---\n" + "# padding\n" * 1000 + "okf_version: 0.3\n---\n", "0.3"),
        ('---\nokf_version: "0.2"\n\n# Never closed\n', None),
        ('--- a\nokf_version: "0.2"\n---\n', None),
        ("---\ntitle: A\n---\nokf_version: 0.2\n", None),
    ],
)
def test_the_version_is_read_from_what_the_parser_takes_for_frontmatter(folder, index, version):
    folder.write("index.md", index)
    assert declared_version(str(folder.root)) == version


def test_discovery_needs_no_package(repo):
    repo.write("knowledge/a.md", "---\ntype: Fact\n---\n")
    code = "from okf_memory.store.discovery import find_bundle; assert find_bundle('.')"
    run(sys.executable, "-S", "-c", code, cwd=repo.root, PYTHONPATH=ROOT / "scripts")
