"""Commands that ask for a Make target or a package script that nothing defines."""

import difflib
import re
from collections.abc import Iterator

from okf_memory.agents_md.lint import rule_table
from okf_memory.agents_md.lint.build_calls import BuildCall, build_calls_in
from okf_memory.agents_md.lint.build_definitions import BuildDefinitions, is_defined
from okf_memory.agents_md.lint.passages import CODE_SPAN, Passage
from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.findings import Finding

# Text that ends in a clause such as "never run " or "instead of ".
_ENDS_IN_DENIAL = r"(?i)\b(?:no|not|never|don.t|instead of|avoid)\b[^,;:]*$"
# How alike, from 0 to 1, a defined name must be for us to suggest it.
_ALIKE_ENOUGH = 0.75


def dead_command_findings(passages: list[Passage], project: ProjectFiles) -> Iterator[Finding]:
    """A finding on the first use of each target or script that is not defined."""
    definitions = BuildDefinitions(project)
    reported: set[BuildCall] = set()
    for line, call in _recommended_calls(passages):
        if call.program == "make":
            defined_names = definitions.make_targets
        else:
            defined_names = definitions.package_scripts
        if defined_names is None or call in reported:
            continue
        if is_defined(call.name, defined_names) or _names_a_file(call, project):
            continue
        reported.add(call)
        yield Finding(rule_table.DEAD_COMMAND, _message_about(call, defined_names), line=line)


def _recommended_calls(passages: list[Passage]) -> Iterator[tuple[int, BuildCall]]:
    """Each call in the passages with its line, but for those that the text warns against."""
    for passage in passages:
        for code in passage.code:
            if not _is_warned_against(passage, code):
                for call in build_calls_in(code):
                    yield passage.line_of(code), call


def _is_warned_against(passage: Passage, code: str) -> bool:
    before_code, _, _ = passage.sentence_with(code).partition(code)
    prose = re.sub(CODE_SPAN, "", before_code)
    return bool(re.search(_ENDS_IN_DENIAL, prose))


def _names_a_file(call: BuildCall, project: ProjectFiles) -> bool:
    """Whether the call names an existing file, which every program but npm takes as well."""
    if call.program == "npm" or "." not in call.name:
        return False
    return bool(project.locate(call.name) or project.ending_in(call.name))


def _message_about(call: BuildCall, defined_names: set[str]) -> str:
    if call.program == "make":
        problem = f"No Makefile has the target '{call.name}'."
    else:
        problem = f"No package.json has the script '{call.name}'."
    closest = difflib.get_close_matches(call.name, sorted(defined_names), n=1, cutoff=_ALIKE_ENOUGH)
    if closest:
        return f"{problem} Is it '{closest[0]}'?"
    return f"{problem} Correct the command or define it."
