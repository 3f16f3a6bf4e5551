"""The text of a Jupyter notebook that checks search."""

import json


def cells_of(notebook: str) -> str:
    """The sources of the cells, one after another. All of `notebook`, if it does not parse."""
    try:
        sources = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return notebook
    return "\n".join(source.removesuffix("\n") for source in sources)
