"""What each class of a file declares and mentions. Facts are small and can be pickled."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from metrics_extractors.source.measure import TABLES, analyse, language_for
from metrics_extractors.source.metrics.analysis import Analysis
from metrics_extractors.source.metrics.promise import Method, Unit
from metrics_extractors.source.syntax import roles
from metrics_extractors.source.syntax.language import child_of_kind, text_of
from metrics_extractors.source.syntax.scopes import CLASS, MODULE_NAME, Scope

Mention = tuple[str, ...]  # a name with what is written before it: ("util", "Date")

_FAMILIES = {"kotlin": "java", "typescript": "javascript", "c": "cpp"}
_TYPE_KINDS = ("type_identifier", "namespace_identifier")
_INTERFACE_LISTS = (
    *("super_interfaces", "extends_interfaces", "implements_clause", "class_interface_clause"),
    *("use_declaration", "trait_bounds"),
)
_PATH = re.compile(r"[\w$]+(?:(?:\.|::|\\)[\w$]+)*")
_BACKSLASH = ord("\\")
_LONGEST_MENTION = 16
_WIDEST = 40  # children of a declaration; a node with more is a list of declarations


class Signature(NamedTuple):
    method: Method
    parameters: tuple[str, ...]  # types, or names where there are none
    result: str
    is_static: bool
    writes: frozenset[bytes]


@dataclass(eq=False)
class ClassFacts:
    unit: Unit
    line: int
    end_line: int
    is_declared: bool  # or else this file only attaches methods to it
    is_interface: bool = False
    is_partial: bool = False
    bases: list[Mention] = field(default_factory=list)  # those that may be superclasses
    mentions: set[Mention] = field(default_factory=set)
    field_types: dict[bytes, Mention] = field(default_factory=dict)
    signatures: list[Signature] = field(default_factory=list)
    nested: list[ClassFacts] = field(default_factory=list)  # anonymous classes


class FileFacts(NamedTuple):
    path: str
    language: str
    partial: bool
    package: str  # as declared, with dots
    imports: list[str]  # the text of each statement
    classes: list[ClassFacts]

    @property
    def family(self) -> str:
        """Languages of one family can use each other's classes."""
        return _FAMILIES.get(self.language, self.language)


def as_mention(text: str) -> Mention:
    """("a", "B") from `const a::B<C> *`."""
    head = re.split(r"[<(]|(?<=\w)\[", text)[0]
    paths = [path for path in _PATH.findall(head) if path not in ("const", "mut")]
    return tuple(re.findall(r"[\w$]+", paths[-1])) if paths else ()


def _spell(node: Node | None) -> str:
    return text_of(node).decode(errors="replace")


def read_facts(path: str, text: bytes) -> FileFacts:
    """A file that only lizard can read has no classes."""
    language = language_for(path, text)
    if not text or language not in TABLES:
        return FileFacts(path, language, False, "", [], [])
    analysis = analyse(path, text, language)
    tree = analysis.tree
    members = analysis.add_members(alone=False)
    classes = {unit: _class_facts(analysis, unit) for unit in analysis.layout.in_order()}
    _add_mentions(analysis, classes)
    _add_bases(analysis, classes)
    _add_signatures(analysis, classes)
    for (unit, name), node in members.field_nodes.items():
        if unit in classes:
            classes[unit].field_types[name] = _field_type(analysis, node)
    for scope, unit in zip(analysis.outline.scopes, analysis.layout.units, strict=True):
        outer = classes.get(analysis.layout.units[scope.outer])
        if scope.kind == CLASS and scope.anonymous and outer and unit in classes:
            outer.nested.append(classes[unit])
    statements = tree.find(roles.IMPORT)
    statements = statements[~tree.has(roles.NAMESPACE)[statements]].tolist()
    imports = [_import_text(analysis, node) for node in statements]
    return FileFacts(path, language, tree.partial, _package(analysis), imports, [*classes.values()])


def _import_text(analysis: Analysis, index: int) -> str:
    node = analysis.tree.node(index)
    if not node.child_count:  # `require`, within its declaration
        call = analysis.tree.parent.item(index)
        node = analysis.tree.node(analysis.tree.parent.item(call))
        return _spell(node) if node.type == "variable_declarator" else ""
    return _spell(node)


def _package(analysis: Analysis) -> str:
    for index in analysis.tree.find(roles.NAMESPACE)[:1].tolist():
        node = analysis.tree.node(index)
        kinds = ("scoped_identifier", "qualified_identifier", "identifier")
        name = node.child_by_field_name("name") or child_of_kind(node, *kinds)
        return ".".join(as_mention(_spell(name)))
    return ""


def _class_facts(analysis: Analysis, unit: Unit) -> ClassFacts:
    line, end_line = analysis.lines_at([unit.start_byte, unit.end_byte - 1]).tolist()
    facts = ClassFacts(unit, line, end_line, is_declared=unit in analysis.layout.declared)
    if facts.is_declared and unit.name != MODULE_NAME:
        scope = analysis.outline.scopes[analysis.layout.declared[unit]]
        kind = analysis.tree.node(scope.node).type
        facts.is_interface = kind in analysis.tree.table.interfaces or (
            b"interface" in scope.modifiers.split()
        )
        facts.is_partial = b"partial" in scope.modifiers.split()
        if kind == "enum_declaration":
            facts.bases.append(("Enum",))
        if kind == "class_body":
            parent = analysis.tree.node(analysis.tree.parent.item(scope.node))
            facts.bases += filter(None, [as_mention(_spell(parent.child_by_field_name("type")))])
    return facts


def _add_mentions(analysis: Analysis, classes: dict[Unit, ClassFacts]) -> None:
    """Every run of dotted names that holds something spelt or parsed as a type."""
    tree, references, units = analysis.tree, analysis.references, analysis.layout.units
    is_import = tree.enclosing(tree.find(roles.IMPORT), tree.words) > 0
    is_name = ~(references.has(roles.STRING) | references.is_declared | is_import)
    places, is_member = tree.word_places.tolist(), references.is_member.tolist()
    starts, owners = tree.start[tree.words].tolist(), references.owner.tolist()
    is_parsed_as_type = tree.is_kind(tree.words, _TYPE_KINDS).tolist()
    spellings = tree.spell(slice(None))
    run: Mention = ()
    for word in is_name.nonzero()[0].tolist():
        name = spellings[word].decode(errors="replace")
        follows = is_member[word] or tree.text[starts[word] - 1] == _BACKSLASH
        continues = follows and places[word] - places[word - 1] == 2
        run = (*run[-_LONGEST_MENTION:], name) if continues else ("", name) if follows else (name,)
        is_type = is_parsed_as_type[word] or name.lstrip("_")[:1].isupper()
        if is_type and (facts := classes.get(units[owners[word]])):
            has_constant = word + 1 < len(places) and is_member[word + 1]
            constant = spellings[word + 1] if has_constant else b""
            # A constant is compiled into its user, and leaves no trace of the class.
            if not (tree.table.compiled_members and constant.isupper() and b"_" in constant):
                facts.mentions.add(run)


def _add_bases(analysis: Analysis, classes: dict[Unit, ClassFacts]) -> None:
    tree = analysis.tree
    for index in tree.find(roles.BASES).tolist():
        facts = classes.get(analysis.layout.units[analysis.outline.owner[index]])
        if facts and tree.node(index).type not in _INTERFACE_LISTS:
            skipped = (*_INTERFACE_LISTS, "keyword_argument", "access_specifier", "argument_list")
            listed = [n for n in tree.node(index).named_children if n.type not in skipped]
            if tree.node(index).type == "delegation_specifiers":  # Kotlin calls its superclass
                listed = [node for node in listed if "(" in _spell(node)]
            facts.bases += filter(None, (as_mention(_spell(n)) for n in listed if not n.is_extra))


def _add_signatures(analysis: Analysis, classes: dict[Unit, ClassFacts]) -> None:
    references, scopes = analysis.references, analysis.outline.scopes
    is_reachable = references.is_own | ~references.is_member
    writes = references.by_scope(references.is_written() & is_reachable)
    for unit, facts in classes.items():
        for method in unit.methods:
            if not method.scope:
                facts.signatures.append(Signature(method, (), "", False, frozenset()))
                continue
            scope = scopes[method.scope]
            written = frozenset(writes[method.scope] & set(method.uses))
            facts.signatures.append(_signature(analysis, scope, method, written))


def _signature(
    analysis: Analysis, scope: Scope, method: Method, writes: frozenset[bytes]
) -> Signature:
    field = analysis.tree.node(scope.node).child_by_field_name
    types = [_parameter_type(parameter) for parameter in scope.parameters]
    explicit = tuple(name for name in types if name not in ("self", "cls"))
    is_static = b"static" in scope.modifiers or not scope.holder
    result = _spell(field("type") or field("returns") or field("return_type"))
    return Signature(method, explicit, result, is_static, writes)


def _declared_type(node: Node) -> Node | None:
    kinds = ("user_type", "nullable_type", "type_identifier")
    return node.child_by_field_name("type") or child_of_kind(node, *kinds)


def _parameter_type(parameter: Node) -> str:
    text = _spell(_declared_type(parameter) or parameter).partition("=")[0]
    is_array = "[]" in text or parameter.child_by_field_name("dimensions") is not None
    return ".".join(as_mention(text)) + "[]" * is_array


def _field_type(analysis: Analysis, name: int) -> Mention:
    """The declared type, or else the class that is constructed for it."""
    tree, index = analysis.tree, name
    for _ in range(3):
        index = tree.parent.item(index)
        node = tree.node(index)
        if tree.roles[index] & (roles.CLASS | roles.FUNCTION) or node.child_count > _WIDEST:
            break
        if declared := _declared_type(node):
            return as_mention(_spell(declared))
        if value := node.child_by_field_name("right") or node.child_by_field_name("value"):
            callee, called, _ = _spell(value)[:200].partition("(")
            is_new = callee.endswith(".new")
            if called or is_new:
                return as_mention(callee.removesuffix(".new"))
    return ()
