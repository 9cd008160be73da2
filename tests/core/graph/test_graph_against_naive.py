"""Random edits of the bare graph, against a model that recomputes all from the definition."""

import random

import numpy as np
import pytest
from mathutils import Euler

from playgraph.runtime.core.errors import InvalidValueError
from playgraph.runtime.core.graph import Relation, SceneGraph, editing, links
from playgraph.runtime.core.graph.validation import validate
from playgraph.runtime.core.kernels.transforms import NONE
from playgraph.runtime.core.maths.channels import CHANNELS


def naive_world(graph, slot):
    world = np.eye(4)
    for node in reversed([slot, *links.ancestors(graph.nodes, slot)]):
        row, basis = graph.nodes.channels[node], graph.basis_of(node)
        if not row[-3:].any():
            rotation = np.array(Euler(row[CHANNELS["rotation_euler"]]).to_matrix())
            assert np.allclose(basis[:3, :3], rotation * row[CHANNELS["scale"]], atol=1e-5)
        if graph.relation_of(node) is Relation.VERTEX:
            position = world @ (*graph.nodes.vertex[node], 1)
            world = np.eye(4)
            world[:, 3] = position
        world = world @ graph.parent_inverse_of(node) @ basis
    return world


def tick(graph):
    graph.advance(1 / 60)
    graph.reuse_destroyed()


def make_graph(kernels, parents, dice):
    graph = SceneGraph(kernels)
    slots = graph.add([str(n) for n in range(len(parents))], np.array(parents))
    graph.nodes.channels[slots, :6] = dice.uniform(-1, 1, (len(slots), 6))
    return graph


@pytest.mark.parametrize("shape", ["bushy", "deep"])
@pytest.mark.parametrize("seed", range(4))
def test_random_edits(kernels, seed, shape):
    choose, dice = random.Random(seed), np.random.default_rng(seed)
    parents = [n - 1 if shape == "deep" else choose.randrange(-1, n) for n in range(60)]
    graph = make_graph(kernels, parents, dice)
    for _ in range(60):
        living = np.flatnonzero(graph.nodes.alive).tolist()
        slot, other, action = choose.choice(living), choose.choice(living), choose.random()
        size = len(links.subtree(graph.nodes, slot))
        if action < 0.3:
            moved = np.array(choose.sample(living, 3))
            graph.nodes.channels[moved, :6] = dice.uniform(-2, 2, (3, 6))
            graph.nodes.channels[moved, 6:9] = dice.uniform(0.8, 1.2, (3, 3)) * dice.choice(
                (1, -1), 3
            )
            graph.schedule(moved)
        elif action < 0.6:
            parent, before = choose.choice((NONE, other)), graph.node(slot).world
            if parent in links.subtree(graph.nodes, slot):
                with pytest.raises(InvalidValueError, match="cycle"):
                    editing.set_parent(graph, slot, parent)
            else:
                editing.set_parent(graph, slot, parent)
            assert np.allclose(graph.node(slot).world, before, atol=1e-5)
        elif action < 0.7 and graph.nodes.parent[slot] != NONE:
            graph.set_relation(slot, Relation.VERTEX, graph.parent_inverse_of(slot))
            graph.move_anchors(np.array([slot]), dice.uniform(-1, 1, (1, 4, 4)))
        elif action < 0.8 and len(living) < 100:
            copy = editing.replicate(graph, slot)
            pairs = zip(*(links.subtree(graph.nodes, root) for root in (slot, copy)), strict=True)
            originals, copies = zip(*pairs, strict=True)
            worlds = [
                sorted(graph.node(s).world.sum() for s in side) for side in (originals, copies)
            ]
            assert np.allclose(*worlds, atol=1e-4)
        elif action < 0.9 and size < len(living) - 5:
            editing.destroy(graph, slot)
        else:
            tick(graph)
        validate(graph)
        for each in choose.sample(np.flatnonzero(graph.nodes.alive).tolist(), 4):
            assert np.allclose(graph.node(each).world, naive_world(graph, each))


@pytest.mark.parametrize("count", [5, 300])
def test_only_scheduled_nodes_and_what_hangs_from_them_are_recomputed(kernels, count):
    dice = np.random.default_rng(count)
    graph = make_graph(kernels, [int(dice.integers(-1, n)) for n in range(count)], dice)
    graph.update()
    for moved in (1, 1, 2, 4):
        serial, slots = graph.nodes.serial, dice.choice(count, moved)
        graph.schedule(slots)
        tick(graph)
        below = {each for slot in slots for each in links.subtree(graph.nodes, slot).tolist()}
        assert set(graph.moved_since(serial).tolist()) == below
    serial = graph.nodes.serial
    tick(graph)
    assert graph.nodes.serial == serial


@pytest.mark.parametrize("seed", range(3))
def test_long_branching_chains_with_vertex_children(kernels, seed):
    dice = np.random.default_rng(seed)
    steps_back = np.where(dice.random(3000) < 0.99, 1, dice.integers(1, 300, 3000))
    parents = np.maximum(np.arange(3000) - steps_back, NONE)
    graph = make_graph(kernels, parents, dice)
    for slot in dice.choice(np.flatnonzero(parents != NONE), 3 * seed).tolist():
        graph.set_relation(slot, Relation.VERTEX, np.eye(4))
    for moved in (np.arange(3000), dice.choice(3000, 5), np.array([1500])):
        graph.nodes.channels[moved, :6] = dice.uniform(-1, 1, (len(moved), 6))
        graph.schedule(moved)
        graph.update()
        world = graph.nodes.world
        for slot, parent in enumerate(parents.tolist()):
            above = np.eye(4) if parent == NONE else world[parent].copy()
            if graph.relation_of(slot) is Relation.VERTEX:
                above[:3, :3] = np.eye(3)
            assert abs(world[slot] - above @ graph.nodes.local[slot]).max() < 1e-9


def test_slots_are_reused_and_old_handles_stay_stale(kernels):
    graph = make_graph(kernels, [NONE, 0], np.random.default_rng(0))
    handles = []
    for _ in range(50):
        copy = editing.replicate(graph, 0)
        assert not any(handle.alive for handle in handles)
        handles.append(graph.node(copy))
        editing.destroy(graph, copy)
        tick(graph)
    assert len(graph.names) == 4
