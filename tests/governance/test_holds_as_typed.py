"""A hold holds however it was typed or saved, and `validate` names the slip."""

import pytest

from hook_events import Session
from okf_memory.format.parse import parse_file
from okf_memory.format.refs import any_ref_matches
from okf_memory.format.skim import skim_refs

HELD = "src/billing/tax.py"
TIER = "governance: hold"
REFS = "code_refs: [src/billing/]"


def typed(tier=TIER, refs=REFS):
    return f"---\ntype: Rule\ndescription: Frozen for the café.\n{tier}\n{refs}\n---\n\nAsk.\n"


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> topic"


def parse(content, name="h.md"):
    data = content if isinstance(content, bytes) else content.encode()
    concept, _ = parse_file(name, data)
    assert skim_refs(name, data) is None or not concept.holds, "a cold hook would miss it"
    return concept


CLEAN = typed()
TIERS = [
    "Governance: Hold",
    "GOVERNANCE: HOLD",
    "governence: hold",
    "goverance: hold",
    "tier: hold",
    "governance: on hold",
    "governance: On-Hold",
    "governance: held",
    "governance: hodl",
    "governance: “hold”",
    "governance: hold, until May",
    "governance: [hold]",
    "governance:hold",
    "Governance = hold",
    "\tgovernance: hold",
    "governance：hold",
    "governance: context\nGovernance: hold",
    "governance: hold\nGovernance: constraint",
    conflict("governance: context", TIER),
    conflict(f"{TIER}\nstatus: deprecated", TIER),
]
REF_LISTS = [
    "code-refs: [src/billing/]",
    "code_ref: src/billing/",
    "codeRefs: [src/billing/]",
    "Code Refs: [src/billing/]",
    "code_references: [src/billing/]",
    "paths: [src/billing/]",
    "code_refs: [docs/]\ncode-refs: [src/billing/]",
    "code-refs:\n\t- src/billing/",
    "code_refs:\n\xa0\xa0- src/billing/",
    "code_refs:\n– src/billing/\n– docs/",
    "code_refs: [“src/billing/”]",
    "code_refs: “src/billing/”",
    "code_refs: `src/billing/`",
    "code_refs: docs/, src/billing/",
    "code_refs: docs/; src/billing/",
    "code_refs: docs/ src/billing/",
    "code_refs: src/auth.py src/billing/tax.py",
    "code_refs: setup.py  src/billing/tax.py docs/",
    "code_refs: src/auth src/billing",
    "code_refs: []\npaths: [src/billing/]",
    "files: src/billing/\ncode_refs:",
    "code_refs: [src\\billing\\]",
    'code_refs: ["src\\billing\\tax.py"]',
    'code_refs: "src\\billing"',
    'code_refs: ["src\\billing\\"]',
    "code_refs:\n  - src/\n  - !src/dev/",
    conflict("code_refs: [docs/]", REFS),
    conflict('code_refs: [src/, "!src/billing/"]', "code_refs: [src/]"),
]
ABOVE = [
    "\n",
    " ",
    "\ufeff\ufeff",
    "\ufeff# Billing\n\n",
    "Billing hold\n",
    "Billing hold\n============\n\nOwner: finance\n\n",
    "<!-- Do not\nremove -->\n",
    "// note\n",
    "Billing\n-------\n",
    "Billing\n---\n\nOwner: finance\n\n",
    "Billing freeze:\n",
    "Billing:\n\n",
    "> Frozen by audit\n\n",
    "- Frozen by audit\n",
    "⚠ Frozen\n",
    "```markdown\n",
    "<<<<<<< HEAD\n",
]
FILES = [
    *(typed(tier=tier) for tier in TIERS),
    *(typed(refs=refs) for refs in REF_LISTS),
    *(above + CLEAN for above in ABOVE),
    ("# Billing\n\n" + CLEAN).replace("\n", "\r\n"),
    "# Billing\n" + typed(refs=f"\n{REFS}"),
    CLEAN.replace("---", "—"),
    f"```yaml\n{TIER}\n{REFS}\n```\n",
    f"---\n{TIER}\n{REFS}\n\n```\nx\n...\n```\n",
    CLEAN.replace("---\n", ""),
    conflict(typed("governance: context"), CLEAN),
    conflict(typed(refs="code_refs: [docs/]"), CLEAN),
    *(CLEAN.encode(name) for name in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1")),
]


@pytest.mark.parametrize("content", FILES, ids=range(len(FILES)))
def test_the_hold_is_read_and_the_slip_is_known(content):
    hold = parse(content)
    assert hold.holds
    assert any_ref_matches(hold.refs, [HELD])
    assert not any_ref_matches(hold.refs, ["README.md"])
    assert hold.problem or hold.slips


@pytest.mark.parametrize("path", ["My Docs/a b.md", "docs/My Notes/a.md", "docs/v1.2 notes/a.md"])
def test_a_path_with_a_space_is_one_ref(path):
    hold = parse(typed(refs=f"code_refs: {path}"))
    assert (hold.refs, hold.slips) == ([path], ())


def test_what_may_be_one_path_or_two_holds_both_ways():
    hold = parse(typed(refs="code_refs: [web/next.js app/]"))
    assert hold.refs == ["web/next.js app/", "web/next.js", "app/"]


def test_a_latin_1_name_still_matches():
    hold = parse(typed(refs="code_refs: [src/café]").encode("latin-1"))
    assert any_ref_matches(hold.refs, ["src/café/a.py"])
    assert not any_ref_matches(hold.refs, ["src/cafe/a.py"])


@pytest.mark.parametrize(
    "content",
    [
        f"---\ntype: Guide\n---\n{CLEAN}",
        f"---\ntype: Guide\n---\nLike so:\n\n```\n{CLEAN}```\n",
        f"# Holds\n\n```yaml\n{CLEAN}```\n",
        f"# Holds\n\nWrite one like this:\n\n{CLEAN}",
        "# Holds\n\n" + "".join(f"    {line}\n" for line in CLEAN.splitlines()),
        f"<!--\n{CLEAN}-->\n",
        f"# Guide\n\n---\ntype: Guide\n---\n\n{CLEAN}",
        typed("governance: no hold"),
        typed("tier: gold"),
        "# Board\n\nGovernance: we hold a vote.\n",
    ],
)
def test_what_only_looks_like_a_hold_is_none(content):
    assert not parse(content).holds


def test_a_clean_hold_has_no_slip():
    hold = parse(typed(refs='code_refs: [./src/, "!src/dev/", My Docs/]\npaths: [x]'))
    assert (hold.problem, hold.slips) == (None, ())


@pytest.mark.parametrize(
    ("name", "content", "slip"),
    [
        ("h.md", typed("Governance: Held", "code-refs: src/billing/"), "h.md:5: the key 'code-"),
        ("h.MD", CLEAN, "must end in .md"),
        ("h.markdown", CLEAN, "must end in .md"),
        ("h.md", "# Billing\n\n" + CLEAN, "must open with ---"),
        ("h.md", conflict(typed(refs="code_refs: [docs/]"), CLEAN), "conflict"),
        ("h.md", CLEAN.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=["keys", "MD", "markdown", "title", "conflict", "UTF-16"],
)
def test_it_holds_by_every_route_and_is_not_damaged(project, name, content, slip):
    project.write(HELD, "rate = 1\n")
    file = project.write(f"knowledge/{name}", content)
    saved = file.read_bytes()
    project.commit()
    session = Session(project)
    assert session.edit(HELD)["permissionDecision"] == "ask"
    assert "[hold" in project.okf("brief").out
    assert slip in project.okf("validate", status=None).out
    assert (
        "on hold" in session.bash(f"python3 -c \"open('{HELD}', 'a').write('x')\"")["systemMessage"]
    )
    project.git("add", "-A")
    assert HELD in project.okf("guard", "--staged", status=1).out

    weaker = session.tool("PreToolUse", "Write", file, content=typed("governance: context"))
    assert "weakens the hold" in weaker["permissionDecisionReason"]
    concept_id = name.removesuffix(".md")
    for words in (["--governance", "context"], ["--code-ref", "docs/"], ["--status", "draft"]):
        assert project.okf("update", concept_id, *words, status=None).status != 0
    project.okf("check", "--fix", status=None)
    project.okf("index")
    assert file.read_bytes() == saved
    assert {path.name for path in file.parent.glob("*.*")} <= {
        name,
        "index.md",
        "log.md",
        ".okf-memory",
        ".gitattributes",
    }
    assert project.json("validate", status=None)["broken_links"] == []


def test_a_write_replaces_a_mistyped_key(project):
    project.write("knowledge/h.md", typed(refs="code-refs: [src/billing/]"))
    project.okf("update", "h", "--code-ref", "src/")
    assert "code-refs" not in project.read("knowledge/h.md")
    assert project.json("show", "h")["code_refs"] == ["src/"]


def test_mending_a_name_weakens_nothing(project):
    project.write("knowledge/h.markdown", CLEAN)
    project.commit()
    assert Session(project).bash("mv knowledge/h.markdown knowledge/h.md") == {}
    project.git("add", "-A")
    project.okf("guard", "--staged")


def test_other_markdown_stays_out_of_the_bundle(project):
    project.write("knowledge/README.MD", "# Notes\n")
    project.write("knowledge/notes.markdown", "Café\n".encode("latin-1"))
    report = project.json("validate")
    assert (report["concept_count"], report["errors"], report["warnings"]) == (0, [], [])
    assert Session(project).edit(HELD) == {}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (bytes(range(128, 256)), True),
        (b"\xff\xfe" + bytes(range(128, 255)), True),
        (b"version https://git-lfs.github.com/spec/v1\n", True),
        ("# Café\n".encode("latin-1"), False),
        ("# Notes\n".encode("utf-16"), False),
        ("日本語".encode(), False),
        (b"", False),
    ],
    ids=["bytes", "false BOM", "LFS", "Latin-1", "UTF-16", "Japanese", "empty"],
)
def test_only_what_is_not_text_is_undecodable(content, expected):
    assert parse(content).is_undecodable is expected


def test_an_undecodable_file_is_in_the_brief_and_turns_back_one_edit(project):
    project.write("knowledge/h.md", b"\0GITCRYPT\0" + bytes(range(256)))
    assert "knowledge/h.md: it cannot be decoded" in project.okf("brief").out
    session = Session(project)
    first = session.edit(HELD)
    assert first["permissionDecision"] == "deny"
    assert "knowledge/h.md" in first["permissionDecisionReason"]
    assert "knowledge/h.md" in first["systemMessage"]
    second = session.edit(HELD)
    assert "permissionDecision" not in second
    assert "knowledge/h.md" in second["additionalContext"]
    overwrite = session.tool("PreToolUse", "Write", "knowledge/h.md", content="")
    assert overwrite["permissionDecision"] == "ask"
    project.write("knowledge/h.md", CLEAN)
    assert session.edit("README.md") == {}


@pytest.mark.parametrize(
    ("name", "keys", "is_idle"),
    [
        ("h", TIER, True),
        ("h", "governance: constraint\ncode_refs: []", True),
        ("h", f'{TIER}\ncode_refs: ["!src/"]', True),
        ("h", f"{TIER}\ncode_refs: [src/*.rs]", True),
        ("h", f"{TIER}\nstatus: deprecated", False),
        ("h", "governance: constraint\nx-okf-checks: [{forbid_command: rm, example: rm}]", False),
        ("convention/h", "title: Style", False),
    ],
)
def test_a_rule_that_governs_nothing_is_a_warning(project, name, keys, is_idle):
    project.write(f"knowledge/{name}.md", typed(keys, ""))
    assert ("governs no file" in project.okf("check").out) is is_idle
    assert ("governs no file" in project.okf("validate", "--drift").out) is is_idle
