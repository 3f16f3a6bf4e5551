"""What counts as a secret."""

import random
import string

import pytest

from okf_memory.secrets.finding import find_secrets
from okf_memory.secrets.redaction import redact, redact_data
from okf_memory.secrets.source_files import quote_code, redact_code
from secret_texts import (
    HARMLESS,
    KEY_FORMS,
    KEY_LINE,
    PASSWORD,
    PRIVATE_KEY,
    SENTENCES,
    SETTINGS,
    SHAPED,
)
from support import public_data


@pytest.mark.parametrize("value", [PASSWORD, "hunter2Xq9z", "9f8e7d6c5b4a39281706f5e4d3c2b1a0"])
def test_a_named_value_is_blanked_and_nothing_else(value):
    for form in SETTINGS + SENTENCES:
        assert redact(form.replace("§", value)) == form.replace("§", "[redacted]")


@pytest.mark.parametrize(
    "value",
    [
        "hunter2",
        "Summer2024!",
        "Tr0ub4dor&3",
        "S3cr3tP@ss",
        "xK9#mP2$vL",
        "aB3(x)k9;Qz",
        "Zx!qw@rtUv",
        "xKqPzLmWvTbN",
        "84921733",
        "xkqpzlmwvtbn",
        "Plum.kettle7",
        "Plum_Kettle!",
        "correct-horse-battery-staple",
        "Größe7-tür",
        "dGhpcyBpcyBh/c2VjcmV0+Zm9v==",
        "q7Lm" * 300,
        "k3J[9xQ!v2Lm]",
        "{u8Rk2!pQz7w",
        "aB3&kq=9ZxT1m",
        "Kp=7vX2mQ9rT",
        "river.falcon7",
        "ACME_PROD_2031",
        "wxyz-qkrt-mnbv",
    ],
)
def test_passwords_as_people_choose_them(value):
    for form in ("DB_PASSWORD=§", 'password: "§"', "The password is §."):
        assert redact(form.replace("§", value)) == form.replace("§", "[redacted]")


@pytest.mark.parametrize("value", ["Xk2@9fjq", "Xk29/fjqLm"])
def test_a_url_password_that_is_not_encoded_leaves_nothing_behind(value):
    assert redact(f"postgres://app:{value}@db/app") == "postgres://app:[redacted]@db/app"


@pytest.mark.parametrize("value", ["purple monkey dishwasher lamp", "Plum7 kettle 42x"])
def test_a_quoted_password_may_have_spaces(value):
    assert redact(f'PASSWORD="{value}"') == 'PASSWORD="[redacted]"'


@pytest.mark.parametrize("text", HARMLESS)
def test_prose_placeholders_and_development_values_pass(text):
    assert redact(text) == text


def test_no_false_alarm_on_the_public_bundles():
    files = list(public_data("bundles").rglob("*.md"))
    assert len(files) > 2_000
    assert [file for file in files if find_secrets(file.read_text("utf-8"))] == []


def test_a_value_is_blanked_where_it_is_repeated_and_lines_keep_their_numbers():
    text = f"Try {PASSWORD}.\n{PRIVATE_KEY}\npassword={PASSWORD}"
    assert redact(text) == "Try [redacted].\n" + "[redacted]\n" * 11 + "password=[redacted]"
    assert [secret.line for secret in find_secrets(text)] == [2, 13]


def test_a_key_names_its_value_in_data():
    data = {"a": [{"password": PASSWORD, "pwd": 84921733}], "b": f"try {PASSWORD}", "c": True}
    assert redact_data(data) == {
        "a": [{"password": "[redacted]", "pwd": "[redacted]"}],
        "b": "try [redacted]",
        "c": True,
    }


@pytest.mark.parametrize(
    "form", ["DB_PASSWORD=§", 'password = "§"', "  password: §", "PASSWORD: §"]
)
def test_in_code_a_plain_word_is_blanked_too(form):
    assert redact_code(form.replace("§", "swordfish"), "a.yml") == form.replace("§", "[redacted]")


def test_in_settings_the_rest_of_the_line_goes():
    assert redact_code("A=1\nDB_PASSWORD=open sesame\n", ".env") == "A=1\nDB_PASSWORD=[redacted]\n"


def test_in_code_a_random_value_needs_no_name():
    assert redact_code(f"{KEY_LINE}\nSIGNER={KEY_LINE}") == "[redacted]\nSIGNER=[redacted]"


def test_code_that_handles_secrets_stays_readable():
    code = 'def login(password: str, token=None):\n    token = make(password)\n    kind = "token"\n'
    assert redact_code(code) == code


@pytest.mark.parametrize("form", KEY_FORMS)
def test_a_long_key_needs_only_a_weak_name(form):
    assert redact(form.replace("§", "3f9a1c7e5b2d8f40" * 2)) == form.replace("§", "[redacted]")
    assert find_secrets(form.replace("§", "user42-profile7")) == []


@pytest.mark.parametrize("form", ["DB_PASSWORD=§", "password = '§'"])
def test_punctuation_does_not_make_code_of_a_generated_password(form):
    chance = random.Random(1)
    alphabet = string.ascii_letters + string.digits + "!#$%&()*+,-.:;<=>?[]^_{|}~"
    values = ["".join(chance.choices(alphabet, k=28)) for _ in range(300)]
    missed = [value for value in values if not find_secrets(form.replace("§", value))]
    assert len(missed) <= 3


@pytest.mark.parametrize(
    ("path", "form"),
    [
        (".env.prod", "PORT=8080\nMODE=production\nMAILER=§\n"),
        (".env.example", "HOST=db.internal\nDB_PASSWORD_READONLY=§\n"),
        ("a.yaml", "- name: DB_PASSWORD\n  value: §\n- name: MODE\n  value: production\n"),
        ("a.yaml", "data:\n  a: §\n  b: §\nkind: Secret\nmetadata:\n  name: shop\n"),
        ("a.yaml", "password: |\n  §\nuser: shop\n"),
        ("pom.xml", "<password>§</password>"),
        ("a.py", 'url = "amqp://shop:§@localhost"'),
    ],
)
def test_in_configuration_the_place_gives_a_value_away(path, form):
    assert redact_code(form.replace("§", "sunflowerbasket"), path) == form.replace(
        "§", "[redacted]"
    )


def test_a_generated_value_goes_under_any_name_but_a_typed_commit_stays():
    commit = "3f9a1c7e5b" * 4
    assert redact_code(f'connect("{commit}")', "a.py") == 'connect("[redacted]")'
    assert redact_code(f"uses: a/b@{commit}", "a.yml") == f"uses: a/b@{commit}"
    assert redact_code(f"revert {commit}") == f"revert {commit}"


def test_a_quotation_that_starts_inside_a_secret_keeps_none_of_it():
    text = "x = 1\n" * 20_000 + f"password = '{PASSWORD}'; go()"
    assert quote_code(text, "a.py", len(text) - 12, len(text)) == "[redacted]'; go()"


def test_escaping_each_underscore_as_markdown_editors_do_changes_nothing():
    def escaped(text):
        return text.replace("_", "\\_")

    named = [form.replace("§", "Plum_Kettle7x") for form in SETTINGS + SENTENCES]
    for text in [*SHAPED, *named, *HARMLESS]:
        text = f"See a_b and c_d.\n{text}\nAnd e_f."
        assert redact(escaped(text)) == escaped(redact(text))


@pytest.mark.parametrize("named", ["Plum_Kettle7x9Q", "Plum\\_Kettle7x9Q"])
def test_a_known_value_is_blanked_with_its_underscores_escaped_or_not(named):
    text = f'db_password = "{named}"\nType Plum\\_Kettle7x9Q, that is Plum_Kettle7x9Q there.'
    assert "Kettle" not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD=summer@20.24",
        "DB_PASSWORD=Xk3Lm9Pq2R-salted",
        "The password for staging is:\n\n```\nplum7-kettle\n```",
    ],
)
def test_a_password_that_is_close_to_a_harmless_form_is_found(text):
    assert len(find_secrets(text)) == 1
