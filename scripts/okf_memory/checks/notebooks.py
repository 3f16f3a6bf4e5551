"""The text of a Jupyter notebook that checks search."""

import json
import re


def cells_of(notebook: str) -> tuple[str, str]:
    """The sources of the cells, one after another, and the same with all but Python blanked out.

    If it does not parse, that is all of `notebook`, and no Python.
    """
    texts = []
    code = []
    try:
        parsed = json.loads(notebook)
        language = parsed.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        for cell in parsed["cells"]:
            text = re.sub(r"\r\n?", "\n", "".join(cell["source"])).removesuffix("\n")
            texts.append(text)
            if cell.get("cell_type") == "code" and language.lower() == "python":
                code.append(re.sub(r"(?m)^([ \t]*)[%!](?![= ])", r"\1#", text))  # IPython's lines
            else:
                code.append(" " * len(text))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return notebook, ""
    return "\n".join(texts), "\n".join(code)
