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
    assert project.json("show", "args")["freshness"] == "broken"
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


@pytest.mark.parametrize("blank", [("--desc", "..."), ("--code-ref", "PATH")])
def test_the_blank_of_a_suggested_command_is_not_stored(project, blank):
    bind(project, "Arguments are wanted.", "", "src/a.py")
    assert "is a blank to fill in" in project.okf("update", "args", *blank, status=1).err
