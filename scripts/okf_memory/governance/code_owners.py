"""CODEOWNERS lines for the held paths."""

from okf_memory.format.refs import parse_ref
from okf_memory.store.memory import Memory


def code_owners(memory: Memory, owner: str) -> list[str]:
    """A CODEOWNERS line for each held path, and for the concept that holds it."""
    bundle, patterns = memory.project, []
    for hold in bundle.bound_where(bool, "hold"):
        for text in hold.refs:
            ref = parse_ref(text)
            # CODEOWNERS has no braces or brackets, so such a glob widens to its folder.
            pattern = ref.fixed_folder if set("{[") & set(ref.pattern) else ref.pattern
            patterns.append("*" if pattern == "." else f"/{pattern}")
        patterns.append(f"/{bundle.folder}/{hold.path}")
    return [pattern.replace(" ", "\\ ") + f" {owner}" for pattern in dict.fromkeys(patterns)]
