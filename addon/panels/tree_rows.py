"""The rows of the Scene Graph panel. Only what is expanded and on its page is ever described."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from .paging import Page

PAGE_SIZE = 15
# A sidebar has room for this many levels. Expanding the last makes it the top of the tree.
LEVELS = 4
MAX_ROWS = 200
TOP = ""  # The key of the roots' imaginary parent.


class Detail(NamedTuple):
    """A controller or an evaluation, in a few words and in full."""

    icon: str
    text: str
    tooltip: str
    notes: tuple[str, ...] = ()  # Sentences that are shown below it.


class Link(NamedTuple):
    """A child's parent-inverse node, and that node's relation to the parent."""

    relation: str
    is_identity: bool
    slow_offset: float = 0.0
    bone: str = ""


class Entry(NamedTuple):
    """What the panel shows of one object."""

    name: str
    type: str
    is_hidden: bool
    is_selected: bool
    link: Link | None
    controllers: list[Detail]


class Tree(Protocol):
    """A scene or a game. A node may be held for one redraw only; its key lasts."""

    def key(self, node: Any) -> str: ...

    def find(self, key: str) -> Any | None: ...

    def parent(self, node: Any) -> Any | None: ...

    def children(self, node: Any | None) -> Sequence[Any]:
        """The children, by name. Those of None are the roots."""

    def has_children(self, node: Any) -> bool: ...

    def describe(self, node: Any) -> Entry: ...

    def evaluations(self, node: Any) -> list[Detail]:
        """Who poses, deforms and constrains it. This is slow, so it is not part of its entry."""

    def selected(self) -> Any | None: ...


class ObjectRow(NamedTuple):
    """The row of an object."""

    key: str
    depth: int
    entry: Entry
    is_expanded: bool | None  # None if there is nothing inside.


class LinkRow(NamedTuple):
    """The rows above a child: its relation and its parent-inverse node."""

    key: str
    depth: int
    link: Link
    is_hidden: bool


class ControllerRow(NamedTuple):
    """The row of one of an expanded object's controllers."""

    key: str
    depth: int
    controller: Detail
    is_hidden: bool


class EvaluationRow(NamedTuple):
    """The row that says who poses, deforms or constrains an expanded object."""

    key: str
    depth: int
    detail: Detail
    is_hidden: bool


class PagerRow(NamedTuple):
    """The page buttons above a long list of children."""

    key: str  # Of the parent.
    depth: int
    page: Page


Row = ObjectRow | LinkRow | ControllerRow | EvaluationRow | PagerRow


@dataclass
class Outline:
    """What the user has expanded. It is never stored in the file."""

    expanded: set[str] = field(default_factory=set)
    pages: dict[str, int] = field(default_factory=dict)
    top: str = TOP

    def top_node(self, tree: Tree) -> Any | None:
        """The node at the top. None is the whole tree, also while the top object is gone."""
        return None if self.top == TOP else tree.find(self.top)

    def rows(self, tree: Tree) -> list[Row]:
        """The rows to draw, up to `MAX_ROWS`."""
        top = self.top_node(tree)
        rows: list[Row] = []
        waiting = [self._level(tree, None, 0) if top is None else iter([(top, 0)])]
        while waiting and len(rows) < MAX_ROWS:
            match next(waiting[-1], None):
                case None:
                    waiting.pop()
                case PagerRow() as pager:
                    rows.append(pager)
                case (node, depth):
                    key, entry = tree.key(node), tree.describe(node)
                    has_inside = (
                        entry.controllers or tree.has_children(node) or tree.evaluations(node)
                    )
                    is_expanded = key in self.expanded and _fits(tree, node, depth)
                    if entry.link:
                        rows.append(LinkRow(key, depth, entry.link, entry.is_hidden))
                    rows.append(ObjectRow(key, depth, entry, is_expanded if has_inside else None))
                    if is_expanded:
                        for each in entry.controllers:
                            rows.append(ControllerRow(key, depth + 1, each, entry.is_hidden))
                        for each in tree.evaluations(node):
                            rows.append(EvaluationRow(key, depth + 1, each, entry.is_hidden))
                        waiting.append(self._level(tree, node, depth + 1))
        return rows

    def toggle(self, tree: Tree, node: Any, depth: int) -> None:
        key = tree.key(node)
        if not _fits(tree, node, depth):
            self.top = key
            self.expanded.add(key)
        else:
            self.expanded ^= {key}

    def go_up(self, tree: Tree) -> None:
        """Move the top up, as far as keeps the present one in sight."""
        if (top := self.top_node(tree)) is None:
            self.top = TOP
        else:
            self.reveal(tree, top)

    def reveal(self, tree: Tree, node: Any) -> None:
        """Expand and turn pages until `node` has a row."""
        chain = [node]
        while len(chain) <= LEVELS and chain[-1] is not None:
            chain.append(tree.parent(chain[-1]))
        if chain[-1] is not None:
            chain.pop()
        keys = [TOP if each is None else tree.key(each) for each in chain]
        self.top = keys[-1]
        for child, parent, key in zip(chain, chain[1:], keys[1:], strict=False):
            self.expanded.add(key)
            self.pages[key] = tree.children(parent).index(child) // PAGE_SIZE + 1
        if not any(isinstance(row, ObjectRow) and row.key == keys[0] for row in self.rows(tree)):
            self.expanded = set(keys[1:])  # Other branches took all the room.

    def _level(self, tree: Tree, parent: Any | None, depth: int) -> Iterator[Any]:
        key, children = TOP if parent is None else tree.key(parent), tree.children(parent)
        page = Page.nearest(self.pages.get(key, 1), PAGE_SIZE, len(children))
        if page.last > 1:
            yield PagerRow(key, depth, page)
        for index in page.span:
            yield children[index], depth


def _fits(tree: Tree, node: Any, depth: int) -> bool:
    return depth < LEVELS - 1 or not tree.has_children(node)
