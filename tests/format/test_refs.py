import pytest

from okf_memory.format import refs
from okf_memory.format.refs import parse_ref, ref_fault


@pytest.mark.parametrize(
    ("ref", "path", "expected"),
    [
        ("api", "api/x.py", True),
        ("api", "vendor/api/x", False),
        ("api", "apiary/x", False),
        ("./api/", "api/v1/x", True),
        ("src\\a.py", "src/a.py", True),
        ("src/*.py", "src/deep/a.py", False),
        ("src/**/*.py", "src/a.py", True),
        ("**/migrations", "a/b/migrations/1.sql", True),
        ("apps/*/", "apps/web/a.ts", True),
        ("src/*.{ts,tsx}", "src/a.tsx", True),
        ("app/[id]/**", "app/[id]/page.tsx", True),
        ("a.py#Class.method", "a.py", True),
        ("a.ts#$Schema", "a.ts", True),
        ("a.ts#Store.user$", "a.ts", True),
        ("a.ts#Store.#secret", "a.ts", True),
        ("a.rs#Store::new", "a.rs", True),
        ("a.rb#valid?", "a.rb", True),
        ("routes/$id.tsx#loader", "routes/$id.tsx", True),
        ("a.py:10-20", "a.py", True),
        ("C#/a.cs", "C#/a.cs", True),
        ("caf\u00e9/", "cafe\u0301/x", True),
        ("**/" * 60 + "*a" * 60 + "b", "/".join(["a" * 99] * 60), False),
    ],
)
def test_matching(ref, path, expected):
    assert parse_ref(ref).matches(path) is expected


@pytest.mark.parametrize("folds", [True, False])
def test_case_counts_only_where_the_file_system_minds(monkeypatch, folds):
    monkeypatch.setattr(refs, "FOLDS_CASE", folds)
    assert parse_ref("Billing/*.py").matches("billing/A.PY") is folds


@pytest.mark.parametrize(
    "ref", ["/etc", "../x", "a/../../x", "C:\\x", "{a,..}/x", "{a,b}" * 9, "a" * 2_000]
)
def test_faults(ref):
    assert ref_fault(ref)
