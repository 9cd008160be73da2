"""Overlay collections are drawn in a scene of their own."""

import bpy

import build
import playgraph
from playgraph.runtime.scene.objects import entity_of
from playgraph.runtime.session.overlay_collections import (
    add_overlay_collection,
    remove_overlay_collection,
)


def test_its_objects_leave_the_shown_scene_and_come_back(scene):
    scene.collection.children.link(hud := bpy.data.collections.new("HUD"))
    build.add("Dot", build.cube_mesh(), into=hud, location=(1, 2, 3))
    build.add("Flat", bpy.data.cameras.new("Flat"))
    with playgraph.Game(scene) as game:
        level, dot = game._session.main, entity_of(game.objects["Dot"])
        display = level.runtime.show()
        add_overlay_collection(level, entity_of(game.objects["Flat"]), hud)
        display.present()
        (shown,) = display.overlay_scene.objects
        assert (shown, shown.users_scene) == (display.object_of(dot), (display.overlay_scene,))
        display.overlay_scene.view_layers[0].update()
        depsgraph = display.overlay_scene.view_layers[0].depsgraph
        assert shown.evaluated_get(depsgraph).matrix_world.translation[:] == (1, 2, 3)
        remove_overlay_collection(level, hud)
        display.present()
        assert shown.users_scene == (display.scene,)
    assert list(bpy.data.scenes) == [scene]
