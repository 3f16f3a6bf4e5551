"""Files that git ignores, such as dependencies and build output: reading one brings only holds."""

import os
from collections import defaultdict

from okf_memory.git.ignore_rules import ignored_paths
from okf_memory.governance.rules_for_path import repository_paths
from okf_memory.governance.tiers import tier_of
from okf_memory.hooks.governed_file import GovernedFile


def keep_only_holds_if_ignored(files: list[GovernedFile]) -> list[GovernedFile]:
    """`files` without the constraints and context of ignored ones, or those then left with nothing.

    Each concept is judged from its own repository, as one repository may ignore another inside it.
    """
    roots_and_paths = set()
    for file in files:
        for bundle, _ in file.of_tier("constraint", "context"):
            roots_and_paths.add((bundle.root, file.path))
    ignored = _find_ignored(roots_and_paths)

    found = []
    for file in files:
        kept = []
        for bundle, concept in file.concepts:
            if tier_of(bundle, concept) == "hold" or (bundle.root, file.path) not in ignored:
                kept.append((bundle, concept))
        if kept:
            found.append(GovernedFile(file.path, kept))
    return found


def _find_ignored(roots_and_paths: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Those whose file is ignored by every name that it has below the root.

    Git runs once for each repository.
    """
    routes = {}
    questions = defaultdict(list)
    for root, path in roots_and_paths:
        names = repository_paths(root, root, path)
        routes[root, path] = [_steps_to(root, name) for name in names]
        for steps in routes[root, path]:
            for repository, name in steps.items():
                questions[repository].append(name)
    answers = {root: ignored_paths(root, names) for root, names in questions.items()}

    def is_ignored(steps: dict[str, str]) -> bool:
        return any(name in answers[repository] for repository, name in steps.items())

    return {key for key, each in routes.items() if each and all(map(is_ignored, each))}


def _steps_to(root: str, path: str) -> dict[str, str]:
    """Each repository on the way from `root` to `path`, with the part of the way that it knows.

    Git refuses a question about a path beyond a link, or inside a submodule.
    """
    steps = {}
    repository = root
    names = []
    for name in path.split("/"):
        names.append(name)
        steps[repository] = "/".join(names)
        place = os.path.join(repository, *names)
        if os.path.islink(place):
            break
        if os.path.exists(os.path.join(place, ".git")):
            repository = place
            names = []
    return steps
