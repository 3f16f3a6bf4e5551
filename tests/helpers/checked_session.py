"""Steps of a conversation in a repository whose rules have checks."""

from hook_events import Session, add_checked_rules

LOG = "console.log(user)"
MARKED = f"{LOG} // okf-allow: rules/logging"


def informed_session(project, *paths):
    """A conversation that has been shown the rules of these files."""
    add_checked_rules(project)
    session = Session(project)
    for path in paths:
        session.read(path)
    return session


def verdict(response):
    return response.get("permissionDecision")


def reason(response):
    return response["permissionDecisionReason"]


def propose(session, path, content, **options):
    return session.tool("PreToolUse", "Write", path, content=content, **options)


def apply(session, path, content, expected=None, **options):
    """A Write that goes through, if need be with the person's leave. Returns the first answer."""
    response = propose(session, path, content, **options)
    assert verdict(response) == expected
    assert session.write(path, content) == {}
    return response


def stop(session, again=False):
    return session.send("Stop", stop_hook_active=again)
