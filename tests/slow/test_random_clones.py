"""Two or three clones write, branch, pull and push at random. `Project.git` fails on a conflict."""

import os

import pytest

from clones import Team


@pytest.mark.parametrize("seed", range(1, int(os.environ.get("OKF_TEST_SEEDS", "4")) + 1))
def test_unrelated_work_merges(tmp_path, seed):
    team = Team(tmp_path, seed)
    team.work(steps=30)
    team.assert_settles()
