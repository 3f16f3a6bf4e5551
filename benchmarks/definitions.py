"""How well definitions are found in real code, and whether they survive a formatter.

python benchmarks/definitions.py found FOLDER            needs Universal Ctags
python benchmarks/definitions.py formatted FOLDER COPY   COPY is FOLDER after a formatter's run
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))

from okf_memory.codebase.code_tokens import node_tokens
from okf_memory.codebase.languages import language_of, parse
from okf_memory.codebase.narrowing import CannotNarrow, find_definition
from okf_memory.codebase.outline import list_definitions

SAMPLE_SIZE = 200
FUNCTIONS = {"function", "func", "method", "singletonMethod"}
TYPES = {"class", "struct", "interface", "enum", "typedef", "type", "module", "trait", "object"}
UNNAMED = re.compile(r"__anon|[Aa]nonymous|<lambda|^operator|^Companion$")
# Ctags does not read Swift.
SWIFT = re.compile(r" {0,2}(?:[a-z]+ )*?(?:func|struct|class|enum|protocol) (?!func|var)(\w+)")


def listed_by_others(folder):
    """A path, symbol, first line and last line for each function and type, by language."""
    command = ["ctags", "-R", "--output-format=json", "--fields=+neK", "-f", "-", folder]
    listed = defaultdict(list)
    for line in subprocess.run(command, capture_output=True, check=True).stdout.splitlines():
        tag = json.loads(line)
        language = language_of(tag["path"])
        if not language or UNNAMED.search(tag["name"] + tag.get("scope", "")):
            continue
        is_method = language.name == "python" and tag["kind"] == "member"
        is_local = tag.get("scopeKind") in (*FUNCTIONS, "member")
        if is_local or not (is_method or tag["kind"] in FUNCTIONS | TYPES):
            continue
        symbol = tag["name"]
        if "scope" in tag and tag["scopeKind"] not in ("package", "namespace"):
            symbol = re.split(r"\.|::|\\", tag["scope"])[-1] + "." + symbol
        place = (tag["path"], symbol, tag["line"], tag.get("end", tag["line"]))
        listed[language.name].append(place)
    for path in Path(folder).rglob("*.swift"):
        for number, line in enumerate(path.read_text().split("\n"), start=1):
            if match := SWIFT.match(line):
                listed["swift"].append((str(path), match[1], number, number))
    return listed


def outcome(path, symbol, *lines):
    try:
        definition = find_definition(path, Path(path).read_bytes(), symbol)
    except CannotNarrow:
        return "whole file"
    if definition is None:
        return "not found"
    if all(any(first <= line <= last for first, last in definition.spans) for line in lines):
        return "same lines"
    return "other lines"


def found(folder):
    for language, places in sorted(listed_by_others(folder).items()):
        sample = random.Random(0).sample(sorted(places), min(SAMPLE_SIZE, len(places)))
        print(language, len(sample), dict(Counter(outcome(*place) for place in sample)))


def spellings(path):
    """How often each definition's tokens occur in a file."""
    parsed = parse(str(path), path.read_bytes())
    nodes = [each.node for each in list_definitions(parsed)]
    return Counter(tuple(node_tokens(parsed, node)) for node in nodes)


def formatted(folder, copy):
    counts = defaultdict(Counter)
    for new_path in Path(copy).rglob("*"):
        old_path = folder / new_path.relative_to(copy)
        language = language_of(new_path.name)
        if not language or not new_path.is_file() or old_path.read_bytes() == new_path.read_bytes():
            continue
        old = spellings(old_path)
        changed = old - spellings(new_path)
        counts[language.name].update(files=1, definitions=old.total(), changed=changed.total())
    for language, count in sorted(counts.items()):
        print(language, dict(count))


if __name__ == "__main__":
    {"found": found, "formatted": formatted}[sys.argv[1]](*sys.argv[2:])
