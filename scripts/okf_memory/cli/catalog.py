"""Every command, in the groups that `okf --help` shows. Modules load only when run."""

from itertools import zip_longest

GROUPS = {
    "Recall": {
        "search": "find concepts by words, path or field",
        "show": "one concept in full",
        "brief": "what to know at the start of a conversation",
        "graph": "what depends on a concept or file",
        "log": "who changed what, when and why",
        "changes": "concepts changed in a period",
        "spec": "progress of specs and tasks",
        "view": "the bundle as one HTML page",
    },
    "Record": {
        "create": "add a concept",
        "update": "change a concept",
        "relate": "link two concepts",
        "confirm": "record that a concept is still true",
        "verify": "record a person's review",
        "move": "rename a concept and repair links",
        "deprecate": "retire a concept",
        "batch": "several writes, all or nothing",
        "import": "bring in existing notes",
    },
    "Upkeep": {
        "sync": "concepts whose code has changed",
        "check": "audit the bundle",
        "validate": "check conformance to OKF",
        "index": "fold pending entries, repair indexes",
        "review": "the rules and concepts a change touches",
        "guard": "fail a change that breaks a hold or a check",
        "allow": "clear a false alarm about a secret",
        "agents": "lint and link AGENTS.md",
        "scan": "the repository's shape",
    },
    "Set up": {
        "init": "create a bundle",
        "bootstrap": "install the pack and create a bundle",
        "scopes": "user, local and shared bundles",
        "hub": "your own notes on all your machines",
        "config": "personal options",
        "doctor": "check the installation",
        "mcp": "serve MCP over stdio or HTTP",
        "hook": "answer a client's hook event",
        "version": "print the version",
    },
}
COMMANDS: dict[str, str] = {}
for _group in GROUPS.values():
    COMMANDS.update(_group)


def overview() -> str:
    """The text of `okf --help`. It has two columns, so that every command fits one screen."""
    lines = ["usage: okf COMMAND [ARGUMENTS] [BUNDLE] [--json]     (okf COMMAND --help for more)"]
    for title, group in GROUPS.items():
        cells = [f"{name:<10}{summary}" for name, summary in group.items()]
        lines.append(f"{title}:")
        for left, right in zip_longest(cells[::2], cells[1::2], fillvalue=""):
            lines.append(f"  {left:<55}{right}".rstrip())
    return "\n".join(lines)
