import pytest

from graphs import concept
from okf_memory.search.tokens import terms_of

VALUE = "-".join(["Zq8vKx3w", "Pj7nRt5y", "Hb2mWd9c"])


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        (f"Try {VALUE}", {}),
        (f'[a link](a.md "{VALUE}")\n\n[unused]: {VALUE}', {}),
        ("", {"title": VALUE}),
        ("", {"description": VALUE}),
        ("", {"tags": [VALUE]}),
        ("", {"code_refs": [f"src/{VALUE}/*.py"], "governance": "hold"}),
    ],
)
def test_no_term_of_a_secret_is_in_the_page(project, body, fields):
    project.write(f"src/{VALUE}/a.py", "")
    concept(project, "a", f"password={VALUE} for the zeppelin")
    concept(project, "b", f"{body}\n\nA dirigible.", **fields)
    project.okf("view")
    page = project.read("okf-view.html").lower()
    assert [term for term in terms_of(VALUE) if term in page] == []
    terms = page.partition('"terms":"')[2].partition('"')[0].split()
    assert {"zeppelin", "dirig"} <= set(terms)
