"""The languages that we parse, and parsing a file with ast-grep.

ast-grep is compiled and optional. Only `parse` imports it, and gives None where it is missing.
"""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from okf_memory import dependencies
from okf_memory.format.text import decode_any

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# A larger file is generated, and would take seconds.
MOST_BYTES_PARSED = 1_000_000


class Language(NamedTuple):
    """A grammar, and which kinds of its nodes are definitions.

    A kind's name is in its field `name`, unless a path follows a colon. Each step of a path, as in
    `const_declaration:const_element.name`, is a field or the kind of a child.
    """

    name: str  # as ast-grep knows it. Any name that it does not know makes it panic.
    endings: str  # of file names, with spaces between them
    functions: str  # kinds whose inner definitions are local
    others: str  # types, constants, fields and namespaces
    owner: str = ""  # the path to a function's type, if the function stands outside that
    only_if: str = ""  # `kind=pattern`: such a node is a definition only if its text starts so
    blanked: str = ""  # a pattern for text that would mislead the grammar
    misread: str = ""  # `kind=pattern`: such a node shows that the grammar was misled
    family: str = ""  # a definition can move between the languages of a family

    def is_kin_of(self, other: "Language") -> bool:
        return (self.family or self.name) == (other.family or other.name)


_C = Language(
    "c",
    ".c",
    functions="function_definition:declarator preproc_function_def",
    others="declaration:declarator field_declaration:declarator type_definition:declarator "
    "struct_specifier union_specifier enum_specifier enumerator preproc_def",
    only_if=r"struct_specifier=[^{]*\{ union_specifier=[^{]*\{ enum_specifier=[^{]*\{",
    family="c",
)
_JAVASCRIPT = Language(
    "javascript",
    ".js .jsx .cjs .mjs",
    functions="function_declaration generator_function_declaration method_definition",
    others="class_declaration field_definition:property pair:key assignment_expression:left "
    "lexical_declaration:variable_declarator variable_declaration:variable_declarator "
    "export_statement:default",
    only_if=r"export_statement=export\s+default\s+(?!(async\s+)?function[\s*]+\w|(abstract\s+)?"
    r"(class|interface)\s+(?!extends\b)\w)",
    family="javascript",
)
_TYPESCRIPT = _JAVASCRIPT._replace(
    name="typescript",
    endings=".ts .cts .mts",
    functions=f"{_JAVASCRIPT.functions} function_signature method_signature "
    "abstract_method_signature enum_body enum_body:enum_assignment.name",
    others=f"{_JAVASCRIPT.others} abstract_class_declaration interface_declaration module "
    "type_alias_declaration enum_declaration internal_module public_field_definition "
    "property_signature",
)
LANGUAGES = (
    _C,
    _C._replace(
        name="cpp",
        endings=".cc .cpp .cxx .h .hh .hpp .hxx",
        others=f"{_C.others} class_specifier namespace_definition alias_declaration "
        "concept_definition",
        only_if=_C.only_if + r" class_specifier=[^{]*\{",
        # The macro in `class DLL_EXPORT Name {`.
        blanked=r"(?:(?<=\bclass )|(?<=\bstruct ))[A-Z]\w*_[A-Z]+(?= (?!final)\w+( final)?\s*[:{])",
    ),
    Language(
        "csharp",
        ".cs",
        functions="method_declaration constructor_declaration property_declaration "
        "delegate_declaration event_declaration local_function_statement",
        others="class_declaration struct_declaration interface_declaration record_declaration "
        "enum_declaration enum_member_declaration namespace_declaration "
        "field_declaration:variable_declaration.variable_declarator "
        "event_field_declaration:variable_declaration.variable_declarator",
    ),
    Language(
        "go",
        ".go",
        functions="function_declaration method_declaration method_elem",
        others="type_spec type_alias const_spec var_spec field_declaration",
        owner="receiver.parameter_declaration.type",
    ),
    Language(
        "java",
        ".java",
        functions="method_declaration constructor_declaration compact_constructor_declaration",
        others="class_declaration interface_declaration enum_declaration record_declaration "
        "annotation_type_declaration annotation_type_element_declaration enum_constant "
        "field_declaration:declarator constant_declaration:declarator",
    ),
    _JAVASCRIPT,
    Language(
        "kotlin",
        ".kt .kts",
        functions="function_declaration:simple_identifier secondary_constructor:constructor "
        "property_declaration:variable_declaration.simple_identifier",
        others="class_declaration:type_identifier object_declaration:type_identifier "
        "type_alias:type_identifier enum_entry:simple_identifier class_parameter:simple_identifier",
        owner="receiver_type",
        # It can take `internal open class Name {}` for a call of `open`.
        misread=r"infix_expression=^[a-z\s]*\b(class|interface|object)\s+\w",
    ),
    Language(
        "php",
        ".php",
        functions="function_definition method_declaration",
        others="class_declaration interface_declaration trait_declaration enum_declaration "
        "enum_case const_declaration:const_element.name "
        "property_declaration:property_element.name property_declaration:property_element.name.name"
        " function_call_expression:arguments.argument",
        only_if=r"function_call_expression=define\(",
    ),
    Language(
        "python",
        ".py .pyi",
        functions="function_definition assignment:left assignment:assignment.left",
        others="class_definition type_alias_statement:left",
    ),
    Language(
        "ruby",
        ".rb .rake",
        functions="method singleton_method alias",
        others="class module assignment:left call:arguments.simple_symbol",
        only_if=r"call=attr_|(scope|task|namespace|define_method)\b",
    ),
    Language(
        "rust",
        ".rs",
        functions="function_item function_signature_item macro_definition",
        others="struct_item enum_item union_item trait_item type_item associated_type const_item "
        "static_item mod_item impl_item:type field_declaration enum_variant",
    ),
    Language(
        "swift",
        ".swift",
        functions="function_declaration:simple_identifier init_declaration:init "
        "deinit_declaration:deinit subscript_declaration:subscript property_declaration:pattern "
        "protocol_function_declaration:simple_identifier protocol_property_declaration:pattern",
        others="class_declaration protocol_declaration typealias_declaration:type_identifier "
        "enum_entry associatedtype_declaration",
    ),
    _TYPESCRIPT,
    _TYPESCRIPT._replace(name="tsx", endings=".tsx"),
)


class Parsed(NamedTuple):
    language: Language
    root: "SgNode"

    @property
    def has_errors(self) -> bool:
        """Whether the grammar could not read some part. Valid code can have that too."""
        if not self.root.text().strip():
            return False
        kind, _, pattern = self.language.misread.partition("=")
        if kind and self.root.find(kind=kind, regex=pattern):
            return True
        return self.root.find(kind="ERROR") is not None or lacks_token(self.root)


def lacks_token(node: "SgNode") -> bool:
    """Whether the parser had to supply an empty token, as it does for a missing brace."""
    # Swift's grammar puts an empty `bang` after some sound attributes.
    return any(empty.kind() != "bang" for empty in node.find_all(regex="^$"))


def language_of(path: str) -> Language | None:
    """The language of the file at `path`, by its ending. None if it is not one that we know."""
    _, ending = os.path.splitext(path)
    for language in LANGUAGES:
        if ending.lower() in language.endings.split():
            return language
    return None


def parse(path: str, data: bytes) -> Parsed | None:
    """The syntax tree of a file whose content is `data`.

    None in a language that we do not know, for a huge file, and where there is no parser yet.
    """
    language = language_of(path)
    if language is None or len(data) > MOST_BYTES_PARSED:
        return None
    return parse_text(language, source_text(data))


def source_text(data: bytes) -> str:
    """A file's text, in which a line feed alone ends each line."""
    return decode_any(data).replace("\r\n", "\n").replace("\r", "\n")


def parse_text(language: Language, text: str) -> Parsed | None:
    """The syntax tree of `text`. None where there is no parser yet, which this never waits for."""
    if not dependencies.provide_optional(dependencies.CODE_PARSER):
        return None
    try:
        from ast_grep_py import SgRoot
    except ImportError:  # it is installed, but does not load on this system
        return None
    # A lone surrogate cannot be passed to the parser.
    text = text.replace("\r\n", "\n").encode(errors="replace").decode()
    if language.blanked:
        text = re.sub(language.blanked, lambda match: " " * len(match[0]), text)
    return Parsed(language, SgRoot(text, language.name).root())
