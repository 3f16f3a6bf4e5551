"""The files that every bundle has for okf and git, whatever has been written to it.

They get the same bytes on every branch, so that two branches which add them merge.
"""

from contextlib import suppress

from okf_memory.disk.files import read_text
from okf_memory.errors import Refusal
from okf_memory.format.text import newline_of, split_bom
from okf_memory.git.attributes import attribute_values
from okf_memory.store.bundle_signs import OWN_FOLDER
from okf_memory.store.ledger import FOLDED, LISTED, PENDING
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
_OFF = {"unset", "false"}  # as git reports `-name` and `name=false`

_BUNDLE_ATTRIBUTES = ".gitattributes"
_NO_OTHER_DRIVER = {"unspecified", "union"}
_UNION_HEADING = "# okf-memory: git keeps both sides of these files, and the next write tidies up."
# People write in these too, and may have chosen how they merge.
_SHARED_PATTERNS = ("index.md", "/log.md")
_OWN_PATTERNS = (f"/{OWN_FOLDER}/**/*.jsonl", f"/{LISTED}", f"/{_BUNDLE_ATTRIBUTES}")
_OUTSIDE_LFS = """\
# okf-memory: in Git LFS, these files could not be merged.
* !filter !diff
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
        with suppress(Refusal):
            _have_git_keep_both_sides(staging)
        with suppress(Refusal):
            _keep_out_of_lfs(staging)


def _have_git_keep_both_sides(staging: Staging) -> None:
    """Let two folds merge, except in a Markdown file that the user merges in another way."""
    bom, rules = split_bom(staging.read(_BUNDLE_ATTRIBUTES) or "")
    if _UNION_HEADING in rules:
        return
    bundle = staging.bundle
    lines = [_UNION_HEADING]
    for pattern in _SHARED_PATTERNS:
        path = f"{bundle.folder}/{pattern.removeprefix('/')}"
        if (
            not bundle.in_git
            or attribute_values(bundle.root, ["merge"], [path]) <= _NO_OTHER_DRIVER
        ):
            lines.append(f"{pattern} merge=union")
    lines += [f"{pattern} merge=union" for pattern in _OWN_PATTERNS]
    union_rules = "".join(line + newline_of(rules) for line in lines)
    staging.put(_BUNDLE_ATTRIBUTES, bom + union_rules + rules)


def _keep_out_of_lfs(staging: Staging) -> None:
    """Exempt our files from a rule such as `*.jsonl filter=lfs`, which is meant for data sets.

    Any other filter stays, since it may be one that encrypts.
    """
    bundle = staging.bundle
    if not bundle.in_git or "filter=lfs" not in read_text(bundle.root, ".gitattributes"):
        return
    bom, rules = split_bom(staging.read(_ATTRIBUTES) or "")
    paths = [f"{bundle.folder}/{sample}" for sample in (FOLDED, LISTED, SETTINGS)]
    if "!filter" not in rules and "lfs" in attribute_values(bundle.root, ["filter"], paths):
        staging.put(_ATTRIBUTES, bom + _OUTSIDE_LFS.replace("\n", newline_of(rules)) + rules)


def _mark_as_generated(staging: Staging) -> None:
    """Mark the bookkeeping as generated, unless the user has had their say on that."""
    bom, rules = split_bom(staging.read(_ATTRIBUTES) or "")
    if any(attribute in rules for attribute in _GENERATED):
        return
    bundle = staging.bundle
    # Our file would overrule theirs in any folder above.
    samples = [FOLDED, f"{PENDING}/any.entry", f"{OWN_FOLDER}/baselines/any.jsonl"]
    paths = [f"{bundle.folder}/{sample}" for sample in samples]
    if bundle.in_git and attribute_values(bundle.root, _GENERATED, paths) & _OFF:
        return
    # Ours go first, since a later line wins.
    marks = _GENERATED_MARKS.replace("\n", newline_of(rules))
    staging.put(_ATTRIBUTES, bom + marks + rules)
