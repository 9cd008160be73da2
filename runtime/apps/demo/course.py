"""Knock over the crates, cross the gap and reach the gate. Edit this, and press P again."""

from collections import OrderedDict
from typing import Any

import bge
from mathutils import Vector

TICK = 1 / bge.logic.getLogicTicRate()  # In seconds.
LOST = -6.0  # What falls below this height is in the sea.
keys, mouse = bge.logic.keyboard.inputs, bge.logic.mouse


class Player(bge.types.KX_PythonComponent):
    args = OrderedDict([("Speed", 5.0), ("Look Speed", 3.0), ("Throw Speed", 18.0)])

    def start(self, args: dict[str, Any]) -> None:
        self.speed, self.look_speed = args["Speed"], args["Look Speed"]
        self.throw_speed = args["Throw Speed"]
        self.character = bge.constraints.getCharacter(self.object)
        self.eye = self.object.scene.active_camera
        self.home = self.object.worldPosition.copy()
        self.pitch = self.eye.localOrientation.to_euler().x
        self.is_centred = mouse.visible = False

    def update(self) -> None:
        self.look()
        right = keys[bge.events.DKEY].active - keys[bge.events.AKEY].active
        ahead = keys[bge.events.WKEY].active - keys[bge.events.SKEY].active
        way = self.object.worldOrientation @ Vector((right, ahead, 0)).normalized()
        self.character.walkDirection = way * self.speed * TICK
        if keys[bge.events.SPACEKEY].activated:
            self.character.jump()
        if mouse.inputs[bge.events.LEFTMOUSE].activated:
            self.throw()
        if self.object.worldPosition.z < LOST:
            self.object.worldPosition = self.home
            self.character.reset()

    def look(self) -> None:
        x, y = mouse.position
        if self.is_centred:  # At first the pointer may be anywhere.
            shape = bge.render.getWindowHeight() / bge.render.getWindowWidth()
            self.object.applyRotation((0, 0, (0.5 - x) * self.look_speed))
            self.pitch = min(max(self.pitch + (0.5 - y) * shape * self.look_speed, 0.1), 3.0)
            self.eye.localOrientation = self.pitch, 0, 0
        mouse.position, self.is_centred = (0.5, 0.5), True

    def throw(self) -> None:
        way = self.eye.getAxisVect((0, 0, -1))
        ball = self.object.scene.addObject(self.object["ball"], None, 240)
        ball.worldPosition = self.eye.worldPosition + way * 0.7
        ball.worldLinearVelocity = way * self.throw_speed


class Crate(bge.types.KX_PythonComponent):
    def start(self, args: dict[str, Any]) -> None:
        self.home = self.object.worldPosition.copy()

    def update(self) -> None:
        if self.object.getDistanceTo(self.home) > 0.4:
            self.object["standing"] = False
        if self.object.worldPosition.z < LOST:
            self.object.endObject()


class Goal(bge.types.KX_PythonComponent):
    def start(self, args: dict[str, Any]) -> None:
        self.status = self.object.scene.objects[self.object["status"]]
        self.crates = [obj for obj in self.object.scene.objects if "standing" in obj]
        self.has_won = False
        self.object.collisionCallbacks.append(self.on_touch)

    def standing(self) -> int:
        return sum(not crate.invalid and crate["standing"] for crate in self.crates)

    def on_touch(self, other: Any) -> None:
        if "player" in other and not (self.has_won or self.standing()):
            self.has_won = True
            self.status["Text"] = f"You win in {self.status['seconds']:.1f} s!"

    def update(self) -> None:
        if keys[bge.events.RKEY].activated:
            self.object.scene.restart()
        elif not self.has_won:
            left = self.standing()
            self.status["Text"] = f"Crates to knock over: {left}" if left else "Go to the gate"
