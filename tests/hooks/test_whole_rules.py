"""Rules arrive with their text, however many or long they are, and not for ignored files."""

import shutil

import pytest

from hook_events import Session
from okf_memory.clients.claude_code.claude_code import CLAUDE_CODE
from okf_memory.clients.events import Origin
from okf_memory.hooks import rule_messages
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.file_rules import to_show_at_read
from okf_memory.hooks.governed_file import bundles_for_file, find_governing
from support import Project

BUDGET = CLAUDE_CODE.context_characters


def add_rule(project, name, body, tier="constraint", ref="a.py", description="Topic"):
    head = f"type: Rule\ndescription: {description}\ngovernance: {tier}\ncode_refs: ['{ref}']"
    project.write(f"knowledge/{name}.md", f"---\n{head}\n---\n{body}\n")


def length(text):
    return len(text.encode("utf-16-le")) // 2


def refusals(session, batches=True):
    """The reasons for which an edit is turned back, until it goes through."""
    session.send("PostToolBatch")
    reasons = []
    while (response := session.edit("a.py")).get("permissionDecision") == "deny":
        reasons.append(response["permissionDecisionReason"])
        assert length(reasons[-1]) <= BUDGET
        assert len(reasons) < 10
        if batches:
            session.send("PostToolBatch")
    return reasons


@pytest.mark.parametrize("batches", [True, False])
@pytest.mark.parametrize(
    ("count", "words", "tries"),
    [(1, 1, 1), (13, 1, 1), (200, 1, 2), (1, 1500, 1), (5, 380, 2), (3, 1000, 3)],
)
def test_every_rule_is_shown_whole_before_the_edit_passes(project, count, words, tries, batches):
    bodies = [f"Rule {number}: {'word ' * words}end." for number in range(count)]
    for number, body in enumerate(bodies):
        add_rule(project, f"r{number}", body)
    reasons = refusals(Session(project), batches)
    assert len(reasons) == tries
    assert all(body in "".join(reasons) for body in bodies)
    assert all(len(reason) > 0.9 * BUDGET for reason in reasons[:-1])
    assert ["did not fit" in reason for reason in reasons] == [True] * (tries - 1) + [False]


@pytest.mark.parametrize("piece", ["word ", "A line.\n", "😀", "</okf-memory>"])
@pytest.mark.parametrize("tier", ["hold", "constraint"])
def test_a_rule_too_long_for_any_reply_gets_the_room_that_short_ones_leave(project, piece, tier):
    add_rule(project, "long", piece * (100_000 // len(piece)), tier)
    for number in range(13):
        add_rule(project, f"r{number}", f"Never call f{number}.")
    [reason] = refusals(Session(project))
    assert all(f"Never call f{number}." in reason for number in range(13))
    assert "show long" in reason
    assert length(reason) > 0.95 * BUDGET


def test_holds_come_first_and_the_rest_with_the_next_read(project):
    for number in range(200):
        add_rule(project, f"r{number}", f"Never call f{number}.")
    add_rule(project, "z", "Frozen. " * 300, "hold")
    session = Session(project)
    first = session.read("a.py")["additionalContext"]
    assert first.splitlines()[2].startswith("- z [hold")
    assert first.count("Frozen.") == 300
    second = session.read("a.py")["additionalContext"]
    assert (first + second).count("Never call") == 200
    assert session.read("a.py") == {}


def test_a_long_description_is_part_of_the_text(project):
    add_rule(project, "r", "", description="word " * 200 + "end.")
    assert "end." in Session(project).read("a.py")["additionalContext"]


def test_many_files_share_one_reply(project, monkeypatch):
    monkeypatch.chdir(project.root)
    project.write(".gitignore", "dist/\n")
    add_rule(project, "long", "word " * 9000, ref="src/")
    add_rule(project, "frozen", "Frozen.", "hold", ref="src/7.py")
    add_rule(project, "built", "Unwanted.", ref="dist/")
    cwd = str(project.root)
    paths = [f"{cwd}/{folder}/{number}.py" for folder in ("dist", "src") for number in range(50)]
    files = [find_governing(path, cwd, bundles_for_file(path, cwd)) for path in paths]
    conversation = Conversation(Origin(cwd, "", cwd, ""), CLAUDE_CODE)
    text = rule_messages.at_read(to_show_at_read(files, conversation), conversation, "x" * 1000)
    assert "src/4.py, and 45 more" in text
    assert "before any change: src/7.py." in text
    assert "Unwanted" not in text
    assert len(text) <= BUDGET - 1000
    assert to_show_at_read(files, conversation) == []


@pytest.fixture
def ignoring(project):
    project.write(".gitignore", "node_modules\n*.gen.ts\nclones/\n")
    add_rule(project, "rule", "Comment every export.", ref="**/*.ts")
    add_rule(project, "fact", "", "context", ref="**/*.ts")
    return project


def brings_rules(project, path):
    return Session(project).read(path) != {}


def test_reading_an_ignored_file_brings_only_holds_and_editing_it_brings_all(ignoring):
    session = Session(ignoring)
    assert session.read("node_modules/x/i.d.ts") == session.read("a.gen.ts") == {}
    add_rule(ignoring, "frozen", "Frozen.", "hold", ref="a.gen.ts")
    text = session.read("a.gen.ts")["additionalContext"]
    assert "Frozen." in text
    assert "Comment every" not in text
    assert "Comment every" in session.edit("b.gen.ts")["permissionDecisionReason"]


@pytest.mark.parametrize("path", ["a.gen.ts", "app/[id]/a.gen.ts", "node_modules/é x.ts"])
def test_a_tracked_file_is_not_ignored(ignoring, path):
    ignoring.write(path, "")
    assert not brings_rules(ignoring, path)
    ignoring.git("--literal-pathspecs", "add", "--force", path)
    assert brings_rules(ignoring, path)


def test_a_file_behind_a_link_is_ignored_if_all_its_names_are(ignoring, tmp_path):
    ignoring.write("packages/ours/a.ts", "")
    ignoring.write("node_modules/.pnpm/dep/a.ts", "")
    (ignoring / "node_modules/ours").symlink_to("../packages/ours")
    (ignoring / "node_modules/dep").symlink_to(".pnpm/dep")
    (ignoring / "packages/node_modules").symlink_to(tmp_path)
    assert brings_rules(ignoring, "node_modules/ours/a.ts")
    assert not brings_rules(ignoring, "node_modules/dep/a.ts")
    assert not brings_rules(ignoring, "packages/node_modules/a.ts")


def test_each_repository_on_the_way_has_its_say(ignoring):
    for folder in ("lib", "clones/other"):
        inner = Project(ignoring / folder)
        inner.git("init", "-q")
        inner.write(".gitignore", "dist/\n")
        inner.commit()
    ignoring.commit()
    assert brings_rules(ignoring, "lib/a.ts")
    assert not brings_rules(ignoring, "lib/dist/a.ts")
    assert not brings_rules(ignoring, "clones/other/a.ts")
    inner.okf("init")
    add_rule(inner, "own", "Its own rule.", ref="*.ts")
    text = Session(ignoring).read("clones/other/a.ts")["additionalContext"]
    assert "Its own rule." in text
    assert "Comment every" not in text


def test_without_git_nothing_is_ignored(ignoring):
    shutil.rmtree(ignoring / ".git")
    assert brings_rules(ignoring, "node_modules/a.ts")


def test_git_is_asked_only_when_there_is_something_to_say(ignoring, monkeypatch, tmp_path):
    session = Session(ignoring)
    session.read("a.ts")
    trace = tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))
    assert session.read("a.ts") == session.read("node_modules/a.js") == {}
    assert not trace.exists()
