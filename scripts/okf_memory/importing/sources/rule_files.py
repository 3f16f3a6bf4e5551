"""Reading the rule files of Cursor, Claude Code, Copilot, Kiro, Windsurf and Cline."""

import posixpath
import re

from okf_memory.format.concept import as_list, as_text
from okf_memory.format.refs import is_exclusion, ref_fault
from okf_memory.importing.notes import Note
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources.documents import note_for_whole_file

FOLDER_PATTERN = (
    r"(?:^|/)(?:\.(?:cursor|claude|windsurf|devin|cline)/rules|\.github/instructions"
    r"|\.kiro/steering|Cline/Rules|\.clinerules(?!/(?:workflows|hooks|skills)/))/"
)

# Cursor's and Windsurf's, Claude Code's and Cline's, Copilot's, and Kiro's.
_GLOB_KEYS = ("globs", "paths", "applyTo", "fileMatchPattern")
# The values of Kiro's `inclusion` and Windsurf's `trigger`. Only the last two use the globs.
_ALWAYS = ("always", "always_on")
_ON_REQUEST = ("manual", "auto", "model_decision")
_BY_GLOB = ("filematch", "glob")
# Kiro and Cline always load a rule that sets no condition.
_ALWAYS_BY_DEFAULT = r"(?:^|/)(?:\.kiro/steering|\.clinerules|\.cline/rules|Cline/Rules)/"
# Kiro's way to name a file: `#[[file:api/openapi.yaml]]`. The group is the path.
_KIRO_FILE = r"(?<!`)#\[\[file: ?([^\[\]\s]+)\]\]"
# The brackets in `[a, b]`, whose content is the group, or the dash in `- a`.
_LIST_SYNTAX = r"(?m)^\[([^\]]*)\]$|(?:^|\s)- "
_BRACES = r"\{(?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]*\})*\})*\}"  # up to three deep
# The text up to a separator or a line's end. Those in `*.{js,jsx}` and `(a|b)` do not count.
_LIST_ITEM = rf"(?:{_BRACES}|\([^()\n]*\)|[^,;|\n])+"
# The end of a whole glob. Spaces between such are separators, unlike that in `**/My Notes/*.md`.
_WHOLE_GLOB = r"\*(?:[^*]*\.[\w{},]+)?$"
# `@(js|ts)` or `(js|ts)`, which mean `{js,ts}`. A plain `(auth)` is a folder's name.
_CHOICE = r"@\(([^()]*)\)|(?<![!+*?])\(([^()]*\|[^()]*)\)"
_ESCAPED_BRACKET = r"\\([\[\]()])"
# Extended globs such as `!(a)`, classes such as `[[:digit:]]`, and regular expressions.
_UNSUPPORTED = r"[!+*?]\(|\[\[:|^!?\^|\$$|\\\.|\||^!?~|^\.\*[^*]*\.\*|\.\+"


def is_rule_file(path: str) -> bool:
    """Whether `path` is in a client's rules folder, and of a type that the client reads there."""
    folder = re.search(FOLDER_PATTERN, path)
    if not folder:
        return False
    return path.endswith(".md") or (path.endswith(".txt") and "cline" in folder[0].lower())


def read(source: Source) -> Note:
    """The note for a rule file. A rule with globs is a constraint on the files that they match."""
    base, name = _base_and_name(source)
    name = name.removesuffix(".instructions").removesuffix("/RULE")
    source = source._replace(body=re.sub(_KIRO_FILE, r"[`\1`](/\1)", source.body))
    note = note_for_whole_file(source, posixpath.join("rules", base, name), "Convention")
    globs = _globs_of(source)
    refs = []
    warnings = []
    for glob in globs:
        plain_glob = _in_plain_syntax(glob)
        ref = _ref_for_glob(plain_glob.replace("\\", "/"), base)
        fault = ref_fault(ref)
        if re.search(_UNSUPPORTED, plain_glob):
            fault = "is not a plain glob"
        if fault:
            warnings.append(f"the pattern '{glob}' is left out of code_refs: it {fault}")
        else:
            refs.append(ref)
    if not globs and _mode_of(source) in _BY_GLOB:
        warnings.append("the rule is for matching files, but gives no pattern")
    note = note._replace(warnings=tuple(warnings))
    if refs and all(is_exclusion(glob) and not glob.startswith("!(") for glob in globs):
        refs.insert(0, posixpath.join(base, "**"))  # every file but those
    if all(map(is_exclusion, refs)):
        return note
    return note._replace(refs=tuple(refs), governance="constraint")


def _base_and_name(source: Source) -> tuple[str, str]:
    """The folder that the rule's globs start from, and the rule's name.

    For web/.cursor/rules/css/colours.mdc, they are "web" and "css/colours".
    """
    path = _path_of(source)
    rules_folder = re.search(FOLDER_PATTERN, path)
    if not rules_folder:
        return "", source.stem
    name, _ = posixpath.splitext(path[rules_folder.end() :])
    if not source.path:
        return "", name
    return path[: rules_folder.start()], name


def _path_of(source: Source) -> str:
    return source.path or source.file.replace("\\", "/")


def _mode_of(source: Source) -> str:
    """When Kiro or Windsurf loads the rule, or "" if it does not say."""
    return (source.field("inclusion") or source.field("trigger")).lower()


def _globs_of(source: Source) -> list[str]:
    """The globs in the rule's frontmatter, with those that exclude files."""
    mode = _mode_of(source)
    if source.field("alwaysApply").lower() == "true" or mode in _ALWAYS:
        # The clients ignore the globs of a rule that always applies.
        return ["**"]
    if mode in _ON_REQUEST:
        return []
    has_condition = mode or any(key in source.fields for key in _GLOB_KEYS)
    if not has_condition and re.search(_ALWAYS_BY_DEFAULT, _path_of(source)):
        return ["**"]
    values = []
    for key in _GLOB_KEYS:
        values += as_list(source.fields.get(key))
    listing = "\n".join(as_text(value) for value in values)
    # What did not parse as YAML still has its brackets, dashes and quotes.
    listing = re.sub(_LIST_SYNTAX, r"\n\1", listing)
    globs = []
    for item in re.findall(_LIST_ITEM, re.sub(r", +", ",", listing)):
        parts = [part.strip("\"'") for part in item.split()]
        if all(re.search(_WHOLE_GLOB, part) for part in parts):
            globs += parts
        else:
            globs.append(item.strip(" \"'"))
    return [glob for glob in globs if glob]


def _in_plain_syntax(glob: str) -> str:
    """`glob` with its choices, escapes and negated classes as a ref writes them."""
    glob = re.sub(_CHOICE, _in_braces, glob)
    return re.sub(_ESCAPED_BRACKET, r"\1", glob).replace("[^", "[!")


def _in_braces(choice: re.Match[str]) -> str:
    options = choice[1] or choice[2] or ""
    if "|" not in options:
        return options
    return "{" + options.replace("|", ",") + "}"


def _ref_for_glob(glob: str, base: str) -> str:
    """The ref, from the repository root, for a glob that starts from the folder `base`."""
    if is_exclusion(glob):
        return "!" + _ref_for_glob(glob.lstrip("!"), base)
    if "/" in glob.rstrip("/") or glob == "**":
        glob = glob.removeprefix("./").lstrip("/")
    else:
        # As in .gitignore, a pattern with no slash matches at any depth.
        glob = f"**/{glob}"
    if glob.startswith(f"{base}/"):
        return glob
    return posixpath.join(base, glob)
