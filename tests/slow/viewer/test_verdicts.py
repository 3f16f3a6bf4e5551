"""The page calls a path free only if `okf search --for-path` and the edit hook find no rule."""

import json
import os
import random

import pytest
from playwright.sync_api import expect

from okf_memory.hooks.governed_file import bundles_for_file, find_governing
from okf_memory.requests.lookups import SearchRequest

from .test_search import answers, command_ids

pytestmark = pytest.mark.skipif(os.name == "nt", reason="links need a privilege")

FREE = "No project rule governs"
UNSURE = "Cannot tell what governs"
HELD = "1 hold governs"
VERDICTS = """(queries) => queries.map((query) => {
  const result = search(query);
  return result.path === null ? null : pathListing(result).status[0].textContent;
})"""


def verdicts(page, queries):
    return dict(zip(queries, page.evaluate(VERDICTS, list(queries)), strict=True))


def hook_rules(project, path):
    root = str(project.root)
    file = os.path.join(root, path)
    return find_governing(file, root, bundles_for_file(file, root)).of_tier("hold", "constraint")


def rule(project, file, *refs, tier="hold"):
    project.write(
        file, f"---\ntype: Rule\ngovernance: {tier}\ncode_refs: {json.dumps(refs)}\n---\n"
    )


def link(project, path, target):
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    (project / path).symlink_to(target)


def links(project):
    for path in ("src/ledger/book.py", "src/api.py", "lib/free.py", "app/a.py", "etc/a.ini"):
        project.write(path, "")
    rule(project, "knowledge/frozen.md", "src/ledger", "build/out")
    rule(project, "knowledge/typed.md", "src/api.py", tier="constraint")
    link(project, "lib/book.py", "../src/ledger/book.py")
    link(project, "lib/api.py", "../src/api.py")
    link(project, "lib/code", "../src")
    link(project, "lib/twice", "code/ledger")
    link(project, "lib/also_free.py", "free.py")
    link(project, "lib/built", "../build/out")
    link(project, "lib/loop", "loop")
    link(project, "lib/away", project.root.parent)
    link(project, "BOOK", project / "src/ledger/book.py")
    project.write("lib/was_a_file.py", "")
    project.write(".gitignore", "my-*\nnode_modules\n")
    project.commit()
    (project / "lib/was_a_file.py").unlink()
    link(project, "lib/was_a_file.py", "book.py")
    link(project, "app/unadded/book.py", "../../src/ledger/book.py")
    link(project, "etc/my-book", "../src/ledger/book.py")
    link(project, "my-ledger", "src/ledger")
    link(project, "lib/node_modules/ledger", "../../src/ledger")


def test_a_path_through_a_link_has_its_targets_rules_or_no_verdict(project, visit):
    page = visit(links)
    governed = {
        "lib/book.py": HELD,
        "lib/api.py": "1 constraint governs",
        "lib/code/ledger/new.py": HELD,
        "lib/twice/book.py": HELD,
        "lib/was_a_file.py": HELD,
        "BOOK": HELD,
        "lib/twice/../ledger/book.py": UNSURE,
        "lib/built/a.js": UNSURE,
        "lib/away/project/src/api.py": UNSURE,
        "app/unadded/book.py": UNSURE,
        "etc/my-book": UNSURE,
        "./my-ledger/book.py": UNSURE,
        "lib/node_modules/ledger/book.py": UNSURE,
    }
    assert all(hook_rules(project, path) for path in governed)
    assert verdicts(page, governed) == governed
    free = ["lib/also_free.py", "lib/code/new.py", "lib/new.py", "app/a.py", "etc/a.ini"]
    assert verdicts(page, free) == dict.fromkeys(free, FREE)
    for private in ("unadded", "my-book", "my-ledger", str(project.root.parent)):
        assert private not in page.content()


def links_as_files(project):
    """As git checks links out on Windows. Others who read the page have real ones."""
    links(project)
    project.git("config", "core.symlinks", "false")
    (project / "lib/book.py").unlink()
    project.git("checkout", "lib/book.py")


def test_a_link_that_is_not_checked_out_as_one_has_no_verdict(visit):
    assert verdicts(visit(links_as_files), ["lib/book.py"]) == {"lib/book.py": UNSURE}


def samples(project):
    for folder in ("examples/shop", "legacy", "lib/inner"):
        project.write(f"{folder}/a.py", "")
    project.write("examples/plain/knowledge/faq.md", "No bundle.\n")
    project.write("knowledge/.okf-memory/settings.json", '{"format": 1, "packages": ["!legacy"]}')
    rule(project, "examples/shop/knowledge/frozen.md", "**/*.py")
    rule(project, "legacy/.okf/frozen.md", "legacy")
    rule(project, "lib/inner/knowledge/frozen.md", "a.py")
    project.git("-C", "lib/inner", "init", "-q")
    project.git("-C", "lib/inner", "add", "-A")
    project.git("-C", "lib/inner", "commit", "-qm", "A submodule")
    link(project, "lib/shop", "../examples/shop")
    project.commit()
    rule(project, "examples/unadded/knowledge/frozen.md", ".")


def test_a_path_below_a_bundle_that_is_left_out_has_no_verdict(project, visit):
    page = visit(samples)
    folders = ["examples/shop", "legacy", "lib/inner", "lib/shop", "examples/unadded"]
    governed = [f"{folder}/a.py" for folder in folders]
    assert all(hook_rules(project, path) for path in governed)
    assert verdicts(page, governed) == dict.fromkeys(governed, UNSURE)
    free = ["examples/plain/a.py", "lib/a.py"]
    assert verdicts(page, free) == dict.fromkeys(free, FREE)
    assert "unadded" not in page.content()
    page.fill("#search", "examples/shop/a.py")
    expect(page.locator("#list")).to_contain_text("may lack links or rules in examples/shop")


def without_git(project):
    project.write("src/a.py", "")
    rule(project, "knowledge/frozen.md", "src/a.py")
    link(project, "lib/a.py", "../src/a.py")
    (project / ".git").rename(project / "../git")


def test_outside_git_no_path_is_called_free(visit):
    expected = {"./src/a.py": HELD, "./lib/a.py": UNSURE}
    assert verdicts(visit(without_git), expected) == expected


def odd_rules(project):
    project.write("src/a.py", "")
    project.write("knowledge/untyped.md", "---\ngovernance: hold\ncode_refs: [src/a.py]\n---\n")
    project.write("knowledge/bad.md", "---\ntitle: a: b\ngovernance: hold\ncode_refs: [src/b]\n")
    project.commit()


def test_a_rule_that_is_badly_written_still_counts(project, visit):
    page = visit(odd_rules)
    for path, verdict in verdicts(page, ["src/a.py", "src/b"]).items():
        assert hook_rules(project, path)
        assert verdict == HELD


FILES = [
    *("src/a.py", "src/A.py", "src/api/b.ts", "src/api/v1/c.py", "docs/my notes/é.md", "src/c#/d"),
    *("pkg/web/a.py", "pkg/web/ui/b.ts", "pkg/web/ui/x/c.py", "pkg/db/a.py", "lib/e\u0301/f.py"),
]
LINKS = {
    "cur": "src/api",
    "lib/a.py": "../src/a.py",
    "lib/web": "../pkg/web",
    "pkg/web/api": "../../cur",
    "src/api/v1/top": "../../..",
    "docs/né": "my notes",
}
REFS = [
    *(".", "**/*.ts", "**/x", "src/a.py#main", "SRC/api", "src/A.py", ".\\src\\api\\", "src/c#"),
    *("cur", "cur/*.ts", "cur/**/c.py", "lib/a.py", "lib/web/ui", "pkg/*/a.py", "pkg/web/api/v1"),
    *("docs/my notes/e\u0301.md", "lib/é", "docs/né/*", "pkg/{web,db}/**/*.py", "pkg/web/ui/"),
    *("!**/v1", "!cur/b.ts", "!pkg/web/ui/x", "!**/a.py"),
]
BUNDLES = ["knowledge", "pkg/web/knowledge", "pkg/web/ui/.okf", "pkg/db/.knowledge"]


def awkward_paths():
    chance = random.Random(5)
    names = [name for path in [*FILES, *LINKS] for name in path.split("/")]
    tails = [file.split("/", depth)[-1] for file in FILES for depth in (1, 2)]
    paths = [*FILES, *LINKS, *map(os.path.dirname, FILES)]
    for start in paths.copy():
        paths += [f"{start}/{tail}" for tail in chance.sample(names + tails, 6)]
        paths.append(start.swapcase())
    paths += [f"{start}/{tail}" for start in LINKS for tail in ("v1", "v1/c.py", "ui", "api/b.ts")]
    return list(dict.fromkeys(paths))


@pytest.mark.parametrize("seed", [0, 2, 8])
def test_awkward_refs_links_and_packages_give_the_commands_rules(project, visit, seed):
    chance = random.Random(seed)

    def fill(project):
        for path in FILES:
            project.write(path, "def main():\n    pass\n")
        for path, target in LINKS.items():
            link(project, path, target)
        for number in range(12):
            file = f"{chance.choice(BUNDLES)}/r{number}.md"
            refs = chance.sample(REFS, chance.randint(1, 2))
            rule(project, file, *refs, tier=chance.choice(["hold", "constraint"]))
        project.commit()

    fill.__name__ = f"awkward{seed}"
    page = visit(fill)
    paths = awkward_paths()
    plain = [f"./{path}" for path in paths if "#" not in path]  # A `#` may start a name.
    expected = command_ids(project, [SearchRequest(for_path=path, limit=100) for path in plain])
    for path, ids, answer in zip(plain, expected, answers(page, plain), strict=True):
        assert sorted(answer["ids"]) == sorted(ids), path

    typed = [*paths, *(path.replace("/", "\\") for path in paths)]
    free = [path for path, verdict in verdicts(page, typed).items() if verdict == FREE]
    assert free
    assert not any(command_ids(project, [SearchRequest(for_path=path) for path in free]))
    assert not any(hook_rules(project, path.replace("\\", "/")) for path in free)
