"""Holds on a disk that opens one folder by several spellings, as macOS does.

For case, that is NTFS mounted with `ignore_case`. It lists every name in lower case. For accents,
a bind mount gives a folder its second name.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from hook_events import Session, add_rules
from machines import Machine, settle
from support import Project

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"
WEAKEN = "governance: hold", "governance: context"


@contextmanager
def mounted(*command):
    """Run a command whose last word is the folder to mount on."""
    if os.geteuid() != 0:
        pytest.skip("only root can mount a disk")
    command[-1].mkdir()
    subprocess.run(command, check=True)
    try:
        yield
    finally:
        # Lazily, as a bundle that a test has opened may still hold a file.
        subprocess.run(["umount", "--lazy", command[-1]], check=True)


def repository_with_rules(root):
    project = Project(root)
    project.git("init", "-q")
    project.okf("init")
    add_rules(project)
    return project


@pytest.fixture
def shop(tmp_path):
    """The repository work/shop, on a disk that ignores case."""
    if not shutil.which("mkntfs"):
        pytest.skip("needs NTFS. On Debian or Ubuntu: apt-get install ntfs-3g")
    image = tmp_path / "ntfs.img"
    image.touch()
    os.truncate(image, 16 * 2**20)
    subprocess.run(["mkntfs", "--force", "--quick", image], check=True, capture_output=True)
    with mounted("lowntfs-3g", "-o", "ignore_case", image, tmp_path / "disk"):
        yield repository_with_rules(tmp_path / "disk/work/shop")


def spelled(shop, path):
    return shop.root.parents[1] / path


def test_a_held_file_is_held_in_any_case(shop):
    for cwd in ("work/shop", "WORK/Shop"):
        for path in (
            "work/Shop/billing/ledger.py",
            "Work/shop/billing/ledger.py",
            "work/shop/Billing/ledger.py",
            "WORK/SHOP/BILLING/New/File.py",
        ):
            reply = Session(Project(spelled(shop, cwd))).edit(spelled(shop, path))
            assert reply["permissionDecision"] == "ask", (cwd, path)
            assert reply["permissionDecisionReason"].count("frozen for the audit") == 1
    assert Session(shop).edit(spelled(shop, "Work/Shop/Plain.py")) == {}


def test_the_users_own_hold_needs_no_bundle_in_any_case(shop):
    shop.okf("create", "user:mine", "--governance", "hold", "--code-ref", "plain.py")
    shutil.rmtree(shop / "knowledge")
    assert Session(shop).edit(spelled(shop, "work/Shop/plain.py"))["permissionDecision"] == "ask"


def test_the_agents_nearer_bundle_holds_in_any_case(shop):
    shop.okf("init", "api/knowledge")
    shop.okf("create", "near", "--governance", "hold", "--code-ref", "plain.py", cwd="api")
    session = Session(Project(shop / "api"))
    assert session.edit(spelled(shop, "work/Shop/plain.py"))["permissionDecision"] == "ask"


def test_a_link_may_name_its_target_in_another_case(shop):
    (shop / "money").symlink_to(spelled(shop, "Work/Shop/Billing"))
    assert Session(shop).edit("money/ledger.py")["permissionDecision"] == "ask"


def test_an_approval_and_a_seen_rule_count_for_every_spelling(shop):
    session = Session(shop)
    shouted = spelled(shop, "work/SHOP/BILLING/LEDGER.PY")
    assert session.edit(shouted)["permissionDecision"] == "ask"
    session.write(shouted, "2")
    assert session.edit("billing/ledger.py") == {}
    assert session.edit("Billing/Ledger.py") == {}
    assert session.bash("echo 3 > billing/ledger.py") == {}

    assert "problem documents" in session.read("api/routes.py")["additionalContext"]
    assert session.edit(spelled(shop, "Work/Shop/API/routes.py")) == {}


def test_a_concept_is_guarded_in_any_case(shop):
    for path in (
        "work/Shop/knowledge/holds/billing.md",
        "work/shop/Knowledge/holds/billing.md",
        "Work/Shop/KNOWLEDGE/Holds/BILLING.MD",
    ):
        reply = Session(shop).edit(spelled(shop, path), *WEAKEN)
        assert reply["permissionDecision"] == "ask", path
        assert "holds/billing" in reply["permissionDecisionReason"]


def test_a_direct_edit_is_logged_once_under_the_concepts_own_id(shop):
    session = Session(shop)
    path = spelled(shop, "work/Shop/Knowledge/Decisions/Sessions.MD")
    session.write(path, path.read_text() + "\nKeys rotate daily.\n")
    session.send("Stop")
    assert shop.read("knowledge/log.md").count("Updated concept `decisions/sessions.md`") == 1


def test_a_command_that_weakens_a_hold_is_seen_from_a_folder_in_another_case(shop):
    shop.okf("init", "api/knowledge")
    shop.okf("create", "near", "--governance", "hold", "--code-ref", "plain.py", cwd="api")
    shop.commit()
    session = Session(Project(shop / "API"))
    reply = session.bash("sed -i 's/governance: hold/governance: context/' knowledge/near.md")
    assert "near" in reply["systemMessage"]


def test_commands_take_a_path_in_any_case(shop):
    path = spelled(shop, "Work/Shop/Billing/Ledger.py")
    assert "holds/billing" in shop.okf("search", "--for-path", path).out
    shop.okf("create", "ledger", "--code-ref", path)
    assert "code_refs: [billing/ledger.py]" in shop.read("knowledge/ledger.md")


def test_a_new_id_must_spell_its_folder_as_the_disk_does(shop):
    assert "Use 'holds'" in shop.okf("create", "Holds/new", status=1).err
    assert "'holds/billing' already exists" in shop.okf("create", "holds/Billing", status=1).err


@pytest.mark.parametrize(("stored", "typed"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_accents_may_be_encoded_either_way(tmp_path, stored, typed):
    project = repository_with_rules(tmp_path / stored)
    project.okf("create", "menu", "--governance", "hold", "--code-ref", f"{stored}/")
    with mounted("mount", "--bind", project.root, tmp_path / typed):
        session = Session(project)
        reply = session.edit(tmp_path / typed / "billing/ledger.py")
        assert reply["permissionDecisionReason"].count("frozen for the audit") == 1
        assert session.edit(f"{typed}/menu.py")["permissionDecision"] == "ask"
        reply = session.edit(tmp_path / typed / "knowledge/holds/billing.md", *WEAKEN)
        assert reply["permissionDecision"] == "ask"
        found = project.okf("search", "--for-path", tmp_path / typed / "billing/ledger.py")
        assert "holds/billing" in found.out


def test_a_hub_brings_names_that_differ_only_in_case(shop, laptop, remote):
    mac = Machine(shop.root.parent / "mac")
    mac.create("fonts/mono", body="Hack")
    laptop.create("Fonts/Mono", body="Iosevka")
    laptop.sync()
    mac.join(remote, laptop)
    laptop.sync()
    (laptop.scope / "editor.md").rename(laptop.scope / "Editor.md")
    mac.reword("editor", "Third", "3rd")
    for machine in (laptop, mac):
        machine.sync()
    [copy] = settle(mac, laptop)["conflicts"]
    assert "3rd" in laptop.note("editor") and "Iosevka" in laptop.note("fonts/mono")
    assert b"Hack" in laptop.notes()[copy]
