"""The pinned packages, from the real index: on each Python, and for each platform."""

import json
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from installing import LAUNCHER, copy_of_source, install, run
from okf_memory.dependencies import CORE, FAST_STEMS, GROUPS, LOG_RANKING
from programs import from_conda_forge
from support import ROOT, public_data

VERSIONS = ["3.11.0", "3.12", "3.13", "3.14", "3.15"]
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-unknown-linux-musl",
    "aarch64-unknown-linux-musl",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]
HOLD = ["--governance", "hold", "--code-ref", "held.py", "--desc", "Invoices are frozen."]


pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def held(project):
    install(project)
    project.write("held.py", "")
    project.okf("create", "holds/invoices", *HOLD)
    return project


def new_python(version, folder, *options):
    base = sys.executable if version == "ours" else from_conda_forge("python", version)
    run(base, "-m", "venv", *options, folder)
    return folder / "bin" / "python"


def check_holds_and_search(program, project, **env):
    edit = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "session_id": "s"}
    event = json.dumps({**edit, "tool_input": {"file_path": "held.py"}})
    assert '"ask"' in run(*program, "hook", stdin=event, cwd=project.root, **env).stdout
    assert "holds/invoices" in run(*program, "search", "invoicing", cwd=project.root, **env).stdout


@pytest.mark.parametrize("version", ["ours", "3.13", "3.15"])
def test_each_python_gets_its_packages_and_numpy_only_on_use(held, tmp_path, version):
    # With neither pip nor uv, so that the wheel in ensurepip does the work.
    program = [new_python(version, tmp_path / "venv", "--without-pip"), LAUNCHER]
    check_holds_and_search(program, held, PATH=os.defpath, HOME=tmp_path)
    assert not list(tmp_path.glob("empty cache/packages/*/numpy"))
    has_compiled_stemmer = bool(list(tmp_path.glob("empty cache/packages/*/Stemmer*")))
    assert has_compiled_stemmer == (version != "3.15")
    assert "invoices" in run(*program, "log", "--query", "invoices", cwd=held.root).stdout
    assert "ok    dependencies" in run(*program, "doctor", cwd=held.root, status=None).stdout


def test_hooks_alone_bring_the_code_parser_and_never_wait_for_it(project, tmp_path):
    install(project)
    project.write("a.ts", "const limit = 5\n")
    project.okf("create", "limit", "--desc", "The limit is five.", "--code-ref", "a.ts#limit")
    project.write("a.ts", "const limit = 5\nconst other = 6\n")
    program = [new_python("ours", tmp_path / "venv", "--without-pip"), LAUNCHER]

    def brief():
        event = json.dumps({"hook_event_name": "SessionStart", "session_id": str(time.time())})
        return run(*program, "hook", stdin=event, cwd=project.root).stdout

    assert "limit [changed" in brief()
    deadline = time.monotonic() + 120
    while not list(tmp_path.glob("empty cache/packages/code-parser-*[0-9a-f]/ast_grep_py")):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert "limit [fresh" in brief()


def test_the_wheel_installs_on_the_newest_python_with_no_compiler(held, tmp_path):
    interpreter = new_python("3.15", tmp_path / "venv")
    source = copy_of_source(tmp_path / "source")
    run(interpreter, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, source)
    [wheel] = tmp_path.glob("*.whl")
    run(interpreter, "-m", "pip", "install", "--no-compile", "--only-binary", ":all:", wheel)
    check_holds_and_search([interpreter.parent / "okf"], held, PIP_NO_INDEX=1)
    assert {file.stem for file in tmp_path.glob("venv/**/dependencies/pins/*")} == set(GROUPS)


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_pyyaml_works_where_no_pinned_wheel_fits(held, tmp_path, uv, installer):
    source = copy_of_source(tmp_path / "source")
    pins = source / "scripts/okf_memory/dependencies/pins/core.txt"
    [pyyaml] = re.findall(r"pyyaml==\S+", pins.read_text())
    download = ["download", "--no-deps", "--platform", "win_amd64", "--python-version", "3.11"]
    run(sys.executable, "-m", "pip", *download, "-d", tmp_path, pyyaml)
    hashed = run(sys.executable, "-m", "pip", "hash", *tmp_path.glob("*.whl")).stdout
    only_windows = f"{pyyaml} {hashed.split()[-1]}\n"
    pins.write_text(re.sub(r"pyyaml==(.*\\\n)*.*\n", only_windows, pins.read_text()))

    options = ["--without-pip"] if installer == "uv" else []
    program = [new_python("ours", tmp_path / "venv", *options), source / "scripts/okf.py"]
    check_holds_and_search(program, held, PATH=f"{uv.parent}{os.pathsep}{os.defpath}")
    assert list(tmp_path.glob("empty cache/packages/core-*/yaml/*win_amd64.pyd"))


@pytest.mark.parametrize("version", VERSIONS)
def test_the_core_has_a_pinned_wheel_on_each_platform(uv, tmp_path, version):
    def install_for(platform):
        target = ["--python-version", version, "--python-platform", platform]
        target += ["--python", sys.executable, "--target", tmp_path / platform]
        # Without --no-deps, so that a requirement that is not pinned is an error.
        options = ["--only-binary", ":all:", "--require-hashes", "-r", CORE.pins_file]
        run(uv, "pip", "install", *target, *options)
        return list((tmp_path / platform).glob("yaml/_yaml.*"))

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(install_for, PLATFORMS))


@pytest.mark.parametrize("version", VERSIONS)
def test_ranking_the_log_has_wheels_on_each_platform(uv, version):
    for platform in PLATFORMS:
        target = ["--python-version", version, "--python-platform", platform]
        options = ["--only-binary", ":all:", "--python", sys.executable, *target]
        assert "numpy==" in run(uv, "pip", "compile", LOG_RANKING.pins_file, *options).stdout


def test_both_stemmers_give_the_same_stems(tmp_path):
    interpreter = new_python("ours", tmp_path / "venv")
    run(interpreter, "-m", "pip", "install", "-r", CORE.pins_file, "-r", FAST_STEMS.pins_file)
    words = set()
    for file in [*public_data("bundles").rglob("*.md"), *Path(os.__file__).parent.glob("*.py")]:
        words.update(re.findall(r"[^\W\d_]+", file.read_text("utf-8", "replace").casefold()))
    assert len(words) > 15_000
    samples = {
        "english": sorted(words),
        "russian": ["очереди", "платежами", "замороженный"],
        "greek": ["πληρωμες", "παγωμενος", "λογαριασμων"],
        "arabic": ["المدفوعات", "والفواتير", "يكتبون"],
        "hindi": ["भुगतानों", "लड़कियाँ", "चलाएगा"],
    }
    script = """
import json, sys
from okf_memory.search.stemmers import pure_stemmer_for, stemmer_for
samples = json.load(sys.stdin).items()
for stemmer in (pure_stemmer_for, stemmer_for):
    print(json.dumps([stemmer(language)(words) for language, words in samples]))
assert "Stemmer" in sys.modules
"""
    done = run(interpreter, "-B", "-c", script, stdin=json.dumps(samples), cwd=ROOT / "scripts")
    pure, compiled = map(json.loads, done.stdout.splitlines())
    assert pure == compiled != list(samples.values())
