"""Taking this machine's paths, which often name the user, out of text that will be committed."""

import os
import re

from okf_memory.importing.source_file import Source, parse_source

# These two keep /home/ann from matching in /srv/home/ann, /home/anna or /home/ann.bak.
_PATH_START = r"(?:file://(?:/(?=[A-Za-z]:))?|(?<![\w./~-]))"
_PATH_END = r"(?![\w-]|\.\w)"
# Windows takes either slash, and JSON or a string in code doubles a backslash.
_WINDOWS_SLASH = r"(?:/|\\{1,2})"
_WINDOWS_USERS = rf"(?i:(?:[a-z]:|/[a-z]){_WINDOWS_SLASH}Users{_WINDOWS_SLASH})"
_ANYONES_HOME = rf"(?:/home/|/Users/|{_WINDOWS_USERS})[\w.-]+(?=[/\\])"


def prepare_for_sharing(source: Source, root: str) -> Source:
    """`source` without this machine's paths in its name, frontmatter or body."""
    text = source.body
    if source.head:
        text = f"---\n{source.head}---\n{source.body}"
    is_outside = not source.path
    shared_text = without_machine_paths(text, root, any_home=is_outside)
    shared_name = _without_home_slug(source.name)
    if shared_text == text:
        return source._replace(name=shared_name)
    shared = parse_source(source.file, source.path, shared_name, shared_text)
    return shared._replace(secrets=source.secrets)


def without_machine_paths(text: str, root: str, *, any_home: bool) -> str:
    """`text` with paths in the repository made relative, and the home folder as `~`.

    With `any_home`, the home folder of any user becomes `~` too.
    """
    if _has_several_parts(root):
        root_pattern = _PATH_START + _pattern_for(root)
        text = re.sub(rf"{root_pattern}{_WINDOWS_SLASH}(?=[\w.])", "", text)  # ROOT/src gives src
        text = re.sub(root_pattern + _PATH_END, ".", text)
    home = os.path.expanduser("~")
    if _has_several_parts(home):
        text = re.sub(_PATH_START + _pattern_for(home) + _PATH_END, "~", text)
        text = _without_home_slug(text)
    if any_home:
        text = re.sub(_PATH_START + _ANYONES_HOME, "~", text)
    return text


def _pattern_for(folder: str) -> str:
    """A pattern for the ways in which a note may write the path of `folder`."""
    if not re.match(r"[A-Za-z]:\\", folder):
        return re.escape(folder)
    drive, *names = folder.split("\\")
    letter = drive[0]
    parts = [f"(?:{letter}:|/{letter})", *map(re.escape, names)]  # Git Bash writes C: as /c
    return f"(?i:{_WINDOWS_SLASH.join(parts)})"


def _has_several_parts(path: str) -> bool:
    """False for a path such as /app or /root, which names nobody and may be a container's."""
    return path.count("/") + path.count("\\") > 1


def _without_home_slug(text: str) -> str:
    """`text` with a folder name such as `-home-ann-shop` changed to `~-shop`.

    Claude Code names a repository's folder after its full path, with dashes.
    """
    slug = re.sub("[^A-Za-z0-9]", "-", os.path.expanduser("~"))
    return re.sub(rf"(?:\A|(?<=[/\\])){slug}-", "~-", text)
