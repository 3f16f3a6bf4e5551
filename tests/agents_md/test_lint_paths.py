import pytest


@pytest.fixture
def app(repo):
    for path in ("docs/real.md", "docs/user guide.md", "src/billing/tax.py"):
        repo.write(path, "")
    repo.write(".gitignore", "*.local.md\n")
    return repo


def findings(project, *words, **options):
    report = project.json("agents", "lint", *words, status=None, **options)
    return [(each["rule_id"], each["line"], each["message"]) for each in report["findings"]]


def test_dead_imports_are_found_wherever_claude_code_reads_them(app):
    forms = [
        "@docs/a.md",
        "See @./docs/b.md, then go on.",
        "**@docs/c.md**",
        "- (see @docs/d.md#top)",
        "# @GONE.md",
        "> @package.json",
        "@docs/old\\ guide.md",
        "Types are in @src/types.ts.",
        "@README",
        "@docs/real.mdを参照",
    ]
    app.write("AGENTS.md", "\n\n".join(forms))
    found = findings(app)
    assert [each[:2] for each in found] == [("AGT-009", 2 * n + 1) for n in range(len(forms))]
    assert found[1][2] == "The import @./docs/b.md leads to no file. Correct it or remove it."
    assert found[-1][2].endswith("Put a space after docs/real.md.")


def test_bare_paths_are_found(app):
    forms = {
        "- docs/plan.md": "docs/plan.md",
        "Tax is in src/tax.py.": "src/tax.py",
        "Handlers (./src/handlers/) are thin.": "src/handlers/",
        "**docs/a.md**: the plan": "docs/a.md",
        "Read HACKING.md first.": "HACKING.md",
        "Start at src/main.py:12": "src/main.py",
        "設計はdocs/design.mdを参照。": "docs/design.md",
        "See guides/setup.md": "guides/setup.md",
        "| Part | Home |\n|-|-|\n| API | src/api/ |": "src/api/",
    }
    app.write("AGENTS.md", "\n\n".join(forms))
    assert [(rule, message.split()[0]) for rule, _, message in findings(app)] == [
        ("AGT-002", path) for path in forms.values()
    ]


def test_what_only_looks_like_a_dead_path_is_left_alone(app):
    forms = [
        "@docs/real.md. @docs/real.md#top @docs/user\\ guide.md @docs @me.local.md",
        "@~/.claude/mine.md @/etc/rules.md @../outside.md @docs/<topic>.md",
        "Ask @alice or a@docs.md about @types/node, @app.route, @/lib/db.ts and @docs/site.",
        "`@docs/a.md` <!-- @docs/b.md -->\n\n```\n@docs/c.md\n```",
        'gemini -p "@docs/real.md @src/index.js Explain"',
        "Use React/Next.js in src/tests and/or CI/CD, with setup.py/conftest.py.",
        "See https://example.com/docs/a.md, example.com/docs/b.md, ~/docs/c.md and /docs/d.md.",
        "See docs/real.md, billing/tax.py, docs/*.md, docs/{a,b}.md and src/<name>/a.py.",
        "Tag `src/v0.x.y`. Copy `src/MyPage.tsx`. Run `node /opt/tools/check.js`.",
        "The chart is `docs/chart.md` in the ops repo.",
        "The plugin dials TLS only then (`pkg/client.go`).",
        "Do not put helpers in `src/utils/`.",
        "Por ejemplo, `src/ventas.py`.",
        "These are planned:\n\n- `src/refunds.py`",
        "## Branch names\n\n- docs/fix-typo/",
        "## One\n\nImpact: high (ten times as fast)\n\n## Two\n\nImpact: high (ten times as fast)",
    ]
    app.write("AGENTS.md", "\n\n".join(forms))
    assert findings(app) == []


def test_imports_are_followed_from_each_files_own_folder(app):
    app.write("AGENTS.md", "# A\n\n@docs/one.md\n")
    app.write("docs/one.md", "@../AGENTS.md\n@docs/real.md\n")
    app.write("CLAUDE.md", "@AGENTS.md\n\n@gone.md\n")
    assert [(line, message) for _, line, message in findings(app)] == [
        (1, "The import @gone.md in CLAUDE.md, line 3, leads to no file. Correct it or remove it."),
        (3, "The import @docs/real.md in docs/one.md, line 2, leads to no file. Is it @real.md?"),
    ]


def test_a_fifth_import_in_a_row_is_not_loaded(app):
    app.write("CLAUDE.md", "@1.md")
    for number in range(1, 6):
        app.write(f"{number}.md", f"@{number + 1}.md")
    [(rule, _, message)] = findings(app)
    assert rule == "AGT-009"
    assert "never loads 5.md" in message


def test_a_symlink_imports_from_beside_its_target(app):
    app.write("docs/agents.md", "@real.md")
    (app / "CLAUDE.md").symlink_to("docs/agents.md")
    assert findings(app) == []


@pytest.mark.parametrize("name", ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"])
def test_a_claude_md_is_linted_where_there_is_no_agents_md(app, name):
    app.write(name, "See [it](docs/real.md), `docs/real.md` and `docs/gone.md`.\n")
    expected = [("AGT-002", 1, "docs/gone.md does not exist. Correct it or remove it.")]
    assert findings(app, cwd="src") == expected
    report = app.json("agents", "check", ".")
    assert (report["path"], report["warn_count"], report["links"]) == (name, 1, [])


def test_codexs_limit_is_not_held_against_a_claude_md(app):
    app.write("CLAUDE.md", "word " * 7000)
    [(rule, _, message)] = findings(app)
    assert rule == "AGT-001"
    assert "Codex" not in message


def test_history_tells_a_stale_path_from_one_named_in_passing(app):
    app.write("src/refunds.py", "")
    app.git("add", "-A")
    for _ in range(10):
        app.git("commit", "--allow-empty", "-m", "Work")
    (app / "src/refunds.py").unlink()
    text = "Refunds (`src/refunds.py`) and a new module (`src/shop/routes.py`). See `src/vat.py`."
    app.write("AGENTS.md", text)
    assert [message.split()[0] for _, _, message in findings(app)] == [
        "src/refunds.py",
        "src/vat.py",
    ]


def test_an_optional_or_personal_import_may_be_absent(app):
    app.write(".gitignore", "")
    forms = [
        "@CLAUDE.local.md @.claude/local.md",
        "Load @docs/a.md and @docs/b.md if\nit exists.",
        "@docs/c.md (optional)",
        "If present, load these:\n\n- @docs/d.md",
        "## Optional features\n\nOptional flags are in @docs/gone.md. Use a cache if available.",
    ]
    app.write("AGENTS.md", "\n\n".join(forms))
    assert [message.split()[2] for _, _, message in findings(app)] == ["@docs/gone.md"]


def test_a_word_on_another_subject_does_not_excuse_a_dead_path(app):
    reported = [
        "## Branch and release rules\n\nFollow `docs/a.md` before you tag.",
        "Each branch is built by the script in `src/b.py`.",
        "## 例外処理\n\n`src/c.py` を参照。",
        "## 命名惯例\n\n`docs/d.md`",
        "## Work\n\nRead `docs/e.md` before you open a PR against the main repo.",
        "See `docs/f.md` for examples.",
        "## Generated code\n\nRead `docs/g.md` before you edit generated files.",
    ]
    excused = [
        "## More\n\nSee `docs/h.md` in the ops repo.",
        "See `docs/i.md` (generated).",
        "Work in the upstream project. Read `docs/j.md` first.",
        "## Example prompts\n\nRead `docs/k.md` and sum it up.",
        "## 例\n\n`src/l.py` を参照。",
    ]
    app.write("AGENTS.md", "\n\n".join(reported + excused))
    names = [message.split()[0].split("/")[1][0] for _, _, message in findings(app)]
    assert "".join(names) == "abcdefg"
