"""Our own JavaScript passes Biome's linter and formatter, as biome.json sets them.

The page's scripts are joined into one, so a name that looks unused in one is allowed there.
"""

from installing import run
from programs import from_npm
from support import ROOT


def test_biome_finds_nothing_to_mend():
    biome = from_npm("@biomejs/biome", "2.6.12") / ".bin/biome"
    done = run(biome, "check", "--error-on-warnings", "templates", "tests", cwd=ROOT, status=None)
    assert done.returncode == 0, f"{done.stderr}\nTry: {biome} check --write templates tests"
