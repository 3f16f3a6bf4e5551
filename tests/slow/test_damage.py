"""Every kind of damage that the quick property test draws from, and those too slow for it."""

import pytest

from damage import QUICK_DAMAGE, SLOW_DAMAGE, Scene, assert_never_silent


@pytest.mark.parametrize("harm", QUICK_DAMAGE + SLOW_DAMAGE)
def test_an_edit_of_a_held_file_never_passes_in_silence(harm, tmp_path):
    with Scene(tmp_path, seed=1) as scene:
        harm(scene)
        assert_never_silent(scene)
