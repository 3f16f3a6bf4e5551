import json
import sys

import pytest

from installing import LAUNCHER, LOCAL, SHARED, install
from secret_texts import TOKEN


@pytest.fixture
def set_up(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("OKF_PYTHON", sys.executable)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    repo.okf("bootstrap")
    return repo


def troubles(project, **options):
    findings = project.json("doctor", status=None, **options)["findings"]
    return {each["part"]: each for each in findings if each["state"] != "ok"}


def test_a_new_installation_is_healthy_from_a_subfolder(set_up):
    lines = set_up.okf("doctor", cwd="knowledge").out.splitlines()
    parts = ["python", "dependencies", "pack", "links", "hooks", "mcp", "bundle"]
    assert [line.split()[:2] for line in lines] == [["ok", part] for part in parts]


def test_each_missing_part_is_named_and_the_fix_mends_it(set_up):
    for path in (LAUNCHER, SHARED, ".mcp.json", ".claude/commands/okf-init.md"):
        (set_up / path).unlink()
    found = troubles(set_up)
    assert set(found) == {"pack", "links", "hooks", "mcp"}
    assert all("--pack-only" in finding["fix"] for finding in found.values())
    install(set_up)
    assert troubles(set_up) == {}


def test_faults_that_no_reinstall_mends(set_up, monkeypatch):
    monkeypatch.setenv("OKF_PYTHON", "no-such-python")
    set_up.write(LOCAL, '{"disableAllHooks": true}')
    set_up.write("CLAUDE.local.md", "Mine.")
    set_up.write("knowledge/bad.md", "---\ntype: [\n---\n")
    found = troubles(set_up)
    assert set(found) == {"python", "links", "hooks", "mcp", "bundle"}
    assert "disableAllHooks" in found["hooks"]["fix"] and "validate" in found["bundle"]["fix"]


def test_faulty_settings_of_the_bundle_are_named(project):
    project.write("knowledge/.okf-memory/settings.json", '{"format": 1,}')
    assert "comma after the last item" in troubles(project)["bundle"]["detail"]


def test_a_secret_is_named_as_the_cause(set_up):
    set_up.write("knowledge/key.md", f"---\ntype: Fact\n---\n{TOKEN}\n")
    assert "1 secret(s)" in troubles(set_up)["bundle"]["detail"]


def test_a_repository_without_the_pack_is_told_how_to_get_it(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    found = troubles(repo)
    assert "bootstrap" in found["pack"]["fix"] and "/okf-init" in found["bundle"]["fix"]


def test_a_null_list_of_disabled_servers_is_no_fault(set_up):
    local = json.loads(set_up.read(LOCAL))
    set_up.write(LOCAL, json.dumps({**local, "disabledMcpjsonServers": None}))
    assert set_up.json("doctor")["healthy"]


def test_local_hooks_that_are_absent_or_outdated_need_no_step(set_up):
    set_up.write(LOCAL, set_up.read(LOCAL).replace('"timeout": ', '"timeout": 1'))
    assert "out of date" in troubles(set_up)["hooks"]["detail"]
    (set_up / LOCAL).unlink()
    found = troubles(set_up)["hooks"]
    assert "not yet in" in found["detail"] and "Or run: " in found["fix"]
