"""What is read from a command's text, without running it."""

import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okf_memory import dependencies
from okf_memory.shell.reading import named_paths, places_reached, reach_of
from okf_memory.shell.script import read_steps
from okf_memory.shell.writes import plain_writes


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("shell")
    (root / "d").mkdir()
    for name in ("a", "b", "d/x.py", "d/y.py", "d/two words", "d/[id].ts"):
        (root / name).write_text("1\n")
    return str(root)


def written(root, command, dialect="bash"):
    writes = plain_writes(read_steps(command, dialect, root))
    return ",".join(sorted({os.path.relpath(write.path, root) for write in writes}))


# These need no grammar.
SIMPLE = {
    "echo 1 > a": "a",
    "echo 1>>a": "a",
    "make &> a": "a",
    "make 2> a": "a",
    "echo 1 >| a": "a",
    "> a": "a",
    ": > a": "a",
    "make 2>&1 | tee -a a b": "a,b",
    "cat > a <<'EOF'\nrm b\nEOF": "a",
    "cat <<EOF > a\nx > b\nEOF": "a",
    "sed -i s/1/2/ a b": "a,b",
    "sed -i.bak -e s/a/b/ -e 1d a": "a",
    "sed -i '' 's/a/b/' a": "a",
    "sed -Ei 's/a>b/b/' a": "a",
    "sed --in-place=.old -f b a": "a",
    "sed s/1/2/ a -i": "a",
    "perl -pi -e 's/1/2/' a": "a",
    "perl -0777 -i.bak -pe 's/1/2/' a": "a",
    "awk -i inplace '{print}' a": "a",
    "rm -f -- a": "a",
    "/bin/rm a": "a",
    "\\rm a": "a",
    "rm -rf d": "d",
    "mv a c": "a,c",
    "mv a d": "a,d/a",
    "cp a b d/": "d/a,d/b",
    "cp -t d a": "d/a",
    "install -m 644 a b": "b",
    "ln -sf a b": "b",
    "dd if=a of=b": "b",
    "truncate -s 0 a": "a",
    "touch a new": "new",
    "sort -o a b": "a",
    "curl -fsSLo a example.invalid": "a",
    "patch a < b": "a",
    "cd d && rm x.py": "d/x.py",
    "cd d; echo 1 > ../a": "a",
    "cd d && cd - && rm a": "a",
    "pushd d; rm x.py; popd; rm a": "a,d/x.py",
    "sudo -u root env A=1 nice -n 2 timeout 5 rm a": "a",
    "bash -lc 'cd d && rm x.py'; rm a": "a,d/x.py",
    "eval 'rm a'": "a",
    "rm d/*.py": "d/x.py,d/y.py",
    "rm d/{x,y}.py": "d/x.py,d/y.py",
    "rm 'd/two words'": "d/two words",
    "rm d/two\\ words": "d/two words",
    "rm 'd/[id].ts'": "d/[id].ts",
    'rm "$PWD/a"': "a",
    "rm \\\n a": "a",
    "ls | head\nls a | cat | cat\nrm b > c": "b,c",
    "if true; then rm a; fi": "a",
    "echo a b | xargs rm": "a,b",
    "echo a | xargs -I {} cp b {}": "a",
    "find d -name '*.py' -delete": "d",
    "find d -type f -exec sed -i s/1/2/ {} +": "d",
    "find d -print0 | xargs -0 rm": "d",
    "git rm -q a": "a",
    "git mv a c": "a,c",
    "git checkout -- a": "a",
    "git checkout other a": "a",
    "git checkout -q other -- a": "a",
    "git checkout --theirs a": "a",
    "git -C d restore x.py": "d/x.py",
    "git restore -s HEAD~1 -SW a": "a",
    "git status && rm a": "a",
    "cat a > /dev/null 2>&1": "",
    "echo 'rm a > b'": "",
    "grep '>' a": "",
    "echo 1 >&2": "",
    "# rm a": "",
    "sed -n 1p a": "",
    "sed -e 's/i/1/' a": "",
    "perl -Mstrict -ne print a": "",
    "rm d": "",
    "rm --help a": "",
    "command -v rm a": "",
    'cd "$NOT_SET" && rm a': "",
    'rm "$NOT_SET/a"': "",
    "find d -name '*.py' -exec cat {} +": "",
    "find d -name x -newer a -delete": "",
    "git checkout other": "",
    "git checkout -b a": "",
    "git restore --staged a": "",
    "git rm --cached a": "",
    "git commit -m 'rm a > b'": "",
}
WITH_GRAMMAR = {
    "(cd d && rm x.py); rm a": "a,d/x.py",
    "{ cd d; ls; } > a": "a",
    'echo "$(rm a)" `rm b`': "a,b",
    "tee >(cat > a)": "a",
    'f=d/x.py; sed -i s/1/2/ "$f"': "d/x.py",
    'export D=d; rm "${D}/two words"': "d/two words",
    "F='a b'; rm $F": "a,b",
    'for f in d/*.py; do echo 1 >> "$f"; done': "d/x.py,d/y.py",
    "A=1 rm 2>/dev/null a": "a",
    "cat <<EOF | tee a\n1\nEOF\nrm b": "a,b",
    "bash <<'EOF'\nrm a\nEOF": "a",
    'cd "$(pwd)/d" && rm x.py': "d/x.py",
    "git commit -m \"$(cat <<'EOF'\nit's done\nrm a\nEOF\n)\"": "",
    "python3 - <<'EOF'\nif 2 > a: pass\nEOF": "",
    "[[ b > a ]] && (( 2 > a ))": "",
    "f=a; read f; rm $f": "",
    "tidy() { rm a; }": "",
}
POWERSHELL = {
    "Set-Content d\\x.py b": "d/x.py",
    "Set-Content -Value b -Path '.\\d\\two words'": "d/two words",
    "add-content -LiteralPath:a 'x, y'": "a",
    "'x' > a; 'y' >> b": "a,b",
    "(Get-Content b) -replace 'a','b' | Out-File -Encoding utf8 a": "a",
    "Remove-Item a,b -Force": "a,b",
    "rm -r d": "d",
    "del d\\*.py": "d/x.py,d/y.py",
    "Move-Item -Destination c -Path a": "a,c",
    "Copy-Item a d": "d/a",
    "Rename-Item d\\x.py z.py": "d/x.py,d/z.py",
    "Set-Location d; Clear-Content x.py": "d/x.py",
    "if ($ok) { Remove-Item a }": "a",
    "& git checkout -- d\\x.py": "d/x.py",
    "Set-Content a @'\nit's\nrm b\n'@": "a",
    "Get-Content a | Select-String '>' 2>&1": "",
    "Remove-Item a -WhatIf": "",
    "Get-Content a > $null": "",
    "New-Item -ItemType Directory e": "",
}


def test_bash_commands(root):
    expected = SIMPLE | WITH_GRAMMAR
    assert {command: written(root, command) for command in expected} == expected


def test_simple_commands_are_read_even_without_the_parser(root, monkeypatch):
    monkeypatch.setattr(dependencies, "activate", lambda group: False)
    assert {command: written(root, command) for command in SIMPLE} == SIMPLE
    assert written(root, "(cd d && ls); rm x.py") == ""


def test_powershell_commands(root):
    assert {command: written(root, command, "powershell") for command in POWERSHELL} == POWERSHELL


@pytest.mark.parametrize(
    "command", ["(" * 5_000 + "ls" + ")" * 5_000, "ls && " * 20_000 + "ls", "echo 'open"]
)
def test_a_command_that_cannot_be_read_may_change_anything(root, command):
    assert reach_of(read_steps(command, "bash", root)).edits


def test_any_text_is_read_without_failing(root):
    words = {
        word for command in [*SIMPLE, *WITH_GRAMMAR, *POWERSHELL] for word in command.split(" ")
    }
    pieces = st.sampled_from([*sorted(words), "\0", "\ud800", "\n", "~", "~x", "''", "x" * 300])

    @settings(max_examples=200)
    @given(st.lists(pieces, max_size=8), st.sampled_from(["bash", "powershell"]))
    def check(command, dialect):
        steps = read_steps(" ".join(command), dialect, root)
        reach_of(steps)
        paths = [write.path for write in plain_writes(steps)]
        paths += [*named_paths(steps), *places_reached(steps)]
        assert all(os.path.isabs(path) and "\0" not in path for path in paths)

    check()
