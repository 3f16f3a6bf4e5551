import shlex

from importing import AGENTS, home, memory_folder, shop
from okf_memory.agents_md.token_estimate import estimate_tokens

__all__ = ["home", "shop"]


def test_the_shape_of_a_repository(shop):
    for path in ("README.md", "go.mod", "src/a/b/c/d.py", "build/out.js"):
        shop.write(path, "text\n")
    shop.write(".gitignore", "build/\n")
    shape = shop.json("scan", cwd="src")
    assert {folder["path"]: folder["files"] for folder in shape["folders"]} == {
        "docs": 1,
        "scripts": 1,
        "src": 2,
        "src/a": 1,
        "src/a/b": 1,
        "tests": 1,
        "tests/data": 1,
    }
    assert (shape["readme"], shape["manifests"]) == ("README.md", ["go.mod"])
    assert {"path": "docs/", "files": 1} in shape["docs"]
    tokens = estimate_tokens(AGENTS)
    assert shape["agent_files"] == [{"path": "AGENTS.md", "lines": 19, "tokens": tokens}]
    assert shape["bundle"] == {"path": "knowledge", "concepts": 0, "types": {}}


def test_each_command_it_offers_imports_something(shop, home):
    for path in ("README.md", "my docs/adr/1-a.md", ".cursor/rules/a.mdc", "s/x/SKILL.md"):
        shop.write(path, f"About {path}.\n")
    shop.write("CLAUDE.md", "@AGENTS.md\n")
    (memory_folder(home, shop) / "note.md").write_text("A note.\n")
    offers = shop.json("scan", cwd="src")["imports"]
    kinds = ["instructions", "rules", "adr", "memory", "starter", "markdown", "skill"]
    assert [offer["kind"] for offer in offers] == kinds
    for offer in offers:
        assert shop.json(*shlex.split(offer["command"])[-2:], cwd="src")["counts"]["created"]
    assert shop.json("scan")["imports"][0]["imported"] == 3


def test_it_needs_no_git_and_no_bundle_and_writes_nothing(folder):
    assert "0 file(s), not in git" in folder.okf("scan").out
    folder.write("src/a.py", "")
    folder.write("node_modules/x/package.json", "{}")
    before = folder.files()
    out = folder.okf("scan").out
    assert "src/ 1" in out and "Bundle: none" in out and "node_modules" not in out
    assert folder.files() == before


def test_output_is_bounded(repo):
    for number in range(150):
        for name in ("package.json", "AGENTS.md", "README.md", "a/b/c.js"):
            repo.write(f"p{number}/{name}", "text\n")
    out = repo.okf("scan").out
    assert len(out.splitlines()) < 100 and len(out) < 5000
    assert "… 390 more" in out
