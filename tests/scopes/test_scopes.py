import json
import os
import shutil
from pathlib import Path

import pytest

from hook_events import Session
from recording import SETTINGS
from support import Project


def new_repository(path):
    project = Project(path)
    project.git("init", "-q")
    project.okf("init")
    project.commit()
    return project


def found(project, *words):
    return [hit["concept_id"] for hit in project.json("search", *words)]


@pytest.fixture
def library(tmp_path):
    project = new_repository(tmp_path / "library")
    rule = "--governance", "hold", "--code-ref", "src/"
    project.okf("create", "logging", "--desc", "Logs are structured.", *rule)
    project.commit()
    return project


def test_personal_concepts_are_found_and_never_reach_the_repository(project, tmp_path):
    other = new_repository(tmp_path / "other")
    project.okf("create", "user:convention/tabs", "--desc", "Indent with tabs.")
    project.okf("create", "local:tabs", "--desc", "The tabs server is on this laptop.")
    assert sorted(found(project, "tabs")) == ["local:tabs", "user:convention/tabs"]
    assert found(other, "tabs") == found(project, "tabs", "--scope", "user")
    assert other.json("show", "user:convention/tabs")["scope"] == "user"
    project.okf("index")
    assert project.git("status", "--porcelain") == ""
    project.okf("create", "fact")
    assert "one scope" in project.okf("relate", "fact", "local:tabs", status=1).err
    assert not any(b"tabs" in content for content in project.files().values())


def test_scores_compare_across_scopes(project):
    for address in ("twin", "user:twin"):
        project.okf("create", address, "--desc", "Queues drain nightly.")
    project.okf("create", "other", "--desc", "Something else entirely.")
    first, second = project.json("search", "queues")
    assert (first["scope"], second["scope"], first["score"]) == ("project", "user", second["score"])


def test_a_git_bundle_is_pinned_fetched_on_request_and_then_offline(
    project, library, tmp_path, monkeypatch
):
    project.okf("create", "own", "--desc", "Logs rotate.")
    project.okf("scopes", "add", "org", library.root.as_uri())
    library.okf("create", "later", "--desc", "Logs are kept a year.")
    library.commit()
    monkeypatch.setenv("OKF_DATA_DIR", str(tmp_path / "teammate"))
    result = project.okf("search", "logs", "--json")
    assert [hit["concept_id"] for hit in result.json] == ["own"]
    assert "@org has not been fetched" in result.err
    project.okf("scopes", "fetch")
    shutil.rmtree(library.root)
    assert found(project, "logs", "--scope", "shared") == ["@org/logging"]
    assert "read-only" in project.okf("update", "@org/logging", "--tags", "x", status=1).err
    project.okf("scopes", "remove", "org")
    assert found(project, "logs") == ["own"]


def test_a_shared_bundle_cannot_impose_a_hold(project, library):
    project.okf("scopes", "add", "org", library.root)
    assert project.json("search", "--for-path", "src/a.py")[0]["governance"] == "constraint"
    session = Session(project)
    assert session.edit("src/a.py")["permissionDecision"] == "deny"
    assert session.edit("src/a.py") == {}


@pytest.mark.parametrize("path", ["../library/knowledge", "link"])
def test_a_committed_setting_reads_outside_only_with_the_users_say_so(project, library, path):
    (project / "link").symlink_to(library / "knowledge")
    settings = {"format": 1, "shared": {"org": {"path": path}}}
    project.write("knowledge/.okf-memory/settings.json", json.dumps(settings))
    result = project.okf("search", "logs", "--json")
    assert (result.json, "scopes allow org" in result.err) == ([], True)
    project.okf("show", "@org/logging", status=2)
    project.okf("scopes", "allow", "org")
    assert found(project, "logs") == ["@org/logging"]


def test_a_url_with_a_credential_is_not_committed(project):
    url = "https://token@localhost/x.git"
    assert "credential" in project.okf("scopes", "add", "org", url, status=1).err


def test_a_page_with_personal_concepts_stays_out_of_git(project):
    project.okf("create", "user:tabs")
    project.okf("view", "--scope", "all")
    assert project.git("status", "--porcelain") == ""


def users_data():
    """Every file and every checkout in the user's data folder."""
    folder = Path(os.environ["OKF_DATA_DIR"])
    return [path for path in folder.rglob("*") if path != folder / "shared"]


@pytest.mark.parametrize("flags", [[], ["--commit", "HEAD"]], ids=["folder", "git"])
@pytest.mark.parametrize("settings", [None, '{"format": 2}', '{"shared": []}'])
def test_an_add_that_fails_allows_and_keeps_nothing(repo, library, settings, flags):
    if settings:
        repo.write(SETTINGS, settings)
    before = repo.files()
    repo.okf("scopes", "add", "org", library.root, *flags, status=2)
    assert (repo.files(), users_data()) == (before, [])


@pytest.mark.parametrize("wrong", ["missing", ".."])
def test_an_add_with_a_wrong_folder_keeps_no_checkout(project, library, wrong):
    before = project.files()
    project.okf("scopes", "add", "org", library.root.as_uri(), "--folder", wrong, status=2)
    assert (project.files(), users_data()) == (before, [])


def test_an_add_that_cannot_read_the_choices_leaves_the_settings(project, library):
    Project(os.environ["OKF_DATA_DIR"]).write("choices.json", "{")
    before = project.files()
    assert "choices.json" in project.okf("scopes", "add", "org", library.root, status=2).err
    assert project.files() == before


@pytest.mark.parametrize("flag", ["--commit", "--folder"])
@pytest.mark.parametrize("action", [[], ["fetch"], ["allow", "org"], ["remove", "org"]])
def test_the_flags_of_add_are_refused_elsewhere(project, library, action, flag):
    project.okf("scopes", "add", "org", library.root)
    before = project.files()
    assert f"{flag} goes only with add" in project.okf("scopes", *action, flag, "x", status=1).err
    assert project.files() == before


def test_a_bundle_after_the_name_is_the_one_that_changes(project, library):
    project.okf("init", "other")
    for bundle in "knowledge", "other":
        project.okf("scopes", "add", "org", library.root, bundle)
    assert "no SOURCE" in project.okf("scopes", "remove", "org", "x", "other", status=1).err
    project.okf("scopes", "remove", "org", "other")
    assert "org" in json.loads(project.read(SETTINGS))["shared"]
    assert json.loads(project.read("other/.okf-memory/settings.json"))["shared"] == {}
