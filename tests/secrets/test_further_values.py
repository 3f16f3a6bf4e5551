"""Secrets that do not stand right after their name, and how reports name a secret."""

import pytest

from okf_memory.secrets.redaction import redact
from okf_memory.secrets.source_files import redact_code
from secret_texts import PASSWORD

RANDOM = "Vq7rTz" + "9kLm2x"
NOTE = "---\ntype: Fact\ntitle: Note\n---\n\n{}\n"


@pytest.mark.parametrize(
    "form",
    [
        "`POSTGRES_PASSWORD` is `changethis` locally and `§` on staging.",
        "The password is postgres in development, but § in production.",
        "The password is changethis locally. On staging it is §.",
        "DB_PASSWORD: changethis (dev), § (staging)",
        "DB_PASSWORD=changethis by default; production uses §",
        "DB_PASSWORD:\n- dev: changethis\n- staging: §",
        "The password was changethis and is now §.",
        "We changed POSTGRES_PASSWORD from changethis to §.",
        "The API token was rotated from `§` to `§`.",
        "| Variable | Dev | Staging |\n|--|--|--|\n| POSTGRES_PASSWORD | changethis | § |",
        "| `API_TOKEN` | | `§` | § |",
        "jdbc:x://db?password=§&other=1",
        "Password=§;Server=db",
        "Driver=x;Pwd=§;Other=1",
    ],
)
def test_each_value_of_a_name_is_blanked(form):
    for value in RANDOM, PASSWORD:
        assert redact(form.replace("§", value)) == form.replace("§", "[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "The password is postgres, and the host is Db7x-eu2a on staging.",
        "The password is changethis locally, and staging uses db-7f3a9c.internal.",
        "We moved the password from config2.yml to Vault.",
        "We moved password hashing from SHA256 to Argon2id.",
        "| DB_PASSWORD | changethis | required | a3f9c21b | v2.1 |",
        "PASSWORD=postgres;Timeout=30",
    ],
)
def test_other_things_near_a_name_pass(text):
    assert redact(text) == text


@pytest.mark.parametrize("value", [f"{RANDOM}&tail=Zk4", f"{RANDOM};tail=Zk4", "x7&abc=Zk4Qw9Lp2"])
def test_a_value_in_no_list_of_settings_keeps_its_tail(value):
    for form in "DB_PASSWORD=§", "password: §", "The password is §.":
        assert redact(form.replace("§", value)) == form.replace("§", "[redacted]")


@pytest.mark.parametrize(
    ("path", "form"),
    [
        (".env", "# old: §\nDEBUG=False"),
        (".env.local", "#§\nS3_BUCKET=files"),
        ("compose.yml", "# staging: §\nDB_PASSWORD: ${DB_PASSWORD:?Variable not set}"),
        ("settings.js", "const password = read(); // was §"),
    ],
)
def test_a_password_in_a_comment_is_blanked_and_nothing_else(path, form):
    for value in RANDOM, PASSWORD:
        assert redact_code(form.replace("§", value), path) == form.replace("§", "[redacted]")


@pytest.mark.parametrize("source", ["knowledge/a.md", "knowledge/log.md"])
def test_the_page_blanks_a_secret_that_another_concept_repeats(project, source):
    value = f"{RANDOM}&x"
    project.write("knowledge/a.md", NOTE.format("Plain."))
    texts = {
        "knowledge/a.md": NOTE.format(f"password={value}"),
        "knowledge/log.md": f"# Log\n\n## 2026-01-02\n* **Update**: [a](a.md) password={value}\n",
    }
    project.write(source, texts[source])
    project.write("knowledge/b.md", NOTE.format(f"Try {value}").replace("Note", value))
    project.okf("view")
    assert RANDOM not in project.read("okf-view.html")


def test_review_and_guard_name_a_secret_that_the_change_adds(project):
    project.write("knowledge/a.md", NOTE.format(f"Staging: POSTGRES_PASSWORD={RANDOM}"))
    reviewed = project.okf("review", "--base", "HEAD").out
    project.git("add", "-A")
    guarded = project.okf("guard", "--staged", status=1).out
    for out in reviewed, guarded:
        assert "at knowledge/a.md:6: adds a password" in out and RANDOM not in out
    project.commit()
    project.git("mv", "knowledge/a.md", "knowledge/b.md")
    assert project.okf("guard", "--staged", "--json").json["violations"] == []


def test_validate_blames_the_secret_alone(project):
    project.write("knowledge/a.md", NOTE.format(f"password={RANDOM}"))
    project.write("knowledge/b.md", NOTE.format("An orphan."))
    out = project.okf("validate", status=1).out
    assert "1 gate finding(s)" in out and "1 secret(s)" in out and "warn  b.md: orphan" in out


@pytest.mark.parametrize(("flag", "part"), [("--desc", "description"), ("--body", "body")])
def test_a_refusal_names_the_part(project, flag, part):
    refused = project.okf("create", "a", flag, f"password={RANDOM}", status=1)
    assert f"a password in its {part}," in refused.err
