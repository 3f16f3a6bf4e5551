import os
import shutil
import subprocess

import pytest

from okf_memory.format.refs import parse_ref
from okf_memory.store.memory import Memory
from support import Project

AUTH = "LIMIT = 5\n\n\ndef verify_token(token):\n    return token\n\n\ndef other():\n    return 1\n"


def bind(project, *refs, options=(), body="`verify_token` checks it."):
    project.write("src/auth.py", AUTH)
    project.write("src/util.py", "def helper():\n    return 'a helper of some length'\n")
    project.write("elsewhere.py", "x = 1\n")
    flags = [word for ref in refs for word in ("--code-ref", ref)]
    project.okf("create", "auth", "--desc", "Tokens.", "--body", body, *flags, *options)
    project.commit("bind")


def freshness(project):
    return project.json("show", "auth")["freshness"]


def clone(project, *options):
    target = project.root.parent / f"clone{len(options)}"
    project.git("clone", "-q", *options, project.root.as_uri(), str(target))
    return Project(target)


def test_an_edit_is_reported_uncommitted_committed_and_in_a_shallow_clone(project):
    bind(project, "src/auth.py")
    project.write("src/auth.py", AUTH + "more = 1\n")
    (hit,) = project.json("search", "tokens")
    assert (hit["freshness"], hit["drifted_files"]) == ("changed", ["src/auth.py"])
    project.commit()
    assert freshness(project) == freshness(clone(project, "--depth", "1")) == "changed"
    before = project.read("knowledge/auth.md")
    project.okf("confirm", "auth")
    assert (freshness(project), project.read("knowledge/auth.md")) == ("fresh", before)


@pytest.mark.parametrize("edits", [True, False])
@pytest.mark.parametrize("how", ["rebase", "squash"])
def test_rewritten_history_changes_no_verdict(project, how, edits):
    project.git("checkout", "-qb", "work")
    bind(project, "src/auth.py")
    project.write("src/auth.py" if edits else "elsewhere.py", AUTH + "more = 1\n")
    project.commit()
    project.git("checkout", "-q", "main")
    project.write("main.txt", "x")
    project.commit()
    if how == "rebase":
        project.git("rebase", "-q", "main", "work")
    else:
        project.git("merge", "--squash", "work")
        project.commit()
    expected = "changed" if edits else "fresh"
    assert freshness(project) == freshness(clone(project, "--depth", "1")) == expected


def test_no_flag_after_touch_clone_crlf_or_a_change_elsewhere(project):
    bind(project, "src/", "src/auth.py#verify_token")
    os.utime(project / "src/auth.py", (0, 0))
    project.write("src/util.py", project.read("src/util.py").replace("\n", "  \n"))
    project.write("elsewhere.py", "x = 2\n")
    windows = clone(project, "-c", "core.autocrlf=true")
    assert "\r\n" in windows.read("knowledge/auth.md")
    assert freshness(project) == freshness(clone(project)) == freshness(windows) == "fresh"


def test_a_quoted_name_breaks_only_when_no_source_file_has_it(project):
    bind(project, "src/auth.py")
    project.write("src/auth.py", AUTH.replace("verify_token", "verify_token_v2"))
    project.write("tests/test_auth.py", "verify_token")
    project.write("README.md", "verify_token")
    assert freshness(project) == "broken"
    (hit,) = project.json("search", "tokens", "--filter", "suspect=true")
    assert hit["suspect"] is True
    project.write("src/new.py", "def verify_token(): ...")
    assert freshness(project) == "changed"


def test_tags_links_and_moves_neither_clear_nor_raise_a_flag(project):
    bind(project, "src/auth.py")
    project.okf("create", "other")
    for expected in ("fresh", "changed"):
        project.okf("update", "auth", "--tags", expected)
        project.okf("relate", "auth", "other", "--desc", expected)
        project.okf("move", "other", "moved/other")
        project.okf("move", "moved/other", "other")
        assert freshness(project) == expected
        project.write("src/auth.py", AUTH + "more = 1\n")


def test_code_reverted_after_a_rewrite_is_not_fresh(project):
    bind(project, "src/auth.py")
    project.write("src/auth.py", AUTH + "more = 1\n")
    project.okf("update", "auth", "--desc", "Tokens now come with 1 extra.")
    assert freshness(project) == "fresh"
    project.write("src/auth.py", AUTH)
    assert freshness(project) == "changed"


def test_a_hand_edit_is_changed_until_confirmed(project):
    bind(project, "src/auth.py")
    project.write("knowledge/auth.md", project.read("knowledge/auth.md") + "Another claim.\n")
    assert freshness(project) == "changed"
    project.okf("confirm", "auth")
    assert freshness(project) == "fresh"


@pytest.mark.parametrize(
    ("symbol", "old", "new", "expected"),
    [
        ("verify_token", "return 1", "return 2", "fresh"),
        ("verify_token", "LIMIT = 5", "import os\nLIMIT = 6", "fresh"),
        ("verify_token", "return token", "return None", "changed"),
        ("verify_token", "def verify", "@cached\ndef verify", "changed"),
        ("verify_token", "return 1", "return (", "changed"),
        ("other", "def other", "def another", "broken"),
        ("LIMIT", "5", "6", "changed"),
    ],
)
def test_a_narrowed_ref_watches_one_definition(project, symbol, old, new, expected):
    bind(project, f"src/auth.py#{symbol}")
    project.write("src/auth.py", AUTH.replace(old, new))
    assert freshness(project) == expected


def test_a_narrowed_ref_in_another_language_watches_the_file(project):
    project.write("a.sh", "a() { :; }\n")
    bind(project, "a.sh#a")
    assert freshness(project) == "fresh"
    project.write("a.sh", "a() { :; }\nb() { :; }\n")
    assert freshness(project) == "changed"


@pytest.mark.parametrize("ref", ["src/auth.py", "src/auth.py#verify_token", "src/", "src/*.py"])
@pytest.mark.parametrize("committed", [True, False])
def test_moved_files_are_changed_and_fix_follows_them(project, ref, committed):
    bind(project, ref)
    (project / "src").rename(project / "lib")
    if committed:
        project.commit()
        assert freshness(clone(project, "--depth", "1")) == "changed"
    assert freshness(project) == "changed"
    assert "check --fix" in project.okf("confirm", "auth", status=1).err
    project.okf("check", "--fix")
    shown = project.json("show", "auth")
    assert (shown["code_refs"], shown["freshness"]) == ([ref.replace("src", "lib")], "fresh")


def test_following_a_move_keeps_the_flag_for_an_edit(project):
    bind(project, "src/auth.py")
    project.git("mv", "src/auth.py", "src/tokens.py")
    project.write("src/tokens.py", AUTH + "more = 1\n")
    project.okf("check", "--fix")
    assert project.json("show", "auth")["drifted_files"] == ["src/tokens.py"]


def test_a_deleted_file_is_broken_even_if_a_twin_exists(project):
    project.write("twin/util.py", "def helper():\n    return 'a helper of some length'\n")
    project.commit()
    bind(project, "src/util.py")
    (project / "src/util.py").unlink()
    assert freshness(project) == "broken"


def test_a_rules_folder_never_gives_changed_but_its_file_does(project):
    bind(project, "src/", "elsewhere.py", options=["--governance", "constraint"])
    project.write("src/auth.py", AUTH + "more = 1\n")
    project.write("src/new.py", "")
    assert freshness(project) == "fresh"
    project.write("elsewhere.py", "x = 2\n")
    assert freshness(project) == "changed"


def test_an_ignored_file_is_never_hashed_into_the_bundle(project):
    project.write(".gitignore", ".env\n")
    project.write(".env", "PIN=1234")
    bind(project, ".env", "src/auth.py")
    assert ".env" not in project.read("knowledge/.okf-memory/baselines/auth.jsonl")
    assert freshness(project) == freshness(clone(project)) == "fresh"


def test_a_link_out_of_the_repository_is_not_read(project, tmp_path):
    (tmp_path / "private").write_text("one")
    project.write("src/a", "")
    (project / "src/link").symlink_to(tmp_path / "private")
    bind(project, "src/")
    (tmp_path / "private").write_text("two")
    assert freshness(project) == "fresh"


@pytest.mark.parametrize(
    ("value", "expected"),
    [("2001-01-01", "expired"), ("soon", "expired"), ("2999-01-01T00:00:00Z", "unknown")],
)
def test_expiry(project, value, expected):
    project.write("knowledge/auth.md", f"---\ntype: Fact\nstale_after: {value}\n---\n")
    assert freshness(project) == expected


def test_git_history_stands_in_for_a_missing_baseline(project):
    project.write("src/auth.py", AUTH)
    text = "---\ntype: Fact\ncode_refs: [src/auth.py]\n---\n`verify_token` checks it.\n"
    project.write("knowledge/auth.md", text)
    assert freshness(project) == "unknown"
    project.commit()
    assert freshness(project) == "fresh"
    project.write("src/auth.py", AUTH + "more = 1\n")
    project.commit()
    project.okf("update", "auth", "--tags", "later")
    project.commit()
    assert freshness(project) == "changed"
    assert freshness(clone(project, "--depth", "1")) == "unknown"
    project.write("src/auth.py", "")
    assert freshness(project) == "broken"


def test_sync_gives_diffs_within_its_budget_and_uncovered_areas(project):
    bind(project, "src/auth.py#verify_token", "src/util.py")
    project.write("src/auth.py", AUTH.replace("return token", "return None").replace("1", "2"))
    project.write("src/util.py", "long = 1\n" * 5_000)
    project.write("jobs/worker.py", "")
    report = project.json("sync", "--budget", "1000")
    (item,) = report["concepts"]
    assert "+    return None" in item["diff"]
    assert "return 2" not in item["diff"]
    assert len(item["diff"]) <= 1_000
    assert report["uncovered"] == [{"area": "jobs", "count": 1, "files": ["jobs/worker.py"]}]
    assert "auth [changed, suspect]" in project.okf("sync").out


def test_a_definition_in_an_ignored_file_does_not_count_as_added(project):
    project.write(".gitignore", "local_settings.py\n")
    project.write("local_settings.py", "PIN = 1234\n")
    bind(project, "local_settings.py#PIN", "src/auth.py")
    assert freshness(project) == freshness(clone(project)) == "fresh"


def test_an_ignored_file_alone_is_unknown(project):
    project.write(".gitignore", ".env\n")
    project.write(".env", "PIN=1234")
    bind(project, ".env")
    assert freshness(project) == "unknown"


def test_making_a_word_a_link_or_a_hand_edit_does_not_clear_broken(project):
    bind(project, "src/auth.py")
    project.write("src/auth.py", "")
    project.okf("update", "auth", "--body", "`verify_token` [checks](https://localhost/x) it.")
    assert freshness(project) == "broken"
    project.write("knowledge/auth.md", project.read("knowledge/auth.md") + "More.\n")
    assert freshness(project) == "broken"


def test_following_a_folder_keeps_the_flag_for_a_file_lost_on_the_way(project):
    bind(project, "src/")
    (project / "src").rename(project / "lib")
    (project / "lib/util.py").unlink()
    project.okf("check", "--fix")
    assert project.json("show", "auth")["drifted_files"] == ["lib/util.py"]


def test_a_move_with_an_edit_is_changed_unstaged_and_in_a_shallow_clone(project):
    bind(project, "src/auth.py")
    (project / "src/auth.py").unlink()
    project.write("src/tokens.py", AUTH + "more = 1\n")
    assert freshness(project) == "changed"
    (project / "src/tokens.py").rename(project / "auth.py")
    project.commit()
    assert freshness(clone(project, "--depth", "1")) == "changed"


@pytest.mark.parametrize("ref", ["src/util.py", "src/util.py#helper"])
def test_an_unrelated_namesake_is_not_a_move(project, ref):
    bind(project, ref)
    (project / "src/util.py").unlink()
    project.write("charts/util.py", "def helper():\n    draw()\n    show()\n")
    assert freshness(project) == "broken"


def test_a_renamed_test_file_keeps_its_names(project):
    project.write("tests/test_a.py", AUTH)
    project.write("tests/other.py", "")
    project.okf("create", "auth", "--body", "`verify_token`", "--code-ref", "tests/test_a.py")
    project.commit()
    project.git("mv", "tests/test_a.py", "tests/test_b.py")
    assert freshness(project) == "changed"


def test_a_hold_follows_its_folder_but_never_widens(project):
    project.write("pkg/a.py", "a")
    project.write("pkg/b.py", "b")
    project.write("pkg/c.py", "c")
    bind(project, "src/", options=["--governance", "hold"])
    (project / "src").rename(project / "lib")
    assert freshness(project) == "changed"
    for name in ("auth.py", "util.py"):
        (project / "lib" / name).rename(project / "pkg" / name)
    project.okf("check", "--fix", status=1)
    assert project.json("show", "auth")["code_refs"] == ["src/"]
    (project / "pkg/auth.py").rename(project / "lib/auth.py")
    project.okf("check", "--fix")
    assert project.json("show", "auth")["code_refs"] == ["src/", "lib/"]


def test_a_sparse_checkout_is_unknown(project):
    bind(project, "src/auth.py")
    project.git("sparse-checkout", "set", "knowledge")
    assert freshness(project) == "unknown"


def test_files_in_a_submodule_are_watched_where_it_is_checked_out(project, tmp_path):
    library = Project(tmp_path / "library")
    library.git("init", "-q")
    library.write("inner/a.py", "a")
    library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    bind(project, "lib/inner/", "src/auth.py")
    assert freshness(clone(project)) == "unknown"
    project.write("lib/inner/a.py", "b")
    assert freshness(project) == "changed"


def test_renaming_the_bundle_keeps_a_flag_from_history(repo):
    repo.write("a.py", "1")
    repo.write(".okf/auth.md", "---\ntype: Fact\ncode_refs: [a.py]\n---\nText.\n")
    repo.commit()
    repo.write("a.py", "2")
    repo.commit()
    repo.git("mv", ".okf", "knowledge")
    repo.commit()
    assert freshness(repo) == "changed"


def test_sync_shows_no_secret(project):
    def key(filler):
        return "-----BEGIN " + f"PRIVATE KEY-----\n{filler * 8}\nDB_PASSWORD={filler}\n"

    project.write("key.pem", key("0ldK3y0ld"))
    bind(project, "key.pem")
    project.write("key.pem", key("n3wK3yn3w") + "x: API_KEY=n3wK3yn3w")
    out = project.okf("sync").out
    assert "key.pem" in out
    assert "K3y" not in out


def test_reverting_the_code_alone_does_not_take_a_confirm_back(project):
    bind(project, "src/auth.py")
    project.write("src/auth.py", AUTH + "more = 1\n")
    code = project.commit()
    project.okf("confirm", "auth")
    project.commit()
    project.git("revert", "--no-edit", code)
    assert freshness(project) == "changed"


@pytest.mark.parametrize("setting", [("color.ui", "always"), ("submodule.recurse", "true")])
def test_the_users_git_settings_hide_no_name(project, setting):
    bind(project, "src/auth.py")
    project.git("config", *setting)
    project.write("src/auth.py", AUTH.replace("verify_token", "check"))
    project.write("elsewhere.py", "def verify_token():\n    pass\n")
    assert freshness(project) == "changed"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signing needs ssh-keygen")
def test_history_stands_in_where_git_shows_signatures(repo, tmp_path):
    key = str(tmp_path / "key")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signing = {"gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true"}
    for setting in {**signing, "log.showSignature": "true"}.items():
        repo.git("config", *setting)
    repo.write("src/auth.py", AUTH)
    repo.write("knowledge/auth.md", "---\ntype: Fact\ncode_refs: [src/auth.py]\n---\n")
    repo.commit()
    assert freshness(repo) == "fresh"


@pytest.mark.parametrize("ref", ["src/auth.py", "src/auth.py#verify_token"])
def test_a_rewrite_that_keeps_a_lost_ref_stays_broken(project, ref):
    bind(project, ref)
    (project / "src/auth.py").unlink()
    assert "stays flagged" in project.okf("update", "auth", "--body", "Reworded.").out
    assert freshness(project) == "broken"
    project.okf("update", "auth", "--code-ref", "src/util.py")
    assert freshness(project) == "fresh"


@pytest.mark.parametrize(
    "ref", ["src/", "src/*.py", "src/new/", "build/out/", "nested/lib/", "link/", "a*b/", "gone/"]
)
def test_asking_about_one_folder_finds_what_the_whole_listing_does(project, ref):
    bind(project, "src/")
    for path in ["src/new/a.py", "src/a.log", "src2/a.py", "build/out/a", "nested/lib/a", "axb/a"]:
        project.write(path, "x")
    project.write(".gitignore", "build/\n*.log\n")
    project.git("init", "-q", "nested")
    (project / "src/util.py").unlink()
    (project / "link").symlink_to("src")
    singly, whole = (Memory(start=project.root).run(lambda m: m.project.code) for _ in range(2))
    assert "src/new/a.py" in whole.files
    assert singly.matching(parse_ref(ref)) == whole.matching(parse_ref(ref))
    assert ("." in singly._answers.listings) is (ref == "a*b/")


def test_a_name_that_was_searched_for_in_vain_is_found_when_it_comes_back(project):
    bind(project, "src/auth.py")
    project.write("src/auth.py", "LIMIT = 5\n")
    assert freshness(project) == "broken"
    project.write("src/util.py", AUTH)
    assert freshness(project) == "changed"
    project.commit()
    assert freshness(project) == "changed"
    project.write("src/util.py", "")
    assert freshness(project) == "broken"
