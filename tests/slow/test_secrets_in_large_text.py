"""Looking for secrets takes time in proportion to the text, whatever the text is."""

import time

import pytest

from okf_memory.secrets.source_files import redact_code

HOSTILE = [
    "password=",
    "password is ",
    "password for a ",
    "password=Xk2fj9qL ",
    'password="',
    "x1 is the password ",
    "PASSWORD=(",
    "PASSWORD=aaaa",
    "login a ",
    "password\n\n",
    "Passwort: a",
    "Basic aaaa",
    "auth=('",
    "://a:b/",
    "Bearer ",
    "Bearer-",
    "authorization:",
    "://a:b",
    "://a:b@",
    "mysql ",
    "curl -u a:",
    "sk-",
    "eyJ.eyJ",
    "hooks.slack.com/services/T",
    "-----BEGIN PRIVATE KEY-----\na: b\n",
    "| password |\n|--|\n",
    "password|--",
    "password\n--|\n",
    "A_",
    "token_",
    "password=dev staging: ",
    "password=a1B2c3&abc=",
    "password from a to ",
    "| password | a1B2c3D4e5 ",
    "# a1B2 token ",
    "a key=",
    "cookie sid",
    "echo abcdef | -stdin ",
    "identified a ",
    "a1B2",
    "a=b\n",
    "kind: Secret\ndata:\n",
    "kind: Secret\ndata:\n data:\n",
    "secret: |\n ",
    "token\n",
    "://a@b:",
    "curl -s ",
    "curl -b sid ",
    "http -a ",
    "secret set ",
    "secrets:\n ",
    "secrets:[",
    "API_KEYS=a,",
    "password ?? ",
    "password is:\n\n```\n",
    "arn:aws:secret",
    " ",
]


def seconds_for(text):
    start = time.process_time()
    redact_code(text, "a.env")
    return time.process_time() - start


@pytest.mark.parametrize("piece", HOSTILE)
def test_ten_times_the_text_takes_about_ten_times_as_long(piece):
    short = piece * (10_000 // len(piece))
    seconds_for(short)  # compiles the patterns
    assert seconds_for(short * 10) < 30 * seconds_for(short) + 0.05
