"""Makes mutmut's changes to a module's functions, and puts one into the running process.

mutmut's own runner passes over properties and cached functions, which are much of the model.
"""

import __future__

import ast
import inspect
import textwrap
from dataclasses import dataclass
from hashlib import blake2b
from types import ModuleType

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

_BLANK = cst.Module([])
_STATEMENTS = (cst.SimpleStatementLine, cst.BaseCompoundStatement)


@dataclass
class Mutant:
    module: ModuleType
    path: list[str]
    function: cst.FunctionDef
    old: cst.CSTNode
    new: cst.CSTNode
    # The statement that it is in.
    lines: range
    # It changes nothing but the sentence of an error.
    wording: bool
    # The same for as long as its function's text is.
    key: str

    def __str__(self) -> str:
        old, new = (" ".join(_BLANK.code_for_node(node).split()) for node in (self.old, self.new))
        return f"{self.module.__name__.removeprefix('hitherto.')}:{self.lines.start}  {old}  ->  {new}"

    def plant(self) -> None:
        """Swap the function's code, so that every name that was bound to it has the change."""
        text = _BLANK.code_for_node(self.function.deep_replace(self.old, self.new))
        if len(self.path) > 1:
            # super() needs a class around it.
            text = f"class {self.path[0]}:\n{textwrap.indent(text, '    ')}"
        tree, target = ast.parse(text), _function_at(self.module, self.path)
        function = next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
        function.decorator_list = []
        # The new code must close over the same names, though it may have lost its super().
        function.body[:0] = [ast.parse(name).body[0] for name in target.__code__.co_freevars]
        made = ModuleType("mutant")
        vars(made).update(vars(self.module))
        exec(compile(tree, "<mutant>", "exec", __future__.annotations.compiler_flag), vars(made))
        mutated = _function_at(made, self.path)
        for part in ("__code__", "__defaults__", "__kwdefaults__"):
            setattr(target, part, getattr(mutated, part))


def _function_at(owner, path):
    for name in path:
        owner = vars(owner)[name]
    return inspect.unwrap(getattr(owner, "fget", None) or getattr(owner, "func", owner))


def mutants_of(module: ModuleType) -> list[Mutant]:
    wrapper = MetadataWrapper(cst.parse_module(inspect.getsource(module)))
    places = wrapper.resolve(PositionProvider)
    mutants = []
    for path, function in _functions(wrapper.module.body, []):
        text = blake2b(_BLANK.code_for_node(function).encode(), digest_size=6).hexdigest()
        for number, (old, new, statement, wording) in enumerate(_changes(function, function, None)):
            lines = range(places[statement].start.line, places[statement].end.line + 1)
            key = f"{module.__name__}.{'.'.join(path)}:{text}:{number}"
            mutants.append(Mutant(module, path, function, old, new, lines, wording, key))
    return mutants


def _functions(body, path):
    for node in body:
        if isinstance(node, cst.FunctionDef):
            yield [*path, node.name.value], node
        elif isinstance(node, cst.ClassDef):
            yield from _functions(node.body.body, [node.name.value])


def _changes(node, statement, message, *, in_message=False):
    """`message` is the first argument of the error that is being raised, if one is."""
    if isinstance(node, cst.Annotation | cst.Decorator) or _is_docstring(node):
        return
    if isinstance(node, _STATEMENTS):
        statement = node
    if isinstance(node, cst.Raise) and isinstance(node.exc, cst.Call) and node.exc.args:
        message = node.exc.args[0]
    in_message = in_message or node is message
    for kind, _, operator in mutation_operators:
        for new in operator(node) if isinstance(node, kind) else ():
            yield node, new, statement, in_message or _blanks(message, node, new)
    for child in node.children:
        yield from _changes(child, statement, message, in_message=in_message)


def _blanks(message, old, new) -> bool:
    is_the_error = isinstance(old, cst.Call) and old.args and old.args[0] is message
    return bool(is_the_error and len(new.args) == len(old.args) and new.args[0] is not message)


def _is_docstring(node) -> bool:
    return isinstance(node, cst.Expr) and isinstance(node.value, cst.SimpleString)
