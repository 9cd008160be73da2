"""How an object in play is attached to its parent."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.graph import Relation
from ...scene.entities.table import Entity
from ...scene.runtime_scene import RuntimeScene

INSTANCED = "instanced"  # In place of a relation, from an instancer to the roots of an instance.


class Parenting(NamedTuple):
    relation: str
    parent_inverse: Floats
    slow_offset: float = 0.0
    bone: str = ""
    vertices: tuple[int, ...] = ()

    @property
    def is_identity(self) -> bool:
        return np.array_equal(self.parent_inverse, np.eye(4))


def parenting_of(runtime: RuntimeScene, entity: Entity) -> Parenting:
    """Describe the link from an entity to its parent, which it must have."""
    graph, slot = runtime.graph, entity.slot
    parent_inverse = graph.parent_inverse_of(slot)
    instancer = entity.group.instancer
    is_root = instancer is not None and instancer.slot == graph.nodes.parent[slot]
    if is_root and not graph.nodes.relinked[slot]:
        return Parenting(INSTANCED, parent_inverse)
    relation = graph.relation_of(slot)
    parenting = Parenting(relation, parent_inverse, graph.slow.offset_of(slot))
    if (mount := runtime.attachments.mount_of(entity)) is None:
        return parenting
    place = dict(mount.settings)
    count = {Relation.VERTEX: 1, Relation.TRIANGLE: 3}.get(relation, 0)
    return parenting._replace(
        bone=place.get("parent_bone", "") if relation is Relation.BONE else "",
        vertices=place.get("parent_vertices", ())[:count],
    )
