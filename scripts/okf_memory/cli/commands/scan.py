from typing import Any

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import one_line
from okf_memory.importing.scan import scan
from okf_memory.locations import okf_command


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    shape = on_memory(args, scan)
    count = f"{'' if shape['complete'] else 'over '}{shape['files']:,} file(s)"
    count += f" ({_counts(shape['extensions'])})" if shape["extensions"] else ""
    lines = [f"{one_line(shape['root'])}: {count}{'' if shape['in_git'] else ', not in git'}"]

    def block(title: str, key: str, items: list[str], *, inline: bool = False) -> None:
        more = shape["omitted"][key]
        items = [*items, f"… {more:,} more"] if more else items
        if inline or not items:
            lines.append(f"{title}: {', '.join(items) or 'none'}")
        else:
            lines.extend([f"{title}:", *(f"  {item}" for item in items)])

    block("Folders", "folders", [_folder(folder) for folder in shape["folders"]])
    lines.append(f"README: {shape['readme'] or 'none'}")
    block("Manifests", "manifests", list(map(one_line, shape["manifests"])), inline=True)
    block("Docs", "docs", [_docs(place) for place in shape["docs"]], inline=True)
    block("Agent files", "agent_files", [_agent_file(file) for file in shape["agent_files"]])
    if bundle := shape["bundle"]:
        types = f" ({_counts(bundle['types'])})" if bundle["types"] else ""
        lines.append(f"Bundle: {bundle['path']}, {bundle['concepts']:,} concept(s){types}")
    else:
        lines.append(f"Bundle: none. Create one: {okf_command('init')}")
    block("Can be imported", "imports", [_source(source) for source in shape["imports"]])
    return Reply(shape, "\n".join(lines))


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {one_line(name, 30)}" for name, count in counts.items())


def _folder(folder: dict[str, Any]) -> str:
    *above, name = folder["path"].split("/")
    return f"{'  ' * len(above)}{one_line(name, 60)}/ {folder['files']:,}"


def _docs(place: dict[str, Any]) -> str:
    return one_line(place["path"]) + (f" {place['files']:,}" if place["path"][-1] == "/" else "")


def _agent_file(file: dict[str, Any]) -> str:
    if "links_to" in file:
        return one_line(f"{file['path']}: a link to {file['links_to']}")
    return one_line(f"{file['path']}: {file['lines']:,} lines, about {file['tokens']:,} tokens")


def _source(source: dict[str, Any]) -> str:
    done = f", {source['imported']:,} concept(s) imported" if source["imported"] else ""
    command = source["command"] if source["command"].isprintable() else one_line(source["command"])
    return f"{command}  # {source['kind']}, {source['files']:,} file(s){done}"
