"""A small game whose state shows every kind of input, and every source of random numbers."""

import bpy

import build
from playgraph.runtime.blend import settings
from wiring import actuator, as_body, sensor, wire, with_properties

SCRIPT = """
import random
import bge
import numpy as np
from mathutils import noise

LUCK = random.random()


class Player(bge.types.KX_PythonComponent):
    args = {}

    def start(self, args):
        self.object["luck"] = LUCK
        self.object.scene.post_draw.append(lambda: (random.random(), bge.logic.getRandomFloat()))

    def update(self):
        logic, own = bge.logic, self.object
        keys, scene = logic.keyboard.inputs, own.scene
        own["rolls"] = random.random(), np.random.rand(), noise.random(), logic.getRandomFloat()
        own["seen"] = (
            logic.keyboard.text, logic.mouse.position, bge.render.getWindowWidth(),
            logic.getRealTime(), logic.getTimeScale(), logic.getAverageFrameRate(),
            [keys[bge.events.WKEY].queue, logic.mouse.inputs[bge.events.WHEELUPMOUSE].queue],
        )
        if pad := logic.joysticks[1]:
            own["pad"] = pad.axisValues, pad.activeButtons
        own.worldPosition.x += keys[bge.events.WKEY].active
        if keys[bge.events.SPACEKEY].activated:
            scene.addObject("Crate", own, 20).worldPosition.z += 1 + random.random()
        if keys[bge.events.CKEY].active:
            logic.mouse.position = 0.5, 0.5
        if keys[bge.events.TKEY].activated:
            logic.setTimeScale(random.uniform(0.5, 2))
        if keys[bge.events.LKEY].activated:
            logic.loadGlobalDict()
            logic.globalDict["loads"] = logic.globalDict.get("loads", 0) + 1
            logic.saveGlobalDict()
        if keys[bge.events.RKEY].activated:
            logic.restartGame()
        if keys[bge.events.QKEY].activated:
            logic.endGame()
        own["order"] = [each.name for each in set(scene.objects)]
"""
KEYS = "W", "W", "SPACE", "SPACE", "C", "T", "L", "WHEELUPMOUSE", "LEFTMOUSE"


def make(project):
    settings.ensure_registered()
    project.text("dicey.py", SCRIPT)
    settings.store_component(build.add("Player"), "dicey.Player", {})
    build.cube("Floor", location=(0, 0, -1), scale=(99, 99, 1))
    as_body(build.cube("Crate"), "RIGID_BODY").hide_viewport = True
    die = with_properties(build.add("Die"), n=0.0)
    wire(die, (sensor("RANDOM"), actuator("RANDOM", property="n", mode="FLOAT_UNIFORM")))
    project.save()
    return bpy.data.filepath


def fidget(game, chance):
    """What a player, and a window, may do between two ticks."""
    session = game._session
    moves = [
        lambda: game.input.press(chance.choice(KEYS)),
        lambda: game.input.press(chance.choice(KEYS)),
        lambda: game.input.release(chance.choice(KEYS)),
        lambda: game.input.release(chance.choice(KEYS)),
        lambda: game.input.move_mouse(chance.uniform(0, 900), chance.randrange(900)),
        lambda: session.tick_input.move_by(chance.random(), 1),
        lambda: game.input.type_text(chance.choice(["é", "\n", '"\\', "\u2028", "\ud800"])),
        lambda: game.input.set_joystick(1, [chance.uniform(-1, 1)] * 6, [chance.randrange(9)]),
        lambda: setattr(game.input, "size", (chance.randrange(2, 900), 600)),
        lambda: setattr(session, "time_scale", chance.choice([0.5, 1.0, 2.0])),
        lambda: setattr(session, "frame_rate", chance.uniform(5, 60)),
        lambda: session.after_draw(session.main),
        lambda: [obj.keys() for obj in game.objects],
    ]
    for _ in range(chance.choice([0, 0, 1, 4])):
        chance.choice(moves)()
