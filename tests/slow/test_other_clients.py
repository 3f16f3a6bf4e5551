"""Each real client finds our skills and instructions, and calls our server."""

from harnesses.steps import Edit, OurTool, Read, Shell, Write
from installing import install

SKILLS = ("okf-memory", "okf-init", "okf-sync", "okf-check")
FACT = "Jobs wait in Postgres."


def test_a_client_works_with_our_pack(harness, bare):
    install(bare, *harness.install_flags)
    conversation = harness.start(bare)
    create = OurTool("okf_create", {"concept_id": "queue", "description": FACT})
    steps = [Write("a.py", "x = 1\n"), Read("a.py"), Edit("a.py", "x = 1", "x = 2")]
    sent = conversation.ask("hello", create, *steps, Shell("cp a.py b.py"))
    assert FACT in bare.read("knowledge/queue.md")
    assert bare.read("b.py") == "x = 2\n"
    assert all(name in str(sent.run.requests[0]) for name in SKILLS)
    assert "## Project memory" in sent.at_prompt

    sent = conversation.ask("go on", OurTool("okf_search", {"query": "jobs"}))
    assert "cp a.py b.py" in sent.at_prompt
    assert FACT in sent.after[0]
