"""Changes to the graph's structure: reparenting, replicating and destroying."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InvalidValueError
from ..kernels.transforms import FRAMED, NONE, POINT, SLOW
from ..maths.channels import LOCATION
from ..maths.matrices import safe_inverse
from . import links
from .channels import fit_channels
from .graph import SceneGraph
from .relations import Relation, frames, has_frame

_COPIED = ("relinked", "flags", "channels", "rotation_mode", "offset", "local", "bounds")


def set_parent(
    graph: SceneGraph,
    slot: int,
    parent: int,
    keep_transform: bool = True,
    relation: Relation = Relation.NORMAL,
    anchor: Floats | None = None,
) -> None:
    """Reparent a node, or with NONE make it a root. `anchor` is a bone's frame in its parent.

    To keep the world matrix under a parent only the parent inverse changes, so the authored
    channels stay as they are. A root has no parent inverse, so its channels take the difference.
    """
    nodes, one = graph.nodes, np.array([slot])
    if parent != NONE:
        refuse_cycle(graph, slot, parent, "parent")
    graph.update()
    frame = frames(nodes, one)[0]
    graph.slow.remove(slot)
    graph.slow.invalidate_order()
    links.relink(nodes, slot, parent)
    nodes.relinked[slot] = True
    nodes.flags[slot] &= ~np.uint8(FRAMED)
    graph.link_serial += 1
    if nodes.space[slot] != NONE and nodes.space[slot] not in links.ancestors(nodes, slot):
        _leave_spaces(graph, links.subtree(nodes, slot))

    parent_inverse = np.eye(4)
    if keep_transform and parent == NONE:
        _apply_frame(graph, slot, frame)
    elif keep_transform:
        parent_world = nodes.world[parent] if anchor is None else nodes.world[parent] @ anchor
        parent_inverse = safe_inverse(parent_world[None])[0] @ frame
    graph.set_relation(slot, relation, parent_inverse)
    if anchor is not None:
        graph.move_anchors(one, anchor[None])
    graph.schedule(slot)


def detach_members(graph: SceneGraph, roots: Ints, members: Ints) -> None:
    """Make roots of the topmost members of collection instances, each where it stands."""
    nodes = graph.nodes
    graph.update()
    for slot, frame in zip(roots.tolist(), frames(nodes, roots), strict=True):
        links.relink(nodes, slot, NONE)
        _apply_frame(graph, slot, frame)
    _leave(graph, members)
    nodes.offset[roots], nodes.relinked[roots] = np.eye(4), True
    graph.slow.invalidate_order()
    graph.link_serial += 1
    graph.schedule(roots)


def make_slow(graph: SceneGraph, slot: int, offset: float) -> None:
    """Make a node that was just given its parent a slow child, from where it is now."""
    if offset > 0.0 and graph.nodes.parent[slot] != NONE:
        graph.slow.add(slot, offset)
        graph.update()
        graph.slow.start(np.array([slot]))


def set_world(graph: SceneGraph, slot: int, matrix: Floats) -> None:
    """Set a node's channels so that it has that world matrix."""
    graph.update()
    nodes = graph.nodes
    if has_frame(nodes, slot):
        matrix = safe_inverse(frames(nodes, np.array([slot])))[0] @ matrix
    fit_channels(nodes.channels[slot], int(nodes.rotation_mode[slot]), matrix)
    graph.schedule(slot)


def replicate(graph: SceneGraph, root: int, keep_frame: bool = False) -> int:
    """Copy a subtree. The copy has no parent, and is where the original is.

    Its channels become world values, unless `keep_frame` leaves them relative to where the
    original's parent is now.
    """
    nodes, room = graph.nodes, graph.max_nodes - graph.count
    originals = links.subtree(nodes, root, limit=room + 1)
    if len(originals) > room:
        raise InvalidValueError(
            f'"{graph.names[root]}" cannot be spawned: the game has {graph.count:,} objects, and '
            f"the copy would take it past the limit of {graph.max_nodes:,}"
        )
    graph.update()
    listed = originals.tolist()
    index = {slot: position for position, slot in enumerate(listed)}
    parents = np.array([index.get(parent, NONE) for parent in nodes.parent[originals].tolist()])
    copies = graph.add([graph.names[slot] for slot in listed], parents)
    for column in _COPIED:
        array = getattr(nodes, column)
        array[copies] = array[originals]
    nodes.flags[copies] &= ~np.uint8(SLOW)
    nodes.space[copies] = nodes.space[originals]
    for original, copy in zip(listed, copies.tolist(), strict=True):
        if (space := nodes.space.item(original)) in index:
            nodes.space[copy] = copies[index[space]]
        if original in graph.client_infos:
            graph.client_infos[copy] = graph.client_infos[original]
        if original != root and original in graph.anchors:
            graph.copy_anchor(original, copy)
        if original != root and (slow := graph.slow.offset_of(original)):
            graph.slow.add(copy, slow)

    top = int(copies[0])
    if nodes.parent[root] != NONE:
        frame = frames(nodes, originals[:1])[0]
        graph.set_relation(top, Relation.NORMAL, frame if keep_frame else np.eye(4))
        _leave_spaces(graph, copies)
        if keep_frame:
            nodes.flags[top] |= FRAMED
        else:
            _apply_frame(graph, top, frame)
        nodes.relinked[top] = True
    graph.callbacks.deliver_replicated(originals, copies)
    return top


def move_frame(graph: SceneGraph, root: int, move: Floats) -> None:
    """Move the space that a root's channels are in."""
    nodes = graph.nodes
    frame = nodes.offset[root] if nodes.flags[root] & FRAMED else np.eye(4)
    nodes.flags[root] |= FRAMED
    graph.set_relation(root, Relation.NORMAL, move @ frame)
    nodes.relinked[root] = True
    graph.schedule(root)


def destroy(graph: SceneGraph, root: int) -> None:
    slots = links.subtree(graph.nodes, root)
    links.relink(graph.nodes, root, NONE)
    graph.remove(slots)
    graph.callbacks.deliver_destroyed(slots)


def refuse_cycle(
    graph: SceneGraph, slot: int, target: int, verb: str, also: Sequence[int] = ()
) -> None:
    """Raise if `target`, or what it would `also` read, depends on `slot` by parents or solvers."""
    reached_from = {**dict.fromkeys(also, target), target: NONE}
    waiting = list(reached_from)
    while waiting and slot not in reached_from:
        node = waiting.pop()
        for other in (graph.nodes.parent.item(node), *graph.solver_inputs(node)):
            if other != NONE and other not in reached_from:
                reached_from[other] = node
                waiting.append(other)
    if slot in reached_from:
        chain = [slot]
        while reached_from[chain[-1]] != NONE:
            chain.append(reached_from[chain[-1]])
        members = [f'"{graph.names[member]}"' for member in (slot, *reversed(chain))]
        if len(members) > 12:
            members[6:-5] = ["..."]
        raise InvalidValueError(
            f"{members[0]} cannot have {members[1]} as its {verb}: "
            f"that would make the cycle {' -> '.join(members)}"
        )


def _apply_frame(graph: SceneGraph, slot: int, frame: Floats) -> None:
    if np.array_equal(frame[:3, :3], np.eye(3)):
        graph.nodes.channels[slot, LOCATION : LOCATION + 3] += frame[:3, 3]
    else:
        mode = int(graph.nodes.rotation_mode[slot])
        fit_channels(graph.nodes.channels[slot], mode, frame @ graph.basis_of(slot))


def _leave_spaces(graph: SceneGraph, slots: Ints) -> None:
    """Take a subtree out of its collection instance."""
    spaces = graph.nodes.space[slots]
    _leave(graph, slots[(spaces != NONE) & ~np.isin(spaces, slots)])


def _leave(graph: SceneGraph, leaving: Ints) -> None:
    """Take nodes out of their collection instances. Vertex children keep the instance's axes."""
    nodes = graph.nodes
    for slot in leaving[nodes.flags[leaving] & POINT != 0].tolist():
        axes = nodes.world[nodes.space[slot]].copy()
        axes[:3, 3] = 0.0
        nodes.offset[slot] = axes @ nodes.offset[slot]
        graph.parent_inverses[slot] = nodes.offset[slot]
    nodes.space[leaving] = NONE
