"""Shoot the drones and collect the coins that they drop. Edit this, and press P again.

The controls are in the Input panel, and the score's label and bar in the HUD panel.
"""

import math
from collections.abc import Callable
from typing import Any

import bpy
from mathutils import Euler, Vector

import playgraph

FORWARD = Vector((0, 1, 0))


class Player(playgraph.Component):
    args = {
        "Speed": 7.0,
        "Reload Time": 0.2,
        "Shot": bpy.types.Object,
        "Marker": bpy.types.Object,
        "Sound": bpy.types.Sound,
    }

    def start(self, args: dict[str, Any]) -> None:
        self.speed, self.reload_time = args["Speed"], args["Reload Time"]
        self.shot, self.marker_template, self.sound = args["Shot"], args["Marker"], args["Sound"]
        self.body = self.object.children[0]
        self.marker: playgraph.GameObject | None = None
        self.reloading = 0.0

    def update(self, dt: float) -> None:
        game, here = self.game, self.object.world_position
        self.move(Vector((game.input.axis("move_x"), game.input.axis("move_y"), 0)), dt)
        if game.input.pressed("select"):
            hit = game.pick(*game.input.mouse_position, prop="health")
            self.select(hit.object if hit else None)
        if game.input.pressed("select_nearest"):
            nearest = game.nearest_objects(here, prop="health")
            self.select(nearest[0][0] if nearest else None)
        if self.marker and self.marker.alive:
            self.face(self.marker.world_position - here)
        self.reloading -= dt
        if game.input.held("fire") and self.reloading <= 0:
            self.reloading = self.reload_time
            game.spawn(self.shot, at=self.body, life=1.5)
            game.play_sound(self.sound, at=here, distance=15)

    def move(self, way: Vector, dt: float) -> None:
        if way.length:
            way /= max(way.length, 1)  # Two keys at once are no faster than one.
            self.face(way)
            if not self.game.ray_cast_any(self.object.world_position, way, 1, prop="wall"):
                self.object.world_position += way * self.speed * dt

    def face(self, way: Vector) -> None:
        self.body.rotation_euler.z = math.atan2(-way.x, way.y)

    def select(self, drone: playgraph.GameObject | None) -> None:
        if self.marker:
            self.marker.destroy()
        if drone:
            below = drone.world_position - Vector((0, 0, 0.55))
            self.marker = self.game.spawn(self.marker_template, at=below)
            self.marker.set_parent(drone)


class Shot(playgraph.Component):
    args = {"Speed": 30.0}

    def start(self, args: dict[str, Any]) -> None:
        self.velocity = self.object.world_rotation @ FORWARD * args["Speed"]

    def update(self, dt: float) -> None:
        step = self.velocity * dt
        if hit := self.game.ray_cast(self.object.world_position, step, step.length, prop="health"):
            self.game.send("hit", hit.position, to=hit.object)
            self.object.destroy()
        else:
            self.object.world_position += step


class Drone(playgraph.Component):
    args = {
        "Speed": 1.0,
        "Radius": 1.2,
        "Coin": bpy.types.Object,
        "Sparks": bpy.types.Object,
        "Sound": bpy.types.Sound,
    }

    def start(self, args: dict[str, Any]) -> None:
        self.speed, self.arm = args["Speed"], Vector((args["Radius"], 0, 0))
        self.coin, self.sparks, self.sound = args["Coin"], args["Sparks"], args["Sound"]
        self.centre = self.object.location - self.arm

    def update(self, dt: float) -> None:
        self.arm.rotate(Euler((0, 0, self.speed * dt)))
        self.object.location = self.centre + self.arm

    def on_message(self, message: playgraph.Message) -> None:
        if message.subject != "hit":
            return
        game, drone = self.game, self.object
        drone["health"] -= 1
        game.burst(self.sparks, at=message.body, count=20 if drone["health"] else 120)
        game.play_sound(self.sound, at=drone, pitch=1 + drone["health"], distance=15)
        if drone["health"] <= 0:
            game.input.rumble(0.7, 0.2)
            game.spawn(self.coin, at=drone.world_position)
            drone.destroy()


class Coin(playgraph.Component):
    args = {"Player": bpy.types.Object, "Score": bpy.types.Object, "Sound": bpy.types.Sound}

    def start(self, args: dict[str, Any]) -> None:
        self.player, self.score, self.sound = args["Player"], args["Score"], args["Sound"]

    def update(self, dt: float) -> None:
        if (self.object.world_position - self.player.world_position).length < 1.2:
            self.score["coins"] += 1
            self.game.play_sound(self.sound)
            self.object.destroy()


class Menus(playgraph.Component):
    """Shows one menu at a time, and pauses the scene meanwhile."""

    args = {"Coins to Win": 5}
    runs_while_paused = True

    def start(self, args: dict[str, Any]) -> None:
        game, self.goal, self.shown = self.game, args["Coins to Win"], ""
        self.add_menu("Main", "Drone Arena", {"Play": self.resume})
        self.add_menu("Pause", "Paused", {"Resume": self.resume, "Restart": game.scene.restart})
        self.add_menu("End", "", {"Play Again": game.scene.restart})
        game.ui.label("Volume Label", text="Volume", font_size=18, parent="Pause")
        game.ui.slider("Volume", value=game.volume, on_change=self.set_volume, parent="Pause")
        self.show("" if game.global_dict.get("has_begun") else "Main")  # It outlasts a restart.

    def update(self, dt: float) -> None:
        game, score = self.game, self.object
        if game.input.pressed("pause") and self.shown in ("", "Pause"):
            self.show("" if self.shown else "Pause")
        elif game.input.pressed("restart") and self.shown != "Main":
            game.scene.restart()
        elif score["coins"] >= self.goal and not self.shown:
            seconds, kept = score["seconds"], game.global_dict
            kept["best"] = min(seconds, kept.get("best", math.inf))
            game.ui["End Title"].text = f"You win in {seconds:.1f} s!\nBest: {kept['best']:.1f} s"
            self.show("End")

    def add_menu(self, name: str, title: str, buttons: dict[str, Callable[[], None]]) -> None:
        ui = self.game.ui
        menu = ui.column(name, anchor="center", color=(0, 0, 0, 0.8), padding=36, spacing=14)
        ui.label(f"{name} Title", text=title, font_size=48, parent=menu)
        for text, action in buttons.items():
            ui.button(text, on_click=action, parent=menu)
        ui.button(f"{name} Quit", text="Quit", on_click=self.game.end, parent=menu)

    def show(self, name: str) -> None:
        self.shown, self.game.scene.paused = name, bool(name)
        for each in ("Main", "Pause", "End"):
            self.game.ui[each].visible = each == name

    def resume(self) -> None:
        self.game.global_dict["has_begun"] = True
        self.show("")

    def set_volume(self, volume: float) -> None:
        self.game.volume = volume
