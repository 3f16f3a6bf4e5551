from okf_memory.cli.catalog import COMMANDS


def test_version_has_the_go_tools_shape(folder):
    assert folder.okf("version").out == "okf version v0.2.0 (OKF v0.2 specification)\n"


def test_help_names_every_command_on_one_screen(folder):
    text = folder.okf("--help").out
    assert set(COMMANDS) <= set(text.split())
    assert len(text.splitlines()) <= 24


def test_a_single_dash_does_for_a_flag(folder):
    assert folder.okf("version", "-json").json["okf_version"] == "0.2"


def test_unknown_flag_cannot_run_and_unknown_command_is_refused(folder):
    assert "--nope" in folder.okf("version", "--nope", status=2).err
    assert "--help" in folder.okf("nope", status=1).err
