"""Shoot the drones and collect the coins that they drop. Edit this, and press P again."""

import math
from collections import OrderedDict
from typing import Any

import bge
from mathutils import Vector

TICK = 1 / bge.logic.getLogicTicRate()  # In seconds.
keys, mouse = bge.logic.keyboard.inputs, bge.logic.mouse


def find(scene: Any, prop: str) -> list[Any]:
    return [obj for obj in scene.objects if prop in obj]


def add(scene: Any, name: str, *more: Any) -> Any:
    """Spawn a template. Its name has a number after it if the file already had that name."""
    template = next(obj for obj in scene.objectsInactive if obj.name.startswith(name))
    return scene.addObject(template, *more)


class Player(bge.types.KX_PythonComponent):
    args = OrderedDict([("Speed", 7.0), ("Reload Time", 0.2)])

    def start(self, args: dict[str, Any]) -> None:
        self.speed, self.reload_time = args["Speed"], args["Reload Time"]
        self.body = self.object.children[0]
        self.target: Any = None
        self.marker: Any = None
        self.loaded_at = 0.0
        self.object["player"] = True

    def update(self) -> None:
        self.move()
        if mouse.inputs[bge.events.LEFTMOUSE].activated:
            self.select()
        if self.target and not self.target.invalid:
            _, towards, _ = self.object.getVectTo(self.target)
            self.face(towards)
        if keys[bge.events.SPACEKEY].active and bge.logic.getClockTime() >= self.loaded_at:
            add(self.object.scene, "Shot", self.body, 90)
            self.loaded_at = bge.logic.getClockTime() + self.reload_time

    def move(self) -> None:
        right = keys[bge.events.DKEY].active - keys[bge.events.AKEY].active
        ahead = keys[bge.events.WKEY].active - keys[bge.events.SKEY].active
        if right or ahead:
            way = Vector((right, ahead, 0)).normalized()
            self.face(way)
            wall, _, _ = self.object.rayCast(self.object.worldPosition + way, prop="wall", xray=1)
            if not wall:
                self.object.worldPosition += way * self.speed * TICK

    def face(self, way: Any) -> None:
        self.body.worldOrientation = 0, 0, math.atan2(-way.x, way.y)

    def select(self) -> None:
        scene = self.object.scene
        if self.marker and not self.marker.invalid:
            self.marker.endObject()
        hit = scene.active_camera.getScreenRay(*mouse.position, 100)
        self.target = hit if hit and "health" in hit else None
        if self.target:
            self.marker = add(scene, "Marker")
            self.marker.worldPosition = self.target.worldPosition - Vector((0, 0, 0.55))
            self.marker.setParent(self.target)


class Shot(bge.types.KX_PythonComponent):
    args = OrderedDict([("Speed", 30.0)])

    def start(self, args: dict[str, Any]) -> None:
        self.step = self.object.getAxisVect((0, 1, 0)) * args["Speed"] * TICK

    def update(self) -> None:
        ahead = self.object.worldPosition + self.step
        drone, _, _ = self.object.rayCast(ahead, prop="health", xray=1)
        self.object.worldPosition = ahead
        if drone:
            drone["health"] -= 1
            self.object.endObject()


class Drone(bge.types.KX_PythonComponent):
    args = OrderedDict([("Speed", 1.0), ("Radius", 1.2)])

    def start(self, args: dict[str, Any]) -> None:
        self.speed, self.radius, self.angle = args["Speed"], args["Radius"], 0.0
        self.centre = self.object.worldPosition - Vector((self.radius, 0, 0))

    def update(self) -> None:
        self.angle += self.speed * TICK
        offset = Vector((math.cos(self.angle), math.sin(self.angle), 0)) * self.radius
        self.object.worldPosition = self.centre + offset
        if self.object["health"] <= 0:
            add(self.object.scene, "Coin").worldPosition = self.object.worldPosition
            self.object.endObject()


class Coin(bge.types.KX_PythonComponent):
    def start(self, args: dict[str, Any]) -> None:
        (self.player,) = find(self.object.scene, "player")
        (self.score,) = find(self.object.scene, "coins")

    def update(self) -> None:
        if self.object.getDistanceTo(self.player) < 1.2:
            self.score["coins"] += 1
            self.object.endObject()


class Score(bge.types.KX_PythonComponent):
    def start(self, args: dict[str, Any]) -> None:
        self.goal, self.has_won = len(find(self.object.scene, "health")), False

    def update(self) -> None:
        score = self.object
        if keys[bge.events.RKEY].activated:
            score.scene.restart()
        elif score["coins"] < self.goal:
            score["Text"] = f"Coins: {score['coins']} of {self.goal}"
        elif not self.has_won:
            self.has_won, kept = True, bge.logic.globalDict  # It outlasts a restart.
            kept["best"] = min(score["seconds"], kept.get("best", math.inf))
            score["Text"] = f"You win in {score['seconds']:.1f} s! Best: {kept['best']:.1f} s"
