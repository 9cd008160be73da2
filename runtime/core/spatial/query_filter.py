"""Which objects a query may find."""

from typing import NamedTuple


class QueryFilter(NamedTuple):
    """A filter that passes an object if its tags have a bit of `any_of` and all of `all_of`."""

    any_of: int = -1
    all_of: int = 0
    ignored: tuple[int, ...] = ()  # Ids.


EVERYTHING = QueryFilter()
