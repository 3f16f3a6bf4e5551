from recording import batch, creation


def test_only_a_rule_written_alone_gets_advice_to_add_a_check(project):
    rule = {"type": "Convention", "description": "Never use floats for money."}
    assert "No check enforces" in str(batch(project, creation("a", **rule)))
    assert "No check enforces" not in str(
        batch(project, creation("b", **rule), creation("c", **rule))
    )
