import hashlib
import json
import os
import shutil
import subprocess
import sys
from unittest import mock

import pytest

from okf_memory.codebase import narrowing
from okf_memory.format.concept import IMPORT_KEY, Concept
from okf_memory.format.json_rows import read_rows
from okf_memory.freshness.concept_words import concept_words, is_small_rewording
from okf_memory.freshness.imported_sections import says_something_else, section_digest
from okf_memory.freshness.word_traces import (
    bearing_of,
    passages_of,
    read_trace,
    trace_of,
    write_trace,
)
from support import ROOT, Project

LIMITS = """import os

MAX_RETRIES = 3
PAGE_SIZE = 50


def may_retry(attempt):
    # Counted from zero.
    if attempt < MAX_RETRIES:
        return True
    return False


def banner(name):
    return "Hello, " + name
"""
CLIENT = """import { b, a } from './x'
export const defaults = { timeout: 30, colour: 'red', mode: 'strict' }
export function isAllowed(user: User) {
  const pattern = /['"]/ // a quote
  return user.active && user.age >= 18
}
export function greet() { return 1.50 }
"""
CLIENT_FORMATTED = """import {
  a,
  b,
} from "./x";

/** The defaults. */
export const defaults = {
  "timeout": 30,
  "colour": "red",
  "mode": "strict",
};
export function isAllowed(
  user: User,
) {
  const pattern =
    /['"]/;
  return (
    user.active &&
    user.age >= 18
  );
}
export function greet() {
  return 1.5;
}
"""
FILES = {
    "a.py": LIMITS,
    "a.ts": CLIENT,
    "a.yml": "cache:\n  ttl: 60  # seconds\n  backend: redis\nworkers: 4\n",
    "a.json": '{"scripts": {"test": "vitest", "lint": "eslint"}, "version": "1.0.0"}',
    "a.sql": "-- People\nCREATE TABLE users (\n email TEXT NOT NULL\n);\nCREATE TABLE t (n INT);\n",
    "a.sh": "set -e\nrsync --delete build/ host:site  # copy\necho done\n",
    "a.md": "# Releases\n\n* We release on Tuesday.\n* The _logo_ is blue.\n",
}
RETRIES = "A request is retried up to `MAX_RETRIES` times."


def bearing(path, description, old, new, **options):
    words = concept_words(Concept("a", "", {"description": description}, [], "", ""), "")
    before, after = (passages_of(path, text.encode(), words) for text in (old, new))
    options = {"is_named": True, "is_definition": False, **options}
    stored = write_trace(trace_of(before, words, **options))
    return bearing_of(path, words, [read_trace(stored)], after)


@pytest.mark.parametrize(
    ("path", "description", "old", "new", "named"),
    [
        ("a.py", RETRIES, "= 3", "= 5", "MAX_RETRIES"),
        ("a.py", RETRIES, "<", "<=", "MAX_RETRIES"),
        ("a.py", RETRIES, "= 50", "= 60", None),
        ("a.py", RETRIES, "Hello", "Hi", None),
        ("a.py", RETRIES, "# Counted from zero.", '"""MAX_RETRIES is 9."""', None),
        ("a.py", RETRIES, "(attempt)", "(attempt: int | None) -> bool", None),
        ("a.py", RETRIES, "import os", "import os\nimport sys", None),
        ("a.py", "We give up after three retries.", "= 3", "= 5", "three"),
        ("a.py", "`may_retry` gives up in the end.", "return False", "return True", "may_retry"),
        ("a.py", "`may_retry` gives up in the end.", "if att", "if not att", "may_retry"),
        ("a.py", "重试次数由MAX_RETRIES决定。", "= 3", "= 5", "MAX_RETRIES"),
        ("a.py", "重试次数由MAX_RETRIES决定。", "= 50", "= 60", None),
        ("a.py", "Запрос повторяется трижды.", "= 3", "= 5", "a.py"),
        ("a.py", "Запрос повторяется трижды.", "zero", "nought", None),
        ("a.ts", "The timeout is half a minute.", "30", "60", "timeout"),
        ("a.ts", "The timeout is half a minute.", "red", "blue", None),
        ("a.ts", "`mode` is never lax.", "strict", "lax", "mode"),
        ("a.ts", "`isAllowed` needs both.", "&&", "||", "isAllowed"),
        ("a.ts", "`isAllowed` needs both.", "1.50", "2", None),
        ("a.ts", "Запрос.", CLIENT, CLIENT_FORMATTED, None),
        ("a.ts", "`isAllowed` has a timeout.", CLIENT, CLIENT_FORMATTED + "more()\n", None),
        ("a.yml", "The cache `backend` is shared.", "redis", "memory", "backend"),
        ("a.yml", "The cache `backend` is shared.", "4", "8", None),
        ("a.yml", "Entries last 60 seconds.", "seconds", "s", None),
        ("a.json", "Tests run with vitest.", "vitest", "jest", "vitest"),
        ("a.json", "Tests run with vitest.", "1.0.0", "1.1.0", None),
        ("a.sql", "A user's `email` is required.", " NOT NULL", "", "email"),
        ("a.sql", "A user's `email` is required.", "People", "email", None),
        ("a.sql", "A user's `email` is required.", "n INT", "n BIGINT", None),
        ("a.sh", "Deploying deletes old files.", " --delete", "", "deletes"),
        ("a.sh", "Deploying deletes old files.", "done", "finished", None),
        ("a.md", "Releases go out on Tuesday.", "Tuesday", "Friday", "Tuesday"),
        ("a.md", "Releases go out on Tuesday.", "blue", "green", None),
        ("a.md", "The logo.", "* The _logo_ is", "- The *logo*\n  is", None),
    ],
)
def test_a_change_bears_on_a_concept_or_not(path, description, old, new, named):
    assert old in FILES[path]
    found = bearing(path, description, FILES[path], FILES[path].replace(old, new))
    assert named in found if named else not found


def test_line_ends_and_decomposed_accents_are_no_change():
    old = "# Names\nname: café\n"
    assert not bearing("a.yml", "Запрос.", old, "---\r# Names\rname: cafe\u0301\r")


def test_a_formatters_run_is_no_change(tmp_path):
    sources = sorted((ROOT / "scripts/okf_memory/format").glob("*.py"))[:12]
    for source in sources:
        shutil.copy(source, tmp_path)
    style = ["--line-length=50", "--config=format.quote-style='single'"]
    command = [sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache", *style, tmp_path]
    subprocess.run(command, check=True, capture_output=True)
    pairs = [
        (file.read_text("utf-8"), (tmp_path / file.name).read_text("utf-8")) for file in sources
    ]
    assert sum(old != new for old, new in pairs) > 5
    assert not any(bearing("a.py", "Запрос.", old, new) for old, new in pairs)


SEND = """def send(message, queue):
    packed = encode(message)
    for _ in range(3):
        try:
            post(packed)
        except Exception:
            log.warning("It did not work")
    finish()
"""
PADDING = "    prepare(a, b, c, d)\n" * 12


@pytest.mark.parametrize(
    ("old", "new", "in_tiny", "in_short"),
    [
        ("3", "1", True, True),
        ('work")', 'work")\n            raise', True, True),
        ("post(packed)", "return post(packed)", True, True),
        ("Exception", "OSError", True, False),
        ("    finish()", "        finish()", True, False),
        ("packed", "payload", False, False),
        ("It did not work", "Failed 2 times", False, False),
        ("packed =", "packed: bytes =", False, False),
    ],
)
def test_a_change_inside_a_definition_needs_no_word_of_the_concept(old, new, in_tiny, in_short):
    for code, expected in [
        (SEND, in_tiny),
        (SEND.replace("    for", PADDING + "    for"), in_short),
    ]:
        change = (code, code.replace(old, new))
        by_ref = bearing("a.py", "The queue is persistent.", *change, is_definition=True)
        by_quote = bearing("a.py", "`send` is persistent.", *change)
        assert (bool(by_ref), bool(by_quote)) == (expected, expected)


@pytest.mark.parametrize(
    ("said", "coded"),
    [
        ("100,000", "100000"),
        ("10000", "10_000"),
        ("thirty", "30"),
        ("one", "1"),
        ("4 MB", "4194304"),
        ("10k", "10000"),
        ("two minutes", "120"),
        ("30s", "30_000"),
    ],
)
def test_numbers_are_read_as_people_write_them(said, coded):
    old = f"X = {coded}\nY = 7\ndef queue(): pass\n"
    description = f"The queue stops at {said}."
    reasons = f"a.py lost `{said}`", f"a.py lost {int(coded)} (`{said}`)"
    assert bearing("a.py", description, old, old.replace(coded, "9")) in reasons
    assert not bearing("a.py", description, old, old.replace("7", "9"))


def test_other_claims_and_mentions_do_not_hide_a_change():
    description = "A request has a retry limit. The banner says hello to a name, in a page size."
    old = LIMITS + "retry(attempt)\n" * 3 + "retry_limit = 4\n"
    assert "limit" in bearing("a.py", description, old, old.replace("= 4", "= 8"))


def test_a_word_of_the_description_that_comes_into_the_code_counts():
    new = LIMITS + "wait = jitter()\n"
    assert bearing("a.py", "A retry has no jitter.", LIMITS, new) == "a.py gained `jitter`"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "if a: b()\nc()\n", "if a:\n  b()\nc()\n"),
        ("a.py", "if a:\n b()\nc, d = e\n", "if a:\n b()\n(\n c,\n d,\n) = e\n"),
        ("a.py", 'if a == "b.c":\n d("e: " "f.")\n', 'if (a == "b.c"):\n d("e: f.")\n'),
        ("a.ts", "type A = B | C", "type A =\n  | B\n  | C;"),
        ("a.ts", """a(/"/g, '$1', {"$b": 1})""", 'a(/"/g, "$1", { $b: 1 })'),
        ("a.tsx", "<p>http://a <b>c</b></p>", "<p>\n http://a\n <b>c</b>\n</p>"),
    ],
)
def test_what_formatters_respell_is_no_change(path, old, new):
    assert not bearing(path, "Запрос.", old, new)


def bind(project, ref="src/a.py", description=RETRIES, *options):
    project.write("src/a.py", LIMITS)
    project.write("src/b.py", "times = 1\n")
    project.okf("create", "retries", "--desc", description, "--code-ref", ref, *options)
    project.commit()


def edit(project, old, new, path="src/a.py"):
    assert old in project.read(path)
    project.write(path, project.read(path).replace(old, new))


def verdict(project, concept_id="retries"):
    shown = project.json("show", concept_id)
    return shown["freshness"], shown["suspect"]


def reason(project):
    return project.json("show", "retries")["drift"]


def drop_traces(project):
    """Leave the baseline as the first release wrote it."""
    path = "knowledge/.okf-memory/baselines/retries.jsonl"
    rows = list(read_rows(project.read(path), 4))
    rows = [row for row in rows if row[1] in ("commit", "file", "name")]
    project.write(path, "".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("baseline", ["traced", "format 1", "none"])
@pytest.mark.parametrize("ref", ["src/a.py", "src/"])
def test_the_reason_names_the_change_and_its_commit(project, baseline, ref):
    bind(project, ref)
    if baseline == "format 1":
        drop_traces(project)
    if baseline == "none":
        (project / "knowledge/.okf-memory/baselines/retries.jsonl").unlink()
    edit(project, "= 50", "= 60")
    edit(project, "1", "2", "src/b.py")
    project.commit()
    assert verdict(project) == ("changed", False)
    edit(project, "= 3", "= 5")
    assert reason(project).startswith("src/a.py changed at `MAX_RETRIES` (uncommitted)")
    culprit = project.commit()
    assert f"({culprit[:7]})" in reason(project)
    edit(project, "Hello", "Hi")
    project.commit()
    assert f"({culprit[:7]})" in reason(project)
    assert "changed, suspect" in project.okf("search", "retried").out
    assert "[suspect" in project.okf("check").out


def test_a_shallow_clone_of_a_squash_needs_no_old_code(project):
    project.git("checkout", "-qb", "work")
    bind(project)
    project.okf("create", "pages", "--desc", "`PAGE_SIZE` is fixed.", "--code-ref", "src/a.py")
    edit(project, "= 3", "= 5")
    project.commit()
    project.git("checkout", "-q", "main")
    project.git("merge", "--squash", "work")
    project.commit()
    clone = Project(project.root.parent / "clone")
    project.git("clone", "-q", "--depth", "1", project.root.as_uri(), str(clone.root))
    assert verdict(clone, "pages") == ("changed", False)
    assert reason(clone) == "src/a.py changed at `MAX_RETRIES`"


def test_a_verdict_is_remembered(project):
    bind(project)
    edit(project, "= 3", "= 5")
    assert verdict(project) == ("changed", True)
    with mock.patch.object(subprocess, "Popen", side_effect=AssertionError):
        assert project.json("search", "retried")[0]["suspect"]


def test_an_undone_edit_leaves_nothing_to_confirm(project):
    bind(project)
    edit(project, "= 3", "= 5")
    assert verdict(project) == ("changed", True)
    project.write("src/a.py", LIMITS)
    assert verdict(project) == ("fresh", False)
    edit(project, "= 3", "= 5")
    project.okf("confirm", "retries")
    project.write("src/a.py", LIMITS)
    assert verdict(project) == ("changed", False)


def test_a_baseline_has_no_text_of_the_code(project):
    bind(project, "src/a.py", "The banner greets a name.")
    stored = project.read("knowledge/.okf-memory/baselines/retries.jsonl")
    assert '"words"' in stored
    assert "Hello" not in stored
    assert len(stored) < 500


@pytest.mark.parametrize(
    ("span", "old", "new", "expected"),
    [
        ("src/b.py", None, None, ("changed", True)),
        ("b.py", None, None, ("changed", True)),
        ("src/b.py#times", None, None, ("changed", True)),
        ("src/b.py:12", None, None, ("changed", True)),
        ("src/b.py#L1-L2", None, None, ("changed", True)),
        ("it` from src/b.py. Not `that", None, None, ("changed", True)),
        ("it` from b.py, not `that", None, None, ("changed", True)),
        ("it` from https://example.com/src/b.py or `that", None, None, ("fresh", False)),
        ("src/a.py#banner", "banner", "title", ("changed", True)),
        ("src/b.py", "= 3", "= 5", ("fresh", False)),
        ("banner", "banner", "title", ("changed", True)),
        ("banner", "def banner", "\ndef  banner", ("fresh", False)),
        ("zero", "zero", "nought", ("changed", False)),
    ],
)
def test_a_rule_on_a_folder_watches_what_it_quotes(project, span, old, new, expected):
    bind(project, "src/", f"Use `{span}` here.", "--governance", "constraint")
    if old:
        edit(project, old, new)
    else:
        (project / "src/b.py").unlink()
    assert verdict(project) == expected
    project.okf("confirm", "retries")
    assert verdict(project) == ("fresh", False)


def test_a_quoted_name_may_move_within_the_rules_folder(project):
    bind(project, "src/", "Use `banner` here.", "--governance", "constraint")
    project.write("src/a.py", "")
    assert verdict(project) == ("changed", True)
    project.write("src/b.py", LIMITS)
    assert verdict(project) == ("fresh", False)


SECTION = "Always use npm. Never commit the lock file.\n\nThe mirror answers within 5 seconds."


@pytest.mark.parametrize(
    ("old", "new", "is_flagged"),
    [
        ("Always", "Never", True),
        ("npm", "pnpm", True),
        ("Never commit", "Commit", True),
        ("5", "9", True),
        ("within", "after", True),
        ("use npm. Never commit", "commit npm. Never use", True),
        ("the lock file", "the lock", True),
        ("mirror answers", "memory answers", True),
        ("Installing\n\nAlways", "Installation\n\nNever", True),
        ("Installing", "Installation", False),
        (SECTION, "Commit the lock file.", True),
        (SECTION, "Use yarn.", True),
        ("seconds.", "seconds. Audit each package.", True),
        ("use npm. ", "use\n**npm**.\n", False),
        ("Run pytest", "Run tox", False),
        (" Never commit the lock file.", "", False),
        (SECTION, "Use npm.", False),
        (SECTION, "Search memory for the rules.", False),
        (f"## Installing\n\n{SECTION}", "", False),
    ],
)
def test_an_imported_concept_follows_its_section(project, old, new, is_flagged):
    project.write("CLAUDE.md", f"# Shop\n\n## Installing\n\n{SECTION}\n\n## Tests\n\nRun pytest.\n")
    project.okf("import", "CLAUDE.md")
    project.okf("check", "--fix")
    edit(project, old, new, "CLAUDE.md")
    expected = ("changed", True) if is_flagged else ("unknown", False)
    assert verdict(project, "instructions/installing") == expected
    if is_flagged:
        project.okf("confirm", "instructions/installing")
        assert verdict(project, "instructions/installing") == ("unknown", False)


@pytest.mark.parametrize(
    ("new", "is_small"),
    [
        ("A request is retried 3 times, by `retry_loop`!", True),
        ("Requests are retried three times by retry_loop.", True),
        ("A reqeust is repeated 3 times by `retry_loop`.", True),
        ("A request is retried 5 times by `retry_loop`.", False),
        ("A request is not retried 3 times by `retry_loop`.", False),
        ("A request is retried 3 times by `retry_all`.", False),
        ("The queue drops a failed job after 3 runs of `retry_loop`.", False),
    ],
)
def test_small_rewordings(new, is_small):
    assert is_small_rewording("A request is retried 3 times by `retry_loop`.", new) == is_small


@pytest.mark.parametrize("how", ["okf", "by hand", "by hand, with no baseline"])
def test_fixing_a_typo_clears_no_flag(project, how):
    bind(project, "src/a.py", "A reqest is retried 3 times.")
    edit(project, "= 3", "= 5")
    project.commit()
    if how == "okf":
        reply = project.okf("update", "retries", "--desc", "A request is retried 3 times.")
        assert "still flagged: src/a.py lost `3`" in reply.out + reply.err
    else:
        edit(project, "reqest", "request", "knowledge/retries.md")
    if "no baseline" in how:
        (project / "knowledge/.okf-memory/baselines/retries.jsonl").unlink()
    project.commit()
    assert verdict(project) == ("changed", True)
    project.okf("update", "retries", "--desc", "A request is retried 5 times.")
    assert verdict(project) == ("fresh", False)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use pnpm, not yarn.", "Use yarn, not pnpm."),
        ("Sessions are stored in Redis.", "Sessions are stored in memory."),
        ("Run `npm ci --legacy-peer-deps`.", "Run `npm ci`."),
        ("Never mock the database, except in unit tests.", "Never mock the database."),
        ("We need Python 3.1.", "We need Python 3.10."),
        ("Keep node >= 18.", "Keep node <= 18."),
    ],
)
def test_an_imported_sentence_is_compared_word_for_word(old, new):
    mark = {IMPORT_KEY: {"source": "AGENTS.md", "section": "Rules"}}
    concept = Concept("a", "", mark, [], "", "")
    digest = section_digest(concept, old, f"## Rules\n\n{old}".encode())
    assert says_something_else(concept, old, digest, f"## Rules\n\n{new}".encode())


@pytest.mark.parametrize(
    ("old", "new"), [("HTPP", "HTTP"), ("Postgress", "PostgreSQL"), ("`may_rety`", "`may_retry`")]
)
def test_a_typo_in_a_name_clears_no_flag(project, old, new):
    bind(project, "src/a.py", f"`MAX_RETRIES` is 3 for {old}.")
    edit(project, "= 3", "= 5")
    project.okf("update", "retries", "--desc", f"`MAX_RETRIES` is 3 for {new}.")
    assert verdict(project) == ("changed", True)


def test_a_typo_fix_raises_no_doubt(project):
    bind(project, "src/a.py", "The bannre is a greeting by name.")
    edit(project, "= 50", "= 60")
    project.okf("update", "retries", "--desc", "The banner is a greeting by name.")
    assert verdict(project) == ("changed", False)


def test_one_word_that_follows_the_code_clears_the_flag(project):
    bind(project, "src/a.py", "`banner` opens with hello.")
    edit(project, "Hello", "Welcome")
    project.okf("update", "retries", "--desc", "`banner` starts with hello.")
    assert verdict(project) == ("changed", True)
    project.okf("update", "retries", "--desc", "`banner` starts with welcome.")
    assert verdict(project) == ("fresh", False)


def test_adding_a_ref_clears_no_flag_of_the_others(project):
    bind(project)
    edit(project, "= 3", "= 5")
    project.okf("update", "retries", "--code-ref", "src/a.py", "--code-ref", "src/b.py")
    assert reason(project) == "src/a.py changed at `MAX_RETRIES` (uncommitted)"
    project.okf("update", "retries", "--code-ref", "src/b.py")
    assert verdict(project) == ("fresh", False)


def test_the_commit_is_found_when_code_and_concept_were_committed_together(project):
    project.write("src/a.py", "MAX_RETRIES = 1\n")
    project.commit()
    bind(project)
    edit(project, "= 3", "= 5")
    assert f"({project.commit()[:7]})" in reason(project)


def test_a_rewrite_that_still_quotes_a_gone_name_stays_broken(project):
    bind(project)
    edit(project, "MAX_RETRIES", "MAX_RETRIES_2")
    project.okf("update", "retries", "--desc", "The queue drops a job after `MAX_RETRIES` runs.")
    assert verdict(project) == ("broken", True)
    project.okf("update", "retries", "--desc", "The queue drops a job after `MAX_RETRIES_2` runs.")
    assert verdict(project) == ("fresh", False)


def test_an_lfs_pointer_raises_no_flag(project):
    content = b"\0weights"
    oid = hashlib.sha256(content).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 8\n"
    project.write("model.bin", pointer)
    bind(project, "model.bin")
    project.write("model.bin", content)
    assert verdict(project) == ("fresh", False)
    project.write("model.bin", b"\0other weights")
    assert verdict(project) == ("changed", True)
    project.okf("confirm", "retries")
    project.write("model.bin", pointer)
    assert verdict(project) == ("unknown", False)


@pytest.mark.parametrize("parser_at", ["write", "read", "neither"])
def test_a_narrowed_ref_falls_back_on_its_files_words(project, parser_at):
    def without_parser(moment):
        parse = narrowing.parse if parser_at == moment else lambda path, data: None
        return mock.patch.object(narrowing, "parse", parse)

    project.write("a.ts", CLIENT)
    with without_parser("write"):
        project.okf("create", "retries", "--desc", "Adults only.", "--code-ref", "a.ts#isAllowed")
    shutil.rmtree(os.environ["OKF_CACHE_DIR"])
    with without_parser("read"):
        edit(project, "red", "blue", "a.ts")
        assert verdict(project) == ("changed", False)
        edit(project, ">= 18", ">= 16", "a.ts")
        assert reason(project).startswith("a.ts#isAllowed changed at `isAllowed`")


def reason_after(project, ref, description, files, edit):
    """Bind a concept to `files`, then write or remove (None) those in `edit`."""
    for path, text in files.items():
        project.write(path, text)
    project.okf("create", "fact", "--desc", description, "--code-ref", ref)
    project.commit("fact")
    for path, text in edit.items():
        if text is None:
            (project / path).unlink()
        else:
            project.write(path, text)
    shown = project.json("show", "fact")
    return shown["suspect"], shown.get("drift", "").removesuffix(" (uncommitted)")


@pytest.mark.parametrize(
    ("description", "items", "expected"),
    [
        ("The gosec linter is on.", "dupl, vet, gosec, lll, unused", (False, "changed")),
        ("The gosec linter is on.", "vet, lll, unused", (True, "lost `gosec`")),
        ("Four linters, with gosec.", "dupl, vet, gosec, lll, unused", (True, "changed")),
        ("We use vet, gosec and lll.", "dupl, vet, gosec, lll, unused", (True, "changed")),
    ],
)
def test_a_concept_on_one_item_outlasts_the_others(project, description, items, expected):
    old, new = ({"a.yml": f"linters: [{each}]"} for each in ("vet, gosec, lll, unused", items))
    is_suspect, reason = reason_after(project, "a.yml#linters", description, old, new)
    assert (is_suspect, reason.removeprefix("a.yml#linters ")) == expected
    assert '+linters[]: "lll"' not in project.okf("sync").out


@pytest.mark.parametrize(
    ("removed", "expected"),
    [
        ("doc/yaml.go", (True, "doc/yaml.go was removed, and no file left is named for `YAML`")),
        ("doc/man_util.go", (False, "doc/man_util.go was removed")),
    ],
)
def test_a_removed_file_counts_if_it_alone_had_a_word_in_its_path(project, removed, expected):
    files = {f"doc/{name}.go": f"var x = {len(name)}" for name in ("yaml", "man", "man_util")}
    description = "We generate man pages and YAML."
    assert reason_after(project, "doc/", description, files, {removed: None}) == expected


def test_a_reason_gives_a_number_as_the_code_had_it():
    said = bearing("a.yml", "It waits five minutes.", "timeout: 5m", "timeout: 10m")
    assert said == "a.yml lost 5 (`five`)"


@pytest.mark.parametrize(
    ("path", "code", "respelt"),
    [
        ("a.php", "<?php function wait() { return 1000; }", "1_000"),
        ("a.go", "package a\nfunc wait() int { return 1000 }", "1_000"),
        ("a.py", "def wait():\n    return 1000", "1_000"),
        ("a.cc", "int wait() { return 1000; }", "1'000"),
    ],
)
def test_digit_separators_change_no_definition(project, path, code, respelt):
    edit = {path: code.replace("1000", respelt)}
    assert reason_after(project, f"{path}#wait", "A second.", {path: code}, edit) == (False, "")


@pytest.mark.parametrize("quoted", ["`.git`", "`.git/`", "./.git/"])
def test_quoting_dot_git_in_a_linked_worktree_flags_nothing_elsewhere(project, quoted):
    project.write("lock.py", "x = 1\n")
    project.commit()
    project.git("worktree", "add", "-q", "-b", "topic", "../linked")
    linked = Project(project.root.parent / "linked")
    linked.okf("create", "lock", "--desc", f"It is outside {quoted} now.", "--code-ref", "lock.py")
    linked.commit()
    project.git("merge", "-q", "topic")
    assert project.json("show", "lock")["freshness"] == "fresh"
