import pytest

from okf_memory.agents_md.managed_block import BEGIN, END, with_block
from okf_memory.agents_md.token_estimate import estimate_tokens

AAG = "## 1. Behavioral Invariants (RFC 2119)\n- MUST call `okf_search(query=words)` first.\n"


@pytest.fixture
def app(repo):
    for path in ("src/api/routes.ts", "src/billing/tax.py", "docs/user guide.md"):
        repo.write(path, "")
    repo.write("Makefile", ".PHONY: gone\ntest lint: deps\n\ttrue\nimage-%:\nLIMIT := 3\n")
    repo.write("web/package.json", '\ufeff{"scripts": {"build": "x", "test:unit": "x"}}')
    repo.write(".gitignore", "dist/\n*.local.md\n")
    return repo


def lint(project, text, *flags):
    project.write("AGENTS.md", text)
    return project.json("agents", "lint", *flags, status=None)


def found(project, text, *flags):
    return [(each["rule_id"], each["line"]) for each in lint(project, text, *flags)["findings"]]


def distinct_rules(count, wording="Rule {} holds for each change, however small it may seem."):
    return "".join(f"- {wording.format(number)}\n" for number in range(count))


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("Auth is in `src/auth/session.py`.", "AGT-002"),
        ("Add handlers in `src/handlers/`.", "AGT-002"),
        ("認証は `lib/auth/` にあります。", "AGT-002"),
        ("Run `./scripts/setup.sh --all`.", "AGT-002"),
        ("| Example | Home |\n  |-|-|\n  | `src/a.py` | `src/b.py` |", "AGT-002"),
        ("Read `HACKING.md`.", "AGT-002"),
        ("See [the guide](docs/gone.md#top).", "AGT-003"),
        ("Run `make gone`.", "AGT-004"),
        ("Run `make LIMIT`.", "AGT-004"),
        ("Run `CI=1 make -j 4 test deploy`.", "AGT-004"),
        ("Run `cd web && npm run e2e -- --fast`.", "AGT-004"),
        ("Run `pnpm --filter web test:e2e`.", "AGT-004"),
        ("Run `npm test`.", "AGT-004"),
        ("Never edit files in `src/billing/` without a review.", "AGT-006"),
        ("When changing `src/api/routes.ts`, bump the version.", "AGT-006"),
        ("In `src/billing/`, amounts are whole cents.", "AGT-006"),
    ],
)
def test_a_fault_is_found_on_its_line(app, line, rule):
    assert found(app, f"# App\n\n- Be brief.\n- {line}\n") == [(rule, 4 + line.count("\n"))]


@pytest.mark.parametrize(
    "line",
    [
        "Routes are in `src/api/routes.ts:12`, or `api/routes.ts`, imported as `src/api/routes`.",
        "Bundles land in `dist/app.js`, notes in `docs/me.local.md`, state in `.git/state.txt`.",
        "Merge `origin/main`, send `application/json`, import `github.com/acme/kit`.",
        "Name it like `src/api/users.ts`. Never create `src/utils.py`. See `src/<name>/a.py`.",
        "See [it](docs/user%20guide.md), [it](/src), [it](https://example.com/a.md), [it](#top).",
        "Write links as `[text](gone.md)`. <!-- [old](gone.md) -->",
        "Run `make test lint`, `make -C . image-web`, `npm run build` and `pnpm test:unit`.",
        "Run `pnpm install`, `yarn tsc` and `npm run <script>`. Do not use `make deploy`.",
        "```\nmake sure that it works\n```\n```python\nmake = 1\n```",
        "| Prefix | Example |\n|-|-|\n| `docs/` | `docs/fix-typo` |\n\nWe read any `CLAUDE.md`.",
        "In `src/api/routes.ts`, add a line for the new route.",
        "</CRITICAL_INSTRUCTION>\n\nEach has a `TOOLS.md`.\n\n</CRITICAL_INSTRUCTION>",
        "Export it via `./internals`.\n\nTests in `src/api/` must be run from the root.",
        "- Run the tests.\n- Run the tests.",
    ],
)
def test_sound_text_is_left_alone(app, line):
    assert found(app, line) == []


def test_a_finding_names_the_likely_fix(app):
    report = lint(app, "See `src/tax.py`.\n\n```sh\nmake test\nnpm run test:units # fast\n```\n")
    assert [(each["line"], each["message"]) for each in report["findings"]] == [
        (5, "No package.json has the script 'test:units'. Is it 'test:unit'?"),
        (1, "src/tax.py does not exist. Is it src/billing/tax.py?"),
    ]


def test_targets_from_elsewhere_are_not_judged(app):
    app.write("Makefile", "include $(SDK)/rules.mk\n")
    assert found(app, "Run `make flash`.") == []


def test_a_nested_file_reads_paths_from_its_folder(app):
    app.write("src/AGENTS.md", "[a](api/routes.ts) `docs/`\n\n[b](docs)\n")
    report = app.json("agents", "lint", cwd="src/api", status=1)
    assert [(each["rule_id"], each["line"]) for each in report["findings"]] == [("AGT-003", 3)]


def test_it_works_outside_git(folder):
    folder.write("src/a.py", "")
    assert found(folder, "`src/a.py`\n\n`src/b.py`") == [("AGT-002", 3)]


@pytest.mark.parametrize(
    "rule", ["Always run the tests before committing", "提交之前务必运行全部测试"]
)
def test_a_repeated_rule_is_found(app, rule):
    assert found(app, f"- {rule}.\n\n## Later\n\n1. **{rule.upper()}**\n") == [("AGT-005", 5)]


def test_the_report_has_the_go_tools_keys_and_strict_fails_warnings(app):
    assert lint(app, "See `src/gone.py`.\n") == {
        "path": "AGENTS.md",
        "passed": True,
        "error_count": 0,
        "warn_count": 1,
        "findings": [
            {
                "rule_id": "AGT-002",
                "severity": "warning",
                "line": 1,
                "message": "src/gone.py does not exist. Correct it or remove it.",
            }
        ],
        "token_stats": {
            "estimated_tokens": 5,
            "total_tokens": 5,
            "budget_limit": 5000,
            "budget_exceeded": False,
        },
    }
    assert "[WARN] AGT-002 (line 1): " in app.okf("agents", "lint", "-strict", status=1).out


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_ends_and_a_bom_change_nothing(app, newline):
    text = with_block("# A\n\nOne\n`src/gone.py`\n\n```sh\nmake gone\n```\n", AAG + "- Be nice.")
    assert lint(app, "\ufeff" + text.replace("\n", newline)) == lint(app, text)
    assert found(app, text) == [("AGT-004", 7), ("AAG-002", 14), ("AGT-002", 4)]


@pytest.mark.parametrize(
    "wording",
    [
        "Rule {} holds for each change, however small it may seem.",
        "Правило {} действует для каждого изменения, даже малого.",
        "规则 {} 适用于每一次改动，无论改动多么小。",
    ],
)
def test_an_ordinary_length_passes_and_bloat_does_not(app, wording):
    assert found(app, with_block(distinct_rules(200, wording), "Search first.")) == []
    assert found(app, distinct_rules(400, wording)) == [("AGT-001", 1)]
    assert lint(app, distinct_rules(400, wording))["token_stats"]["budget_exceeded"]
    assert not lint(app, distinct_rules(800, wording))["passed"]


def test_budget_is_for_the_block_or_a_file_without_one(app):
    rules = distinct_rules(40)
    assert found(app, with_block("# A\n", rules)) == [("AAG-005", 3)]
    assert found(app, with_block("# A\n", rules), "--budget", "900") == []
    assert found(app, rules, "--budget", "400") == [("AAG-005", 1)]
    assert found(app, with_block(rules, "Hi."), "--file-budget", "400") == [("AGT-001", 1)]


def test_token_estimates():
    texts = ["", "abcd" * 10, "a b c d e f g h i j", "规则" * 10, "правило" * 3]
    assert list(map(estimate_tokens, texts)) == [0, 10, 12, 15, 7]
    assert estimate_tokens("cafe\u0301  \r\n" * 9) == estimate_tokens("café\n" * 9)


def test_aag_rules_apply_only_to_a_block_in_that_style(app):
    faults = "- MUST be naïve.\n- Be nice.\n- MUST okf_show(id\n"
    assert found(app, with_block("## 0. Domain Codex\n- TONE: dry\n", AAG + faults)) == [
        ("AAG-004", 1),
        ("AAG-001", 8),
        ("AAG-002", 9),
        ("AAG-003", 10),
    ]
    assert found(app, with_block("## 1. Constraints\n" + faults, "## 🧠 Memory\n" + AAG)) == []
    assert found(app, with_block("", "## 1. Constraints\n" + faults)) == []


@pytest.mark.parametrize("marker", [BEGIN, END])
def test_a_damaged_block_is_an_error(app, marker):
    assert found(app, f"# A\n\n{marker}\ntext\n") == [("AGT-008", 3)]


@pytest.mark.parametrize(
    ("files", "severities"),
    [
        ({"CLAUDE.md": "Use tabs."}, ["error"]),
        ({".claude/CLAUDE.md": "Use tabs."}, ["error"]),
        ({"CLAUDE.local.md": "Use tabs."}, ["error"]),
        ({"CLAUDE.md": "Read AGENTS.md first."}, ["warning"]),
        ({"CLAUDE.md": "```\n@AGENTS.md\n```"}, ["warning"]),
        ({"CLAUDE.md": "@CLAUDE.md"}, ["error"]),
        ({"CLAUDE.md": "\ufeff@AGENTS.md\r\n", "CLAUDE.local.md": "Mine."}, []),
        ({".claude/CLAUDE.md": "See @../AGENTS.md too"}, []),
        ({"CLAUDE.md": "@docs/ai.md", "docs/ai.md": "@../AGENTS.md"}, []),
        ({"CLAUDE.md": "Be brief.\n"}, []),
    ],
)
def test_a_claude_file_that_hides_it(app, files, severities):
    for path, text in files.items():
        app.write(path, text)
    findings = lint(app, "Be brief.\n")["findings"]
    assert [(each["rule_id"], each["severity"]) for each in findings] == [
        ("AGT-007", severity) for severity in severities
    ]


def test_bad_input_is_refused_with_its_fix(app):
    assert "agents init" in app.okf("agents", "lint", status=1).err
    app.write("AGENTS.md", "# A".encode("utf-16"))
    assert "Save it as UTF-8" in app.okf("agents", "lint", status=1).err
    assert "above 0" in app.okf("agents", "lint", "--budget", "0", status=1).err
    assert "takes no --check" in app.okf("agents", "init", "--check", status=1).err
