"""What a change does against the checks that it adds itself.

This is advice, and `guard` ignores it: a long branch has lines that were written before the rule.
"""

import re

from okf_memory.checks.engine import text_of
from okf_memory.checks.rules import CheckedRule, Offence
from okf_memory.format.refs import parse_ref
from okf_memory.governance.guarded_change import GuardedChange, read_versions
from okf_memory.governance.guarded_checks import judge
from okf_memory.locations import MANIFEST


def own_offences(change: GuardedChange, rules: list[CheckedRule]) -> list[Offence]:
    """The offences that the change writes, in order of file and line."""
    installed = _written_by_install(change)
    change = change._replace(paths=[path for path in change.paths if path not in installed])
    offences = judge(change, rules).offences
    # A new rule names files as they are now. An old line may have come from any other.
    every_file = (parse_ref("**"),)
    widened = {offence.rule._replace(refs=every_file) for offence in offences}
    new_anywhere = set(map(_key_of, judge(change, list(widened)).offences))
    written = [
        offence
        for offence in offences
        if offence.check.kind == "change_with" or _key_of(offence) in new_anywhere
    ]
    return sorted(written, key=lambda offence: (offence.path, offence.line))


def _key_of(offence: Offence) -> tuple[object, ...]:
    return offence.rule.address, offence.check, offence.path, offence.line


def _written_by_install(change: GuardedChange) -> set[str]:
    """If the change installs or upgrades okf, the files that this writes or adds to."""
    if MANIFEST not in change.paths:
        return set()
    [manifest] = read_versions(change.root, change.after, [MANIFEST])
    # Each path that it records is the first word of a string. Our block has only a digest there.
    first_words = re.findall(r'"([^"\s]+)', text_of(manifest) or "")
    return {*first_words, "AGENTS.md", "CLAUDE.md"}
