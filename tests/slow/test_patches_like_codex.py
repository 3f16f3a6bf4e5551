"""The text that we foresee for a patch is the text that Codex's own patcher writes."""

import random
import subprocess

from okf_memory.clients.patches import changes_in_patch
from programs import from_npm

LINES = ["a", "b", "  b", "c ", "def f():", "", "x – y", "return 1"]


def random_hunk(chance, lines):
    start = chance.randrange(len(lines))
    old = lines[start : start + chance.randint(0, 3)]
    if chance.random() < 0.3:
        old = [line.strip().replace("–", "-") for line in old]
    hunk = [chance.choice(["@@", "@@", f"@@ {chance.choice(LINES[:2])}"])]
    hunk += [f"-{line}" for line in old]
    hunk += [f"+new {chance.randrange(100)}"]
    if chance.random() < 0.1:
        hunk.append("*** End of File")
    return hunk


def test_random_patches(tmp_path):
    modules = from_npm("@openai/codex", "0.177.4")
    patcher = tmp_path / "apply_patch"  # under this name, Codex only applies a patch
    patcher.symlink_to(min(modules.glob("@openai/codex-linux-*/vendor/*/bin/codex")))
    file = tmp_path / "file.txt"
    chance = random.Random(1)
    applied = 0
    for _ in range(200):
        lines = [*chance.choices(LINES, k=12), "end"]
        file.write_text("\n".join(lines) + "\n")
        patch = ["*** Begin Patch", "*** Update File: file.txt"]
        for _ in range(chance.randint(1, 2)):
            patch += random_hunk(chance, lines)
        text = "\n".join([*patch, "*** End Patch"])
        [change] = changes_in_patch(text, str(tmp_path))
        foreseen = change.text_after("")
        env = {"HOME": str(tmp_path)}
        done = subprocess.run([patcher, text], cwd=tmp_path, env=env, capture_output=True)
        if done.returncode == 0:
            applied += 1
            assert foreseen == file.read_text(), (lines, text)
    assert applied > 80
