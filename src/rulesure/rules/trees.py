"""A tree is stored as its leaves, from left to right. This finds its branches again."""

from typing import TYPE_CHECKING, NamedTuple

from rulesure.rules.extents import EVERYTHING, Box, box_of
from rulesure.rules.rule import Condition, conjunction_text

if TYPE_CHECKING:
    from rulesure.rules.model import RuleModel


class Branch(NamedTuple):
    depth: int  # 0 at the root's branches
    conditions: tuple[Condition, ...]  # all that is known here of the column that the parent tests
    rules: range  # the leaves below
    is_leaf: bool

    def __str__(self) -> str:
        text = conjunction_text(self.conditions)
        return text[1:-1] if self.conditions[0].or_missing else text


class _Subtree(NamedTuple):
    box: Box
    rules: range
    column: str | None = None
    children: tuple["_Subtree", ...] = ()


def branches(model: "RuleModel") -> list[Branch] | None:
    """Each branch before those below it; None unless the rules are the leaves of a tree that covers every row.

    Tests of one column that follow each other become one fork with more than two branches.
    """
    kinds = model.column_kinds
    stack: list[_Subtree] = []
    for position, rule in enumerate(model.rules):
        subtree = _Subtree(box_of(rule.conditions, kinds), range(position, position + 1))
        if not all(extent.missing or extent.has_values for extent in subtree.box.values()):
            return None
        while stack and (parent := _parent(stack[-1], subtree)):
            subtree = parent
            stack.pop()
        stack.append(subtree)
    if len(stack) > 1 or (stack and (not stack[0].children or _differing(stack[0].box, {}))):
        return None

    found, waiting = [], [(0, root.column, child) for root in stack for child in reversed(root.children)]
    while waiting:
        depth, column, subtree = waiting.pop()
        assert column is not None
        conditions = subtree.box[column].conditions(column, kinds[column])
        found.append(Branch(depth, conditions, subtree.rules, not subtree.children))
        waiting += [(depth + 1, subtree.column, child) for child in reversed(subtree.children)]
    return found


def _parent(left: _Subtree, right: _Subtree) -> _Subtree | None:
    """Two neighbours as one subtree, if they differ in one column and meet there."""
    if len(columns := _differing(left.box, right.box)) != 1:
        return None
    (column,) = columns
    if (extent := left.box.get(column, EVERYTHING).joined(right.box.get(column, EVERYTHING))) is None:
        return None
    children = [child for side in (left, right) for child in (side.children if side.column == column else [side])]
    return _Subtree(left.box | {column: extent}, range(left.rules.start, right.rules.stop), column, tuple(children))


def _differing(first: Box, second: Box) -> list[str]:
    """The columns in which two boxes differ."""
    return [name for name in first | second if first.get(name, EVERYTHING) != second.get(name, EVERYTHING)]
