"""Interpreting a parsed expression, forwards and, where it is one-to-one, backwards."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np

from pandas_fe.expressions.operations import OPERATIONS
from pandas_fe.expressions.parsing import Node
from pandas_fe.expressions.values import Number, Value, constant
from pandas_fe.runtime.threads import run_tasks

_BLOCK_ROWS = 65_536  # its intermediate results stay in the processor's cache
_OPPOSITE = {
    "+": "-", "-": "+", "*": "/", "/": "*", "negative": "negative", "positive": "positive",
    "log": "exp", "exp": "log", "log1p": "expm1", "expm1": "log1p",
}  # fmt: skip
_BASES = {"log2": 2.0, "log10": 10.0}


def evaluate(tree: Node, columns: Mapping[str, Value]) -> Value:
    """The expression's value. Whatever has none, such as a division by zero, is missing."""
    numbers = {name: value for name, value in columns.items() if isinstance(value, Number)}
    n_rows = max((len(value.values) for value in numbers.values()), default=0)
    has_text = any(isinstance(leaf.value, str) for leaf in tree.leaves() if leaf.operation == "constant")
    if n_rows <= _BLOCK_ROWS or has_text or len(numbers) < len(columns):
        return _interpret(tree, columns)
    out = np.empty(n_rows)

    def fill(start: int) -> bool:
        rows = slice(start, start + _BLOCK_ROWS)
        block = _interpret(tree, {name: value._replace(values=value.values[rows]) for name, value in numbers.items()})
        assert isinstance(block, Number)
        out[rows] = block.values
        return block.is_condition

    return Number(out, all(run_tasks(fill, range(0, n_rows, _BLOCK_ROWS))))


def _interpret(tree: Node, columns: Mapping[str, Value]) -> Value:
    # The middle of `a < b < c` is used twice. Computing it twice would double the work at each level of nesting.
    uses: Counter[int] = Counter()
    kept: dict[int, Value] = {}

    def count(node: Node) -> None:
        uses[id(node)] += 1
        for operand in node.operands if uses[id(node)] == 1 else ():
            count(operand)

    def run(node: Node) -> Value:
        if not node.operands:
            return columns[node.value] if node.operation == "column" else constant(node.value)
        if id(node) in kept:
            return kept.pop(id(node))
        value = OPERATIONS[node.operation](*map(run, node.operands))
        if uses[id(node)] > 1:
            kept[id(node)] = value
        return value

    count(tree)
    with np.errstate(all="ignore"):
        return run(tree)


def inverse_of(tree: Node) -> Node | None:
    """The expression that undoes `tree`, in terms of the same name. None if that is not known to exist."""
    if len(tree.names()) != 1:
        return None
    undo = Node("column", value=tree.names()[0])
    while tree.operands:
        operation, inner = tree.operation, next(operand for operand in tree.operands if operand.names())
        others = tuple(operand for operand in tree.operands if operand is not inner)
        if operation in _BASES:
            undo = Node("**", (Node("constant", value=_BASES[operation]), undo))
        elif operation == "sqrt":
            undo = Node("**", (undo, Node("constant", value=2.0)))
        elif operation not in _OPPOSITE or not all(_keeps_information(operation, other) for other in others):
            return None
        elif operation in ("-", "/") and inner is tree.operands[1]:
            undo = Node(operation, (*others, undo))
        else:
            undo = Node(_OPPOSITE[operation], (undo, *others))
        tree = inner
    return undo


def _keeps_information(operation: str, operand: Node) -> bool:
    value = evaluate(operand, {})
    return isinstance(value, Number) and bool(np.isfinite(value.values[0]) and (value.values[0] or operation in "+-"))
