"""Whatever is damaged, an edit of a held file does not pass in silence."""

import sqlite3
import tempfile
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import damage
from damage import HELD, HOLD, HOLD_FILE, Scene, assert_never_silent


@pytest.fixture
def scene(tmp_path):
    with Scene(tmp_path) as made:
        yield made


@settings(max_examples=12)
@given(st.sampled_from(damage.QUICK_DAMAGE), st.integers(0, 1000))
def test_no_damage_lets_an_edit_of_a_held_file_pass_in_silence(harm, seed):
    with tempfile.TemporaryDirectory() as folder, Scene(folder, seed) as scene:
        harm(scene)
        assert_never_silent(scene)


def test_without_packages_a_hold_still_asks_and_other_edits_are_turned_back_once(scene):
    damage.break_package(scene)
    assert HOLD_FILE in scene.edit()["permissionDecisionReason"]
    scene.edit(event="PostToolUse")
    refusal = scene.edit("plain.py")
    assert refusal["permissionDecision"] == "deny"
    assert HOLD_FILE in refusal["systemMessage"] and "doctor" in refusal["systemMessage"]
    for path in ("plain.py", HELD):  # the second was approved
        assert scene.edit(path).keys() == {"hookEventName", "additionalContext", "systemMessage"}
    assert "not checked against the holds" in scene.bash("sh -c 'touch a'")["systemMessage"]


def test_without_packages_a_plain_write_to_a_held_file_still_asks(scene):
    damage.break_package(scene)
    reply = scene.send("PreToolUse", tool_name="Bash", tool_input={"command": f"rm {HELD}"})
    assert reply["permissionDecision"] == "ask"
    assert f"{HELD} seems to be on hold" in reply["permissionDecisionReason"]


def test_a_failure_is_quiet_where_there_are_no_holds(scene):
    scene.project.write(HOLD_FILE, HOLD.replace("governance: hold\n", ""))
    damage.break_package(scene)
    assert scene.edit() == {}
    scene.env["OKF_PYTHON"] = "absent"
    assert scene.edit() == {}


@pytest.mark.parametrize("missing", ["python", "launcher"])
def test_with_nothing_to_start_each_edit_has_a_warning(scene, missing):
    if missing == "python":
        scene.env["OKF_PYTHON"] = "absent"
    else:
        scene.launcher.unlink()
    assert "not being enforced" in scene.edit()["systemMessage"]
    assert scene.send("PreToolUse", tool_name="Read", tool_input={"file_path": HELD}) == {}


def test_unsaved_notes_change_no_answer_and_block_nothing(scene):
    rule = HOLD.replace("hold", "constraint").replace("billing/", "plain.py")
    scene.project.write("knowledge/rule.md", rule)
    damage.fill_disk(scene)
    assert [scene.edit("plain.py").get("permissionDecision") for _ in "12"] == ["deny", None]
    assert "File too large" in scene.bash("sh -c 'touch a'")["systemMessage"]
    assert "File too large" in scene.okf("doctor")

    scene.use_own_cache().touch()
    reply = scene.edit("plain.py")
    assert "permissionDecision" not in reply and "Until the audit" in reply["additionalContext"]


def test_lost_rows_are_not_sealed_in_by_the_next_update(scene):
    with closing(sqlite3.connect(scene.warm_cache(), isolation_level=None)) as connection:
        connection.execute("DELETE FROM concepts")
    scene.project.write("knowledge/other.md", "---\ntype: Fact\n---\n")
    assert "Billing is frozen." in scene.edit()["permissionDecisionReason"]


def test_doctor_names_what_is_in_the_place_of_the_cache(scene):
    damage.put_folder_for_cache(scene)
    assert "is not a file that can be written" in scene.project.okf("doctor", status=1).out
