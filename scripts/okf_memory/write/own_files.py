"""The files that every bundle has in our own folder, whatever has been written to it.

They get the same bytes on every branch, so that two branches which add them merge.
"""

from contextlib import suppress

from okf_memory.errors import Refusal
from okf_memory.format.text import newline_of, split_bom
from okf_memory.git.attributes import is_attribute_turned_off
from okf_memory.store.bundle_signs import OWN_FOLDER
from okf_memory.store.ledger import FOLDED, PENDING
from okf_memory.store.settings import SETTINGS, settings_text
from okf_memory.write.staging import Staging

_ATTRIBUTES = f"{OWN_FOLDER}/.gitattributes"
_GENERATED = ("linguist-generated", "gitlab-generated")
# Each file is named, so that settings.json and whatever people add here stay in view.
_GENERATED_MARKS = """\
# okf-memory: pull requests fold this bookkeeping away.
/baselines/** linguist-generated gitlab-generated
/pending/** linguist-generated gitlab-generated
/folded.jsonl linguist-generated gitlab-generated
/listed.txt linguist-generated gitlab-generated
/moves.jsonl linguist-generated gitlab-generated
"""


def add_missing_own_files(staging: Staging) -> None:
    """Add the settings, the pending folder and git's attributes, if the bundle lacks them."""
    if not staging.exists(SETTINGS):
        staging.put(SETTINGS, settings_text({}))
    # Were a fold to empty the folder, git would see the folder itself as renamed or removed.
    if not staging.exists(f"{PENDING}/.keep"):
        staging.put(f"{PENDING}/.keep", "")
    if staging.bundle.scope == "project":
        # A file of the user's that we cannot rewrite is no reason to refuse their write.
        with suppress(Refusal):
            _mark_as_generated(staging)


def _mark_as_generated(staging: Staging) -> None:
    """Mark the bookkeeping as generated, unless the user has had their say on that."""
    bom, rules = split_bom(staging.read(_ATTRIBUTES) or "")
    if any(attribute in rules for attribute in _GENERATED):
        return
    bundle = staging.bundle
    # Our file would overrule theirs in any folder above.
    samples = [FOLDED, f"{PENDING}/any.entry", f"{OWN_FOLDER}/baselines/any.jsonl"]
    paths = [f"{bundle.folder}/{sample}" for sample in samples]
    if bundle.in_git and is_attribute_turned_off(bundle.root, _GENERATED, paths):
        return
    # Ours go first, since a later line wins.
    marks = _GENERATED_MARKS.replace("\n", newline_of(rules))
    staging.put(_ATTRIBUTES, bom + marks + rules)
