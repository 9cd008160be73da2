"""What scripts get in place of a shader, a filter or a video texture."""

from collections.abc import Iterator
from typing import Any

from ...session.session import Session

NO_SHADERS = "Blender draws the picture, so there are no shaders, filters or video textures"
SOURCE_STOPPED = 3


class Inert(int):
    """Takes any call and any attribute, and does nothing. As a number it is 0, and it is empty."""

    status = SOURCE_STOPPED  # So that a game that waits for the end of a video goes on.
    size = 0, 0

    def __new__(cls, *_: Any, **__: Any) -> "Inert":
        return super().__new__(cls)

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert()

    def __call__(self, *_: Any, **__: Any) -> "Inert":
        return Inert()

    __getitem__ = __setitem__ = __call__

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __len__(self) -> int:
        return 0

    def __mro_entries__(self, bases: Any) -> tuple[type]:
        return (Inert,)

    def __repr__(self) -> str:
        return "<not offered by Playgraph>"


def inert(session: Session, member: str, why: str = NO_SHADERS) -> Inert:
    """Warn once of that member, and give something that the calls which follow can use."""
    session.warn(member, why)
    return Inert()
