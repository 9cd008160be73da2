"""Transforms as scripts see them."""

import gc
import random
import weakref

import numpy as np
import pytest
from mathutils import Euler, Matrix, Vector

import build
import oracle
from oracle import assert_close
from playgraph import DestroyedError, Game, InvalidValueError
from random_scene import MODES, RandomScene

NAN = float("nan")


@pytest.fixture
def family(play):
    """A root, and a child of a turned, unevenly scaled parent."""
    parent = build.add("Parent", location=(1, 2, 3), rotation_euler=(0.2, 0, 1), scale=(2, 1, -3))
    build.add("Child", parent=parent, location=(1, 0, 0), rotation_euler=(0, 0.4, 0))
    build.add("Root", location=(1, 2, 3), rotation_euler=(0.1, 0.2, 0.3), scale=(-1, 2, 3))
    game, bge = play()
    return game, bge.logic.getCurrentScene().objects


@pytest.mark.parametrize("name", ["Root", "Child"])
@pytest.mark.parametrize(
    "edit",
    [
        "X.z += 1", "X.x = 4", "X.xy = 5, 6", "X[2] = 7", "X[-1] -= 2", "X[:] = 3, 2, 1",
        "X += Vector((1, 2, 3))", "X -= Vector((1, 2, 3))", "X *= 2", "X /= 4", "X.normalize()",
        "X.negate()", "X.zero()", "X.length = 9", "X.rotate(Euler((1, 2, 3)))", "X.zyx += X.xxy",
        "kept = X; kept += Vector((0, 0, 1)); kept.x += 1", "X = X + X", "X = [1, 2, 3]",
    ],
)  # fmt: skip
def test_a_vector_writes_through_as_bpy_s_does(family, name, edit):
    game, objects = family
    obj, plain = objects[name], build.add("Plain")
    for attribute, native in (("worldPosition", None), ("localScale", "scale")):
        plain.location = getattr(obj, attribute)
        exec(edit.replace("X", f"obj.{attribute}"), globals(), {"obj": obj})
        exec(edit.replace("X", "obj.location"), globals(), {"obj": plain})
        world = game.objects[name].matrix_world
        assert_close(game.objects[name].scale if native else world.translation, plain.location)
        assert_close(getattr(obj, attribute), plain.location)


@pytest.mark.parametrize(
    "edit",
    [
        "X.translation.z += 1", "X.translation = 4, 5, 6", "X[0][3] = 8", "X[1].w += 2",
        "X.col[3].xy = 1, 1", "X.col[3] = 3, 2, 1, 1", "X.row[2][3] -= 1", "X.identity()",
        "X @= Matrix.Rotation(1, 4, 'Y')", "X.invert()", "X[0] = 1, 0.5, 0, 2",
        "X = X @ Matrix.Translation((1, 2, 3))", "X = [list(row) for row in X.inverted()]",
    ],
)  # fmt: skip
def test_a_transform_writes_through(family, edit):
    game, objects = family
    for name in ("Root", "Child"):
        names = {"obj": objects[name], "plain": Matrix(objects[name].worldTransform)}
        exec(edit.replace("X", "obj.worldTransform"), globals(), names)
        exec(edit.replace("X", "plain"), globals(), names)
        assert_close(game.objects[name].matrix_world, names["plain"])


def test_an_orientation_can_be_filled_in_piece_by_piece(family):
    game, objects = family
    obj, wanted = objects["Root"], Euler((2, -1, 3)).to_matrix()
    for axis in range(3):
        obj.worldOrientation.col[axis] = wanted.col[axis]
    assert_close(game.objects["Root"].matrix_world.to_3x3(), wanted @ Matrix.Diagonal((-1, 2, 3)))
    for row, column in np.ndindex(3, 3):
        obj.localOrientation[row][column] = row == column
    assert_close(game.objects["Root"].matrix_world.to_3x3(), Matrix.Diagonal((-1, 2, 3)))
    assert_close(obj.worldOrientation, np.eye(3))


def test_results_and_copies_are_free(family):
    obj = family[1]["Root"]
    position, turn = obj.worldPosition, obj.worldOrientation
    assert isinstance(position, Vector) and isinstance(turn, Matrix)
    for free in (position.copy(), position + position, -position, position.xyz, turn @ position):
        free.x = 50
        free += Vector((1, 1, 1))
        assert free.freeze().x == 51
    for free in (turn.copy(), turn.to_4x4(), turn @ turn):
        free[0][0] = 5
        free.col[1][0] = 6
        assert free[0][:2] == (5, 6)
    assert obj.worldPosition[:] == (1, 2, 3)
    assert_close(obj.worldOrientation.to_euler(), (0.1, 0.2, 0.3))


def test_a_kept_value_follows_its_object(family, script):
    game, objects = family
    script("idle.py", "class Idle(bge.types.KX_PythonComponent): pass")
    game.objects["Root"].add_component("idle.Idle")
    child = objects["Child"]
    position, turn, matrix = child.worldPosition, child.worldOrientation, child.worldTransform
    changes = (
        lambda: setattr(child, "localPosition", (3, 3, 3)),
        lambda: child.applyMovement((1, 0, 0)),
        lambda: child.applyRotation((1, 0, 0)),
        lambda: child.alignAxisToVect((1, 1, 0)),
        lambda: setattr(child.localPosition, "y", 9.0),
        lambda: (objects["Parent"].applyRotation((0, 1, 0)), game.step()),
        lambda: (setattr(game.objects["Child"], "location", (7, 7, 7)), game.step()),
    )
    for change in changes:
        change()
        kept = position.copy(), turn.copy()
        assert_close(position, game.objects["Child"].matrix_world.translation)
        assert_close(matrix, game.objects["Child"].matrix_world)
        assert kept == (child.worldPosition, child.worldOrientation)
    child.endObject()
    game.step(2)
    position.z += 1
    assert position == kept[0] + Vector((0, 0, 1))


def test_a_root_is_no_longer_taken_for_one_once_parented_ended_or_closed(family):
    game, objects = family
    root, parent = objects["Root"], objects["Parent"]
    root.worldPosition.x = parent.worldPosition.x = 5.0
    root.setParent(parent)
    root.worldPosition.x += 1
    assert_close(game.objects["Root"].matrix_world.translation, (6, 2, 3))
    root.removeParent()
    for obj, end in ((root, game.objects["Root"].destroy), (parent, game.close)):
        position = obj.worldPosition
        end()
        for use in ("obj.worldPosition", "position.x = 1.0", "obj.applyRotation((1, 0, 0))"):
            with pytest.raises(DestroyedError, match=obj.name):
                exec(use, {"obj": obj, "position": position})


def test_a_colour_is_live_too(family):
    game, objects = family
    color = objects["Root"].color
    color.x, color[3] = 0.5, 0.25
    objects["Root"].color *= 0.5
    assert game.objects["Root"].value("color") == (0.25, 0.5, 0.5, 0.125)
    objects["Root"].color = 0, 0, 1, 1
    assert color[:] == (0, 0, 1, 1)


def test_kept_values_do_not_keep_a_game_in_memory(scene, script):
    script(
        "keep.py",
        """
        class Keep(bge.types.KX_PythonComponent):
            def update(self):
                own = self.object
                own["kept"] = own.worldPosition, own.worldTransform.col[3], own.color
        """,
    )
    build.add("A")
    with Game(scene) as game:
        game.objects["A"].add_component("keep.Keep")
        game.step(2)
    runtime = weakref.ref(game._runtime)
    del game
    gc.collect()
    assert runtime() is None


def test_a_stale_value_is_not_written_back(family):
    objects = family[1]
    position = objects["Child"].worldPosition
    before = position.copy()
    objects["Parent"].worldPosition.x += 10
    position.z = 0.0
    assert_close(position, (before.x + 10, before.y, 0))
    assert_close(objects["Child"].worldPosition, (before.x + 10, before.y, 0))


def test_small_steps_add_up_far_from_the_origin(family):
    game, objects = family
    obj = objects["Root"]
    obj.worldPosition = (1e7 + 0.25, 0, 0)
    for _ in range(10):
        obj.worldPosition += Vector((0.125, 0, 0))
        obj.applyMovement((0.125, 0, 0))
        obj.worldPosition.z += 1
        obj.worldPosition[1] += 1
    assert game.objects["Root"].node.world[:3, 3].tolist() == [1e7 + 2.75, 10, 10]


@pytest.mark.parametrize("mode", MODES)
def test_every_form_of_orientation(play, mode):
    build.add(
        "A", rotation_mode=mode, scale=(1, -2, 3), delta_rotation_euler=(1, 2, 3),
        delta_rotation_quaternion=(1, 2, 3, 4),
    )  # fmt: skip
    game, bge = play()
    obj, euler = bge.logic.getCurrentScene().objects["A"], Euler((0.5, -2, 1))
    matrix, quaternion = euler.to_matrix(), euler.to_quaternion()
    forms = (
        matrix, [list(row) for row in matrix], np.array(matrix), euler, euler[:], Vector(euler),
        matrix.to_euler("ZXY"), quaternion, list(quaternion * 3), np.array(quaternion),
        matrix @ Matrix.Diagonal((2, 3, 4)),
    )  # fmt: skip
    for form in forms:
        obj.worldOrientation = (0, 0, 0)
        obj.worldOrientation = form
        assert_close(game.objects["A"].matrix_world.to_3x3(), matrix @ Matrix.Diagonal((1, -2, 3)))
        assert obj.localScale[:] == (1, -2, 3)


@pytest.mark.parametrize(
    "bad",
    [
        "worldPosition = NAN, 0, 0", "worldPosition = Vector((0, NAN, 0))", "worldPosition.z = NAN",
        "worldPosition += Vector((1e99, 0, 0))", "worldPosition[0] = NAN", "position = 1, 2",
        "localPosition = 'abc'", "localPosition = None", "worldScale.x = NAN", "scaling = 2",
        "worldOrientation = 0, 0, 0, 0", "worldOrientation = Matrix.Identity(4)",
        "worldOrientation = NAN, 0, 0, 1", "worldOrientation[0][0] = NAN",
        "orientation = Euler((NAN, 0, 0))", "orientation = 5", "orientation = [[1, 0], [0], 1]",
        "worldTransform = Matrix.Identity(3)", "worldTransform.translation.x = NAN",
        "applyMovement((NAN, 0, 0))", "applyRotation((0, 1))", "alignAxisToVect((1, 0, 0), 3)",
        "alignAxisToVect((1, 0, 0), 0, NAN)", "getDistanceTo(None)", "timeOffset = -1",
    ],
)  # fmt: skip
def test_bad_values_are_refused_and_change_nothing(family, bad):
    game, objects = family
    obj, before = objects["Child"], game.world_matrices()
    kept = obj.worldPosition, obj.worldOrientation, obj.worldScale, obj.worldTransform
    copies = [each.copy() for each in kept]
    with pytest.raises(InvalidValueError, match=r'^"Child": [^\n]+$'):
        exec(f"obj.{bad}", globals(), {"obj": obj})
    assert (game.world_matrices() == before).all() and list(kept) == copies


def test_what_would_detach_a_value_is_refused(family):
    position = family[1]["Root"].worldPosition
    for change in (position.freeze, position.resize_4d):
        with pytest.raises(TypeError, match="copy"):
            change()
    with pytest.raises(AttributeError, match="height"):
        position.height = 1


def test_the_short_names_read_world_and_write_local(family):
    game, objects = family
    child = objects["Child"]
    child.position, child.orientation, child.scaling = (4, 5, 6), (0.1, 0.2, 0.3), (2, 2, 2)
    native = game.objects["Child"]
    assert_close(
        [native.location, native.rotation_euler, native.scale],
        [(4, 5, 6), (0.1, 0.2, 0.3), [2] * 3],
    )
    assert (child.position, child.scaling) == (child.worldPosition, child.worldScale)
    assert child.orientation == child.worldOrientation
    objects["Root"].position += Vector((1, 0, 0))
    assert objects["Root"].position[:] == (2, 2, 3)


@pytest.mark.parametrize("seed", range(3))
def test_moving_and_turning_under_any_parent(play, seed):
    dice = RandomScene(seed)
    dice.fill(15)
    game, bge = play()
    for obj in bge.logic.getCurrentScene().objects:
        for local in (False, True):
            position, turn = obj.worldPosition.copy(), obj.worldOrientation.copy()
            scale, step, by = obj.localScale.copy(), Vector(dice.vector(2)), Euler(dice.vector(2))
            obj.applyMovement(step, local)
            moved = game.objects[obj.name].matrix_world.translation
            assert_close(moved, position + (turn @ step if local else step))
            obj.applyRotation(by, local)
            by = by.to_matrix()
            assert_close(obj.worldOrientation, turn @ by if local else by @ turn)
            assert_close(obj.getAxisVect(step), obj.worldOrientation @ step)
            assert obj.localScale == scale


@pytest.mark.parametrize("axis", range(3))
def test_aligning_an_axis(family, axis):
    obj, dice = family[1]["Child"], random.Random(axis)
    for factor in (1, 0.3, 0.05, 0):
        before = obj.worldOrientation.copy()
        goal = Vector([dice.uniform(-5, 5) for _ in range(3)])
        obj.alignAxisToVect(goal, axis, factor)
        after = obj.worldOrientation
        assert_close(after.col[axis], before.col[axis].lerp(goal.normalized(), factor).normalized())
        assert_close(after.col[axis - 2].dot(before.col[axis - 1]), 0)
        assert after.col[axis - 1].dot(before.col[axis - 1]) > 0
    for column, sign in np.ndindex(3, 2):
        goal = obj.worldOrientation.col[column] * (1 - 2 * sign)
        obj.alignAxisToVect(goal, axis)
        assert_close(obj.worldOrientation.col[axis], goal)
    with pytest.warns(UserWarning, match='alignAxisToVect: "Child".*zero vector'):
        obj.alignAxisToVect((0, 0, 0))


def test_distances_and_directions(family):
    objects = family[1]
    root, child = objects["Root"], objects["Child"]
    gap = child.worldPosition - root.worldPosition
    for other in (child, "Child", child.worldPosition, list(child.worldPosition)):
        distance, world, local = root.getVectTo(other)
        assert_close([distance, root.getDistanceTo(other)], [gap.length] * 2)
        assert_close([world, root.worldOrientation @ local], [gap.normalized()] * 2)
    assert root.getVectTo(root) == (0, Vector(), Vector())


def test_time_offset(play):
    build.slow(build.add("Child", parent=build.add("Parent")), 3.0)
    game, bge = play()
    parent, child = map(bge.logic.getCurrentScene().objects.get, ("Parent", "Child"))
    parent.worldPosition.x = 8.0
    assert (child.timeOffset, child.worldPosition.x) == (3, 0)
    game.step()
    child.timeOffset = 1
    assert_close(child.worldPosition.x, 2)
    game.step()
    assert_close(child.worldPosition.x, 5)
    child.timeOffset = 0
    assert child.worldPosition.x == 8
    child.timeOffset, parent.worldPosition.x = 1, 0.0
    game.step()
    assert_close(child.worldPosition.x, 4)
    with pytest.warns(UserWarning, match="no parent"):
        parent.timeOffset = 2


def test_components_move_as_the_same_loop_does_in_blender(scene, play, script, kernels):
    script(
        "drive.py",
        """
        class Car(bge.types.KX_GameObject):
            def drive(self):
                self.applyRotation((0, 0, 0.1), True)
                self.applyMovement((0, 0.5, 0), True)

        class Drive(bge.types.KX_PythonComponent):
            def start(self, args):
                self.position = self.object.worldPosition
                Car(self.object)

            def update(self):
                self.object.drive()
                self.position.z += 0.25
        """,
    )
    car = build.add("Car", rotation_euler=(0.3, 0, 0))
    build.add("Wheel", parent=car, location=(1, 0, 0))
    game, _ = play(kernels=kernels.name)
    game.objects["Car"].add_component("drive.Drive")
    for _ in range(10):
        game.step()
        car.matrix_basis @= Matrix.Rotation(0.1, 4, "Z") @ Matrix.Translation((0, 0.5, 0))
        car.location.z += 0.25
        oracle.assert_matches_now(scene, game)
