import pytest

from okf_memory import dependencies
from okf_memory.search.semantic import model_choice
from okf_memory.store.settings import user_choices


@pytest.fixture
def prepared(monkeypatch):
    """The steps taken to prepare a model. They stand in for those that need the network."""
    steps = []
    monkeypatch.setattr(dependencies, "provide", lambda group: steps.append("install"))
    monkeypatch.setattr(model_choice, "_load", lambda folder: steps.append("load"))
    return steps


def test_a_bundle_that_is_refused_leaves_semantic_search_off(project, prepared):
    settings = project / "knowledge/.okf-memory/settings.json"
    settings.unlink(missing_ok=True)
    settings.symlink_to(project.write("outside.json", "{}"))
    assert "leads outside" in project.okf("config", "semantic", "on", status=1).err
    assert (user_choices(), prepared) == ({}, [])
    assert project.json("config", "semantic", "off")["semantic"] == "off"


def test_damaged_choices_are_refused_before_anything_is_installed(
    project, prepared, tmp_path, monkeypatch
):
    monkeypatch.setenv("OKF_DATA_DIR", str(tmp_path))
    (tmp_path / "choices.json").write_text("{")
    assert "mend the JSON" in project.okf("config", "semantic", "on", status=2).err
    assert ((tmp_path / "choices.json").read_text(), prepared) == ("{", [])


@pytest.mark.parametrize("option", ["capture", "semantic"])
def test_a_bad_value_changes_no_choice(project, prepared, option):
    project.okf("config", option, "maybe", status=1)
    assert (user_choices(), prepared) == ({}, [])
