"""Nine of the public bundles. The tenth, of 1,838 concepts, is among the slow tests."""

import pytest

from public_bundles import SMALL, check_edits, check_index, check_reads


@pytest.mark.parametrize("name", SMALL)
def test_a_public_bundle(folder, name):
    folder.copy_bundle(name)
    concepts = check_reads(folder, name)
    check_index(folder)
    check_edits(folder, concepts)
