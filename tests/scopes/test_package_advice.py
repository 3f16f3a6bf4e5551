"""What is said when a monorepo's bundle is missing, or a ref in it matches nothing."""

import pytest

API = "p/api/knowledge"
SPARSE_FIX = "git sparse-checkout add knowledge"


@pytest.fixture
def monorepo(repo):
    repo.write("p/api/src/main.py", "x = 1\n")
    repo.write("p/core/main.py", "y = 1\n")
    repo.okf("init")
    repo.okf("init", API)
    repo.okf("create", "freeze", "--governance", "hold", "--code-ref", "p/core/")
    repo.commit()
    return repo


@pytest.mark.parametrize("start", [".", "p/api"])
def test_a_packages_bundle_does_not_hide_that_the_roots_is_left_out(monorepo, start):
    monorepo.git("sparse-checkout", "set", "p")
    held = str(monorepo / "p/core/main.py")
    for words in (["search", "--for-path", held], ["brief"], ["check"], ["show", "freeze"]):
        done = monorepo.okf(*words, status=None, cwd=start)
        assert SPARSE_FIX in done.out + done.err and " init" not in done.err, words
    assert SPARSE_FIX in monorepo.okf("create", "more", status=2).err


def test_a_person_is_named_for_dropping_the_old_ref_of_a_moved_hold(monorepo):
    monorepo.git("mv", "p/core", "p/kernel")
    monorepo.okf("check", "--fix", status=None)
    assert "a person at a terminal can mend or drop it" in monorepo.okf("check", status=None).out


@pytest.mark.parametrize("ref", ["src/main.py", "src/", "src/*.py"])
def test_a_ref_from_the_packages_folder_gets_a_suggestion(monorepo, ref):
    made = monorepo.okf("create", "p/api:convention/x", "--code-ref", ref)
    assert f"Did you mean p/api/{ref}?" in made.out + made.err
    assert f"p/api/{ref}" in monorepo.okf("check", status=None).out


@pytest.mark.parametrize("prefix", ["p/core", "p/core/knowledge"])
def test_a_package_without_a_bundle_is_named_as_the_cause(monorepo, prefix):
    refusal = monorepo.okf("create", f"{prefix}:convention/x", status=1).err
    assert "p/core has no bundle" in refusal and "init p/core/knowledge" in refusal
    monorepo.okf("init", "p/core/knowledge")
    monorepo.okf("create", f"{prefix}:convention/x")
