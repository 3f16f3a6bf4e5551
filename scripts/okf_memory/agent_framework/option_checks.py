"""Refusing a bad option at once, with its name and what to give instead."""

import os

from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import data_folder, is_inside
from okf_memory.store.discovery import resolve_bundle


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}. Use one of: {', '.join(map(repr, choices))}.")


def check_id(name: str, value: object) -> None:
    if value is not None and not (isinstance(value, str) and value.strip()):
        raise ValueError(f"The {name} is {value!r}. Give an id, as text that is not blank.")


def check_project(project: str, *, keeps_text: bool) -> None:
    if not os.path.isdir(project):
        raise ValueError(f"{project} is not a folder. Name a repository, or a bundle's folder.")
    root = worktree_root(project) or resolve_bundle(project, project)
    if keeps_text and is_inside(os.path.realpath(data_folder()), root):
        raise ValueError(
            f"Users' notes and turns would be kept in {data_folder()}, inside the project. "
            "Set OKF_DATA_DIR to a folder outside it."
        )
