"""A scene that gives every stored field a value other than its default.

Each data-block has its first name as the custom property "role", which outlasts renaming and
copying.
"""

import bpy
from mathutils import Color, Vector

import build
from playgraph.runtime.blend import settings
from playgraph.runtime.blend.settings import KINDS, Brick, End, Logic
from wiring import actuator, as_body, controller, count, sensor, wire, with_properties

RENAMED = ("objects", "texts", "actions", "meshes", "scenes", "node_groups", "sounds")
SCRIPT = """import bge, bpy
from mathutils import Color, Vector

class Chase(bge.types.KX_PythonComponent):
    args = {
        "Target": bpy.types.Object, "Speed": 1.0, "Steps": 1, "On": False, "Word": "",
        "Gait": {"Crawl", "Run"}, "Flat": Vector((0, 0)), "Lift": Vector((0, 0, 0)),
        "Four": Vector((0, 0, 0, 0)), "Tint": Color(), "Table": {},
    }

    def start(self, args):
        self.target, self.speed = self.object.scene.objects[args.pop("Target").name], args["Speed"]
        self.object["given"] = repr(list(args.values()))

    def update(self):
        gap = self.target.worldPosition - self.object.worldPosition
        self.object.worldPosition += gap * self.speed

def hop(controller):
    controller.owner.worldPosition.z += 0.5
"""


def fill(scene):
    settings.ensure_registered()
    level = build.collection("Level", linked=True)
    layer = bpy.context.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Level"]
    _scene_settings(scene)
    _movers()
    _bodies()
    _navigation()
    _logic()
    _catalogue()
    for obj in list(scene.collection.objects):
        level.objects.link(obj)
        scene.collection.objects.unlink(obj)
    for kind in RENAMED:
        for block in getattr(bpy.data, kind):
            block["role"] = block.name
    return level


def _assign(group, **values):
    for name, value in values.items():
        setattr(group, name, value)


def _flags(*groups):
    return [group in groups for group in range(16)]


def _scene_settings(scene):
    scene.playgraph.tick_rate = 50
    _assign(scene.playgraph, agent_radius=0.25, agent_height=1.5, agent_step=0.5, agent_slope=0.5)
    _assign(scene.playgraph, simulates_obstacles=True, level_height=3, shows_obstacles=True)
    viewport = scene.playgraph.viewport
    _assign(viewport, view="FLY", time_scale=0.5, bvh_levels=5)
    for each in viewport.bl_rna.properties:
        if each.type == "BOOLEAN":
            setattr(viewport, each.identifier, not each.default)


def _movers():
    lead = build.add("Lead")
    build.key(lead, "location", {1: (0, 0, 5), 6: (4, 2, 5)})
    _assign(lead.playgraph, animation_start="PING_PONG", invisible=True, groups=_flags(1, 15))
    build.slow(build.add("Tail", parent=lead, location=(1, 0, 0)), 2.5)
    _assign(
        build.add("Pet").playgraph.follow,
        target=build.waving_rig(), bone="Fore", position=(True, False, True),
        rotation=(False, False, True), scale=(True, True, False), offset=(1, 2, 3),
        offset_space="WORLD", rotation_offset=(0, 0, 0.5), scale_offset=(2, 3, 4), snap=True,
        response="SPRING", frequency=3, damping=0.25,
    )  # fmt: skip
    _assign(build.add("Shadow").playgraph.follow, target=lead, half_life=0.125)
    _assign(
        build.add("Echo").playgraph.follow,
        target=lead, response="EXPRESSION", expression="4 * t", duration=0.25,
    )  # fmt: skip
    eye = build.add("Eye", location=(0, -9, 0)).playgraph.follow
    _assign(eye, target=lead, look_at=True, forward="-X", response="CURVE", progress=0.75)
    curve = eye.driver_add("progress")
    curve.driver.expression = "0.25"
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    curve.keyframe_points.clear()
    for time, share in ((0, 0), (0.25, 0.75), (1, 1)):
        curve.keyframe_points.insert(time, share).interpolation = "LINEAR"


def _bodies():
    as_body(build.cube("Floor", location=(20, 0, -1), scale=(9, 9, 1)), "STATIC", bounce=1)
    as_body(
        build.cube("Crate", location=(20, 0, 1.25)), "RIGID_BODY", shape="SPHERE", mass=3,
        friction=0.25, bounce=0.5, linear_damping=0.125, angular_damping=0.75,
        lock_location=(True, False, False), lock_rotation=(False, True, True), mask=_flags(0, 3),
        is_fast=True, gravity_factor=2, radius=0.75, centre_of_mass="ORIGIN",
    )  # fmt: skip
    as_body(
        build.cube("Hero", location=(25, 0, 9)), "CHARACTER", step_height=0.5, max_slope=0.5,
        jump_speed=7, fall_speed=2, max_jumps=3,
    )  # fmt: skip
    as_body(build.cube("Wisp", location=(15, 9, 0)), "DYNAMIC", is_ghost=True)
    as_body(build.cube("Zone", location=(15, 0, 0)), "SENSOR", senses_static=False)


def _navigation():
    bush = build.cube("Bush", location=(20, -7, 0)).playgraph.navigation
    _assign(bush, role="OBSTACLE", is_obstacle=True, obstacle_radius=1.5)
    _assign(
        build.cube("Mouse", location=(22, -4, 0.25), scale=(0.25,) * 3).playgraph.navigation,
        target=bpy.data.objects["Crate"], mode="FLEE", speed=2, acceleration=8, turn_speed=4,
        distance=7, forward="-X", avoid=False, radius=0.5, height=0.75,
    )  # fmt: skip
    build.key(ears := build.add("Ears"), "delta_scale", {1: (1, 1, 1), 5: (1, 1, 2)})
    build.key(nose := build.add("Nose"), "delta_scale", {1: (1, 1, 1), 5: (2, 1, 1)})
    stored = bpy.data.objects["Mouse"].playgraph.navigation
    stored.idle_action, stored.move_action = (each.animation_data.action for each in (ears, nose))


def _logic():
    lead = bpy.data.objects["Lead"]
    bpy.data.texts.new("chase.py").write(SCRIPT)
    arguments = {
        "Target": lead, "Speed": 0.25, "Steps": 3, "On": True, "Word": 'é "x"', "Gait": "Run",
        "Flat": Vector((1, 2)), "Lift": Vector((1, 2, 3)), "Four": Vector((1, 2, 3, 4)),
        "Tint": Color((1, 0.5, 0)), "Table": {"a": (1, None)},
    }  # fmt: skip
    chase = settings.store_component(build.add("Chaser"), "chase.Chase", arguments)
    chase.args["Gait"].kind, chase.show_expanded = "CHOICE", False

    coin = build.add("Coin", hide_viewport=True)
    build.key(coin, "scale", {1: (1, 1, 1), 9: (2, 3, 4)})
    nudge = bpy.data.texts.new("nudge")
    nudge.write("import bge\nbge.logic.getCurrentController().owner.worldPosition.x += 1")
    door = with_properties(build.cube("Door", location=(0, 20, 0)), opened=0)
    wire(
        door,
        [actuator("MOTION", "Open", location=(0, 0, 0.25)), count("opened")],
        [sensor("DELAY", delay=4), actuator("ACTION", action=coin.animation_data.action)],
        [sensor("ALWAYS"), actuator("EDIT_OBJECT", mode="REPLACE_MESH", mesh=build.grid_mesh(1))],
    )
    switch = with_properties(build.add("Switch", location=(0, 30, 0)), age=0.5, seen=0)
    settings.set_listed(switch, "timers", "age", True)
    settings.set_listed(switch, "watched", "seen", True)
    late = sensor("PROPERTY", mode="GREATER", property="age", value="0.7")
    always = sensor("ALWAYS", pulse_true=True, skip=9)
    wire(
        switch,
        [late, controller("EXPRESSION", expression="Property and seen < 9", state=2),
         End("ACTUATOR", "Open", door), End("ACTUATOR", "Count opened", door)],
        [End("SENSOR", "Delay", door), controller("OR", state=2),
         actuator("EDIT_OBJECT", "Drop", mode="ADD", object=coin),
         actuator("EDIT_OBJECT", "Watch", mode="TRACK_TO", object=lead)],
        [always, actuator("PROPERTY", mode="COPY", property="seen", object=door, value="opened")],
        [always, controller("PYTHON", "Nudge", text=nudge)],
        [always, controller("PYTHON", "Hop", mode="MODULE", function="chase.hop")],
        state=0b11,
    )  # fmt: skip


def _catalogue():
    """Every field of every kind of brick, on an object that is hidden so that none of them runs."""
    sound = bpy.data.sounds.load("//beep.wav")
    values = {
        "Object": bpy.data.objects["Floor"], "Mesh": bpy.data.meshes["Grid"], "Sound": sound,
        "Action": bpy.data.actions["CoinAction"], "Text": bpy.data.texts["nudge"],
        "Scene": bpy.data.scenes.new("Menu"), "INT": 7, "FLOAT": 0.125, "ANGLE": 0.25,
        "KEY": "LEFT_ARROW", "STATES": 1 << 29 | 2, "VECTOR": (0.5, -2, 3), "EULER": (0.5, -2, 3),
        "PROPERTY": "é", "STRING": "Floor", "GROUPS": 5,
        "Collection": bpy.data.collections.new("Kit"),
    }  # fmt: skip
    values["Collection"]["role"] = "Kit"
    bpy.data.objects["Floor"].data.materials.append(bpy.data.materials.new("Floor"))

    def unusual(field):
        if field.type in ("BOOL", "CHOICE"):
            return field.choices[-1] if field.choices else not field.default
        return values[field.type]

    bricks = tuple(
        Brick(category, name, name, {key: unusual(each) for key, each in kind.fields.items()})
        for category, kinds in KINDS.items()
        for name, kind in kinds.items()
    )
    link = End("SENSOR", "ALWAYS"), End("CONTROLLER", "Or", bpy.data.objects["Switch"])
    settings.store_logic(build.add("Catalogue", hide_viewport=True), Logic(bricks, (link,)))
