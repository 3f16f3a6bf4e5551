"""The files in templates/view/ that the page and the MCP App share."""

from pathlib import Path

from okf_memory.locations import pack_folder

GRAPH_SCRIPTS = (
    "vendor/d3-force.min.js",
    "graph_layout.js",
    "graph_paint.js",
    "graph_labels.js",
    "graph.js",
    "graph_input.js",
)
CONCEPT_SCRIPTS = (
    "elements.js",
    "model.js",
    "rows.js",
    "rules.js",
    "concerns.js",
    "headings.js",
    "concept_page.js",
)


def read_template(name: str) -> str:
    return Path(pack_folder(), "templates", "view", name).read_text(encoding="utf-8")
