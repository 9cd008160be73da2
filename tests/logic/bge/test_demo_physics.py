"""The physics demo, played to its end through `game.input` alone."""

import math

import pytest
from mathutils import Vector

import build
import playgraph
from playgraph.runtime.apps.cli import main
from playgraph.runtime.apps.demo import build_demo


class Hands:
    def __init__(self, game):
        self.game = game

    def at(self, name="Player"):
        return self.game.objects[name].matrix_world.translation.copy()

    def standing(self):
        return [obj for obj in self.game.objects if obj.get("standing")]

    def tap(self, key):
        self.game.input.press(key)
        self.game.input.release(key)
        self.game.step()

    def until(self, is_done):
        for _ in range(700):
            if is_done():
                return
            self.game.step()
        pytest.fail(f"The player waited in vain at {self.at()}")

    def look_at(self, place):
        width, height = self.game.input.size
        for _ in range(4):
            eye = self.game.camera.matrix_world
            now, wanted = -eye.col[2].xyz, (Vector(place) - eye.translation).normalized()
            right = now.xy.angle_signed(wanted.xy)
            down = math.asin(now.z) - math.asin(wanted.z)
            x, y = (max(-0.25, min(angle / 3, 0.25)) * width for angle in (right, down))
            self.game.input.move_mouse(width / 2 + x, height / 2 + y)
            self.game.step()

    def walk_to(self, x, y):
        self.look_at((x, y, self.at("Camera").z))
        way = Vector((x, y)) - self.at().xy
        self.game.input.press("W")
        self.until(lambda: (Vector((x, y)) - self.at().xy).dot(way) < 0 or self.at().z < -2)
        self.game.input.release("W")
        self.game.step()


def test_the_course_is_finished_and_restarted(tmp_path):
    file = tmp_path / "physics.blend"
    assert main(["demo", "physics", "-o", str(file), "--ticks", "5"]) == 0
    with playgraph.load(file, "run") as game:
        hands, home = Hands(game), Vector((0, -6, 0.91))
        game.step(60)
        assert game.objects["Status"]["Text"] == "Crates to knock over: 9"
        hands.tap("SPACE")
        game.step(30)
        assert hands.at().z > 2

        hands.walk_to(3.2, -1)
        hands.walk_to(3.2, 3)
        game.step(60)
        assert len(hands.standing()) == 6
        hands.walk_to(9, 3)
        hands.until(lambda: (hands.at() - home).length < 0.1)  # Out of the sea.

        hands.walk_to(-3.4, -2)
        for _ in range(12):
            for crate in hands.standing()[:1]:
                hands.look_at(crate.matrix_world.translation + Vector((0, 0, 0.2)))
                hands.tap("LEFTMOUSE")
                game.step(40)
        assert game.objects["Status"]["Text"] == "Go to the gate"

        hands.walk_to(0, -2)
        hands.walk_to(0, 8)
        assert hands.at().z == pytest.approx(2.11, abs=0.02)
        hands.until(lambda: hands.at("Ferry").y > 11)
        hands.until(lambda: hands.at("Ferry").y < 9.85)
        hands.walk_to(0, 9.8)
        hands.until(lambda: hands.at().y > 15.6)
        hands.walk_to(0, 22)
        assert game.objects["Status"]["Text"].startswith("You win in ")

        hands.tap("R")
        game.step()
        assert (len(hands.standing()), game.report) == (9, ())
        assert hands.at()[:] == pytest.approx(home[:], abs=0.02)


@pytest.mark.parametrize(
    ("demo", "key", "name"), [("physics", "LEFTMOUSE", "Ball"), ("game", "SPACE", "Shot")]
)
def test_a_demo_plays_in_a_file_that_has_its_names(scene, play, demo, key, name):
    build.add(name, into=build.collection("Elsewhere"))
    build_demo(scene, demo)
    game, _ = play()
    game.global_dict["has_begun"] = True  # Past the main menu.
    game.input.press(key)
    game.step(2)
    assert f"{name}.001" in game.objects
