"""Checks through the commands: writing them, guarding with them, and auditing them."""

import json
import subprocess

import pytest

from hook_events import Session
from snapshots import built_once
from support import Project

FORBID = ("--forbid", r"console\.log\(", "--example", "console.log(a)")
FILE = "knowledge/rules/logs.md"


@built_once
def add_rule(project):
    project.write("src/a.js", "start()\nconsole.log(old)\n")
    project.okf("create", "rules/logs", "--desc", "Use the logger.", "--code-ref", "src/", *FORBID)
    project.commit("rule")


@pytest.fixture
def ruled(project):
    add_rule(project)
    return project


def guard(project, *options, status):
    project.git("add", "-A")
    return project.okf("guard", "--staged", *options, status=status).out


def typed(project, lines):
    project.write("knowledge/typed.md", f"---\ntype: Rule\ndescription: Typed.\n{lines}\n---\n")


def test_a_write_counts_the_offences_and_makes_a_constraint(project):
    project.write("src/a.js", "console.log(1)\nconsole.log(2) // okf-allow: a\nfetch(b)\n")
    code = "--forbid-code", "fetch($$$)", "--example", "fetch('/x')"
    reply = project.okf(
        "create", "a", "--desc", "No console.log(a).", "--code-ref", "**", *FORBID, *code
    )
    assert "2 offences (src/a.js:1, src/a.js:3)" in reply.out
    assert "  - forbid: 'console\\.log\\('\n    example: 'console.log(a)'\n" in project.read(
        "knowledge/a.md"
    )
    shown = project.json("show", "a")
    assert shown["governance"] == "constraint"
    assert shown["checks"][1] == {"forbid_code": "fetch($$$)", "example": "fetch('/x')"}
    assert "forbid_code: fetch($$$)" in project.okf("show", "a").out

    # Until they are committed, an agent may mend or remove them.
    update = {"op": "update", "concept_id": "a", "checks": [{"require": "SPDX"}]}
    [result] = project.json("batch", "-", stdin=json.dumps([update]))["results"]
    assert result["offences"] == 1
    assert "no longer has forbid" in result["checks"]
    project.okf("update", "a", "--unset", "checks")
    assert "x-okf-checks" not in project.read("knowledge/a.md")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"checks": [{"forbid": "a(", "example": "a("}]}, "not a regular expression"),
        ({"checks": [{"forbid": "a", "example": "b"}]}, "does not match its example"),
        ({"checks": [{"forbid": "a|", "example": "a"}]}, "matches even empty text"),
        ({"checks": [{"forbid_command": "a"}]}, "has no example"),
        ({"checks": [{"forbids": "a", "example": "a"}]}, "write `forbid`"),
        ({"checks": [{"require": "a", "change_with": "b"}]}, "has both"),
        ({"checks": [{"change_with": "../a"}]}, "relative to the repository root"),
        ({"checks": [{"forbid_code": "puts $A", "example": "puts 1"}]}, "in javascript"),
        (
            {"checks": [{"forbid_code": "a()", "example": "a()"}], "code_refs": ["*.sql"]},
            "cannot parse the language",
        ),
        ({"checks": [{"require": "a"}], "governance": "context"}, "never run on context"),
        ({"checks": [{"require": "a"}], "code_refs": []}, "has no files to check"),
    ],
)
def test_a_bad_check_is_refused_and_fails_validate(ruled, fields, cause):
    fields = {"code_refs": ["src/"], **fields}
    create = {"op": "create", "concept_id": "b", **fields}
    assert cause in ruled.okf("batch", "-", stdin=json.dumps(create), status=1).err
    assert not (ruled / "knowledge/b.md").exists()
    lines = [
        f"{key.replace('checks', 'x-okf-checks')}: {json.dumps(fields[key])}" for key in fields
    ]
    typed(ruled, "\n".join(lines))
    assert cause in ruled.okf("validate", status=1).out


def test_guard_fails_on_new_offences_alone(ruled, monkeypatch):
    ruled.git("mv", "src/a.js", "src/b.js")
    ruled.write("src/marked.js", "console.log(a) // okf-allow: rules/logs\n")
    ruled.write("src/image.png", b"\0\0\0\0console.log(a)")
    (ruled / "src/link.js").symlink_to("console.log(a)")
    assert "New exception to rules/logs, at src/marked.js:1" in guard(ruled, status=0)

    ruled.write("src/c,1.js", "a\r\nconsole.log('%0A ##[error]')\r\n".encode("utf-16"))
    assert "at src/c,1.js:2: breaks forbid" in guard(ruled, status=1)
    ruled.write("src/d.js", f"console.log('ghp_{'a1B2' * 9}')")
    assert "a1B2" not in guard(ruled, "--approve", "rules/logs", status=0)

    ruled.git("rm", "-q", FILE)
    ruled.commit()
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    out = ruled.okf("guard", "--base", "HEAD~", status=1).out
    assert "::error file=src/c%2C1.js,line=2,title=rules/logs::" in out
    assert "'%250A ## [error]'" in out
    assert "##[" not in out
    assert "loosens its checks (removes it)" in out


def test_what_a_merge_brings_is_old(ruled):
    ruled.git("switch", "-qc", "other")
    ruled.write("src/a.js", "console.log(theirs)\nstart()\nconsole.log(old)\n")
    ruled.commit()
    ruled.git("switch", "-q", "main")
    ruled.write("src/a.js", "start()\nconsole.log(old)\nend()\n")
    ruled.commit()
    ruled.git("merge", "--no-commit", "other")
    guard(ruled, status=0)


@pytest.mark.parametrize(
    "lines",
    [
        'x-okf-checks:\n  - forbid: "a\\.b"\n    example: a.b',
        "x-okf-checks:\n  - frobid: a\n    example: a",
        "x_okf_check:\n  - forbid: a(\n    example: a",
    ],
)
def test_guard_fails_when_a_check_cannot_run(ruled, lines):
    typed(ruled, f"code_refs: [lib/]\n{lines}")
    ruled.commit()
    ruled.write("other.js", "a")
    guard(ruled, status=0)
    ruled.write("lib/a.js", "b")
    assert "not-run  typed" in guard(ruled, status=1)


@pytest.mark.parametrize(
    ("options", "old", "new"),
    [
        (("--forbid", "console.logs", "--example", "console.logs"), "\\('", "\\(a'"),
        (("--code-ref", "src/a.js"), "src/", "src/a.js"),
        (("--code-ref", "src/", "--code-ref", "!src/b.js"), "src/", "src/, '!src/b.js'"),
        (("--governance", "context"), "status:", "governance: context\nstatus:"),
        (("--status", "deprecated"), "stable", "draft"),
        (("--unset", "x-okf-checks"), "x-okf-checks", "notes"),
    ],
)
def test_loosening_a_committed_check_needs_a_person(ruled, options, old, new):
    assert "needs a person" in ruled.okf("update", "rules/logs", *options, status=1).err
    assert Session(ruled).edit(FILE, old, new)["permissionDecision"] == "ask"
    ruled.write(FILE, ruled.read(FILE).replace(old, new))
    assert "loosens its checks" in guard(ruled, status=1)


def test_tightening_and_moving_need_nobody_and_open_no_way_around(ruled):
    ruled.okf(
        "update", "rules/logs", "--code-ref", "**", *FORBID[:3], "console.log(b)", "--require", "a"
    )
    ruled.okf("update", "rules/logs", "--code-ref", "src/", *FORBID)
    ruled.okf("move", "rules/logs", "rules/logger")
    guard(ruled, status=0)
    assert (
        "needs a person" in ruled.okf("update", "rules/logger", "--unset", "checks", status=1).err
    )
    assert "loosens" in Session(ruled).script("rm knowledge/rules/logger.md")["systemMessage"]


def test_shared_checks_bind_everyone_and_personal_ones_do_not(project, tmp_path, monkeypatch):
    team = Project(tmp_path / "team")
    team.git("init", "-q")
    team.okf("init")
    add_rule(team)
    project.okf("scopes", "add", "team", team.root, "--commit", "HEAD")
    project.okf("create", "user:mine", "--code-ref", "**", "--forbid", "mine", "--example", "mine")
    project.commit()
    project.write("src/a.js", "mine\n")
    guard(project, status=0)
    project.write("src/a.js", "console.log(a)\n")
    assert "offence  @team/rules/logs" in guard(project, status=1)
    project.okf("scopes", "remove", "team")
    assert "loosened @team/rules/logs" in guard(project, status=1)
    monkeypatch.setenv("OKF_DATA_DIR", str(tmp_path / "elsewhere"))
    assert "has not been fetched" in guard(project, status=1)


def test_faulty_settings_do_not_let_a_change_past_shared_checks(project):
    file = "knowledge/.okf-memory/settings.json"
    project.write("team/logs.md", "---\ntype: Rule\n---\n")
    project.write(file, '{"shared": {"team": {"path": "team", "checks": "yes"},}}')
    project.commit()
    project.write("src/a.js", "console.log(a)\n")
    assert "comma after the last item" in guard(project, status=1)
    guard(project, "--approve", "@*", status=0)
    project.write(file, project.read(file).replace(",}", "}"))
    guard(project, status=0)

    project.write(file, '{"shared": {"team": {"path": "team"},}}')
    project.commit()
    assert "were not run" in project.okf("guard", "--staged").err


def test_the_audit_counts_offences_and_names_rules_that_reach_nothing(ruled):
    typed(ruled, "code_refs: ['lib/*.js']\nx-okf-checks: [{ change_with: docs/gone.md }]")
    found = {each["rule"]: each["message"] for each in ruled.json("check")["findings"]}
    assert found["offences"] == "the code has 1 offence (src/a.js:2)"
    assert "its refs match nothing" in found["idle-rule"]
    assert "docs/gone.md" in found["dead-ref"]
    ruled.write("src/b.js", "console.log(a)")
    assert "has 2 offences" in ruled.okf("check").out


def test_a_repair_carries_the_checks_to_a_renamed_folder(ruled):
    ruled.git("mv", "src", "lib")
    guard(ruled, status=0)
    ruled.commit()
    ruled.okf("check", "--fix", status=None)
    ruled.commit()
    ruled.write("lib/b.js", "console.log(b)")
    assert "lib/b.js:1" in guard(ruled, status=1)


def test_checks_are_written_and_removed_over_mcp(ruled):
    checks = [{"forbid_code": "start($$$)", "example": "start()"}]
    calls = [
        ("okf_create", {"concept_id": "b", "code_refs": ["src/"], "checks": checks}),
        ("okf_update", {"concept_id": "b", "checks": []}),
    ]
    lines = ""
    for number, (name, arguments) in enumerate(calls):
        params = {"name": name, "arguments": arguments}
        lines += json.dumps(
            {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
        )
        lines += "\n"
    created, updated = ruled.spawn("mcp", stdin=subprocess.PIPE).communicate(lines)[0].splitlines()
    assert "1 offence (src/a.js:1)" in created
    assert "no longer has forbid_code" in updated


def test_a_rule_on_commands_says_that_it_is_in_force(project):
    check = "--forbid-command", r"^npm\b", "--example", "npm install"
    assert "is turned back" in project.okf("create", "pnpm", "--desc", "Use pnpm.", *check).out


def test_a_first_check_says_what_it_makes_of_the_concept(project):
    project.write("api.py", "")
    project.write("api.md", "")
    project.okf("create", "api", "--desc", "The API is public.", "--code-ref", "api.py")
    reply = project.okf("update", "api", "--change-with", "api.md").out
    assert "now needs one to api.md" in reply
    assert "now a constraint" in reply
