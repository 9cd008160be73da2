"""The bits by which queries filter: groups and properties, set only once a query asks for them."""

import numpy as np

from ...blend.settings import GROUP_COUNT
from ...core.graph import Nodes
from ...core.spatial import QueryFilter, SpatialIndex
from ..entities.table import Entity, EntityController, EntityTable

_EXISTS = 1 << 62  # So that an object in no group still passes a query with no mask.
_MOST_PROPERTIES = 62 - GROUP_COUNT


class QueryMasks(EntityController):
    def __init__(self, table: EntityTable, index: SpatialIndex) -> None:
        super().__init__(table)
        self._index = index
        self._groups: dict[Entity, int] = {}  # Where logic has set them.
        self._bits: dict[str, int] | None = None

    def groups_of(self, entity: Entity) -> int:
        return self._groups.get(entity, entity.definition.settings.groups)

    def set_groups(self, entity: Entity, groups: int) -> None:
        self._groups[entity] = groups
        self.enter([entity])

    def on_property(self, entity: Entity, key: str) -> None:
        """Update an entity's tags after a property was added or deleted."""
        if self._bits and key in self._bits:
            self.enter([entity])

    def query_filter(
        self, mask: int | None, key: str | None, ignored: tuple[int, ...]
    ) -> QueryFilter:
        if mask is None and key is None:
            return QueryFilter(ignored=ignored)
        if self._bits is None or (key is not None and key not in self._bits):
            keys = [*(self._bits or ()), *([] if key is None else [key])][-_MOST_PROPERTIES:]
            self._bits = {each: 1 << bit for bit, each in enumerate(keys, GROUP_COUNT)}
            self.enter(self.table.living())
        required = 0 if key is None else self._bits[key]
        return QueryFilter(-1 if mask is None else mask, required, ignored)

    def on_replicated(self, originals: Nodes, copies: Nodes) -> None:
        if self._groups:
            pairs = zip(self.table.of(originals), self.table.of(copies), strict=True)
            self._groups |= {copy: self._groups[of] for of, copy in pairs if of in self._groups}
        if self._bits is not None:
            super().on_replicated(originals, copies)

    def on_destroyed(self, nodes: Nodes) -> None:
        for entity in self.table.of(nodes) if self._groups else ():
            self._groups.pop(entity, None)

    def enter(self, entities: list[Entity]) -> None:
        if self._bits is not None and entities:
            tags = [_EXISTS | self.groups_of(entity) for entity in entities]
            for row, entity in enumerate(entities):
                own = entity.own_properties
                for key in entity.definition.properties if own is None else own:
                    tags[row] |= self._bits.get(key, 0)
            self._index.set_tags(np.array([entity.slot for entity in entities]), np.array(tags))
