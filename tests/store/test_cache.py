import os
import random
import shutil
import sqlite3
import time
from contextlib import closing
from unittest import mock

import pytest

from okf_memory.disk import fingerprints
from okf_memory.format import parse
from okf_memory.requests.lookups import SearchRequest
from okf_memory.search import query as query_module
from okf_memory.search.query import search
from okf_memory.store import cache_update, ledger, sweep
from okf_memory.store.memory import Memory
from searching import add, found, scores

WORDS = ["walrus", "narwhal", "beluga", "dugong", "manatee", "porpoise"]


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def everything(memory):
    hits = memory.run(lambda _: search(memory, SearchRequest(" ".join(WORDS), limit=100)))
    return hits, [scores(memory, word) for word in WORDS]


def rebuilt(project):
    elsewhere = project.root.parent / "fresh-cache"
    shutil.rmtree(elsewhere, ignore_errors=True)
    with mock.patch.dict(os.environ, OKF_CACHE_DIR=str(elsewhere)):
        return everything(Memory(start=project.root))


@pytest.mark.parametrize("seed", range(3))
def test_an_updated_cache_equals_a_rebuilt_one(folder, seed):
    chance = random.Random(seed)
    folder.write("knowledge/index.md", "---\nokf_version: 0.2\n---\n")
    server = Memory(start=folder.root)
    for _ in range(25):
        name, other = (chance.choice(["a", "b", "c", "in/d", "in/e"]) for _ in range(2))
        path, step = folder / f"knowledge/{name}.md", chance.random()
        if step < 0.15:
            path.unlink(missing_ok=True)
        elif step < 0.3 and path.exists():
            (folder / "knowledge/in").mkdir(exist_ok=True)
            path.replace(folder / f"knowledge/{other}.md")
        elif step < 0.4:
            folder.write(path, "A walrus, but no type.")
        else:
            body = " ".join(chance.choices(WORDS, k=chance.randint(0, 6)))
            add(folder, name, f"{body} [see](/{other}.md)", title=chance.choice(WORDS))
        # Now one process sees the change first, now the other.
        readers = chance.sample([server, Memory(start=folder.root)], chance.randint(0, 2))
        for memory in readers:
            assert everything(memory) == rebuilt(folder)


def test_a_same_size_edit_within_one_clock_tick(folder, monkeypatch):
    # On a coarse clock the two versions have one fingerprint.
    monkeypatch.setattr(fingerprints, "_identifying_status", lambda status: status.st_size)
    monkeypatch.setattr("time.time_ns", lambda: path.stat().st_mtime_ns + 1)
    path = add(folder, "a", "walrus")
    server = Memory(start=folder.root)
    assert list(scores(server, "walrus")) == ["a"]
    add(folder, "a", "beluga")
    assert (found(folder, "walrus"), found(folder, "beluga")) == ([], ["a"])
    assert everything(server) == rebuilt(folder)


@pytest.mark.skipif(os.name == "nt", reason="there, ctime is when the file was created")
def test_a_same_size_edit_that_restores_the_time(folder, monkeypatch):
    monkeypatch.setattr(cache_update, "is_settled", lambda status: True)
    path = add(folder, "a", "walrus")
    before = path.stat()
    assert found(folder, "walrus") == ["a"]
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        add(folder, "a", "beluga")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (found(folder, "walrus"), found(folder, "beluga")) == ([], ["a"])


@pytest.mark.parametrize("name", ["in/b", "out/a"])
def test_a_rename_that_keeps_the_fingerprint(folder, monkeypatch, name):
    # Not every file system gives a renamed file a new ctime.
    monkeypatch.setattr(fingerprints, "_identifying_status", lambda status: status.st_ino)
    monkeypatch.setattr(cache_update, "is_settled", lambda status: True)
    monkeypatch.setattr(sweep, "is_settled", lambda status: False)
    path = add(folder, "in/a", "walrus")
    assert found(folder, "walrus") == ["in/a"]
    os.renames(path, folder / f"knowledge/{name}.md")
    assert found(folder, "walrus") == [name]


def test_after_git_checkout(project):
    add(project, "a", "walrus")
    add(project, "only-main", "dugong")
    project.commit()
    project.git("checkout", "-qb", "other")
    add(project, "a", "beluga")
    project.git("mv", "knowledge/only-main.md", "knowledge/only-other.md")
    project.commit()
    server = Memory(start=project.root)
    for branch, word in [("main", "walrus"), ("other", "beluga")] * 2:
        project.git("checkout", "-q", branch)
        assert everything(server) == rebuilt(project)
        assert sorted(found(project, f"{word} dugong")) == ["a", f"only-{branch}"]


def test_remembered_listings_hide_no_change(folder, monkeypatch):
    for module in (sweep, cache_update):
        monkeypatch.setattr(module, "is_settled", lambda status: True)
    server, knowledge = Memory(start=folder.root), folder / "knowledge"
    outside = folder.write("outside.md", "---\ntype: Fact\n---\nwalrus")
    for change, expected in [
        (lambda: add(folder, "in/x", "walrus"), ["in/x"]),
        (lambda: add(folder, "in/x", "beluga"), []),
        (lambda: add(folder, "in/deep/z", "walrus"), ["in/deep/z"]),
        (lambda: (knowledge / "link.md").symlink_to("in/y.md"), ["in/deep/z"]),
        (lambda: (knowledge / "in/deep/z.md").rename(knowledge / "in/y.md"), ["in/y", "link"]),
        (lambda: (knowledge / "in/y.md").unlink(), []),
        (lambda: (knowledge / "in/y.md").symlink_to(outside), []),
    ]:
        time.sleep(0.02)  # past the file system's clock tick
        change()
        assert sorted(scores(server, "walrus")) == sorted(found(folder, "walrus")) == expected


def test_a_server_sees_a_pending_entry_change(project, monkeypatch):
    monkeypatch.setattr(ledger, "is_settled", lambda status: True)
    project.commit()
    project.git("checkout", "-qb", "work")
    project.okf("create", "a", "--desc", "walrus")
    server, (entry,) = Memory(start=project.root), project.root.glob("knowledge/**/*.entry")

    def logged():
        return [entry.op for entry in server.run(lambda _: server.project.ledger.pending)]

    assert logged() == logged() == ["Creation"]
    entry.write_text(entry.read_text().replace("Creation", "Update"))
    assert logged() == ["Update"]
    entry.unlink()
    assert logged() == []


def test_only_a_changed_file_is_parsed_again(folder):
    paths = [add(folder, name, "walrus") for name in "abc"]
    found(folder, "walrus")
    add(folder, "b", "beluga")
    paths[2].touch()
    with mock.patch.object(parse, "parse_concept", wraps=parse.parse_concept) as parsing:
        assert found(folder, "walrus") == ["a", "c"]
    assert [call.args[0] for call in parsing.call_args_list] == ["b"]


def test_a_first_read_that_is_cut_off_keeps_its_work(folder, monkeypatch):
    monkeypatch.setattr(cache_update, "_FILES_AT_ONCE", 2)
    parse_concept = parse.parse_concept
    parsed = [parse_concept(name, add(folder, name, "walrus").read_bytes()) for name in "abcde"]
    with mock.patch.object(parse, "parse_concept", side_effect=[*parsed[:3], KeyboardInterrupt]):
        folder.okf("search", "walrus", status=130)
    with mock.patch.object(parse, "parse_concept", wraps=parse_concept) as parsing:
        assert sorted(found(folder, "walrus")) == list("abcde")
    assert [call.args[0] for call in parsing.call_args_list] == list("cde")


def test_a_rewrite_by_another_process_during_a_search_loses_no_hit(folder, monkeypatch):
    add(folder, "a", "walrus")
    ranker = query_module.Ranker

    def index_before_a_rewrite(*arguments):
        monkeypatch.setattr(query_module, "Ranker", ranker)
        indexed = ranker(*arguments)
        add(folder, "a", "walrus again")
        Memory(start=folder.root).run(Memory.bundles)
        return indexed

    monkeypatch.setattr(query_module, "Ranker", index_before_a_rewrite)
    assert found(folder, "walrus") == ["a"]


def run_sql(statement):
    def damage(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(statement)

    return damage


DAMAGES = {
    "deleted": lambda path: shutil.rmtree(path.parent),
    "emptied": lambda path: path.write_bytes(b""),
    "garbage": lambda path: path.write_bytes(b"not a database" * 500),
    "cut short": lambda path: os.truncate(path, 5_000),
    "zeroed": lambda path: path.write_bytes(path.read_bytes()[:4_096].ljust(80_000, b"\0")),
    "no table": run_sql("DROP TABLE postings"),
    "postings": run_sql("UPDATE postings SET packed = x'01'"),
    "records": run_sql("UPDATE concepts SET record = '{'"),
    "shape of records": run_sql("UPDATE concepts SET record = '[1]'"),
    "fingerprints": run_sql("UPDATE fingerprints SET digest = NULL, by_path = x'ff'"),
    "shape of fingerprints": run_sql("UPDATE fingerprints SET digest = NULL, by_path = '[1]'"),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_costs_no_result(folder, cache_folder, damage):
    add(folder, "a", "walrus")
    assert found(folder, "walrus") == ["a"]
    (path,) = cache_folder.glob("bundles/*.sqlite")
    DAMAGES[damage](path)
    result = folder.okf("search", "walrus", "--json")
    assert ([hit["concept_id"] for hit in result.json], result.err) == (["a"], "")


def test_the_next_process_rebuilds_a_damaged_cache(folder, cache_folder):
    add(folder, "a", "walrus")
    found(folder, "walrus")
    (path,) = cache_folder.glob("bundles/*.sqlite")
    DAMAGES["garbage"](path)
    found(folder, "walrus")
    assert "> walrus" in folder.spawn("search", "walrus").communicate()[0]
    assert path.read_bytes().startswith(b"SQLite")


def test_a_server_outlives_its_cache(folder, cache_folder):
    add(folder, "a", "walrus")
    server = Memory(start=folder.root)
    scores(server, "walrus")
    shutil.rmtree(cache_folder)
    add(folder, "b", "walrus")
    assert list(scores(server, "walrus")) == ["a", "b"]


def test_an_unwritable_cache_folder(folder, cache_folder):
    cache_folder.write_text("A file where the folder should be stops even root.")
    add(folder, "a", "walrus")
    before = folder.files()
    assert found(folder, "walrus") == ["a"]
    assert folder.files() == before


def test_first_searches_at_the_same_moment(folder):
    for number in range(40):
        add(folder, f"c{number}", WORDS[number % len(WORDS)])
    processes = [folder.spawn("search", "walrus", "--json") for _ in range(4)]
    outputs = {process.communicate()[0] for process in processes}
    assert outputs == {folder.okf("search", "walrus", "--json").out}


def test_validate_reads_again_what_changed_since_it_was_clean(project):
    add(project, "a", "walrus")
    project.okf("validate")
    add(project, "a", "<<<<<<< ours\nwalrus\n=======\nbeluga\n>>>>>>> theirs")
    for _ in range(2):
        assert "merge conflict" in project.okf("validate", status=1).out


def test_odd_files_neither_stop_a_search_nor_leak_into_it(folder):
    add(folder, "a", "walrus")
    add(folder, "escapes", "walrus \0", title="\ud800", code_refs=["\ud800"], type="\ud800")
    add(folder, "linking", resource="a.md#\ud800", superseded_by="a.md?\ud800")
    add(folder, ".hidden/b", "walrus")
    outside = folder.write("outside.md", "---\ntype: Fact\n---\nwalrus")
    (folder / "knowledge/link.md").symlink_to(outside)
    (folder / "knowledge/loop.md").symlink_to("loop.md")
    (folder / "knowledge/folder.md").mkdir()
    os.mkfifo(folder / "knowledge/pipe.md")
    assert sorted(found(folder, "walrus")) == ["a", "escapes"]
