"""Which changes the hooks put down to the agent, when git and the person make some too."""

import pytest

from checked_session import LOG, apply, informed_session, propose, stop, verdict

OFFEND = f"echo '{LOG}' >> src/a.js"
COMMIT = "git add -A && git commit -qm work"
PULL = "git pull -q --rebase . theirs"
MIDDLE = "\n" * 6


@pytest.fixture
def session(project):
    session = informed_session(project, "src/a.js", "lib/a.py", "api/a.py")
    project.write("src/a.js", f"first(){MIDDLE}last()\n")
    project.write("api/a.py", f"x = 1{MIDDLE}z = 9\n")
    project.write("lib/old.py", "x = 1\n")
    project.commit()
    return session


def by_teammate(project, changes):
    """Commit to the branch `theirs`. Each change is a file, with an old text and a new one."""
    project.git("checkout", "-qb", "theirs")
    for path, old, new in changes:
        project.write(path, project.read(path).replace(old, new))
    project.commit()
    project.git("checkout", "-q", "main")


def replace(session, path, old, new):
    apply(session, path, session.project.read(path).replace(old, new))


def comply_after_a_refusal(session):
    assert verdict(propose(session, "src/a.js", LOG)) == "deny"
    replace(session, "src/a.js", "last()", "logger.info(user)")


THEIR_OFFENCE = ("src/a.js", "first()", "console.log(theirs)")
THEIR_DOCS = ("docs/api.md", "routes", "new routes")


@pytest.mark.parametrize("theirs", [THEIR_DOCS, THEIR_OFFENCE])
@pytest.mark.parametrize(
    "command",
    [
        f"{OFFEND} && {COMMIT} && {PULL}",
        f"{PULL} && {OFFEND} && {COMMIT}",
        f"{OFFEND} && {COMMIT} && git merge -q --no-edit theirs",
        f"{OFFEND} && {COMMIT} && git checkout -qb feat",
        f"{OFFEND} && {COMMIT} && git checkout -q theirs",
        f"{OFFEND} && git commit -qa --amend -m work && git checkout -qb feat",
        f"git checkout -qb feat && {OFFEND} && {COMMIT} && git checkout -q main",
        f"git reset -q --hard theirs && {OFFEND}",
    ],
)
def test_an_offence_counts_whatever_else_the_command_has_git_do(session, command, theirs):
    by_teammate(session.project, [theirs])
    for told in (session.bash(command)["additionalContext"], stop(session)["reason"]):
        assert LOG in told
        assert "console.log(theirs)" not in told


def test_offences_on_a_branch_that_was_left_are_named_with_it(session):
    session.bash(f"git checkout -qb feat && {OFFEND}")
    replace(session, "api/a.py", "x = 1", "x = 2")
    apply(session, "lib/b.py", "x = 1\n")
    session.bash(f"{COMMIT} && git checkout -q main")
    demand = stop(session)["reason"]
    for place in ("feat:src/a.js:8", "feat:api/a.py", "feat:lib/b.py"):
        assert demand.count(place) == 1
    session.bash("git checkout -q feat")
    replace(session, "src/a.js", LOG, "")
    replace(session, "lib/b.py", "x", "# SPDX\nx")
    session.bash(f"{COMMIT} && git checkout -q main")
    (_, _, line) = stop(session, again=True)["systemMessage"].splitlines()
    assert "feat:api/a.py" in line


@pytest.mark.parametrize(("then", "place"), [("git merge feat", " src"), ("true", " feat:src")])
def test_an_offence_outlasts_its_worktree(session, then, place):
    session.bash("git worktree add -q -b feat ../spare")
    session.bash(f"cd ../spare && {OFFEND} && {COMMIT}")
    session.bash("git worktree remove ../spare")
    session.bash(then)
    assert f"{place}/a.js:8" in stop(session)["reason"]


@pytest.mark.parametrize(
    "discard",
    [
        "git stash -q",
        "git checkout -q .",
        f"{COMMIT} && git reset -q --hard HEAD~",
        f"git checkout -qb feat && {COMMIT} && git checkout -q main && git branch -D feat",
    ],
)
def test_work_that_was_thrown_away_raises_nothing(session, discard):
    session.bash(f"{OFFEND}; echo x >> api/a.py; echo x >> lib/old.py")
    assert session.bash(discard) == stop(session) == {}


@pytest.mark.parametrize("path", ["src/a.js", "src/new.js"])
def test_an_offence_that_goes_through_a_stash_counts(session, path):
    assert LOG in session.bash(f"echo '{LOG}' >> {path} && git stash -qu")["additionalContext"]
    session.bash("git stash pop -q")
    assert path in stop(session)["reason"]


@pytest.mark.parametrize(
    "command",
    [
        "git stash -q && sort /dev/null",
        f"sort /dev/null && {COMMIT} && {PULL}",
        f"sort /dev/null && git checkout -qb feat && {COMMIT} && git checkout -q main",
        f"git stash -q && {PULL} && echo x >> src/a.js",
    ],
)
def test_the_persons_offence_stays_theirs_when_the_agent_commits_or_stashes_it(session, command):
    by_teammate(session.project, [THEIR_OFFENCE])
    session.project.write("src/a.js", session.project.read("src/a.js") + LOG)
    assert session.bash(command) == stop(session) == {}


@pytest.mark.parametrize(
    ("command", "options"), [("sort /dev/null &", {}), ("sort", {"run_in_background": True})]
)
def test_what_appears_beside_a_background_command_is_told_and_costs_no_turn(
    session, command, options
):
    call = {"tool_name": "Bash", "tool_input": {"command": command, **options}}
    assert session.send("PreToolUse", **call) == session.send("PostToolUse", **call) == {}
    propose(session, "src/b.js", "console.log(allowed)")
    apply(session, "src/b.js", "console.log(allowed)", "ask")
    session.project.write("src/a.js", LOG)
    session.bash(COMMIT)
    last = stop(session)
    assert list(last) == ["systemMessage"]
    assert "src/a.js:1" in last["systemMessage"]
    assert "src/b.js" not in last["systemMessage"]
    assert stop(session) == {}


@pytest.mark.parametrize("move", [PULL, "git merge --no-edit theirs", "git checkout theirs"])
def test_what_git_brings_into_a_file_that_the_agent_touched_is_not_its_own(session, move):
    by_teammate(session.project, [THEIR_OFFENCE])
    comply_after_a_refusal(session)
    assert session.bash(f"{COMMIT} && {move}") == stop(session) == {}


def test_an_offence_is_quoted_rightly_between_two_pulls_and_edits(session):
    by_teammate(session.project, [THEIR_OFFENCE])
    session.bash(f"{OFFEND} && {COMMIT}")
    session.bash(PULL)
    replace(session, "src/a.js", "last()", "a_longer_call()")
    assert f"src/a.js:8 breaks forbid `console\\.log\\(`: {LOG}\n" in stop(session)["reason"]


def test_an_undone_change_is_not_revived_by_a_pull(session):
    by_teammate(session.project, [("api/a.py", "z = 9", "z = 8"), THEIR_DOCS])
    replace(session, "api/a.py", "x = 1", "x = 2")
    session.bash("git checkout -- api/a.py")
    assert session.bash(PULL) == stop(session) == {}


def test_a_removal_that_was_undone_excuses_no_copy(session):
    session.bash("echo > src/old.js")
    session.bash("git checkout -- src/old.js")
    session.bash("cp src/old.js src/copy.js")
    assert "src/copy.js:2" in stop(session)["reason"]


def test_another_branchs_old_file_is_not_the_agents(session):
    by_teammate(session.project, [("lib/old.py", "x = 1", "x = 3")])
    session.project.git("checkout", "-q", "theirs")
    replace(session, "lib/old.py", "x", "# SPDX\nx")
    assert session.bash(f"{COMMIT} && git checkout -q main") == stop(session) == {}


def test_resolving_a_conflict_needs_no_companion_but_a_further_change_does(session):
    by_teammate(session.project, [("api/a.py", "x = 1", "x = 3"), THEIR_DOCS])
    session.project.write("api/a.py", f"x = 2{MIDDLE}z = 9\n")
    session.project.commit()
    session.bash("git merge theirs")
    apply(session, "api/a.py", f"x = 2 + 3{MIDDLE}z = 9\n")
    assert session.bash(COMMIT) == stop(session) == {}
    replace(session, "api/a.py", "z = 9", "z = 8")
    assert "change_with" in stop(session)["reason"]


@pytest.mark.parametrize("move", ["git reset --hard theirs", "git checkout -f theirs"])
@pytest.mark.parametrize("has_edited", [False, True])
def test_a_forced_move_brings_nothing_of_the_agents(session, move, has_edited):
    project = session.project
    project.okf("create", "calls", "--desc", "`first` comes first.", "--code-ref", "src/a.js")
    project.commit()
    by_teammate(project, [THEIR_OFFENCE, ("lib/old.py", "1", "2"), ("api/a.py", "9", "8")])
    if has_edited:
        comply_after_a_refusal(session)
    assert "your change" not in str(session.bash(move))
    assert stop(session) == {}


def test_the_persons_edit_between_two_steps_is_not_the_agents(session):
    comply_after_a_refusal(session)
    session.project.write("src/a.js", session.project.read("src/a.js") + LOG)
    session.send("UserPromptSubmit", prompt="go on")
    replace(session, "src/a.js", "first()", "second()")
    assert stop(session) == {}


def test_undoing_an_earlier_turns_change_needs_no_companion(session):
    replace(session, "api/a.py", "x = 1", "x = 2")
    assert "reason" in stop(session)
    stop(session, again=True)
    replace(session, "api/a.py", "x = 2", "x = 1")
    assert stop(session) == {}


def test_removing_the_companion_does_not_meet_its_rule(session):
    session.bash("echo x >> api/a.py; rm docs/api.md")
    assert "change_with" in stop(session)["reason"]


def test_a_turn_is_forced_only_once_and_then_the_person_is_told(session):
    project = session.project
    project.write("limits.py", "MAX_TRIES = 3\n")
    project.okf("create", "tries", "--desc", "`MAX_TRIES` is 3.", "--code-ref", "limits.py")
    project.commit()
    steps = {"echo x > limits.py": "MAX_TRIES is gone", "echo x >> api/a.py": "change_with"}
    for first, second in (steps, reversed(steps)):
        session.bash(first)
        assert steps[first] in stop(session)["reason"]
        session.bash(second)
        last = stop(session, again=True)
        assert list(last) == ["systemMessage"]
        assert steps[second] in last["systemMessage"]
        project.git("checkout", ".")


@pytest.mark.parametrize(
    ("command", "asks"),
    [
        ("python3 -c pass && git commit -m 'Remove the MARK mark'", False),
        ("python3 -c pass && git commit -m \"$(cat <<'END'\nRemove MARK\nEND\n)\"", False),
        ("grep -rn 'MARK' src | python3 -c 'print(1)'", False),
        ("perl -pi -e 's, // MARK,,' src/a.js", False),
        ("sed -i 's| // MARK||' src/a.js", False),
        ("python3 -c \"print(text.replace(' // MARK', ''))\"", False),
        ("perl -pi -e 's,$, // MARK,' src/a.js", True),
        ("python3 - <<'END'\ntext.replace('a', 'a // MARK')\nEND", True),
        ("grep -q 'MARK' src/a.js || echo '// MARK' >> src/a.js", True),
        ("git apply <<'END'\n+// MARK\nEND\ngit commit -m 'Add MARK'", True),
    ],
)
def test_the_person_is_asked_only_about_a_mark_that_may_be_written(session, command, asks):
    response = session.before(command.replace("MARK", "okf-allow: rules/logging"))
    assert (verdict(response) == "ask") == asks
