import pytest

from okf_memory.disk.files import read_bytes
from okf_memory.errors import Refusal


def test_a_bundle_may_be_behind_a_link_but_no_path_leads_out_of_it(folder):
    folder.write("real/a.md", "inside")
    folder.write("outside.md", "outside")
    (folder / "real/out.md").symlink_to("../outside.md")
    (folder / "linked").symlink_to("real")
    for bundle in ("real", "linked"):
        assert read_bytes(str(folder / bundle), "a.md") == b"inside"
        for path in ("out.md", "../outside.md"):
            with pytest.raises(Refusal, match="leads outside"):
                read_bytes(str(folder / bundle), path)


@pytest.mark.parametrize("name", ["a\0.md", "\ud800.md"])
def test_a_name_that_no_file_can_have_is_a_missing_file(folder, name):
    assert read_bytes(str(folder.root), name) is None
