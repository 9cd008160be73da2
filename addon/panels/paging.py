"""Paging of long lists, so that a panel never has thousands of widgets."""

from typing import Any, NamedTuple

from bpy.props import BoolProperty, IntProperty

from .layout import redraw_sidebars


class Page(NamedTuple):
    """One page of a list."""

    number: int  # From 1.
    size: int
    total: int  # Items in the whole list.

    @classmethod
    def nearest(cls, number: int, size: int, total: int) -> "Page":
        """The page with that number, or the nearest if the list has shrunk since it was chosen."""
        return cls(min(max(number, 1), cls(1, size, total).last), size, total)

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))

    @property
    def span(self) -> range:
        return range((self.number - 1) * self.size, min(self.number * self.size, self.total))


class PageOperator:
    """An operator that goes to a page. It has no undo step, as pages are not in the file."""

    bl_label = "Go to Page"
    bl_options: Any = {"INTERNAL"}  # noqa: RUF012

    page: IntProperty(name="Page", description="The page to show", min=1, default=1)  # type: ignore[valid-type]
    ask: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Choose a page by its number" if properties.ask else f"Show page {properties.page}"

    def invoke(self, context: Any, event: Any) -> Any:
        manager = context.window_manager
        return manager.invoke_props_dialog(self) if self.ask else self.execute(context)

    def execute(self, context: Any) -> set[Any]:
        self.go_to(self.page)
        redraw_sidebars(context)
        return {"FINISHED"}

    def go_to(self, page: int) -> None:
        raise NotImplementedError


def draw_pager(layout: Any, page: Page, operator: str, **properties: Any) -> None:
    row = layout.row(align=True)
    buttons = (
        (page.number - 1, {"text": "", "icon": "TRIA_LEFT"}),
        (page.number, {"text": f"Page {page.number} of {page.last}"}),
        (page.number + 1, {"text": "", "icon": "TRIA_RIGHT"}),
    )
    for number, look in buttons:
        cell = row.row(align=True)
        cell.enabled = 1 <= number <= page.last
        button = cell.operator(operator, **look)
        button.page, button.ask = min(max(number, 1), page.last), number == page.number
        for name, value in properties.items():
            setattr(button, name, value)
