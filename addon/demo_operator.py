"""The demos in the Add menu."""

from typing import Any

import bpy

from ..runtime.apps.demo import DEMOS, build_demo
from .state.playing import last_play
from .viewport.regions import camera_frame_scale, camera_zoom_for


class PLAYGRAPH_OT_add_demo(bpy.types.Operator):
    """Add and show a new scene that is ready to play. Yours stays as it is"""

    bl_idname = "playgraph.add_demo"
    bl_label = "Playgraph Demo"
    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012

    demo: bpy.props.EnumProperty(  # type: ignore[valid-type]
        name="Demo",
        items=[(name, each.title, f"A new scene: {each.about}") for name, each in DEMOS.items()],
        options={"SKIP_SAVE", "HIDDEN"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"Add and show a new scene, ready to play: {DEMOS[properties.demo].about}"

    @classmethod
    def poll(cls, context: Any) -> bool:
        if last_play.running:
            cls.poll_message_set("Stop play first")
        elif context.window is None or context.mode != "OBJECT":
            cls.poll_message_set("The demo is added in object mode")
        else:
            return True
        return False

    def execute(self, context: Any) -> set[Any]:
        # A scene of its own, since the demo needs a camera, a frame range and 22 m of floor.
        own, scene = context.scene, bpy.data.scenes.new(DEMOS[self.demo].title)
        is_in_3d_view = context.area is not None and context.area.type == "VIEW_3D"
        if is_in_3d_view and context.space_data.local_view:
            bpy.ops.view3d.localview(frame_selected=False)  # It would show none of the demo.
        context.window.scene = scene
        with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            build_demo(scene, self.demo)
        if is_in_3d_view:
            _look_through_camera(context, scene.camera)
        self.report({"INFO"}, f'The demo is a new scene. "{own.name}" is in the scene selector')
        return {"FINISHED"}


def _look_through_camera(context: Any, camera: Any) -> None:
    context.space_data.camera = camera
    context.space_data.region_3d.view_perspective = "CAMERA"
    if bpy.ops.view3d.view_center_camera.poll():  # type: ignore[call-arg]
        bpy.ops.view3d.view_center_camera()
        if context.preferences.system.use_region_overlap:
            _fit_beside_sidebar(context.area, context.space_data.region_3d)


def _fit_beside_sidebar(area: Any, view: Any) -> None:
    """Shrink the camera's frame, which Blender fits to the whole area, sidebar and all."""
    sidebar = next(region for region in area.regions if region.type == "UI")
    covered = min(sidebar.width / area.width, 0.5)
    scale = camera_frame_scale(view) * (1 - covered)
    view.view_camera_zoom = camera_zoom_for(scale)
    view.view_camera_offset[0] = covered / (4 * scale) * (-1 if sidebar.alignment == "LEFT" else 1)


def _draw_in_add_menu(menu: Any, _context: Any) -> None:
    menu.layout.separator()
    for name, each in DEMOS.items():
        menu.layout.operator("playgraph.add_demo", text=each.title, icon="PLAY").demo = name


def register() -> None:
    bpy.types.VIEW3D_MT_add.append(_draw_in_add_menu)


def unregister() -> None:
    bpy.types.VIEW3D_MT_add.remove(_draw_in_add_menu)
