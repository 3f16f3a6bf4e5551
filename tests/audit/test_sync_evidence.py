"""`okf sync` leads with suspect concepts, and shows the hunks that bear on each."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from okf_memory import dependencies
from okf_memory.freshness import hunks
from okf_memory.freshness.hunks import hunks_between, lines_of

FACT = "A request is tried 3 times: `MAX_RETRIES`."


def code(filler, retries, count=400, joint="\n"):
    lines = [f"const width{number} = pad({number}, {filler});" for number in range(count)]
    lines.insert(count * 3 // 4, f"const MAX_RETRIES = {retries};")
    return joint.join(lines) + "\n"


def bind(project, path, text, *options, ref=None, fact=FACT):
    project.write(path, text)
    project.commit()
    project.okf("create", "retries", "--desc", fact, "--code-ref", ref or path, *options)
    project.commit()


def diff_of(project, *options):
    (item,) = project.json("sync", *options)["concepts"]
    return item["diff"]


@pytest.mark.parametrize("has_numpy", [True, False])
@pytest.mark.parametrize("joint", ["\n", "", "\n\n\n\n\n\n"], ids=["huge", "minified", "many"])
def test_the_line_that_matters_is_never_cut(project, monkeypatch, joint, has_numpy):
    bind(project, "a.js", code("'a'", 3, joint=joint))
    project.write("a.js", code("'b'", 5, joint=joint))
    if not has_numpy:
        monkeypatch.setattr(dependencies, "provide_optional", lambda group, **_: False)
    for budget in (12_000, 160):
        diff = diff_of(project, "--budget", str(budget))
        assert "MAX_RETRIES = 3" in diff
        assert "MAX_RETRIES = 5" in diff
        assert "changed lines left out" in diff or not joint
        assert len(diff) <= min(budget, 1_500)


def test_a_hunk_is_found_by_the_function_that_it_is_in(project):
    def source(value):
        steps = "    step()\n" * 6
        return "".join(f"def {name}():\n{steps}    return {value}\n" for name in ("a", "max_wait"))

    bind(project, "a.py", source(30), fact="`max_wait` is half a minute.")
    project.write("a.py", source(60))
    diff = diff_of(project)
    assert "@@ -14 +14 @@ def max_wait():" in diff
    assert diff.count("return 60") == 1


@pytest.mark.parametrize(("path", "is_shown"), [("a.py", True), ("a.yml", True), ("a.js", False)])
def test_indentation_is_layout_only_where_it_means_nothing(project, path, is_shown):
    start = "def save(db, rows):\n    for row in rows:\n        db.add(row)\n"
    gap = "pass\n" * 8
    fact = "`save` calls `db.commit` once after all rows; `load_rows` reads."
    bind(project, path, f"{start}    db.commit()\n{gap}load_rows = db.rows\n", fact=fact)
    project.write(path, f"{start}        db.commit()\n{gap}")
    assert ("+        db.commit()" in diff_of(project)) == is_shown


def test_a_definition_that_moved_is_shown_alone(project):
    function = "def retry(send):\n    for attempt in range(3):\n        send(attempt)\n    stop()\n"
    bind(project, "a.py", f"OTHER = 1\n{function}", ref="a.py#retry", fact="`retry` tries 3 times.")
    project.write("a.py", "OTHER = 2\n")
    project.write("b.py", f"MORE = 1\n\n{function.replace('3', '5')}")
    diff = diff_of(project)
    assert "+++ b.py#retry\n@@ -2 +3 @@" in diff
    assert "+    for attempt in range(5):" in diff
    assert "OTHER" not in diff
    assert "MORE" not in diff


def test_a_rule_on_a_folder_shows_where_its_quote_went(project):
    options = ("--governance", "constraint")
    bind(project, "src/a.js", "log.audit(x);\n", *options, ref="src/", fact="Call `log.audit`.")
    project.write("src/a.js", "trail(x);\n")
    assert "-log.audit(x);\n+trail(x);" in diff_of(project)


def test_a_folder_that_is_gone_needs_no_diff(project):
    bind(project, "src/a.js", "send(request);\n", ref="src/")
    project.git("rm", "-rq", "src")
    assert diff_of(project) == ""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("c.yaml", "db:\n  password: {}\n"),
        ("c.json", '{{"db": {{"password": "{}"}}}}'),
        ("c.toml", '[db]\npassword = "{}"\n'),
    ],
)
@pytest.mark.parametrize("key", ["db", "db.password"])
def test_a_ref_to_a_key_shows_no_secret(project, path, text, key):
    bind(project, path, text.format("swordfish"), ref=f"{path}#{key}", fact="It is rotated.")
    project.write(path, text.format("marlinfish"))
    out = project.okf("sync").out
    assert "suspect]" in out
    assert "fish" not in out


def test_suspect_concepts_lead_and_the_others_take_a_line(project):
    bind(project, "a.js", code("'a'", 3, count=40))
    project.okf("create", "layout", "--desc", "`width2` is padded.", "--code-ref", "a.js")
    project.write("a.js", code("'a'", 5, count=40))
    report = project.json("sync")
    assert (report["total"], report["total_suspect"]) == (2, 1)
    assert [bool(item["diff"]) for item in report["concepts"]] == [True, False]
    out = project.okf("sync").out
    assert out.startswith("1 concept(s) to update")
    assert out.endswith("bear on them.\n  layout [changed]: a.js changed\n")


TEXTS = st.lists(st.sampled_from("abcdefghijklmnopqrstuvwxyz"), max_size=30)


@pytest.mark.parametrize("most_pairs", [4, 10_000])
@given(old=TEXTS, new=TEXTS)
def test_the_hunks_account_for_every_difference(most_pairs, old, new):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hunks, "_MOST_PAIRS", most_pairs)
        found = hunks_between(lines_of("\n".join(old)), lines_of("\n".join(new)))

    def kept(lines, sign):
        gone = {row.line.number for hunk in found for row in hunk.rows if row.sign == sign}
        return [line for number, line in enumerate(lines, start=1) if number not in gone]

    assert kept(old, "-") == kept(new, "+")
