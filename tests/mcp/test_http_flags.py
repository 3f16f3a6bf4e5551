"""What `okf mcp --http` refuses before it installs anything or listens anywhere."""

import pytest

from okf_memory import dependencies

ISSUER = "--issuer https://login.invalid"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--http 0.0.0.0:8000", "Add --issuer"),
        ("--http [::]:8000", "Add --issuer"),
        ("--http 192.0.2.1:8000", "Add --issuer"),
        ("--http localhost.invalid:8000", "Add --issuer"),
        ("--http 8000", "not HOST:PORT"),
        ("--http :8000", "not HOST:PORT"),
        ("--http 127.0.0.1:99999", "not HOST:PORT"),
        ("--http http://127.0.0.1:8000", "not HOST:PORT"),
        ("--http 127.0.0.1:0 --audience https://a.invalid", "only with --issuer"),
        ("--http 127.0.0.1:0 --issuer=", "Give a URL"),
        ("--http 127.0.0.1:0 --issuer login.invalid", "Give a URL"),
        ("--http 127.0.0.1:0 --issuer http://login.invalid", "Use https"),
        (f"--http 127.0.0.1:0 {ISSUER} --audience memory", "Give a URL"),
        (f"--http 0.0.0.0:8000 {ISSUER}", "as --audience"),
        ("--push", "only with --http"),
        (ISSUER, "only with --http"),
    ],
)
def test_an_unsafe_or_mistyped_address_is_refused(folder, monkeypatch, words, cause):
    monkeypatch.delattr("okf_memory.dependencies.provide")  # so that no fault here opens a port
    assert cause in folder.okf("mcp", *words.split(), status=1).err


def test_a_place_with_no_bundle_is_refused_before_the_sdk_is_installed(repo, monkeypatch):
    groups = []
    monkeypatch.setattr(dependencies, "provide", lambda *group: groups.extend(group))
    assert "init" in repo.okf("mcp", "--http", "127.0.0.1:0", status=2).err
    assert dependencies.HTTP not in groups
