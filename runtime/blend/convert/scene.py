"""Reading a scene: every object that can take part, and a blueprint of each collection in it."""

from collections.abc import Container
from typing import Any

import bpy
import numpy as np

from ...core.animation.curve_table import CurveTable
from ...core.errors import InvalidValueError
from .. import settings
from . import unsupported
from .animation import AnimationReader
from .blueprint import Blueprint, collection_blueprint, merged_blueprint, scene_blueprint
from .dependencies import Dependencies
from .object_def import ObjectDef, ObjectDefs
from .report import Report
from .temporary_ids import TemporaryIds
from .transforms import Transforms, read_transforms

# Blender draws no instance below this many collections, so neither do we.
DEEPEST_INSTANCE = 7
# About 3 GB. A few nested instances can ask for far more, and must fail before they try.
MOST_OBJECTS = 2_000_000


class ConvertedScene:
    """A Blender scene as the runtime takes it: definitions, blueprints, transforms and report."""

    def __init__(self, scene: Any, curve_table: CurveTable, temp_ids: TemporaryIds) -> None:
        settings.ensure_registered()
        self.scene = scene
        self.name: str = scene.name
        self.settings = settings.read_scene(scene)
        self.engine = settings.ENGINES[self.settings.engine]
        self.report = Report()
        self.dependencies = Dependencies(scene)
        self.animations = AnimationReader(curve_table, temp_ids)
        self._definitions = ObjectDefs(self.dependencies, self.animations, self.engine.is_old)
        self.view_layer = _view_layer(scene)
        self.blueprint = scene_blueprint(self.view_layer, scene, self._definitions)
        self.collections: dict[Any, Blueprint] = {}
        self._sizes: dict[tuple[Any, int], int] = {}
        self.most_objects = MOST_OBJECTS
        self._check_size(self.blueprint, 0)
        self.definitions: dict[Any, ObjectDef] = self._definitions.by_object
        self.transforms = read_transforms(list(self.definitions))
        for problem, advice in unsupported.of_scene(scene, self.settings):
            self.report.add(scene, problem, advice)
        self._add_definitions(list(self.definitions.values()), 0)

    def merge(
        self, objects: list[Any], in_view: set[Any], present: int, shared: Container[ObjectDef]
    ) -> tuple[Blueprint, list[ObjectDef]]:
        """Read more objects, for a game that has `present`. Also returns the new definitions."""
        known, collections = len(self.definitions), set(self.collections)
        try:
            blueprint = merged_blueprint(objects, in_view, self._definitions, shared)
            self._check_size(blueprint, present)
            transforms = read_transforms(list(self.definitions)[known:])
        except BaseException:
            self.forget({*list(self.definitions)[known:], *self.collections.keys() - collections})
            raise
        fresh = list(self.definitions.values())[known:]
        self._add_definitions(fresh, len(self.transforms.channels))
        pairs = zip(self.transforms, transforms, strict=True)
        self.transforms = Transforms._make(map(np.concatenate, pairs))
        return blueprint, fresh

    def forget(self, blocks: set[Any]) -> None:
        """Drop data-blocks that are about to be removed, and that nothing in play uses."""
        self._definitions.forget(blocks)
        self.dependencies.forget()
        self.animations.forget(blocks)
        for collection in blocks & self.collections.keys():
            del self.collections[collection]
        self._sizes = {}

    def world(self) -> ObjectDef:
        """A definition for the world, which is animated like an object but has no node."""
        world = self.scene.world
        return ObjectDef(
            world, world.name, "WORLD", settings.ObjectSettings(), {}, self.animations.read(world)
        )

    def _add_definitions(self, definitions: list[ObjectDef], first_row: int) -> None:
        for row, definition in enumerate(definitions, first_row):
            definition.row = row
            for problem, advice in unsupported.of_object(definition, self.dependencies):
                self.report.add(definition.object, problem, advice)

    def _check_size(self, blueprint: Blueprint, present: int) -> None:
        self.check_size(present + self._size(blueprint, 0), "its collection instances")

    def check_size(self, size: int, cause: str) -> None:
        if size > self.most_objects:
            raise InvalidValueError(
                f'"{self.name}" cannot be played: with {cause} it has at least '
                f"{size:,} objects, and the limit is {self.most_objects:,}"
            )

    def _size(self, blueprint: Blueprint, depth: int) -> int:
        """How many nodes it makes. Reads the collections that it instances on the way.

        Stops once past the limit: thousands of collections can share one that is large.
        """
        size = len(blueprint.definitions)
        for definition in instancers(blueprint):
            if size > self.most_objects:
                break
            if depth == DEEPEST_INSTANCE:
                self.report.add(
                    definition.object,
                    f"instances nested more than {DEEPEST_INSTANCE} deep are left out",
                    "Blender does not draw them either: nest fewer collections",
                )
                continue
            key = definition.collection, depth
            if definition.collection not in self.collections:
                read = collection_blueprint(definition.collection, self._definitions)
                self.collections[definition.collection] = read
            if key not in self._sizes:
                self._sizes[key] = self._size(self.collections[definition.collection], depth + 1)
            size += self._sizes[key]
        return size


def instancers(blueprint: Blueprint) -> list[ObjectDef]:
    return [each for each in blueprint.definitions if each.collection and each in blueprint.members]


def _view_layer(scene: Any) -> Any:
    """The view layer that the user is looking at, or else the scene's first."""
    if bpy.context.scene == scene and bpy.context.view_layer:
        return bpy.context.view_layer
    return scene.view_layers[0]
