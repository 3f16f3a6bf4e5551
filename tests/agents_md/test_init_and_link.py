import os
from unittest import mock

import pytest

from okf_memory.agents_md.init_file import DOMAIN_RULES
from okf_memory.agents_md.managed_block import BEGIN, with_block, without_block

LINKS = ["CLAUDE.md", ".cursorrules", ".windsurfrules", ".github/copilot-instructions.md"]


@pytest.fixture
def started(repo):
    repo.okf("agents", "init")
    return repo


@pytest.mark.parametrize("domain", DOMAIN_RULES)
def test_a_new_file_passes_the_strict_check(folder, domain):
    folder.okf("agents", "init", "--root", "new one", "--domain", domain, "--name", "Café\n{x}")
    text = folder.read("new one/AGENTS.md")
    assert text.startswith(
        f"# Instructions for agents in Café {{x}}\n\n- {DOMAIN_RULES[domain][0]}"
    )
    assert folder.json("agents", "check", "new one", "--strict")["findings"] == []


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_init_adds_the_block_and_keeps_the_users_bytes(repo, flags):
    mine = "\ufeff# Règles\r\n\r\nTabs."
    repo.write("AGENTS.md", mine)
    assert repo.json("agents", "init", *flags)["action"] == "added"
    assert without_block(repo.read("AGENTS.md")) == mine
    assert repo.json("agents", "init", *flags)["action"] == "unchanged"


def test_an_edited_block_is_replaced_only_by_force_and_with_a_copy(repo):
    mine = with_block("# Mine\n", "My own words.")
    repo.write("AGENTS.md", mine)
    repo.write("AGENTS.md.bak", "older")
    assert "--force" in repo.okf("agents", "init", status=1).err
    assert repo.read("AGENTS.md") == mine
    assert repo.read(repo.json("agents", "init", "--force")["backup"]) == mine
    assert repo.read("AGENTS.md.bak") == "older"
    assert "okf_search" in repo.read("AGENTS.md")


def test_init_leaves_a_damaged_block_alone(repo):
    repo.write("AGENTS.md", f"{BEGIN}\nMine.\n")
    assert "line 1" in repo.okf("agents", "init", "--force", status=1).err
    assert repo.files() == {"AGENTS.md": f"{BEGIN}\nMine.\n".encode()}


def test_link_makes_the_four_symlinks_once(started):
    assert not any(each["exists"] for each in started.json("agents", "link", "--check", status=1))
    assert started.json("agents", "link")[3] == {
        "tool_name": "GitHub Copilot",
        "path": LINKS[3],
        "target": "../AGENTS.md",
        "created": True,
        "overwritten": False,
    }
    assert {started.read(path) for path in LINKS} == {started.read("AGENTS.md")}
    assert not any(each["created"] for each in started.json("agents", "link", "--force"))
    assert all(each["is_valid"] for each in started.json("agents", "link", "--check"))


def test_link_never_overwrites_a_real_file(started):
    started.write("CLAUDE.md", "Mine.\r\n")
    started.write(".cursorrules", "Also mine.")
    results = started.json("agents", "link", status=1)
    assert [each["created"] for each in results] == [False, False, True, True]
    assert started.read("CLAUDE.md") == "Mine.\r\n"
    started.okf("agents", "check", status=1)
    started.okf("agents", "link", "--force", status=1)
    assert started.read("CLAUDE.md") == "Mine.\r\n\r\n@AGENTS.md\r\n"
    assert started.read(".cursorrules") == "Also mine."
    started.okf("agents", "check", "--strict")


def test_a_stray_symlink_fails_the_check_until_forced(started):
    (started / ".cursorrules").symlink_to("gone.md")
    assert "points to gone.md" in started.okf("agents", "check", status=1).out
    started.okf("agents", "link", status=1)
    assert started.json("agents", "link", "--force")[1]["overwritten"]
    started.okf("agents", "check")


def test_agents_md_may_itself_be_the_symlink(repo):
    repo.write("CLAUDE.md", "Mine.\n")
    (repo / "AGENTS.md").symlink_to("CLAUDE.md")
    repo.okf("agents", "init")
    repo.okf("agents", "link", "--force")
    assert (repo / "AGENTS.md").is_symlink()
    assert without_block(repo.read("CLAUDE.md")) == "Mine.\n"


def test_a_symlink_checked_out_as_text_is_not_edited(started):
    started.write("CLAUDE.md", "AGENTS.md")
    assert "core.symlinks" in started.okf("agents", "link", "--force", status=1).out
    assert started.read("CLAUDE.md") == "AGENTS.md"


def test_without_symlinks_claude_gets_an_import(started):
    with mock.patch("os.symlink", side_effect=OSError(1, "Not permitted")):
        results = started.json("agents", "link", status=1)
    assert [each["created"] for each in results] == [True, False, False, False]
    assert started.read("CLAUDE.md") == "@AGENTS.md\n"


def test_nothing_is_written_outside_the_project(repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "notes.md").write_text("Mine.")
    (repo / "AGENTS.md").symlink_to(outside / "notes.md")
    (repo / ".github").symlink_to(outside)
    assert "out of the project" in repo.okf("agents", "init", status=1).err
    assert "out of the project" in repo.okf("agents", "link", status=1).out
    assert os.listdir(outside) == ["notes.md"]
    assert (outside / "notes.md").read_text() == "Mine."


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["init", "AGENTS.md"], "AGENTS.md is not a folder"),
        (["init", "notes.txt"], "notes.txt is not a folder"),
        (["link", "notes.txt"], "notes.txt is not a folder"),
        (["check", "notes.txt"], "notes.txt is not a folder"),
        (["init", "new", "--domain", "cooking"], "software"),
        (["init", "new", "--name", "Caf\udce9"], "not UTF-8"),
        (["init", "new", "--strict"], "takes no --strict"),
        (["link", "--name", "Shop"], "takes no --name"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_is_written(folder, words, cause):
    folder.write("notes.txt", "Mine.")
    assert cause in folder.okf("agents", *words, status=1).err
    assert os.listdir(folder.root) == ["notes.txt"]


def test_link_reports_what_it_made_though_a_folder_cannot_be(started):
    started.write(".github", "A file.")
    results = started.json("agents", "link", status=1)
    assert [each["created"] for each in results] == [True, True, True, False]
    assert "The folder .github cannot be made" in results[3]["error"]


def test_link_adds_no_import_to_a_copy(repo):
    rules = "".join(f"- Rule {number}.\n" for number in range(10))
    repo.write("AGENTS.md", f"# Agents\n{rules}")
    repo.write("CLAUDE.md", f"# Claude\n{rules}")
    repo.okf("agents", "link", "--force")
    repo.okf("agents", "link", "--check")
    repo.write("AGENTS.md", f"# Agents\n{rules}- One more.\n")
    for flag in ("--check", "--force"):
        assert "copy of AGENTS.md that lacks 1" in repo.okf("agents", "link", flag, status=1).out
    assert repo.read("CLAUDE.md") == f"# Claude\n{rules}"
