"""Our text in files that belong to the user: AGENTS.md, the files that import it, Codex's TOML."""

import re
import tomllib

from okf_memory.agents_md.managed_block import find_block, with_block, without_block
from okf_memory.errors import Refusal
from okf_memory.format.text import BOM
from okf_memory.git.run import git
from okf_memory.install.client_entries import CODEX_SERVER, CODEX_SETTINGS
from okf_memory.install.manifest import Manifest, Options, digest
from okf_memory.install.planned_changes import Changes

AGENTS = "AGENTS.md"
_IMPORT = re.compile(r"(?<![^\s\ufeff])@(\.\.?/)?AGENTS\.md\b")


def reconcile_block(
    changes: Changes, block: str | None, old: Manifest, new: Manifest, overwrite: bool
) -> None:
    path = _follow(changes, AGENTS) if block or old.block else None
    if path is None:
        return
    text = changes.text(path)
    made = [AGENTS] in old.made or text is None
    text = text or ""
    try:
        current = _block_digest(text)
    except Refusal as error:
        raise Refusal(f"{AGENTS}: {error}") from error
    ours = _block_digest(with_block("", block)) if block else None
    if overwrite or current in (None, old.block, ours):
        if current != ours:
            text = with_block(text, block) if block else without_block(text)
            changes.put(path, None if made and not text else text)
        new.block = ours
    else:
        new.block = old.block if block else None
        if ours != old.block:
            advice = " To have ours, add --overwrite-agents-md." if block else ""
            changes.notes.append(f"Kept your own version of the block in {AGENTS}.{advice}")
    if made and block:
        new.made.append([AGENTS])


def wanted_lines(changes: Changes, options: Options) -> dict[str, str]:
    lines = {CODEX_SETTINGS: CODEX_SERVER} if "codex" in options.clients else {}
    if options.agents_md:
        # Claude Code reads AGENTS.md only where there is no CLAUDE.md, and Gemini CLI never.
        if changes.get("CLAUDE.md") is not None:
            lines["CLAUDE.md"] = "@AGENTS.md\n"
        elif changes.get(".claude/CLAUDE.md") is not None:
            lines[".claude/CLAUDE.md"] = "@../AGENTS.md\n"
        if "gemini" in options.clients:
            lines["GEMINI.md"] = "@./AGENTS.md\n"
    return lines


def reconcile_lines(changes: Changes, wanted: dict[str, str], old: Manifest, new: Manifest) -> None:
    for name in dict.fromkeys([*wanted, *old.appended]):
        path = _follow(changes, name)
        if path is None or path == _follow(changes, AGENTS):
            continue
        before = changes.text(path)
        made = [name] in old.made or before is None
        text, lines, had = before or "", wanted.get(name), old.appended.get(name)
        if had and had != lines:
            text = _without(text, had)
        if lines and not _is_provided(name, text):
            text = _with(text, lines)
            new.appended[name] = lines
            _is_provided(name, text)  # refuses TOML that cannot take a further table
        elif lines and had == lines:
            new.appended[name] = lines
        if text != (before or ""):
            changes.put(path, None if made and not text else text)
        if made and lines:
            new.made.append([name])


def _is_provided(name: str, text: str) -> bool:
    if name != CODEX_SETTINGS:
        return bool(_IMPORT.search(text))
    try:
        return "okf" in tomllib.loads(text.removeprefix(BOM)).get("mcp_servers", {})
    except tomllib.TOMLDecodeError as error:
        raise Refusal(
            f"{name} is not valid TOML with an [mcp_servers.okf] table ({error}). "
            "Mend it and run this again."
        ) from error


def _with(text: str, lines: str) -> str:
    return text + _addition(text, lines, ended=text.endswith("\n")) if text else lines


def _without(text: str, lines: str) -> str:
    whole = _addition(text, lines, ended=True)
    if text.strip() == whole.strip():
        return ""
    before, found, after = text.rpartition(whole)
    if found and before.endswith("\n"):
        return before + after
    return text.removesuffix(_addition(text, lines, ended=False))


def _addition(text: str, lines: str, ended: bool) -> str:
    """A file without a last line end stays without one, so that removal can restore it."""
    addition = f"\n{lines}" if ended else f"\n\n{lines.rstrip()}"
    return addition.replace("\n", "\r\n") if "\r\n" in text else addition


def _block_digest(text: str) -> str | None:
    span = find_block(text)
    return digest(text[span.start : span.end].encode()) if span else None


def _follow(changes: Changes, name: str) -> str | None:
    """The file that `name` stands for, also where git checked out a link as text."""
    path = changes.resolve(name)
    if path and (git(changes.root, "ls-files", "--stage", "--", path) or "").startswith("120000"):
        target = (changes.text(path) or "").strip()
        if target and "\n" not in target:
            path = changes.resolve(f"{path}/../{target}")
    if path is None:
        changes.note_outside(name)
    return path
