"""`playgraph.Component`, alone and beside `bge`'s."""

import gc
import math
import textwrap
import weakref

import bpy
import numpy as np
import pytest
from mathutils import Euler, Vector

import build
import playgraph
from playgraph.runtime.blend.settings import ensure_registered, store_component
from playgraph.runtime.session.scripts.reading import Reader


def script(source, name="guard.py"):
    ensure_registered()
    bpy.data.texts.new(name).write("import playgraph\n" + textwrap.dedent(source).lstrip("\n"))


def test_its_life_and_what_it_reaches(scene):
    script(
        """
        class Guard(playgraph.Component):
            args = {"Speed": 3.0, "Name": "x"}

            def start(self, args):
                self.log = self.game.global_dict.setdefault("log", [])
                self.log.append(dict(args))
                self.object.play(mode="loop")
                self.game.camera.follow(self.object, bone="Fore", half_life=0)

            def update(self, dt):
                near = self.game.objects_in_sphere((0, 0, 0), 9)
                self.log.append((dt, list(self.object.bones), near))

            def dispose(self):
                self.log.append(self.object.name)
        """
    )
    store_component(build.waving_rig(), "guard.Guard", {"Speed": 5.0})
    build.camera(), build.cube("Crate")
    with playgraph.Game(scene, 50, scripts="run") as game:
        game.step()
        rig = game.objects["Rig"]
        (guard,) = rig.components
        assert (guard.object, guard.game, rig.scene) == (rig, game, game.scene)
        assert isinstance(guard, playgraph.Component)
        assert (guard.args["Speed"], type(guard).args["Speed"]) == (5, 3)
        assert rig.component("Guard") is rig.component("guard.Guard") is rig.component(type(guard))
        assert rig.component("Thief") is None
        rig.destroy()
        assert game.global_dict["log"] == [
            {"Speed": 5.0, "Name": "x"},
            (0.02, ["Upper", "Fore"], [game.objects["Crate"]]),
            "Rig",
        ]


def test_the_panel_lists_it_however_it_is_imported(scene):
    script(
        """
        import playgraph as pg
        from playgraph import Component
        from elsewhere import Component as Foreign

        class A(playgraph.Component):
            args = {"Speed": 3.0}
        class B(pg.Component): pass
        class C(Component): pass
        class D(A): pass
        class E(Foreign): pass
        """
    )
    assert Reader().offered() == ["guard.A", "guard.B", "guard.C", "guard.D"]
    described = Reader().describe("guard.D")
    assert (described.args, described.is_complete) == ({"Speed": 3.0}, True)


def test_both_kinds_share_an_object_and_see_each_other(scene):
    script(
        """
        import bge

        class Native(playgraph.Component):
            def update(self, dt):
                self.object.bge.applyMovement((1, 0, 0))
                self.old = self.object.component("Old")

        class Old(bge.types.KX_PythonComponent):
            def update(self):
                self.object.playgraph.location.y += 2
                self.seen = self.object.components["Native"], self.object.playgraph.scene.game
        """
    )
    both = build.add("Both")
    store_component(both, "guard.Native"), store_component(both, "guard.Old")
    with playgraph.Game(scene, scripts="run") as game:
        game.step(2)
        obj = game.objects["Both"]
        native, old = obj.components
        assert (native.old, old.seen, obj.bge) == (old, (native, game), old.object)
        assert obj.location[:] == old.object.worldPosition[:] == (2, 4, 0)


def test_a_picked_object_is_the_game_object_that_came_with_it(scene):
    script(
        """
        import bpy

        class Gun(playgraph.Component):
            args = {"Muzzle": bpy.types.Object, "Shot": bpy.types.Object, "Foe": bpy.types.Object}

            def start(self, args):
                self.muzzle, self.foe = args["Muzzle"], args["Foe"]
                self.shot = self.game.spawn(args["Shot"], at=self.muzzle)
        """
    )
    gun = build.add("Gun", rotation_euler=(0, 0, math.pi / 2))
    picked = {"Muzzle": build.add("Muzzle", None, gun, location=(0, 1, 0)), "Foe": build.add("Foe")}
    store_component(gun, "guard.Gun", picked | {"Shot": bpy.data.objects.new("Shot", None)})
    with playgraph.Game(scene, scripts="run") as game:
        game.step()
        first, foe = game.objects["Gun"].component("Gun"), game.objects["Foe"]
        assert (first.muzzle, first.foe) == (game.objects["Muzzle"], foe)
        foe.destroy()
        copy = game.spawn("Gun", at=(5, 0, 0))
        game.step()
        second = copy.component("Gun")
        assert (second.muzzle, second.foe) == (copy.children[0], None)
        assert second.shot.world_position[:] == pytest.approx((4, 0, 0), abs=1e-6)
        assert second.shot.world_rotation.to_euler().z == pytest.approx(math.pi / 2)


def test_a_class_is_added_as_it_is_and_copies_get_their_own(scene):
    class Riser(playgraph.Component):
        def update(self, dt):
            self.object.location.z += 60 * dt

    build.add("Lift")
    with playgraph.Game(scene) as game:
        added = game.objects["Lift"].add_component(Riser)
        copy = game.spawn("Lift")
        game.step(3)
        assert copy.component(Riser) not in (None, added)
        assert copy.location.z == added.object.location.z == pytest.approx(3)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def update(self): pass", r"Guard.update must be written as update\(self, dt\)"),
        ("def start(self): pass", r"Guard.start must be written as start\(self, args\)"),
        ("def update(self, dt): yield", "would never run"),
        ("def update(self, dt): 1 / 0", r'"Hero", guard.Guard, in guard.py, line 3: ZeroDiv'),
    ],
)
def test_mistakes_are_named(scene, body, message):
    script(f"class Guard(playgraph.Component):\n    {body}")
    store_component(build.add("Hero"), "guard.Guard")
    with (
        playgraph.Game(scene, scripts="run") as game,
        pytest.raises(playgraph.ScriptError, match=message),
    ):
        game.step()


def test_its_callbacks_and_controllers_run_as_its_script_does(scene):
    script("VALUE = 7", "late.py")
    script(
        """
        import random

        class Dice(playgraph.Controller):
            stage = "transforms"

            def update(self, dt):
                import late
                self.rolls.append((late.VALUE, random.random()))

        class Guard(playgraph.Component):
            def start(self, args):
                self.rolls = self.game.global_dict["rolls"] = []
                self.object.play(end=2, on_end=lambda _: 1 / 0)
                self.object.play(end=2, layer=1, on_end=self.on_end)

            def on_end(self, playback):
                import late
                self.rolls.append((late.VALUE, random.random()))
                dice = Dice()
                dice.rolls = self.rolls
                self.game.add_controller(dice)
        """
    )
    store_component(build.waving_rig(), "guard.Guard")
    rolls = []
    for _ in range(2):
        with playgraph.Game(scene, scripts="run") as game:
            with pytest.raises(playgraph.ScriptError, match=r'"Rig", on_end, in guard.py, line 14'):
                game.step(9)
            game.step(2)
            rolls.append(game.global_dict["rolls"])
    assert rolls[0] == rolls[1]
    assert len(rolls[0]) == 4


def test_one_failing_callback_costs_no_other_its_call(scene):
    build.waving_rig()
    with playgraph.Game(scene) as game:
        game.objects["Rig"].play(end=2, on_end=lambda _: 1 / 0)
        second = game.objects["Rig"].play(end=2, layer=1, on_end=(ended := []).append)
        with pytest.raises(ZeroDivisionError):
            game.step(9)
        assert ended == [second]


def test_world_values_of_a_child(scene):
    parent = build.add("Parent", location=(1, 2, 3), rotation_euler=(0.3, 0.2, 1), scale=(2, 2, 2))
    child = build.add("Child", None, parent, location=(1, 0, 0), rotation_mode="QUATERNION")
    with playgraph.Game(scene) as game:
        obj, turn = game.objects["Child"], Euler((0.1, 0.5, -1))
        before = obj.world_position
        game.objects["Parent"].location.x += 1
        assert obj.world_position.x == pytest.approx(before.x + 1)  # And `before` is as it was.
        obj.world_position, obj.world_rotation = (4, 5, 6), turn
        obj.world_position += Vector((0, 1, 0))
        before.z = 7
        parent.location.x += 1
        child.location, child.rotation_quaternion = obj.location, obj.rotation_quaternion
        bpy.context.view_layer.update()
        assert child.matrix_world.translation[:] == pytest.approx((4, 6, 7), abs=1e-5)
        assert child.matrix_world.to_euler()[:] == pytest.approx(turn[:], abs=1e-5)
        assert np.allclose(obj.matrix_world, child.matrix_world, rtol=0, atol=1e-5)
        for name, bad in ("world_position", (0, math.nan, 0)), ("world_rotation", (0, 0, 0, 0)):
            with pytest.raises(playgraph.InvalidValueError, match='"Child"'):
                setattr(obj, name, bad)


def test_a_closed_game_is_freed_though_its_components_keep_vectors(scene):
    script(
        """
        class Guard(playgraph.Component):
            def start(self, args):
                obj = self.object
                self.kept = obj.location, obj.location, obj.world_position, obj.matrix_world
                obj.play(mode="loop", on_marker=self.dispose)
                obj["home"] = self.game.global_dict["home"] = obj.location
                obj.location.x += 1
        """
    )
    store_component(build.waving_rig(), "guard.Guard")
    with playgraph.Game(scene, scripts="run") as game:
        game.step(2)
        runtime = weakref.ref(game._runtime)
    del game
    for _ in range(3):
        gc.collect()
    assert runtime() is None
