"""Where Claude Code keeps its own memory of a repository."""

import glob
import os
import re

from okf_memory.clients.claude_code.hook_commands import LOCAL_SETTINGS
from okf_memory.clients.claude_code.settings_layers import claude_folder, read_settings
from okf_memory.disk.files import read_any_text
from okf_memory.git.worktrees import common_folder
from okf_memory.locations import is_inside

# The other type is `user`. MEMORY.md, the index, has none.
_PROJECT_TYPE = r"""(?m)^\s*type:\s*["']?(?:project|feedback|reference)\b"""


def is_project_note(root: str, path: str) -> bool:
    """Whether the file is in the repository's auto memory, and is not about the person."""
    folder = find_auto_memory_folder(root)
    if folder is None or not is_inside(os.path.realpath(path), folder):
        return False
    frontmatter, _, _ = read_any_text(path).partition("\n---")
    return bool(re.search(_PROJECT_TYPE, frontmatter))


def find_auto_memory_folder(root: str) -> str | None:
    """The folder where Claude Code keeps this repository's memory, or None if there is none."""
    # Not the committed settings: a repository must not choose what we read outside it.
    local_settings = os.path.join(root, LOCAL_SETTINGS)
    user_settings = os.path.join(claude_folder(), "settings.json")
    for settings in (local_settings, user_settings):
        chosen = read_settings(settings).get("autoMemoryDirectory")
        if isinstance(chosen, str):
            folder = os.path.expanduser(chosen)
            if not os.path.isdir(folder):
                return None
            return os.path.realpath(folder)

    # All worktrees share the memory of the main one.
    main_worktree = root
    if os.path.isfile(os.path.join(root, ".git")):
        parent, name = os.path.split(common_folder(root))
        if name == ".git":
            main_worktree = parent

    # The client names the folder after the path: /srv/my shop gives -srv-my-shop.
    # It counts in UTF-16, where a character past U+FFFF is two.
    slug = re.sub("[\U00010000-\U0010ffff]", "--", main_worktree)
    slug = re.sub("[^A-Za-z0-9]", "-", slug)
    longest_slug = 200  # the client cuts a longer one, and adds an ending of its own
    if len(slug) > longest_slug:
        slug = slug[:longest_slug] + "*"
    folders = glob.glob(os.path.join(glob.escape(claude_folder()), "projects", slug, "memory"))
    if len(folders) != 1:
        return None
    return os.path.realpath(folders[0])
