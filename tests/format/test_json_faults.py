"""JSON as people type and save it is read, or refused with its cause and its fix."""

import json

import pytest

from okf_memory.errors import CannotRun
from okf_memory.format.json_faults import describe_fault
from okf_memory.store.settings import SETTINGS, bundle_settings


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\ufeff{}", "byte order mark"),
        ('{\n"a": 1 // why\n}', "line 2 has a comment"),
        ("/* mine */\n{}", "line 1 has a comment"),
        ('{\r\n"a": 1,\r\n}', "line 2 has a comma after the last item"),
        ("[\n1,\n\n]", "line 2 has a comma after the last item"),
        ('{\n<<<<<<< HEAD\n"a": 1', "line 2 starts a merge conflict"),
        (r'["console\.log"]', "line 1 has a lone backslash"),
        (r'["C:\users"]', "line 1 has a lone backslash"),
        (" \n", "it holds no JSON"),
        ('["a\nb"]', "line 1, column 4: Invalid control character; mend"),
    ],
)
def test_a_fault_is_named(text, said):
    with pytest.raises(json.JSONDecodeError) as raised:
        json.loads(text)
    assert said in describe_fault(raised.value)


def test_settings_as_windows_saves_them(folder):
    folder.write(SETTINGS, '\ufeff{\r\n"default_branch": "café"\r\n}')
    assert bundle_settings(str(folder.root)) == {"default_branch": "café"}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("{}".encode("utf-16"), "save it as UTF-8"),
        ('{"default_branch": "café"}'.encode("cp1252"), "save it as UTF-8"),
        ('{"shared": {"a": {"path": "a"}}, "shared": {"b": {"path": "b"}}}', '"shared" twice'),
    ],
)
def test_settings_that_would_be_misread_are_refused(folder, content, said):
    folder.write(SETTINGS, content)
    with pytest.raises(CannotRun, match=said):
        bundle_settings(str(folder.root))
