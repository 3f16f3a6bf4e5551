"""The program as one archive: building it, committing it, and starting it from a clone."""

import gzip
import hashlib
import json
import os
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from textwrap import indent

import pytest

from installing import LAUNCHER, copy_of_source, install, python, settings
from support import Project

ARCHIVE = ".agents/scripts/okf-memory.tar.gz"
MANIFEST = ".agents/okf-memory.json"


@pytest.fixture
def installed(repo):
    install(repo)
    repo.commit()
    return repo


def start(project, *words, **options):
    return python(LAUNCHER, *words, cwd=project.root, **options)


def test_the_install_is_a_small_commit(repo):
    repo.okf("bootstrap", "--pack-only", "--github")
    repo.okf("init")
    repo.commit()
    counts = [
        line.split("\t")[0] for line in repo.git("show", "--numstat", "--format=").split("\n")
    ]
    assert len(counts) <= 30
    assert counts.count("-") == 1  # the one binary file
    assert sum(int(count) for count in counts if count != "-") <= 1_200
    assert (repo / ARCHIVE).stat().st_size <= 2**20


@pytest.mark.parametrize(
    ("hook", "is_told"),
    [
        ("- id: check-added-large-files\n  args: [--maxkb=100]", True),
        ("- {id: 'check-added-large-files', args: ['--maxkb', '100']}", True),
        ("- id: check-added-large-files\n  args: [--maxkb=2000]", False),
        ("# - id: check-added-large-files\n#   args: [--maxkb=100]", False),
        ("- id: check-yaml", False),
    ],
)
def test_a_size_limit_that_would_refuse_the_first_commit_is_named(repo, hook, is_told):
    repo.write(".pre-commit-config.yaml", f"repos:\n- repo: x\n  hooks:\n{indent(hook, '  ')}\n")
    assert ("SKIP=check-added-large-files" in install(repo).out) == is_told
    if is_told:
        repo.commit()
        assert "SKIP" not in install(repo).out


def test_the_archive_does_not_depend_on_the_checkouts_place_times_or_litter(installed, tmp_path):
    source = Project(copy_of_source(tmp_path / "elsewhere"))
    source.write("scripts/okf_memory/launch.py~", "an editor's backup")
    source.write("templates/.DS_Store", "")
    source.write("LICENSE", source.read("LICENSE").replace("\n", "\r\n"))
    os.utime(source / "scripts/okf.py", (1, 1))
    other = Project(tmp_path / "other")
    python(source / "install.py", other.root)
    assert (other / ARCHIVE).read_bytes() == (installed / ARCHIVE).read_bytes()


def test_an_upgrade_of_code_alone_changes_two_files(installed, tmp_path):
    newer = Project(copy_of_source(tmp_path / "newer"))
    newer.write("scripts/okf_memory/__init__.py", '__version__ = "99.0"\n')
    python(newer / "install.py", installed.root)
    assert installed.git("diff", "--name-only").split() == [MANIFEST, ARCHIVE]
    assert "v99.0" in start(installed, "version").stdout


def test_the_installed_program_restores_the_packs_files(installed):
    shutil.rmtree(installed / ".agents/skills")
    start(installed, "bootstrap", "--pack-only")
    assert installed.git("status", "--porcelain") == ""


def test_another_compressors_archive_of_the_same_files_is_kept(installed):
    recompressed = gzip.compress(gzip.decompress((installed / ARCHIVE).read_bytes()), 1)
    installed.write(ARCHIVE, recompressed)
    install(installed)
    assert (installed / ARCHIVE).read_bytes() == recompressed


@pytest.mark.parametrize("change", [b"\0" * 512, gzip.compress(b"more", mtime=0)])
def test_doctor_and_a_dry_run_notice_a_swapped_archive(installed, monkeypatch, change):
    monkeypatch.setenv("OKF_PYTHON", sys.executable)
    installed.write(ARCHIVE, (installed / ARCHIVE).read_bytes() + change)
    assert (
        f"damaged or swapped since it was installed: {ARCHIVE}"
        in installed.okf("doctor", status=1).out
    )
    assert ARCHIVE in installed.json("bootstrap", "--pack-only", "--dry-run")["updated"]
    install(installed)
    assert installed.git("status", "--porcelain") == ""


def test_a_dry_run_notices_a_swap_that_the_manifest_agrees_with(installed, tmp_path):
    forged = Project(copy_of_source(tmp_path / "forged"))
    forged.write("scripts/okf_memory/extra.py", "")
    python(forged / "install.py", installed.root)
    assert ARCHIVE in installed.json("bootstrap", "--pack-only", "--dry-run")["updated"]


@pytest.mark.parametrize("damage", ["cut short", "an LFS pointer", "deleted"])
def test_a_damaged_archive_is_named_to_the_person_and_the_agent(installed, damage):
    start(installed, "version")
    whole = (installed / ARCHIVE).read_bytes()
    (installed / ARCHIVE).unlink()
    if damage == "cut short":
        installed.write(ARCHIVE, whole[:-100])
    elif damage == "an LFS pointer":
        installed.write(ARCHIVE, "version https://git-lfs.github.com/spec/v1\n")
    assert "okf-memory.tar.gz is " in start(installed, "doctor", status=2).stderr
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "session_id": uuid.uuid4().hex}
    edit = json.dumps(event)
    assert start(installed, "hook", stdin=edit).stdout == ""
    installed.write("knowledge/frozen.md", "---\ngovernance: hold\n---\n")
    refusal, reply = [json.loads(start(installed, "hook", stdin=edit).stdout) for _ in "12"]
    assert refusal["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert "permissionDecision" not in reply["hookSpecificOutput"]
    assert "holds are not being enforced" in reply["systemMessage"]
    assert "Restore it from git" in reply["hookSpecificOutput"]["additionalContext"]


def test_it_is_unpacked_once_under_its_own_hash_however_many_start_together(installed, tmp_path):
    cache = tmp_path / "cache"
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: start(installed, "version", OKF_CACHE_DIR=cache), range(4)))
    digest = hashlib.sha256((installed / ARCHIVE).read_bytes()).hexdigest()
    assert [path.name for path in (cache / "programs").iterdir() if path.is_dir()] == [digest]


def test_a_cache_whose_files_were_cleaned_out_is_filled_again(installed, tmp_path):
    cache = tmp_path / "cache"
    start(installed, "version", OKF_CACHE_DIR=cache)
    for path in cache.rglob("*.py"):
        path.unlink()
    assert "okf version" in start(installed, "version", OKF_CACHE_DIR=cache).stdout


@pytest.mark.parametrize("module", ["cli/main.py", "cli/commands/version.py"])
def test_a_module_that_was_cleaned_out_is_restored(installed, tmp_path, module):
    start(installed, "version", OKF_CACHE_DIR=tmp_path / "cache")
    [file] = tmp_path.glob(f"cache/programs/*/scripts/okf_memory/{module}")
    file.unlink()
    assert "okf version" in start(installed, "version", OKF_CACHE_DIR=tmp_path / "cache").stdout


def test_a_program_that_was_overwritten_is_unpacked_again(installed, tmp_path):
    start(installed, "version", OKF_CACHE_DIR=tmp_path / "cache")
    for file in tmp_path.glob("cache/programs/*/scripts/**/*.py"):
        file.write_bytes(b"\0 garbage")
    # -S hides the okf_memory that is installed for these tests.
    again = python("-S", LAUNCHER, "version", cwd=installed.root, OKF_CACHE_DIR=tmp_path / "cache")
    assert "okf version" in again.stdout


@pytest.mark.parametrize("damage", [None, b"", b"\xfb\xda"])
def test_a_commands_modules_are_kept_in_one_file(installed, tmp_path, damage):
    def search():
        words = "-v", LAUNCHER, "search", "walrus"
        return python(*words, cwd=installed.root, OKF_CACHE_DIR=tmp_path / "cache")

    installed.okf("init")
    installed.okf("create", "walrus", "--desc", "It has tusks.")
    first = search()
    assert "open_memory.cpython" in first.stderr
    [file] = tmp_path.glob("cache/bytecode/*-search")
    if damage is not None:
        file.write_bytes(damage)
        assert search().stdout == first.stdout
    warm = search()
    assert warm.stdout == first.stdout
    assert "open_memory.cpython" not in warm.stderr


def test_an_archive_of_something_else_is_named(installed):
    shutil.make_archive(
        str(installed / ".agents/scripts/okf-memory"), "gztar", installed / ".agents/skills"
    )
    assert "holds something else" in start(installed, "version", status=2).stderr


def test_it_runs_with_no_writable_cache_and_names_its_own_launcher(installed, tmp_path):
    (tmp_path / "file").touch()
    places = {"OKF_CACHE_DIR": tmp_path / "file" / "cache", "TMPDIR": tmp_path}
    error = start(installed, "search", "x", status=2, **places).stderr
    assert f"{LAUNCHER} init" in error
    assert installed.git("status", "--porcelain") == ""


def test_a_server_outlives_the_deletion_of_the_cache(installed, tmp_path, monkeypatch):
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path / "cache"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([sys.executable, LAUNCHER, "mcp"], cwd=installed.root, **pipes)
    print(json.dumps({"id": 1, "method": "ping"}), file=server.stdin, flush=True)
    server.stdout.readline()
    shutil.rmtree(tmp_path / "cache")
    params = {"name": "okf_create", "arguments": {"concept_id": "a"}}
    reply, _ = server.communicate(json.dumps({"id": 2, "method": "tools/call", "params": params}))
    assert json.loads(reply)["result"]["isError"] is False


@pytest.mark.parametrize(
    ("ignored", "attributes"),
    [
        ("vendor/\n*.py[codz]\n*.zip\n*.gz\n*.tar.gz\n", "* text eol=crlf\n"),
        ("[Ss]cripts\ntemplates/\nskills\ncommands/\nreferences/\n", "* text=auto\n"),
        ("okf-memory.json\n*.py\n.gitattributes\n", "*.gz filter=mangle\n*.py filter=mangle\n"),
    ],
)
def test_the_repositorys_own_rules_neither_drop_nor_mangle_it(repo, ignored, attributes):
    repo.write(".gitignore", ignored)
    repo.write(".gitattributes", attributes)
    repo.git("config", "filter.mangle.clean", "head -c 100")
    install(repo)
    repo.okf("init")
    repo.commit()
    assert repo.git("ls-files", "--others", ".agents") == ""
    repo.git("clone", "-q", ".", "../clone")
    clone = Project(repo.root.parent / "clone")
    assert (clone / ARCHIVE).read_bytes() == (repo / ARCHIVE).read_bytes()
    start(clone, "view")
    assert "<script" in clone.read("okf-view.html")


@pytest.mark.parametrize("ignored", [".agents/skills/\nscripts\n", ".agents/*\n", ".agents/*/*\n"])
def test_the_users_own_ignored_files_stay_ignored(repo, ignored):
    repo.write(".gitignore", ignored + ".env\n")
    private = [".agents/skills/mine/SKILL.md", ".agents/scripts/deploy.sh"]
    for path in private:
        repo.write(path, "private")
    install(repo)
    repo.write(".agents/skills/okf-memory/.env", "private")
    assert "up to date" in install(repo).out
    repo.commit()
    left_out = repo.git("ls-files", "--others", ".agents").splitlines()
    assert sorted(left_out) == sorted([*private, ".agents/skills/okf-memory/.env"])


def test_files_that_the_user_shares_stay_shared(repo):
    repo.write(".gitignore", ".agents/skills/*\n!.agents/skills/shared\n")
    install(repo)
    repo.write(".agents/skills/shared/SKILL.md", "for all")
    repo.write(".agents/commands/ours.md", "for all")
    repo.commit()
    assert repo.git("ls-files", "--others", ".agents") == ""


def test_an_edit_to_our_ignore_lines_stays(installed):
    edited = installed.read(".prettierignore").replace("/knowledge/\n", "")
    installed.write(".prettierignore", edited)
    install(installed)
    assert installed.read(".prettierignore") == edited


def test_a_dash_in_the_makefile_is_an_edit(repo):
    repo.okf("bootstrap")
    edited = repo.read("Makefile").replace("\t@", "\t-@")
    repo.write("Makefile", edited)
    assert "Kept Makefile" in repo.okf("bootstrap", "--uninstall").out
    assert repo.read("Makefile") == edited


def test_an_edited_launcher_is_replaced_and_kept_beside_the_new_one(installed):
    ours = installed.read(LAUNCHER)
    installed.write(LAUNCHER, ours + "# mine\n")
    assert f"Yours is now {LAUNCHER}.edited" in install(installed).out
    assert installed.read(LAUNCHER) == ours
    assert installed.read(f"{LAUNCHER}.edited") == ours + "# mine\n"


def test_the_manifest_lists_no_file_that_is_not_there(installed):
    files = settings(installed, MANIFEST)["files"]
    assert {LAUNCHER, ARCHIVE} < set(files)
    assert all((installed / name).is_file() for name in files)
