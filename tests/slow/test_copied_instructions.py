"""A CLAUDE.md that copies AGENTS.md gets our block, as an import would load the text twice."""

import pytest

from installing import install

LINES = "".join(f"Rule {number}.\n" for number in range(9))


@pytest.mark.parametrize(
    ("copy", "warnings"),
    [
        (f"# Shop\n\n{LINES}For all.\n", 0),
        (f"# CLAUDE.md\n\n{LINES}For all.\n".replace("\n", "\r\n"), 0),
        (f"# Shop\n\n{LINES}For Claude.\n", 1),
    ],
)
def test_a_copy_gets_the_block_and_uninstalling_restores_it(repo, copy, warnings):
    repo.write("AGENTS.md", f"# Shop\n\n{LINES}For all.\n")
    repo.write("CLAUDE.md", copy.encode())
    install(repo)
    install(repo)
    assert "@AGENTS.md" not in repo.read("CLAUDE.md")
    assert repo.read("CLAUDE.md").count("## Project memory") == 1
    assert repo.okf("agents", "lint").out.count("AGT-007") == warnings
    repo.okf("bootstrap", "--uninstall")
    assert (repo / "CLAUDE.md").read_bytes() == copy.encode()


def test_an_exact_copy_stays_one_and_gets_the_import_once_it_has_its_own_text(repo):
    for name in ("AGENTS.md", "CLAUDE.md"):
        repo.write(name, LINES)
    install(repo)
    assert repo.read("CLAUDE.md") == repo.read("AGENTS.md")
    repo.write("CLAUDE.md", repo.read("CLAUDE.md").replace(LINES, "Be brief.\n"))
    install(repo)
    assert repo.read("CLAUDE.md") == "Be brief.\n\n@AGENTS.md\n"


@pytest.mark.parametrize("installs_again", [False, True])
def test_uninstalling_takes_the_block_out_of_a_later_copy(repo, installs_again):
    repo.write("AGENTS.md", LINES)
    install(repo)
    repo.write("CLAUDE.md", repo.read("AGENTS.md"))
    repo.write("GEMINI.md", "Not ours.".encode("utf-16"))
    if installs_again:
        install(repo)
        assert repo.read("CLAUDE.md") == repo.read("AGENTS.md")
    repo.okf("bootstrap", "--uninstall")
    assert repo.read("CLAUDE.md") == LINES


def test_an_import_that_is_only_an_example_in_code_does_not_count(repo):
    example = "To import, write:\n\n```\n@AGENTS.md\n```\n"
    repo.write("CLAUDE.md", example)
    install(repo)
    assert repo.read("CLAUDE.md") == f"{example}\n@AGENTS.md\n"
