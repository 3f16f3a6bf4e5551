"""Why a person should look at a concept: every reason, the evidence, and the commands to run."""

import os
from typing import Literal, NamedTuple, NotRequired, TypedDict

from okf_memory.audit.sync import evidence_against
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.format.checks import faults_of, why_idle
from okf_memory.format.concept import Concept
from okf_memory.format.text import one_line
from okf_memory.format.times import parse_time
from okf_memory.freshness.assess import freshness_of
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


class Step(NamedTuple):
    """What may be done about a concern. The page's script gets it as an array, in this order."""

    when: str
    command: str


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
        concerns = []
        drift = None
        if summary["freshness"] in FLAGGED_STATES:
            freshness = freshness_of(self._bundle, concept)
            if freshness.state == "expired":  # which has a concern of its own
                freshness = freshness._replace(state="changed")
            if freshness.suspect:
                concerns.append(self._suspicion(concept, address, freshness))
            elif freshness.reasons:
                drift = self._drift(address, freshness)
        if is_expired(concept):
            concerns.append(self._expiry(concept, address))
        if faults := _faults_in(concept, summary):
            step = self._step(f"Mend {concept.path}, then run", "validate")
            concerns.append(_concern("malformed", faults, step))
        if is_unproven:
            evidence = ["--set", "x-okf-evidence=HOW YOU KNOW"]
            step = self._step("Say how you know that it is done", "update", address, *evidence)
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
        return concerns, drift

    def _suspicion(self, concept: Concept, address: str, freshness: Freshness) -> Concern:
        reasons = freshness._replace(commit="").reasons
        reword = self._step("If it is now false", "update", address, "--desc", "WHAT IS TRUE NOW")
        confirm = self._step("If it is still true", "confirm", address)
        rebind = self._step("If the code is elsewhere", "update", address, "--code-ref", "EACH REF")
        retire = self._step("If it no longer applies", "deprecate", address)
        if freshness.gone_refs:
            concern = _concern("broken", reasons, rebind, retire)
        elif freshness.state == "broken":
            concern = _concern("broken", reasons, reword, retire)
        else:
            concern = _concern("suspect", reasons, confirm, reword)
        if freshness.commit:
            concern["commit"] = self._commit_line(freshness.commit)
        if self._diffs_left:
            self._diffs_left -= 1
            concern["diff"] = evidence_against(self._bundle, concept, freshness, _DIFF_CHARACTERS)
        else:
            concern["steps"].insert(0, self._step("To see the changes", "sync"))
        return concern

    def _drift(self, address: str, freshness: Freshness) -> Concern:
        if freshness.lost_refs:
            step = self._step("To follow the files that moved", "check", "--fix")
        else:
            step = self._step("To clear this note", "confirm", address)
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
