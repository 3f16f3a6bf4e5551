"""Rules and holds by way of the shell, and of a file mentioned in a prompt."""

import shutil

import pytest

from hook_events import Session, add_rules
from support import Project

RULE, HOLD, FACT = "The constraint in detail.", "The hold in detail.", "decisions/sessions"


@pytest.fixture
def session(project):
    add_rules(project)
    return Session(project)


def context(response):
    return response.get("additionalContext", "")


def alarm(response):
    return response.get("systemMessage", "")


def asks(session, command, tool="Bash"):
    return session.before(command, tool).get("permissionDecision") == "ask"


def branch_that_changes(project, path, text="theirs\n"):
    project.git("checkout", "-qb", "other")
    project.write(path, text)
    project.commit()
    project.git("checkout", "-q", "main")


def test_rules_arrive_with_each_way_of_naming_a_file(session):
    for command in (
        "cat api/routes.py",
        "cd api && sed -n 1,5p routes.py",
        "grep -n absent api/*.py",
        "wc -l < api/routes.py",
        "git -C api show HEAD:./routes.py",
        "echo $(head -1 'api/routes.py')",
        "test api/routes.py::verify_token",
    ):
        assert RULE in context(Session(session.project).bash(command)), command
    assert HOLD in context(session.bash("grep -rn return billing"))
    assert FACT in context(session.bash("cat core/auth.py"))
    for command in ("cat plain.py", "ls api", "grep -r return .", "echo api/routes.py"):
        assert session.bash(command) == {}


def test_a_rule_shown_by_the_shell_comes_once_and_counts_as_seen(session):
    assert RULE in context(session.bash("cat api/routes.py"))
    session.send("PostToolBatch")
    assert session.bash("cat api/routes.py") == {}
    assert session.read("api/routes.py") == {}
    assert session.edit("api/routes.py") == {}


def test_reading_an_ignored_file_brings_no_constraint(session):
    session.project.write(".gitignore", "build/\n")
    session.project.write("api/build/made.py", "1")
    assert session.bash("cat api/build/made.py") == {}


def test_rules_arrive_after_a_change_that_names_no_file(session):
    response = session.script("echo 1 > api/new.py; echo 1 >> core/auth.py")
    assert RULE in context(response)
    assert "Check that what the command changed" in context(response)
    assert FACT not in context(response)
    assert not alarm(response)


def test_a_plain_write_to_a_held_file_asks_first(session):
    project = session.project
    branch_that_changes(project, "billing/ledger.py")
    (project / "link.py").symlink_to("billing/ledger.py")
    for command in (
        "echo 1 > billing/new.py",
        "echo 1 > link.py",
        f"sed -i s/1/2/ '{project / 'api/../billing/ledger.py'}'",
        "rm -r billing",
        "rm -rf ./*",
        "mv billing old",
        "cp -r api billing",
        "find . -name '*.py' -delete",
        "git checkout billing/ledger.py",
        "git checkout other -- .",
        "git reset --hard other",
        "git pull; git rm billing/ledger.py",
    ):
        assert "Billing is frozen" in session.before(command)["permissionDecisionReason"], command
    for command in ("rm link.py", "rm -f billing/none.py", "git restore .", "git reset --hard"):
        assert not asks(session, command), command
    project.write("billing/ledger.py", "the person's own\n")
    for command in (
        "git restore .",
        "git restore billing",
        "git reset --hard",
        "git checkout -f other",
    ):
        assert asks(session, command), command


def test_removing_build_products_is_not_asked_about_but_an_ignored_held_file_is(session):
    project = session.project
    project.write(".gitignore", "*.pyc\nkeys/\n")
    project.write("billing/cache/a.pyc", "1")
    project.write("keys/a", "1")
    project.okf("create", "keys", "--governance", "hold", "--code-ref", "keys/")
    for command in ("rm -r billing/cache", "rm billing/cache/*", "find . -name '*.pyc' -delete"):
        assert not asks(session, command), command
    assert not asks(session, "cp plain.py billing/cache.pyc/copy.py")
    for command in ("rm -r keys", "rm keys/a", "echo 1 > keys/b", "echo 1 > billing/a.pyc"):
        assert asks(session, command), command


def test_an_approved_command_raises_no_alarm_and_approves_just_its_files(session):
    command = "sed -i s/1/2/ billing/ledger.py"
    assert asks(session, command)
    assert asks(session, command)  # it was refused, so it never ran
    response = session.run(command)
    assert (alarm(response), HOLD in context(response)) == ("", True)
    assert session.bash("echo 3 >> billing/ledger.py") == {}
    assert session.edit("billing/ledger.py") == {}
    command = f"rm billing/ledger.py; touch billing/a.py; {session.hidden('touch billing/b.py')}"
    assert asks(session, command)
    assert "changed billing/b.py, which holds/billing puts on hold." in alarm(session.run(command))


def test_an_approved_move_raises_no_alarm_and_the_hold_follows(session):
    assert asks(session, "git mv billing payments")
    assert not alarm(session.run("git mv billing payments"))
    assert asks(session, "echo 1 > payments/new.py")


def test_a_hold_that_cannot_be_read_turns_back_the_first_plain_write(session):
    session.project.write("knowledge/odd.md", bytes(range(256)))
    assert session.before("rm plain.py")["permissionDecision"] == "deny"
    assert "odd.md" in context(session.before("rm plain.py"))


def test_a_refused_command_approves_nothing(session):
    assert asks(session, "rm billing/ledger.py")
    assert "billing/ledger.py" in alarm(session.script("rm billing/ledger.py"))


def test_removing_okfs_scripts_asks_first(session):
    assert asks(session, "rm .agents/scripts/okf.py")


@pytest.mark.parametrize("tool", ["PowerShell", "Monitor"])
def test_other_shell_tools(session, tool):
    assert asks(session, "echo 1 > billing/ledger.py", tool)
    assert session.before("cat api/routes.py", tool) == {}
    assert RULE in context(session.run("true"))
    assert session.before("bump", tool) == {}
    assert "holds/billing" in alarm(session.run("echo 1 >> billing/ledger.py"))


@pytest.mark.parametrize(
    "command",
    [
        "git rm -rq knowledge",
        "rm -rf knowledge && git status",
        "git checkout -qb work && rm -rf knowledge",
        "git rm -rq knowledge && git commit -qm gone",
    ],
)
def test_git_does_not_excuse_removing_the_bundle(session, command):
    assert "removes the bundle" in alarm(session.bash(command))


def test_a_branch_without_the_bundle_raises_no_alarm(session):
    project = session.project
    project.git("checkout", "-qb", "bare")
    shutil.rmtree(project / "knowledge")
    project.commit()
    project.git("checkout", "-q", "main")
    assert session.bash("git switch bare && uname") == {}


def test_stashing_a_hold_that_is_not_committed_is_reported(session):
    session.project.okf("create", "new", "--governance", "hold", "--code-ref", "plain.py")
    assert session.bash("git stash -u && git stash pop") == {}
    assert "weakens the hold new" in alarm(session.bash("git stash -u"))


def test_a_move_does_not_excuse_the_rest_of_a_command(session):
    branch_that_changes(session.project, "billing/other.py")
    edit = session.hidden("echo 1 >> billing/ledger.py")
    report = alarm(session.bash(f"git merge other && {edit} && git add -A"))
    assert ("ledger.py" in report, "other.py" in report) == (True, False)


def test_a_git_that_fails_does_not_pass_for_no_change(session):
    assert alarm(session.script("echo 1 >> billing/ledger.py; echo damaged > .git/index"))
    assert asks(session, "rm -r billing")
    assert alarm(session.script("echo 2 >> billing/ledger.py"))


def test_inside_a_submodule(session, tmp_path):
    library = Project(tmp_path / "library")
    library.git("init", "-q")
    library.write("code.py", "1\n")
    library.commit()
    project = session.project
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "billing/lib")
    project.commit()
    assert HOLD in context(session.bash("cd billing/lib && cat code.py"))
    assert asks(session, "git -C billing/lib checkout -- code.py")
    assert "billing/lib/code.py" in session.before("rm -r billing")["permissionDecisionReason"]
    edit = "cd billing/lib && echo 2 >> code.py"
    assert "billing/lib/code.py" in alarm(session.script(f"{edit} && git commit -qam edit"))
    assert session.bash("git submodule update") == {}
    assert "billing/lib/code.py" in alarm(Session(Project(project / "billing/lib")).script("rm *"))
    assert "changed billing/lib," in alarm(session.script("rm -rf billing/lib"))


def test_inside_a_nested_worktree(session):
    assert not alarm(session.bash("git worktree add -q trees/one"))
    assert RULE in context(session.bash("cat trees/one/api/routes.py"))
    assert asks(session, "rm trees/one/billing/ledger.py")
    edit = session.hidden("echo 1 >> billing/ledger.py")
    assert "billing/ledger.py" in alarm(session.bash(f"cd trees/one && {edit}"))
    assert not alarm(session.bash("git worktree remove --force trees/one"))


def test_a_packages_own_hold_is_watched_from_a_root_that_has_no_bundle(repo):
    project = repo
    session = Session(project)
    hold = "---\ntype: Rule\ngovernance: hold\ncode_refs: [app/code.py]\n---\n"
    project.write("app/knowledge/frozen.md", hold)
    project.write("app/code.py", "1\n")
    project.commit()
    assert asks(session, "rm app/code.py")
    assert "frozen puts on hold" in alarm(session.script("echo 2 > app/code.py"))
    project.commit()
    assert "weakens the hold" in alarm(session.script("sed -i /^gov/d app/knowledge/frozen.md"))


def test_a_mention_brings_the_files_rules_and_they_count_as_seen(session):
    session.project.write("api/two words.py", "1")
    for prompt in ("fix @api/routes.py.", "@api/routes.py#L1-2 ?", 'see @"api/two words.py"'):
        session = Session(session.project)
        assert RULE in context(session.send("UserPromptSubmit", prompt=prompt)), prompt
    assert session.edit("api/routes.py") == {}
    for prompt in ("@api/routes.py", "mail me@core/auth.py", "@plain.py and @nobody"):
        assert RULE not in context(session.send("UserPromptSubmit", prompt=prompt))
