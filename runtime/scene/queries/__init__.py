"""The part of `Game` that asks where things are."""

from .regions import RegionQueries
from .screen import ScreenQueries


class Queries(ScreenQueries, RegionQueries):
    """Rays come with the screen's queries, which cast them."""


__all__ = ["Queries"]
