"""Leads from messages: reverts, and commits that state a reason or reject an option."""

import re
from collections import Counter
from typing import NamedTuple

from okf_memory.codebase.path_kinds import is_product_source, is_source
from okf_memory.git.commits import Commit
from okf_memory.importing.leads import messages
from okf_memory.importing.leads.changed_files import ChangedFiles
from okf_memory.importing.leads.cues import cue_weights
from okf_memory.importing.leads.lead import MOST_PATHS, Kind, Lead, quote, short_id
from okf_memory.secrets.redaction import redact

# Each step costs more than the one before, and so takes only the best of it.
_MOST_READ_CLOSELY = 1_500
_MOST_LOOKED_UP = 250
_MOST_LEADS = 30
_MOST_UNEXPLAINED = 2

_LEAST_WEIGHT = 2
_TEMPLATE_REPEATS = 4  # a sentence in this many messages comes from a template
_REJECTION_WEIGHT = 4
_CHANGELOG_ITEMS = 4
_SWEEPING_FILES = 25
_HALF_WEIGHT_AGE = 2_000  # in commits: an old reason is less likely to hold
_SUBJECT_WIDTH = 100
_EXCERPT_WIDTH = 300
_ROOM_FOR_MARKS = 2 * len(f" {messages.OMISSION}")


class _Candidate(NamedTuple):
    score: float
    commit: Commit


class MessageLeads:
    """`commits` is the whole history, newest first. Only those in `wanted` may be leads."""

    def __init__(self, commits: list[Commit], wanted: set[str], files: ChangedFiles) -> None:
        self._files = files
        self._ages = {commit.id: age for age, commit in enumerate(commits)}
        self._template: set[str] = set()
        reverts, self._others = _standing_commits(commits)
        self._reverts = [commit for commit in reverts if commit.id in wanted]
        self._others = [commit for commit in self._others if commit.id in wanted]

    def find(self) -> list[Lead]:
        """The reverts, and the reasons, each with the best first."""
        rough = [_Candidate(self._rough_score(commit), commit) for commit in self._others]
        promising = [each.commit for each in _best(rough, _MOST_READ_CLOSELY)]
        reverts = self._reverts[:_MOST_READ_CLOSELY]
        sentences = {each.id: messages.sentences_of(each.body) for each in reverts + promising}
        repeats = Counter(text for texts in sentences.values() for text in set(texts))
        self._template = {text for text, count in repeats.items() if count >= _TEMPLATE_REPEATS}

        scored_reverts = []
        for commit in reverts:
            score = _revert_score(commit, self._own(sentences[commit.id]))
            scored_reverts.append(_Candidate(score * self._recency(commit), commit))
        scored_reasons = []
        for commit in promising:
            score = _reason_score(commit, self._own(sentences[commit.id]))
            scored_reasons.append(_Candidate(score * self._recency(commit), commit))
        return self._leads("revert", scored_reverts) + self._leads("reason", scored_reasons)

    def _rough_score(self, commit: Commit) -> float:
        text = f"{commit.subject}\n{commit.body}"[: messages.LONGEST_MESSAGE]
        weight = _combined(cue_weights(text))
        if weight < _LEAST_WEIGHT:
            return 0
        return weight * self._recency(commit)

    def _recency(self, commit: Commit) -> float:
        return 0.5 + 0.5 / (1 + self._ages[commit.id] / _HALF_WEIGHT_AGE)

    def _own(self, sentences: list[str]) -> list[str]:
        return [sentence for sentence in sentences if sentence not in self._template]

    def _leads(self, kind: Kind, candidates: list[_Candidate]) -> list[Lead]:
        candidates = _best(candidates, _MOST_LOOKED_UP)
        self._files.add([each.commit for each in candidates])
        weighed = []
        for score, commit in candidates:
            weighed.append(_Candidate(score * self._bearing(commit), commit))
        leads = []
        quoted: set[str] = set()
        for _, commit in _best(weighed, _MOST_LEADS):
            lead = self._lead(kind, commit)
            # A cherry-pick repeats a message, and so may a merge.
            quotes = [messages.plain_subject(text) for text in lead["quotes"]]
            if quotes[-1] not in quoted and not _is_trivial(lead):
                leads.append(lead)
            quoted.update(quotes)
        unexplained = [lead for lead in leads if _is_unexplained(lead)]
        return [lead for lead in leads if lead not in unexplained[_MOST_UNEXPLAINED:]]

    def _bearing(self, commit: Commit) -> float:
        """How much a commit bears on today's code, from 0 to 1."""
        if not self._files.are_known:
            return 1
        paths = self._files.paths[commit.id]
        size = self._files.sizes[commit.id]
        if not size:
            return 0.5  # an empty commit, or one that pins a version in a lockfile
        if not paths:
            return 0
        bearing = 0.5 + 0.5 * len(paths) / size
        if size > _SWEEPING_FILES:
            bearing *= 0.6
        if not is_source(paths[0]):
            bearing *= 0.5
        return bearing

    def _lead(self, kind: Kind, commit: Commit) -> Lead:
        # A secret is known by what is around it, so the message is redacted whole.
        subject, _, body = redact(f"{commit.subject}\n{commit.body}").partition("\n")
        quotes = [quote(subject, _SUBJECT_WIDTH)]
        sentences = self._own(messages.sentences_of(body))
        if len(subject) > _SUBJECT_WIDTH and cue_weights(subject):
            quotes = [quote(subject, _EXCERPT_WIDTH)]
        if sentences:
            quotes.append(quote(_excerpt(sentences), _EXCERPT_WIDTH + _ROOM_FOR_MARKS))
        paths = self._files.paths[commit.id]
        return Lead(
            kind=kind,
            commits=[short_id(commit.id)],
            date=commit.date,
            paths=paths[:MOST_PATHS],
            count=len(paths),
            quotes=quotes,
        )


def _standing_commits(commits: list[Commit]) -> tuple[list[Commit], list[Commit]]:
    """The reverts and the other commits by people, without those that were undone later."""
    reverts = []
    others = []
    names = {name for commit in commits for name in messages.names_of(commit)}
    undone: set[str] = set()
    undone_subjects: set[str] = set()
    later_subjects = set()
    for commit in commits:
        subject = messages.plain_subject(commit.subject)
        if not undone.isdisjoint(messages.names_of(commit)):
            continue
        if subject in undone_subjects:
            undone_subjects.remove(subject)  # An older commit with this subject still stands.
            continue
        if messages.is_revert(commit):
            original = messages.reverted_subject(commit)
            if named := names.intersection(messages.reverted_names(commit)):
                undone.update(named)
            elif original:
                undone_subjects.add(original)  # It names none, or a rebase changed the id.
            has_landed_again = original and original in later_subjects
            undoes_a_revert = original.startswith("Revert") or commit.subject.startswith("Reapply")
            if not has_landed_again and not undoes_a_revert:
                reverts.append(commit)
        elif not messages.is_by_bot(commit):
            others.append(commit)
        later_subjects.add(subject)
    return reverts, others


def _is_unexplained(lead: Lead) -> bool:
    subject, *excerpt = lead["quotes"]
    if lead["kind"] == "revert":
        # What it quotes is the reason for the change, and not for undoing it.
        subject = re.sub(r'".*"', "", subject)
    return not excerpt and not cue_weights(subject)


def _is_trivial(lead: Lead) -> bool:
    """Whether it gives no reason, and changed only tests, samples or docs."""
    if not _is_unexplained(lead) or not lead["paths"]:
        return False
    return not is_product_source(lead["paths"][0])


def _best(candidates: list[_Candidate], most: int) -> list[_Candidate]:
    scored = [each for each in candidates if each.score > 0]
    return sorted(scored, key=lambda each: -each.score)[:most]


def _combined(weights: list[int]) -> float:
    """The heaviest cue, and less for each further one, so that mere length does not win."""
    return sum(weight / place for place, weight in enumerate(weights[:4], start=1))


def _reason_score(commit: Commit, sentences: list[str]) -> float:
    weight = _combined(cue_weights(" ".join([commit.subject, *sentences])))
    if weight < _LEAST_WEIGHT:
        return 0
    # What counts most is the part that will be quoted.
    score = weight + 2 * _combined(cue_weights(f"{commit.subject} {_excerpt(sentences)}"))
    if messages.is_chore(commit) or _only_lists_changes(commit, sentences):
        return score / 3
    return score


def _only_lists_changes(commit: Commit, sentences: list[str]) -> bool:
    """Whether its cues are all in a long list, where "must not" or "instead of" is no reason."""
    items = [text for text in sentences if text.startswith("- ")]
    if len(items) < _CHANGELOG_ITEMS:
        return False
    prose = [text for text in sentences if not text.startswith("- ")]
    if cue_weights(" ".join([commit.subject, *prose])):
        return False
    listed = " ".join(items)
    return _REJECTION_WEIGHT not in cue_weights(listed) and "because" not in listed.lower()


def _revert_score(commit: Commit, sentences: list[str]) -> float:
    """Those that say why come first. One that does not is still a question for the user."""
    weight = _combined(cue_weights(" ".join([commit.subject, *sentences])))
    if messages.is_cosmetic(commit) and not weight:
        return 0
    if sentences or weight:
        return 4 + weight
    undone = commit._replace(subject=messages.reverted_subject(commit))
    if messages.is_chore(undone) or messages.is_by_bot(commit):
        return 0
    return 0.5


def _excerpt(sentences: list[str]) -> str:
    """The sentence with the heaviest cues, and those around it that fit. Cuts are marked."""
    if not sentences:
        return ""
    weights = [_combined(cue_weights(sentence)) for sentence in sentences]
    start = weights.index(max(weights))
    end = start + 1
    while end < len(sentences) and len(" ".join(sentences[start : end + 1])) < _EXCERPT_WIDTH:
        end += 1
    while start and len(" ".join(sentences[start - 1 : end])) < _EXCERPT_WIDTH:
        start -= 1
    kept = sentences[start:end]
    if start:
        kept.insert(0, messages.OMISSION)
    if end < len(sentences) and not kept[-1].endswith(messages.OMISSION):
        kept.append(messages.OMISSION)
    return " ".join(kept)
