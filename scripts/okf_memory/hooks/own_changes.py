"""What the agent's own change did to the concepts that are bound to the changed files.

A concept may be suspect already, through a pull or the person's work. So its standing is noted
before an edit or a command, and compared after it. Where it was not noted, git dates the cause.
"""

import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.codebase.word_search import file_has_word
from okf_memory.format.concept import Concept
from okf_memory.format.refs import any_ref_matches
from okf_memory.format.text import one_line
from okf_memory.freshness.assess import baseline_of, freshness_of
from okf_memory.freshness.states import UNCOMMITTED, Freshness
from okf_memory.git.run import git, git_paths
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.hooks.own_steps import OwnSteps
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.store.bundle import Bundle, ScopedConcept

# A command may change thousands of files. Stop looks at the concepts that there was no time for.
_MOST_SECONDS = 1.0
_MOST_NAMED = 3
_WIDTH = 200

_IF_FALSE = "If it is now false, update it (okf_update). Otherwise nothing is needed."
_IF_BROKEN = "Unless you bring that back, update the concept or its refs (okf_update)."
_IF_RULE = "It is a rule: if the change goes against it, mend the change."


class Standing(NamedTuple):
    """How a concept stood before a change. It is kept as JSON."""

    is_suspect: bool
    gone: list[str]  # the refs and names that made it broken
    losses: list[str]  # those, and the names that had left their file


def standings_of(files: list[GovernedFile]) -> dict[str, Standing]:
    """The standing of the files' concepts, by their keys."""
    standings = {}
    for bundle, concept in _while_there_is_time(files):
        freshness = freshness_of(bundle, concept, needs_commit=False)
        losses = list(_losses_of(bundle, concept, freshness))
        standings[key_of(bundle, concept.id)] = Standing(
            freshness.suspect, _gone_in(freshness), losses
        )
    return standings


def tell_of_suspects(
    files: list[GovernedFile],
    changes: dict[str, str],
    standings: dict[str, Standing],
    conversation: Conversation,
) -> str:
    """A line for each concept that the change made suspect. What it took away is noted for Stop.

    `changes` has the real path of each changed file, with the commit from before if that is known.
    """
    lines = []
    paths_by_root: dict[str, dict[str, str]] = {}
    for bundle, concept in _while_there_is_time(files):
        if bundle.root not in paths_by_root:
            paths_by_root[bundle.root] = _from_root(bundle.root, changes)
        paths = paths_by_root[bundle.root]
        key = key_of(bundle, concept.id)
        freshness = freshness_of(bundle, concept, needs_commit=key not in standings)
        before = Standing(*standings.get(key) or _standing_by_git(bundle, freshness, paths))
        taken = _taken_away(bundle, concept, freshness, before, paths)
        conversation.note_taken_away(key, taken)
        has_own_cause = any(path in paths for path, _ in freshness.doubts)
        is_newly_broken = not set(taken).isdisjoint(_gone_in(freshness))
        is_made_worse = is_newly_broken or (has_own_cause and not before.is_suspect)
        # Git dates any uncommitted fault to this change. Only a noted standing shows a new one.
        is_surely_new = is_made_worse and key in standings
        if is_surely_new or not freshness.suspect:
            conversation.note_mended(f"suspect {key}")
        if is_surely_new or not _gone_in(freshness):
            conversation.note_mended(f"broken {key}")
        if is_newly_broken:
            OwnSteps(conversation).note_start(bundle.root)
        if is_made_worse:
            conversation.just_made_suspect.append((bundle, concept))
            fault = f"{freshness.state} {_version_of(bundle, concept)}"
            if conversation.is_news(f"suspect {key}", fault):
                lines.append(_line_about(bundle, concept, freshness))
    if len(lines) > _MOST_NAMED:
        lines[_MOST_NAMED:] = [f"And {len(lines) - _MOST_NAMED} more: {okf_command('sync')}"]
    return "\n".join(lines)


def own_losses(
    bundle: Bundle, concept: Concept, paths: dict[str, str], taken_by_key: dict[str, list[str]]
) -> list[str]:
    """The refs and names that make a concept broken, and that the turn's changes took away."""
    taken = taken_by_key.get(key_of(bundle, concept.id))
    if taken == []:
        return []
    freshness = freshness_of(bundle, concept, needs_commit=taken is None)
    if taken is None and freshness.state == "broken":  # no hook looked at it after the change
        before = _standing_by_git(bundle, freshness, paths)
        taken = _taken_away(bundle, concept, freshness, before, paths)
    return [loss for loss in _gone_in(freshness) if loss in (taken or [])]


def losses_left_behind(
    bundle: Bundle, concept: Concept, taken_by_key: dict[str, list[str]], steps: OwnSteps
) -> list[str]:
    """As `own_losses`, on a branch that the agent has left. Each starts with the branch's name."""
    taken = taken_by_key.get(key_of(bundle, concept.id))
    if not taken:
        return []
    for branch in steps.branches_left(bundle.root):
        changed = git_paths(bundle.root, "diff-tree", "-r", "--name-only", "HEAD", branch)
        if f"{bundle.folder}/{concept.path}" in changed:  # it was updated there
            return []
        if losses := [loss for loss in taken if _is_gone_from(branch, bundle, concept, loss)]:
            return [f"on {branch}, {loss}" for loss in losses]
    return []


def _is_gone_from(branch: str, bundle: Bundle, concept: Concept, loss: str) -> bool:
    """Whether a branch lacks a name, or has removed a ref's files without renaming them."""
    if loss in concept.refs:
        options = ("-r", "--name-only", "--find-renames", "--diff-filter=D")
        removed = git_paths(bundle.root, "diff-tree", *options, "HEAD", branch)
        kept = git_paths(bundle.root, "ls-tree", "-r", "--name-only", branch)
        return any_ref_matches([loss], set(removed)) and not any_ref_matches([loss], set(kept))
    having = git_paths(bundle.root, "grep", "-lwF", "-e", loss, branch, "--")
    return all(each.startswith(f"{branch}:{bundle.folder}/") for each in having)


def _standing_by_git(bundle: Bundle, freshness: Freshness, paths: dict[str, str]) -> Standing:
    """How a concept stood before the change to `paths`, if those files were as committed."""
    start = next(filter(None, paths.values()), "HEAD")
    is_old = freshness.suspect and bundle.in_git and freshness.commit != UNCOMMITTED
    if is_old and freshness.commit:
        is_in_start = git(bundle.root, "merge-base", "--is-ancestor", freshness.commit, start)
        is_old = is_in_start is not None
    if is_old:
        return Standing(True, _gone_in(freshness), [])
    return Standing(False, [], [])


def _taken_away(
    bundle: Bundle, concept: Concept, freshness: Freshness, before: Standing, paths: dict[str, str]
) -> list[str]:
    """The refs and names that the change to `paths` removed. None if it found the concept broken.

    A name counts once it has left its file, as the last step of a rename may be in any other.
    """
    if not set(before.gone).isdisjoint(_gone_in(freshness)):
        return []
    taken = []
    for loss, place in _losses_of(bundle, concept, freshness).items():
        if loss not in before.losses and (place in paths or any_ref_matches([place], set(paths))):
            taken.append(loss)
    return taken


def _gone_in(freshness: Freshness) -> list[str]:
    return [*freshness.gone_refs, *freshness.gone_names]


def key_of(bundle: Bundle, concept_id: str) -> str:
    return f"{os.path.realpath(bundle.path)} {concept_id}"


def _losses_of(bundle: Bundle, concept: Concept, freshness: Freshness) -> dict[str, str]:
    """Each ref that is gone and each quoted name that has left its file, with where it was."""
    losses = {ref: ref for ref in freshness.gone_refs}
    baseline, _claims = baseline_of(bundle, concept)
    if baseline:
        for name, path in baseline.names.items():
            if not file_has_word(bundle.code, path, name):
                losses[name] = path
    return losses


def _while_there_is_time(files: list[GovernedFile]) -> Iterator[ScopedConcept]:
    """The files' concepts that can be suspect, each once."""
    deadline = time.monotonic() + _MOST_SECONDS
    seen = set()
    for file in files:
        for bundle, concept in file.concepts:
            if time.monotonic() > deadline:
                return
            if bundle.scope in ("project", "local") and (bundle.path, concept.id) not in seen:
                seen.add((bundle.path, concept.id))
                yield bundle, concept


def _from_root(root: str, changes: dict[str, str]) -> dict[str, str]:
    inside = [path for path in changes if is_inside(path, root)]
    return {relative_path(path, root): changes[path] for path in inside}


def _version_of(bundle: Bundle, concept: Concept) -> str:
    """It differs once the concept is updated or confirmed."""
    baseline, claims = baseline_of(bundle, concept)
    if baseline is None:
        return claims
    return f"{claims} {sorted(map(sorted, baseline.files.values()))}"


def _line_about(bundle: Bundle, concept: Concept, freshness: Freshness) -> str:
    from okf_memory.recall.quoting import escape_tags  # most edits have nothing to tell

    address = one_line(bundle.address(concept.id), _WIDTH)
    gist = one_line(concept.description or concept.title, _WIDTH)
    reason = one_line(freshness._replace(commit="").reason, _WIDTH)
    quote = escape_tags(f"{address} ({reason}): {gist}")
    advice = _IF_FALSE
    if freshness.state == "broken":
        advice = _IF_BROKEN
    if concept.governance != "context":
        advice = f"{_IF_RULE} {advice}"
    return f"okf: your change bears on <okf-memory>{quote}</okf-memory> {advice}"
