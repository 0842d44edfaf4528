"""Growing one decision tree on binned features, and testing it on rows that it did not see.

Gini impurity is the squared error of one-hot classes, so one criterion serves every target: each row adds
its `value` to one of the tree's outputs. Numbers and two classes need one output, k classes need k.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pandas_fe.stats.jit import as_int, kernel
from pandas_fe.stats.variable import Floats, Indices

Bins = NDArray[np.uint8]
Bits = NDArray[np.uint64]

GAP = 255  # the bin of missing values
FEATURE, LEFT, START, STOP, DEPTH = range(5)  # what `Tree.nodes` holds; the right child follows the left

_SMALL_NODE = np.uint64(128)
_ONE = np.uint64(1)
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
_BIT_AT = np.argsort([(int(_DE_BRUIJN) << bit) % 2**64 >> 58 for bit in range(64)]).astype(np.uint8)


class Rows(NamedTuple):
    """Some rows of the data. Growing a tree reorders them, so that each node's rows are adjacent."""

    numbers: Indices
    outputs: Indices
    values: Floats
    weights: Floats


class Tree(NamedTuple):
    nodes: Indices  # (nodes x 5); a leaf's feature is -1
    goes_left: Bits  # (nodes x 4): a bit for each bin
    means: Floats  # (nodes x outputs)
    gains: Floats  # the impurity that each feature removed


class Scratch(NamedTuple):
    random: Bits  # the generator's one word of state
    candidates: Indices  # every feature, in the order in which the last node tried them
    weights: Floats  # by bin; zero between uses
    sums: Floats  # by output and bin; zero between uses
    occupied: Bits
    filled: Indices
    left: Floats


@kernel
def grow(
    bins: Bins,
    unordered: NDArray[np.bool_],
    rows: Rows,
    tree: Tree,
    scratch: Scratch,
    limits: tuple[int, int, int, int],
    node: int,
    n_nodes: int,
    steps: int,
) -> tuple[int, int]:
    """Split nodes from `node` on, for about `steps` steps. Returns where to resume, and the node count."""
    max_features, max_depth, min_split, min_leaf = limits
    numbers, outputs, values, weights = rows
    nodes, goes_left, means, gains = tree
    random, candidates, bin_weights, bin_sums, occupied, filled, left = scratch
    n_outputs, n_features = len(left), len(candidates)
    while node < n_nodes and steps > 0:
        start, stop = np.uint64(nodes[node, START]), np.uint64(nodes[node, STOP])
        total, impurity, mixed = 0.0, 0.0, False
        for k in range(n_outputs):
            means[node, k] = 0.0
        for at in range(start, stop):
            total += weights[at]
            impurity += weights[at] * values[at] * values[at]
            means[node, outputs[at]] += weights[at] * values[at]
            mixed |= (values[at] != values[start]) | (outputs[at] != outputs[start])
        for k in range(n_outputs):
            means[node, k] /= total
            impurity -= total * means[node, k] * means[node, k]

        best, chosen, low, high, gaps_left, tried = -1.0, -1, 0, 0, False, 0
        mean = means[node, 0]
        splittable = mixed and total >= min_split and nodes[node, DEPTH] < max_depth
        while splittable and tried < n_features and (tried < max_features or chosen < 0):
            random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            pick = tried + (as_int(random[0] >> np.uint64(33)) * (n_features - tried) >> 31)
            feature = as_int(candidates[pick])
            candidates[pick], candidates[tried] = candidates[tried], feature
            tried += 1

            # A small node fills few bins, and notes which, so as to visit only those.
            n_filled, is_small = 0, stop - start < _SMALL_NODE
            for at in range(start, stop):
                cell = np.uint64(bins[np.uint64(feature), np.uint64(numbers[at])])
                bin_weights[cell] += weights[at]
                bin_sums[np.uint64(outputs[at]), cell] += weights[at] * values[at]
                if is_small:
                    occupied[cell >> np.uint64(6)] |= _ONE << (cell & np.uint64(63))
            for word in range(4 if is_small else 0):
                bits = occupied[word]
                occupied[word] = 0
                while bits:
                    rest = bits & (bits - _ONE)
                    filled[np.uint64(n_filled)] = 64 * word + _BIT_AT[(bits ^ rest) * _DE_BRUIJN >> np.uint64(58)]
                    bits, n_filled = rest, n_filled + 1
            for number in range(0 if is_small else GAP + 1):
                filled[np.uint64(n_filled)] = number
                n_filled += bin_weights[number] > 0

            # A level is set against all the others, as its dummy would be. Gaps are tried on either side.
            ordered = not unordered[feature]
            for gaps_first in range(1 if ordered and bin_weights[GAP] > 0 else 0, -1, -1):
                size, first = gaps_first * bin_weights[GAP], gaps_first * bin_sums[0, GAP]
                for k in range(1, n_outputs):
                    left[k] = gaps_first * bin_sums[k, GAP]
                for place in range(n_filled - gaps_first):
                    cell = np.uint64(filled[place])
                    if not ordered:
                        size = first = 0.0
                    size += bin_weights[cell]
                    first += bin_sums[0, cell]  # the first output, often the only one, stays in a register
                    apart = (first - size * mean) ** 2
                    for k in range(1, n_outputs):
                        left[k] = ordered * left[k] + bin_sums[k, cell]
                        apart += (left[k] - size * means[node, k]) ** 2
                        bin_sums[k, cell] *= gaps_first
                    if not gaps_first:
                        bin_weights[cell] = bin_sums[0, cell] = 0.0
                    balance = size * (total - size)
                    if apart > best * balance and size >= min_leaf and total - size >= min_leaf:
                        best, chosen, gaps_left = apart / balance * (1 + 1e-10), feature, gaps_first == 1
                        low = 0 if ordered else as_int(filled[place])
                        high = as_int(filled[place] + filled[place + 1]) // 2 if ordered else low
            splittable = chosen < 0 or best * total < impurity  # nothing beats a perfect split

        nodes[node, FEATURE] = chosen
        steps -= (tried + 1) * (nodes[node, STOP] - nodes[node, START]) * n_outputs
        if chosen >= 0:
            gains[chosen] += best * total
            for word in range(4):
                goes_left[node, word] = _bits_below(high + 1 - 64 * word) ^ _bits_below(low - 64 * word)
            goes_left[node, 3] |= np.uint64(gaps_left) << np.uint64(63)
            middle = start
            for at in range(start, stop):
                number, output, value, weight = numbers[at], outputs[at], values[at], weights[at]
                numbers[at], outputs[at] = numbers[middle], outputs[middle]
                values[at], weights[at] = values[middle], weights[middle]
                numbers[middle], outputs[middle], values[middle], weights[middle] = number, output, value, weight
                middle += np.uint64(_is_left(goes_left, node, bins[chosen, number]))
            nodes[node, LEFT] = n_nodes
            nodes[n_nodes, START], nodes[n_nodes, STOP] = start, middle
            nodes[n_nodes + 1, START], nodes[n_nodes + 1, STOP] = middle, stop
            nodes[n_nodes, DEPTH] = nodes[n_nodes + 1, DEPTH] = nodes[node, DEPTH] + 1
            n_nodes += 2
        node += 1
    return node, n_nodes


@kernel
def _bits_below(count: int) -> np.uint64:
    return ~np.uint64(0) if count >= 64 else np.uint64(0) if count <= 0 else (_ONE << np.uint64(count)) - _ONE


@kernel
def _is_left(goes_left: Bits, node: int, cell: int) -> int:
    return as_int(goes_left[np.uint64(node), np.uint64(cell >> 6)] >> np.uint64(cell & 63) & _ONE)


@kernel
def _loss(means: Floats, node: int, output: int, value: float, classes: bool) -> float:
    error: float = value - means[node, output]
    return abs(error) if classes else error * error


@kernel
def hold_out(
    bins: Bins, groups: Indices, rows: Rows, tree: Tree, classes: bool, last_seen: Indices, tallies: Floats
) -> None:
    """Add what each group of features is worth on these rows to `tallies`, which is (2 x folds x groups).

    The first measure is the impurity that its splits remove. The second is the loss when the group takes its
    values from the previous row: the path can change only below the group's first split.
    """
    numbers, outputs, values, _ = rows
    nodes, goes_left, means, _ = tree
    for at in range(len(numbers)):
        row, donor, output, value = numbers[at], numbers[at - 1], as_int(outputs[at]), values[at]
        fold = row % tallies.shape[1]
        leaf = as_int(0)
        while nodes[leaf, FEATURE] >= 0:
            leaf = nodes[leaf, LEFT] + 1 - _is_left(goes_left, leaf, bins[nodes[leaf, FEATURE], row])
        loss = _loss(means, leaf, output, value, classes)
        node = as_int(0)
        while node != leaf:
            feature = nodes[node, FEATURE]
            group, side = groups[feature], _is_left(goes_left, node, bins[feature, row])
            child = nodes[node, LEFT] + 1 - side
            removed = (means[child, output] - means[node, output]) * value
            for k in range(means.shape[1]):
                removed -= (means[child, k] - means[node, k]) * means[node, k]
            tallies[0, fold, group] += removed
            if last_seen[group] != at and _is_left(goes_left, node, bins[feature, donor]) != side:
                last_seen[group] = at
                other = nodes[node, LEFT] + side
                while nodes[other, FEATURE] >= 0:
                    feature = nodes[other, FEATURE]
                    source = donor if groups[feature] == group else row
                    other = nodes[other, LEFT] + 1 - _is_left(goes_left, other, bins[feature, source])
                tallies[1, fold, group] += _loss(means, other, output, value, classes) - loss
            node = child
