"""A digest of some code and of all the project's code that it reaches, found by following names through the source.

Comments, docstrings, annotations, error messages and whatever is not reached leave the digest as it is.
"""

import ast
import hashlib
import importlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

_PROJECT = "signkiosk"  # how the names of our three packages begin


class Name(NamedTuple):
    """A function, class or constant at the top of a module, or `Class.member`."""

    module: str
    name: str

    @classmethod
    def of(cls, code: Any) -> Name:
        """Of a function or class."""
        return cls(code.__module__, code.__qualname__)


def source_digest(roots: Iterable[Name]) -> str:
    """Equal wherever the code that `roots` reach is the same. No module is imported to find out."""
    reached, todo = set(), list(roots)
    sources = set()
    while todo:
        if (name := todo.pop()) not in reached:
            reached.add(name)
            module = _read(name.module)
            for statement in module.definitions[name.name] + module.side_effects:
                sources.add(ast.unparse(statement))
                todo += module.names_in(statement)
            if name.name in module.imports:
                todo.append(module.imports[name.name])
    return hashlib.sha256("\n".join(sorted(sources)).encode()).hexdigest()


def members(owner: type, entry_points: Iterable[str]) -> list[Name]:
    """Those members of a class and its bases, and all that they reach through `self`."""
    reached, todo = set(), list(entry_points)
    while todo:
        member = todo.pop()
        for base in owner.__mro__:
            name = Name(base.__module__, f"{base.__name__}.{member}")
            if member in vars(base) and name not in reached:
                reached.add(name)
                for statement in _read(name.module).definitions[name.name]:
                    todo += (attribute for of, attribute in _attributes(statement) if of in ("self", "cls"))
    return sorted(reached)


class _Module:
    """One module's statements, by the names that they define."""

    def __init__(self, name: str, source: bytes) -> None:
        self.name = name
        self.definitions: dict[str, list[ast.stmt]] = defaultdict(list)
        self.side_effects: list[ast.stmt] = []
        self.imports: dict[str, Name] = {}
        tree = _WithoutProse().visit(ast.parse(source))
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module:
                self.imports |= {alias.asname or alias.name: Name(node.module, alias.name) for alias in node.names}
        for statement in tree.body:
            for defined in (names := _defined(statement)):
                self.definitions[defined].append(statement)
            if isinstance(statement, ast.ClassDef):
                for member in statement.body:
                    for defined in _defined(member):
                        self.definitions[f"{statement.name}.{defined}"].append(member)
            elif not names and not isinstance(statement, ast.Import | ast.ImportFrom | ast.Pass):
                self.side_effects.append(statement)

    def names_in(self, statement: ast.stmt) -> Iterator[Name]:
        """What a statement may refer to. A local variable that hides a name only adds to that."""
        yield from (Name(self.name, node.id) for node in ast.walk(statement) if isinstance(node, ast.Name))
        for of, attribute in _attributes(statement):
            if of in self.imports:  # it may be a module
                yield Name(".".join(self.imports[of]), attribute)


class _WithoutProse(ast.NodeTransformer):
    """Drops what has no effect on a result."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        return ast.Pass() if isinstance(node.value, ast.Constant) else node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Raise(None, None)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not isinstance(statement, ast.Pass)] or [ast.Pass()]
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.AnnAssign):
            node.annotation = ast.Constant(None)
        return node


@cache
def _read(module: str) -> _Module:
    """Empty for a library's module, and for a name that is no module."""
    package, *parts = module.split(".")
    if package.startswith(_PROJECT):
        path = Path(importlib.import_module(package).__path__[0], *parts)
        for file in (path / "__init__.py", path.with_suffix(".py")):
            if file.is_file():
                return _Module(module, file.read_bytes())
    return _Module(module, b"")


def _defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.TypeAlias):
        return [statement.name.id]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
        return [name.id for name in names if isinstance(name.ctx, ast.Store)]
    return []


def _attributes(statement: ast.stmt) -> Iterator[tuple[str, str]]:
    """Each `name.attribute` in a statement."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            yield node.value.id, node.attr
