"""Why a person should look at a concept: every reason, the evidence, and the commands to run."""

import os
import posixpath
import re
from functools import cached_property
from typing import Literal, NamedTuple, NotRequired, TypedDict

from okf_memory.audit.sync import evidence_against
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.format.checks import faults_of, why_idle
from okf_memory.format.concept import Concept
from okf_memory.format.refs import parse_refs
from okf_memory.format.text import one_line
from okf_memory.format.times import parse_time
from okf_memory.freshness.assess import freshness_of
from okf_memory.freshness.baselines import parse_key
from okf_memory.freshness.moved_members import new_names_of
from okf_memory.freshness.states import FLAGGED_STATES, UNCOMMITTED, Freshness, is_expired
from okf_memory.git.run import git
from okf_memory.locations import command_line
from okf_memory.recall.summary import Summary
from okf_memory.secrets.redaction import redact
from okf_memory.store.bundle import Bundle

# In the order of the page's review list. `changed` alone asks for no review.
Word = Literal[
    "broken", "suspect", "expired", "malformed", "unproven", "edited", "dead link", "changed"
]

_MOST_REASONS = 100
_MOST_DIFFS = 50  # in a bundle, as each one runs git
_DIFF_CHARACTERS = 3_000
_COMMIT_WIDTH = 240
# A reason that ends with words of the concept, such as "a.py lost `1`" or "a.py gained 5 (`five`)"
_ENDS_IN_OWN_WORDS = r".* (lost|gained|changed at|named for) [`\d].*`\)?"


class Step(NamedTuple):
    """What may be done about a concern. The page's script gets it as an array, in this order.

    A command is pasted as it is, so it has no blank to fill in. Text is mended in its file.
    """

    when: str
    command: str  # may be empty


class Concern(TypedDict):
    word: Word
    reasons: list[str]
    steps: list[Step]
    commit: NotRequired[str]  # the one behind the first reason
    diff: NotRequired[str]


class ConcernFinder:
    """Finds the concerns about the concepts of one bundle."""

    def __init__(self, bundle: Bundle, broken_links: dict[str, list[str]]) -> None:
        self._bundle = bundle
        self._broken_links = broken_links
        self._diffs_left = _MOST_DIFFS
        self._commit_lines: dict[str, str] = {}
        # Others read the page, so a command names no path that is only on this computer.
        self._okf = ["okf"]
        if os.path.isfile(os.path.join(bundle.root, LAUNCHER)):
            self._okf = ["python3", LAUNCHER]

    def about(
        self, concept: Concept, summary: Summary, *, is_unproven: bool
    ) -> tuple[list[Concern], Concern | None]:
        """The concerns that ask for a review, and any change to the code that does not."""
        if concept.deprecated:
            return [], None
        address = summary["concept_id"]
        if self._bundle.package and not self._bundle.prefix:
            address = f"{self._bundle.folder}:{concept.id}"  # commands are run from the root
        file = self._file_of(concept)
        concerns = []
        drift = None
        if summary["freshness"] in FLAGGED_STATES:
            freshness = self._without_untracked(freshness_of(self._bundle, concept), concept)
            if freshness.state == "expired":  # which has a concern of its own
                freshness = freshness._replace(state="changed")
            if freshness.suspect:
                concerns.append(self._suspicion(concept, address, freshness))
            elif freshness.reasons:
                drift = self._drift(concept, address, freshness)
        if is_expired(concept):
            concerns.append(self._expiry(concept, address))
        if faults := _faults_in(concept, summary):
            step = self._step(f"Mend {file}, then run", "validate")
            concerns.append(_concern("malformed", faults, step))
        if is_unproven:
            when = f"Say how you know, under a heading `Evidence` in {file}. Then run"
            step = self._step(when, "spec", address)
            concerns.append(_concern("unproven", ["it is marked done without evidence"], step))
        if summary.get("changed_since_review"):
            reason = "its text has changed since a person reviewed it"
            look = self._step("To see what happened", "log", address)
            verify = self._step("If it is right", "verify", address)
            concerns.append(_concern("edited", [reason], look, verify))
        if hrefs := self._broken_links.get(concept.path):
            reasons = [f"`{href}` leads to no concept" for href in dict.fromkeys(hrefs)]
            step = self._step("Mend or remove each link. If its target was moved", "check", "--fix")
            concerns.append(_concern("dead link", reasons, step))
        if self._bundle.scope.startswith("@"):
            advice = f"`{self._bundle.scope}` is read-only here. Mend it where it comes from"
            for concern in concerns:
                concern["steps"] = [Step(advice, "")]
        return concerns, drift

    def _without_untracked(self, freshness: Freshness, concept: Concept) -> Freshness:
        """`freshness` without the files that git does not track, unless a ref spells them out."""
        named = {ref.pattern for ref in parse_refs(concept.refs).values()}

        def may_show(key: str) -> bool:
            path = parse_key(key).pattern
            return path in named or path not in self._untracked

        return freshness._replace(
            files=tuple(filter(may_show, freshness.files)),
            keys=tuple(filter(may_show, freshness.keys)),
            moves=tuple((old, new) for old, new in freshness.moves if may_show(new)),
        )

    @cached_property
    def _untracked(self) -> set[str]:
        return set(self._bundle.code.untracked())

    def _file_of(self, concept: Concept) -> str:
        """The concept's file, without a path that is only on this computer."""
        bundle = self._bundle
        if bundle.scope == "project":
            return f"`{posixpath.normpath(f'{bundle.folder}/{concept.path}')}`"
        return f"`{concept.path}` in the {bundle.scope} bundle"

    def _suspicion(self, concept: Concept, address: str, freshness: Freshness) -> Concern:
        reasons = [_spelt_out(reason) for reason in freshness._replace(commit="").reasons]
        if freshness.state == "broken":
            concern = _concern("broken", reasons, *self._repairs(concept, address, freshness))
        else:
            file = self._file_of(concept)
            when = f"Correct what is now false in {file}, its body too. Once all of it is true"
            concern = _concern("suspect", reasons, self._step(when, "confirm", address))
        if freshness.commit:
            concern["commit"] = self._commit_line(freshness.commit)
        if self._diffs_left:
            self._diffs_left -= 1
            concern["diff"] = evidence_against(
                self._bundle, concept, freshness, _DIFF_CHARACTERS, shows_removed=False
            )
        else:
            concern["steps"].insert(0, self._step("To see the changes", "sync"))
        return concern

    def _repairs(self, concept: Concept, address: str, freshness: Freshness) -> list[Step]:
        """The steps for a broken concept. The confirm comes after the text is mended."""
        steps = []
        if new_names := new_names_of(self._bundle, concept, freshness.gone_refs):
            arguments = []
            for ref in concept.refs:
                arguments += ["--code-ref", new_names.get(ref, ref)]
            when = f"If it was renamed to `{'`, `'.join(new_names.values())}`"
            steps.append(self._step(when, "update", address, *arguments))
        when = f"Correct each mention of what is gone in {self._file_of(concept)}, then run"
        steps.append(self._step(when, "check"))
        when = "If it is then suspect, correct whatever else is false. Once all of it is true"
        steps.append(self._step(when, "confirm", address))
        steps.append(self._step("If it no longer applies", "deprecate", address))
        return steps

    def _drift(self, concept: Concept, address: str, freshness: Freshness) -> Concern:
        if freshness.lost_refs:
            step = self._step("To follow the files that moved", "check", "--fix")
        elif concept.holds or concept.has_checks:
            step = self._step("To see whether this branch breaks the rule", "review")
        else:
            step = self._step("If all of it is still true", "confirm", address)
        return _concern("changed", freshness.reasons, step)

    def _expiry(self, concept: Concept, address: str) -> Concern:
        stale_after = concept.text("stale_after")
        reason = f"it was due for review on {stale_after.removesuffix('T00:00:00Z')}"
        if parse_time(stale_after) is None:
            reason = f"its `stale_after` is not a date: {stale_after}"
        renew = self._step("If it is still true", "update", address, "--stale-after", "6mo")
        retire = self._step("If it no longer applies", "deprecate", address)
        return _concern("expired", [reason], renew, retire)

    def _commit_line(self, commit: str) -> str:
        """For example "Commit `4f1c2ab` by Ana, 2027-01-05: Raise the limit"."""
        if commit == UNCOMMITTED:
            return "The change is not yet committed."
        if commit not in self._commit_lines:
            layout = "--format= by %an, %as: %s"
            details = git(self._bundle.root, "log", "-1", layout, commit, "--") or ""
            line = f"Commit `{commit}`{redact(details)}"
            self._commit_lines[commit] = one_line(line, _COMMIT_WIDTH)
        return self._commit_lines[commit]

    def _step(self, when: str, *arguments: str) -> Step:
        return Step(when, command_line(*self._okf, *arguments))


def _spelt_out(reason: str) -> str:
    if re.fullmatch(_ENDS_IN_OWN_WORDS, reason):
        return f"{reason}, which this concept mentions"
    return reason


def _concern(word: Word, reasons: list[str], *steps: Step) -> Concern:
    listed = reasons[:_MOST_REASONS]
    if len(reasons) > _MOST_REASONS:
        listed.append(f"and {len(reasons) - _MOST_REASONS:,} more")
    return {"word": word, "reasons": listed, "steps": list(steps)}


def _faults_in(concept: Concept, summary: Summary) -> list[str]:
    """What keeps the file from being read, or its checks from running."""
    faults = [*summary.get("parse_warnings", []), *faults_of(concept)]
    if idle := why_idle(concept):
        faults.append(idle)
    return faults
