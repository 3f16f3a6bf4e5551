"""The repository's files that a concept cites in `resource` or `sources`: candidates for refs."""

import re

from okf_memory.format.concept import IMPORT_KEY, Concept, as_list, as_text
from okf_memory.format.links import target_path
from okf_memory.format.refs import parse_ref, ref_for_path
from okf_memory.store.bundle import Bundle

# A file or folder on GitHub or GitLab: https://github.com/org/app/blob/main/src/a.py
_HOSTED_FILE = r"https://[^/]+/(?P<repository>.+?)/(?:-/)?(?:blob|tree)/[^/]+/(?P<path>.+)"
# A remote on a server, as in https://host/org/app or git@host:org/app, and not in a local folder.
_HOSTED_REMOTE = "://|@"


def cited_paths(bundle: Bundle, concept: Concept) -> list[str]:
    """The existing paths that a live concept without refs cites, each once.

    A hold or constraint has none, because refs would widen what it governs.
    """
    if concept.refs or concept.governance != "context" or concept.deprecated:
        return []
    paths = []
    for citation in _citations_of(concept):
        if path := _existing_path(bundle, concept, citation):
            paths.append(path)
    mark = concept.fields.get(IMPORT_KEY)
    if isinstance(mark, dict):
        # The concept replaces its source. A ref would flag it when that is slimmed or removed.
        source = ref_for_path(as_text(mark.get("source")))
        paths = [path for path in paths if path != source]
    return list(dict.fromkeys(paths))


def _citations_of(concept: Concept) -> list[str]:
    values = [concept.fields.get("resource"), *as_list(concept.fields.get("sources"))]
    citations = []
    for value in values:
        if isinstance(value, dict):
            value = value.get("resource")
        if citation := as_text(value):
            citations.append(citation)
    return citations


def _existing_path(bundle: Bundle, concept: Concept, citation: str) -> str | None:
    """The file or folder of the code that `citation` names, if there is one."""
    for path in _possible_paths(bundle, concept, citation):
        if not path or "*" in path:
            continue
        ref = parse_ref(path)
        is_code = ref.pattern != "." and bundle.code.is_code(f"{ref.pattern}/")
        if is_code and bundle.code.some_match(ref):
            return ref_for_path(ref.pattern)
    return None


def _possible_paths(bundle: Bundle, concept: Concept, citation: str) -> list[str | None]:
    """The paths from the repository's root that `citation` may mean, likeliest first."""
    url = re.match(_HOSTED_FILE, citation)
    if url:
        if not _is_in_this_repository(bundle, url["repository"], url["path"]):
            return []
        return [target_path("", url["path"])]
    from_root = target_path("", citation.removeprefix("repo://"))
    if citation.startswith("."):
        from_concept = target_path(f"{bundle.folder}/{concept.path}", citation)
        return [from_concept, from_root]
    return [from_root]


def _is_in_this_repository(bundle: Bundle, repository: str, path: str) -> bool:
    """Whether a web address of `path` in `repository`, such as "org/app", means our own copy."""
    remotes = bundle.code.remotes()
    if not re.search(_HOSTED_REMOTE, remotes):
        # With no hosted remote to compare, only a path in some folder is specific enough.
        return "/" in path
    # In the output of `git remote -v`, a space follows each address.
    return re.search(rf"{re.escape(repository.lower())}(\.git|/)? ", remotes) is not None
