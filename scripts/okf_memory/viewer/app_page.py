"""The viewer as an MCP App: the page's way of showing a concept, with no concepts in it."""

from okf_memory.viewer.templates import CONCEPT_SCRIPTS, GRAPH_SCRIPTS, read_template

_SCRIPTS = (*CONCEPT_SCRIPTS, *GRAPH_SCRIPTS, "app/host.js", "app/result.js")
_STYLES = ("style.css", "app/style.css")


def app_page() -> str:
    """The HTML. A host may ask for it while our packages are still being installed."""
    style = "\n".join(map(read_template, _STYLES))
    script = "\n".join(map(read_template, _SCRIPTS))
    return read_template("app/page.html").replace("{{style}}", style).replace("{{script}}", script)
