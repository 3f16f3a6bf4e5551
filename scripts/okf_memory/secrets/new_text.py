"""What a change to a file may not do: add a secret, or put the mark of a redaction over one."""

from okf_memory.locations import okf_command
from okf_memory.secrets.finding import find_secrets
from okf_memory.secrets.redaction import MOST_REPEATED_VALUES, REDACTED


def objection_to(text: str, old_text: str, place: str, bundle: str) -> str | None:
    """Why `text` may not replace `old_text`, if it may not. `place` says what the text is."""
    secrets = find_secrets(text, [bundle])
    has_new_mark = text.count(REDACTED) > old_text.count(REDACTED)
    if not secrets and not has_new_mark:
        return None
    old_secrets = find_secrets(old_text, [bundle])
    old_values = {old_text[secret.start : secret.end] for secret in old_secrets}
    for secret in secrets:
        if text[secret.start : secret.end] not in old_values:
            return (
                f"Line {secret.line} of {place} would hold {secret.kind}, so nothing was written. "
                "Say where the secret is kept, or use a placeholder such as <token>. If it is no "
                f"secret, the user can clear it with: {okf_command('allow', '--text')} LINE"
            )
    # Redaction also blanks a value where it is repeated, so each of its places counts.
    compared = sorted(old_values)[:MOST_REPEATED_VALUES]
    loses_a_repeat = any(text.count(value) < old_text.count(value) for value in compared)
    if has_new_mark and (loses_a_repeat or len(secrets) < len(old_secrets)):
        first = old_secrets[0]
        return (
            f"Line {first.line} of {place} holds {first.kind}, which okf shows as {REDACTED}. "
            "That mark would replace the stored text, so nothing was written. To remove the "
            "secret, write where it is kept, or a placeholder such as <token>. If it is no secret, "
            f"the user can clear it at a terminal: {okf_command('allow')}"
        )
    return None
