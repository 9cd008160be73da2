"""playAction and its family, and armatures."""

import bpy
import pytest
from mathutils import Quaternion, Vector

import build
import oracle
from oracle import assert_close
from playgraph import DestroyedError, InvalidValueError, NotFoundError


def action(name, holder, path, keys):
    build.key(holder, path, keys)
    data = holder.id_data.animation_data
    data.action.name, data.action.use_fake_user = name, True
    holder.id_data.animation_data_clear()


@pytest.fixture
def entity(scene, play):
    """A tick is a frame. In "Slide" X is the frame, and in "Back" minus the frame."""
    scene.render.fps, obj = 30, build.add("Actor")
    action("Slide", obj, "location", {0: (0, 0, 0), 20: (20, 0, 0)})
    action("Back", obj, "location", {0: (0, 0, 0), 20: (-20, 0, 0)})
    action("Fade", obj, "color", {0: (0, 0, 0, 0), 10: (1, 1, 1, 1)})
    obj.location = 0, 0, 0
    game, bge = play(rate=30)
    return game, bge.logic.getCurrentScene().objects["Actor"]


def xs(game, obj, ticks):
    found = []
    for _ in range(ticks):
        found.append(round(obj.worldPosition.x, 4))
        game.step()
    return found


@pytest.mark.parametrize(
    ("frames", "options", "expected", "goes_on"),
    [
        ((1, 4), {}, [1, 2, 3, 4, 4, 4], False),
        ((4, 1), {}, [4, 3, 2, 1, 1, 1], False),
        ((0, 9), {"speed": 2}, [0, 2, 4, 6, 8, 9], False),
        ((1, 4), {"play_mode": 1}, [1, 2, 3, 1, 2, 3], True),
        ((1, 3), {"play_mode": 2}, [1, 2, 3, 2, 1, 2], True),
        ((5, 5), {}, [5] * 6, False),
        ((8, 8), {"blendin": 4}, [0, 2, 4, 6, 8, 8], False),
        ((1, 4), {"layer_weight": 1.0}, [1, 2, 3, 4, 4, 4], False),
    ],
)
def test_modes(entity, frames, options, expected, goes_on):
    game, obj = entity
    assert (obj.isPlayingAction(), obj.getActionName(), obj.getActionFrame()) == (False, "", 0)
    obj.playAction("Slide", *frames, **options)
    assert obj.isPlayingAction()
    assert xs(game, obj, 6) == expected
    assert (obj.isPlayingAction(), obj.getActionName()) == (goes_on, "Slide")
    assert_close(obj.getActionFrame(), obj.worldPosition.x)


def test_priority_and_repetition(entity):
    game, obj = entity
    for frame in range(3):
        obj.playAction("Slide", 0, 5, priority=2)
        obj.playAction("Back", 0, 20, priority=3)
        assert (obj.getActionName(), obj.getActionFrame()) == ("Slide", frame)
        game.step()
    obj.playAction("Slide", 1, 5, priority=2)
    assert obj.getActionFrame() == 1
    game.step(4)
    obj.playAction("Back", 0, 20, priority=3)
    assert obj.getActionName() == "Back"


def test_layers(entity):
    game, obj = entity
    obj.playAction("Slide", 0, 20)
    obj.playAction("Back", 0, 20, 1, 0, 0, 0, 0.75, 0, 1.0, 0)
    assert xs(game, obj, 3) == [0, 0.5, 1]
    obj.stopAction(1)
    assert (obj.isPlayingAction(1), obj.getActionName(1), obj.worldPosition.x) == (False, "", 3)
    obj.setActionFrame(10)
    assert xs(game, obj, 2) == [10, 11]
    obj.setActionFrame(-5)
    obj.stopAction()
    assert xs(game, obj, 2) == [0, 0]


def test_an_action_takes_over_a_value_that_was_set(entity):
    game, obj = entity
    obj.color = 1, 0, 0, 1
    obj.playAction("Fade", 0, 10)
    game.step(5)
    assert_close(obj.color, [0.5] * 4)


def test_the_timeline_is_no_action_but_can_be_stopped(scene, play):
    build.key(build.add("A"), "location", {1: (0, 0, 0), 25: (60, 0, 0)})
    game, bge = play()
    obj = bge.logic.getCurrentScene().objects["A"]
    game.step(3)
    assert not obj.isPlayingAction()
    obj.stopAction()
    assert xs(game, obj, 2) == [3, 3]


@pytest.mark.parametrize("layer_weight", [0.0, 0.5, 1.0])
def test_add_puts_that_much_of_the_lower_layers_on_the_action(scene, play, layer_weight):
    rig = build.armature("Rig")
    bone, lower, upper = (
        rig.pose.bones["Fore"],
        Quaternion((1, 0, 0), 1),
        Quaternion((0, 0, 1), 0.7),
    )
    for name, turn, size in (("Lower", lower, 3), ("Upper", upper, 2)):
        build.key(bone, "location", {0: (size, 0, 0)})
        build.key(bone, "scale", {0: (size, 1, 1)})
        action(name, bone, "rotation_quaternion", {0: turn})
    game, bge = play()
    obj, logic = bge.logic.getCurrentScene().objects["Rig"], bge.logic
    obj.playAction("Lower", 0, 9)
    obj.playAction(
        "Upper", 0, 9, 1, layer_weight=layer_weight, blend_mode=logic.KX_ACTION_BLEND_ADD
    )
    game.step(3)
    posed = game.objects["Rig"].bones["Fore"]
    assert_close(posed.location, (2 + 3 * layer_weight, 0, 0))
    assert_close(posed.scale, (2 + 2 * layer_weight, 1, 1))
    assert_close(posed.rotation_quaternion, upper @ Quaternion((1, 0, 0), layer_weight))


def test_what_is_not_offered_or_wrong(entity):
    game, obj = entity
    with pytest.warns(UserWarning, match="ipo_flags"):
        obj.playAction("Slide", 0, 9, ipo_flags=1)
    with pytest.warns(UserWarning, match="setActionFrame.*layer 5"):
        obj.setActionFrame(3, 5)
    with pytest.raises(NotFoundError, match=r"Actor.*Dance"):
        obj.playAction("Dance", 0, 9)
    for name, value in {"layer": -1, "play_mode": 3, "layer_weight": 2, "blendin": "x"}.items():
        with pytest.raises(InvalidValueError, match=f'"Actor": {name}'):
            obj.playAction("Back", 1, 2, **{name: value})
    game.objects["Actor"].destroy()
    with pytest.raises(DestroyedError):
        obj.getActionFrame()


def test_a_spawn_shows_its_action_s_first_frame_in_that_tick(entity, script):
    script(
        "gun.py",
        """
        class Gun(bge.types.KX_PythonComponent):
            def start(self, args):
                self.shot = self.object.scene.addObject("Actor")
                self.shot.playAction("Slide", 7, 20, play_mode=bge.logic.KX_ACTION_MODE_LOOP)
        """,
    )
    game = entity[0]
    gun = game.spawn("Actor").add_component("gun.Gun")
    game.step()
    assert xs(game, gun.shot, 2) == [7, 8]


def assert_posed_alike(ours, theirs):
    bpy.context.view_layer.update()
    for channel, bone in zip(ours.channels, theirs.pose.bones, strict=True):
        assert channel.name == bone.name
        assert_close(channel.pose_matrix, bone.matrix)
        assert_close([channel.pose_head, channel.pose_tail], [bone.head, bone.tail])


def test_channels(scene, play):
    rig = build.armature("Rig", location=(1, 2, 3))
    build.on_bone(build.add("Sword", parent=rig), "Fore")
    action("Lift", rig.pose.bones["Fore"], "location", {1: (0, 0, 0), 11: (0, 0, 5)})
    game, bge = play()
    objects = bge.logic.getCurrentScene().objects
    ours = objects["Rig"]
    upper, fore = ours.channels
    assert (fore.parent, upper.parent, ours.channels["Fore"]) == (upper, None, fore)
    assert (fore.bone.parent.name, upper.bone.children[0].name) == ("Upper", "Fore")
    assert (fore.bone.arm_head, fore.bone.length) == (Vector((0.5, 0, 1)), 1)
    assert upper.rotation_mode == bge.logic.ROT_MODE_QUAT
    upper.rotation_mode, rig.pose.bones["Upper"].rotation_mode = bge.logic.ROT_MODE_ZXY, "ZXY"
    for first, second in (ours.channels, rig.pose.bones):
        first.rotation_euler, first.scale = (0.3, 0.5, 0.7), (1, 2, 1)
        second.rotation_quaternion = 1, 0.5, 0, 0
        second.location.x += 2
    ours.update()
    assert_posed_alike(ours, rig)
    assert_close(objects["Sword"].worldTransform, oracle.blender_worlds(scene)["Sword"][0])
    ours.playAction("Lift", 6, 6)
    assert_close(fore.location, (0, 0, 2.5))
    game.close()
    with pytest.raises(DestroyedError):
        fore.bone.length  # noqa: B018


def test_constraints(play):
    rig, goal = build.armature("Rig"), build.add("Goal", location=(1, 0.5, 1))
    pole = build.add("Pole", location=(0, 3, 0))
    ik = build.constrain(rig.pose.bones["Fore"], "IK", target=goal, pole_target=pole)
    _, bge = play()
    objects, logic = bge.logic.getCurrentScene().objects, bge.logic
    ours = objects["Rig"].constraints["Fore:IK"]
    assert (ours.type, ours.ik_type) == (logic.CONSTRAINT_TYPE_KINEMATIC, 0)
    assert (ours.target, ours.subtarget, ours.active) == (objects["Goal"], objects["Pole"], True)
    assert ours.ik_flag & logic.CONSTRAINT_IK_FLAG_TIP and not ours.ik_flag & 2
    ours.target.worldPosition = goal.location = 1, -1, 0.5
    assert_posed_alike(objects["Rig"], rig)
    ours.enforce = ik.influence = 0.5
    assert_posed_alike(objects["Rig"], rig)
    objects["Rig"].channels["Upper"].ik_dof_x, rig.pose.bones["Upper"].lock_ik_x = False, True
    assert_posed_alike(objects["Rig"], rig)
    ours.active, ik.mute = False, True
    assert_posed_alike(objects["Rig"], rig)
    ours.ik_weight, ours.ik_mode = 0.25, logic.CONSTRAINT_IK_MODE_ONSURFACE
    assert (ours.ik_weight, ours.ik_mode, ours.active) == (0.25, 2, False)
    ours.target = objects["Pole"]
    assert ours.target is objects["Pole"]
