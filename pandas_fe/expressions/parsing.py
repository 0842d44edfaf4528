"""From an expression's text to a tree of allowed operations."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import isinf
from typing import Any, NamedTuple

from pandas_fe.columns.labels import suggestion
from pandas_fe.errors import FeatureError, show
from pandas_fe.expressions.operations import FUNCTIONS

MAX_LENGTH = 5_000
MAX_DEPTH = 100

_TOKEN = re.compile(
    r"""(?P<text>"[^"]*"|'[^']*')|(?P<quoted>`(?:[^`]|``)*`)
    |(?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<word>\w+)|(?P<symbol>\*\*|//|[<>=!]=|[-+*/%<>()\[\],~&|])|(?P<stray>\S)""",
    re.VERBOSE,
)
_KEYWORDS = ("and", "or", "not", "in", "if", "else")
_CONSTANTS = {"True": True, "False": False, "None": None}
# As in DataFrame.eval, & and | bind more loosely than comparisons.
_SPELLED_OUT = {"&": "and", "|": "or"}
_HINTS = {"^": "Write powers with **.", "=": "Compare with ==, and pass a function's arguments by position."}
_BACKTICKS = "Put a column name that has spaces or symbols in `backticks`."
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.And: "and", ast.Or: "or", ast.Not: "not", ast.Invert: "not", ast.USub: "negative", ast.UAdd: "positive",
}  # fmt: skip


class Node(NamedTuple):
    operation: str  # "column", "constant", an operator or a function
    operands: tuple[Node, ...] = ()
    value: Any = None  # a column's name, or a constant

    def leaves(self) -> Iterator[Node]:
        pending, visited = [self], set()
        while pending:
            node = pending.pop()
            if id(node) not in visited:  # `a < b < c` shares b
                visited.add(id(node))
                pending += reversed(node.operands)
                if not node.operands:
                    yield node

    def names(self) -> list[str]:
        """The columns that it reads, once for each mention."""
        return [leaf.value for leaf in self.leaves() if leaf.operation == "column"]


@lru_cache(maxsize=256)
def parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise FeatureError(f"it has {len(text):,} characters, past the limit of {MAX_LENGTH:,}. Split it up.")
    skeleton, leaves = _tokenise(text)
    try:
        tree = ast.parse(skeleton, mode="eval")
    except (RecursionError, MemoryError):  # the parser's own stack
        raise _too_deep() from None
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise _too_deep() from None
        raise FeatureError(f"it is not a complete expression. Check brackets and operators. {_BACKTICKS}") from None
    return _convert(tree.body, leaves, 0)


def _too_deep() -> FeatureError:
    return FeatureError(f"it is nested past the limit of {MAX_DEPTH} operations. Split it up.")


def _tokenise(text: str) -> tuple[str, dict[str, Node]]:
    """Python sees only operators and placeholders, so it cannot normalise a name or warn about a literal."""
    words: list[str] = []
    leaves: dict[str, Node] = {}
    for match in _TOKEN.finditer(text):
        token, kind = match[0], match.lastgroup
        if kind == "stray":
            hint = "Close the quote." if token in "`'\"" else _HINTS.get(token, _BACKTICKS)
            raise FeatureError(f"{show(token)} is not allowed. {hint}")
        if kind == "symbol" or token in _KEYWORDS:
            words.append(_SPELLED_OUT.get(token, token))
        else:
            words.append(f"_{len(leaves)}")
            leaves[words[-1]] = _leaf(kind, token)
    return " ".join(words), leaves


def _leaf(kind: str | None, token: str) -> Node:
    if kind == "number":
        number, digits = float(token), token.replace("_", "").lstrip("0")
        if isinf(number) or (digits.isdigit() and int(digits) != number):
            raise FeatureError(f"the number {show(token)} does not fit a float64. Use a smaller one.")
        return Node("constant", value=number)
    if kind == "text":
        return Node("constant", value=token[1:-1])
    if token in _CONSTANTS:
        return Node("constant", value=_CONSTANTS[token])
    return Node("column", value=token[1:-1].replace("``", "`") if kind == "quoted" else token)


def _convert(tree: ast.expr, leaves: dict[str, Node], depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise _too_deep()

    def convert(*children: ast.expr) -> tuple[Node, ...]:
        return tuple([_convert(child, leaves, depth + 1) for child in children])

    match tree:
        case ast.Name(name):
            return leaves[name]
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return Node(_OPERATORS[type(op)], convert(left, right))
        case ast.UnaryOp(op, operand):
            return Node(_OPERATORS[type(op)], convert(operand))
        case ast.BoolOp(op, values):
            return Node(_OPERATORS[type(op)], convert(*values))
        case ast.IfExp(test, body, orelse):
            return Node("where", convert(test, body, orelse))
        case ast.Compare(left, [ast.In() | ast.NotIn() as op], [ast.List(items) | ast.Tuple(items)]) if items:
            found = Node("in", convert(left, *items))
            return found if isinstance(op, ast.In) else Node("not", (found,))
        case ast.Compare(left, ops, others) if all(type(op) in _OPERATORS for op in ops):
            pairs = zip(ops, pairwise(convert(left, *others)), strict=True)
            tests = tuple(Node(_OPERATORS[type(op)], pair) for op, pair in pairs)
            return tests[0] if len(tests) == 1 else Node("and", tests)
        case ast.Call(ast.Name(name), arguments, []) if leaves[name].operation == "column":
            return Node(_function(leaves[name].value, len(arguments)), convert(*arguments))
    raise FeatureError(
        "it holds more than columns, constants, operators, functions and `x in [a, b]`. For anything else, "
        "pass a callable."
    )


def _function(name: str, n_arguments: int) -> str:
    if name not in FUNCTIONS:
        raise FeatureError(
            f"{show(name)} is not a known function.{suggestion(name, FUNCTIONS)} Use one of {', '.join(FUNCTIONS)}."
        )
    if n_arguments not in FUNCTIONS[name].arity:
        raise FeatureError(f"{name} cannot take {n_arguments} arguments. Write {name}({FUNCTIONS[name].usage}).")
    return name
