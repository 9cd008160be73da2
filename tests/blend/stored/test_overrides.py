"""A library override keeps its own settings, and takes the others from its library."""

import contextlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import pytest
from comparing import fields_of, stored_fields

import build
import playgraph
from command_process import COMMAND
from playgraph.addon.play.autosave import autosave
from playgraph.addon.play.autosave_file import autosave_path
from playgraph.runtime.blend import settings
from playgraph.runtime.blend.settings import Brick, Logic
from playgraph.runtime.blend.settings.logic_tree.storing import give_own_tree
from playgraph.runtime.blend.settings.overrides import backup
from real_blender import ENVIRONMENT

LIBRARIES = ("no settings", "one setting", "every kind")
CHANGES = {
    "BOOLEAN": lambda on: not on,
    "INT": lambda number: number + 1,
    "FLOAT": lambda number: number + 0.125,
    "STRING": lambda text: f"{text} ",
}


def track(target):
    values = {"mode": "TRACK_TO", "object": target}
    return Logic((Brick("ACTUATOR", "EDIT_OBJECT", "Watch", values),))


def own(name="Crate"):
    return bpy.data.objects[name, None]


class Level:
    """level.blend, which overrides the collection of kit.blend."""

    def __init__(self, project, library):
        settings.ensure_registered()
        self.project = project
        kit = build.collection("Kit", linked=True)
        for name in ("Crate", "Post", "Lamp"):
            kit.objects.link(obj := bpy.data.objects.new(name, None))
            obj["role"] = name
        crate, post = own(), own("Post")
        crate.keyframe_insert("scale")  # Blender drops added drivers if there is an action.
        if library != "no settings":
            crate.playgraph.slow_offset = 2
        if library == "every kind":
            crate.playgraph.physics.friction, crate.playgraph.follow.target = 0.25, post
            crate.playgraph.navigation.speed, crate.playgraph.navigation.target = 2, post
            settings.add_response_curve(crate)
            settings.store_component(crate, "kit.First", {"Speed": 1.5, "Goal": post, "Lives": 3})
            settings.store_logic(crate, track(post))
            crate.playgraph.logic["role"] = "The kit's bricks"
            for names in ("timers", "watched"):
                settings.set_listed(crate, names, "age", True)
        self.kit = Path(project.save("kit.blend"))
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        self.override()

    def override(self):
        with bpy.data.libraries.load(str(self.kit), link=True) as (_, wanted):
            wanted.collections = ["Kit"]
        scene, layer = bpy.context.scene, bpy.context.view_layer
        return wanted.collections[0].override_hierarchy_create(scene, layer, do_fully_editable=True)

    def save(self):
        return self.project.save("level.blend")

    def reopen(self):
        bpy.ops.wm.open_mainfile(filepath=self.save())

    @contextlib.contextmanager
    def editing_the_library(self):
        level = self.save()
        bpy.ops.wm.open_mainfile(filepath=str(self.kit))
        yield own().playgraph
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.open_mainfile(filepath=level)

    def reload(self):
        bpy.data.libraries["kit.blend"].reload()

    def resync(self):
        self.reopen()
        override = bpy.data.collections["Kit", None].override_library
        override.resync(bpy.context.scene, view_layer=bpy.context.view_layer)
        self.save()  # Without the add-on, this is when a curve is put back.

    def undo(self):
        bpy.ops.ed.undo_push()
        own().playgraph.physics.mass = 99
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()

    def link_elsewhere(self):
        level = self.save()
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        with bpy.data.libraries.load(level, link=True) as (_, wanted):
            wanted.collections = ["Kit"]
        scene, layer = bpy.context.scene, bpy.context.view_layer
        wanted.collections[0].override_hierarchy_create(scene, layer, do_fully_editable=True)
        bpy.ops.wm.open_mainfile(filepath=self.project.save("world.blend"))

    def resave_without_playgraph(self):
        script = "import bpy, sys; wm = bpy.ops.wm; wm.open_mainfile(filepath=sys.argv[1]);"
        script += "bpy.data.orphans_purge(do_recursive=True); wm.save_mainfile()"
        subprocess.run([sys.executable, "-c", script, self.save()], env=ENVIRONMENT, check=True)
        bpy.ops.wm.revert_mainfile()


def change_every_value(group):
    for field in stored_fields(group):
        name = field.identifier
        if name in ("format_version", "own_curve", "progress"):
            continue
        if field.type == "ENUM":
            setattr(group, name, field.enum_items[-1].identifier)
        elif change := CHANGES.get(field.type):
            old, is_array = getattr(group, name), getattr(field, "is_array", False)
            setattr(group, name, list(map(change, old)) if is_array else change(old))


def edit_everything(crate):
    stored = crate.playgraph
    for group in (stored, stored.physics, stored.follow, stored.navigation):
        change_every_value(group)
    stored.follow.target = stored.navigation.target = own("Lamp")
    stored.navigation.move_action = bpy.data.actions.new("Trot")
    stored.navigation.move_action["role"] = "The level's action"
    curve = settings.response_curve(crate) or settings.add_response_curve(crate)
    key = curve.keyframe_points.insert(0.25, 0.75)
    key.handle_left_type = key.handle_right_type = "FREE"
    key.handle_right, curve.keyframe_points[0].interpolation = (0.5, 1.5), "BOUNCE"
    curve.keyframe_points.insert(0.75, 0.5).handle_left_type = "ALIGNED"
    curve.update()
    noise = curve.modifiers.new("NOISE")
    noise.strength, noise.use_restricted_range = 0.125, True
    noise.frame_end, noise.frame_start = 0.9, 0.6
    envelope = curve.modifiers.new("ENVELOPE").control_points
    for frame in (0.25, 0.5, 0.75):
        envelope.add(frame)
    envelope.foreach_set("max", [2, 3, 4])
    envelope.foreach_set("frame", [0.25, 0.5, 0.5])
    for component in stored.components:
        component.args["Speed"].number, component.args["Goal"].block = 4, None
    bpy.data.texts.new("level.py")["role"] = "The script"
    settings.store_component(crate, "level.Second", {"Goal": own("Post"), "Way": [1, None]})
    settings.store_component(crate, "level.Third")
    settings.set_listed(crate, "timers", "fuse", True)
    stored.watched.add().name = "fuse"
    if stored.logic:
        give_own_tree(crate)
        stored.logic.nodes[0].field_object = own("Lamp")
    else:
        settings.store_logic(crate, track(own("Lamp")))
    stored.logic["role"] = "The level's bricks"


def state_of(obj):
    values = fields_of(obj.playgraph)
    values.pop("format_version", None)
    for name in ("own_curve", "progress"):  # They only carry the curve.
        values.get("follow", {}).pop(name, None)
    read = settings.read_object(obj)
    values["bricks"] = read.logic and [each.values["object"].name for each in read.logic.bricks]
    if curve := settings.response_curve(obj):
        values["curve"] = [curve.evaluate(step / 20) for step in range(21)]
    return values


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("event", ["reopen", "reload", "resync", "undo", "link_elsewhere"])
def test_every_setting_stays(project, library, event, capfd):
    level = Level(project, library)
    kit = level.kit.read_bytes()
    edit_everything(own())
    edited = state_of(own())
    if event == "reload" and bpy.app.version < (5, 0, 0):
        level.save()  # It tells no handler as a reload ends, so the curve is put back at a save.
        level.reload()
        level.save()
    else:
        getattr(level, event)()
    assert state_of(own()) == edited
    for _ in range(2):
        bpy.ops.wm.open_mainfile(filepath=project.save("again.blend"))
        assert state_of(own()) == edited
    assert level.kit.read_bytes() == kit
    assert backup.KEY not in bpy.context.scene
    assert "expected ID type" not in "".join(capfd.readouterr())


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("is_nested", [False, True])
def test_saving_copies_nothing_into_the_reference(project, library, is_nested):
    """Blender does that with each difference that is editable and that it has no operation for."""
    level = Level(project, library)
    if is_nested:
        edit_everything(own())
        level.link_elsewhere()
    inherited = without_empty_groups(state_of(own().override_library.reference))
    if is_nested:
        assert inherited == without_empty_groups(state_of(own()))
        stored = own().playgraph
        for group in (stored, stored.physics, stored.follow, stored.navigation):
            change_every_value(group)
        settings.response_curve(own()).modifiers[0].strength = 3
    else:
        edit_everything(own())
    for _ in range(2):
        project.save("again.blend")
        assert without_empty_groups(state_of(own().override_library.reference)) == inherited


def without_empty_groups(state):
    return {name: value for name, value in state.items() if value != {}}


def add_modifiers(curve):
    curve.modifiers.new("ENVELOPE").control_points.add(0.5)
    curve.modifiers.new("NOISE")


def modifier_values(obj):
    envelope, noise = settings.response_curve(obj).modifiers
    return envelope.control_points[0].max, noise.strength


@pytest.mark.parametrize("edited", [(2, 1), (1, 4), (2, 4)])
@pytest.mark.parametrize("event", ["save", "reopen", "reload", "resync", "undo", "link_elsewhere"])
def test_an_edit_to_a_modifier_of_the_librarys_curve(project, event, edited):
    """Blender can crash whenever it copies a point of an envelope, so it must copy none."""
    level = Level(project, "every kind")
    with level.editing_the_library():
        add_modifiers(settings.response_curve(own()))
    envelope, noise = settings.response_curve(own()).modifiers
    envelope.control_points.foreach_set("max", edited[:1])
    noise.strength = edited[1]
    if event == "reload":
        level.save()  # Blender 4.2 tells no handler of a reload.
    getattr(level, event)()
    for _ in range(2):
        file = project.save("again.blend")
        assert modifier_values(own()) == edited
        inherited = modifier_values(own().override_library.reference)
        assert inherited == (edited if event == "link_elsewhere" else (1, 1))
        assert settings.response_curve(own()).modifiers.keys() == ["Envelope", "Noise"]
        bpy.ops.wm.open_mainfile(filepath=file)


def test_modifiers_that_were_not_edited_follow_the_library(project):
    level = Level(project, "every kind")
    with level.editing_the_library():
        add_modifiers(settings.response_curve(own()))
    level.override()
    with level.editing_the_library():
        settings.response_curve(own()).modifiers["Noise"].strength = 3
    assert modifier_values(own()) == modifier_values(own("Crate.001")) == (1, 3)


@pytest.mark.parametrize("library", LIBRARIES)
def test_blenders_own_operations_hold_them_without_the_backup(project, library, monkeypatch):
    monkeypatch.setattr(backup, "back_up", lambda overrides: None)
    level = Level(project, library)
    edit_everything(own())
    edited = state_of(own())
    for event in (level.reopen, level.reload, level.reload, level.reopen):
        event()
    assert state_of(own()) == edited


@pytest.mark.bpy_module
@pytest.mark.parametrize("library", ["no settings", "every kind"])
def test_a_save_by_a_blender_without_playgraph(project, library):
    level = Level(project, library)
    edit_everything(own())
    edited = state_of(own())
    level.resave_without_playgraph()
    assert state_of(own()) == edited
    level.reopen()
    assert state_of(own()) == edited


@pytest.mark.parametrize("library", LIBRARIES)
@pytest.mark.parametrize("was_saved", [False, True])
def test_recovering_the_autosave_of_a_play(project, library, was_saved):
    level = Level(project, library)
    if was_saved:
        level.reopen()
    edit_everything(own())
    edited, own().location.x = state_of(own()), 5
    assert not autosave()
    assert state_of(own()) == edited and backup.KEY not in bpy.context.scene
    left = shutil.move(autosave_path(), project.folder)
    bpy.ops.wm.recover_auto_save(filepath=left)
    assert state_of(own()) == edited
    assert own().location.x == 5


def test_registering_after_the_file_was_opened(project):
    level = Level(project, "every kind")
    edit_everything(own("Post"))
    edited, file = state_of(own("Post")), level.save()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    settings.unregister()
    bpy.ops.wm.open_mainfile(filepath=file)
    settings.ensure_registered()
    assert state_of(own("Post")) == edited
    read = settings.read_object(own())
    assert read.follow.target == read.components[0].args["Goal"] == own("Post")


def test_a_save_while_the_library_is_missing(project):
    level = Level(project, "no settings")
    edit_everything(own())
    edited, file = state_of(own()), level.save()
    away = level.kit.rename(level.kit.with_name("away.blend"))
    bpy.ops.wm.open_mainfile(filepath=file)
    level.save()
    away.rename(level.kit)
    bpy.ops.wm.open_mainfile(filepath=file)
    assert state_of(own()) == edited


@pytest.mark.parametrize("library", LIBRARIES)
def test_later_changes_to_the_library_come_through(project, library):
    level = Level(project, library)
    own().playgraph.physics.mass, own().playgraph.follow.half_life = 7, 3
    own().playgraph.navigation.speed = 5
    settings.store_component(own(), "level.Second", {"Lives": 9})
    with level.editing_the_library() as kit:
        kit.physics.mass, kit.physics.friction, kit.invisible = 2, 0.75, True
        kit.follow.target = kit.navigation.target = own("Lamp")
        curve = settings.response_curve(own()) or settings.add_response_curve(own())
        curve.keyframe_points[1].co.y = 0.5
        settings.store_component(own(), "kit.Last", {"Goal": own("Lamp")})
        settings.store_logic(own(), track(own("Lamp")))
    for _ in range(2):
        read = settings.read_object(own())
        assert (read.physics.mass, read.physics.friction, read.invisible) == (7, 0.75, True)
        assert (read.follow.target, read.follow.half_life) == (own("Lamp"), 3)
        assert (read.navigation.target, read.navigation.speed) == (own("Lamp"), 5)
        assert read.follow.curve.keyframe_points[1].co.y == 0.5
        components = {"level.Second": {"Lives": 9}, "kit.Last": {"Goal": own("Lamp")}}
        assert dict(read.components[-2:]) == components
        assert read.logic.bricks[0].values["object"] == own("Lamp")
        level.reopen()


def test_what_was_added_stays_when_the_library_removes_what_came_before(project):
    level = Level(project, "every kind")
    settings.store_component(own(), "level.Second", {"Lives": 9})
    settings.set_listed(own(), "timers", "fuse", True)
    with level.editing_the_library() as kit:
        kit.components.clear()
        kit.timers.clear()
    for _ in range(2):
        read = settings.read_object(own())
        assert (read.components, read.timers) == ((("level.Second", {"Lives": 9}),), ("fuse",))
        level.reopen()


def test_a_component_that_the_library_adds_too_is_there_once(project):
    level = Level(project, "every kind")
    added = settings.store_component(own(), "level.Second", {"Lives": 9, "Speed": 1.0})
    added.args["Speed"].is_edited = False
    with pytest.raises(playgraph.InvalidValueError, match=r'"Crate" .* level.Second only once'):
        settings.store_component(own(), "level.Second")
    with level.editing_the_library():
        settings.store_component(own(), "level.Second", {"Lives": 1, "Speed": 2.0})
    for _ in range(2):
        components = settings.read_object(own()).components
        assert components[1:] == (("level.Second", {"Lives": 9, "Speed": 2}),)
        level.reopen()


def test_an_edit_to_the_second_of_two_components_of_one_class(project):
    level = Level(project, "every kind")
    with level.editing_the_library():
        settings.store_component(own(), "kit.First", {"Lives": 5})
    own().playgraph.components[1].args["Lives"].integer = 6
    for _ in range(2):
        level.reopen()
        assert [each.args["Lives"] for each in settings.read_object(own()).components] == [3, 6]


def test_each_override_of_one_object_has_its_own(project, capfd):
    level = Level(project, "no settings")
    level.override()
    level.override()
    own().playgraph.physics.mass, own("Crate.001").playgraph.invisible = 7, True
    for _ in range(2):
        level.reopen()
        read = [settings.read_object(own(name)) for name in ("Crate", "Crate.001", "Crate.002")]
        assert [each.physics and each.physics.mass for each in read] == [7, None, None]
        assert [each.invisible for each in read] == [False, True, False]
    assert "expected ID type" not in "".join(capfd.readouterr())


def test_what_is_removed_or_reset_does_not_come_back(project):
    level = Level(project, "every kind")
    inherited = state_of(own())
    edit_everything(own())
    level.reopen()
    own().playgraph.components.remove(1)
    own().playgraph.physics.friction = 0.25
    own().driver_remove("playgraph.follow.progress")
    level.reopen()
    read = settings.read_object(own())
    assert [each.name for each in read.components] == ["kit.First", "level.Third"]
    assert (read.physics.friction, read.follow.curve) == (0.25, None)
    own().override_library.reset()
    level.reopen()
    assert state_of(own())["curve"] == inherited["curve"]
    assert state_of(own())["physics"] == inherited["physics"]


@pytest.mark.bpy_module
def test_the_command_plays_them(project):
    level = Level(project, "no settings")
    own("Post").location.x = 8
    follow = own().playgraph.follow
    follow.target, follow.response = own("Post"), "CURVE"
    for key in settings.add_response_curve(own()).keyframe_points:
        key.interpolation = "LINEAR"
    file, trace = level.save(), project.folder / "trace.jsonl"
    saved = Path(file).read_bytes()
    with playgraph.load(file, kernels="numpy") as game:
        game.step(15)
        assert game.objects["Crate"].location.x == pytest.approx(2)
    command = [*COMMAND, "run", file, "--ticks", "15", "--trace", trace, "--kernels", "numpy"]
    subprocess.run(command, check=True)
    last = json.loads(trace.read_text().splitlines()[-1])["objects"]
    places = {each["name"]: each["matrix_world"][0][3] for each in last}
    assert places["Crate"] == pytest.approx(2)
    assert Path(file).read_bytes() == saved
