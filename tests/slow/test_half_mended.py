"""A write that leaves part of a concept false leaves it flagged."""

import pytest

CODE = "def check_args(args):\n    if not args:\n        exit(41)\n    return args\n"


def bind(project, description, body, *refs):
    project.write("src/a.py", CODE)
    project.write("src/old.py", "OLD = True\n")
    project.write("src/b.py", "OTHER = True\n")
    options = [f"--code-ref={ref}" for ref in refs]
    project.okf("create", "args", "--desc", description, "--body", body, *options)
    project.commit()


def is_suspect(project):
    return project.json("show", "args")["suspect"]


@pytest.mark.parametrize(
    ("said", "old_ref", "new_ref"),
    [
        ("`check_args`", "src/a.py#check_args", "src/a.py#need_args"),
        ("check_args", "src/a.py#check_args", "src/a.py#need_args"),
        ("check_args", "src/a.py#check_args", "src/a.py"),
        ("`check_args`", "src/a.py", "src/"),
        ("`check_args`", "src/a.py", "src/b.py"),
    ],
)
def test_new_refs_clear_no_flag_while_the_text_has_the_old_name(project, said, old_ref, new_ref):
    bind(project, "check_args wants arguments.", f"Call {said} first.", old_ref)
    project.write("src/a.py", CODE.replace("check_args", "need_args"))
    reply = project.okf("update", "args", "--code-ref", new_ref)
    assert "still flagged: it names `check_args`, which is gone" in reply.out + reply.err
    assert is_suspect(project)
    assert (project.json("show", "args")["freshness"] == "broken") == ("`" in said)
    project.okf("update", "args", "--body", "Call `need_args` first.")
    assert is_suspect(project)
    project.okf("update", "args", "--desc", "need_args wants arguments.")
    assert project.json("show", "args")["freshness"] == "fresh"


def test_new_refs_clear_no_flag_while_the_text_has_the_old_path(project):
    bind(project, "The switch is in src/old.py.", "", "src/old.py")
    project.git("rm", "-q", "src/old.py")
    project.okf("update", "args", "--desc", "Nothing but src/old.py has the switch of debugging.")
    project.okf("update", "args", "--code-ref", "src/b.py")
    assert is_suspect(project)
    project.okf("update", "args", "--desc", "The switch is in src/b.py.")
    assert not is_suspect(project)


@pytest.mark.parametrize("order", [1, -1])
def test_a_lost_value_must_leave_both_the_description_and_the_body(project, order):
    bind(project, "No arguments give status 41.", "It calls `exit(41)`.", "src/a.py")
    project.write("src/a.py", CODE.replace("41", "42"))
    writes = [("--desc", "No arguments give status 42."), ("--body", "It calls `exit(42)`.")]
    first, second = writes[::order]
    reply = project.okf("update", "args", *first)
    assert "still flagged: src/a.py lost `41`" in reply.out + reply.err
    assert is_suspect(project)
    project.okf("update", "args", *second)
    assert project.json("show", "args")["freshness"] == "fresh"


def edit_by_hand(project, old, new):
    project.write("knowledge/args.md", project.read("knowledge/args.md").replace(old, new))


@pytest.mark.parametrize("new_ref", ["src/a.py#need_args", "src/a.py", "src/"])
@pytest.mark.parametrize("mending", ["by hand, after", "by hand, before", "in the same write"])
def test_mending_a_rename_does_not_vouch_for_a_value(project, new_ref, mending):
    body = "`check_args` calls `exit(41)`."
    bind(project, "No arguments give status 41.", body, "src/a.py#check_args")
    project.write("src/a.py", CODE.replace("check_args", "need_args").replace("41", "42"))
    options = ["--code-ref", new_ref]
    if mending == "in the same write":
        options += ["--body", body.replace("check_args", "need_args")]
    if mending == "by hand, before":
        edit_by_hand(project, "`check_args`", "`need_args`")
    project.okf("update", "args", *options)
    edit_by_hand(project, "`check_args`", "`need_args`")
    assert "lost `41`" in project.okf("check").out
    project.okf("confirm", "args")
    assert project.json("show", "args")["freshness"] == "fresh"


def test_a_new_name_in_the_body_does_not_vouch_for_the_description(project):
    bind(project, "No arguments give status 41.", "Call `check_args`.", "src/a.py")
    project.write("src/a.py", CODE.replace("check_args", "need_args").replace("41", "42"))
    project.okf("update", "args", "--body", "Call `need_args`.")
    assert "lost `41`" in project.okf("check").out


def test_a_file_is_still_watched_after_a_rename_is_mended_by_hand(project):
    bind(project, "No arguments give status 41.", "Call `check_args`.", "src/a.py#check_args")
    project.write("src/a.py", CODE.replace("check_args", "need_args"))
    project.okf("update", "args", "--code-ref", "src/a.py")
    edit_by_hand(project, "check_args", "need_args")
    project.write("src/a.py", CODE.replace("check_args", "need_args").replace("41", "77"))
    assert "lost `41`" in project.okf("check").out
    project.git("rm", "-qf", "src/a.py")
    assert project.json("show", "args")["freshness"] == "broken"


@pytest.mark.parametrize("new_ref", ["src/a.py#check_args", "src/", "src/*.py"])
def test_a_lost_value_outlasts_a_change_of_refs(project, new_ref):
    bind(project, "No arguments give status 41.", "It calls `exit(41)`.", "src/a.py")
    project.write("src/a.py", CODE.replace("41", "42"))
    project.okf("update", "args", "--desc", "No arguments give status 42.", "--code-ref", new_ref)
    assert "lost `41`" in project.okf("check").out
    project.okf("update", "args", "--body", "It calls `exit(42)`.")
    assert project.json("show", "args")["freshness"] == "fresh"


@pytest.mark.parametrize("is_by_hand", [True, False])
def test_a_name_that_is_no_longer_quoted_breaks_nothing(project, is_by_hand):
    old, new = "Call `check_args` first.", "Call `need_args` (check_args before 2.0) first."
    bind(project, old, "", "src/a.py")
    project.write("src/a.py", CODE.replace("check_args", "need_args"))
    if is_by_hand:
        edit_by_hand(project, old, new)
    else:
        project.okf("update", "args", "--desc", new)
    assert "suspect" in project.okf("check", status=0).out
    assert is_suspect(project)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("run", "Build with `npm run build`, then run it."),
        ("check_args", "See https://x.example/wiki/check_args and [this](check_args.html)."),
    ],
)
def test_the_old_name_counts_only_where_the_text_means_it(project, name, body):
    project.write("src/a.py", CODE.replace("check_args", name))
    options = ["--desc", f"Call `{name}` first.", "--body", body, "--code-ref", f"src/a.py#{name}"]
    project.okf("create", "args", *options)
    project.okf("create", "half", *options, "--allow-duplicate")
    project.commit()
    project.write("src/a.py", CODE.replace("check_args", "start"))
    project.okf("update", "args", "--desc", "Call `start` first.", "--code-ref", "src/a.py#start")
    assert project.json("show", "args")["freshness"] == "fresh"
    project.okf("update", "half", "--code-ref", "src/a.py#start")
    assert project.json("show", "half")["suspect"]
    project.okf("update", "half", "--desc", "Call `start` first.")
    assert project.json("show", "half")["freshness"] == "fresh"


@pytest.mark.parametrize("blank", [("--desc", "..."), ("--code-ref", "PATH")])
def test_the_blank_of_a_suggested_command_is_not_stored(project, blank):
    bind(project, "Arguments are wanted.", "", "src/a.py")
    assert "is a blank to fill in" in project.okf("update", "args", *blank, status=1).err
